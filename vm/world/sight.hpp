#pragma once

#include "vm/world/tiles.hpp"

namespace fabula::world {

enum class Sight : u8 {
  Bresenham,  ///< The tile nearest to the line in each column must be open.
  Wu,         ///< So must the other tile that the line shades.
};

/// Whether no solid tile lies between the two, which may be solid themselves. It is the same both ways. Adds to
/// `work` the tiles that it passed.
bool canSee(const GridMap& map, Tile a, Tile b, Sight sight, u64* work = nullptr);

}  // namespace fabula::world
