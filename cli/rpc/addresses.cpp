#include "cli/rpc/addresses.hpp"

#include <fmt/core.h>

#include <cctype>
#include <charconv>
#include <filesystem>

#include "compiler/source/utf8.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli {
namespace {

namespace fs = std::filesystem;

u32 unitsOfByte(char byte, ColumnUnit unit) {
  if (unit == ColumnUnit::Utf8) return 1;
  if (utf8::isContinuation(byte)) return 0;
  return unit == ColumnUnit::Utf16 && static_cast<u8>(byte) >= 0xF0 ? 2 : 1;
}

}  // namespace

std::optional<std::string> pathOfUri(std::string_view uri) {
  if (asciiLower(uri.substr(0, 5)) != "file:") return std::nullopt;
  uri.remove_prefix(5);
  if (uri.starts_with("//")) uri.remove_prefix(uri.starts_with("//localhost/") ? 11 : 2);
  if (!uri.starts_with('/')) return std::nullopt;
  std::string path;
  for (std::size_t at = 0; at < uri.size(); ++at) {
    u8 byte = 0;
    const char* digits = uri.data() + at + 1;
    const bool escaped =
        uri[at] == '%' && at + 2 < uri.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    path += escaped ? static_cast<char>(byte) : uri[at];
    at += escaped ? 2 : 0;
  }
  if (!os::driveOf(path.substr(1)).empty()) path.erase(0, 1);
  return path.find('\0') == std::string::npos ? std::optional(os::withSlashes(path)) : std::nullopt;
}

std::string uriOfPath(std::string_view path) {
  const std::string_view drive = os::driveOf(path);
  std::string uri = fmt::format("file://{}{}", drive.empty() ? "" : "/", drive);
  for (const char letter : path.substr(drive.size())) {
    const auto byte = static_cast<u8>(letter);
    const bool plain = (byte < 0x80 && std::isalnum(byte) != 0) || std::string_view("/-._~").find(letter) != uri.npos;
    uri += plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

void Spellings::learn(const std::string& path) {
  if (!os::isAbsolute(path)) return;
  fs::path place = fs::path(path).lexically_normal();
  if (!place.has_filename()) place = place.parent_path();
  byRealPath_[realPath(place.string())] = os::pathText(place);
  for (place = place.parent_path(); place.has_relative_path(); place = place.parent_path())
    byRealPath_.try_emplace(realPath(place.string()), os::pathText(place));
}

std::string Spellings::of(const std::string& path) const {
  const std::string real = realPath(path);
  if (const auto found = byRealPath_.find(real); found != byRealPath_.end()) return found->second;
  std::error_code ignored;
  const fs::path whole = fs::absolute(path, ignored).lexically_normal();
  for (fs::path folder = whole.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    const auto found = byRealPath_.find(realPath(folder.string()));
    if (found == byRealPath_.end()) continue;
    const std::string spelt = os::pathText(found->second / whole.lexically_relative(folder));
    if (realPath(spelt) == real) return spelt;
  }
  return realPath(whole.string()) == real ? os::pathText(whole) : real;
}

u32 countUnits(std::string_view text, ColumnUnit unit) {
  u32 units = 0;
  for (const char byte : text) units += unitsOfByte(byte, unit);
  return units;
}

std::size_t offsetOfUnits(std::string_view text, u32 units, ColumnUnit unit) {
  std::size_t at = 0;
  for (u32 seen = 0; at < text.size(); ++at) {
    seen += unitsOfByte(text[at], unit);
    if (seen > units) break;
  }
  while (at > 0 && at < text.size() && utf8::isContinuation(text[at])) --at;
  return at;
}

}  // namespace fabula::cli
