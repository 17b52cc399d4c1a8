#include "vm/world/tiles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

namespace fabula::world {

Tile tileAt(Point point) {
  static constexpr double kFar = 1 << 29;
  const auto whole = [](double x) { return static_cast<i32>(x > -kFar ? std::floor(std::min(x, kFar)) : -kFar); };
  return {whole(point.x), whole(point.y)};
}

std::vector<u32> regionsOf(const GridMap& map) {
  std::vector<u32> regions(map.solid.size());
  std::vector<u32> pending;
  u32 count = 0;
  const auto claim = [&](u32 index) {
    if (map.solid[index] != 0 || regions[index] != 0) return;
    regions[index] = count + 1;
    pending.push_back(index);
  };
  for (u32 seed = 0; seed < regions.size(); ++seed) {
    claim(seed);
    if (pending.empty()) continue;
    while (!pending.empty()) {
      const u32 index = pending.back();
      pending.pop_back();
      forEachBeside(map, index, claim);
    }
    ++count;
  }
  return regions;
}

std::optional<Tile> nearestOpen(const GridMap& map, Tile tile, u64* work) {
  const auto right = static_cast<i32>(map.width) - 1;
  const auto bottom = static_cast<i32>(map.height) - 1;
  const Tile centre{std::clamp(tile.x, 0, right), std::clamp(tile.y, 0, bottom)};
  std::optional<Tile> best;
  i64 nearest = std::numeric_limits<i64>::max();
  u64 considered = 0;
  const auto consider = [&](Tile other) {
    ++considered;
    if (isSolid(map, other)) return;
    const i64 dx = other.x - centre.x;
    const i64 dy = other.y - centre.y;
    const i64 square = dx * dx + dy * dy;
    if (best && std::tie(square, other.y, other.x) >= std::tie(nearest, best->y, best->x)) return;
    best = other;
    nearest = square;
  };
  for (i32 ring = 0; ring <= std::max(right, bottom) && i64{ring} * ring <= nearest; ++ring) {
    for (const i32 side : {-ring, ring}) {
      if (isInside(map, {0, centre.y + side})) {
        for (i32 x = std::max(centre.x - ring, 0); x <= std::min(centre.x + ring, right); ++x) {
          consider({x, centre.y + side});
        }
      }
      if (isInside(map, {centre.x + side, 0})) {
        for (i32 y = std::max(centre.y - ring, 0); y <= std::min(centre.y + ring, bottom); ++y) {
          consider({centre.x + side, y});
        }
      }
    }
  }
  if (work != nullptr) *work += considered;
  return best;
}

const Transport* transportAt(const GridMap& map, Tile tile) {
  const auto found = std::ranges::find_if(map.transports, [&](const Transport& transport) {
    return tile.x >= transport.first.x && tile.x <= transport.last.x && tile.y >= transport.first.y &&
           tile.y <= transport.last.y;
  });
  return found != map.transports.end() ? &*found : nullptr;
}

std::string describeBadSize(i64 width, i64 height) {
  return fmt::format("a map can't be {} by {} tiles: each side is from 1 to {}, with at most {} tiles (4096 by 4096)",
                     width, height, kMaxMapSide, kMaxMapTiles);
}

}  // namespace fabula::world
