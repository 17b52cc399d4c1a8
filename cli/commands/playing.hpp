#pragma once

#include "cli/console/command.hpp"
#include "cli/play/player.hpp"

/// What `run` and `profile` share.
namespace fabula::cli {

class Narrator;

/// PATH, `--input`, `--for`, `--load` and `--keep-going`, then these, then the machine's flags.
std::vector<Parameter> withPlayingFlags(std::vector<Parameter> more);
Parameter keepGoingParameter();

/// Where the commands come from. Nothing if a player types them, or if time alone is to pass.
std::unique_ptr<PlayReader> openInput(const Arguments& arguments, Console& console);

/// Starts or loads the game, and plays the input, or else what is typed if it `prompts`. Reports what goes wrong.
ExitStatus playThrough(const Arguments& arguments, Console& console, Player& player, PlayReader* input, bool prompts,
                       Narrator* narrator = nullptr);

}  // namespace fabula::cli
