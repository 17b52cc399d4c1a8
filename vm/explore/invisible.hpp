#pragma once

#include <set>

#include "vm/explore/slice.hpp"

namespace fabula::explore {

/// The background code that changes nothing and is in nobody's way, such as a parrot's remarks. Under loose timing it
/// is no part of a position, and its timers never strike. Under strict timing there is none.
class InvisibleCode {
 public:
  InvisibleCode(const Slice& slice, const WalkBounds& walkBounds);

  /// A script that only timers start.
  bool has(ScriptId script) const { return functions_.contains(module_.scripts[script].body); }
  /// A state's `loop`.
  bool has(FunctionId loop) const { return functions_.contains(loop); }
  /// The inside of the `Loop` that a task started.
  bool hasBranchesOf(const Task& task) const { return loops_.contains({task.function, task.pc}); }

  /// Whether each turn of a script's `Loop`, whose last instruction this is, surely takes some time.
  bool lapTakesTime(FunctionId function, u32 pc) const;

 private:
  bool isQuiet(FunctionId function, u32 begin, u32 end, bool nested = false) const;
  bool pacesBetweenTwoPoints(FunctionId function, u32 begin, u32 end) const;

  const Slice& slice_;
  const Summary& summary_;
  const Module& module_;
  const WalkBounds& walkBounds_;
  std::map<ThingId, u32> movers_;  ///< How many instructions move each thing; under none, any.
  std::set<FunctionId> functions_;
  std::set<std::pair<FunctionId, u32>> loops_;
};

}  // namespace fabula::explore
