#pragma once

#include "vm/analysis/summary.hpp"
#include "vm/events/program.hpp"

namespace fabula::explore {

/// What can be said of a walk without knowing where it starts.
class WalkBounds {
 public:
  WalkBounds(const Program& program, const Summary& summary);

  /// Whether the bounds reckon with a thing at this point.
  bool covers(Point point) const {
    return point.x >= least_.x && point.x <= most_.x && point.y >= least_.y && point.y <= most_.y;
  }
  /// Without a room, in any.
  Micros longestWalk(ThingId walker, RoomId room = {}) const;
  /// Whether a walk to a point ends in the same place wherever it starts.
  bool isConnected(RoomId room) const;
  /// Whether it stays where it is declared.
  bool isFixed(ThingId thing) const { return !moved_[thing.index]; }
  const Floor& floor(RoomId room) const { return program_.rooms[room].floor; }

 private:
  void include(Point point);
  void includeTargets(const Summary& summary, Builtin builtin);

  const Program& program_;
  Point least_, most_;
  std::vector<bool> moved_;
  Table<RoomId, double> longest_;
  double longestAnywhere_ = 0;
  mutable Table<RoomId, std::optional<bool>> connected_;
};

}  // namespace fabula::explore
