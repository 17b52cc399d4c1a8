#include "vm/events/collections.hpp"

#include <fmt/core.h>

#include <cstring>

#include "vm/events/sharing.hpp"
#include "vm/events/values.hpp"

namespace fabula {
namespace {

/// Gives the collection, which nothing but the holder holds from now on.
Slot owned(Runtime& runtime, SlotAt holder) {
  Heap& heap = runtime.state.heap;
  Slot collection = holder.in(heap);
  if (heap.header(collection).count <= 1) return collection;
  if (mayCostACopy(heap, collection)) payForCopy(runtime, collection);
  collection = heap.unshare(collection);
  return holder.in(heap) = collection;
}

void payAhead(Runtime& runtime, u64 steps) {
  if (steps == 0) return;
  runtime.checkSteps();
  runtime.spend(steps);
}

/// Longer by so many elements of zeros.
Slot lengthened(Runtime& runtime, SlotAt holder, TypeId element, u64 more) {
  Heap& heap = runtime.state.heap;
  const Slot old = owned(runtime, holder), array = heap.resize(old, element, heap.size(old) + more);
  return holder.in(heap) = array;
}

void copyElements(Heap& heap, TypeId element, const Slot* from, u64 count, Slot* to) {
  const std::vector<TypeId>& layout = heap.types()[element].slots;
  std::copy_n(from, count * layout.size(), to);
  if (!heap.holdsCounted(element)) return;
  for (u64 at = 0; at < count; ++at) heap.retainAll(to + at * layout.size(), layout);
}

[[noreturn]] void failPosition(i64 index, u32 size) {
  throw ScriptError(fmt::format("index {} is out of range: the array's length is {}", index, size));
}

/// How many of so many elements there are from the index on, which may be the array's end.
u64 available(u32 size, i64 index, i64 count, std::string_view deed) {
  if (count < 0) throw ScriptError(fmt::format("can't {} {} elements", deed, count));
  if (static_cast<u64>(index) > size) failPosition(index, size);
  return std::min<u64>(count, size - index);
}

}  // namespace

void insertElement(Runtime& runtime, SlotAt holder, TypeId element, i64 index, const Slot* value) {
  Heap& heap = runtime.state.heap;
  const u32 size = heap.size(holder.in(heap));
  if (static_cast<u64>(index) > size) failPosition(index, size);
  const u64 stride = heap.slotsOf(element), moved = (size - index) * stride * sizeof(Slot);
  payAhead(runtime, moved / kMovedBytes);
  Slot* gap = heap.slots(lengthened(runtime, holder, element, 1)) + index * stride;
  std::memmove(gap + stride, gap, moved);
  std::copy_n(value, stride, gap);
}

void deleteElements(Runtime& runtime, SlotAt holder, i64 index, i64 count) {
  Heap& heap = runtime.state.heap;
  const u32 size = heap.size(holder.in(heap));
  const u64 taken = available(size, index, count, "delete");
  if (taken == 0 && count > 0) failIndex(index, size);
  if (taken == 0) return;
  const u64 stride = heap.slotsOf(heap.header(holder.in(heap)).element);
  payAhead(runtime, std::min<u64>(index, size - index - taken) * stride * sizeof(Slot) / kMovedBytes);
  const Slot array = heap.erase(owned(runtime, holder), index, taken);
  holder.in(heap) = array;
}

void extendArray(Runtime& runtime, SlotAt holder, TypeId element, Slot more) {
  Heap& heap = runtime.state.heap;
  const u64 size = heap.size(holder.in(heap)), added = heap.size(more);
  if (added == 0) return;
  payAhead(runtime, elementSteps(heap, element, added));
  const Slot array = lengthened(runtime, holder, element, added);
  copyElements(heap, element, heap.slots(more), added, heap.slots(array) + size * heap.slotsOf(element));
}

Slot sliceOf(Runtime& runtime, Slot array, TypeId element, i64 index, i64 count) {
  Heap& heap = runtime.state.heap;
  const u64 taken = available(heap.size(array), index, count, "take");
  payAhead(runtime, elementSteps(heap, element, taken));
  const Slot slice = heap.resize(0, element, taken);
  copyElements(heap, element, heap.slots(array) + index * heap.slotsOf(element), taken, heap.slots(slice));
  return slice;
}

u32 findKey(Runtime& runtime, Slot dictionary, const dictionary::Shape& shape, const Slot* key) {
  runtime.spend(keySteps(runtime.state.heap, shape, key));
  return dictionary::find(runtime.state.heap, dictionary, shape, key);
}

u32 enterKey(Runtime& runtime, SlotAt holder, const dictionary::Shape& shape, const Slot* key) {
  Heap& heap = runtime.state.heap;
  Slot entries = owned(runtime, holder);
  if (const u32 position = findKey(runtime, entries, shape, key); position != kNone) return position;
  runtime.spend(kNewKeySteps);
  const u32 position = dictionary::add(heap, entries, shape, key);
  holder.in(heap) = entries;
  return position;
}

void removeKey(Runtime& runtime, SlotAt holder, const dictionary::Shape& shape, const Slot* key) {
  Heap& heap = runtime.state.heap;
  const u32 position = findKey(runtime, holder.in(heap), shape, key);
  if (position == kNone) return;
  Slot entries = owned(runtime, holder);
  runtime.spend(kNewKeySteps);
  dictionary::remove(heap, entries, shape, position);
  holder.in(heap) = entries;
}

void failNoKey(const Runtime& runtime, const dictionary::Shape& shape, const Slot* key) {
  constexpr std::size_t kMostShown = 60;
  const Value value = toValue(runtime, keyOfEntry(runtime.module.types[shape.entry]), key);
  std::string shown = toText(value);
  if (const std::size_t end = codePointOffset(shown, kMostShown); end < shown.size())
    shown = shown.substr(0, end) + "...";
  throw ScriptError(
      fmt::format("the dictionary has no key {}", value.kind == Value::Kind::String ? jsonString(shown) : shown));
}

}  // namespace fabula
