#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vm/bytecode/maps.hpp"

namespace fabula::world {

struct Tile {
  i32 x = 0;
  i32 y = 0;
  friend bool operator==(Tile, Tile) = default;
};

/// The tile that a point lies on. What is very far away, or not a number, gives some tile outside every map.
Tile tileAt(Point point);
inline Point pointOf(Tile tile) { return {static_cast<double>(tile.x), static_cast<double>(tile.y)}; }

inline bool isInside(const GridMap& map, Tile tile) {
  return static_cast<u32>(tile.x) < map.width && static_cast<u32>(tile.y) < map.height;
}
inline u32 indexOf(const GridMap& map, Tile tile) { return tile.y * map.width + tile.x; }
inline bool isSolid(const GridMap& map, Tile tile) {
  return !isInside(map, tile) || map.solid[indexOf(map, tile)] != 0;
}

/// Calls `visit` with the index of each tile that shares a side with the one at `index`.
template <class Visit>
void forEachBeside(const GridMap& map, u32 index, Visit visit) {
  const u32 x = index % map.width;
  if (x > 0) visit(index - 1);
  if (x + 1 < map.width) visit(index + 1);
  if (index >= map.width) visit(index - map.width);
  if (index + map.width < map.solid.size()) visit(index + map.width);
}

/// For each tile, a number from 1 up that it shares with exactly those that it can reach; 0 for a solid one. It is the
/// same with 4 and 8 moves, since a diagonal step needs both tiles beside it open.
std::vector<u32> regionsOf(const GridMap& map);

/// A tile outside the map counts as the nearest one inside. Of equally near ones, the first in reading order wins.
/// Adds to `work` the tiles that it looked at.
std::optional<Tile> nearestOpen(const GridMap& map, Tile tile, u64* work = nullptr);

/// The first that covers the tile, or null.
const Transport* transportAt(const GridMap& map, Tile tile);

/// "a map of 0 by 5 tiles can't be made: ...", for a size that isMapSize refuses.
std::string describeBadSize(i64 width, i64 height);

}  // namespace fabula::world
