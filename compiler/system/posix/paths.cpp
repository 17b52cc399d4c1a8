#include "compiler/system/paths.hpp"

#include <filesystem>

#include "vm/support/digits.hpp"

namespace fabula::os {

namespace fs = std::filesystem;

std::string withSlashes(std::string path) { return path; }

std::string_view driveOf(std::string_view) { return {}; }

std::string realPath(const std::string& path) {
  std::error_code error;
  fs::path real = fs::canonical(path, error);
  if (error) real = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : real.string();
}

LinkTarget followLinks(const std::string& start) {
  constexpr int kMostLinks = 40;
  fs::path path = start;
  std::error_code error;
  for (int hops = 0; hops < kMostLinks; ++hops) {
    fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
    if (folder != "/dev/fd") folder = fs::canonical(folder, error);
    if (error) break;
    path = folder / path.filename();
    const std::string place = folder.string(), name = path.filename().string();
    std::string_view rest = name;
    if (int number = 0; takeNumber(rest, number) && rest.empty() &&
                        (place == "/dev/fd" || (place.starts_with("/proc/") && place.ends_with("/fd")))) {
      const bool own = place == "/dev/fd" || place.starts_with(fs::canonical("/proc/self", error).string() + '/');
      return {path, true, own ? number : -1};
    }
    const fs::path target = fs::read_symlink(path, error);
    if (error) break;
    path = folder / target;
  }
  return {path};
}

}  // namespace fabula::os
