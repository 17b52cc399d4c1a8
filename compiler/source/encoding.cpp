#include "compiler/source/encoding.hpp"

#include <fmt/core.h>

#include <string_view>

#include "compiler/source/utf8.hpp"
#include "vm/support/text.hpp"

namespace fabula {
namespace {

/// After its byte order mark.
utf8::Decoded decodeUtf16(std::string_view bytes, std::size_t at) {
  const std::size_t high = bytes[0] == '\xFE' ? 0 : 1;
  const auto unit = [&](std::size_t start) -> char32_t {
    return static_cast<u8>(bytes[start + high]) << 8 | static_cast<u8>(bytes[start + 1 - high]);
  };
  const std::size_t left = bytes.size() - at;
  if (left < 2) return {};
  if ((unit(at) & 0xF800) != 0xD800) return {unit(at), 2};
  if (left < 4 || unit(at) >= 0xDC00 || (unit(at + 2) & 0xFC00) != 0xDC00) return {};
  return {0x10000 + ((unit(at) & 0x3FF) << 10 | (unit(at + 2) & 0x3FF)), 4};
}

/// From UTF-16 if `wide`, or else UTF-8. Goes on past what doesn't decode, so that the rest of the file can be checked.
DecodedText converted(std::string_view bytes, bool wide) {
  DecodedText result;
  for (std::size_t at = wide ? 2 : 0; at < bytes.size();) {
    if (const auto [codePoint, length] = wide ? decodeUtf16(bytes, at) : utf8::decode(bytes, at); length != 0) {
      utf8::append(result.text, codePoint);
      at += length;
      continue;
    }
    const auto byte = static_cast<u8>(bytes[at]);
    if (result.problem.empty()) {
      result.problemOffset = static_cast<u32>(result.text.size());
      result.problem = wide ? "this UTF-16 text is damaged: half of a character is missing"
                            : fmt::format(
                                  "this file isn't UTF-8 (byte 0x{:02X}): it may be in Windows-1252 or another "
                                  "old encoding",
                                  byte);
    }
    // In a name, a letter keeps the one mistake from becoming two.
    utf8::append(result.text, wide ? U' ' : byte >= 0xC0 ? char32_t{byte} : U'\uFFFD');
    at += wide ? 2 : 1;
  }
  return result;
}

void unifyLineEnds(DecodedText& decoded) {
  std::string& text = decoded.text;
  std::size_t size = text.find('\r');
  if (size == std::string::npos) return;
  const u32 problemOffset = decoded.problemOffset;
  for (std::size_t at = size; at < text.size(); ++at) {
    if (text[at] != '\r' || text[at + 1] != '\n') {
      text[size++] = text[at] == '\r' ? '\n' : text[at];
    } else if (at < problemOffset) {
      --decoded.problemOffset;
    }
  }
  text.resize(size);
}

}  // namespace

DecodedText decodeText(std::string bytes) {
  DecodedText result;
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    result = converted(bytes, true);
  } else {
    if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
    result = isValidUtf8(bytes) ? DecodedText{.text = std::move(bytes)} : converted(bytes, false);
  }
  if (result.text.find('\0') != std::string::npos) {
    result = {.readable = false,
              .problem = "this file holds zero bytes: it is binary data, UTF-32, or UTF-16 without a byte order mark"};
  } else if (result.text.starts_with("{\\rtf")) {
    result = {.readable = false, .problem = "this file is rich text (RTF)"};
  }
  if (!result.problem.empty()) result.suggestion = "save the file as plain text in UTF-8";
  unifyLineEnds(result);
  return result;
}

}  // namespace fabula
