#pragma once

#include "vm/explore/graph.hpp"

namespace fabula::explore {

/// The changes that no rules undo, such as a door that is unlocked for good. A play has only so many of them. So if
/// from every position the player can make one or win, the player can win, and the plot needn't be gone through.
class Ratchets {
 public:
  /// Of a graph that has been explored.
  explicit Ratchets(Graph& graph);

  /// Where the tree's move makes such a change, with some rolls and whatever its outcome.
  const Spotlight::Readings& turnedBy(u32 tree);

 private:
  void findStages();
  void findPerils();
  /// The values from which a write of this one is for good.
  Facts earlierThan(Fact write, const Facts& guard) const;

  Graph& graph_;
  const Model& model_;
  /// For each variable that counts and each of its values, a number that those share which can lead to each other.
  std::vector<std::vector<u32>> stages_;
  /// The controls from which a play can fail or be lost before its next position. A change on the way there is no gain.
  std::set<u32> perilous_;
  std::unordered_map<u32, Spotlight::Readings> byTree_;
};

}  // namespace fabula::explore
