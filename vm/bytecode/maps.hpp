#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vm/bytecode/ids.hpp"
#include "vm/support/point.hpp"

namespace fabula {

inline constexpr i64 kMaxMapSide = 32768;
inline constexpr i64 kMaxMapTiles = i64{4096} * 4096;

inline bool isMapSize(i64 width, i64 height) {
  return width >= 1 && height >= 1 && width <= kMaxMapSide && height <= kMaxMapSide && width * height <= kMaxMapTiles;
}

/// Whoever steps on a tile from `first` to `last`, both included, arrives on another map.
struct Transport {
  Point first, last;
  std::string toMap;  ///< Empty if the game has no such map.
  Point arrival;
  FABULA_FIELDS(first, last, toMap, arrival)
};

struct GridMap {
  std::string name;
  u32 width = 0, height = 0;
  std::vector<u8> solid;  ///< 0 or 1 for each tile, row by row.
  std::vector<Transport> transports;
  FABULA_FIELDS(name, width, height, solid, transports)
};

struct WorldSettings {
  bool diagonals = true;
  bool dijkstra = false;
  bool wuSight = false;
  FABULA_FIELDS(diagonals, dijkstra, wuSight)
};

}  // namespace fabula
