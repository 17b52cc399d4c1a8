#pragma once

#include "vm/events/builtins.hpp"

/// The walks of things, on their rooms' floors.
namespace fabula {

/// Where it is now, on its way if it walks.
Point positionOf(const State& state, ThingId thing);
/// Throws ScriptError unless both are finite.
Point placeIn(const Slot* slots);

/// With those of its pieces that are shown.
std::vector<Polygon> walkableIn(const Runtime& runtime, RoomId room);

Micros walkDuration(const std::vector<Point>& path, double speed);
std::optional<std::string> whyNoWalk(const Runtime& runtime, ThingId walker);
/// A `walkToPos` that no code waits for.
void walkPlayer(Runtime& runtime, Point target);
void interruptWalk(Runtime& runtime, ThingId thing);
/// The room's floor has changed: whoever walks there finds the way afresh.
void rerouteWalks(Runtime& runtime, RoomId room);

/// Suspends the running code, if there is any, for a line or a walk, which is yet to be awaited.
TaskId beginEffect(const BuiltinCall& call, Micros duration);

}  // namespace fabula
