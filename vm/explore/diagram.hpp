#pragma once

#include <array>
#include <map>
#include <span>

#include "vm/explore/budget.hpp"
#include "vm/explore/position.hpp"

namespace fabula::explore {

/// Sets of valuations as multi-valued decision diagrams: a level for each variable, equal parts stored once. So equal
/// sets have equal numbers, and independent puzzles add to a set's size where they multiply its members.
///
/// Most variables have one value in any one act of a game, so a block of levels with a single path is a single node.
/// A variable's values needn't be known beforehand. Nothing is freed, since the searches keep the sets that they make.
class Diagrams {
 public:
  using Set = u32;
  static constexpr Set kEmpty = 0;
  /// The operations recurse once for each variable.
  static constexpr u32 kMaxVariables = 6000;

  /// A guard and the writes that follow it.
  using Change = Id<struct ChangeTag>;

  Diagrams(u32 variables, Budget& budget);

  Change change(const Facts& guard, const Facts& writes);

  Set single(std::span<const u32> values);
  Set unite(Set left, Set right) { return combine(kUnite, left, right, 0); }
  Set subtract(Set left, Set right) { return combine(kSubtract, left, right, 0); }
  /// What the change makes of those members that meet its guard.
  Set image(Set set, Change change) { return image(set, change, 0, 0); }
  /// The members of `within` that the change takes into `target`.
  Set preimage(Set within, Set target, Change change) { return preimage(within, target, change, 0, 0); }

  bool contains(Set set, std::span<const u32> values) const;
  /// Of a set that isn't empty.
  std::vector<u32> anyMember(Set set) const;
  double count(Set set);
  /// For each variable, the bit `value % 64` of every value that it has in some member.
  std::vector<u64> valueMasks(Set set);

 private:
  static constexpr Set kWhole = 1;  ///< Below the last level.
  static constexpr u32 kBlockLevels = 16;
  static constexpr u32 kBlock = 1U << 31;  ///< The one edge of a block has this, plus the number of its values.
  using Block = std::array<u32, kBlockLevels>;
  enum Operation : u32 { kUnite = 1, kIntersect, kSubtract, kUnpack, kFirstChange };

  struct Edge {
    u32 value;
    Set child;
    friend bool operator==(const Edge&, const Edge&) = default;
  };
  struct Step {
    u32 level, need = kNone, put = kNone;
    friend auto operator<=>(const Step&, const Step&) = default;
  };
  struct Memo {
    u32 operation = 0;
    Set left = 0, right = 0, result = 0;
  };

  std::span<const Edge> edges(Set set) const { return {edges_.data() + starts_[set], starts_[set + 1] - starts_[set]}; }
  Set child(Set set, u32 value) const;
  void add(u32 value, Set child);
  Set finish(std::size_t firstPending);
  void growTables();
  Memo& memo(u32 operation, Set left, Set right);
  Set link(u32 value, Set child);
  bool isBlock(Set set) const { return set > kWhole && edges_[starts_[set]].value >= kBlock; }
  Set packed(Set set, u32 level);
  Set unpacked(Set set);
  bool passesBlock(Change change, u32 level, u32 step) const {
    return changes_[change][step].level >= level + kBlockLevels;
  }
  Set combine(Operation operation, Set left, Set right, u32 level);
  Set combineEdges(Operation operation, Set left, Set right, u32 level);
  Set imageOfEdges(Set set, Change change, u32 level, u32 step);
  Set preimageOfEdges(Set within, Set target, Change change, u32 level, u32 step);
  template <class Compute>
  Set remembered(u32 operation, Set left, Set right, const Compute& compute);
  Set image(Set set, Change change, u32 level, u32 step);
  Set preimage(Set within, Set target, Change change, u32 level, u32 step);

  u32 variables_;
  Budget& budget_;
  Account memory_;
  std::vector<u32> starts_{0, 0, 0};  ///< Where each node's edges start, by rising value.
  std::vector<Edge> edges_;
  std::vector<Edge> pending_;  ///< Those of the nodes under construction.
  std::vector<Set> unique_;
  std::vector<Memo> memos_;
  Table<Change, std::vector<Step>> changes_;
  std::map<std::vector<Step>, Change> changeIds_;
  std::vector<Block> blocks_;
  std::map<Block, u32> blockNumbers_;
  std::vector<u32> visited_;
  u32 visit_ = 0;
  std::vector<double> counts_;
};

}  // namespace fabula::explore
