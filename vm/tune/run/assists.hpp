#pragma once

#include <utility>

#include "vm/events/places.hpp"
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

/// Heap::release and Heap::makeRaw, with the short way for texts and references inline.
[[gnu::always_inline]] inline void letGoOf(Heap& heap, Slot object) {
  const Heap::Header& header = heap.header(object);
  if (header.count != 1 || header.element <= kKeyed) return heap.release(object);
  heap.arena().free(static_cast<u32>(object), header.block);
}

[[gnu::always_inline]] inline Slot makeSmall(Heap& heap, u64 size, u64 slots) {
  const u64 block = Arena::blockSize(slots + Heap::kHeaderSlots);
  const Slot object = heap.arena().allocate(block);
  heap.header(object) = {static_cast<u32>(size), 1, static_cast<u32>(block), TypeId()};
  return object;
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
