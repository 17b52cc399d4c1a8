#pragma once

#include <deque>
#include <map>
#include <span>

#include "vm/explore/stepper.hpp"

namespace fabula::explore {

/// What the VM has been seen to do. Each move of each situation has a decision tree over the variables that it read,
/// so that one run answers for every position that agrees on those.
class Model {
 public:
  static constexpr u32 kUnlearned = 0;

  struct Node {
    u32 variable = kNone;  ///< None for a leaf.
    u32 firstRule = 0, endRule = 0;
    std::vector<u32> children;  ///< By value.
    u32 child(u32 value) const { return value < children.size() ? children[value] : kUnlearned; }
  };
  struct Tree {
    u32 move = 0;
    u32 root = kUnlearned;
  };

  /// Unless it `remembers`, every move is run on the VM: a check on the trees.
  Model(Stepper& stepper, Budget& budget, bool remembers)
      : stepper_(stepper), budget_(budget), memory_(budget), remembers_(remembers) {}

  Stepper& stepper() const { return stepper_; }
  const Situation& situation(u32 id) const { return stepper_.situation(id); }
  Position start() const { return {0, std::vector<u32>(stepper_.variables().size())}; }

  std::span<Tree> trees(u32 situation);
  const Node& node(u32 id) const { return nodes_[id]; }
  /// The leaf for the position, good until the next call. A move that can't be made or changes nothing has no rules.
  const Node& leaf(Tree& tree, const Position& position) {
    u32 at = remembers_ ? tree.root : kUnlearned;
    while (at != kUnlearned && nodes_[at].variable != kNone)
      at = nodes_[at].child(position.values[nodes_[at].variable]);
    return nodes_[at != kUnlearned ? at : learn(tree, position)];
  }

  const std::deque<Rule>& rules() const { return rules_; }
  const Move& move(u32 id) const { return moves_[id]; }
  u32 moveCount() const { return static_cast<u32>(moves_.size()); }
  /// Whether timing has made no difference so far, so that each rule has one outcome and each position is a real one.
  bool exact() const { return exact_; }

 private:
  u32 learn(Tree& tree, const Position& position);
  u32 extend(Tree& tree, const Position& position, const Facts& reads, Facts& guard);
  void addRule(Rule rule);

  Stepper& stepper_;
  Budget& budget_;
  Account memory_;
  bool remembers_;
  bool exact_ = true;
  std::vector<Node> nodes_{1};
  std::deque<std::optional<std::vector<Tree>>> trees_;
  std::deque<Rule> rules_;
  std::deque<Move> moves_;
  std::map<Move, u32> moveIds_;
};

}  // namespace fabula::explore
