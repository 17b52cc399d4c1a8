#include "vm/stage/floor.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <limits>
#include <random>

namespace fabula {
namespace {

using Way = std::vector<Point>;

Polygon box(double left, double top, double right, double bottom) {
  return {{left, top}, {right, top}, {right, bottom}, {left, bottom}};
}

Floor floorOf(std::vector<Polygon> walkable, std::vector<Polygon> holes = {}) {
  return Floor(Room{.walkable = std::move(walkable), .holes = std::move(holes)});
}

double lengthOf(const Way& way) {
  double sum = 0;
  for (size_t i = 1; i < way.size(); ++i) sum += distance(way[i - 1], way[i]);
  return sum;
}

bool staysOn(const Floor& floor, Point a, Point b, int samples) {
  for (int i = 0; i <= samples; ++i) {
    if (!floor.contains(a + (b - a) * (static_cast<double>(i) / samples))) return false;
  }
  return true;
}

TEST_CASE("a walk bends around holes and concave corners") {
  CHECK(floorOf({}).path({1, 2}, {-3, 4}) == Way{{1, 2}, {-3, 4}});
  CHECK(floorOf({}).path({1, 2}, {1, 2}) == Way{{1, 2}});
  CHECK(floorOf({}, {box(2, 1, 4, 9)}).path({0, 2}, {6, 2}) == Way{{0, 2}, {2, 1}, {4, 1}, {6, 2}});
  const Polygon ell{{0, 0}, {0, 9}, {2, 9}, {2, 2}, {9, 2}, {9, 0}};
  CHECK(floorOf({ell}).path({1, 8}, {8, 1}) == Way{{1, 8}, {2, 2}, {8, 1}});
  CHECK(floorOf({}, {box(2, 2, 4, 4)}).path({2, 2}, {4, 4}).size() == 3);
}

TEST_CASE("polygons that touch are one floor, and holes that touch are one obstacle") {
  CHECK(floorOf({box(0, 0, 5, 5), box(5, 0, 9, 5)}).path({1, 1}, {8, 4}) == Way{{1, 1}, {8, 4}});
  CHECK(floorOf({box(0, 0, 5, 5), box(5, 5, 9, 9)}).path({4, 1}, {6, 6}) == Way{{4, 1}, {5, 5}, {6, 6}});
  CHECK(floorOf({box(0, 0, 9, 9)}, {box(3, 0, 5, 7)}).path({1, 0}, {8, 0}) == Way{{1, 0}, {3, 7}, {5, 7}, {8, 0}});
  CHECK(floorOf({}, {box(2, 0, 4, 3), box(2, 3, 4, 9)}).path({0, 3}, {6, 3}) == Way{{0, 3}, {2, 0}, {4, 0}, {6, 3}});
}

TEST_CASE("ends off the floor move to the nearest point that will do") {
  const Floor room = floorOf({box(0, 0, 10, 10)}, {box(4, 4, 6, 6)});
  CHECK(room.nearest({5, 4.5}) == Point{5, 4});
  CHECK(room.path({-3, 1}, {20, 1}) == Way{{-3, 1}, {0, 1}, {10, 1}});
  CHECK(room.path({5, 9}, {5, 5}) == Way{{5, 9}, {5, 6}});
  CHECK(floorOf({box(0, 0, 4, 4), box(6, 0, 9, 4)}).path({1, 1}, {8, 3}) == Way{{1, 1}, {4, 3}});
  CHECK(floorOf({box(0, 0, 4, 4)}, {box(-1, -1, 5, 5)}).path({1, 1}, {2, 2}) == Way{{1, 1}});
}

TEST_CASE("a walkable polygon without area is a ledge") {
  const Floor ledge = floorOf({{{0, 5}, {9, 5}, {4, 5}}});
  CHECK(ledge.path({1, 5}, {7, 0}) == Way{{1, 5}, {7, 5}});
}

TEST_CASE("degenerate polygons and wild numbers still give a way") {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::array numbers{0.0, 1.0, 1.0, 2.0, -5.0, 1e-300, 1e18, 1e149, -1e308, kInfinity, std::nan("")};
  std::mt19937 random(2);
  const auto point = [&] { return Point{numbers[random() % numbers.size()], numbers[random() % numbers.size()]}; };
  const auto polygons = [&] {
    std::vector<Polygon> all(random() % 3, Polygon(random() % 6));
    for (Polygon& polygon : all) std::ranges::generate(polygon, point);
    return all;
  };
  for (int i = 0; i < 3000; ++i) {
    const std::vector<Polygon> walkable = polygons();
    const Way way = floorOf(walkable, polygons()).path({1, 1}, point());
    REQUIRE(way.front() == Point{1, 1});
    REQUIRE(std::isfinite(lengthOf(way)));
  }
}

/// Floyd and Warshall's search over every whole point of a small floor of boxes, which has all its corners there.
class Lattice {
 public:
  static constexpr int kSide = 7, kPoints = kSide * kSide;

  static Point at(int index) {
    const int row = index / kSide;
    return {static_cast<double>(index % kSide), static_cast<double>(row)};
  }

  explicit Lattice(const Floor& floor) {
    for (int a = 0; a < kPoints; ++a) {
      for (int b = 0; b <= a; ++b) {
        // A line meets the lattice's lines at multiples of 1 / (dx * dy), so these samples miss no square.
        const Point gap = at(a) - at(b);
        const auto samples = static_cast<int>(2 * std::max(1.0, std::abs(gap.x)) * std::max(1.0, std::abs(gap.y)));
        ways[a][b] = ways[b][a] = staysOn(floor, at(a), at(b), samples) ? length(gap) : 1e9;
      }
    }
    for (int via = 0; via < kPoints; ++via) {
      for (auto& row : ways) {
        for (int b = 0; b < kPoints; ++b) row[b] = std::min(row[b], row[via] + ways[via][b]);
      }
    }
  }

  std::array<std::array<double, kPoints>, kPoints> ways{};
};

TEST_CASE("on floors of boxes, however turned, a walk is as short as exhaustive search finds") {
  std::mt19937 random(3);
  const auto boxes = [&](unsigned count, unsigned largest) {
    std::vector<Polygon> all;
    while (all.size() < count) {
      const auto whole = [&](unsigned below) { return static_cast<double>(random() % below); };
      const Point corner{whole(6), whole(6)};
      const Point size{1 + whole(largest), 1 + whole(largest)};
      all.push_back(box(corner.x, corner.y, std::min(6.0, corner.x + size.x), std::min(6.0, corner.y + size.y)));
      if (random() % 2 == 0) std::ranges::reverse(all.back());
    }
    return all;
  };
  const auto turn = [](Point p) { return Point{0.6 * p.x - 0.8 * p.y + 0.1, 0.8 * p.x + 0.6 * p.y}; };
  const auto turnAll = [&](std::vector<Polygon> all) {
    for (Polygon& polygon : all) std::ranges::transform(polygon, polygon.begin(), turn);
    return all;
  };
  for (int round = 0; round < 60; ++round) {
    const std::vector<Polygon> walkable = boxes(5, 6);
    const std::vector<Polygon> holes = boxes(4, 2);
    const Floor floor = floorOf(walkable, holes);
    const Floor turned = floorOf(turnAll(walkable), turnAll(holes));
    const Lattice lattice(floor);
    for (int trial = 0; trial < 100; ++trial) {
      const int a = static_cast<int>(random() % Lattice::kPoints);
      const int b = static_cast<int>(random() % Lattice::kPoints);
      if (!floor.contains(Lattice::at(a))) continue;
      CAPTURE(round);
      const Way way = floor.path(Lattice::at(a), Lattice::at(b));
      double nearest = 1e9;
      for (int end = 0; end < Lattice::kPoints; ++end) {
        if (lattice.ways[a][end] < 1e9) nearest = std::min(nearest, distance(Lattice::at(end), Lattice::at(b)));
      }
      REQUIRE(distance(way.back(), Lattice::at(b)) == doctest::Approx(nearest));
      const auto end = static_cast<int>(way.back().y * Lattice::kSide + way.back().x);
      REQUIRE(lengthOf(way) == doctest::Approx(lattice.ways[a][end]));
      if (end != b) continue;
      REQUIRE(lengthOf(turned.path(turn(Lattice::at(a)), turn(Lattice::at(b)))) == doctest::Approx(lengthOf(way)));
    }
  }
}

TEST_CASE("among slanted, overlapping holes a walk stays on the floor and is as long both ways") {
  std::mt19937 random(4);
  const auto point = [&] { return Point{static_cast<double>(random() % 100), static_cast<double>(random() % 100)}; };
  for (int round = 0; round < 300; ++round) {
    std::vector<Polygon> holes(4, Polygon(3 + round % 2));
    for (Polygon& hole : holes) std::ranges::generate(hole, point);
    const Floor floor = floorOf({box(5, 5, 95, 95)}, holes);
    const Point from = floor.nearest(point());
    const Way way = floor.path(from, point());
    CAPTURE(round);
    for (size_t i = 1; i < way.size(); ++i) REQUIRE(staysOn(floor, way[i - 1], way[i], 50));
    REQUIRE(lengthOf(floor.path(way.back(), from)) == doctest::Approx(lengthOf(way)));
  }
}

/// A field of slanted pillars, 30 apart, and an island beside it.
Floor pillars(int across) {
  std::vector<Polygon> holes;
  for (int column = 0; column < across; ++column) {
    for (int row = 0; row < across; ++row) {
      const double x = 10 + 30 * column, y = 10 + 30 * row;
      holes.push_back({{x, y}, {x + 15, y + 2}, {x + 14, y + 15}, {x + 1, y + 14}});
    }
  }
  return floorOf({box(0, 0, 30 * across + 10, 30 * across + 10), box(-50, 0, -40, 10)}, holes);
}

TEST_CASE("a walk among 900 holes looks at few of the sides for each line of sight") {
  Effort effort;
  CHECK(pillars(30).path({1, 1}, {905, 905}, effort).back() == Point{905, 905});
  CHECK(effort.total() < 60'000'000);
}

TEST_CASE("a walk can be stopped while the geometry is worked out and while it is searched, and does no harm") {
  struct Enough {};
  const Floor floor = pillars(20);
  Effort first([](u64 counted) {
    CHECK(counted == 0);
    throw Enough();
  });
  CHECK_THROWS_AS(floor.path({1, 1}, {2, 2}, first), Enough);

  Effort second([](u64 counted) {
    if (counted > 500'000) throw Enough();
  });
  CHECK_THROWS_AS(floor.path({1, 1}, {-45, 5}, second), Enough);
  CHECK(second.total() < 1'000'000);

  Effort used, fresh;
  CHECK(floor.path({1, 1}, {95, 65}, used) == pillars(20).path({1, 1}, {95, 65}, fresh));
  CHECK(used.total() == fresh.total());
}

}  // namespace
}  // namespace fabula
