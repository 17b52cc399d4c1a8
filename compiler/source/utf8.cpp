#include "compiler/source/utf8.hpp"

#include <utf8proc.h>

namespace fabula::utf8 {
namespace {

utf8proc_category_t category(char32_t codePoint) { return utf8proc_category(static_cast<i32>(codePoint)); }

}  // namespace

Decoded decode(std::string_view text, std::size_t offset) {
  i32 codePoint = 0;
  auto length = utf8proc_iterate(reinterpret_cast<const u8*>(text.data()) + offset,
                                 static_cast<utf8proc_ssize_t>(text.size() - offset), &codePoint);
  if (length <= 0) return {};
  return {static_cast<char32_t>(codePoint), static_cast<u32>(length)};
}

void append(std::string& text, char32_t codePoint) {
  u8 bytes[4];
  auto length = utf8proc_encode_char(static_cast<i32>(codePoint), bytes);
  text.append(reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(length));
}

bool isLetter(char32_t codePoint) {
  auto kind = category(codePoint);
  return (kind >= UTF8PROC_CATEGORY_LU && kind <= UTF8PROC_CATEGORY_LO) || kind == UTF8PROC_CATEGORY_NL;
}

bool continuesName(char32_t codePoint) {
  auto kind = category(codePoint);
  return kind == UTF8PROC_CATEGORY_MN || kind == UTF8PROC_CATEGORY_MC || kind == UTF8PROC_CATEGORY_ND ||
         codePoint == 0x200C || codePoint == 0x200D || codePoint == 0xB7;
}

bool isSpace(char32_t codePoint) {
  auto kind = category(codePoint);
  return kind == UTF8PROC_CATEGORY_ZS || kind == UTF8PROC_CATEGORY_ZL || kind == UTF8PROC_CATEGORY_ZP ||
         codePoint == 0x200B || codePoint == 0x2060 || codePoint == 0xFEFF;
}

bool isCurlyQuote(char32_t codePoint) {
  return (codePoint >= 0x2018 && codePoint <= 0x201F) || codePoint == 0xAB || codePoint == 0xBB;
}

int width(char32_t codePoint) { return utf8proc_charwidth(static_cast<i32>(codePoint)); }

}  // namespace fabula::utf8
