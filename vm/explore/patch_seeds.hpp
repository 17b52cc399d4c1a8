#pragma once

#include "vm/explore/slice.hpp"
#include "vm/save/save.hpp"

namespace fabula::explore {

/// The new game's cell for an old one, if there is just one that can be told.
CellId counterpartOf(const Summary& before, const Summary& after, const Counterparts& counterparts, CellId id);
/// The new game's cells that a load may give the value of an old one.
std::vector<CellId> heirsOf(const Summary& before, const Summary& after, const Counterparts& counterparts, CellId id);
/// What of the old game must be searched because it matters to the new one.
Slice::Seeds seedsFor(const Summary& before, const Slice& after, const Counterparts& counterparts);

}  // namespace fabula::explore
