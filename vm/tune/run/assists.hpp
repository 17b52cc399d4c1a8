#pragma once

#include <utility>

#include "vm/events/places.hpp"
#include "vm/heap/quick.hpp"
#include "vm/tune/run/context.hpp"

/// What the files that define `assist` share.
namespace fabula::tune {

/// Lends the engine's fuel to the runtime, for a call that may spend some.
class Metered {
 public:
  explicit Metered(Context& context) : context_(context) { context.runtime->state.steps.fuel = context.cursor.fuel; }
  Metered(const Metered&) = delete;
  ~Metered() { context_.cursor.fuel = context_.runtime->state.steps.fuel; }

 private:
  Context& context_;
};

[[gnu::always_inline]] inline void spend(Context& context, u64 steps) {
  if (steps == 0) [[likely]]
    return;
  const Metered metered(context);
  context.runtime->spend(steps);
}

/// The slot at an address, in a form that outlives the arena's moving.
inline SlotAt lasting(const Context& context, Slot* address) {
  const std::uintptr_t bytes =
      reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(context.memory);
  return bytes < context.heap->arena().extentBytes() ? SlotAt(u64{bytes / sizeof(Slot)}) : SlotAt(address);
}

/// The slot takes over the count of `owned`.
inline bool replace(Heap& heap, Slot& slot, Slot owned) {
  letGoOf(heap, std::exchange(slot, owned));
  return true;
}

#define FABULA_ASSIST(name) \
  template <>               \
  bool assist<Kind::name>([[maybe_unused]] Context & context, const Operation& op, Slot* r)

}  // namespace fabula::tune
