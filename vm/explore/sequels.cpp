#include "vm/explore/sequels.hpp"

#include <algorithm>

namespace fabula::explore {

bool isWalkOfPlayer(const Summary& summary, NodeId id) { return isWalk(summary, id) && summary[id].movesPlayer; }

bool Sequels::isStutter(const State& state, ScriptId script) const {
  const auto isSentence = [](const Trigger& trigger) {
    return trigger.kind == Trigger::Kind::Sentence || trigger.kind == Trigger::Kind::AnySentence;
  };
  if (!slice_.isLoose() || !std::ranges::all_of(slice_.summary().module().scripts[script].triggers, isSentence))
    return false;
  const Sequel sequel = of(state, state.tasks.runs[script]);
  return !sequel.acts && sequel.longest <= kLongestStutter;
}

bool Sequels::usesNouns(const State& state, TaskId run) const {
  return !slice_.isLoose() || !state.work.frames.empty() || of(state, run).usesNouns;
}

Sequels::Sequel Sequels::of(const State& state, TaskId run) const {
  Sequel all;
  for (std::vector<TaskId> open(run ? 1 : 0, run); !open.empty();) {
    const Task& task = state.tasks.rows[open.back()];
    open.pop_back();
    // One that lingers, as the root does, never goes on itself.
    const Sequel own = task.wait == Wait::Lingering ? Sequel() : after(task.function, std::max(task.pc, 1U) - 1);
    all = {all.acts || own.acts, all.usesNouns || own.usesNouns, all.longest + own.longest};
    for (TaskId child = task.firstChild; child; child = state.tasks.rows[child].next) open.push_back(child);
  }
  return all;
}

/// The wait itself counts too.
const Sequels::Sequel& Sequels::after(FunctionId function, u32 wait) const {
  const Summary& summary = slice_.summary();
  const NodeId first = summary.flow().at(function, wait);
  const auto [known, fresh] = known_.try_emplace(first);
  Sequel& sequel = known->second;
  if (!fresh) return sequel;
  if (changed_.contains(function)) return sequel = {true, true};
  bool names = false, moves = false;
  const auto note = [&](NodeId id) {
    const bool isNoun = summary.isCallOf(id, Builtin::Noun1) || summary.isCallOf(id, Builtin::Noun2);
    names |= isNoun;
    moves |= summary[id].positional && id != first;
    sequel.usesNouns |= isNoun && slice_.needs(id);
    sequel.acts |= slice_.matters(id);
    sequel.longest += summary[id].duration.value_or(ValueFlow::Range()).most;
  };
  std::set<u32> seen{wait};
  for (std::vector<u32> open{wait}; !open.empty();) {
    const u32 pc = open.back();
    open.pop_back();
    const NodeId id = summary.flow().at(function, pc);
    note(id);
    for (const FunctionId callee : summary[id].callees) {
      sequel.acts |= !slice_.talks(callee);
      for (const FunctionId inner : withCallees(summary, callee))
        std::ranges::for_each(instructionsOf(summary, inner), note);
    }
    for (const u32 next : successors(summary.module().functions[function], pc)) {
      // A loop may come back to the wait.
      moves |= next == wait;
      if (seen.insert(next).second) open.push_back(next);
    }
  }
  if (isWalkOfPlayer(summary, first))
    sequel.longest += static_cast<double>(walkBounds_.longestWalk(summary[first].moves));
  sequel.acts |= moves;
  sequel.usesNouns |= names && moves;
  return sequel;
}

}  // namespace fabula::explore
