#include "vm/events/stage.hpp"

#include <fmt/core.h>

#include "vm/bytecode/speech.hpp"
#include "vm/events/builtins.hpp"
#include "vm/events/queue.hpp"
#include "vm/events/scripts.hpp"
#include "vm/events/waits.hpp"

namespace fabula {
namespace {

ThingId thingIn(Slot slot) {
  if (slot == 0) throw ScriptError("there is no thing here: the sentence that started this script had no such object");
  return asId<ThingId>(slot);
}

RoomId roomIn(Slot slot) {
  if (slot == 0) throw ScriptError("there is no room here");
  return asId<RoomId>(slot);
}

Point placeIn(const Slot* slots) {
  const Point point = asPoint(slots);
  if (!std::isfinite(point.x) || !std::isfinite(point.y)) {
    throw ScriptError(fmt::format("{} is no place to be", toText(Value::ofPoint(point))));
  }
  return point;
}

double lengthOf(const std::vector<Point>& path) {
  double total = 0;
  for (std::size_t i = 1; i < path.size(); ++i) total += distance(path[i - 1], path[i]);
  return total;
}

void interruptWalk(Runtime& runtime, ThingId thing) {
  const TaskId walk = runtime.state.stage.things[thing].walk;
  if (!walk) return;
  if (runtime.state.tasks.rows[walk].script) {
    interrupt(runtime, walk);
  } else {
    endWait(runtime, walk);  // Only a script has a branch to drop: state code goes on.
  }
}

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
  if (runtime.module.player) relocate(runtime, runtime.module.player, room);
}

/// Suspends the running code, if there is any, for a line or a walk, which is yet to be awaited.
TaskId beginEffect(const BuiltinCall& call, Micros duration) {
  Runtime& runtime = call.runtime;
  const ThingId thing = thingIn(call.arguments[0]);
  std::vector<Value> values;
  if (runtime.options.trace != Options::Trace::Nothing || runtime.options.offerRequests) values = call.values();
  const TaskId id = call.state.work.activations.empty() ? newTask(runtime) : suspend(runtime, call.info.wait);
  if (!id) return id;
  Task& task = runtime.state.tasks.rows[id];
  task.wait = call.info.wait;
  task.thing = thing;
  task.began = runtime.state.now;
  task.due = later(task.began, duration);
  task.arguments = std::move(values);
  return id;
}

void say(const BuiltinCall& call, Micros duration) {
  if (const TaskId id = beginEffect(call, duration)) awaitEffect(call.runtime, id, call.info.name);
}

std::vector<Point> findWay(Runtime& runtime, const Floor& floor, Point from, Point to) {
  constexpr u64 kSidesInStep = 16;
  u64 spent = 0;
  const auto spendUpTo = [&](u64 sides) {
    runtime.spend(sides / kSidesInStep - spent);
    spent = sides / kSidesInStep;
  };
  const auto check = [&](u64 sides) {
    spendUpTo(sides);
    runtime.checkSteps();
    runtime.host->working();
  };
  // By reference, so that no walk allocates for it.
  Effort effort(std::cref(check));
  std::vector<Point> way = floor.path(from, to, effort);
  spendUpTo(effort.total());
  return way;
}

void walk(const BuiltinCall& call, Point target) {
  Runtime& runtime = call.runtime;
  const ThingId walker = thingIn(call.arguments[0]);
  const Thing& declared = runtime.module.things[walker];
  ThingState& state = runtime.state.stage.things[walker];
  if (const std::optional<std::string> why = whyNoWalk(runtime, walker)) throw ScriptError(*why);
  runtime.checkSteps();
  interruptWalk(runtime, walker);
  std::vector<Point> path = findWay(runtime, runtime.program.rooms[state.room].floor, state.position, target);
  const TaskId id = beginEffect(call, walkDuration(path, declared.speed));
  if (!id) return;
  runtime.state.tasks.rows[id].path = std::move(path);
  state.walk = id;
  awaitEffect(runtime, id, call.info.name);
}

ThingState& firstThing(const BuiltinCall& call) { return call.state.stage.things[thingIn(call.arguments[0])]; }

const std::string& descriptionOf(const auto& declared) {
  return declared.description.empty() ? declared.name : declared.description;
}

Nouns currentNouns(const State& state) {
  const Activation& outermost = state.work.activations.front();
  if (outermost.kind == Activation::Kind::Script) return state.tasks.rows[TaskId(outermost.detail)].nouns;
  return state.work.triggering.testing ? state.work.triggering.nouns : Nouns{};
}

}  // namespace

Point positionOf(const State& state, ThingId thing) {
  const ThingState& walker = state.stage.things[thing];
  if (!walker.walk) return walker.position;
  const Task& task = state.tasks.rows[walker.walk];
  if (state.now >= task.due) return task.path.back();
  const double share = static_cast<double>(state.now - task.began) / static_cast<double>(task.due - task.began);
  double left = lengthOf(task.path) * share;
  for (std::size_t i = 1; i < task.path.size(); ++i) {
    const Point leg = task.path[i] - task.path[i - 1];
    const double size = length(leg);
    if (left < size) return task.path[i - 1] + Point{leg.x * left / size, leg.y * left / size};
    left -= size;
  }
  return task.path.back();
}

Micros walkDuration(const std::vector<Point>& path, double speed) {
  // The allowance keeps a rounding error in the length from costing a whole millisecond.
  return toDuration(std::ceil(lengthOf(path) * 1000 / speed - 1e-7) * 1000);
}

std::optional<std::string> whyNoWalk(const Runtime& runtime, ThingId walker) {
  const Thing& declared = runtime.module.things[walker];
  const bool placed = static_cast<bool>(runtime.state.stage.things[walker].room);
  if (placed && declared.speed > 0) return std::nullopt;
  return fmt::format("{} can't walk, since it {}", declared.name, placed ? "has no speed" : "is in no room");
}

void walkPlayer(Runtime& runtime, Point target) {
  const std::array arguments{idSlot(runtime.module.player), realSlot(target.x), realSlot(target.y)};
  callBuiltin(runtime, Builtin::WalkToPos, arguments.data(), nullptr);
}

bool isHere(const State& state, ThingId thing) {
  const ThingState& found = state.stage.things[thing];
  return !found.hidden && found.room && found.room == state.stage.room;
}

void primitives::SetDirection(const BuiltinCall& call) {
  firstThing(call).direction = static_cast<u8>(call.integer(1));
}
void primitives::ShowThing(const BuiltinCall& call) { firstThing(call).hidden = false; }
void primitives::HideThing(const BuiltinCall& call) { firstThing(call).hidden = true; }
void primitives::InventoryRemove(const BuiltinCall& call) { firstThing(call).held = false; }
void primitives::SetRoom(const BuiltinCall& call) { changeRoom(call.runtime, roomIn(call.arguments[0])); }
void primitives::SayLine(const BuiltinCall& call) { say(call, kLineDuration); }
void primitives::SayLineFor(const BuiltinCall& call) { say(call, toDuration(call.real(2) * 1000)); }
void primitives::WalkToPos(const BuiltinCall& call) { walk(call, placeIn(call.arguments + 1)); }
void primitives::Has(const BuiltinCall& call) { call.give(call.arguments[0] != 0 && firstThing(call).held); }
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
  if (!call.runtime.module.player) throw ScriptError("there is no player to turn");
  call.state.stage.things[call.runtime.module.player].direction = static_cast<u8>(call.integer(0));
}

void primitives::InventoryAdd(const BuiltinCall& call) {
  const Thing& declared = call.runtime.module.things[thingIn(call.arguments[0])];
  if (!declared.item)
    throw ScriptError(fmt::format("{} can't be in the inventory, since it is no item", declared.name));
  firstThing(call).held = true;
}

void primitives::SetRoomAt(const BuiltinCall& call) {
  SetRoom(call);
  if (const ThingId player = call.runtime.module.player) place(call.runtime, player, placeIn(call.arguments + 1));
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

void primitives::WalkToObj(const BuiltinCall& call) {
  const ThingId walker = thingIn(call.arguments[0]), other = thingIn(call.arguments[1]);
  if (call.state.stage.things[other].room != firstThing(call).room) return interruptWalk(call.runtime, walker);
  const Thing& declared = call.runtime.module.things[other];
  const Point there = positionOf(call.state, other);
  // A walkspot goes along with its thing.
  walk(call, declared.walkspot ? *declared.walkspot + (there - declared.position) : there);
}

void primitives::Description(const BuiltinCall& call) {
  call.give(descriptionOf(call.runtime.module.things[thingIn(call.arguments[0])]));
}
void primitives::RoomDescription(const BuiltinCall& call) {
  call.give(descriptionOf(call.runtime.module.rooms[roomIn(call.arguments[0])]));
}

}  // namespace fabula
