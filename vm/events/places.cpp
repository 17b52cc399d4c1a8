#include "vm/events/places.hpp"

#include <fmt/core.h>

#include <algorithm>
#include "vm/events/collections.hpp"
#include "vm/events/sharing.hpp"

namespace fabula {
namespace {

using Layout = ReferenceLayout;

SlotAt rootSlot(Runtime& runtime, Place::Root root, Slot base, u64 offset, Access access) {
  Work& work = runtime.state.work;
  if (root == Place::Root::Global) return SlotAt(runtime.state.globals.data() + offset);
  if (root == Place::Root::Register) {
    return SlotAt(runtime.registers(work.frames[work.activations.back().origin + base]) + offset);
  }
  const Entity* entity = runtime.find(base);
  if (entity == nullptr) failNoEntity(base);
  if (access == Access::Write && offset - kPositionSlot < 2) runtime.moved(base);
  return SlotAt(entity->fields + offset);
}

SlotAt element(Runtime& runtime, SlotAt holder, Slot index, u64 offset, Access access) {
  Heap& heap = runtime.state.heap;
  Slot array = holder.in(heap);
  if (index >= heap.size(array)) failIndex(asInt(index), heap.size(array));
  if (access == Access::Write && heap.header(array).count > 1) {
    if (payForCopy(runtime, array)) runtime.spend(2);  // Even a short one takes the tuned engine out of its stride.
    array = heap.unshare(array);
    holder.in(heap) = array;
  }
  const u64 stride = slotCount(runtime.module.types, heap.header(array).element);
  return SlotAt(array + Heap::kHeaderSlots + index * stride + offset);
}

/// The position of the key that a reference's step holds. To write adds it again, if it has been removed.
Slot positionOfKey(Runtime& runtime, SlotAt holder, Slot held, Access access) {
  Heap& heap = runtime.state.heap;
  const dictionary::Shape shape(runtime.module.types, heap.header(held).element);
  const Slot* first = heap.slots(held) + dictionary::Shape::kKeySlot;
  const u32 position = dictionary::find(heap, holder.in(heap), shape, first);
  if (position != kNone) return position;
  if (access == Access::Read) failNoKey(runtime, shape, first);
  return enterKey(runtime, holder, shape, std::vector<Slot>(first, first + shape.key.size()).data());
}

/// For a step at this position, a dictionary that has just its key.
Slot holdKey(Runtime& runtime, Slot entries, Slot position) {
  Heap& heap = runtime.state.heap;
  const dictionary::Shape shape(runtime.module.types, heap.header(entries).element);
  const Slot* first =
      dictionary::entryAt(heap, entries, shape, static_cast<u32>(position)) + dictionary::Shape::kKeySlot;
  Slot held = 0;
  dictionary::add(heap, held, shape, std::vector<Slot>(first, first + shape.key.size()).data());
  return held;
}

/// `extra` is a slot within what it refers to.
SlotAt follow(Runtime& runtime, Slot reference, u32 extra, Access access) {
  Heap& heap = runtime.state.heap;
  if (reference == 0) throw ScriptError("this `var` parameter refers to nothing");
  const u32 size = heap.size(reference);
  const auto part = [&](u32 at) { return heap.slots(reference)[at] + (at + 1 == size ? extra : 0); };
  SlotAt slot = rootSlot(runtime, static_cast<Place::Root>(part(Layout::kRoot)), part(Layout::kBase),
                         part(Layout::kOffset), access);
  for (u32 at = Layout::kSteps; at < size; at += 2) {
    const Slot index = (part(at + 1) & Heap::kKeyStep) != 0 ? positionOfKey(runtime, slot, part(at), access) : part(at);
    slot = element(runtime, slot, index, part(at + 1) & ~Heap::kKeyStep, access);
  }
  return slot;
}

Slot baseOf(Runtime& runtime, const Place& place) {
  const Work& work = runtime.state.work;
  if (place.root == Place::Root::Global) return 0;
  if (place.root == Place::Root::Register) return work.frames.size() - 1 - work.activations.back().origin;
  return runtime.registers(work.frames.back())[place.base];
}

/// Before the place's own steps.
SlotAt startOf(Runtime& runtime, const Place& place, Access access) {
  const Slot base = baseOf(runtime, place);
  return place.root == Place::Root::Reference ? follow(runtime, base, place.offset, access)
                                              : rootSlot(runtime, place.root, base, place.offset, access);
}

}  // namespace

void failIndex(i64 index, u32 size) {
  if (size == 0) throw ScriptError(fmt::format("index {} is out of range: the array is empty", index));
  throw ScriptError(fmt::format("index {} is out of range: the array's go from 0 to {}", index, size - 1));
}

void failNoEntity(Slot handle) {
  throw ScriptError(handle == 0 ? "there is no entity here: it is none"
                                : "there is no entity here: it has been destroyed");
}

SlotAt locate(Runtime& runtime, const Place& place, Access access) {
  const Frame& frame = runtime.state.work.frames.back();
  SlotAt slot = startOf(runtime, place, access);
  const std::span<const u32> steps = runtime.function(frame.function).list(place.steps);
  // The tuned engine copies a local's short array in its stride, without a look at who holds it. So that is free.
  if (Heap& heap = runtime.state.heap; access == Access::Write && place.root == Place::Root::Register &&
                                       steps.size() == 2 && !mayCostACopy(heap, slot.in(heap))) {
    const Slot own = heap.unshare(slot.in(heap));
    slot.in(heap) = own;
  }
  for (std::size_t at = 0; at < steps.size(); at += 2) {
    slot = element(runtime, slot, runtime.registers(frame)[steps[at]], steps[at + 1], access);
  }
  return slot;
}

Slot refer(Runtime& runtime, const Place& place) {
  locate(runtime, place, Access::Read);
  Heap& heap = runtime.state.heap;
  const Frame& frame = runtime.state.work.frames.back();
  const std::span<const u32> steps = runtime.function(frame.function).list(place.steps);
  const Slot base = baseOf(runtime, place);
  const bool extends = place.root == Place::Root::Reference;
  if (extends && place.offset == 0 && steps.empty()) return heap.retain(base);

  const u32 inherited = extends ? heap.size(base) : Layout::kSteps;
  const Slot reference = heap.makeRaw(inherited + steps.size(), inherited + steps.size());
  Slot* parts = heap.slots(reference);
  if (extends) {
    std::copy_n(heap.slots(base), inherited, parts);
    parts[inherited - 1] += place.offset;
    heap.forEachKey(base, [&](Slot key) { heap.retain(key); });
    heap.header(reference).element = heap.header(base).element;
  } else {
    parts[Layout::kRoot] = static_cast<Slot>(place.root);
    parts[Layout::kBase] = base;
    parts[Layout::kOffset] = place.offset;
  }
  SlotAt holder = startOf(runtime, place, Access::Read);
  for (std::size_t at = 0; at < steps.size(); at += 2) {
    const Slot index = runtime.registers(frame)[steps[at]], collection = holder.in(heap);
    const bool keyed = heap.types()[heap.header(collection).element].isEntry();
    const Slot step = keyed ? holdKey(runtime, collection, index) : index;
    heap.slots(reference)[inherited + at] = step;
    heap.slots(reference)[inherited + at + 1] = steps[at + 1] | (keyed ? Heap::kKeyStep : 0);
    if (keyed) heap.header(reference).element = kKeyed;
    holder = element(runtime, holder, index, steps[at + 1], Access::Read);
  }
  return reference;
}

}  // namespace fabula
