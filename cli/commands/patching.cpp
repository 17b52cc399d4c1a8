#include "cli/commands/patching.hpp"

#include "cli/commands/game.hpp"
#include "cli/commands/watcher.hpp"
#include "cli/console/status.hpp"

namespace fabula::cli {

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
