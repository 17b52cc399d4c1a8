#pragma once

#include "vm/bytecode/builtins.hpp"
#include "vm/events/runtime.hpp"

/// Rooms, things and their walks.
namespace fabula {

/// Where it is now, on its way if it walks.
Point positionOf(const State& state, ThingId thing);

/// In the inventory, or visible in the current room.
bool isInReach(const State& state, ThingId thing);

/// The adventure language's built-ins that name a thing or a room. False for any other.
bool callStageBuiltin(Runtime& runtime, Builtin builtin, const Slot* arguments, Slot* result);

}  // namespace fabula
