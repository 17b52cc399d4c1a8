#include "vm/explore/sequels.hpp"

#include <algorithm>

#include "vm/events/scripts.hpp"
#include "vm/explore/menus.hpp"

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
  if (!slice_.isLoose() || !state.work.frames.empty()) return true;
  const Sequel sequel = of(state, run);
  return sequel.usesNouns || (namesDeeds_ && sequel.acts);
}

bool Sequels::isSpent(const State& state, TaskId keeper, const ScriptLocal& local) const {
  const Summary& summary = slice_.summary();
  const FunctionId body = state.tasks.rows[keeper].locals.body;
  const Function& function = summary.module().functions[body];
  const CellId cell = summary.globalAt(summary.module().globals[local.variable].slot);
  if (summary[cell].referred || changed_.contains(body)) return false;
  const std::vector<bool>& live = whereLive(body, cell, local.parameter);
  const auto isLive = [&](u32 pc) { return live[pc]; };
  if (std::ranges::any_of(state.work.frames, [&](const Frame& one) { return one.function == body && live[one.pc]; }))
    return false;
  for (std::vector<TaskId> open{keeper}; !open.empty();) {
    const TaskId id = open.back();
    const Task& task = state.tasks.rows[id];
    open.pop_back();
    for (TaskId child = task.firstChild; child; child = state.tasks.rows[child].next) open.push_back(child);
    if (task.function != body || task.wait == Wait::Lingering) continue;
    // Its branches speak for themselves.
    if (const Fork* fork = task.wait == Wait::Branches && !task.starting ? forkOf(summary.module(), task) : nullptr) {
      if (live[fork->next]) return false;
      continue;
    }
    const auto isRunning = [&](const Activation& one) {
      return one.kind == Activation::Kind::Script && one.detail == id.index;
    };
    if (std::ranges::any_of(task.options, isLive, &Option::pc) ||
        (std::ranges::none_of(state.work.activations, isRunning) &&
         (live[task.pc] || (task.pc > 0 && std::ranges::any_of(successors(function, task.pc - 1), isLive)))))
      return false;
  }
  return true;
}

/// For each instruction, whether a read may follow before a store. An option's code stands for its guard too, since
/// that may be tested late.
const std::vector<bool>& Sequels::whereLive(FunctionId body, CellId local, bool isParameter) const {
  const auto [known, fresh] = live_.try_emplace(local);
  std::vector<bool>& live = known->second;
  if (!fresh) return live;
  const Summary& summary = slice_.summary();
  const Function& function = summary.module().functions[body];
  const bool isScalar = summary.module().types[summary[local].variable->type].slots.size() == 1;
  std::vector<std::vector<u32>> before(function.code.size() + 1);
  std::vector<u32> open;
  for (u32 pc = 0; pc < function.code.size(); ++pc) {
    const Instruction& in = function.code[pc];
    const Summary::Step& step = summary[summary.flow().at(body, pc)];
    const bool stores = std::ranges::count(step.stores, local) != 0;
    if (stores && isScalar && in.op == Op::Store && function.list(function.places[in.a].steps).empty()) continue;
    // A script that starts itself passes the arguments in its own parameters.
    if (stores || std::ranges::count(step.loads, local) != 0 ||
        (isParameter && std::ranges::count(step.callees, body) != 0))
      open.push_back(pc);
    for (const u32 next : successors(function, pc)) before[next].push_back(pc);
  }
  live.resize(before.size());
  while (!open.empty()) {
    const u32 pc = open.back();
    open.pop_back();
    if (!live[pc]) open.insert(open.end(), before[pc].begin(), before[pc].end());
    live[pc] = true;
  }
  const std::vector<bool> plain = live;
  for (u32 pc = 0; pc < function.code.size(); ++pc) {
    if (function.code[pc].op == Op::Offer && plain[startOfOption(function, pc)]) live[function.code[pc].a] = true;
  }
  return live;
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
  // The branches of a fork speak for themselves, as does a script that is run.
  const Instruction& waiting = *summary.flow().instruction(first);
  const u32 start = waiting.op == Op::Fork  ? summary.module().functions[function].forks[waiting.a].next
                    : waiting.op == Op::Run ? wait + 1
                                            : wait;
  std::set<u32> seen{start};
  for (std::vector<u32> open{start}; !open.empty();) {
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
