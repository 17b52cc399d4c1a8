#pragma once

#include <string>
#include <vector>

#include "vm/machine/machine.hpp"

namespace fabula::cli {

/// A title, the tiles around the player and a legend; nothing unless a player stands on a map. The player is the entity
/// whose field `IsPlayer` is true, or else the one called Player.
std::vector<std::string> drawMap(const Machine& machine);

}  // namespace fabula::cli
