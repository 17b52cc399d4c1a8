#include "compiler/syntax/lexer.hpp"

#include <fmt/core.h>

#include "compiler/source/names.hpp"
#include "compiler/source/utf8.hpp"
#include "compiler/syntax/grammar.hpp"
#include "compiler/syntax/pattern_reader.hpp"

namespace fabula::syntax {
namespace {

constexpr std::string_view kEscapes = "\"\\nt";
constexpr std::string_view kEscaped = "\"\\\n\t";
/// The search for a closing quote stops here, so that a huge line of mistakes takes linear time.
constexpr u32 kLongestGuess = 2000;

class Lexer {
 public:
  Lexer(Input& input, u32 end)
      : input_(input), grammar_(Grammar::of(input.language)), text_(input.source.text().substr(0, end)) {}

  void run(u32 at) {
    while (at < text_.size()) {
      Token token = grammar_.scan(text_, at);
      if (token.kind != Tok::Space && token.kind != Tok::Comment) inspect(token);
      at = token.end;
      if (token.kind == Tok::Space || token.kind == Tok::Comment || token.kind == Tok::Tag) continue;
      if (token.begin < garbledUntil_) garble(token);
      input_.tokens.push_back(token);
    }
    Token eof{at, at, Tok::Eof};
    eof.garbled = input_.incomplete;
    input_.tokens.push_back(eof);
  }

 private:
  static void garble(Token& token) { token.garbled = token.damaged = token.mended = true; }

  Diagnostic& report(Code code, u32 begin, u32 end, std::string message) {
    return input_.diagnostics.report(code, input_.source.span(begin, end), std::move(message));
  }
  u32 lineEnd(u32 at) const {
    u32 line = input_.source.lineOf(at);
    return std::min(input_.source.lineStart(line) + static_cast<u32>(input_.source.line(line).size()), size());
  }
  u32 size() const { return static_cast<u32>(text_.size()); }

  void inspect(Token& token) {
    if (token.kind == Tok::String) {
      text_[token.begin] == '$' ? checkTemplate(token) : checkEscapes(token);
    } else if (token.kind == Tok::Tag) {
      tag(token);
    } else if (token.kind == Tok::BadNumber) {
      badNumber(token);
    } else if (token.kind == Tok::Stray) {
      stray(token);
    } else if (token.kind == Tok::GreaterEqual && input_.language == Language::Carl &&
               text_.substr(token.end).starts_with('=')) {
      // The end of a point in `<1, 2>==p`.
      token = {token.begin, token.begin + 1, Tok::Greater};
    }
  }

  void checkTemplate(Token& token) {
    if (token.begin < garbledUntil_) return;
    const std::optional<WrittenPattern::Fault> fault = readTemplate(text_.substr(token.begin)).fault;
    if (!fault) return;
    report(fault->limit ? Code::Limit : Code::Syntax, token.begin + fault->begin, token.begin + fault->end,
           fault->message)
        .suggest(fault->suggestion);
    garbleLine(token);
    // Its placeholders may hold strings, so it is taken to end at its line's last quote.
    if (token.begin + fault->end >= token.end) token.end = static_cast<u32>(text_.rfind('"', garbledUntil_ - 1)) + 1;
  }

  /// Where no line can have ended, it is likelier to be another language's comment.
  void tag(Token& token) {
    const std::vector<Token>& tokens = input_.tokens;
    Token before = tokens.empty() ? Token() : tokens.back();
    const bool sameLine = input_.source.lineOf(before.end) == input_.source.lineOf(token.begin);
    if (before.kind == Tok::Semicolon && sameLine && tokens.size() > 1) before = tokens[tokens.size() - 2];
    const bool follows = isAnyOf(before.kind, {Tok::String, Tok::RightParen}) ||
                         (sameLine && before.end < token.begin &&
                          (isWord(before.kind) || isAnyOf(before.kind, {Tok::Int, Tok::Real, Tok::RightBracket})));
    if (follows && input_.takesTags && input_.language != Language::Rea)
      return void(input_.tags.emplace_back(token, before.end));
    token = {token.begin, token.begin + 1, Tok::Stray};
    foreignComment(token);
  }

  void checkEscapes(const Token& token) {
    std::string_view text = input_.text(token);
    for (std::size_t at = text.find('\\'); at != std::string_view::npos; at = text.find('\\', at + 2)) {
      if (kEscapes.find(text[at + 1]) != std::string_view::npos) continue;
      u32 begin = token.begin + static_cast<u32>(at);
      u32 end = begin + 1 + utf8::decode(text, at + 1).length;
      Diagnostic& error = report(Code::Syntax, begin, end,
                                 fmt::format("{} means nothing in a string", quoted(text_.substr(begin, end - begin))));
      if (text[at + 1] == '\'') {
        error.suggest("an apostrophe needs no backslash").replace(error.span, "'");
      } else {
        error.suggest(R"(write \\ for a backslash; the other escapes are \", \n and \t)")
            .replace(error.span.before(), "\\");
      }
      return;
    }
  }

  void badNumber(Token& token) {
    std::string_view text = input_.text(token);
    std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
    std::string rest = foldCase(text.substr(digits.size()));
    Diagnostic& error =
        report(Code::Syntax, token.begin, token.end, fmt::format("{} is neither a number nor a name", quoted(text)));
    if (rest == "ms" || rest == "s" || rest == "sec" || rest == "px") {
      error.suggest(input_.language == Language::Adventure ? "write the number alone; times are in milliseconds"
                                                           : "write the number alone; times are in seconds");
    } else if (rest == "f" || rest == "d" || rest == "l") {
      error.suggest("write the number alone").replace(error.span, std::string(digits));
    } else {
      error.suggest("a number holds only digits, and a name starts with a letter");
    }
    token.kind = Tok::Int;
    garble(token);
  }

  void stray(Token& token) {
    std::string_view text = input_.text(token);
    bool carl = input_.language == Language::Carl;
    if (text == "\"") {
      unclosedString(token);
    } else if (text == "'" || text == "`" || utf8::isCurlyQuote(utf8::decode(text, 0).codePoint)) {
      foreignString(token);
    } else if (text == "/*" && !carl) {
      report(Code::Syntax, token.begin, token.end, "this comment is never closed").suggest("end it with */");
      input_.incomplete = true;
      token = {token.begin, size(), Tok::Comment};
    } else if (carl ? text == "//" || text == "/*" : text == "#") {
      foreignComment(token);
    }
  }

  void foreignComment(Token& token) {
    std::string_view opener = input_.language == Language::Carl ? "#" : "//";
    Diagnostic& error = report(Code::Syntax, token.begin, token.end,
                               fmt::format("{} doesn't start a comment in this language", quoted(input_.text(token))));
    error.suggest(fmt::format("a comment runs from '{}' to the end of its line", opener));
    u32 end = lineEnd(token.begin);
    if (input_.text(token) != "/*") {
      error.replace(error.span, std::string(opener));
    } else if (std::size_t close = closesComment_ ? text_.find("*/", token.end) : std::string_view::npos;
               close != std::string_view::npos) {
      end = static_cast<u32>(close) + 2;
    } else {
      closesComment_ = false;
    }
    garbleLine(token);
    token = {token.begin, end, Tok::Comment};
  }

  /// What else is wrong on the token's line is likely to be the same mistake.
  void garbleLine(const Token& token) {
    u32 lineStart = input_.source.lineStart(input_.source.lineOf(token.begin));
    for (auto other = input_.tokens.rbegin();
         other != input_.tokens.rend() && other->begin >= lineStart && !other->garbled; ++other) {
      garble(*other);
    }
    garbledUntil_ = lineEnd(token.begin);
  }

  /// The string is taken to end before the brackets and signs that end its line.
  void unclosedString(Token& token) {
    const bool reported = token.begin < garbledUntil_;
    std::string_view line = text_.substr(token.end, lineEnd(token.begin) - token.end);
    token.kind = Tok::String;
    token.end += static_cast<u32>(line.find_last_not_of(" \t;,(){}[]") + 1);
    if (reported) return;
    garbleLine(token);
    std::string_view text = input_.text(token);
    for (std::string_view curly : {"”", "“"}) {
      if (std::size_t at = text.find(curly); at != std::string_view::npos) {
        token.end = token.begin + static_cast<u32>(at + curly.size());
        Diagnostic& error = wrongQuote(U'”', token.begin + static_cast<u32>(at), token.end);
        error.replace(error.span, "\"");
        return;
      }
    }
    Diagnostic& error = report(Code::Syntax, token.begin, token.end, "this string is never closed");
    if (u32 close = loneQuoteBelow(token.begin); close != kNone) {
      error.suggest("a string ends on its own line: write \\n for a line break, or join two strings with '+'");
      token.end = close + 1;
      garbledUntil_ = lineEnd(close);
    } else if (text.size() > 1) {
      error.suggest("end it with \" on the same line").replace(error.span.after(), "\"");
    } else {
      error.suggest("a quote is missing on this line, or a quote within a string lacks its backslash: \\\"");
    }
  }

  /// The quote that ends a string which the author continued on the next line, or kNone.
  u32 loneQuoteBelow(u32 at) const {
    u32 begin = lineEnd(at) + 1;
    if (begin >= size()) return kNone;
    std::string_view line = text_.substr(begin, lineEnd(begin) - begin);
    std::size_t quote = line.find('"');
    if (quote == std::string_view::npos || quote != line.rfind('"')) return kNone;
    bool closes = line.find_first_not_of(" \t;)}]", quote + 1) == std::string_view::npos;
    return closes ? begin + static_cast<u32>(quote) : kNone;
  }

  /// A quote that a word processor or another language would use. An apostrophe within a word doesn't close it.
  void foreignString(Token& token) {
    char32_t opener = utf8::decode(text_, token.begin).codePoint;
    auto isSingle = [](char32_t quote) {
      return quote == '\'' || quote == '`' || (quote >= 0x2018 && quote <= 0x201B);
    };
    u32 limit = std::min(lineEnd(token.begin), token.end + kLongestGuess);
    for (u32 at = token.end; at < limit;) {
      auto [codePoint, length] = utf8::decode(text_, at);
      bool isQuote = codePoint == '"' || isSingle(codePoint) || utf8::isCurlyQuote(codePoint);
      bool inWord = isSingle(codePoint) && at + length < limit &&
                    isWord(grammar_.scan(text_.substr(0, at + length + 1), at + length).kind);
      if (isQuote && isSingle(codePoint) == isSingle(opener) && !inWord) {
        Diagnostic& error = wrongQuote(opener, token.begin, at + length);
        error.replace(error.span, fmt::format("\"{}\"", text_.substr(token.end, at - token.end)));
        token = {token.begin, at + length, Tok::String};
        token.damaged = token.mended = true;
        return;
      }
      at += length;
    }
    if (opener < 0x80) return;
    if (token.begin >= garbledUntil_) wrongQuote(opener, token.begin, token.end);
    garbleLine(token);
  }

  Diagnostic& wrongQuote(char32_t opener, u32 begin, u32 end) {
    if (opener < 0x80)
      return report(Code::Syntax, begin, end, "a string stands in double quotes").suggest("write \"...\"");
    return report(Code::Encoding, begin, end, "curly quotes can't open or close a string")
        .suggest("use straight quotes, \"...\"; a word processor may have replaced them");
  }

  Input& input_;
  const Grammar& grammar_;
  std::string_view text_;
  u32 garbledUntil_ = 0;
  bool closesComment_ = true;
};

}  // namespace

void tokenize(Input& input, u32 begin, u32 end) { Lexer(input, end).run(begin); }

std::string stringValue(std::string_view token) {
  std::string value;
  for (std::size_t at = 1; at + 1 < token.size(); ++at) {
    std::size_t escape = token[at] == '\\' ? kEscapes.find(token[at + 1]) : std::string_view::npos;
    value += escape == std::string_view::npos ? token[at] : kEscaped[escape];
    at += escape == std::string_view::npos ? 0 : 1;
  }
  return value;
}

}  // namespace fabula::syntax
