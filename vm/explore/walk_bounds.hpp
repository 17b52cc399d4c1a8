#pragma once

#include "vm/analysis/summary.hpp"
#include "vm/events/program.hpp"
#include "vm/explore/budget.hpp"
#include "vm/explore/position.hpp"

namespace fabula::explore {

/// What can be said of a walk without knowing just where it starts.
class WalkBounds {
 public:
  struct Walk {
    Micros least = 0, most = 0;
    Stand end;
  };

  /// Where a save may have things that the game's own code can't put there.
  struct Foreign {
    std::vector<std::pair<ThingId, Point>> points;
    std::vector<ThingId> strays;  ///< They may be anywhere.
  };

  WalkBounds(const Program& program, const Summary& summary, const Foreign& foreign, Budget& budget);

  /// Whether the bounds reckon with a thing at this point.
  bool covers(Point point) const {
    return point.x >= least_.x && point.x <= most_.x && point.y >= least_.y && point.y <= most_.y;
  }
  /// The corners of what they cover.
  std::array<Point, 4> corners() const { return {least_, most_, {least_.x, most_.y}, {most_.x, least_.y}}; }
  /// From a point that they cover. Without a room, in any.
  Micros longestWalk(ThingId walker, RoomId room = {}) const;
  Walk walkOf(ThingId walker, RoomId room, Stand from, Stand to) const;

  /// Whether it can make a difference where the player stands.
  bool playerWalks() const { return playerWalks_; }
  /// Where a click on the floor can take the player: without a floor, there is no limit.
  Stand afterClick(RoomId room) const;
  Stand furthestStand() const { return furthest_; }
  /// Whether another thing may follow the player to anywhere.
  bool othersStray() const { return othersStray_; }
  /// Likewise, or whether it may have got there while it had control.
  bool mayStray(ThingId thing) const;

  /// Whether a walk to a point ends in the same place wherever it starts.
  bool isConnected(RoomId room) const;
  bool isMovedByName(ThingId thing) const { return moved_[thing.index]; }
  /// Whether some code moves whichever thing it is given.
  bool movesUnnamed() const { return movesUnnamed_; }
  const Floor& floor(RoomId room) const { return program_.rooms[room].floor; }

 private:
  void include(Point point);
  void includeTargets(const Summary& summary, Builtin builtin);
  void findWalkers(const Summary& summary);

  Effort effort() const {
    return Effort([this](u64) { budget_.spend(kMillisecondOfWork); });
  }

  const Program& program_;
  const Summary& summary_;
  Budget& budget_;
  Point least_, most_;
  std::vector<bool> moved_;
  Table<RoomId, double> longest_;
  double longestAnywhere_ = 0;
  bool playerWalks_ = false, othersStray_ = false, movesUnnamed_ = false;
  Stand furthest_{Stand::Kind::Near};
  mutable Table<RoomId, std::optional<bool>> connected_;
  mutable std::map<std::tuple<ThingId, RoomId, Stand, Stand>, Walk> walks_;
};

}  // namespace fabula::explore
