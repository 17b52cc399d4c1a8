#pragma once

#include "cli/debugger/session.hpp"

namespace fabula::cli {

/// Compiles the game at a path. Throws DebugError with all that there is to say about why it can't.
using GameLoader = std::function<std::shared_ptr<const Game>(const std::string& path)>;

/// Speaks the Debug Adapter Protocol on standard input and output, until the editor disconnects.
void serveDebugAdapter(Console& console, const GameLoader& load);

}  // namespace fabula::cli
