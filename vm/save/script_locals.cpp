#include "vm/save/script_locals.hpp"

#include <algorithm>

namespace fabula::save {

ScriptLocals::ScriptLocals(const Module& module, const Function& script) : module_(module), script_(script) {
  u32 first = 0;
  for (const ScriptLocal& local : script.scriptLocals) {
    const Variable& variable = module.globals[local.variable];
    const u32 slots = slotCount(module.types, variable.type);
    byVariable_[&variable] = static_cast<u32>(rows_.size());
    rows_.push_back(
        {&local, variable.slot, {variable.name, variable.type, false, {}, first, local.parameter, Constants(slots)}});
    first += slots;
  }
  // A change within a fork may come before any wait in that fork: by another branch, or in an earlier lap.
  std::vector<u32> forks;
  for (u32 pc = 0; pc < script.code.size() && !rows_.empty(); ++pc) {
    const Instruction& instruction = script.code[pc];
    while (!forks.empty() && script.forks[script.code[forks.back()].a].next <= pc) forks.pop_back();
    if (instruction.op == Op::Fork) forks.push_back(pc);
    const u32 index = rowOf(instruction);
    if (index == kNone) continue;
    Row& row = rows_[index];
    row.kept.live |= instruction.op != Op::Store;
    if (instruction.op != Op::Store || pc < row.local->begin) continue;
    const auto outermost = std::ranges::lower_bound(forks, row.local->begin);
    row.unsettled = std::min(row.unsettled, outermost != forks.end() ? *outermost : pc);
  }
}

u32 ScriptLocals::rowOf(const Instruction& instruction) const {
  const OpInfo& info = infoOf(instruction.op);
  if (rows_.empty() || (info.a != Role::Place && info.b != Role::Place)) return kNone;
  const Place& place = script_.places[info.a == Role::Place ? instruction.a : instruction.b];
  const auto found = byVariable_.find(variableOf(module_, script_, place));
  return found != byVariable_.end() ? found->second : kNone;
}

bool ScriptLocals::isChangedBy(const Instruction& instruction) const {
  return instruction.op == Op::Store && rowOf(instruction) != kNone;
}

void ScriptLocals::pass(u32 pc, const Tracker& tracker) {
  const Instruction& store = script_.code[pc];
  if (!isChangedBy(store)) return;
  Row& row = rows_[rowOf(store)];
  const Place& place = script_.places[store.a];
  if (pc >= row.local->begin || place.steps != 0) return;
  row.kept.start[place.offset - row.slot] = tracker.constant(store.b);
  const Terms& formula = tracker.formula(store.b);
  row.kept.origin.insert(row.kept.origin.end(), formula.begin(), formula.end());
}

std::vector<Kept> ScriptLocals::keptAt(u32 pc) const {
  std::vector<Kept> kept;
  for (const Row& row : rows_) {
    if (pc < row.local->begin || pc >= row.local->end) continue;
    kept.push_back(row.kept);
    if (pc > row.unsettled) std::ranges::fill(kept.back().start, std::nullopt);
  }
  return kept;
}

}  // namespace fabula::save
