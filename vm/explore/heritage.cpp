#include "vm/explore/heritage.hpp"

#include <algorithm>

#include "vm/events/values.hpp"
#include "vm/explore/variables.hpp"
#include "vm/internals/internals.hpp"
#include "vm/save/save.hpp"
#include "vm/support/text.hpp"

namespace fabula::explore {
namespace {

void noteValues(const Runtime& runtime, Summary::Foreign& foreign) {
  const Module& module = runtime.module;
  const State& state = runtime.state;
  const auto note = [&](const Variable& variable, const Slot* slots) {
    const Value value = toValue(runtime, variable.type, slots + variable.slot);
    if (!Summary::isSmall(value)) foreign.large.insert(&variable);
    if (value.items.size() != variable.initial.items.size()) foreign.resized.insert(&variable);
  };
  for (const Variable& global : module.globals) note(global, state.globals.data());
  for (const u32 row : state.entities.order) {
    const Entity& entity = state.entities.rows[row];
    if (row == 0) continue;
    for (const Variable& field : module.classes[entity.type].variables)
      note(field, state.heap.arena().data() + entity.fields);
  }
  for (const ClassId id : module.classes.ids()) {
    if (module.classes[id].kind == Class::Kind::Single && state.entities.classes[id].first == 0)
      foreign.destroyed.insert(id);
  }
  if (state.stage.player && state.stage.player != module.player) foreign.players.insert(state.stage.player);
  for (const Task& task : state.tasks.rows) {
    for (const Frame& frame : task.entity != 0 ? std::span(task.frames) : std::span<const Frame>()) {
      const std::vector<TypeId>& types = module.functions[frame.function].registers;
      for (u32 reg = 0; reg < types.size(); ++reg) {
        if (types[reg] == kInt || types[reg] == kReal)
          foreign.largeFrames |= !Summary::isSmall(toValue(runtime, types[reg], &task.slots[frame.base + reg]));
      }
    }
  }
  for (const ScriptId id : module.scripts.ids()) {
    if (!state.tasks.runs[id]) continue;
    const Nouns& nouns = state.tasks.rows[state.tasks.runs[id]].nouns;
    foreign.nouns[module.scripts[id].body] = nouns[1] ? 2 : nouns[0] ? 1 : 0;
  }
  // A script that has been run by another has that one's nouns.
  for (const Task& task : state.tasks.rows) {
    if (!task.script || !task.function || !state.tasks.runs[task.script]) continue;
    const u8 nouns = foreign.nouns.at(module.scripts[task.script].body);
    u8& known = foreign.nouns.try_emplace(task.function, nouns).first->second;
    known = std::min(known, nouns);
  }
}

void noteValues(const Summary& before, const Module& after, const Counterparts& counterparts,
                Summary::Foreign& foreign) {
  for (const Summary::Cell& cell : before.cells()) {
    if (cell.kind == CellKind::Global && counterparts.globals[cell.index] != kNone) {
      const Variable& heir = after.globals[GlobalId(counterparts.globals[cell.index])];
      if (cell.large) foreign.large.insert(&heir);
      if (!isFixedArray(before, cell) || cell.variable->initial.items.size() != heir.initial.items.size())
        foreign.resized.insert(&heir);
    }
    const bool isLocal = cell.kind == CellKind::Global && cell.variable->kind == Variable::Kind::Local;
    if (!cell.large || (cell.kind != CellKind::Field && !isLocal)) continue;
    const auto inherit = [&](const Variable& one) {
      if (counterparts.renames || asciiLower(one.name) == asciiLower(cell.name)) foreign.large.insert(&one);
    };
    for (const Class& type : after.classes) {
      if (!isLocal) std::ranges::for_each(type.variables, inherit);
    }
    for (const Variable& global : after.globals) {
      if (isLocal && global.kind == Variable::Kind::Local) inherit(global);
    }
  }
  for (const FunctionId id : before.module().functions.ids())
    foreign.largeFrames |= std::ranges::any_of(before.keptIn(id), [&](NodeId value) { return before[value].large; });
  for (const ThingId player : before.players()) {
    if (const ThingId heir(counterparts.things[player.index]); heir && heir != after.player)
      foreign.players.insert(heir);
  }
  for (const ClassId id : before.module().classes.ids()) {
    const Class& old = before.module().classes[id];
    if (old.kind != Class::Kind::Single || isPermanent(before, id)) continue;
    for (const ClassId heir : after.classes.ids()) {
      if (counterparts.renames || asciiLower(after.classes[heir].name) == asciiLower(old.name))
        foreign.destroyed.insert(heir);
    }
  }
  for (const ScriptId id : before.module().scripts.ids()) {
    if (const ScriptId heir(counterparts.scripts[id.index]); heir)
      foreign.nouns[after.scripts[heir].body] = before.nounsOf(before.module().scripts[id].body);
  }
}

}  // namespace

Heritage heritageOf(const std::shared_ptr<const Game>& game, const State& saved) {
  Heritage heritage;
  Host nobody;
  Machine machine(game, nobody, {.optimize = false});
  machine.restore(saved);
  noteValues(Internals::of(machine), heritage.values);
  for (const ThingId id : saved.stage.things.ids()) {
    const ThingState& thing = saved.stage.things[id];
    if (thing.position != game->module().things[id].position) heritage.places.points.emplace_back(id, thing.position);
    if (!thing.walk) continue;
    for (const Point point : saved.tasks.rows[thing.walk].path) heritage.places.points.emplace_back(id, point);
  }
  return heritage;
}

Heritage heritageOf(const Summary& before, const WalkBounds& walks, const Module& after) {
  const Counterparts counterparts = findCounterparts(before.module(), after);
  Heritage heritage;
  noteValues(before, after, counterparts, heritage.values);
  for (const ThingId id : before.module().things.ids()) {
    const Thing& old = before.module().things[id];
    const ThingId heir(counterparts.things[id.index]);
    if (!heir) continue;
    if (old.position != after.things[heir].position) heritage.places.points.emplace_back(heir, old.position);
    if (!walks.isMovedByName(id) && !(walks.movesUnnamed() && old.item)) continue;
    for (const Point corner : walks.corners()) heritage.places.points.emplace_back(heir, corner);
    if (walks.mayStray(id)) heritage.places.strays.push_back(heir);
  }
  return heritage;
}

}  // namespace fabula::explore
