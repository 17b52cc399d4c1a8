#include "compiler/source/json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <unordered_map>

#include "compiler/source/names.hpp"
#include "compiler/source/source.hpp"
#include "compiler/source/utf8.hpp"

namespace fabula {
namespace {

using Kind = JsonValue::Kind;

/// Keeps the densest file that is small enough to read within memory.
constexpr std::size_t kMaxValues = 8'000'000;

bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }
bool inWord(char letter) {
  return isDigit(letter) || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z') || letter == '_' || letter == '-' ||
         letter == '+' || letter == '.';
}

bool isNumber(std::string_view word) {
  auto skip = [&](std::string_view letters) {
    bool found = !word.empty() && letters.find(word[0]) != std::string_view::npos;
    if (found) word.remove_prefix(1);
    return found;
  };
  auto digits = [&] {
    std::size_t before = word.size();
    while (!word.empty() && isDigit(word[0])) word.remove_prefix(1);
    return word.size() < before;
  };
  skip("-");
  if (!skip("0") && !digits()) return false;
  if (skip(".") && !digits()) return false;
  if (skip("eE")) {
    skip("+-");
    if (!digits()) return false;
  }
  return word.empty();
}

/// JSON libraries keep no positions, and a mistake in a value is to be shown where it was written.
class JsonParser {
 public:
  JsonParser(const SourceFile& file, Diagnostics& diagnostics)
      : file_(file), text_(file.text()), diagnostics_(diagnostics) {}

  std::optional<JsonDocument> parse() {
    if (!value(document_.root, 0)) return std::nullopt;
    skipSpace();
    if (at_ == text_.size()) return std::move(document_);
    unexpected("the end of the file");
    return std::nullopt;
  }

 private:
  char peek() const { return at_ < text_.size() ? text_[at_] : '\0'; }
  Span from(u32 begin) const { return file_.span(begin, at_); }
  std::string nearKey() const { return key_.empty() ? "" : fmt::format(" (at the key {})", quoted(key_)); }

  void skipSpace() {
    for (;;) {
      char next = peek();
      if (next == ' ' || next == '\n' || next == '\t') {
        ++at_;
      } else if (static_cast<u8>(next) >= 0x80 && utf8::isSpace(utf8::decode(text_, at_).codePoint)) {
        at_ += utf8::decode(text_, at_).length;
      } else {
        return;
      }
    }
  }

  bool take(char wanted) {
    skipSpace();
    if (peek() != wanted) return false;
    ++at_;
    return true;
  }

  std::string_view word() const {
    std::size_t end = at_;
    while (end < text_.size() && inWord(text_[end])) ++end;
    return text_.substr(at_, end - at_);
  }

  bool unexpected(std::string_view wanted) {
    if (at_ == text_.size()) {
      if (open_) {
        diagnostics_.report(Code::Syntax, open_, fmt::format("this '{}' is never closed", text_[open_.begin]));
      } else {
        diagnostics_.report(Code::Syntax, file_.span(0, 0), "this file is empty, but should hold JSON");
      }
      return false;
    }
    auto [codePoint, length] = utf8::decode(text_, at_);
    std::string_view found = word().empty() ? text_.substr(at_, length) : word();
    Span span = file_.span(at_, at_ + static_cast<u32>(found.size()));
    if (utf8::isCurlyQuote(codePoint)) {
      diagnostics_.report(Code::Encoding, span, "a curly quote can't open a string").suggest("use straight quotes: \"");
      return false;
    }
    Diagnostic& error = diagnostics_.report(
        Code::Syntax, span,
        fmt::format("expected {}, but found {}{}", wanted, found == "\"" ? "a string" : quoted(found), nearKey()));
    if (found == "/" || found == "#") error.suggest("JSON has no comments");
    if (found == "'") error.suggest("JSON strings stand in double quotes");
    if (!word().empty() && (found[0] | 0x20) >= 'a') {
      error.suggest("text stands in double quotes");
      if (wanted == "a value")
        error.didYouMean(NearestName(found).among(std::initializer_list<const char*>{"true", "false", "null"}).best());
    }
    return false;
  }

  bool value(JsonValue& result, u32 depth) {
    skipSpace();
    u32 begin = at_;
    if (++count_ > kMaxValues) {
      diagnostics_.report(Code::Limit, from(begin), fmt::format("this file holds more than {} values", kMaxValues));
      return false;
    }
    bool read = false;
    if (peek() == '{' || peek() == '[') {
      read = container(result, depth + 1);
    } else if (peek() == '"') {
      result.kind = Kind::String;
      read = string(result.string);
    } else {
      read = scalar(result);
    }
    result.span = from(begin);
    return read;
  }

  bool scalar(JsonValue& result) {
    std::string_view text = word();
    const char* end = text.data() + text.size();
    if (isNumber(text)) {
      result.kind = Kind::Number;
      if (std::from_chars(text.data(), end, result.number).ec != std::errc()) {
        diagnostics_.report(Code::Limit, file_.span(at_, at_ + static_cast<u32>(text.size())),
                            "this number is out of range" + nearKey());
        return false;
      }
      auto [stop, error] = std::from_chars(text.data(), end, result.integer);
      result.whole = error == std::errc() && stop == end;
      if (!result.whole) {
        result.whole = std::abs(result.number) < 0x1p53 && result.number == std::trunc(result.number);
        result.integer = result.whole ? static_cast<i64>(result.number) : 0;
      }
    } else if (text == "true" || text == "false") {
      result.kind = Kind::Bool;
      result.boolean = text == "true";
    } else if (text != "null") {
      return unexpected("a value");
    }
    at_ += static_cast<u32>(text.size());
    return true;
  }

  bool string(std::string_view& result) {
    u32 begin = at_++;
    bool escaped = false;
    for (; peek() != '"'; ++at_) {
      if (peek() == '\\') {
        escaped = true;
        ++at_;
      }
      if (peek() == '\n' || peek() == '\0') {
        diagnostics_.report(Code::Syntax, from(begin), "this string is never closed" + nearKey())
            .suggest("end it with \" on the same line");
        return false;
      }
    }
    result = text_.substr(begin + 1, at_++ - begin - 1);
    return !escaped || unescape(result, begin + 1);
  }

  /// The code unit of a `\uXXXX` at the start of `text`, or kNone.
  static u32 codeUnit(std::string_view text) {
    u32 unit = 0;
    if (text.size() < 6 || !text.starts_with("\\u")) return kNone;
    return std::from_chars(text.data() + 2, text.data() + 6, unit, 16).ptr == text.data() + 6 ? unit : kNone;
  }

  /// Appends what the escape at the start of `text` stands for. Gives its length, or 0 if it is none.
  static u32 appendEscape(std::string& plain, std::string_view text) {
    if (std::size_t index = std::string_view("\"\\/bfnrt").find(text[1]); index != std::string_view::npos) {
      plain += "\"\\/\b\f\n\r\t"[index];
      return 2;
    }
    u32 unit = codeUnit(text);
    if (unit == kNone || unit >> 10 == 0xDC00 >> 10) return 0;
    if (unit >> 10 != 0xD800 >> 10) {
      utf8::append(plain, unit);
      return 6;
    }
    u32 low = codeUnit(text.substr(6));
    if (low >> 10 != 0xDC00 >> 10) return 0;
    utf8::append(plain, 0x10000 + ((unit & 0x3FF) << 10 | (low & 0x3FF)));
    return 12;
  }

  bool unescape(std::string_view& text, u32 offset) {
    std::string plain;
    for (u32 at = 0; at < text.size();) {
      if (text[at] != '\\') {
        plain += text[at++];
      } else if (u32 length = appendEscape(plain, text.substr(at))) {
        at += length;
      } else {
        diagnostics_
            .report(Code::Syntax, file_.span(offset + at, offset + at + 1),
                    "this backslash starts no valid escape" + nearKey())
            .suggest("write \\\\ for a backslash, or / in a path");
        return false;
      }
    }
    const std::vector<char>& kept = document_.strings.emplace_back(plain.begin(), plain.end());
    text = {kept.data(), kept.size()};
    return true;
  }

  bool key(JsonValue& member) {
    skipSpace();
    u32 begin = at_;
    if (peek() != '"') return unexpected("a key in double quotes");
    if (!string(member.key)) return false;
    member.keySpan = from(begin);
    key_ = member.key;
    return take(':') || unexpected("':'");
  }

  bool container(JsonValue& result, u32 depth) {
    const bool isObject = peek() == '{';
    const char close = isObject ? '}' : ']';
    const Span open = file_.span(at_, at_ + 1);
    if (depth > kMaxNesting) {
      diagnostics_.report(Code::Limit, open, fmt::format("this is nested more than {} deep", kMaxNesting));
      return false;
    }
    ++at_;
    result.kind = isObject ? Kind::Object : Kind::Array;
    std::vector<JsonValue> items;
    for (bool more = !take(close); more;) {
      open_ = open;
      if (items.empty()) items.reserve(isObject ? 3 : 2);
      JsonValue& item = items.emplace_back();
      if ((isObject && !key(item)) || !value(item, depth)) return false;
      open_ = open;
      if (isObject) key_ = item.key;
      more = !take(close);
      if (more && !separator(close)) return false;
    }
    if (isObject) dropRepeatedKeys(items);
    if (!items.empty()) result.items = document_.values.emplace_back(std::move(items));
    return true;
  }

  bool separator(char close) {
    if (!take(',')) return unexpected(fmt::format("',' or '{}'", close));
    Span comma = from(at_ - 1);
    if (!take(close)) return true;
    diagnostics_.report(Code::Syntax, comma, fmt::format("JSON allows no ',' before a '{}'{}", close, nearKey()))
        .suggest("remove it")
        .replace(comma, "");
    return false;
  }

  void dropRepeatedKeys(std::vector<JsonValue>& members) {
    constexpr std::size_t kFewKeys = 16;
    std::unordered_map<std::string_view, std::size_t> seen;
    std::size_t kept = 0;
    for (const JsonValue& member : members) {
      std::size_t first = 0;
      if (members.size() > kFewKeys) {
        first = seen.try_emplace(member.key, kept).first->second;
      } else {
        while (first < kept && members[first].key != member.key) ++first;
      }
      if (first == kept) {
        members[kept++] = member;
      } else {
        diagnostics_
            .report(Code::DuplicateName, member.keySpan, fmt::format("the key {} is given twice", quoted(member.key)))
            .note(members[first].keySpan, "it was first given here");
      }
    }
    members.resize(kept);
  }

  const SourceFile& file_;
  std::string_view text_;
  Diagnostics& diagnostics_;
  JsonDocument document_;
  u32 at_ = 0;
  std::size_t count_ = 0;
  Span open_;
  std::string_view key_;
};

}  // namespace

const JsonValue* JsonValue::find(std::string_view name) const {
  if (kind != Kind::Object) return nullptr;
  auto found = std::find_if(items.begin(), items.end(), [&](const JsonValue& member) { return member.key == name; });
  return found == items.end() ? nullptr : &*found;
}

std::optional<JsonDocument> parseJson(const SourceFile& file, Diagnostics& diagnostics) {
  if (!file.readable()) return std::nullopt;
  return JsonParser(file, diagnostics).parse();
}

}  // namespace fabula
