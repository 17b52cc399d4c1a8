#pragma once

#include "vm/heap/heap.hpp"

namespace fabula {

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

}  // namespace fabula
