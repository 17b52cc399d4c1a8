#include "compiler/syntax/pattern_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "compiler/source/names.hpp"
#include "compiler/source/utf8.hpp"

namespace fabula::syntax {
namespace {

constexpr std::string_view kPatternSigns = "{}#\\";
constexpr std::array<std::string_view, 6> kCategories = {"zero", "one", "two", "few", "many", "other"};

/// The length of the space at this offset, or 0. Translators' tools put in no-break ones.
u32 spaceAt(std::string_view text, std::size_t at) {
  if (static_cast<u8>(text[at]) < 0x80) return static_cast<u8>(text[at]) <= ' ';
  const utf8::Decoded letter = utf8::decode(text, at);
  return utf8::isSpace(letter.codePoint) ? letter.length : 0;
}

class PatternReader {
 public:
  PatternReader(std::string_view text, bool quoted, u32 at, u32 depth)
      : text_(text), quoted_(quoted), at_(at), copied_(at), depth_(depth) {}

  WrittenPattern read() {
    try {
      whole();
    } catch (WrittenPattern::Fault& fault) {
      result_.fault = std::move(fault);
    }
    return std::move(result_);
  }

 private:
  using Kind = PatternPart::Kind;

  [[noreturn]] static void fail(u32 begin, u32 end, std::string message, std::string suggestion = {}) {
    throw WrittenPattern::Fault{begin, end, std::move(message), std::move(suggestion)};
  }
  [[noreturn]] static void failLimit(u32 at, std::string message) {
    throw WrittenPattern::Fault{at, at + 1, std::move(message), {}, true};
  }
  [[noreturn]] static void failOpen(u32 brace, std::string_view what) {
    fail(brace, brace + 1, fmt::format("this {} is never closed", what),
         "end it with }, or write \\{ for the sign itself");
  }

  bool atEnd() const { return at_ >= text_.size() || (quoted_ && text_[at_] == '\n'); }
  bool atClose() const { return atEnd() || (quoted_ && text_[at_] == '"'); }
  void skipSpaces() {
    while (!atEnd() && spaceAt(text_, at_) != 0) at_ += spaceAt(text_, at_);
  }
  bool take(char sign) {
    skipSpaces();
    if (atEnd() || text_[at_] != sign) return false;
    ++at_;
    return true;
  }
  std::string_view word(std::string_view enders = ",{}") {
    skipSpaces();
    const u32 begin = at_;
    while (!atClose() && spaceAt(text_, at_) == 0 && enders.find(text_[at_]) == std::string_view::npos) ++at_;
    return text_.substr(begin, at_ - begin);
  }
  /// At the word that was just read.
  [[noreturn]] void failAt(std::string_view word, std::string message, std::string suggestion) const {
    fail(at_ - static_cast<u32>(word.size()), at_, std::move(message), std::move(suggestion));
  }

  void whole() {
    const u32 begin = at_;
    parts(false);
    if (!atClose()) fail(at_, at_ + 1, "this '}' closes nothing", "write \\} for the sign itself");
    if (!quoted_) return;
    if (atEnd()) fail(begin - 2, at_, "this template is never closed", "end it with \" on the same line");
    result_.text += text_.substr(copied_, at_ - copied_);
    result_.end = ++at_;
  }

  /// Up to a `}` or the end.
  void parts(bool counting) {
    std::string plain;
    const auto flush = [&] {
      if (!plain.empty()) result_.pattern.push_back({.text = std::exchange(plain, {})});
    };
    while (!atClose() && text_[at_] != '}') {
      if (text_[at_] == '\\') {
        plain += escape();
      } else if (text_[at_] == '{') {
        flush();
        placeholder(counting);
      } else if (text_[at_] == '#' && counting) {
        flush();
        result_.pattern.push_back({.kind = Kind::Count});
        ++at_;
      } else {
        plain += text_[at_++];
      }
    }
    flush();
  }

  char escape() {
    const u32 begin = at_++;
    if (!atEnd() && kPatternSigns.find(text_[at_]) != std::string_view::npos) return text_[at_++];
    if (!quoted_ || atEnd()) return '\\';
    const std::size_t known = std::string_view("\"nt").find(text_[at_]);
    if (known == std::string_view::npos) {
      const u32 end = at_ + utf8::decode(text_, at_).length;
      fail(begin, end, fmt::format("{} means nothing in a template", quoted(text_.substr(begin, end - begin))),
           R"(the escapes are \{, \}, \#, \\, \", \n and \t)");
    }
    result_.text.append(text_.substr(copied_, begin - copied_)).push_back("\"\n\t"[known]);
    copied_ = ++at_;
    return result_.text.back();
  }

  void skipString(u32 brace) {
    if (text_[at_ - 1] == '$') {
      PatternReader inner(text_, true, at_ + 1, depth_);
      try {
        inner.whole();
      } catch (const WrittenPattern::Fault& fault) {
        if (fault.limit || !inner.atEnd()) throw;
        failOpen(brace, "placeholder");
      }
      at_ = inner.at_;
      return;
    }
    for (++at_; !atEnd() && text_[at_] != '"';) at_ += text_[at_] == '\\' && text_.substr(at_ + 1, 1) != "\n" ? 2 : 1;
    if (atEnd()) failOpen(brace, "placeholder");
    ++at_;
  }

  /// Up to a `,` or `}` outside strings and brackets. A `<` where a value must come opens one of CARL's points.
  WrittenPattern::Placeholder expression(u32 brace) {
    skipSpaces();
    WrittenPattern::Placeholder found{at_, at_};
    u32 brackets = 0, points = 0;
    for (char last = '('; skipSpaces(), true; last = text_[at_ - 1], found.end = at_) {
      if (atEnd() || text_[at_] == '{') failOpen(brace, "placeholder");
      const char sign = text_[at_];
      if (sign == '}' || (sign == ',' && brackets + points == 0)) break;
      if (sign == '(' || sign == '[') ++brackets;
      if ((sign == ')' || sign == ']') && brackets > 0) --brackets;
      if (sign == '<' && brackets == 0 && std::string_view("(+-*/%=!&|").find(last) != std::string_view::npos) ++points;
      if (sign == '>' && brackets == 0 && points > 0) --points;
      sign == '"' ? skipString(brace) : void(++at_);
    }
    if (found.begin == found.end)
      fail(brace, at_ + 1, "this placeholder names nothing", "write \\{ and \\} for the signs themselves");
    return found;
  }

  void placeholder(bool counting) {
    const u32 brace = at_++;
    if (++depth_ > kDeepestPattern) failLimit(brace, fmt::format("this is nested more than {} deep", kDeepestPattern));
    if (quoted_ && result_.placeholders.size() == kMostPlaceholders)
      failLimit(brace, fmt::format("a template can't have more than {} placeholders", kMostPlaceholders));
    const std::size_t index = result_.placeholders.size(), first = result_.pattern.size();
    result_.placeholders.push_back(expression(brace));
    PatternPart part{.kind = take(',') ? format() : Kind::Value, .placeholder = static_cast<u32>(index)};
    result_.placeholders[index].numeric = part.kind != Kind::Value && part.kind != Kind::Select;
    result_.pattern.emplace_back();
    if (part.kind == Kind::Number) {
      decimals(part);
    } else if (part.kind != Kind::Value) {
      branches(part, brace, counting || part.kind != Kind::Select);
    }
    if (!take('}')) failOpen(brace, "placeholder");
    part.size = static_cast<u32>(result_.pattern.size() - first - 1);
    result_.pattern[first] = std::move(part);
    --depth_;
  }

  Kind format() {
    constexpr std::pair<std::string_view, Kind> kFormats[] = {
        {"number", Kind::Number}, {"plural", Kind::Plural}, {"selectordinal", Kind::Ordinal}, {"select", Kind::Select}};
    const std::string_view written = word();
    NearestName nearest(written);
    for (const auto& [name, kind] : kFormats) {
      if (name == written) return kind;
      nearest.consider(name);
    }
    failAt(written,
           written.empty() ? "a format must follow this comma" : fmt::format("{} is no format", quoted(written)),
           nearest.question("", "the formats are number, plural, selectordinal and select"));
  }

  void decimals(PatternPart& part) {
    constexpr std::size_t kMostDecimals = 20;
    const std::string_view style = take(',') ? word("{}") : "0.###";
    if (style == "integer") return;
    const std::string_view places = style.substr(std::min<std::size_t>(style.size(), 2));
    const std::size_t zeros = std::min(places.find_first_not_of('0'), places.size());
    const bool starts = style == "0" || style == "#" || style.starts_with("0.") || style.starts_with("#.");
    if (!starts || places.find_first_not_of('#', zeros) != std::string_view::npos || places.size() > kMostDecimals) {
      failAt(style, fmt::format("{} doesn't say how many decimals to give", quoted(style)),
             "write 0 for none, 0.00 for two, or 0.## for up to two; the language gives the decimal sign");
    }
    part.leastDecimals = static_cast<u8>(zeros);
    part.mostDecimals = static_cast<u8>(places.size());
  }

  /// As the renderer asks for it.
  std::string keyOf(std::string_view written, Kind kind) const {
    if (kind == Kind::Select) return std::string(written);
    if (std::ranges::find(kCategories, written) != kCategories.end()) return std::string(written);
    const char *begin = written.data() + 1, *end = written.data() + written.size();
    if (i64 whole = 0; written[0] == '=' && std::from_chars(begin, end, whole) == std::from_chars_result{end, {}})
      return fmt::format("={}", whole);
    if (double real = 0; written[0] == '=' && std::from_chars(begin, end, real) == std::from_chars_result{end, {}})
      return '=' + plainDigits(real);
    failAt(written, fmt::format("{} is no plural category", quoted(written)),
           "write zero, one, two, few, many or other, or =N for one number");
  }

  void offset(PatternPart& part) {
    constexpr std::string_view kOffset = "offset:";
    skipSpaces();
    if (part.kind == Kind::Select || !text_.substr(at_).starts_with(kOffset)) return;
    at_ += kOffset.size();
    const std::string_view written = word();
    const char* end = written.data() + written.size();
    if (std::from_chars(written.data(), end, part.offset) != std::from_chars_result{end, {}})
      failAt(written, "an offset is a whole number from 0 to 255", "");
  }

  void branches(PatternPart& part, u32 brace, bool counting) {
    constexpr const char* kForm = "write each as: KEY {TEXT}";
    if (!take(',')) fail(brace, at_, "a comma and branches must follow this format", kForm);
    offset(part);
    std::set<std::string> keys;
    for (std::string_view written = word(); !written.empty(); written = word()) {
      const std::size_t first = result_.pattern.size();
      result_.pattern.push_back({.kind = Kind::Branch, .text = keyOf(written, part.kind)});
      if (!keys.insert(result_.pattern.back().text).second)
        failAt(written, fmt::format("there are two branches for {}", quoted(written)), "remove one of them");
      const u32 keyEnd = at_;
      if (!take('{')) {
        at_ = keyEnd;
        failAt(written, fmt::format("{} must be followed by its text in braces", quoted(written)), kForm);
      }
      const u32 open = at_ - 1;
      parts(counting);
      if (!take('}')) failOpen(open, "branch");
      result_.pattern[first].size = static_cast<u32>(result_.pattern.size() - first - 1);
    }
    if (atClose()) failOpen(brace, "placeholder");
    if (text_[at_] != '}')
      fail(at_, at_ + 1, "a branch starts with its key, and no comma parts it from the last", kForm);
    if (!keys.contains("other"))
      fail(brace, at_ + 1, "this placeholder has no branch for 'other'", "add other {...} for all remaining cases");
  }

  std::string_view text_;
  bool quoted_;
  u32 at_;
  u32 copied_;  ///< What lies before it is in the result's text.
  u32 depth_;
  WrittenPattern result_;
};

}  // namespace

WrittenPattern readTemplate(std::string_view text) { return PatternReader(text, true, 2, 0).read(); }
WrittenPattern readTranslation(std::string_view text) { return PatternReader(text, false, 0, 0).read(); }

std::string escapedForPattern(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool beforeSign =
        text[at] == '\\' && (at + 1 == text.size() || kPatternSigns.find(text[at + 1]) != text.npos);
    if (text[at] == '{' || text[at] == '}' || beforeSign) result += '\\';
    result += text[at];
  }
  return result;
}

std::string expressionKey(std::string_view expression) {
  std::string key;
  bool inString = false;
  for (std::size_t at = 0; at < expression.size();) {
    const u32 space = inString ? 0 : spaceAt(expression, at);
    const std::size_t length = space != 0 ? space : expression[at] == '\\' ? 2 : 1;
    if (expression[at] == '"') inString = !inString;
    if (space == 0) key += expression.substr(at, length);
    at += length;
  }
  return isAscii(key) ? key : normalize(key);
}

}  // namespace fabula::syntax
