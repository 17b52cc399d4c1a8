#include "cli/import/js_tokens.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

#include "compiler/source/utf8.hpp"

namespace fabula::cli::gauss {
namespace {

bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }
bool isWordPart(char letter) {
  return std::isalnum(static_cast<u8>(letter)) != 0 || letter == '_' || letter == '$' || (letter & 0x80) != 0;
}

/// These move `rest` past what they read.
std::optional<char32_t> takeHex(std::string_view& rest, std::size_t digits) {
  u32 value = 0;
  const char* end = rest.data() + std::min(digits, rest.size());
  if (digits == 0 || digits > rest.size() || std::from_chars(rest.data(), end, value, 16).ptr != end)
    return std::nullopt;
  rest.remove_prefix(digits);
  return value;
}

/// After `\u`.
std::optional<char32_t> takeCodePoint(std::string_view& rest) {
  std::optional<char32_t> letter = takeHex(rest, 4);
  if (!letter || *letter < 0xD800 || *letter > 0xDFFF) return letter;
  if (*letter >= 0xDC00 || !rest.starts_with("\\u")) return std::nullopt;
  rest.remove_prefix(2);
  const char32_t low = takeHex(rest, 4).value_or(0);
  if (low < 0xDC00 || low > 0xDFFF) return std::nullopt;
  return 0x10000 + ((*letter - 0xD800) << 10) + (low - 0xDC00);
}

/// Nothing if it isn't closed, or has an escape that can't be read.
std::optional<std::string> takeString(std::string_view& rest) {
  const auto take = [&] { return std::exchange(rest, rest.substr(1)).front(); };
  const char quote = take();
  std::string value;
  bool readable = true;
  while (!rest.empty() && rest[0] != '\n') {
    const char letter = take();
    if (letter == quote) return readable ? std::optional(value) : std::nullopt;
    if (letter != '\\' || rest.empty()) {
      value += letter;
    } else if (const char escape = take(); escape == 'u' || escape == 'x') {
      const std::optional<char32_t> code = escape == 'u' ? takeCodePoint(rest) : takeHex(rest, 2);
      readable = readable && code;
      utf8::append(value, code.value_or('?'));
    } else if (const std::size_t known = std::string_view("ntrbfv0").find(escape); known != std::string_view::npos) {
      value += "\n\t     "[known];
    } else if (escape != '\n') {
      value += escape;
    }
  }
  return std::nullopt;
}

JsToken takeToken(std::string_view& rest) {
  using Kind = JsToken::Kind;
  if (rest.starts_with("//") || rest.starts_with("/*")) {
    const std::size_t end = std::min(rest[1] == '/' ? rest.find('\n') : rest.find("*/", 2), rest.size());
    JsToken comment{Kind::Comment, {}, std::string(rest.substr(2, end - 2))};
    rest.remove_prefix(std::min(end + (rest[1] == '/' ? 0 : 2), rest.size()));
    return comment;
  }
  if (rest[0] == '"' || rest[0] == '\'') {
    const std::optional<std::string> value = takeString(rest);
    return {value ? Kind::String : Kind::Sign, {}, value.value_or("")};
  }
  const bool number = isDigit(rest[0]) || (rest.size() > 1 && rest[0] == '.' && isDigit(rest[1]));
  if (number || isWordPart(rest[0])) {
    while (!rest.empty() && (isWordPart(rest[0]) || (number && rest[0] == '.'))) rest.remove_prefix(1);
    return {number ? Kind::Number : Kind::Word};
  }
  std::size_t length = 1;
  for (const std::string_view sign : {"===", "!==", "==", "!=", "<=", ">=", "&&", "||", "++", "--", "+=", "-="}) {
    if (rest.starts_with(sign)) length = std::max(length, sign.size());
  }
  rest.remove_prefix(length);
  return {Kind::Sign};
}

}  // namespace

std::vector<JsToken> scanJs(std::string_view code) {
  std::vector<JsToken> tokens;
  u32 line = 1;
  while (!code.empty()) {
    const std::string_view before = code;
    if (static_cast<u8>(code[0]) <= ' ') {
      code.remove_prefix(1);
    } else {
      JsToken& token = tokens.emplace_back(takeToken(code));
      token.written = before.substr(0, before.size() - code.size());
      token.line = line;
    }
    line += std::ranges::count(before.substr(0, before.size() - code.size()), '\n');
  }
  tokens.push_back({.written = code, .line = line});
  return tokens;
}

}  // namespace fabula::cli::gauss
