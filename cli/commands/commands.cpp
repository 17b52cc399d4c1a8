#include "cli/commands/commands.hpp"

namespace fabula::cli {

#define FABULA_COMMAND(describe) Command describe();
#include "cli/commands/commands.def"
#undef FABULA_COMMAND

std::vector<Command> allCommands() {
  std::vector<Command> commands;
#define FABULA_COMMAND(describe) commands.push_back(describe());
#include "cli/commands/commands.def"
#undef FABULA_COMMAND
  return commands;
}

}  // namespace fabula::cli
