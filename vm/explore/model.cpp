#include "vm/explore/model.hpp"

#include <algorithm>

namespace fabula::explore {

std::span<Model::Tree> Model::trees(u32 situation) {
  if (situation >= trees_.size()) trees_.resize(situation + 1);
  if (!trees_[situation]) {
    std::vector<Tree> trees;
    for (const Move& move : stepper_.movesIn(situation)) {
      const auto [known, fresh] = moveIds_.try_emplace(move, moveCount());
      if (fresh) moves_.push_back(move);
      trees.push_back({.move = known->second});
    }
    budget_.spend(static_cast<i64>(trees.size()) * 20);
    memory_.take(trees.size() * sizeof(Tree));
    trees_[situation] = std::move(trees);
  }
  return *trees_[situation];
}

/// Grows the position's path until it has tested all that was read, and returns the new leaf.
u32 Model::extend(Tree& tree, const Position& position, const Facts& reads, Facts& guard) {
  u32 parent = kUnlearned;
  for (u32 at = tree.root; at != kUnlearned; at = nodes_[at].child(guard.back().value)) {
    guard.push_back({nodes_[at].variable, position.values[nodes_[at].variable]});
    parent = at;
  }
  const auto attach = [&](u32 variable) {
    const auto id = static_cast<u32>(nodes_.size());
    nodes_.push_back({.variable = variable});
    if (parent == kUnlearned) {
      tree.root = id;
    } else {
      std::vector<u32>& children = nodes_[parent].children;
      if (children.size() <= guard.back().value) {
        memory_.take((guard.back().value + 1 - children.size()) * sizeof(u32));
        children.resize(guard.back().value + 1);
      }
      children[guard.back().value] = id;
    }
    parent = id;
  };
  Facts tested = guard;
  std::sort(tested.begin(), tested.end());
  for (const Fact& read : reads) {
    if (std::binary_search(tested.begin(), tested.end(), read)) continue;
    attach(read.variable);
    guard.push_back(read);
  }
  attach(kNone);
  std::sort(guard.begin(), guard.end());
  return parent;
}

u32 Model::learn(Tree& tree, const Position& position) {
  Stepper::Result result = stepper_.play(position, moves_[tree.move]);
  memory_.take((result.reads.size() + 1) * (2 * sizeof(Node) + 32));

  if (!remembers_) tree.root = kUnlearned;
  Facts guard;
  const u32 leaf = extend(tree, position, result.reads, guard);
  nodes_[leaf].firstRule = static_cast<u32>(rules_.size());
  for (std::vector<Outcome>& outcomes : result.rolls)
    addRule({position.situation, tree.move, guard, std::move(outcomes)});
  nodes_[leaf].endRule = static_cast<u32>(rules_.size());
  return leaf;
}

void Model::addRule(Rule rule) {
  for (Outcome& outcome : rule.outcomes) {
    std::erase_if(outcome.writes,
                  [&](const Fact& fact) { return std::binary_search(rule.guard.begin(), rule.guard.end(), fact); });
    if (stepper_.isLoose() && situation(outcome.situation).timed) exact_ = false;
  }
  std::sort(rule.outcomes.begin(), rule.outcomes.end());
  rule.outcomes.erase(std::unique(rule.outcomes.begin(), rule.outcomes.end()), rule.outcomes.end());
  if (rule.outcomes.size() > 1) exact_ = false;
  if (rule.outcomes.empty() || rule.outcomes == std::vector<Outcome>{{.situation = rule.from}}) return;
  memory_.take(sizeof(Rule) + rule.guard.size() * sizeof(Fact) + rule.outcomes.size() * 3 * sizeof(Outcome));
  rules_.push_back(std::move(rule));
}

}  // namespace fabula::explore
