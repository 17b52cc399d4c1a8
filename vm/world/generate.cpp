#include "vm/world/generate.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace fabula::world {
namespace {

/// A byte that depends on all three numbers, by SplitMix64's finaliser.
u32 latticeValue(u64 seed, u32 x, u32 y) {
  u64 bits = seed + (u64{y} << 32 | x) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return static_cast<u32>(bits >> 56);
}

/// From 0 to 255, blending lattice points that are `span` tiles apart.
u32 noise(u64 seed, u32 x, u32 y, u32 span) {
  const auto blend = [span](u32 a, u32 b, u32 at) { return a * (span - at % span) + b * (at % span); };
  const auto row = [&](u32 line) {
    return blend(latticeValue(seed, x / span, line), latticeValue(seed, x / span + 1, line), x);
  };
  return blend(row(y / span), row(y / span + 1), y) / (span * span);
}

GridMap caves(u32 width, u32 height, u64 seed) {
  GridMap map{.width = width, .height = height};
  map.solid.reserve(std::size_t{width} * height);
  std::array<std::size_t, 256> histogram{};
  for (u32 y = 0; y < height; ++y) {
    for (u32 x = 0; x < width; ++x) {
      const u32 level = (3 * noise(seed, x, y, 5) + noise(~seed, x, y, 2)) / 4;
      map.solid.push_back(static_cast<u8>(level));
      ++histogram[level];
    }
  }
  // The lowest 55 in a hundred become floor, whatever the noise happened to be.
  u32 waterline = 0;
  for (std::size_t open = 0; open * 100 < map.solid.size() * 55; ++waterline) open += histogram[waterline];
  for (u8& tile : map.solid) tile = tile >= waterline ? 1 : 0;
  return map;
}

/// Grows all caves into the rock at once. Where two meet that aren't joined yet, the way back to each is dug out, so
/// the tunnels are the short ones of a spanning tree.
void joinCaves(GridMap& map) {
  std::vector<u32> owner = regionsOf(map);
  std::vector<u32> group(std::ranges::max(owner) + 1);
  std::iota(group.begin(), group.end(), 0);
  const auto groupOf = [&](u32 tile) {
    u32 at = owner[tile];
    while (group[at] != at) at = group[at] = group[group[at]];
    return at;
  };
  std::vector<u32> cameFrom(owner.size());
  const auto dig = [&](u32 tile) {
    for (; map.solid[tile] != 0; tile = cameFrom[tile]) map.solid[tile] = 0;
  };

  std::vector<u32> queue;
  for (u32 tile = 0; tile < owner.size(); ++tile) {
    if (owner[tile] != 0) queue.push_back(tile);
  }
  for (std::size_t head = 0; head < queue.size(); ++head) {  // NOLINT(modernize-loop-convert): it grows meanwhile
    const u32 tile = queue[head];
    forEachBeside(map, tile, [&](u32 next) {
      if (owner[next] == 0) {
        owner[next] = owner[tile];
        cameFrom[next] = tile;
        queue.push_back(next);
      } else if (const u32 other = groupOf(next); other != groupOf(tile)) {
        group[other] = groupOf(tile);
        dig(tile);
        dig(next);
      }
    });
  }
}

}  // namespace

GridMap generateMap(u32 width, u32 height, u64 seed) {
  const u32 wall = width >= 3 && height >= 3 ? 1 : 0;
  GridMap inside = caves(width - 2 * wall, height - 2 * wall, seed);
  joinCaves(inside);
  GridMap map{.width = width, .height = height, .solid = std::vector<u8>(std::size_t{width} * height, 1)};
  for (std::size_t y = 0; y < inside.height; ++y) {
    std::copy_n(&inside.solid[y * inside.width], inside.width, &map.solid[(y + wall) * width + wall]);
  }
  return map;
}

}  // namespace fabula::world
