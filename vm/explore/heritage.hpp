#pragma once

#include "vm/explore/walk_bounds.hpp"
#include "vm/machine/machine.hpp"

namespace fabula::explore {

/// What the saves that a search starts from may hold, though the game's own code could never bring it about.
struct Heritage {
  Summary::Foreign values;
  WalkBounds::Foreign places;
};

Heritage heritageOf(const std::shared_ptr<const Game>& game, const State& saved);
/// For all saves of an older game.
Heritage heritageOf(const Summary& before, const WalkBounds& walks, const Module& after);

}  // namespace fabula::explore
