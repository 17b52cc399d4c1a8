#pragma once

#include "vm/events/runtime.hpp"

/// Rooms, things and who carries them.
namespace fabula {

/// Throw ScriptError for none.
ThingId thingIn(Slot slot);
RoomId roomIn(Slot slot);

/// Visible in the current room.
bool isHere(const State& state, ThingId thing);
/// By the player.
inline bool isHeld(const State& state, ThingId id) { return state.stage.things[id].holder == state.stage.player; }
/// Whether a sentence can name it.
inline bool isInReach(const Module& module, const State& state, ThingId id) {
  return isHeld(state, id) || (isHere(state, id) && (!module.things[id].scenery || id == state.stage.player));
}

void setHidden(Runtime& runtime, ThingId thing, bool hidden);

/// What the descriptions that have been set count against the limit of memory.
u64 bytesOf(const Stage& stage);

}  // namespace fabula
