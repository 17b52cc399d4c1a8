#include "compiler/source/encoding.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <memory>
#include <string_view>

#include "compiler/source/utf8.hpp"
#include "vm/support/text.hpp"

namespace fabula {
namespace {

/// Goes on past what doesn't decode, so that the rest of the file can be checked.
DecodedText converted(std::string_view bytes, const char* encoding) {
  const bool wide = encoding != std::string_view("UTF-8");
  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", encoding), iconv_close);
  DecodedText result;
  char* rest = const_cast<char*>(bytes.data());  // iconv only reads it.
  for (std::size_t left = bytes.size(); left > 0;) {
    char chunk[4096], *out = chunk;
    std::size_t room = sizeof chunk;
    iconv(converter.get(), &rest, &left, &out, &room);
    result.text.append(chunk, out);
    if (out != chunk) continue;
    const auto byte = static_cast<u8>(*rest);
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
    const std::size_t skipped = std::min<std::size_t>(left, wide ? 2 : 1);
    rest += skipped;
    left -= skipped;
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
    result = converted(std::string_view(bytes).substr(2), bytes[0] == '\xFE' ? "UTF-16BE" : "UTF-16LE");
  } else {
    if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
    result = isValidUtf8(bytes) ? DecodedText{.text = std::move(bytes)} : converted(bytes, "UTF-8");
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
