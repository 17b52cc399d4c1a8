#pragma once

#include <array>
#include <limits>
#include <optional>
#include <vector>

#include "vm/support/effort.hpp"
#include "vm/world/tiles.hpp"

namespace fabula::world {

/// A map as searches want it: with a solid rim, so that no step needs a bounds check. The map must outlive it.
class Terrain {
 public:
  explicit Terrain(const GridMap& map);

  const GridMap& map() const { return *map_; }

 private:
  friend class Pathfinder;

  i32 cellOf(Tile tile) const { return (tile.y + 1) * stride_ + tile.x + 1; }
  Tile tileOf(i32 cell) const { return {cell % stride_ - 1, cell / stride_ - 1}; }

  const GridMap* map_;
  i32 stride_;
  std::vector<u8> open_;
  std::vector<u32> regions_;  ///< Worked out when a search without a limit first fails, for the next such.
};

/// Finds shortest ways. It keeps its working memory between searches, so each costs only what it visits, and its
/// answers don't depend on earlier ones.
class Pathfinder {
 public:
  static constexpr double kNoLimit = std::numeric_limits<double>::infinity();

  /// `check` can stop a search, which does the next one no harm.
  explicit Pathfinder(WorldSettings settings, Effort::Check check = {})
      : settings_(settings), work_(std::move(check)) {}

  /// Nothing if there is no way, or none that is at most `limit` long.
  std::optional<double> length(Terrain& terrain, Tile from, Tile to, double limit = kNoLimit);

  /// The tiles after `from`, up to `to`. Empty if there is no way.
  std::vector<Tile> path(Terrain& terrain, Tile from, Tile to);

  /// What the last search took, in glances at a tile. It doesn't depend on earlier searches either, so one that has no
  /// limit and fails took none: that happens once for a map.
  u64 work() const { return work_.total(); }

 private:
  /// A length in units of 2^-32, whose sums don't depend on their order.
  using Cost = u64;

  struct Node {
    Cost cost = 0;
    i32 parent = 0;  ///< A cell in a straight or diagonal line from this one.
    u32 search = 0;  ///< The rest is stale unless this is the current search.
  };
  struct Candidate {
    Cost estimate;
    Cost cost;
    i32 cell;
    bool operator<(const Candidate& other) const;
  };

  bool search(Terrain& terrain, Tile from, Tile to, double limit);
  bool improve(i32 cell, i32 parent, Cost cost);
  bool dijkstra();
  bool straightAStar();
  bool jumpingAStar();
  void expand(const Candidate& from);
  void jump(const Candidate& from, i32 dx, i32 dy);
  i32 straightJump(i32 cell, i32 ahead, i32 aside);
  i32 diagonalJump(i32 cell, i32 across, i32 down);
  Cost remaining(Tile tile) const;

  WorldSettings settings_;
  std::vector<Node> nodes_;
  u32 search_ = 0;
  std::array<std::vector<i32>, 3> buckets_;
  std::vector<Candidate> heap_;

  const Terrain* terrain_ = nullptr;
  const u8* open_ = nullptr;
  i32 start_ = 0, goal_ = 0;
  Tile target_;
  Cost bound_ = 0;
  i32 longestJump_ = 0;
  Effort work_;
};

}  // namespace fabula::world
