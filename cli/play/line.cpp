#include "cli/play/line.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "cli/console/quantities.hpp"
#include "compiler/source/names.hpp"
#include "compiler/source/utf8.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli {
namespace {

constexpr std::array<KeywordInfo, 19> kKeywords = {{
    {Keyword::Do, "do", "VERB OBJECT [OBJECT]", "Say a sentence; 'do' may be left out"},
    {Keyword::Click, "click", "NAME", "Click a verb, an object, a sprite or a hotspot"},
    {Keyword::Key, "key", "NAME", "Press a key"},
    {Keyword::Walk, "walk", "X Y", "Click on the floor"},
    {Keyword::Fire, "fire", "NAME", "Fire an event"},
    {Keyword::Call, "call", "NAME ARG...", "Call a CARL action, function or built-in"},
    {Keyword::Send, "send", "ENTITY.Message(ARG, ...)", "Send a Scriptarin message"},
    {Keyword::Answer, "answer", "VALUE", "Choose an option by its number or \"text\", or queue an answer"},
    {Keyword::Roll, "roll", "N", "Fix the next random draw"},
    {Keyword::Set, "set", "NAME = EXPR", "Change a variable"},
    {Keyword::Wait, "wait", "DURATION", "Let time pass: 1500ms, 2s, 10 frames"},
    {Keyword::Print, "print", "EXPR", "Show a value"},
    {Keyword::Expect, "expect", "EXPR",
     "Fail unless it is true; also 'expect output \"TEXT\"' and 'expect ending NAME'"},
    {Keyword::Save, "save", "FILE", "Save the game"},
    {Keyword::Load, "load", "FILE", "Go on from a saved game"},
    {Keyword::Reload, "reload", "", "Compile the game again, and go on with the new code"},
    {Keyword::Look, "look", "", "Show what is here and what can be done"},
    {Keyword::Inventory, "inventory", "", "Show what you carry"},
    {Keyword::Language, "language", "TAG", "Go on in another language, such as pt-BR"},
}};

utf8::Decoded letterAt(std::string_view text, std::size_t at) {
  const utf8::Decoded letter = utf8::decode(text, at);
  return letter.length == 0 ? utf8::Decoded{0xFFFD, 1} : letter;
}

bool isSpace(char32_t letter) { return letter < 0x80 ? letter <= ' ' : utf8::isSpace(letter); }

/// Just past the closing quote of the string that opens at `at`, or npos.
std::size_t endOfString(std::string_view text, std::size_t at) {
  for (++at; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == '"') return at + 1;
  }
  return std::string_view::npos;
}

std::size_t endOfWord(Piece line, std::size_t at) {
  const std::size_t start = at;
  while (at < line.text.size()) {
    const auto [letter, length] = letterAt(line.text, at);
    if (isSpace(letter)) break;
    // Within a word, a single curly quote is an apostrophe.
    if (letter >= 0x80 && utf8::isCurlyQuote(letter) && (letter != U'’' || at == start)) {
      reject(Code::Syntax, line.part(at, length), "a curly quote can't start or end a string",
             "use straight quotes: \"");
    }
    const std::size_t next = letter == '"' ? endOfString(line.text, at) : at + length;
    if (next == std::string_view::npos) {
      const bool curly = line.text.find("”", at) != std::string_view::npos;
      reject(Code::Syntax, line.part(at), "this string isn't closed",
             curly ? "a curly quote can't end it: use a straight one" : "add a \" at its end");
    }
    at = next;
  }
  return at;
}

}  // namespace

PlayLine splitLine(std::string_view text) {
  const Piece whole{text};
  PlayLine line;
  for (std::size_t at = 0; at < text.size() && text[at] != '#';) {
    const auto [letter, length] = letterAt(text, at);
    const std::size_t end = isSpace(letter) ? at + length : endOfWord(whole, at);
    if (!isSpace(letter)) line.words.push_back(whole.part(at, end - at));
    at = end;
  }
  if (line.words.empty()) return line;
  // A lone `&` after `key` is the key.
  if (Piece& last = line.words.back(); last.text.ends_with('&') && (last.text.size() > 1 || line.words.size() > 1) &&
                                       !(line.words.size() == 2 && line.words[0].text == "key" && last.text == "&")) {
    line.settles = false;
    last.text.remove_suffix(1);
    if (last.text.empty()) line.words.pop_back();
  }
  line.all = whole.part(line.words.front().at, line.words.back().end() - line.words.front().at);
  return line;
}

std::optional<std::string> stringLiteral(Piece piece) {
  const std::string_view text = piece.text;
  if (!text.starts_with('"') || endOfString(text, 0) != text.size()) return std::nullopt;
  std::string value;
  for (std::size_t at = 1; at + 1 < text.size(); ++at) {
    if (text[at] != '\\') {
      value += text[at];
      continue;
    }
    const std::size_t escape = std::string_view("\"\\nt").find(text[++at]);
    if (escape == std::string_view::npos) {
      const Piece written = piece.part(at - 1, 1 + letterAt(text, at).length);
      reject(Code::Syntax, written, fmt::format("{} means nothing in a string", quoted(written.text)),
             R"(strings know \", \\, \n and \t)");
    }
    value += "\"\\\n\t"[escape];
  }
  return value;
}

std::span<const KeywordInfo> keywords() { return kKeywords; }

const KeywordInfo* findKeyword(std::string_view word) {
  const std::string lower = asciiLower(word);
  const auto* found =
      std::find_if(kKeywords.begin(), kKeywords.end(), [&](const auto& row) { return row.name == lower; });
  return found != kKeywords.end() ? found : nullptr;
}

void checkOperands(const KeywordInfo& keyword, const PlayLine& line) {
  if (keyword.operands.empty() && line.words.size() > 1) {
    reject(Code::Syntax, line.from(1),
           fmt::format("nothing may follow '{}', which is no verb of this game", keyword.name));
  }
  if (!keyword.operands.empty() && line.words.size() == 1) {
    reject(Code::Syntax, line.all, fmt::format("something must follow '{}'", keyword.name),
           fmt::format("write '{} {}'", keyword.name, keyword.operands));
  }
}

bool defersEndings(const PlayLine& line) {
  const KeywordInfo* first = line.settles ? nullptr : findKeyword(line.words[0].text);
  return first != nullptr &&
         (first->keyword == Keyword::Set || first->keyword == Keyword::Roll || first->keyword == Keyword::Expect);
}

std::optional<i64> rollOf(std::string_view text) {
  try {
    const PlayLine line = splitLine(text);
    if (line.words.size() == 2 && asciiLower(line.words[0].text) == "roll") return parseInteger(line.words[1].text);
  } catch (const PlayError&) {
    // It is reported when the line is played.
  }
  return std::nullopt;
}

bool isStart(const PlayLine& line) { return line.words.size() == 1 && asciiLower(line.all.text) == "start"; }

bool isUnsettledStart(std::string_view text) {
  try {
    const PlayLine line = splitLine(text);
    return isStart(line) && !line.settles;
  } catch (const PlayError&) {
    return false;  // It is reported when the line is played.
  }
}

}  // namespace fabula::cli
