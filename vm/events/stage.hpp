#pragma once

#include "vm/events/runtime.hpp"

/// Rooms, things and their walks.
namespace fabula {

/// Where it is now, on its way if it walks.
Point positionOf(const State& state, ThingId thing);

Micros walkDuration(const std::vector<Point>& path, double speed);
std::optional<std::string> whyNoWalk(const Runtime& runtime, ThingId walker);
/// A `walkToPos` that no code waits for.
void walkPlayer(Runtime& runtime, Point target);

/// Visible in the current room.
bool isHere(const State& state, ThingId thing);
inline bool isInReach(const State& state, ThingId id) { return state.stage.things[id].held || isHere(state, id); }

}  // namespace fabula
