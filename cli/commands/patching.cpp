#include "cli/commands/patching.hpp"

#include <filesystem>

#include "cli/commands/game.hpp"
#include "cli/console/status.hpp"
#include "compiler/source/files.hpp"
#include "compiler/source/source.hpp"

namespace fabula::cli {
namespace {

namespace fs = std::filesystem;

/// Notices edits by the times and sizes of the files that a game was last read from, and of all the folders that new
/// sources would appear in. Only when one of those differs are the texts compared, since a save or a log changes its
/// folder too.
class Watcher {
 public:
  explicit Watcher(std::vector<std::string> paths) : paths_(std::move(paths)) { read(); }

  bool operator()() { return stamps() != stamps_ && read(); }

 private:
  using Stamps = std::vector<std::pair<fs::file_time_type, std::uintmax_t>>;

  Stamps stamps() const {
    Stamps found;
    std::error_code ignored;
    for (const std::string& path : watched_)
      found.emplace_back(fs::last_write_time(path, ignored), fs::file_size(path, ignored));
    return found;
  }

  /// Whether the game differs from what was read before.
  bool read() {
    Diagnostics ignored;
    const Project project = loadProject(paths_, ignored);
    watched_ = paths_;
    watched_.insert(watched_.end(), project.sought.begin(), project.sought.end());
    std::string all;
    for (const SourceId id : project.sources.ids()) {
      watched_.push_back(project.sources[id].path());
      all.append(project.sources[id].path()).append(1, '\0').append(project.sources[id].text());
    }
    std::string failure;
    if (!project.modulePath.empty()) all = readFile(project.modulePath, failure).value_or("");
    stamps_ = stamps();
    const std::size_t digest = std::hash<std::string>{}(all);
    return std::exchange(digest_, digest) != digest;
  }

  std::vector<std::string> paths_, watched_;
  Stamps stamps_;
  std::size_t digest_ = 0;
};

}  // namespace

Player::Patching patching(const Arguments& arguments, Console& console) {
  const auto tell = [&console](const std::string& line) {
    console.out.flush();
    console.err.line(line);
  };
  const auto rebuild = [&arguments, &console, tell]() -> std::shared_ptr<const Game> {
    try {
      return loadGame(arguments.list(kPaths), console);
    } catch (const CommandError& error) {
      if (*error.what() != '\0') tell(std::string("fabula: error: ") + error.what());
      return nullptr;
    }
  };
  Player::Patching made{.anyway = arguments.has("--load-anyway"), .rebuild = rebuild, .tell = tell};
  if (arguments.has("--watch")) made.changed = Watcher(arguments.list(kPaths));
  return made;
}

}  // namespace fabula::cli
