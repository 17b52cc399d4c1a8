#include "compiler/system/paths.hpp"

#include <algorithm>

#include "compiler/system/windows/win32.hpp"

namespace fabula::os {
namespace {

/// Past links, and with each name in its own letter case. Empty if it doesn't exist, or isn't on a drive.
std::string finalPath(const std::string& path) {
  constexpr std::string_view kPrefix = R"(\\?\)";
  const Descriptor file = openShared(widened(path), FILE_READ_ATTRIBUTES, OPEN_EXISTING);
  if (!file) return {};
  std::string found = narrowed(
      filledText([&](wchar_t* room, DWORD size) { return GetFinalPathNameByHandleW(handleOf(*file), room, size, 0); }));
  if (found.starts_with(kPrefix)) found.erase(0, kPrefix.size());
  return driveOf(found).empty() ? "" : withSlashes(found);
}

}  // namespace

std::string withSlashes(std::string path) {
  std::ranges::replace(path, '\\', '/');
  return path;
}

std::string_view driveOf(std::string_view path) {
  const bool has = path.size() >= 2 && path[1] == ':' && (path[0] | 0x20) >= 'a' && (path[0] | 0x20) <= 'z';
  return path.substr(0, has ? 2 : 0);
}

std::string realPath(const std::string& path) {
  std::string full = withSlashes(narrowed(filledText([wide = widened(path)](wchar_t* room, DWORD size) {
    return GetFullPathNameW(wide.c_str(), size, room, nullptr);
  })));
  if (driveOf(full).empty()) return full.empty() ? path : full;
  full[0] = static_cast<char>(full[0] & ~0x20);
  for (std::size_t end = full.size(); end > 3 && end != std::string::npos; end = full.rfind('/', end - 1)) {
    if (const std::string start = finalPath(full.substr(0, end)); !start.empty())
      return start + full.substr(end < full.size() && start.ends_with('/') ? end + 1 : end);
  }
  return full;
}

LinkTarget followLinks(const std::string& path) {
  // Windows has no such files, but a pipeline that is shared between systems may name them.
  if (path == kStandardOutputPath || path == "/dev/stdout") return {path, true, kStandardOutput};
  if (path == "/dev/stderr") return {path, true, kStandardError};
  return {realPath(path)};
}

}  // namespace fabula::os
