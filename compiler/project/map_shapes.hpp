#pragma once

#include <functional>
#include <vector>

#include "vm/support/id.hpp"
#include "vm/support/point.hpp"

/// Which tiles a drawn shape overlaps.
namespace fabula::maps {

/// Takes (1, 0) to `origin + across`, and (0, 1) to `origin + down`.
struct Transform {
  Point across{1, 0}, down{0, 1}, origin;

  static Transform shift(Point by) { return {.origin = by}; }
  static Transform scale(Point by) { return {{by.x, 0}, {0, by.y}}; }
  /// Clockwise, with y pointing down.
  static Transform turn(double degrees);

  Point operator()(Point point) const { return across * point.x + down * point.y + origin; }
  /// This one, and then `next`.
  Transform then(const Transform& next) const;
};

struct Shape {
  /// A Line of one point is that point. A Polygon is filled by the even-odd rule. An Ellipse has three points: its
  /// centre, and the images of (1, 0) and (0, 1) when the unit circle is mapped onto it.
  enum class Kind : u8 { Polygon, Line, Ellipse };

  Kind kind = Kind::Polygon;
  std::vector<Point> points;

  static Shape box(Point corner, Point size);
  static Shape ellipse(Point corner, Point size);

  void apply(const Transform& transform);
};

/// The tiles from `left` and `top` up to, but without, `right` and `bottom`.
struct Area {
  i32 left = 0, top = 0, right = 0, bottom = 0;
};

// These take a shape that is measured in tiles.

/// Calls `visit` with areas of one row that together are the tiles in `window` whose inside the shape meets: touching
/// an edge isn't overlapping. They come row by row, and may overlap.
void forEachOverlap(const Shape& shape, Area window, const std::function<void(Area)>& visit);
/// About how many steps that takes.
u64 overlapCost(const Shape& shape, Area window);

/// Whether it is a point or a line, or has been squeezed into one.
bool isThin(const Shape& shape);
/// Whether a thin shape, or a stretch of it, lies on the edges between tiles, where it overlaps none.
bool followsGrid(const Shape& shape);
/// Moves a thin shape off those edges, into the tiles to their right and below.
void leaveGrid(Shape& shape);

}  // namespace fabula::maps
