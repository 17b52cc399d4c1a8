#pragma once

#include "vm/events/waits.hpp"
#include "vm/explore/slice.hpp"

namespace fabula::explore {

/// How long the walks take of a character that one script alone moves, from one known point to another. Nothing can
/// interrupt such a walk, so each starts where one of the moves before it has ended.
class Patrols {
 public:
  struct Duration {
    Micros least = kEndOfTime, most = 0;
  };

  Patrols(const Slice& slice, const WalkBounds& walkBounds)
      : slice_(slice), summary_(slice.summary()), walkBounds_(walkBounds) {}

  /// Nothing unless the instruction is such a walk.
  std::optional<Duration> durationOf(NodeId walk, RoomId room) const;

 private:
  std::optional<Duration> measure(NodeId walk, RoomId room) const;
  bool isLeftTo(ThingId walker, FunctionId script) const;
  std::optional<Point> targetOf(NodeId move) const;
  std::optional<std::set<Stand>> endsOf(NodeId move) const;

  const Slice& slice_;
  const Summary& summary_;
  const WalkBounds& walkBounds_;
  mutable std::map<std::pair<NodeId, RoomId>, std::optional<Duration>> known_;
};

}  // namespace fabula::explore
