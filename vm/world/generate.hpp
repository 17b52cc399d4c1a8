#pragma once

#include "vm/world/tiles.hpp"

namespace fabula::world {

/// Caves cut from value noise, then joined by tunnels so that every open tile can reach every other. More than half of
/// the inside is open, and a wall runs around a map of at least 3 by 3. The size must pass isMapSize.
GridMap generateMap(u32 width, u32 height, u64 seed);

}  // namespace fabula::world
