#pragma once

#include <limits>
#include <set>

#include "vm/explore/slice.hpp"

namespace fabula::explore {

/// A number that is only stepped and compared. All its values beyond a limit count as the first of them.
struct Counter {
  static constexpr double kNoLimit = std::numeric_limits<double>::infinity();
  double least = -kNoLimit, most = kNoLimit;
  double grain = 1;  ///< Each of its values is a multiple of this.

  double clamped(double value) const { return value > most ? most + grain : value < least ? least - grain : value; }
  /// Whether it has few enough values within its limits.
  bool isWorthwhile() const;
};

/// Thrown once a search has been found to assume too much, and has put that right in its Refinements.
struct Restart {};

/// What searches have learnt to assume no longer.
struct Refinements {
  std::map<CellId, std::optional<Counter>> counters;
  std::set<NodeId> eagerOptions;  ///< By their Offer.
  std::set<CellId> remembered;    ///< They are no Scratch.
};

class Counters {
 public:
  /// A counter that goes both ways gets limits that are `room` times as wide as its steps and thresholds; with no room
  /// there are no counters.
  Counters(const Slice& slice, double room, Refinements& refinements);

  /// Null unless it is one.
  const Counter* of(CellId cell) const;
  /// The counter from which this value is made by copies and steps, if any.
  CellId sourceOf(NodeId value) const { return sources_[value]; }

  /// A value that stands for all beyond it is compared with `other`. Restarts if they don't all compare alike.
  void checkComparison(CellId cell, bool above, double value, double other) const;
  /// Restarts unless it is a multiple of the grain.
  void checkValue(CellId cell, double value) const;

 private:
  void consider(CellId cell, double room);
  [[noreturn]] void revise(CellId cell, std::optional<Counter> counter) const;

  const Slice& slice_;
  Refinements& refinements_;
  std::map<CellId, Counter> counters_;
  Table<NodeId, CellId> sources_;
};

}  // namespace fabula::explore
