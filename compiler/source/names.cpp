#include "compiler/source/names.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "compiler/source/utf8.hpp"

namespace fabula {
namespace {

constexpr std::size_t kLongestCompared = 80;
constexpr std::size_t kShortestLong = 8;
constexpr std::size_t kLongestQuoted = 60;
/// Sorting a run of combining marks takes quadratic time, so an absurd name is left as it is.
constexpr std::size_t kLongestNormalized = 4096;

char lower(char letter) { return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + ('a' - 'A')) : letter; }

std::string mapped(std::string_view text, int options) {
  if (text.size() > kLongestNormalized) return std::string(text);
  u8* result = nullptr;
  auto length = utf8proc_map(reinterpret_cast<const u8*>(text.data()), static_cast<utf8proc_ssize_t>(text.size()),
                             &result, static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | options));
  std::unique_ptr<u8, decltype(&std::free)> owner(result, &std::free);
  if (length < 0) return std::string(text);
  return {reinterpret_cast<const char*>(result), static_cast<std::size_t>(length)};
}

/// Without letter case and accents, which are the likeliest things to be mistyped.
std::u32string skeleton(std::string_view name) {
  std::string plain = isAscii(name) ? foldCase(name) : mapped(name, UTF8PROC_CASEFOLD | UTF8PROC_STRIPMARK);
  std::u32string letters;
  for (std::size_t at = 0; at < plain.size();) {
    auto [codePoint, length] = utf8::decode(plain, at);
    letters += codePoint;
    at += std::max(length, 1U);
  }
  return letters;
}

/// Whether `one` ends in "y" where `other` ends in "ie", as in "trys" and "tries".
bool yForIe(std::u32string_view one, std::u32string_view other) {
  return one.ends_with(U'y') && other.ends_with(U"ie");
}

/// Insertions, deletions, substitutions, swaps of neighbours and "y" for "ie" or the reverse, or `bound` if there are
/// at least that many.
std::size_t editDistance(std::u32string_view a, std::u32string_view b, std::size_t bound) {
  if (std::max(a.size(), b.size()) - std::min(a.size(), b.size()) >= bound || b.size() > kLongestCompared) return bound;
  std::array<std::array<std::size_t, kLongestCompared + 1>, 3> rows;
  for (std::size_t j = 0; j <= b.size(); ++j) rows[0][j] = j;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    auto& row = rows[i % 3];
    const auto& above = rows[(i - 1) % 3];
    std::size_t least = row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], rows[(i - 2) % 3][j - 2] + 1);
      }
      if (yForIe(a.substr(0, i), b.substr(0, j))) row[j] = std::min(row[j], above[j - 2] + 1);
      if (yForIe(b.substr(0, j), a.substr(0, i))) row[j] = std::min(row[j], rows[(i - 2) % 3][j - 1] + 1);
      least = std::min(least, row[j]);
    }
    if (least >= bound) return bound;
  }
  return std::min(rows[a.size() % 3][b.size()], bound);
}

}  // namespace

bool isAscii(std::string_view text) {
  u8 bits = 0;
  for (char byte : text) bits |= static_cast<u8>(byte);
  return bits < 0x80;
}

std::string normalize(std::string_view name) { return isAscii(name) ? std::string(name) : mapped(name, 0); }

std::string foldCase(std::string_view name) {
  if (!isAscii(name)) return mapped(name, UTF8PROC_CASEFOLD);
  std::string folded(name);
  for (char& letter : folded) letter = lower(letter);
  return folded;
}

bool equalIgnoringCase(std::string_view a, std::string_view b) {
  for (std::size_t at = 0; at < std::min(a.size(), b.size()); ++at) {
    if (static_cast<u8>(a[at] | b[at]) >= 0x80) return foldCase(a) == foldCase(b);
    if (lower(a[at]) != lower(b[at])) return false;
  }
  return a.size() == b.size();
}

std::string quoted(std::string_view text) {
  std::string result = "'";
  std::size_t at = 0;
  for (std::size_t shown = 0; at < text.size() && shown < kLongestQuoted; ++shown) {
    auto [codePoint, length] = utf8::decode(text, at);
    if (codePoint == '\n') {
      result += "\\n";
    } else if (codePoint == '\t') {
      result += "\\t";
    } else if (length == 0 || codePoint < ' ' || (codePoint >= 0x7F && codePoint < 0xA0)) {
      result += fmt::format("\\x{:02X}", length == 0 ? u32{static_cast<u8>(text[at])} : u32{codePoint});
    } else {
      result += text.substr(at, length);
    }
    at += std::max(length, 1U);
  }
  return result + (at < text.size() ? "...'" : "'");
}

// One edit is allowed for every three letters. A name of one letter is near only to itself in another case.
NearestName::NearestName(std::string_view written)
    : written_(written),
      folded_(skeleton(written)),
      bound_(folded_.size() > kLongestCompared ? 0 : std::min<std::size_t>((folded_.size() + 1) / 3, 4) + 1) {}

void NearestName::consider(std::string_view candidate) {
  if (bound_ == 0 || candidate.empty() || candidate.size() + bound_ <= folded_.size() || candidate == written_) return;
  const std::u32string letters = skeleton(candidate);
  const std::size_t distance = editDistance(folded_, letters, bound_);
  if (distance >= bound_) return;
  // A short word that starts differently and differs again is another word: "image" is no slip for "damage".
  if (distance > 1 && folded_.size() < kShortestLong && !letters.starts_with(folded_.front())) return;
  bound_ = distance;
  best_ = candidate;
}

}  // namespace fabula
