#pragma once

#include <string>
#include <string_view>

#include "vm/support/id.hpp"

namespace fabula::utf8 {

struct Decoded {
  char32_t codePoint = 0;
  u32 length = 0;  // 0 where the bytes are not UTF-8
};

/// The code point that starts at `offset`.
Decoded decode(std::string_view text, std::size_t offset);
void append(std::string& text, char32_t codePoint);
inline bool isContinuation(char byte) { return (static_cast<u8>(byte) & 0xC0) == 0x80; }

/// These are for code points beyond ASCII.
bool isLetter(char32_t codePoint);
/// Combining marks, digits and joiners, which may continue a name.
bool continuesName(char32_t codePoint);
/// No-break and other spaces, the zero-width ones too.
bool isSpace(char32_t codePoint);
bool isCurlyQuote(char32_t codePoint);
/// How many cells of a terminal it takes.
int width(char32_t codePoint);

}  // namespace fabula::utf8
