#include "compiler/source/encoding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "compiler/source/names.hpp"
#include "compiler/source/utf8.hpp"

namespace fabula {
namespace {

using namespace std::string_view_literals;

constexpr char32_t kReplacement = 0xFFFD;
constexpr std::string_view kSaveAsUtf8 = "save the file as UTF-8";

/// Windows-1252 is Latin-1 but for 0x80 to 0x9F.
char32_t fromWindows1252(u8 byte) {
  constexpr std::u32string_view kUpperControls = U"€�‚ƒ„…†‡ˆ‰Š‹Œ�Ž��‘’“”•–—˜™š›œ�žŸ";
  return byte < 0xA0 ? kUpperControls[byte - 0x80U] : byte;
}

void blame(DecodedText& result, std::string problem) {
  result.problem = std::move(problem);
  result.suggestion = kSaveAsUtf8;
  result.problemOffset = static_cast<u32>(result.text.size());
}

DecodedText unreadable(std::string problem, std::string_view suggestion) {
  return {.readable = false, .problem = std::move(problem), .suggestion = std::string(suggestion)};
}

DecodedText fromUtf16(std::string_view bytes, bool bigEndian) {
  auto unit = [&](std::size_t at) -> char32_t {
    if (at + 1 >= bytes.size()) return 0xD800;
    return static_cast<u8>(bytes[at + (bigEndian ? 0 : 1)]) << 8 | static_cast<u8>(bytes[at + (bigEndian ? 1 : 0)]);
  };
  DecodedText result;
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    char32_t codePoint = unit(at);
    if ((codePoint & 0xFC00) == 0xD800 && (unit(at + 2) & 0xFC00) == 0xDC00) {
      at += 2;
      codePoint = 0x10000 + ((codePoint & 0x3FF) << 10 | (unit(at) & 0x3FF));
    } else if ((codePoint & 0xF800) == 0xD800) {
      if (result.problem.empty()) blame(result, "this UTF-16 text is damaged: half of a character is missing");
      codePoint = ' ';
    }
    utf8::append(result.text, codePoint);
  }
  return result;
}

std::size_t validPrefix(std::string_view bytes) {
  std::size_t at = 0;
  while (at < bytes.size()) {
    u32 length = static_cast<u8>(bytes[at]) < 0x80 ? 1 : utf8::decode(bytes, at).length;
    if (length == 0) break;
    at += length;
  }
  return at;
}

DecodedText fromUtf8(std::string bytes) {
  if (isAscii(bytes) || validPrefix(bytes) == bytes.size()) return {.text = std::move(bytes)};
  DecodedText result;
  for (std::string_view rest = bytes; !rest.empty();) {
    std::size_t valid = validPrefix(rest);
    result.text += rest.substr(0, valid);
    if (valid == rest.size()) break;
    auto byte = static_cast<u8>(rest[valid]);
    char32_t guess = fromWindows1252(byte);
    if (result.problem.empty()) {
      std::string letter;
      utf8::append(letter, guess);
      blame(
          result,
          fmt::format("this file isn't UTF-8: it seems to be in Windows-1252 or another old encoding (byte 0x{:02X}{})",
                      byte, guess == kReplacement ? "" : ", perhaps " + quoted(letter)));
    }
    utf8::append(result.text, guess);
    rest.remove_prefix(valid + 1);
  }
  return result;
}

bool isBinary(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) return true;
  std::string_view head = text.substr(0, 1024);
  auto controls =
      std::count_if(head.begin(), head.end(), [](u8 byte) { return byte < '\t' || (byte > '\r' && byte < ' '); });
  return controls > 4 && static_cast<std::size_t>(controls) * 50 > head.size();
}

bool seemsUtf16(std::string_view bytes) {
  std::size_t zeros[2] = {};
  std::size_t size = std::min<std::size_t>(bytes.size(), 256);
  for (std::size_t at = 0; at < size; ++at) zeros[at % 2] += bytes[at] == '\0' ? 1 : 0;
  return std::min(zeros[0], zeros[1]) == 0 && std::max(zeros[0], zeros[1]) * 4 > size;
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
  if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv)) {
    return unreadable("this file is in UTF-32, which isn't supported", kSaveAsUtf8);
  }
  DecodedText result;
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    result = fromUtf16(std::string_view(bytes).substr(2), bytes[0] == '\xFE');
  } else if (seemsUtf16(bytes)) {
    return unreadable("this file seems to be UTF-16 without a byte order mark", kSaveAsUtf8);
  } else {
    if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
    result = fromUtf8(std::move(bytes));
  }
  if (isBinary(result.text))
    return unreadable("this file holds binary data, not text", "save it as plain text in UTF-8");
  if (result.text.starts_with("{\\rtf"))
    return unreadable("this file is rich text (RTF)", "save it as plain text in UTF-8");
  unifyLineEnds(result);
  return result;
}

}  // namespace fabula
