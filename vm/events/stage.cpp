#include "vm/events/stage.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "vm/bytecode/speech.hpp"
#include "vm/events/builtins.hpp"
#include "vm/events/lines.hpp"
#include "vm/events/queue.hpp"
#include "vm/events/waits.hpp"
#include "vm/events/walks.hpp"

namespace fabula {
namespace {

void place(Runtime& runtime, ThingId thing, Point position) {
  interruptWalk(runtime, thing);
  runtime.state.stage.things[thing].position = position;
}

void relocate(Runtime& runtime, ThingId thing, RoomId room) {
  if (runtime.state.stage.things[thing].room == room) return;
  interruptWalk(runtime, thing);
  runtime.state.stage.things[thing].room = room;
}

void changeRoom(Runtime& runtime, RoomId room) {
  Stage& stage = runtime.state.stage;
  if (stage.room) queueRoomChange(runtime, QueueEntry::Leave, stage.room);
  queueRoomChange(runtime, QueueEntry::Enter, room);
  stage.room = room;
  if (stage.player) relocate(runtime, stage.player, room);
}

void say(const BuiltinCall& call, Micros duration) {
  if (const TaskId id = beginEffect(call, duration)) awaitEffect(call.runtime, id, call.info.name);
}

ThingState& firstThing(const BuiltinCall& call) { return call.state.stage.things[thingIn(call.arguments[0])]; }

ThingId characterIn(const BuiltinCall& call, std::string_view deed) {
  const ThingId id = thingIn(call.arguments[0]);
  const Thing& declared = call.runtime.module.things[id];
  if (!declared.character) throw ScriptError(fmt::format("{} can't {}, since it is no character", declared.name, deed));
  return id;
}

bool walksToExit(const Runtime& runtime, ThingId thing) {
  const TaskId walk = runtime.state.stage.things[thing].walk;
  const ScriptId script = walk ? runtime.state.tasks.rows[walk].script : ScriptId();
  return script && std::ranges::any_of(runtime.module.scripts[script].triggers, &Trigger::exit);
}

void give(const BuiltinCall& call, ThingId holder, Slot item) {
  const Thing& declared = call.runtime.module.things[thingIn(item)];
  if (!declared.item)
    throw ScriptError(fmt::format("{} can't be in the inventory, since it is no item", declared.name));
  call.state.stage.things[thingIn(item)].holder = holder;
}

void takeAway(const BuiltinCall& call, ThingId holder, Slot item) {
  ThingState& thing = call.state.stage.things[thingIn(item)];
  if (thing.holder == holder) thing.holder.reset();
}

constexpr u64 kDescriptionBytes = 96;

template <class Key>
void redescribe(const BuiltinCall& call, std::map<Key, Description>& texts, Key key) {
  Description given{std::string(call.text(1)), call.shown != nullptr ? *call.shown : ShownLine()};
  if (!call.runtime.localizer.isSource())
    given.text = wordsOf(call.runtime, given.shown, call.runtime.program.source).value_or(given.text);
  Arena& arena = call.state.heap.arena();
  arena.charge(kDescriptionBytes + given.text.size());
  if (const auto old = texts.find(key); old != texts.end()) arena.refund(kDescriptionBytes + old->second.text.size());
  texts[key] = std::move(given);
}

Nouns currentNouns(const State& state) {
  const Activation& outermost = state.work.activations.front();
  if (outermost.kind == Activation::Kind::Script) return state.tasks.rows[TaskId(outermost.detail)].nouns;
  return state.work.triggering.testing ? state.work.triggering.nouns : Nouns{};
}

}  // namespace

ThingId thingIn(Slot slot) {
  if (slot == 0) throw ScriptError("there is no thing here: the sentence that started this script had no such object");
  return asId<ThingId>(slot);
}

RoomId roomIn(Slot slot) {
  if (slot == 0) throw ScriptError("there is no room here");
  return asId<RoomId>(slot);
}

bool isHere(const State& state, ThingId thing) {
  const ThingState& found = state.stage.things[thing];
  return !found.hidden && found.room && found.room == state.stage.room;
}

void setHidden(Runtime& runtime, ThingId thing, bool hidden) {
  if (std::exchange(runtime.state.stage.things[thing].hidden, hidden) == hidden) return;
  if (const RoomId room = runtime.module.things[thing].floorOf) rerouteWalks(runtime, room);
}

u64 bytesOf(const Stage& stage) {
  u64 bytes = 0;
  for (const auto& [thing, set] : stage.descriptions) bytes += kDescriptionBytes + set.text.size();
  for (const auto& [room, set] : stage.roomDescriptions) bytes += kDescriptionBytes + set.text.size();
  return bytes;
}

void primitives::SetDirection(const BuiltinCall& call) {
  firstThing(call).direction = static_cast<u8>(call.integer(1));
}
void primitives::ShowThing(const BuiltinCall& call) { setHidden(call.runtime, thingIn(call.arguments[0]), false); }
void primitives::HideThing(const BuiltinCall& call) { setHidden(call.runtime, thingIn(call.arguments[0]), true); }
void primitives::SetRoom(const BuiltinCall& call) { changeRoom(call.runtime, roomIn(call.arguments[0])); }
void primitives::SayLine(const BuiltinCall& call) { say(call, kLineDuration); }
void primitives::SayLineFor(const BuiltinCall& call) { say(call, toDuration(call.real(2) * 1000)); }
void primitives::CurrentPlayer(const BuiltinCall& call) { call.give(idSlot(call.state.stage.player)); }
void primitives::Visible(const BuiltinCall& call) { call.give(call.arguments[0] != 0 && !firstThing(call).hidden); }
void primitives::RoomOf(const BuiltinCall& call) { call.give(idSlot(firstThing(call).room)); }
void primitives::CurrentRoom(const BuiltinCall& call) { call.give(idSlot(call.state.stage.room)); }
void primitives::Noun1(const BuiltinCall& call) { call.give(idSlot(currentNouns(call.state)[0])); }
void primitives::Noun2(const BuiltinCall& call) { call.give(idSlot(currentNouns(call.state)[1])); }
void primitives::ThingPosition(const BuiltinCall& call) {
  call.give(positionOf(call.state, thingIn(call.arguments[0])));
}

void primitives::SetPosition(const BuiltinCall& call) {
  const Point position = placeIn(call.arguments + 1);
  place(call.runtime, thingIn(call.arguments[0]), position);
}

void primitives::TurnPlayer(const BuiltinCall& call) {
  if (!call.state.stage.player) throw ScriptError("there is no player to turn");
  call.state.stage.things[call.state.stage.player].direction = static_cast<u8>(call.integer(0));
}

void primitives::SetPlayer(const BuiltinCall& call) {
  Stage& stage = call.state.stage;
  if (!stage.player) throw ScriptError("there is no player to hand control over");
  const ThingId former = std::exchange(stage.player, characterIn(call, "be the player"));
  // The exit would go on to move the new player.
  if (former != stage.player && walksToExit(call.runtime, former)) interruptWalk(call.runtime, former);
  if (const RoomId room = firstThing(call).room; room && room != stage.room) changeRoom(call.runtime, room);
}

void primitives::InventoryAdd(const BuiltinCall& call) { give(call, call.state.stage.player, call.arguments[0]); }
void primitives::InventoryAddTo(const BuiltinCall& call) {
  give(call, characterIn(call, "carry anything"), call.arguments[1]);
}
void primitives::InventoryRemove(const BuiltinCall& call) {
  takeAway(call, call.state.stage.player, call.arguments[0]);
}
void primitives::InventoryRemoveFrom(const BuiltinCall& call) {
  takeAway(call, thingIn(call.arguments[0]), call.arguments[1]);
}
void primitives::Has(const BuiltinCall& call) {
  call.give(call.arguments[0] != 0 && firstThing(call).holder == call.state.stage.player);
}
void primitives::Carries(const BuiltinCall& call) {
  const ThingId who = asId<ThingId>(call.arguments[0]), item = asId<ThingId>(call.arguments[1]);
  call.give(who && item && call.state.stage.things[item].holder == who);
}

void primitives::SetRoomAt(const BuiltinCall& call) {
  SetRoom(call);
  if (const ThingId player = call.state.stage.player) place(call.runtime, player, placeIn(call.arguments + 1));
}

void primitives::SetLocation(const BuiltinCall& call) {
  const RoomId room = roomIn(call.arguments[1]);
  relocate(call.runtime, thingIn(call.arguments[0]), room);
}

void primitives::SetAnimation(const BuiltinCall& call) {
  const ThingId thing = thingIn(call.arguments[0]);
  call.state.stage.animations.erase(thing);
  if (!call.text(1).empty()) call.state.stage.animations.emplace(thing, call.text(1));
}

void primitives::Description(const BuiltinCall& call) {
  call.give(descriptionOf(call.runtime, thingIn(call.arguments[0])));
}
void primitives::RoomDescription(const BuiltinCall& call) {
  call.give(descriptionOf(call.runtime, roomIn(call.arguments[0])));
}
void primitives::SetDescription(const BuiltinCall& call) {
  redescribe(call, call.state.stage.descriptions, thingIn(call.arguments[0]));
}
void primitives::SetRoomDescription(const BuiltinCall& call) {
  redescribe(call, call.state.stage.roomDescriptions, roomIn(call.arguments[0]));
}

}  // namespace fabula
