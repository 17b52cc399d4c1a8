#pragma once

#include "vm/explore/slice.hpp"

namespace fabula::explore {

/// Whether it is a `min` or a `max` of two numbers.
bool limits(const Summary& summary, NodeId instruction);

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
