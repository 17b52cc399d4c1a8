// Which variables an instruction reads and writes in the run that is traced.

#include <algorithm>

#include "vm/events/entities.hpp"
#include "vm/events/frames.hpp"
#include "vm/events/production.hpp"
#include "vm/explore/tracer.hpp"

namespace fabula::explore {

std::array<Slot, 3> Tracer::firstArguments(const Runtime& runtime, const Frame& frame, const Instruction& call) {
  const std::span<const u32> registers = runtime.function(frame.function).list(call.b);
  std::array<Slot, 3> arguments{};
  for (std::size_t at = 0; at < std::min(arguments.size(), registers.size()); ++at)
    arguments[at] = runtime.state.work.stack[frame.base + registers[at]];
  return arguments;
}

void Tracer::findAccesses(const Runtime& runtime, const Frame& frame, const Instruction& instruction) {
  loaded_.clear();
  stored_.clear();
  if (const CellId dictionary = !dictionaries_.empty() ? dictionaries_[node_.index] : CellId())
    return findEntry(runtime, frame, instruction, dictionary);
  const std::vector<Place>& places = runtime.function(frame.function).places;
  if (instruction.op == Op::Load) findAccesses(runtime, frame, places[instruction.b], true);
  if (instruction.op == Op::Store) findAccesses(runtime, frame, places[instruction.a], false);
  if (instruction.op == Op::Builtin)
    findAccesses(runtime, static_cast<Builtin>(instruction.a), firstArguments(runtime, frame, instruction).data());
  std::erase(loaded_, kNone);
  std::erase(stored_, kNone);
}

void Tracer::findAccesses(const Runtime& runtime, const Frame& frame, const Place& place, bool loads) {
  if (loads && !slice_.needs(node_)) return;
  std::vector<u32>& accessed = loads ? loaded_ : stored_;
  const Slot* registers = runtime.state.work.stack.data() + frame.base;
  if (place.root == Place::Root::Field) {
    if (const Entity* entity = findEntity(runtime.state, registers[place.base]))
      accessed.push_back(variables_.ofField(entity->type, place.offset));
  }
  const u32 first = place.root == Place::Root::Global ? variables_.ofGlobal(place.offset) : kNone;
  if (first == kNone) return;
  const std::span<const u32> steps = runtime.function(frame.function).list(place.steps);
  for (u32 at = 0; at < std::max(variables_.lengthAt(first), 1U); ++at) {
    if (steps.empty() || registers[steps[0]] == at) accessed.push_back(first + at);
  }
}

void Tracer::findEntry(const Runtime& runtime, const Frame& frame, const Instruction& in, CellId dictionary) {
  const State& state = runtime.state;
  const Function& function = runtime.function(frame.function);
  const Slot* registers = state.work.stack.data() + frame.base;
  const auto keyIn = [&](u32 list) {
    return variables_.ofKey(dictionary, parts_.keys.numberOf(state, dictionary, registers[function.list(list)[0]]));
  };
  if (in.op == Op::Lookup || (in.op == Op::Find && slice_.needs(node_))) loaded_ = {keyIn(in.c)};
  if (in.op == Op::Enter) loaded_ = stored_ = {keyIn(in.b)};
  if (in.op == Op::Remove) stored_ = {keyIn(in.b), keyIn(in.b) + 1};
  if (in.op != Op::Load && in.op != Op::Store) return;
  const Place& place = function.places[in.op == Op::Load ? in.b : in.a];
  if (function.list(place.steps).empty() || (in.op == Op::Load && !slice_.needs(node_))) return;
  const Slot entries = place.root == Place::Root::Global ? state.globals[place.offset] : registers[place.offset];
  const u32 key = parts_.keys.numberAt(state, dictionary, entries, registers[function.list(place.steps)[0]]);
  (in.op == Op::Load ? loaded_ : stored_) = {variables_.ofKey(dictionary, key) + 1};
}

/// Those of the state that is left and of the one that is entered are zeroed, once any `exit` has run.
void Tracer::touchStateVariables(const Runtime& runtime, const Instruction& jump) {
  const Entity* entity = findEntity(runtime.state, currentSelf(runtime));
  if (entity == nullptr) return;
  for (const u32 index : {entity->state, jump.op == Op::Goto ? jump.a : entity->previousState}) {
    if (index == kNone) continue;
    const ClassState& state = runtime.module.classes[entity->type].states[index];
    for (u32 at = 0; at < state.slotCount; ++at) touch(variables_.ofField(entity->type, state.firstSlot + at));
  }
}

u32 Tracer::ofThing(CellKind kind, Slot thing) const {
  return thing != 0 ? variables_.ofCell(summary_.cell(kind, asId<ThingId>(thing).index)) : kNone;
}

/// As `ofThing`, for what is written.
u32 Tracer::changed(CellKind kind, Slot thing) {
  const CellId cell = thing != 0 ? summary_.cell(kind, asId<ThingId>(thing).index) : CellId();
  if (cell && slice_.tracks(cell) && slice_.takesForScenery(cell)) admitChangingScenery(kind, asId<ThingId>(thing));
  return ofThing(kind, thing);
}

void Tracer::admitChangingScenery(CellKind kind, ThingId thing) {
  parts_.refinements.changingScenery.emplace(kind, summary_.module().things[thing].character);
  throw Restart();
}

void Tracer::findAccesses(const Runtime& runtime, Builtin builtin, const Slot* arguments) {
  const BuiltinInfo& info = infoOf(builtin);
  const bool positional = summary_[node_].positional;
  const u32 reads = slice_.needs(node_) || positional || builtin == Builtin::SetPlayer ? info.reads : 0;
  const auto mayWalk = [&](ThingId id) {
    return id && (runtime.state.stage.things[id].walk || parts_.lanes.walking(id) != kNone || summary_.mayPlay(id));
  };
  // To move a walker to where it is interrupts nothing, and to take an item from one who lacks it leaves it be.
  const bool mayInterrupt = positional && (builtin != Builtin::SetLocation || mayWalk(asId<ThingId>(arguments[0])));
  const u32 rewrites = mayInterrupt || !summary_[node_].loads.empty() ? info.writes : 0;
  for (const auto& [part, kind] : {std::pair(GamePart::Held, CellKind::Held),
                                   {GamePart::Hidden, CellKind::Hidden},
                                   {GamePart::Whereabouts, CellKind::Whereabouts}}) {
    if (((info.reads | info.writes) & part) == 0) continue;
    const Slot thing = arguments[part == GamePart::Held ? info.parameters.size() - 1 : 0];
    if (((reads | rewrites) & part) != 0) loaded_.push_back(ofThing(kind, thing));
    if ((info.writes & part) != 0) stored_.push_back(changed(kind, thing));
  }
  if (builtin == Builtin::SetRoom || builtin == Builtin::SetRoomAt)
    stored_.push_back(loaded_.emplace_back(ofThing(CellKind::Whereabouts, idSlot(runtime.state.stage.player))));
  if (positional && (info.wait == Wait::Walk || (info.writes & (GamePart::Hidden | GamePart::Visibility)) != 0))
    findFloors(runtime, info.wait != Wait::Walk);
  if (builtin == Builtin::WalkToObj) loaded_.push_back(ofThing(CellKind::Whereabouts, arguments[1]));
  if (((reads | info.writes) & GamePart::Visibility) == 0) return;
  std::vector<u32>& accessed = info.writes != 0 ? stored_ : loaded_;
  const std::string_view name = runtime.state.heap.text(arguments[0]);
  if (const auto thing = runtime.program.things.find(name); thing != runtime.program.things.end())
    accessed.push_back((info.writes != 0 ? changed(CellKind::Hidden, idSlot(thing->second))
                                         : ofThing(CellKind::Hidden, idSlot(thing->second))));
  if (const Program::SpriteInfo* sprite = findSprite(runtime, name)) accessed.push_back(variables_.ofSprite(*sprite));
}

/// Where time is exact, a way depends on the pieces of floor. To switch one asks in any case who walks on it.
void Tracer::findFloors(const Runtime& runtime, bool switches) {
  for (const Program::RoomInfo& room : runtime.program.rooms) {
    for (const ThingId piece : room.pieces) {
      if (!slice_.isLoose() ||
          (switches && std::ranges::count(summary_[node_].stores, summary_.cell(CellKind::Hidden, piece.index)) > 0))
        loaded_.push_back(ofThing(CellKind::Hidden, idSlot(piece)));
    }
  }
  for (const ThingId id : runtime.module.things.ids()) {
    if (!switches) return;
    touch(parts_.lanes.walking(id));
    if (runtime.state.stage.things[id].walk) loaded_.push_back(ofThing(CellKind::Whereabouts, idSlot(id)));
  }
}

}  // namespace fabula::explore
