#include "vm/events/walks.hpp"

#include <fmt/core.h>

#include "vm/events/scripts.hpp"
#include "vm/events/stage.hpp"
#include "vm/events/waits.hpp"

namespace fabula {
namespace {

double lengthOf(const std::vector<Point>& path) {
  double total = 0;
  for (std::size_t i = 1; i < path.size(); ++i) total += distance(path[i - 1], path[i]);
  return total;
}

std::vector<ThingId> shownPieces(const Runtime& runtime, RoomId room) {
  std::vector<ThingId> pieces = runtime.program.rooms[room].pieces;
  std::erase_if(pieces, [&](ThingId piece) { return runtime.state.stage.things[piece].hidden; });
  return pieces;
}

/// Null if all of it is pieces, and they are hidden.
const Floor* floorOf(Runtime& runtime, RoomId room) {
  constexpr std::size_t kMostKept = 64;
  const Program::RoomInfo& info = runtime.program.rooms[room];
  if (info.pieces.empty()) return &info.floor;
  Room pieced{.walkable = walkableIn(runtime, room), .holes = runtime.module.rooms[room].holes};
  // Its geometry may have to be worked out, and the count of steps mustn't depend on what was kept.
  runtime.spend(info.pieces.size());
  for (const auto* polygons : {&pieced.walkable, &pieced.holes}) {
    for (const Polygon& polygon : *polygons) runtime.spend(8 * polygon.size());
  }
  const std::vector<ThingId> shown = shownPieces(runtime, room);
  if (shown.empty()) return pieced.walkable.empty() ? nullptr : &info.floor;
  if (runtime.piecedFloors.size() == kMostKept) runtime.piecedFloors.clear();
  return &runtime.piecedFloors.try_emplace(shown, pieced).first->second;
}

std::vector<Point> findWay(Runtime& runtime, RoomId room, Point from, Point to) {
  const Floor* floor = floorOf(runtime, room);
  if (floor == nullptr) return {from};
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
  std::vector<Point> way = floor->path(from, to, effort);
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
  std::vector<Point> path = findWay(runtime, state.room, state.position, target);
  const TaskId id = beginEffect(call, walkDuration(path, declared.speed));
  if (!id) return;
  runtime.state.tasks.rows[id].path = std::move(path);
  runtime.state.tasks.rows[id].aim = target;
  state.walk = id;
  awaitEffect(runtime, id, call.info.name);
}

void reroute(Runtime& runtime, ThingId walker) {
  ThingState& state = runtime.state.stage.things[walker];
  const TaskId id = state.walk;
  Task& task = runtime.state.tasks.rows[id];
  std::vector<Point> path = findWay(runtime, state.room, positionOf(runtime.state, walker), task.aim);
  std::vector<Value> arguments = std::move(task.arguments);
  clearWait(runtime, id);
  task.wait = Wait::Walk;
  task.began = runtime.state.now;
  task.due = later(task.began, walkDuration(path, runtime.module.things[walker].speed));
  task.path = std::move(path);
  task.arguments = std::move(arguments);
  state.walk = id;
  awaitEffect(runtime, id, infoOf(task.arguments.size() == 2 ? Builtin::WalkToObj : Builtin::WalkToPos).name);
}

}  // namespace

Point placeIn(const Slot* slots) {
  const Point point = asPoint(slots);
  if (!std::isfinite(point.x) || !std::isfinite(point.y)) {
    throw ScriptError(fmt::format("{} is no place to be", toText(Value::ofPoint(point))));
  }
  return point;
}

std::vector<Polygon> walkableIn(const Runtime& runtime, RoomId room) {
  std::vector<Polygon> polygons = runtime.module.rooms[room].walkable;
  for (const ThingId piece : shownPieces(runtime, room)) polygons.push_back(runtime.module.things[piece].floor);
  return polygons;
}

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
  const std::array arguments{idSlot(runtime.state.stage.player), realSlot(target.x), realSlot(target.y)};
  callBuiltin(runtime, Builtin::WalkToPos, arguments.data(), nullptr);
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

void rerouteWalks(Runtime& runtime, RoomId room) {
  const Stage& stage = runtime.state.stage;
  runtime.checkSteps();
  runtime.spend(stage.things.size() / 16);
  for (const ThingId id : stage.things.ids()) {
    if (stage.things[id].walk && stage.things[id].room == room) reroute(runtime, id);
  }
}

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
  if (call.shown != nullptr && !call.shown->fillings.items.empty())
    task.arguments.push_back(std::move(call.shown->fillings));
  return id;
}

void primitives::WalkToPos(const BuiltinCall& call) { walk(call, placeIn(call.arguments + 1)); }

void primitives::WalkToObj(const BuiltinCall& call) {
  const ThingId walker = thingIn(call.arguments[0]), other = thingIn(call.arguments[1]);
  if (call.state.stage.things[other].room != call.state.stage.things[walker].room)
    return interruptWalk(call.runtime, walker);
  const Thing& declared = call.runtime.module.things[other];
  const Point there = positionOf(call.state, other);
  // A walkspot goes along with its thing.
  walk(call, declared.walkspot ? *declared.walkspot + (there - declared.position) : there);
}

}  // namespace fabula
