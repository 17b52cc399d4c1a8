#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>

#include "compiler/project/project.hpp"

namespace fabula {
namespace {

constexpr int kColumns = 7, kRows = 6, kTileWidth = 16, kTileHeight = 12;

using Corners = std::array<Point, 4>;

double sideOf(Point a, Point b, Point point) { return (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x); }

bool encloses(const Corners& tile, Point point) {
  bool left = true, right = true;
  for (std::size_t at = 0; at < 4; ++at) {
    const double side = sideOf(tile[at], tile[(at + 1) % 4], point);
    left = left && side > 0;
    right = right && side < 0;
  }
  return left || right;
}

double gapTo(Point a, Point b, Point point) {
  const Point way = b - a, towards = point - a;
  const double share = (towards.x * way.x + towards.y * way.y) / (way.x * way.x + way.y * way.y);
  return distance(point, a + way * std::clamp(share, 0.0, 1.0));
}

/// An object that judges one tile at a time, by taking the tile into its own coordinates.
struct Drawn {
  enum Form : u8 { Rectangle, Ellipse, Polygon, Polyline, Dot, Forms };

  explicit Drawn(std::mt19937& chance) {
    // Half of them lie on a lattice, so that they often touch a tile without overlapping it.
    const bool snapped = chance() % 2 == 0;
    const auto between = [&](int low, int high) {
      const int value = low + static_cast<int>(chance() % (high - low));
      return static_cast<double>(snapped ? value / 4 * 4 : value);
    };
    form = static_cast<Form>(chance() % Forms);
    at = {between(-20, 130), between(-20, 90)};
    offset = {between(-20, 20), between(-20, 20)};
    size = {between(4, 90), between(4, 70)};
    degrees = snapped ? static_cast<double>(chance() % 4 * 90) : between(-360, 360);
    for (auto count = 3 + chance() % 5; count > 0; --count) points.push_back({between(-60, 60), between(-60, 60)});
    if (form == Rectangle) points = {{0, 0}, {size.x, 0}, size, {0, size.y}};
    if (form == Dot) points = {{0, 0}};
  }

  std::string tmx() const {
    std::string listed;
    for (const Point point : points) listed += fmt::format("{},{} ", point.x, point.y);
    const std::string inner[] = {"", "<ellipse/>", "<polygon points='" + listed + "'/>",
                                 "<polyline points='" + listed + "'/>", "<point/>"};
    return fmt::format(
        "<map width='{}' height='{}' tilewidth='{}' tileheight='{}'><group offsetx='{}'>"
        "<objectgroup name='collision' offsety='{}'><object x='{}' y='{}' width='{}' height='{}' rotation='{}'>{}"
        "</object></objectgroup></group></map>",
        kColumns, kRows, kTileWidth, kTileHeight, offset.x, offset.y, at.x, at.y, size.x, size.y, degrees, inner[form]);
  }

  Point own(double x, double y) const {
    const Point from = Point{x, y} - offset - at;
    const double angle = std::atan2(from.y, from.x) - degrees * std::numbers::pi / 180;
    const Point turned = Point{std::cos(angle), std::sin(angle)} * length(from);
    return form == Ellipse ? Point{2 * turned.x / size.x - 1, 2 * turned.y / size.y - 1} : turned;
  }

  /// Whether it meets what is left of the tile without a border of `margin` pixels.
  bool meets(int column, int row, double margin) const {
    const double left = column * kTileWidth + margin, right = (column + 1) * kTileWidth - margin;
    const double top = row * kTileHeight + margin, bottom = (row + 1) * kTileHeight - margin;
    const Corners tile{own(left, top), own(right, top), own(right, bottom), own(left, bottom)};
    bool met = encloses(tile, form == Ellipse ? Point{} : points.front());
    if (form == Ellipse) {
      for (std::size_t side = 0; side < 4; ++side) met = met || gapTo(tile[side], tile[(side + 1) % 4], {}) < 1;
      return met;
    }
    const bool closed = form == Rectangle || form == Polygon;
    bool inside = false;
    for (std::size_t index = 0; index + (closed ? 0 : 1) < points.size(); ++index) {
      const Point a = points[index], b = points[(index + 1) % points.size()];
      for (std::size_t side = 0; side < 4; ++side) {
        const Point c = tile[side], d = tile[(side + 1) % 4];
        met = met || (sideOf(a, b, c) * sideOf(a, b, d) <= 0 && sideOf(c, d, a) * sideOf(c, d, b) < 0);
      }
      const Point probe = tile[0] * 0.4137 + tile[1] * 0.2719 + tile[2] * 0.3144;
      if ((a.x < probe.x) != (b.x < probe.x) && (sideOf(a, b, probe) > 0) == (a.x < b.x)) inside = !inside;
    }
    return met || (closed && inside);
  }

  Form form;
  Point at, offset, size;
  double degrees;
  std::vector<Point> points;
};

TEST_CASE("an object makes solid the tiles that it overlaps, and not those that it touches") {
  std::mt19937 chance(1);
  int solid = 0, touched = 0;
  for (int round = 0; round < 600; ++round) {
    const Drawn drawn(chance);
    const MemoryFile files[] = {{"fabula.json", R"({"maps": {"m": "m.tmx"}})"}, {"m.tmx", drawn.tmx()}, {"a.adv", ""}};
    Diagnostics diagnostics;
    const Project project = loadProject(files, diagnostics);
    REQUIRE_FALSE(diagnostics.hasErrors());
    std::string found, expected;
    for (int index = 0; index < kColumns * kRows; ++index) {
      const int column = index % kColumns, row = index / kColumns;
      const bool overlaps = drawn.meets(column, row, 1e-4);
      found += project.maps.at(0).map.solid.at(index) != 0 ? '#' : '.';
      expected += overlaps ? '#' : '.';
      solid += overlaps ? 1 : 0;
      touched += !overlaps && drawn.meets(column, row, -1e-4) ? 1 : 0;
    }
    INFO(files[1].bytes);
    REQUIRE(found == expected);
  }
  CHECK(solid > 1000);
  CHECK(touched > 100);
}

}  // namespace
}  // namespace fabula
