#pragma once

#include <memory>
#include <optional>

#include "vm/explore/model.hpp"
#include "vm/explore/replay.hpp"

namespace fabula::explore {

struct DeadEnd {
  Replay play;  ///< Its last move is the fatal one.
  /// Whether the position before that move is known to be alive, and not merely not known to be dead.
  bool sharp = true;
};

/// One way of going through all positions of a model. Its plays have been played on the real game.
class Search {
 public:
  virtual ~Search() = default;

  /// Finds the positions. If it throws Stop, `reached`, `positions` and `playTo` still tell of those found so far.
  virtual void explore() = 0;
  virtual bool reached(u32 situation) const = 0;
  virtual double positions() = 0;
  /// A play into one of these situations, some of which were reached, unless the real timing allows none.
  virtual std::optional<Replay> playTo(const std::vector<u32>& situations) = 0;

  /// Plays to positions that lead neither to an ending nor to the unknown, each with another fatal move.
  virtual std::vector<DeadEnd> deadEnds(std::size_t most) = 0;
  /// A situation with a position that has no sure way to an ending or to the unknown, if there is one.
  virtual std::optional<u32> unproven() = 0;
};

/// Visits positions one by one, nearest first. Stops as Unsuited at more than `most`, or if the model isn't exact.
std::unique_ptr<Search> searchOneByOne(Model& model, Budget& budget, u64 most);

/// Moves whole sets of positions at a time.
std::unique_ptr<Search> searchBySets(Model& model, Budget& budget);

/// Whether the player is done there, as far as dead ends go.
inline bool mayWin(const Situation& situation) {
  return situation.kind == Situation::Kind::Ended || situation.kind == Situation::Kind::Unknown;
}

}  // namespace fabula::explore
