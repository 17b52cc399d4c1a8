#pragma once

#include "vm/explore/heritage.hpp"
#include "vm/explore/slice.hpp"
#include "vm/explore/verify.hpp"

namespace fabula::explore {

/// A game, and what is known of it before any search.
struct Study {
  /// What else a search is told.
  struct Brief {
    const State* saved = nullptr;   ///< The search starts there.
    const Study* before = nullptr;  ///< Or from the saves of this older game.
    Goals goals;
  };
  Study(const std::shared_ptr<const Game>& game, u64 maxSteps, Budget& budget, const Brief& brief);

  /// Whether some clock may run while the player thinks.
  bool hasBackground() const;
  /// Whether a player who reaches it isn't stuck.
  bool wins(ConditionId ending) const;
  /// Those endings in words: "a `final` ending".
  std::string aim() const;
  /// "no `final` ending can be reached"
  std::string noWayToWin() const;

  /// Throws Stop if a game has failed for want of memory that it would have had outside the search.
  void checkMemory(const State& state, const Budget& budget) const;

  Options options;  ///< For every machine that plays it.
  std::shared_ptr<const Game> real;
  const State* saved;
  Summary summary;
  WalkBounds walkBounds;
  bool hasFinalEnding;
  Goals goals;
  Slice::Seeds seeds;
  bool pauses = false;                ///< The player may also pause before a sentence's second object.
  mutable bool pausesMatter = false;  ///< Some search has come to a place where that could.

 private:
  Study(const std::shared_ptr<const Game>& game, u64 maxSteps, Budget& budget, const Brief& brief,
        const Heritage& heritage);
};

/// Runs a real game to its goal, however long that takes, unless the budget ends first. Throws Stop.
void runWithin(Budget& budget, Machine& machine);

}  // namespace fabula::explore
