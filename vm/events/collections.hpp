#pragma once

#include "vm/events/costs.hpp"
#include "vm/events/places.hpp"
#include "vm/heap/dictionary.hpp"

/// What the instructions for arrays and dictionaries do, for both engines. Each spends its steps, and throws
/// ScriptError before it has changed anything. A `holder` has been located for writing; values don't lie in the arena.
namespace fabula {

/// Whether it is shared, and long enough for a copy to count. Only the plain interpreter may change such a one, since
/// whether to copy it depends on the frames.
inline bool mayCostACopy(const Heap& heap, Slot collection) {
  return heap.header(collection).count > 1 && copySteps(heap, collection) > 0;
}

/// Takes over the counts of the element's slots, unless it fails.
void insertElement(Runtime& runtime, SlotAt holder, TypeId element, i64 index, const Slot* value);
void deleteElements(Runtime& runtime, SlotAt holder, i64 index, i64 count);
/// Something holds `more` apart from the holder.
void extendArray(Runtime& runtime, SlotAt holder, TypeId element, Slot more);
Slot sliceOf(Runtime& runtime, Slot array, TypeId element, i64 index, i64 count);

/// For hashing and comparing its texts.
inline u64 keySteps(const Heap& heap, const dictionary::Shape& shape, const Slot* key) {
  u64 bytes = 0;
  for (const TypeId type : shape.key) {
    bytes += type == kString ? heap.size(*key) : 0;
    ++key;
  }
  return bytes / kScannedBytes;
}
/// These give a position, or kNone.
u32 findKey(Runtime& runtime, Slot dictionary, const dictionary::Shape& shape, const Slot* key);
u32 enterKey(Runtime& runtime, SlotAt holder, const dictionary::Shape& shape, const Slot* key);
void removeKey(Runtime& runtime, SlotAt holder, const dictionary::Shape& shape, const Slot* key);
[[noreturn]] void failNoKey(const Runtime& runtime, const dictionary::Shape& shape, const Slot* key);

}  // namespace fabula
