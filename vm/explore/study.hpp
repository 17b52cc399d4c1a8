#pragma once

#include "vm/explore/slice.hpp"
#include "vm/machine/machine.hpp"

namespace fabula::explore {

/// A game, and what is known of it before any search.
struct Study {
  /// With a `saved` game, the search starts there.
  Study(std::shared_ptr<const Game> game, u64 maxSteps, Budget& budget, const State* saved = nullptr);

  /// Whether some clock may run while the player thinks.
  bool hasBackground() const;
  /// Whether a player who reaches it isn't stuck.
  bool wins(ConditionId ending) const {
    return !hasFinalEnding || summary.module().conditions[ending].kind == Condition::Kind::FinalEnding;
  }

  Options options;  ///< For every machine that plays it.
  std::shared_ptr<const Game> real;
  const State* saved;
  Summary summary;
  WalkBounds walkBounds;
  bool hasFinalEnding;
  Slice::Seeds seeds;
};

}  // namespace fabula::explore
