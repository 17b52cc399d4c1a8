#include "vm/explore/patch_seeds.hpp"

#include <algorithm>

#include "vm/support/text.hpp"

namespace fabula::explore {
namespace {

/// Whether they are the same code, and enter only such, so that a save's wait is at the same instruction in both.
bool areAlike(const Summary& before, FunctionId old, const Summary& after, FunctionId now) {
  const auto outline = [](const Summary& summary, FunctionId root) {
    std::vector<std::tuple<Op, u32, std::string_view>> all;
    for (const FunctionId function : withCallees(summary, root)) {
      const Function& code = summary.module().functions[function];
      for (const NodeId id : instructionsOf(summary, function)) {
        const Instruction& in = *summary.flow().instruction(id);
        const std::vector<CellId>& cells = summary[id].stores.empty() ? summary[id].loads : summary[id].stores;
        const bool numbered = in.op == Op::Builtin || infoOf(in.op).a == Role::Label;
        all.emplace_back(in.op, numbered ? in.a : 0,
                         in.op == Op::Text   ? std::string_view(summary.module().texts[in.b])
                         : cells.size() == 1 ? summary[cells[0]].name
                                             : std::string_view(code.name));
      }
    }
    return all;
  };
  return outline(before, old) == outline(after, now);
}

/// A save may be made anywhere in a script that has changed. In another, only where either game's search can wait.
/// Gives the new game's cells for those that the unchanged scripts write.
std::map<CellId, CellId> compareScripts(const Summary& before, const Slice& after, const Counterparts& counterparts,
                                        Slice::Seeds& seeds) {
  std::map<CellId, CellId> twins;
  const Summary& now = after.summary();
  for (const ScriptId id : before.module().scripts.ids()) {
    const FunctionId body = before.module().scripts[id].body;
    const ScriptId counterpart(counterparts.scripts[id.index]);
    const FunctionId other = counterpart ? now.module().scripts[counterpart].body : FunctionId();
    if (!other || !areAlike(before, body, now, other)) {
      seeds.changed.insert(body);
      continue;
    }
    for (const NodeId node : instructionsOf(now, other)) {
      const NodeId old = before.flow().at(body, now.flow()[node].index);
      if (after.matters(node)) seeds.instructions.push_back(old);
      if (before[old].stores.size() == 1 && now[node].stores.size() == 1)
        twins[before[old].stores[0]] = now[node].stores[0];
    }
  }
  return twins;
}

/// Whether each value is made of the same ones in both, so that what one game needs of them can be said of the other.
bool flowAlike(const Summary& before, FunctionId old, const Summary& after, FunctionId now) {
  const auto outline = [](const Summary& summary, FunctionId function) {
    std::vector<std::tuple<ValueFlow::Node::Kind, u32, std::size_t>> all;
    for (const NodeId id : instructionsOf(summary, function)) {
      for (const NodeId input : summary.flow()[id].inputs)
        all.emplace_back(summary.flow()[input].kind, summary.flow()[input].index, summary.flow()[id].index);
    }
    return all;
  };
  return areAlike(before, old, after, now) && outline(before, old) == outline(after, now) &&
         before.keptIn(old).size() == after.keptIn(now).size();
}

/// Of the values that an entity's old code holds as it waits, changed code may need any.
void compareEntities(const Summary& before, const Slice& slice, Slice::Seeds& seeds) {
  const Summary& after = slice.summary();
  const auto nameOf = [](const Module& module, FunctionId id) {
    const Function& function = module.functions[id];
    const Class* owner = function.owner ? &module.classes[function.owner] : nullptr;
    const bool inState = owner != nullptr && function.state < owner->states.size();
    return std::tuple(owner != nullptr ? owner->name : "", inState ? owner->states[function.state].name : "",
                      function.name);
  };
  std::map<decltype(nameOf(after.module(), {})), FunctionId> byName;
  for (const FunctionId id : after.module().functions.ids()) byName.emplace(nameOf(after.module(), id), id);
  const Module& module = before.module();
  for (const FunctionId id : module.functions.ids()) {
    const Function& function = module.functions[id];
    const auto waits = [&](const Instruction& in) { return isWaitPoint(module, in); };
    if (function.kind == Function::Kind::Script || std::ranges::none_of(function.code, waits)) continue;
    const auto twin = byName.find(nameOf(module, id));
    const bool alike = twin != byName.end() && flowAlike(before, id, after, twin->second);
    if (!alike || slice.matters(twin->second)) seeds.functions.push_back(id);
    const std::vector<NodeId> kept = before.keptIn(id), now = alike ? after.keptIn(twin->second) : kept;
    for (std::size_t at = 0; at < kept.size(); ++at) {
      if (!alike || slice.needs(now[at])) seeds.values.push_back(kept[at]);
    }
  }
}

}  // namespace

CellId counterpartOf(const Summary& before, const Summary& after, const Counterparts& counterparts, CellId id) {
  const Summary::Cell& cell = before[id];
  const auto of = [&](const std::vector<u32>& targets) { return targets[cell.index]; };
  if (cell.kind == CellKind::Global && of(counterparts.globals) != kNone)
    return after.globalAt(after.module().globals[GlobalId(of(counterparts.globals))].slot);
  if (cell.kind >= CellKind::Held && cell.kind <= CellKind::Whereabouts && of(counterparts.things) != kNone)
    return after.cell(cell.kind, of(counterparts.things));
  return {};
}

std::vector<CellId> heirsOf(const Summary& before, const Summary& after, const Counterparts& counterparts, CellId id) {
  if (const CellId cell = counterpartOf(before, after, counterparts, id)) return {cell};
  const Summary::Cell& old = before[id];
  if (old.kind == CellKind::Sprite && !after.module().production) return {after.cell(CellKind::UndeclaredSprites)};
  std::vector<CellId> heirs;
  if (old.kind != CellKind::Field && old.kind < CellKind::Sprite) return heirs;
  for (const CellId cell : after.cells().ids()) {
    if (after[cell].kind == old.kind && (asciiLower(after[cell].name) == asciiLower(old.name) || counterparts.renames))
      heirs.push_back(cell);
  }
  return heirs;
}

Slice::Seeds seedsFor(const Summary& before, const Slice& after, const Counterparts& counterparts) {
  const Summary& now = after.summary();
  const auto markOf = [](const Summary::Cell& cell) {
    return cell.variable != nullptr ? cell.variable->kind : Variable::Kind::Plain;
  };
  std::set<std::pair<CellKind, Variable::Kind>> trackedKinds;
  std::map<std::pair<CellKind, std::string_view>, bool> trackedNames;
  for (const CellId id : now.cells().ids()) {
    if (after.tracks(id)) trackedKinds.emplace(now[id].kind, markOf(now[id]));
    trackedNames[{now[id].kind, now[id].name}] |= after.tracks(id);
  }
  Slice::Seeds seeds{.goesBack = now.uses(Op::GoBack)};
  compareEntities(before, after, seeds);
  const std::map<CellId, CellId> twins = compareScripts(before, after, counterparts, seeds);
  const auto matters = [&](CellId id) {
    const Summary::Cell& cell = before[id];
    if (cell.kind == CellKind::Sprite && !now.module().production)
      return after.tracks(now.cell(CellKind::UndeclaredSprites));
    if (const CellId counterpart = counterpartOf(before, now, counterparts, id)) return after.tracks(counterpart);
    if (markOf(cell) != Variable::Kind::Plain && twins.contains(id)) return after.tracks(twins.at(id));
    const auto namesake = trackedNames.find({cell.kind, cell.name});
    const bool named = markOf(cell) == Variable::Kind::Plain && !counterparts.renames && namesake != trackedNames.end();
    return named ? namesake->second : trackedKinds.contains({cell.kind, markOf(cell)});
  };
  for (const CellId id : before.cells().ids()) {
    if (matters(id)) seeds.cells.push_back(id);
  }
  for (const ScriptId id : before.module().scripts.ids()) {
    const ScriptId counterpart(counterparts.scripts[id.index]);
    if (counterpart && after.matters(now.module().scripts[counterpart].body))
      seeds.functions.push_back(before.module().scripts[id].body);
  }
  const auto isLoop = [](const Module& module, FunctionId id) {
    return module.functions[id].kind == Function::Kind::StateLoop;
  };
  bool loopsMatter = false;
  for (const FunctionId id : now.module().functions.ids()) loopsMatter |= isLoop(now.module(), id) && after.matters(id);
  for (const FunctionId id : before.module().functions.ids()) {
    if (loopsMatter && isLoop(before.module(), id)) seeds.functions.push_back(id);
  }
  return seeds;
}

}  // namespace fabula::explore
