#include <algorithm>
#include <array>

#include "compiler/format/format.hpp"
#include "compiler/source/utf8.hpp"

namespace fabula {
namespace {

/// The bytes of one code unit, and which of them holds ASCII.
struct UnitShape {
  std::size_t size = 1, low = 0;
};

std::string_view commonestLineEnd(std::string_view bytes, UnitShape shape) {
  constexpr std::array<std::string_view, 3> kEnds{"\n", "\r\n", "\r"};
  const auto is = [&](std::size_t at, char wanted) {
    return at + shape.size <= bytes.size() && bytes[at + shape.low] == wanted &&
           (shape.size == 1 || bytes[at + 1 - shape.low] == 0);
  };
  std::array<std::size_t, kEnds.size()> counts{};
  for (std::size_t at = 0; at < bytes.size(); at += shape.size) {
    if (is(at, '\r') && is(at + shape.size, '\n')) {
      ++counts[1];
      at += shape.size;
    } else if (is(at, '\r') || is(at, '\n')) {
      ++counts[is(at, '\n') ? 0 : 2];
    }
  }
  return kEnds[std::ranges::max_element(counts) - counts.begin()];
}

std::string asUtf16(std::string_view text, UnitShape shape) {
  std::string bytes;
  const auto add = [&](char32_t unit) {
    bytes += static_cast<char>(unit >> (shape.low == 0 ? 0 : 8));
    bytes += static_cast<char>(unit >> (shape.low == 0 ? 8 : 0));
  };
  for (std::size_t at = 0; at < text.size();) {
    const auto [codePoint, length] = utf8::decode(text, at);
    if (codePoint > 0xFFFF) add(0xD800 + ((codePoint - 0x10000) >> 10));
    add(codePoint > 0xFFFF ? 0xDC00 + (codePoint & 0x3FF) : codePoint);
    at += length;
  }
  return bytes;
}

}  // namespace

std::string encodeLike(std::string_view original, std::string_view text) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  const bool wide = original.starts_with("\xFF\xFE") || original.starts_with("\xFE\xFF");
  const UnitShape shape = wide ? UnitShape{2, original[0] == '\xFE' ? 1U : 0U} : UnitShape();
  const std::string_view lineEnd = commonestLineEnd(original, shape);
  std::string result(wide || original.starts_with(kMark) ? kMark : "");
  for (const char& byte : text) result += byte == '\n' ? lineEnd : std::string_view(&byte, 1);
  return wide ? asUtf16(result, shape) : result;
}

}  // namespace fabula
