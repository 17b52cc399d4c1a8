#pragma once

#include <string>
#include <string_view>

/// Single code points of valid UTF-8.
namespace fabula {

/// Takes the first off a text that isn't empty.
char32_t takeCodePoint(std::string_view& text);
void appendCodePoint(std::string& text, char32_t codePoint);
inline std::size_t codePointSize(char first) {
  const auto byte = static_cast<unsigned char>(first);
  return byte < 0x80 ? 1 : byte < 0xE0 ? 2 : byte < 0xF0 ? 3 : 4;
}

/// By Unicode's simple mappings, of one fixed version: a letter for a letter, whatever the language.
char32_t upperCase(char32_t codePoint);
char32_t lowerCase(char32_t codePoint);
/// Unicode's White_Space.
bool isWhiteSpace(char32_t codePoint);

}  // namespace fabula
