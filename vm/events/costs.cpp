#include "vm/events/costs.hpp"

namespace fabula {

u64 elementSteps(const Heap& heap, TypeId element, u64 count) {
  constexpr u64 kCountedSlots = 8;
  const u64 slots = count * heap.slotsOf(element);
  if (slots < kCountedSlots) return 0;
  return slots / (heap.holdsCounted(element) ? kCountedSlots : kCopiedBytes / sizeof(Slot));
}

u64 valueSteps(const Value& value, u64 bytesPerStep) {
  u64 steps = 2 + value.text.size() / bytesPerStep;
  for (const Value& item : value.items) steps += valueSteps(item, bytesPerStep);
  return steps;
}

}  // namespace fabula
