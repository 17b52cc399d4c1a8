#pragma once

#include <string>
#include <vector>

#include "compiler/project/project.hpp"

namespace fabula::cli {

/// Notices edits by the times and sizes of the files that a game was last read from, and of all the folders that new
/// sources would appear in. Only when one of those differs are the texts compared, since a save or a log changes its
/// folder too.
class Watcher {
 public:
  /// Further files and folders, which count as changed by their times and sizes alone.
  using More = std::vector<std::string> (*)(const Project&);

  explicit Watcher(std::vector<std::string> paths, More more = nullptr) : paths_(std::move(paths)), more_(more) {
    read();
  }

  /// Whether the game has changed since the last call.
  bool operator()() { return stampsOf(watched_) != stamps_ && read(); }

 private:
  static std::string stampsOf(const std::vector<std::string>& paths);
  /// Whether the game differs from what was read before.
  bool read();

  std::vector<std::string> paths_, watched_;
  More more_;
  std::string stamps_;
  std::size_t digest_ = 0;
};

}  // namespace fabula::cli
