#pragma once

#include "vm/explore/slice.hpp"

namespace fabula::explore {

class Counters {
 public:
  /// A counter that goes both ways gets limits that are `room` times as wide as its steps and thresholds; with no room
  /// there are no counters.
  Counters(const Slice& slice, double room, Refinements& refinements);

  /// Null unless it is one.
  const Counter* of(CellId cell) const;
  /// The counters from which this value is made. It never falls where one of them rises.
  const std::vector<CellId>& sourcesOf(NodeId value) const { return sources_[value]; }

  /// A value that stands for all beyond it is compared with `other`. Restarts if they don't all compare alike.
  void checkComparison(CellId cell, bool above, double value, double other) const;
  /// Restarts unless it is a multiple of the grain.
  void checkValue(CellId cell, double value) const;
  /// Restarts, with each of its values told apart.
  [[noreturn]] void dismiss(CellId cell) const { revise(cell, std::nullopt); }

 private:
  void consider(CellId cell, double room);
  [[noreturn]] void revise(CellId cell, std::optional<Counter> counter) const;

  const Slice& slice_;
  Refinements& refinements_;
  std::map<CellId, Counter> counters_;
  Table<NodeId, std::vector<CellId>> sources_;
};

}  // namespace fabula::explore
