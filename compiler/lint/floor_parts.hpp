#pragma once

#include <vector>

#include "vm/stage/outline.hpp"

namespace fabula::linting {

/// Tells which points of a room's floor a walk can join.
class FloorParts {
 public:
  explicit FloorParts(const Room& room);

  /// For a point of the floor: a number that it shares with exactly those that can be reached from it.
  u32 partOf(Point point);

 private:
  struct Landmark {
    Point at;
    u32 part;
  };

  Outline outline_;
  /// The corners, since shortest ways bend only there, and one point of each part that has none.
  std::vector<Landmark> landmarks_;
};

}  // namespace fabula::linting
