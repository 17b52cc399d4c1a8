#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "vm/world/generate.hpp"
#include "vm/world/nearby.hpp"
#include "vm/world/paths.hpp"
#include "vm/world/sight.hpp"

namespace fabula::world {
namespace {

class Dice {
 public:
  explicit Dice(u32 seed) : engine_(seed) {}

  u32 below(u32 count) { return engine_() % count; }
  Tile tileNear(const GridMap& map) {
    return {static_cast<i32>(below(map.width + 2)) - 1, static_cast<i32>(below(map.height + 2)) - 1};
  }
  GridMap map(u32 largest) {
    GridMap map{.width = 1 + below(largest), .height = 1 + below(largest)};
    if (below(4) == 0) return generateMap(map.width, map.height, engine_());
    const u32 percent = below(7) * below(8);
    while (map.solid.size() < std::size_t{map.width} * map.height) map.solid.push_back(below(100) < percent ? 1 : 0);
    return map;
  }

 private:
  std::mt19937 engine_;
};

bool isStep(const GridMap& map, Tile a, Tile b, bool diagonals) {
  const i32 dx = std::abs(a.x - b.x);
  const i32 dy = std::abs(a.y - b.y);
  return std::max(dx, dy) == 1 && (diagonals || dx + dy == 1) && !isSolid(map, b) && !isSolid(map, {a.x, b.y}) &&
         !isSolid(map, {b.x, a.y});
}

/// The length of the way to each tile, or -1, by the textbook's algorithm.
std::vector<double> lengthsFrom(const GridMap& map, Tile start, bool diagonals) {
  std::vector<double> lengths(map.solid.size(), -1);
  std::multimap<double, Tile> queue;
  if (!isSolid(map, start)) queue.emplace(0, start);
  for (; !queue.empty(); queue.erase(queue.begin())) {
    const auto [length, tile] = *queue.begin();
    if (lengths[indexOf(map, tile)] >= 0) continue;
    lengths[indexOf(map, tile)] = length;
    for (i32 i = 0; i < 9; ++i) {
      const Tile next{tile.x + i % 3 - 1, tile.y + i / 3 - 1};
      if (isStep(map, tile, next, diagonals) && lengths[indexOf(map, next)] < 0) {
        queue.emplace(length + distance(pointOf(tile), pointOf(next)), next);
      }
    }
  }
  return lengths;
}

void checkWay(Pathfinder& finder, Terrain& terrain, Tile from, Tile to, bool diagonals, double expected) {
  const double length = finder.length(terrain, from, to).value_or(-1);
  REQUIRE(length == doctest::Approx(expected));
  REQUIRE(finder.length(terrain, from, to, length).value_or(-1) == length);
  REQUIRE(!finder.length(terrain, from, to, length - 0.001));
  double walked = 0;
  bool legal = true;
  for (const Tile tile : finder.path(terrain, from, to)) {
    legal = legal && isStep(terrain.map(), from, tile, diagonals);
    walked += distance(pointOf(from), pointOf(tile));
    from = tile;
  }
  REQUIRE(legal);
  REQUIRE(walked == doctest::Approx(std::max(expected, 0.0)));
  REQUIRE((expected < 0 || from == to));
}

TEST_CASE("A* and Dijkstra agree to the bit, and their ways are legal and shortest") {
  Dice dice(1);
  for (const bool diagonals : {false, true}) {
    Pathfinder astar({.diagonals = diagonals});
    Pathfinder dijkstra({.diagonals = diagonals, .dijkstra = true});
    for (int round = 0; round < 250; ++round) {
      CAPTURE(round);
      const GridMap map = dice.map(round % 50 == 0 ? 160 : 36);
      Terrain terrain(map);
      const Tile from = dice.tileNear(map);
      const std::vector<double> lengths = lengthsFrom(map, from, diagonals);
      for (int trial = 0; trial < 40; ++trial) {
        const Tile to = dice.tileNear(map);
        const double expected = isInside(map, to) ? lengths[indexOf(map, to)] : -1;
        checkWay(astar, terrain, from, to, diagonals, expected);
        checkWay(dijkstra, terrain, from, to, diagonals, expected);
        REQUIRE(astar.length(terrain, to, from).value_or(-1) == dijkstra.length(terrain, from, to).value_or(-1));
      }
    }
  }
}

TEST_CASE("sight is symmetric, and Wu's is the stricter") {
  Dice dice(2);
  std::set<std::pair<bool, bool>> outcomes;
  for (int round = 0; round < 200; ++round) {
    const GridMap map = dice.map(24);
    for (int trial = 0; trial < 200; ++trial) {
      const Tile a = dice.tileNear(map);
      const Tile b = dice.tileNear(map);
      REQUIRE(canSee(map, a, b, Sight::Bresenham) == canSee(map, b, a, Sight::Bresenham));
      REQUIRE(canSee(map, a, b, Sight::Wu) == canSee(map, b, a, Sight::Wu));
      outcomes.emplace(canSee(map, a, b, Sight::Bresenham), canSee(map, a, b, Sight::Wu));
    }
  }
  CHECK(outcomes == std::set<std::pair<bool, bool>>{{false, false}, {true, false}, {true, true}});
}

TEST_CASE("on a generated map of any shape, every open tile reaches every other") {
  Dice dice(3);
  for (u64 seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    const u32 width = 1 + dice.below(seed % 3 == 0 ? 4 : 48);
    const u32 height = 1 + dice.below(seed % 5 == 0 ? 4 : 48);
    const GridMap map = generateMap(width, height, seed);
    REQUIRE(map.solid.size() == width * height);
    const std::vector<double> lengths = lengthsFrom(map, nearestOpen(map, {0, 0}).value_or(Tile{-1, -1}), false);
    const auto reached = std::ranges::count_if(lengths, [](double length) { return length >= 0; });
    REQUIRE(reached == std::ranges::count(map.solid, 0));
    REQUIRE(2 * reached > (width < 3 || height < 3 ? width * height : (width - 2) * (height - 2)));
  }
  CHECK(generateMap(30, 30, 1).solid == generateMap(30, 30, 1).solid);
  CHECK(generateMap(30, 30, 1).solid != generateMap(30, 30, 2).solid);
}

TEST_CASE("the nearest open tile is the one that looking at all of them finds") {
  Dice dice(4);
  for (int round = 0; round < 300; ++round) {
    GridMap map = dice.map(20);
    for (u8& tile : map.solid) tile = dice.below(30) == 0 ? 0 : 1;
    const Tile centre{static_cast<i32>(dice.below(map.width)), static_cast<i32>(dice.below(map.height))};
    const auto away = [&](Tile tile) { return distance(pointOf(tile), pointOf(centre)); };
    std::optional<Tile> best;
    for (u32 i = 0; i < map.solid.size(); ++i) {
      const Tile tile{static_cast<i32>(i % map.width), static_cast<i32>(i / map.width)};
      if (!isSolid(map, tile) && (!best || away(tile) < away(*best))) best = tile;
    }
    REQUIRE(nearestOpen(map, centre) == best);
  }
}

TEST_CASE("the index finds what a scan finds, while points come, move and go") {
  Dice dice(5);
  const std::array wild{1e300, -1e300, 1e17, std::numeric_limits<double>::infinity(), std::nan(""), 1e-200};
  const auto number = [&] { return dice.below(50) == 0 ? wild[dice.below(wild.size())] : dice.below(80) / 2.0 - 10; };
  NearbyIndex index;
  std::map<u32, Point> points;
  std::vector<u32> found;
  for (u32 round = 0; round < 8000; ++round) {
    const u32 row = dice.below(1 + round / 40);
    index.place(row, points[row] = {number(), number()});
    if (const u32 gone = dice.below(600); points.erase(gone) != 0) index.remove(gone);
    const Point centre = round % 2 == 0 ? Point{number(), number()} : points.emplace(row, Point{}).first->second;
    index.place(row, points[row]);
    const double radius = number() / (1 + dice.below(3) * dice.below(8));
    std::vector<u32> expected;
    for (const auto& [other, position] : points) {
      if (distance(position, centre) <= radius) expected.push_back(other);
    }
    index.find(centre, radius, found);
    std::ranges::sort(found);
    REQUIRE(found == expected);
  }
}

TEST_CASE("each kind of search can be stopped in its course, and the next is none the worse") {
  struct Enough {};
  GridMap map{.width = 400, .height = 400, .solid = std::vector<u8>(160'000)};
  for (i32 y = 0; y < 399; ++y) map.solid[indexOf(map, {398, y})] = 1;
  Terrain terrain(map);
  for (const WorldSettings settings :
       {WorldSettings{.diagonals = false}, WorldSettings{.diagonals = true}, WorldSettings{.dijkstra = true}}) {
    bool stops = true;
    Pathfinder finder(settings, [&](u64) {
      if (stops) throw Enough();
    });
    CHECK_THROWS_AS(finder.length(terrain, {0, 0}, {399, 0}), Enough);
    stops = false;
    CHECK(finder.path(terrain, {0, 0}, {399, 0}) == Pathfinder(settings).path(terrain, {0, 0}, {399, 0}));
  }
}

}  // namespace
}  // namespace fabula::world
