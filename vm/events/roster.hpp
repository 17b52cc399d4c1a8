#pragma once

#include <bit>
#include <cstring>
#include <string>

#include "vm/events/runtime.hpp"
#include "vm/heap/ascii.hpp"
#include "vm/heap/quick.hpp"

/// The books that are kept of an entity that comes or goes. They are inline, for the tuned engine's sake.
namespace fabula {

/// `Ant#7`, as a new string.
[[gnu::always_inline]] inline Slot numberedName(Heap& heap, std::string_view prefix, u64 number) {
  if (number >= 100'000'000 || std::endian::native != std::endian::little)
    return heap.makeString(std::string(prefix) + std::to_string(number));
  // All eight digits at once, a byte each: halves, then quarters, then eighths.
  u64 digits = number / 10'000 | number % 10'000 << 32;
  const u64 hundreds = digits * 10'486 >> 20 & 0x7F'0000'007F;
  digits = (digits - 100 * hundreds) << 16 | hundreds;
  const u64 tens = digits * 103 >> 10 & 0x000F'000F'000F'000F;
  digits = (digits - 10 * tens) << 8 | tens;
  const u64 size = prefix.size() + sizeof digits - std::countr_zero(digits | u64{1} << 56) / 8;
  digits |= 0x3030'3030'3030'3030;

  const u64 block = Arena::blockSize(Heap::kHeaderSlots + (size + sizeof(Slot) - 1) / sizeof(Slot));
  const Slot name = heap.arena().allocate(block);
  Heap::Header& header = heap.header(name);
  char* const bytes = heap.bytes(name);
  // The prefix and the header go over the leading zeros.
  std::memcpy(bytes + size - sizeof digits, &digits, sizeof digits);
  copyBytes(bytes, prefix.data(), prefix.size());
  header = {static_cast<u32>(size), 1, static_cast<u32>(block), TypeId()};
  return name;
}

/// A block for a new entity's fields, where there is room for its row too. If there isn't, it lets go of the name.
[[gnu::always_inline]] inline u32 allocateFields(Heap& heap, u64 block, Slot name) {
  try {
    heap.arena().require(sizeof(Entity) + block * sizeof(Slot));
    return heap.arena().allocate(block);
  } catch (const ScriptError&) {
    heap.release(name);
    throw;
  }
}

[[gnu::always_inline]] inline void countAmongLive(Runtime& runtime, ClassId type, int change) {
  Entities::OfClass* const classes = &runtime.state.entities.classes[ClassId(0)];
  for (; type; type = runtime.module.classes[type].parent) classes[type.index].live += change;
}

/// Gives it a row, and the last place in creation order and in its class.
[[gnu::always_inline]] inline Slot enrol(Runtime& runtime, ClassId type, u32 fields, Entity::Phase phase) {
  Entities& entities = runtime.state.entities;
  runtime.state.heap.arena().overdraw(sizeof(Entity));
  if (entities.unused.empty()) [[unlikely]] {
    entities.unused.push_back(static_cast<u32>(entities.rows.size()));
    entities.rows.emplace_back();
  }
  const u32 row = entities.unused.back();
  entities.unused.pop_back();
  Entities::OfClass& peers = entities.classes[type];
  Entity& entity = entities.rows[row];
  const Slot handle = Slot{entity.generation} << 32 | row;
  entity.fields = fields;
  entity.type = type;
  entity.phase = phase;
  entity.rank = static_cast<u32>(entities.order.size());
  entity.previous = peers.last;
  (peers.last != 0 ? entities.rows[peers.last].next : peers.first) = row;
  peers.last = row;
  entities.order.push_back(row);
  countAmongLive(runtime, type, 1);
  if (runtime.worldCache) runtime.moved(handle);
  return handle;
}

/// Drops the gaps in the creation order.
void dropGaps(Entities& entities);

/// Frees its row, and the block of its fields with what the `counted` ones hold.
[[gnu::always_inline]] inline void strikeOff(Runtime& runtime, Entity& entity, u32 row, std::span<const u32> counted,
                                             u32 block) {
  Heap& heap = runtime.state.heap;
  const Slot* const fields = runtime.fieldsOf(entity);
  for (const u32 slot : counted) letGoOf(heap, fields[slot]);
  heap.arena().free(entity.fields, block);
  heap.arena().refund(sizeof(Entity));

  Entities& entities = runtime.state.entities;
  Entities::OfClass& peers = entities.classes[entity.type];
  const u32 previous = entity.previous, next = entity.next, rank = entity.rank, generation = entity.generation + 1;
  (previous != 0 ? entities.rows[previous].next : peers.first) = next;
  (next != 0 ? entities.rows[next].previous : peers.last) = previous;
  countAmongLive(runtime, entity.type, -1);
  entity = {.generation = generation};
  if (!entities.awake.empty()) entities.awake.erase(rank);
  entities.order[rank] = 0;
  ++entities.gone;
  if (runtime.worldCache) runtime.moved(row);
  // A row whose generations have run out is never used again, so that no old handle can fit.
  if (generation != kNone) entities.unused.push_back(row);
  // While turns go round, a new entity must get a rank beyond them.
  for (; entities.order.size() > entities.turnEnd && entities.order.back() == 0; --entities.gone)
    entities.order.pop_back();
  if (entities.gone >= 64 && entities.gone >= entities.order.size() / 2) dropGaps(entities);
}

}  // namespace fabula
