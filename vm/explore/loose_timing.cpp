#include "vm/explore/loose_timing.hpp"

#include <algorithm>

namespace fabula::explore {
namespace {

/// Whether it runs only as part of a state's own code, which one entity can't run twice at once.
bool isStateCode(const Summary& summary, FunctionId function) {
  std::vector<FunctionId> above{function};
  for (std::size_t next = 0; next < above.size(); ++next) {
    const Function::Kind kind = summary.module().functions[above[next]].kind;
    if (kind == Function::Kind::StateInit || kind == Function::Kind::StateLoop || kind == Function::Kind::StateExit ||
        kind == Function::Kind::Initializer)
      continue;
    if (kind != Function::Kind::Routine) return false;
    for (const NodeId call : summary.callers(above[next])) {
      const FunctionId caller = summary.flow()[call].function;
      const Function& code = summary.module().functions[caller];
      if (!code.owner || code.list(summary.flow().instruction(call)->b)[0] != 0) return false;
      if (std::ranges::count(above, caller) == 0) above.push_back(caller);
    }
  }
  return true;
}

/// Whether this store to a `Position` may come while its entity walks, and so keep it from ever arriving.
bool maySetBack(const Summary& summary, NodeId store) {
  const Module& module = summary.module();
  const ValueFlow& flow = summary.flow();
  const Function& function = module.functions[flow[store].function];
  const Instruction& in = *flow.instruction(store);
  if (in.op != Op::Store) return in.op == Op::Refer;
  const u32 entity = function.places[in.a].base;
  const auto isKin = [&](ClassId child, ClassId ancestor) {
    while (child && child != ancestor) child = module.classes[child].parent;
    return child == ancestor;
  };
  const ClassId type(module.types[function.registers[entity]].of);
  const auto walksIt = [&](NodeId walk) {
    const ClassId walker = module.functions[flow[walk].function].owner;
    return isKin(type, walker) || isKin(walker, type);
  };
  const Instruction* source = flow.instruction(flow.origin(flow[store].inputs[0]));
  return std::ranges::any_of(summary.sitesOf(Builtin::WalkTo), walksIt) &&
         (source == nullptr || source->op != Op::Spawn) &&
         !(entity == 0 && function.owner && isStateCode(summary, flow[store].function));
}

}  // namespace

void requireLooseTiming(const Slice& slice) {
  const Summary& summary = slice.summary();
  if (!slice.hasPureConditions()) unsuited("testing a condition changes the game");
  if (slice.tracks(summary.cell(CellKind::ThingPositions))) unsuited("where a thing stands matters");
  const CellId position = summary.fieldAt({}, kPositionSlot);
  if (summary.uses(Builtin::WalkTo) &&
      (slice.tracks(position) || !summary[summary.fieldAt({}, kSpeedSlot)].stores.empty() ||
       std::ranges::any_of(summary[position].stores, [&](NodeId store) { return maySetBack(summary, store); }))) {
    unsuited("how far an entity has walked matters");
  }
  for (const Script& script : summary.module().scripts) {
    for (const Trigger& trigger : script.triggers) {
      if (trigger.repeats && trigger.period <= 0) unsuited("a timer has no period");
    }
  }
}

}  // namespace fabula::explore
