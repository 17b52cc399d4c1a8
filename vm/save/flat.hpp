#pragma once

#include "vm/save/align.hpp"

/// Outlines that are flat but for forks, as the first version of saves holds them. A new outline is made as flat to be
/// compared with one, and what it knows beyond that serves to refuse.
namespace fabula::save {

/// Works out what a flat outline still shows: what stands after each option, and which steps may change the game.
void recoverStructure(Outline& flat);

struct Flattened {
  Outline outline;
  std::vector<u32> marks;  ///< For each of its marks, the one that it was made from.
};
Flattened flattened(const Outline& outline);

/// As `align`, for a `before` that is flat.
std::vector<Placing> alignFlat(const Outline& before, const Outline& after, const Rename& rename);

}  // namespace fabula::save
