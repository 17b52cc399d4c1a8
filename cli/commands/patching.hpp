#pragma once

#include "cli/console/command.hpp"
#include "cli/play/player.hpp"

namespace fabula::cli {

/// Reloads from the command's PATHs, under its `--load-anyway` and `--watch`. The arguments and the console outlive it.
Player::Patching patching(const Arguments& arguments, Console& console);

}  // namespace fabula::cli
