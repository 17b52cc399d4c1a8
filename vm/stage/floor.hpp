#pragma once

#include <memory>
#include <vector>

#include "vm/bytecode/story.hpp"
#include "vm/support/effort.hpp"
#include "vm/support/point.hpp"

namespace fabula {

class Outline;

/// Where one can walk in a room: its walkable polygons (the whole plane if it has none) less its holes. The floor's
/// edges belong to it, but there is no way between two holes that share a side, nor behind one that lies against a
/// wall.
///
/// The geometry is worked out on first use. Copies share it, and any thread may ask.
class Floor {
 public:
  explicit Floor(const Room& room);

  bool contains(Point point) const;

  /// The point itself if it is on the floor, or if the holes leave no floor.
  Point nearest(Point point) const;

  /// The corners of the shortest way: `from` first and the place reached last, so one point where there is no way to
  /// go. A start off the floor first steps onto it. The walk ends as near to `to` as it can get. `effort` counts
  /// the search, in tests of one side, but not the working out of the geometry. It can stop both.
  std::vector<Point> path(Point from, Point to, Effort& effort) const;
  std::vector<Point> path(Point from, Point to) const;

 private:
  struct Shared;
  const Outline& outline(const Effort& effort) const;

  std::shared_ptr<Shared> shared_;
};

}  // namespace fabula
