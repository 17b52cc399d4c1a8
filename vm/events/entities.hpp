#pragma once

#include "vm/events/runtime.hpp"

/// Entities: their creation, states, turns and end.
namespace fabula {

inline const Entity* findEntity(const State& state, Slot handle) {
  const Entity& entity = state.entities.rows[static_cast<u32>(handle)];
  return entity.generation == handle >> 32 ? &entity : nullptr;
}
/// For a handle that comes from outside, and may be anything.
inline const Entity* findLive(const State& state, Slot handle) {
  if (static_cast<u32>(handle) >= state.entities.rows.size()) return nullptr;
  const Entity* entity = findEntity(state, handle);
  return entity != nullptr && entity->phase != Entity::Phase::Gone ? entity : nullptr;
}
std::string_view nameOf(const State& state, const Entity& entity);

/// The first in creation order, or none.
Slot entityNamed(const Runtime& runtime, std::string_view name);
/// The live entities of a class and its subclasses, in creation order.
std::vector<Slot> entitiesOf(const Runtime& runtime, ClassId type);
/// The first so many of those, as a new array of `element`. Spends its steps.
Slot listEntities(Runtime& runtime, ClassId type, TypeId element, u64 most);
/// How many a FirstsOfClass or a ReaFirsts lists.
inline u64 listedAfter(Slot count) { return 4 * std::min<u64>(count, kNone) + 4; }
/// The live entities of exactly these classes, in creation order.
std::vector<Slot> entitiesOfExactly(const Runtime& runtime, std::span<const ClassId> types);
Slot firstOf(const Runtime& runtime, ClassId type);

/// A Fresh entity, last in creation order, with its constant first values. Nothing of it has run.
Slot createEntity(Runtime& runtime, ClassId type, std::string_view name);
/// `spawn`: creates it, puts it in the top frame's register, and starts its constructor and first `init`.
/// If `deferred`, that `init` is left to `begin`, or else runs when the code that is running has ended.
void spawn(Runtime& runtime, ClassId type, u32 target, bool deferred);
void begin(Runtime& runtime, Slot handle);
/// The parts of `spawn` and `destroy` that run no code.
Slot createSpawned(Runtime& runtime, ClassId type, bool deferred);
void removeEntity(Runtime& runtime, Slot handle);
void destroy(Runtime& runtime, Slot handle);
/// `goto`, in the top frame's `self`.
void switchState(Runtime& runtime, u32 state);
void goBack(Runtime& runtime);

/// What follows a constructor, an `init` and an `exit`.
void enterFirstState(Runtime& runtime, Slot handle, u32 instead = kNone);
void finishInit(Runtime& runtime, Slot handle);
void finishExit(Runtime& runtime, Slot handle, u32 nextState);

void beginTurns(Runtime& runtime);
/// Starts the next turn of this frame that runs any code. False if none is left.
bool takeTurn(Runtime& runtime);

}  // namespace fabula
