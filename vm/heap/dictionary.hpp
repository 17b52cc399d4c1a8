#pragma once

#include "vm/heap/heap.hpp"

/// A dictionary is an array of entries in the order of insertion, so a Place steps into it as into any array. Each
/// entry is its key's hash, the key and the value. A removed one stays as zeros until the dictionary is rebuilt, which
/// only `enter` and `remove` do. The index that finds an entry's position lies at the end of the block.
///
/// The hash has a secret seed, so nobody can choose keys that collide. No result depends on it.
namespace fabula::dictionary {

struct Shape {
  Shape(const Types& types, TypeId entryType);
  /// Where an entry's value starts.
  u32 valueSlot() const { return kKeySlot + static_cast<u32>(key.size()); }

  static constexpr u32 kKeySlot = 1;
  TypeId entry;
  u32 stride;
  std::span<const TypeId> key;
};

/// A block's last slots.
struct [[gnu::may_alias]] Tail {
  u32 live;
  u32 capacity;  ///< In entries, and a power of two. The index has twice as many cells.
  u32 first;     ///< The position of the first live entry.
  u32 rank, at;  ///< What `positionAt` last found.
  u32 shift;     ///< From a hash to its cell.
};
inline constexpr u32 kTailSlots = sizeof(Tail) / sizeof(Slot);

inline const Tail& tailOf(const Heap& heap, Slot dictionary) {
  return *reinterpret_cast<const Tail*>(heap.arena().data() + dictionary + heap.header(dictionary).block - kTailSlots);
}
inline u32 length(const Heap& heap, Slot dictionary) { return dictionary == 0 ? 0 : tailOf(heap, dictionary).live; }
inline const Slot* entryAt(const Heap& heap, Slot dictionary, const Shape& shape, u32 position) {
  return heap.slots(dictionary) + u64{position} * shape.stride;
}

/// The key's position, or kNone. An entity is the same key after it has been destroyed.
u32 find(const Heap& heap, Slot dictionary, const Shape& shape, const Slot* key);
/// The position of a new last entry, whose value is zero. The key is missing, and doesn't lie in the arena. Nothing
/// else holds the dictionary, which may move.
u32 add(Heap& heap, Slot& dictionary, const Shape& shape, const Slot* key);
/// Likewise, nothing else holds it.
void remove(Heap& heap, Slot& dictionary, const Shape& shape, u32 position);
/// The position of the live entry that so many others precede. Quick if the rank is 0, or near the one before.
u32 positionAt(Heap& heap, Slot dictionary, const Shape& shape, u32 rank);

/// So many entries of zeros, to be filled in and then handed to `index`.
Slot makeUnindexed(Heap& heap, const Shape& shape, u64 entries);
/// Of several entries with one key, it keeps the first.
void index(Heap& heap, Slot dictionary, const Shape& shape);

/// Calls `visit` with each live entry's position.
void forEachEntry(const Heap& heap, Slot dictionary, const Shape& shape, auto visit) {
  for (u32 position = 0; position < heap.size(dictionary); ++position) {
    if (*entryAt(heap, dictionary, shape, position) != 0) visit(position);
  }
}

}  // namespace fabula::dictionary
