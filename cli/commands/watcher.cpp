#include "cli/commands/watcher.hpp"

#include <utility>

#include "compiler/source/files.hpp"
#include "compiler/system/files.hpp"

namespace fabula::cli {

std::string Watcher::stampsOf(const std::vector<std::string>& paths) {
  std::string stamps;
  for (const std::string& path : paths) {
    const os::FileStatus status = os::statusOf(path).value_or(os::FileStatus{});
    stamps += std::to_string(status.changed) + ' ' + std::to_string(status.size) + '\n';
  }
  return stamps;
}

bool Watcher::read() {
  Diagnostics ignored;
  const Project project = loadProject(paths_, ignored);
  watched_ = more_ != nullptr ? more_(project) : std::vector<std::string>();
  std::string all = stampsOf(watched_);
  watched_.insert(watched_.end(), paths_.begin(), paths_.end());
  watched_.insert(watched_.end(), project.sought.begin(), project.sought.end());
  for (const SourceId id : project.sources.ids()) {
    watched_.push_back(project.sources[id].path());
    all.append(project.sources[id].path()).append(1, '\0').append(project.sources[id].text());
  }
  std::string failure;
  if (!project.modulePath.empty()) all = readFile(project.modulePath, failure).value_or("");
  stamps_ = stampsOf(watched_);
  const std::size_t digest = std::hash<std::string>{}(all);
  return std::exchange(digest_, digest) != digest;
}

}  // namespace fabula::cli
