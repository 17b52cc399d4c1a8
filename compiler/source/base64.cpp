#include "compiler/source/base64.hpp"

#include "vm/support/id.hpp"

namespace fabula {
namespace {

constexpr std::string_view kBase64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

}  // namespace

std::string encodeBase64(std::string_view bytes) {
  std::string text;
  u32 bits = 0;
  int held = 0;
  for (const char byte : bytes) {
    bits = bits << 8 | static_cast<u8>(byte);
    for (held += 8; held >= 6; held -= 6) text += kBase64Digits[bits >> (held - 6) & 63];
  }
  if (held > 0) text += kBase64Digits[bits << (6 - held) & 63];
  while (text.size() % 4 != 0) text += '=';
  return text;
}

std::optional<std::string> decodeBase64(std::string_view text, char& stray) {
  std::string bytes;
  u32 bits = 0;
  int held = 0;
  for (const char digit : text.substr(0, text.find_last_not_of("= \t\n\r") + 1)) {
    if (digit == ' ' || digit == '\t' || digit == '\n' || digit == '\r') continue;
    const std::size_t value = kBase64Digits.find(digit);
    if (value == std::string_view::npos) {
      stray = digit;
      return std::nullopt;
    }
    bits = bits << 6 | static_cast<u32>(value);
    held += 6;
    if (held < 8) continue;
    held -= 8;
    bytes += static_cast<char>(bits >> held);
  }
  return bytes;
}

}  // namespace fabula
