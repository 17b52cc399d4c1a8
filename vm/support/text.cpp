#include "vm/support/text.hpp"

#include <fmt/core.h>

#include <cstring>

namespace fabula {
namespace {

bool isContinuation(char byte) { return (static_cast<u8>(byte) & 0xC0) == 0x80; }

constexpr std::string_view kReplacement = "\xEF\xBF\xBD";

/// A file's name may hold any bytes, but JSON and XML only Unicode.
std::string withoutStrayBytes(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    std::size_t length = 1;
    while (length <= 4 && !isValidUtf8(text.substr(0, length))) ++length;
    out += length <= 4 ? text.substr(0, length) : kReplacement;
    text.remove_prefix(length <= 4 ? length : 1);
  }
  return out;
}

}  // namespace

bool isValidUtf8(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    if (u64 eight = 0; text.size() - at >= sizeof eight) {
      std::memcpy(&eight, text.data() + at, sizeof eight);
      if ((eight & 0x8080808080808080) == 0) {
        at += sizeof eight;
        continue;
      }
    }
    const u8 lead = static_cast<u8>(text[at++]);
    if (lead < 0x80) continue;
    if (lead < 0xC2 || lead > 0xF4) return false;
    const int more = lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3;
    u32 code = lead & (0x3F >> more);
    for (int i = 0; i < more; ++i, ++at) {
      if (at == text.size() || !isContinuation(text[at])) return false;
      code = code << 6 | (static_cast<u8>(text[at]) & 0x3F);
    }
    const bool overlong = (more == 2 && code < 0x800) || (more == 3 && code < 0x10000);
    if (overlong || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) return false;
  }
  return true;
}

std::size_t countCodePoints(std::string_view text) {
  std::size_t count = 0;
  for (const char byte : text) count += !isContinuation(byte);
  return count;
}

std::size_t codePointOffset(std::string_view text, std::size_t index) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!isContinuation(text[at]) && index-- == 0) return at;
  }
  return text.size();
}

std::string asciiLower(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::string jsonString(std::string_view text) {
  if (!isValidUtf8(text)) return jsonString(withoutStrayBytes(text));
  std::string out = "\"";
  for (const char byte : text) {
    switch (byte) {
      case '"': out += "\\\""; break;
      case '\\': out += "\\\\"; break;
      case '\n': out += "\\n"; break;
      case '\t': out += "\\t"; break;
      default:
        if (static_cast<u8>(byte) < 0x20) {
          out += fmt::format("\\u{:04x}", static_cast<int>(byte));
        } else {
          out += byte;
        }
    }
  }
  return out + '"';
}

std::string xmlEscaped(std::string_view text) {
  if (!isValidUtf8(text)) return xmlEscaped(withoutStrayBytes(text));
  std::string out;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view next = text.substr(at, 3);
    switch (text[at]) {
      case '&': out += "&amp;"; break;
      case '<': out += "&lt;"; break;
      case '>': out += "&gt;"; break;
      case '"': out += "&quot;"; break;
      case '\n': out += "&#10;"; break;
      case '\r': out += "&#13;"; break;
      case '\t': out += "&#9;"; break;
      default:
        if (static_cast<u8>(text[at]) < 0x20) {
          out += kReplacement;
        } else if (next == "\xEF\xBF\xBE" || next == "\xEF\xBF\xBF") {
          out += kReplacement;
          at += 2;
        } else {
          out += text[at];
        }
    }
  }
  return out;
}

}  // namespace fabula
