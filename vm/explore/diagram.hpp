#pragma once

#include <array>
#include <map>
#include <span>
#include <unordered_map>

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

  /// Any number of guards, each with the writes that follow it. Equal ones have equal numbers too.
  using Relation = u32;
  static constexpr Relation kNever = 0, kStay = 1;

  Diagrams(u32 variables, Budget& budget);

  /// A variable that the guard has several times may have any of those values. Of several writes, the last counts.
  Relation change(const Facts& guard, const Facts& writes);
  Relation either(Relation one, Relation other);
  /// Makes far fewer nodes than to add one after the other.
  Relation anyOf(std::span<const Relation> all);

  Set single(std::span<const u32> values);
  Set unite(Set left, Set right) { return combine(kUnite, left, right, 0); }
  Set subtract(Set left, Set right) { return combine(kSubtract, left, right, 0); }
  Set intersect(Set left, Set right) { return combine(kIntersect, left, right, 0); }
  /// What the relation makes of the members, and what is `known` besides. Where that adds nothing, no node is made.
  Set image(Set set, Relation relation, Set known = kEmpty) { return image(set, relation, known, 0); }
  /// Whether the image has a member.
  bool meets(Set set, Relation relation) { return meets(set, relation, 0); }
  /// The members of `within` that the relation can take into `target`, and those that are `known` besides.
  Set preimage(Set within, Set target, Relation relation, Set known = kEmpty) {
    return preimage(within, target, relation, known, 0);
  }

  /// Whether a member has, for each variable, its value or one of the `others`, which are sorted.
  bool contains(Set set, std::span<const u32> values, const Facts& others = {}) const;
  /// Of a set that isn't empty.
  std::vector<u32> anyMember(Set set) const;
  double count(Set set);
  /// Of all sets so far.
  std::size_t nodeCount() const { return nodes_; }
  /// For each value of its first variable, the set of the rest.
  std::vector<std::pair<u32, Set>> branchesOf(Set set);
  /// Those that the variable has in some member.
  std::vector<u32> valuesOf(Set set, u32 variable);

 private:
  static constexpr Set kWhole = 1;  ///< Below the last level.
  static constexpr u32 kBlockLevels = 16;
  static constexpr u32 kBlock = 1U << 31;  ///< The one edge of a block has this, plus the number of its values.
  using Block = std::array<u32, kBlockLevels>;
  enum Operation : u32 { kUnite = 1, kIntersect, kSubtract, kUnpack, kProject, kEither, kMeets, kFirstRelation };

  struct Edge {
    u32 value;
    Set child;
    friend bool operator==(const Edge&, const Edge&) = default;
  };
  /// With no `need`, for every value. With nothing to `put`, the value stays.
  struct Step {
    u32 need = kNone, put = kNone;
    Relation next = kStay;
    friend auto operator<=>(const Step&, const Step&) = default;
  };
  /// A node of a relation. The levels that it skips stay as they are.
  struct Steps {
    u32 level = kNone;
    std::vector<Step> steps;  ///< Sorted.
    friend auto operator<=>(const Steps&, const Steps&) = default;
  };
  struct Unique {
    Set set = kEmpty;
    u32 hash = 0;
  };
  struct Question {
    u32 operation = 0;
    Set left = kEmpty, right = kEmpty, known = kEmpty;
    friend bool operator==(const Question&, const Question&) = default;
  };
  struct Memo {
    Question question;
    Set result = kEmpty;
  };

  std::span<const Edge> edges(Set set) const { return {edges_.data() + set + 1, edges_[set].value}; }
  u32 endOf(Set set) const { return set + 1 + edges_[set].value; }
  Set child(Set set, u32 value) const;
  void add(u32 value, Set child);
  Set finish(std::size_t firstPending, Set one = kEmpty, Set other = kEmpty);
  void growTables();
  Memo& memo(const Question& question);
  Set link(u32 value, Set child);
  bool isBlock(Set set) const { return set > kWhole && edges_[set + 1].value >= kBlock; }
  Set packed(Set set, u32 level);
  Set unpacked(Set set);
  bool passesBlock(Relation relation, u32 level) const { return relations_[relation]->level >= level + kBlockLevels; }
  Relation number(Steps steps);
  Set combine(Operation operation, Set left, Set right, u32 level);
  Set combineEdges(Operation operation, Set left, Set right, u32 level);
  Set imageOfEdges(Set set, Relation relation, Set known, u32 level);
  Set preimageOfEdges(Set within, Set target, Relation relation, Set known, u32 level);
  template <class Visit>
  void forEachStep(Set set, Relation relation, u32 level, const Visit& visit);
  template <class Compute>
  Set remembered(const Question& question, const Compute& compute);
  Set image(Set set, Relation relation, Set known, u32 level);
  Set preimage(Set within, Set target, Relation relation, Set known, u32 level);
  bool meets(Set set, Relation relation, u32 level);
  Set seek(u32& at, Set set, u32 value) const;
  Set project(Set set, u32 variable, u32 level);

  u32 variables_;
  Budget& budget_;
  Account memory_;
  std::vector<Edge> edges_{2, Edge{0, kEmpty}};  ///< At each node's number their count, then its edges by rising value.
  std::size_t nodes_ = 0;
  std::vector<Edge> pending_;  ///< Those of the nodes under construction.
  std::vector<Unique> unique_;
  std::vector<Memo> memos_;
  std::vector<const Steps*> relations_;
  std::map<Steps, Relation> relationNumbers_;
  std::vector<Block> blocks_;
  std::map<Block, u32> blockNumbers_;
  std::unordered_map<Set, double> counts_;
};

}  // namespace fabula::explore
