#pragma once

#include "vm/explore/slice.hpp"

namespace fabula::explore {

/// The rolls of large dice that the game can tell apart: of `random(100) < 30`, those are 0, 30 and 31.
class TellingRolls {
 public:
  /// A value that `seeds` name is for a save, so any two differ.
  TellingRolls(const Slice& slice, const Slice::Seeds& seeds);

  /// One roll of each kind, or null if this draw is small or used for more than comparisons with constants.
  const std::vector<i64>* of(NodeId draw) const;

 private:
  std::map<NodeId, std::vector<i64>> byDraw_;
};

}  // namespace fabula::explore
