#pragma once

#include "vm/explore/verify.hpp"

namespace fabula::explore {

struct PatchReport {
  /// Plays of the old game, after which it can be finished, and the new one can't.
  std::vector<Problem> problems;
  std::vector<Report::Gap> oldGaps, newGaps;
  double positions = 0;  ///< Of the old game, that may be saved and finished.
};

/// Whether each save of `before` that can be finished there can be finished in `after`. All must load without a hazard.
PatchReport provePatch(const std::shared_ptr<const Game>& before, const std::shared_ptr<const Game>& after,
                       const Limits& limits = {}, const Goals& goals = {});

}  // namespace fabula::explore
