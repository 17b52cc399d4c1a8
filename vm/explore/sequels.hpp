#pragma once

#include "vm/events/state.hpp"
#include "vm/explore/slice.hpp"

namespace fabula::explore {

/// What a waiting script may still do.
class Sequels {
 public:
  /// Code that a patch has `changed` may do anything.
  Sequels(const Slice& slice, const WalkBounds& walkBounds, const Slice::Seeds& seeds)
      : slice_(slice), walkBounds_(walkBounds), changed_(seeds.changed), namesDeeds_(seeds.namesDeeds) {}

  /// Whether the rest of the script's run, if it has one, is a stutter: only sentences start the script, and it does no
  /// more than end its wait and talk for a short while.
  bool isStutter(const State& state, ScriptId script) const;
  /// Whether the rest of a run may depend on the nouns of its sentence.
  bool usesNouns(const State& state, TaskId run) const;
  /// Whether the body whose locals the `keeper` has will give this one a new value before it reads it.
  bool isSpent(const State& state, TaskId keeper, const ScriptLocal& local) const;

 private:
  struct Sequel {
    bool acts = false, usesNouns = false;
    double longest = 0;
  };

  Sequel of(const State& state, TaskId run) const;
  const Sequel& after(FunctionId function, u32 wait) const;
  const std::vector<bool>& whereLive(FunctionId body, CellId local, bool isParameter) const;

  const Slice& slice_;
  const WalkBounds& walkBounds_;
  const std::set<FunctionId>& changed_;
  bool namesDeeds_;
  mutable std::map<NodeId, Sequel> known_;
  mutable std::map<CellId, std::vector<bool>> live_;
};

bool isWalkOfPlayer(const Summary& summary, NodeId instruction);

}  // namespace fabula::explore
