#pragma once

#include <cmath>
#include <limits>
#include <set>

#include "vm/analysis/summary.hpp"

namespace fabula::explore {

using NodeId = Summary::NodeId;
using CellId = Summary::CellId;
using CellKind = Summary::Cell::Kind;

/// A number that is only stepped and compared. All its values beyond a limit count as the first of them, or
/// as the first with the same remainder.
struct Counter {
  static constexpr double kNoLimit = std::numeric_limits<double>::infinity();
  double least = -kNoLimit, most = kNoLimit;
  double grain = 1;   ///< Each of its values is a multiple of this.
  double period = 0;  ///< If its remainders matter: what they all repeat after. Then it never steps down.

  double clamped(double value) const {
    if (value > most) return most + grain + (period != 0 ? std::fmod(value - most - grain, period) : 0);
    return value < least ? least - grain : value;
  }
  /// Whether it has few enough values within its limits.
  bool isWorthwhile() const;
};

/// Thrown once a search has been found to assume too much, and has put that right in its Refinements.
struct Restart {};

/// What searches have learnt to assume no longer.
struct Refinements {
  std::map<CellId, std::optional<Counter>> counters;
  std::map<CellId, u32> mostKeys;  ///< Of dictionaries that have many.
  std::set<NodeId> eagerOptions;   ///< By their Offer.
  std::set<FunctionId> withoutAsides;
  std::set<CellId> remembered;  ///< They are no Scratch.
  std::set<CellId> inControl;   ///< They are no variables.
  /// What code that names no thing has changed: of characters, or of other scenery.
  std::set<std::pair<CellKind, bool>> changingScenery;
  std::set<ConditionId> leftOut;  ///< Side endings that a search needn't know of.
};

}  // namespace fabula::explore
