#include "vm/explore/invisible.hpp"

#include <algorithm>

namespace fabula::explore {

InvisibleCode::InvisibleCode(const Slice& slice, const WalkBounds& walkBounds)
    : slice_(slice), summary_(slice.summary()), module_(summary_.module()), walkBounds_(walkBounds) {
  if (!slice.isLoose()) return;
  for (const NodeId id : summary_.flow().nodes().ids()) {
    if (summary_[id].positional) ++movers_[summary_[id].moves];
  }
  const auto isWhollyQuiet = [&](FunctionId id) {
    return isQuiet(id, 0, static_cast<u32>(module_.functions[id].code.size()));
  };
  for (const Script& script : module_.scripts) {
    const auto isPlainTimer = [&](const Trigger& trigger) {
      return trigger.kind == Trigger::Kind::Timer && !(trigger.guard && slice.matters(trigger.guard));
    };
    if (!script.triggers.empty() && std::ranges::all_of(script.triggers, isPlainTimer) &&
        summary_.callers(script.body).empty() && isWhollyQuiet(script.body)) {
      functions_.insert(script.body);
    }
  }
  for (const FunctionId id : module_.functions.ids()) {
    const Function& function = module_.functions[id];
    if (function.kind == Function::Kind::StateLoop && isWhollyQuiet(id)) functions_.insert(id);
    for (u32 pc = 0; pc < function.code.size(); ++pc) {
      if (function.code[pc].op != Op::Fork) continue;
      const Fork& fork = function.forks[function.code[pc].a];
      if (fork.kind != Fork::Kind::Loop || !fork.branches[0].background || function.code[fork.next - 1].op != Op::Loop)
        continue;
      if (isQuiet(id, pc + 1, fork.next - 1) && lapTakesTime(id, fork.next - 1)) loops_.emplace(id, pc + 1);
    }
  }
}

/// It mustn't matter, refuse the player's inputs, or move what other code moves, since walks interrupt each other.
bool InvisibleCode::isQuiet(FunctionId id, u32 begin, u32 end, bool nested) const {
  const Function& function = module_.functions[id];
  std::map<ThingId, u32> moved;
  for (u32 pc = begin; pc < end; ++pc) {
    const NodeId node = summary_.flow().at(id, pc);
    const Instruction& in = function.code[pc];
    if (slice_.matters(node) || (in.op == Op::Fork && function.forks[in.a].kind == Fork::Kind::Cutscene)) return false;
    if (summary_[node].positional) ++moved[summary_[node].moves];
    for (const FunctionId callee : nested ? std::vector<FunctionId>() : summary_[node].callees) {
      for (const FunctionId inner : withCallees(summary_, callee)) {
        if (!isQuiet(inner, 0, static_cast<u32>(module_.functions[inner].code.size()), true)) return false;
      }
    }
  }
  if (moved.empty()) return true;
  // Code that others run, or that runs in several entities, may be in its own way.
  const auto isMoved = [&](ThingId thing) { return moved.contains(thing); };
  if (nested || !summary_.callers(id).empty() || movers_.contains(ThingId()) ||
      std::ranges::any_of(summary_.players(), isMoved))
    return false;
  return std::ranges::all_of(moved, [&](const auto& count) { return movers_.at(count.first) == count.second; });
}

bool InvisibleCode::lapTakesTime(FunctionId id, u32 last) const {
  const Function& function = module_.functions[id];
  const u32 first = function.code[last].a;
  std::vector<bool> takesTime(last + 1 - first);
  const auto from = [&](u32 pc) { return pc > last || takesTime[pc - first]; };
  for (u32 pc = last; pc-- > first;) {
    const Instruction& in = function.code[pc];
    const std::optional<ValueFlow::Range>& duration = summary_[summary_.flow().at(id, pc)].duration;
    bool sure = false;
    if (in.op == Op::Fork) {
      const Fork& fork = function.forks[in.a];
      const auto branchTakesTime = [&](const Fork::Branch& branch) { return from(branch.start); };
      sure = from(fork.next) || (fork.kind == Fork::Kind::All && std::ranges::any_of(fork.branches, branchTakesTime));
    } else if (in.op != Op::Loop && in.op != Op::EndBranch) {
      sure = (duration && duration->least >= 1) || std::ranges::all_of(successors(function, pc), from);
    }
    takesTime[pc - first] = sure;
  }
  return takesTime[0] || pacesBetweenTwoPoints(id, first, last);
}

bool InvisibleCode::pacesBetweenTwoPoints(FunctionId id, u32 begin, u32 end) const {
  const ValueFlow& flow = summary_.flow();
  std::map<ThingId, Point> firstTarget;
  for (u32 pc = begin; pc < end; ++pc) {
    const NodeId node = flow.at(id, pc);
    if (flow.instruction(node)->op == Op::Fork || summary_.isCallOf(node, Builtin::SetPosition)) return false;
    const ThingId walker = summary_[node].moves;
    if (!summary_.isCallOf(node, Builtin::WalkToPos) || summary_[node].nature != Summary::Nature::Pause ||
        flow[node].branch != flow[flow.at(id, end)].branch ||
        !summary_[summary_.cell(CellKind::Whereabouts, walker.index)].stores.empty()) {
      continue;
    }
    const ValueFlow::Range x = *flow.range(flow[node].inputs[1]), y = *flow.range(flow[node].inputs[2]);
    if (!x.isExact() || !y.isExact()) continue;
    const Point target{x.least, y.least}, earlier = firstTarget.try_emplace(walker, target).first->second;
    bool apart = true;
    for (const RoomId room : module_.rooms.ids()) {
      if (!summary_.mayPlay(walker) && room != module_.things[walker].room) continue;
      const Floor& floor = walkBounds_.floor(room);
      apart = apart && walkBounds_.isConnected(room) &&
              distance(floor.nearest(target), floor.nearest(earlier)) * 1000 / module_.things[walker].speed > 1;
    }
    if (apart) return true;
  }
  return false;
}

}  // namespace fabula::explore
