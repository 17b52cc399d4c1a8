#include "cli/import/glossary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "compiler/source/names.hpp"
#include "compiler/source/utf8.hpp"
#include "vm/bytecode/types.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli::gauss {

Glossary::Glossary() {
  // What would be read as something else in a declaration, a trigger or an expression.
  for (const char* word : {"and",   "do",    "else",   "false", "if",     "not",   "or",   "true", "event",
                           "timer", "start", "enter",  "leave", "click",  "alone", "room", "time", "noun1",
                           "noun2", "verb",  "player", "break", "return", "var",   "on",   "none"}) {
    taken_[word] = 1;
  }
  for (const std::string_view direction : kDirections) taken_[asciiLower(direction)] = 1;
}

std::string Glossary::invent(std::string_view text) {
  constexpr std::size_t kLongest = 80;
  const std::string normal = normalize(text.substr(0, codePointOffset(text, kLongest)));
  std::string stem;
  for (std::size_t at = 0; at < normal.size();) {
    const auto [letter, length] = utf8::decode(normal, at);
    if (letter < 0x80 ? std::isalnum(static_cast<int>(letter)) != 0 : utf8::isLetter(letter)) {
      stem += normal.substr(at, length);
    } else if (!stem.ends_with('_')) {
      stem += '_';
    }
    at += std::max(length, 1U);
  }
  if (stem.empty() || (stem[0] >= '0' && stem[0] <= '9')) stem.insert(0, "_");
  std::string name = stem;
  while (!taken_.try_emplace(foldCase(name), 1).second) name = fmt::format("{}_{}", stem, ++taken_[foldCase(stem)]);
  return name;
}

const std::string& Glossary::declare(Sort sort, const std::string& id) {
  if (const std::string* known = find(sort, id)) return *known;
  const std::string* namesake = sort == Sort::Item ? find(Sort::Thing, id) : nullptr;
  return names_[{sort, id}] = namesake != nullptr && !characters.contains(*namesake) ? *namesake : invent(id);
}

const std::string* Glossary::find(Sort sort, const std::string& id) const {
  const auto found = names_.find({sort, id});
  return found != names_.end() ? &found->second : nullptr;
}

std::string_view Glossary::nounOf(Sort sort) {
  constexpr std::array kNouns{"verb",     "room",   "thing",    "inventory item", "walk box",
                              "variable", "script", "dialogue", "sound",          "animation"};
  return kNouns[static_cast<std::size_t>(sort)];
}

std::string stringLiteral(std::string_view text) {
  std::string literal = "\"";
  for (const char letter : text) {
    if (const std::size_t escape = std::string_view("\"\\\n\t").find(letter); escape != std::string_view::npos) {
      literal += {'\\', "\"\\nt"[escape]};
    } else {
      literal += static_cast<u8>(letter) < ' ' ? ' ' : letter;
    }
  }
  return literal + '"';
}

std::string numberLiteral(double number) {
  std::string text = fmt::format("{:.5f}", number);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text == "-0" ? "0" : text;
}

std::string pointLiteral(Point point) {
  return fmt::format("({}, {})", numberLiteral(point.x), numberLiteral(point.y));
}

std::string_view directionNamed(std::string_view text) {
  constexpr std::array<std::string_view, kDirections.size()> kShort{"ff", "fb", "fl", "fr", "ffl", "ffr", "fbl", "fbr"};
  std::string wanted = asciiLower(text);
  std::erase(wanted, ' ');
  for (std::size_t at = 0; at < kShort.size(); ++at) {
    if (wanted == kShort[at] || wanted == asciiLower(kDirections[at])) return kDirections[at];
  }
  return {};
}

std::string indented(std::string_view lines) {
  std::string text;
  for (const char letter : lines) {
    if (text.empty() || text.back() == '\n') text += "  ";
    text += letter;
  }
  return text;
}

std::string block(std::string_view lines) {
  constexpr std::size_t kShortLine = 60;
  if (lines.empty()) return "{ }";
  if (std::ranges::count(lines, '\n') == 1 && lines.size() <= kShortLine && !lines.starts_with("//"))
    return fmt::format("{{ {} }}", lines.substr(0, lines.size() - 1));
  return "{\n" + indented(lines) + '}';
}

}  // namespace fabula::cli::gauss
