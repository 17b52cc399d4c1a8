#include "vm/heap/dictionary.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace fabula::dictionary {
namespace {

/// A position + 1, or 0 where a search ends. The bits that no position needs are those of the entry's hash, so that a
/// search seldom looks at an entry in vain.
struct [[gnu::may_alias]] Cell {
  u32 entry;
};

Tail& tailToChange(Heap& heap, Slot dictionary) { return const_cast<Tail&>(tailOf(heap, dictionary)); }
const Cell* cellsOf(const Tail& tail) { return reinterpret_cast<const Cell*>(&tail) - 2 * u64{tail.capacity}; }

/// Equal reals are one key, and so is all that is no number.
Slot canonical(Slot real) { return asReal(real) == 0 ? 0 : asReal(real) != asReal(real) ? ~Slot{0} : real; }

/// A text's slots are compared and hashed whole, but for the bytes beyond its end in the last.
Slot lastSlot(const Slot* slots, u32 size) {
  const Slot last = slots[(size - 1) / sizeof(Slot)];
  const u32 spare = 8 * ((0 - size) % sizeof(Slot));
  return std::endian::native == std::endian::little ? last << spare : last >> spare;
}

/// Two secret multiplications, so that no difference between words has an effect that can be foreseen.
[[gnu::always_inline]] inline u64 mixed(u64 hash, u64 word, const Heap::Seed& seed) {
  hash = (hash ^ word) * seed[0];
  hash = (hash ^ hash >> 32) * seed[1];
  return hash ^ hash >> 29;
}

[[gnu::always_inline]] inline u64 hashOfText(u64 hash, const Heap& heap, Slot text) {
  const Heap::Seed& seed = heap.seed();
  const u32 size = heap.size(text);
  if (size == 0) return mixed(hash, 0, seed);
  hash += size * seed[0];
  const Slot* slots = heap.slots(text);
  for (u32 at = 0; at < (size - 1) / sizeof(Slot); ++at) hash = mixed(hash, slots[at], seed);
  return mixed(hash, lastSlot(slots, size), seed);
}

/// Never zero.
[[gnu::always_inline]] inline u64 hashOf(const Heap& heap, std::span<const TypeId> types, const Slot* key) {
  const Heap::Seed& seed = heap.seed();
  u64 hash = seed[2];
  for (const TypeId type : types) {
    const Slot slot = *key++;
    hash = type == kString ? hashOfText(hash, heap, slot) : mixed(hash, type == kReal ? canonical(slot) : slot, seed);
  }
  return hash | 1;
}

[[gnu::always_inline]] inline bool sameText(const Heap& heap, Slot left, Slot right) {
  const u32 size = heap.size(left);
  if (size != heap.size(right) || size == 0) return size == heap.size(right);
  const Slot *mine = heap.slots(left), *theirs = heap.slots(right);
  Slot difference = lastSlot(mine, size) ^ lastSlot(theirs, size);
  for (u32 at = 0; at < (size - 1) / sizeof(Slot); ++at) difference |= mine[at] ^ theirs[at];
  return difference == 0;
}

[[gnu::always_inline]] inline bool sameKey(const Heap& heap, std::span<const TypeId> types, const Slot* left,
                                           const Slot* right) {
  for (const TypeId type : types) {
    const Slot a = *left++, b = *right++;
    if (a == b) continue;
    if (type == kString ? !sameText(heap, a, b) : type != kReal || canonical(a) != canonical(b)) return false;
  }
  return true;
}

[[gnu::always_inline]] inline u32 search(const Heap& heap, Slot dictionary, u32 stride, std::span<const TypeId> types,
                                         const Slot* key) {
  const u64 hash = hashOf(heap, types, key);
  const Tail& tail = tailOf(heap, dictionary);
  const Cell* cells = cellsOf(tail);
  const u32 last = 2 * tail.capacity - 1, mark = static_cast<u32>(hash) & ~last;
  for (u64 at = hash >> tail.shift; cells[at].entry != 0; at = (at + 1) & last) {
    const u32 position = (cells[at].entry ^ mark) - 1;
    if (position >= last) continue;
    const Slot* entry = heap.slots(dictionary) + u64{position} * stride;
    if (*entry == hash && sameKey(heap, types, entry + Shape::kKeySlot, key)) return position;
  }
  return kNone;
}

/// The usual keys get a search without loops over their slots.
template <const TypeId& type>
[[gnu::noinline]] u32 searchFor(const Heap& heap, Slot dictionary, u32 stride, const Slot* key) {
  return search(heap, dictionary, stride, {&type, 1}, key);
}
[[gnu::noinline]] u32 searchForRecord(const Heap& heap, Slot dictionary, const Shape& shape, const Slot* key) {
  return search(heap, dictionary, shape.stride, shape.key, key);
}

/// A removed entry's cell is used again, or a key that comes and goes would make its own search ever longer.
void link(Heap& heap, Slot dictionary, const Shape& shape, u32 position) {
  Tail& tail = tailToChange(heap, dictionary);
  Cell* cells = const_cast<Cell*>(cellsOf(tail));
  const u64 hash = *entryAt(heap, dictionary, shape, position);
  const u32 last = 2 * tail.capacity - 1;
  const auto isRemoved = [&](Cell cell) {
    return tail.live < position && *entryAt(heap, dictionary, shape, (cell.entry & last) - 1) == 0;
  };
  u64 at = hash >> tail.shift;
  while (cells[at].entry != 0 && !isRemoved(cells[at])) at = (at + 1) & last;
  cells[at].entry = (static_cast<u32>(hash) & ~last) | (position + 1);
  ++tail.live;
}

Slot makeEmpty(Heap& heap, const Shape& shape, u64 entries) {
  const u64 capacity = std::bit_ceil(std::max<u64>(entries, 2));
  const Slot dictionary = heap.makeRaw(0, capacity * (shape.stride + 1) + kTailSlots);
  heap.header(dictionary).element = shape.entry;
  Tail& tail = tailToChange(heap, dictionary);
  tail = {.capacity = static_cast<u32>(capacity), .shift = static_cast<u32>(63 - std::countr_zero(capacity))};
  std::memset(const_cast<Cell*>(cellsOf(tail)), 0, 2 * capacity * sizeof(Cell));
  return dictionary;
}

/// Without its removed entries, and with room for half as many again as are left.
Slot rebuilt(Heap& heap, Slot old, const Shape& shape) {
  const u64 live = length(heap, old);
  const Slot dictionary = makeEmpty(heap, shape, live + live / 2 + 1);
  forEachEntry(heap, old, shape, [&](u32 position) {
    const u32 moved = heap.header(dictionary).size++;
    std::copy_n(entryAt(heap, old, shape, position), shape.stride, heap.slots(dictionary) + u64{moved} * shape.stride);
    link(heap, dictionary, shape, moved);
  });
  if (old != 0) heap.arena().free(static_cast<u32>(old), heap.header(old).block);
  return dictionary;
}

void blank(Heap& heap, Slot dictionary, const Shape& shape, u32 position) {
  Slot* entry = heap.slots(dictionary) + u64{position} * shape.stride;
  heap.releaseAll(entry, heap.types()[shape.entry].slots);
  std::fill_n(entry, shape.stride, 0);
}

}  // namespace

Shape::Shape(const Types& types, TypeId entryType)
    : entry(entryType), stride(slotCount(types, entryType)), key(types[keyOfEntry(types[entryType])].slots) {}

u32 find(const Heap& heap, Slot dictionary, const Shape& shape, const Slot* key) {
  if (dictionary == 0) return kNone;
  if (shape.key.size() > 1) return searchForRecord(heap, dictionary, shape, key);
  return shape.key[0] == kString ? searchFor<kString>(heap, dictionary, shape.stride, key)
                                 : searchFor<kInt>(heap, dictionary, shape.stride, key);
}

u32 add(Heap& heap, Slot& dictionary, const Shape& shape, const Slot* key) {
  if (dictionary == 0 || heap.size(dictionary) == tailOf(heap, dictionary).capacity)
    dictionary = rebuilt(heap, dictionary, shape);
  const u32 position = heap.header(dictionary).size++;
  Slot* entry = heap.slots(dictionary) + u64{position} * shape.stride;
  *entry++ = hashOf(heap, shape.key, key);
  for (const TypeId type : shape.key) {
    if (type == kString) heap.retain(*key);
    *entry++ = *key++;
  }
  std::fill_n(entry, shape.stride - shape.valueSlot(), 0);
  link(heap, dictionary, shape, position);
  return position;
}

void remove(Heap& heap, Slot& dictionary, const Shape& shape, u32 position) {
  Tail& tail = tailToChange(heap, dictionary);
  if (tail.live == 1) return heap.release(std::exchange(dictionary, 0));
  blank(heap, dictionary, shape, position);
  --tail.live;
  while (*entryAt(heap, dictionary, shape, tail.first) == 0) ++tail.first;
  tail.rank = 0;
  // Shrinking is only for speed, so it never fails.
  const bool sparse = tail.live < heap.size(dictionary) / 4;
  if (sparse && heap.arena().fits(u64{heap.header(dictionary).block} * sizeof(Slot)))
    dictionary = rebuilt(heap, dictionary, shape);
}

u32 positionAt(Heap& heap, Slot dictionary, const Shape& shape, u32 rank) {
  Tail& tail = tailToChange(heap, dictionary);
  if (heap.size(dictionary) - tail.first == tail.live) return tail.first + rank;
  if (tail.rank == 0 || rank < tail.rank) {
    tail.rank = 0;
    tail.at = tail.first;
  }
  while (tail.rank < rank) tail.rank += *entryAt(heap, dictionary, shape, ++tail.at) != 0 ? 1 : 0;
  return tail.at;
}

Slot makeUnindexed(Heap& heap, const Shape& shape, u64 entries) {
  if (entries == 0) return 0;
  const Slot dictionary = makeEmpty(heap, shape, entries);
  heap.header(dictionary).size = static_cast<u32>(entries);
  std::fill_n(heap.slots(dictionary), entries * shape.stride, 0);
  return dictionary;
}

void index(Heap& heap, Slot dictionary, const Shape& shape) {
  for (u32 position = 0; position < heap.size(dictionary); ++position) {
    Slot* entry = heap.slots(dictionary) + u64{position} * shape.stride;
    if (find(heap, dictionary, shape, entry + Shape::kKeySlot) != kNone) {
      blank(heap, dictionary, shape, position);
      continue;
    }
    *entry = hashOf(heap, shape.key, entry + Shape::kKeySlot);
    link(heap, dictionary, shape, position);
  }
}

}  // namespace fabula::dictionary
