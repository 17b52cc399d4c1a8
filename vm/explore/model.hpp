#pragma once

#include <deque>
#include <map>
#include <span>

#include "vm/explore/stepper.hpp"
#include "vm/explore/zone.hpp"

namespace fabula::explore {

/// What the VM has been seen to do, and when it can.
///
/// Each move of each control has a decision tree over the variables that it read, so that one run answers for every
/// position that agrees on those. A situation is a control and a zone, and its ways are the moves that the zone allows.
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
    u32 control = 0, move = 0;
    u32 root = kUnlearned;
    std::vector<u32> tested;  ///< The variables, once it knows all of their values that occur at its control.
    std::vector<u32> rules;
    std::vector<std::pair<u32, u32>> exits;  ///< The controls and clock changes of their outcomes.
  };
  struct Way {
    u32 tree = 0;
    u32 zone = 0;              ///< As the step begins.
    bool awaited = false;      ///< A strike that the player has waited for.
    std::vector<u32> targets;  ///< For each exit of the tree that has been taken, the situation.
  };
  /// The positions at a control.
  struct Sample {
    std::function<std::vector<u32>()> member;
    std::function<std::vector<u32>(u32 variable)> valuesOf;
  };

  Model(Stepper& stepper, Precision precision, u32 mostSituations);

  Stepper& stepper() const { return stepper_; }
  const Precision& precision() const { return setting_.precision; }
  Position start() const { return {0, std::vector<u32>(stepper_.variables().size())}; }

  u32 situationCount() const { return static_cast<u32>(situations_.size()); }
  u32 controlOf(u32 situation) const { return situations_[situation].control; }
  const Control& control(u32 situation) const { return stepper_.control(controlOf(situation)); }
  const Zone& zone(u32 situation) const { return *zones_[situations_[situation].zone]; }
  /// Whether the game is at rest there, after settling.
  bool isPosition(u32 situation) const { return control(situation).isPosition() && !zone(situation).isFresh(); }
  /// A position that is a dead end unless it leads to a win.
  bool mustLeadOn(u32 situation) const { return isPosition(situation) && !control(situation).lost; }
  /// For a control at which a game begins.
  u32 situationBefore(u32 control) { return situationOf(control, 0); }
  std::span<const u32> situationsAt(u32 control) const;

  /// There are more of them once a lane has had a new clock.
  std::span<Way> ways(u32 situation);
  /// The ways so far.
  std::span<const Way> knownWays(u32 situation) const { return situations_[situation].ways; }
  u32 target(Way& way, u32 exit) {
    return exit < way.targets.size() && way.targets[exit] != kNone ? way.targets[exit] : findTarget(way, exit);
  }

  const Tree& tree(u32 id) const { return trees_[id]; }
  u32 treeCount() const { return static_cast<u32>(trees_.size()); }
  /// All of a control's so far, whether or not some zone allows them.
  std::span<const u32> treesAt(u32 control) const { return byControl_[control].trees; }
  /// The leaf for these values, good until the next call. A move that can't be made has no rules, nor has an input that
  /// changes nothing.
  const Node& leaf(u32 tree, std::span<const u32> values) {
    u32 at = trees_[tree].root;
    while (at != kUnlearned && nodes_[at].variable != kNone) at = nodes_[at].child(values[nodes_[at].variable]);
    return nodes_[at != kUnlearned ? at : learn(tree, values)];
  }
  /// Likewise, but one that hasn't been learnt has no rules.
  const Node& knownLeaf(u32 tree, std::span<const u32> values) const {
    u32 at = trees_[tree].root;
    while (nodes_[at].variable != kNone) at = nodes_[at].child(values[nodes_[at].variable]);
    return nodes_[at];
  }
  /// Learns the leaves of a control's trees for all values of the enumerable variables, and for those that the others
  /// have had there.
  void learnAll(u32 control, const Sample& sample);
  /// The guards under which the move can't be made, or changes nothing.
  std::vector<Facts> refusalsOf(u32 tree) const;
  /// It changes whenever the control gets a tree or a rule.
  u32 editionOf(u32 control) const { return byControl_[control].edition; }

  const std::deque<Rule>& rules() const { return rules_; }
  const Move& move(u32 id) const { return moves_[id]; }
  const Move& moveOf(const Way& way) const { return moves_[trees_[way.tree].move]; }
  u32 moveCount() const { return static_cast<u32>(moves_.size()); }
  /// Whether all has been up to the player so far: then whatever may happen can be made to.
  bool isDeterminate() const { return determinate_; }
  /// Whether some clock has run in the background.
  bool isTimed() const { return timed_; }

 private:
  struct Situation {
    u32 control = 0, zone = 0;
    u32 treesSeen = 0;
    std::vector<Way> ways;
  };
  struct OfControl {
    bool listed = false;
    u32 laneClocksSeen = 0, treesLearned = 0, edition = 1;
    std::vector<u32> trees, situations;
    std::map<u32, std::vector<u32>> occurring;  ///< For each variable that some tree tests, its values so far.
  };

  void listTrees(u32 control);
  void addTree(u32 control, const Move& move);
  void addWays(u32 situation, u32 tree);
  u32 findTarget(Way& way, u32 exit);
  u32 number(const Zone& zone);
  u32 situationOf(u32 control, u32 zone);
  u32 learn(u32 tree, std::span<const u32> values);
  bool noteValues(u32 variable, std::vector<u32>& known, const Sample& sample) const;
  void learnBelow(u32 tree, u32 node, std::vector<u32>& values, const Sample& sample);
  void ruleOutAllBut(Fact needed, u32 leaf, const Tree& tree, std::span<const u32> values);
  u32 extend(Tree& tree, std::span<const u32> values, const Facts& reads, Facts& guard);
  void addRule(Tree& tree, Rule rule);

  Stepper& stepper_;
  Budget& budget_;
  Account memory_;
  Zone::Setting setting_;
  u32 mostSituations_;
  bool determinate_ = true, timed_ = false;
  std::vector<Node> nodes_{1};
  std::deque<Tree> trees_;
  std::deque<Rule> rules_;
  std::deque<Move> moves_;
  std::map<Move, u32> moveIds_;
  std::deque<OfControl> byControl_;
  std::deque<Situation> situations_;
  std::map<std::pair<u32, u32>, u32> situationIds_;
  std::vector<const Zone*> zones_;
  std::map<Zone, u32> zoneIds_;
  std::map<std::tuple<u32, Move::Kind, i64, bool>, u32> begun_;  ///< The zone that a move starts a step with, if any.
};

}  // namespace fabula::explore
