#pragma once

#include "cli/console/command.hpp"

namespace fabula::cli {

/// Those of commands.def.
std::vector<Command> allCommands();

}  // namespace fabula::cli
