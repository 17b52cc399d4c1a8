#pragma once

#include <string>
#include <string_view>

/// On every system the program holds a path as UTF-8 with forward slashes, so that modules, reports and messages are
/// the same on all. std::filesystem takes that form; what it gives goes through `pathText`.
namespace fabula::os {

/// A path as a user, an editor or the system spells it, in the program's form.
std::string withSlashes(std::string path);

/// For a std::filesystem::path.
template <class Path>
std::string pathText(const Path& path) {
  return withSlashes(path.string());
}

/// The `C:` that a path starts with, on a system that has drives.
std::string_view driveOf(std::string_view path);
inline bool isAbsolute(std::string_view path) { return path.substr(driveOf(path).size()).starts_with('/'); }

/// Absolute, and the same for every path that leads to one file, which needn't exist.
std::string realPath(const std::string& path);

/// A name for standard output that `followLinks` knows.
inline constexpr std::string_view kStandardOutputPath = "/dev/fd/1";

struct LinkTarget {
  std::string path;
  bool isOpen = false;  ///< A descriptor of this process or another.
  int descriptor = -1;  ///< If it is this one's.
};

/// Where a path leads, also by a link whose target doesn't exist yet. It stops at a link that stands for a descriptor.
LinkTarget followLinks(const std::string& path);

}  // namespace fabula::os
