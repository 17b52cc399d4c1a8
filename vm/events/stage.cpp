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
TaskId beginEffect(Runtime& runtime, Wait wait, Builtin builtin, const Slot* arguments, Micros duration) {
  std::vector<Value> values;
  if (runtime.options.trace != Options::Trace::Nothing || runtime.options.offerRequests) {
    values = argumentValues(runtime, builtin, arguments);
  }
  const TaskId id = runtime.state.work.activations.empty() ? newTask(runtime) : suspend(runtime, wait);
  if (!id) return id;
  Task& task = runtime.state.tasks.rows[id];
  task.wait = wait;
  task.thing = asId<ThingId>(arguments[0]);
  task.began = runtime.state.now;
  task.due = later(task.began, duration);
  task.arguments = std::move(values);
  return id;
}

void say(Runtime& runtime, Builtin builtin, const Slot* arguments, Micros duration) {
  thingIn(arguments[0]);
  if (const TaskId id = beginEffect(runtime, Wait::Line, builtin, arguments, duration)) {
    awaitEffect(runtime, id, infoOf(builtin).name);
  }
}

void walk(Runtime& runtime, Builtin builtin, const Slot* arguments, Point target) {
  const ThingId walker = thingIn(arguments[0]);
  const Thing& declared = runtime.module.things[walker];
  ThingState& state = runtime.state.stage.things[walker];
  if (const std::optional<std::string> why = whyNoWalk(runtime, walker)) throw ScriptError(*why);
  runtime.checkSteps();
  interruptWalk(runtime, walker);
  u64 sidesTested = 0;
  std::vector<Point> path = runtime.program.rooms[state.room].floor.path(state.position, target, &sidesTested);
  runtime.spend(sidesTested / 16);
  // The allowance keeps a rounding error in the length from costing a whole millisecond.
  const double milliseconds = std::ceil(lengthOf(path) * 1000 / declared.speed - 1e-7);
  const TaskId id = beginEffect(runtime, Wait::Walk, builtin, arguments, toDuration(milliseconds * 1000));
  if (!id) return;
  runtime.state.tasks.rows[id].path = std::move(path);
  state.walk = id;
  awaitEffect(runtime, id, infoOf(builtin).name);
}

void walkToThing(Runtime& runtime, const Slot* arguments) {
  const ThingId walker = thingIn(arguments[0]), other = thingIn(arguments[1]);
  const Stage& stage = runtime.state.stage;
  if (stage.things[other].room != stage.things[walker].room) return interruptWalk(runtime, walker);
  const Thing& declared = runtime.module.things[other];
  Point target = positionOf(runtime.state, other);
  // A walkspot goes along with its thing.
  if (declared.walkspot) target = *declared.walkspot + (target - declared.position);
  walk(runtime, Builtin::WalkToObj, arguments, target);
}

void hold(Runtime& runtime, ThingId thing, bool held) {
  if (held && !runtime.module.things[thing].item) {
    throw ScriptError(
        fmt::format("{} can't be in the inventory, since it is no item", runtime.module.things[thing].name));
  }
  runtime.state.stage.things[thing].held = held;
}

template <class Declared>
Slot describe(Runtime& runtime, const Declared& declared) {
  return runtime.state.heap.makeString(declared.description.empty() ? declared.name : declared.description);
}

void animate(Runtime& runtime, ThingId thing, std::string_view animation) {
  if (animation.empty()) {
    runtime.state.stage.animations.erase(thing);
  } else {
    runtime.state.stage.animations[thing] = animation;
  }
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

bool callStageBuiltin(Runtime& runtime, Builtin builtin, const Slot* arguments, Slot* result) {
  Stage& stage = runtime.state.stage;
  const Module& module = runtime.module;
  const auto first = [&]() -> ThingState& { return stage.things[thingIn(arguments[0])]; };
  switch (builtin) {
    using enum Builtin;
    case SetPosition: place(runtime, thingIn(arguments[0]), placeIn(arguments + 1)); break;
    case SetDirection: first().direction = static_cast<u8>(arguments[1]); break;
    case TurnPlayer:
      if (!module.player) throw ScriptError("there is no player to turn");
      stage.things[module.player].direction = static_cast<u8>(arguments[0]);
      break;
    case ShowThing: first().hidden = false; break;
    case HideThing: first().hidden = true; break;
    case InventoryAdd: hold(runtime, thingIn(arguments[0]), true); break;
    case InventoryRemove: hold(runtime, thingIn(arguments[0]), false); break;
    case SetRoom: changeRoom(runtime, roomIn(arguments[0])); break;
    case SetRoomAt:
      changeRoom(runtime, roomIn(arguments[0]));
      if (module.player) place(runtime, module.player, placeIn(arguments + 1));
      break;
    case SetLocation: relocate(runtime, thingIn(arguments[0]), roomIn(arguments[1])); break;
    case SetAnimation: animate(runtime, thingIn(arguments[0]), runtime.state.heap.text(arguments[1])); break;
    case SayLine: say(runtime, builtin, arguments, kLineDuration); break;
    case SayLineFor: say(runtime, builtin, arguments, toDuration(asReal(arguments[2]) * 1000)); break;
    case WalkToPos: walk(runtime, builtin, arguments, placeIn(arguments + 1)); break;
    case WalkToObj: walkToThing(runtime, arguments); break;
    case Has: *result = arguments[0] != 0 && first().held; break;
    case Visible: *result = arguments[0] != 0 && !first().hidden; break;
    case Description: *result = describe(runtime, module.things[thingIn(arguments[0])]); break;
    case RoomDescription: *result = describe(runtime, module.rooms[roomIn(arguments[0])]); break;
    case RoomOf: *result = idSlot(first().room); break;
    case CurrentRoom: *result = idSlot(stage.room); break;
    case Noun1: *result = idSlot(currentNouns(runtime.state)[0]); break;
    case Noun2: *result = idSlot(currentNouns(runtime.state)[1]); break;
    case ThingPosition: storePoint(result, positionOf(runtime.state, thingIn(arguments[0]))); break;
    default: return false;
  }
  return true;
}

}  // namespace fabula
