#pragma once

#include "vm/explore/slice.hpp"
#include "vm/explore/verify.hpp"

namespace fabula::explore {

/// A game, and what is known of it before any search.
struct Study {
  /// With a `saved` game, the search starts there.
  Study(std::shared_ptr<const Game> game, u64 maxSteps, Budget& budget, const State* saved = nullptr,
        Goals wanted = {});

  /// Whether some clock may run while the player thinks.
  bool hasBackground() const;
  /// Whether a player who reaches it isn't stuck.
  bool wins(ConditionId ending) const;
  /// Those endings in words: "a `final` ending".
  std::string aim() const;
  /// "no `final` ending can be reached"
  std::string noWayToWin() const;

  Options options;  ///< For every machine that plays it.
  std::shared_ptr<const Game> real;
  const State* saved;
  Summary summary;
  WalkBounds walkBounds;
  bool hasFinalEnding;
  Goals goals;
  Slice::Seeds seeds;
};

}  // namespace fabula::explore
