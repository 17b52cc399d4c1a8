#pragma once

#include "cli/debugger/replay.hpp"

namespace fabula::cli {

/// Connects to that port of this machine. Throws DebugError.
std::unique_ptr<EngineLink> connectToEngine(u16 port);

}  // namespace fabula::cli
