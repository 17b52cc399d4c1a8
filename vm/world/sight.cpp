#include "vm/world/sight.hpp"

#include <cstdlib>

namespace fabula::world {

bool canSee(const GridMap& map, Tile a, Tile b, Sight sight, u64* work) {
  const i64 width = std::abs(i64{b.x} - a.x);
  const i64 height = std::abs(i64{b.y} - a.y);
  const bool steep = height > width;
  const i64 run = steep ? height : width;
  const i64 rise = steep ? width : height;
  const Tile across{b.x < a.x ? -1 : 1, 0};
  const Tile down{0, b.y < a.y ? -1 : 1};
  const Tile ahead = steep ? down : across;
  const Tile aside = steep ? across : down;

  // The true line is `error / run` of the way from the tile `low` to the one aside. Where that is a half, Bresenham's
  // line from a and the one from b part, and either may be the clear one.
  Tile low = a;
  i64 error = 0;
  bool clearFromA = true;
  bool clearFromB = true;
  i64 step = 1;
  for (; step < run; ++step) {
    low = {low.x + ahead.x, low.y + ahead.y};
    error += rise;
    if (error >= run) {
      error -= run;
      low = {low.x + aside.x, low.y + aside.y};
    }
    const Tile high{low.x + aside.x, low.y + aside.y};
    if (sight == Sight::Wu) {
      if (isSolid(map, low) || (error != 0 && isSolid(map, high))) break;
      continue;
    }
    clearFromA = clearFromA && !isSolid(map, 2 * error > run ? high : low);
    clearFromB = clearFromB && !isSolid(map, 2 * error >= run ? high : low);
    if (!clearFromA && !clearFromB) break;
  }
  if (work != nullptr) *work += static_cast<u64>(step);
  return step >= run;
}

}  // namespace fabula::world
