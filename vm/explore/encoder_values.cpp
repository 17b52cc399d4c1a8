// Values in a shape: by what they hold, and not by where the heap has them.

#include "vm/events/places.hpp"
#include "vm/explore/encoder.hpp"
#include "vm/heap/dictionary.hpp"

namespace fabula::explore {

void Encoder::writeHandle(Slot handle) {
  const auto row = static_cast<u32>(handle);
  const bool lives = runtime_->state.entities.rows[row].generation == handle >> 32;
  out_.number(lives ? entityNumbers_[row] : 0);
  if (!lives && keysEntities_) out_.number(handle == 0 ? 0 : gone_.try_emplace(handle, gone_.size() + 1).first->second);
}

void Encoder::writeSlots(std::span<const TypeId> types, const Slot* slots, int depth) {
  constexpr int kDeepestValue = 256;
  const Heap& heap = runtime_->state.heap;
  if (depth > kDeepestValue || out_.bytes().size() > 16 * kLargestValue)
    throw Undecided{"an array that can matter grows too large", {}};
  for (const TypeId id : types) {
    const Type& type = module_.types[id];
    const Slot slot = *slots++;
    if (type.kind == TypeKind::String) {
      out_.write(heap.text(slot));
    } else if (type.kind == TypeKind::Entity) {
      writeHandle(slot);
    } else if (type.kind == TypeKind::Array) {
      const std::vector<TypeId>& element = module_.types[TypeId(type.of)].slots;
      out_.number(heap.size(slot));
      for (u32 at = 0; at < heap.size(slot); ++at)
        writeSlots(element, heap.slots(slot) + at * element.size(), depth + 1);
    } else if (type.kind == TypeKind::Dictionary) {
      writeEntries(TypeId(type.of), slot, depth);
    } else if (type.kind == TypeKind::Reference) {
      out_.number(heap.size(slot));
      for (u32 at = 0; at < heap.size(slot); ++at) {
        const bool ofEntity = heap.slots(slot)[ReferenceLayout::kRoot] == static_cast<Slot>(Place::Root::Field);
        if (at >= ReferenceLayout::kSteps && (heap.size(slot) - at) % 2 == 0 &&
            (heap.slots(slot)[at + 1] & Heap::kKeyStep) != 0) {
          writeEntries(heap.header(heap.slots(slot)[at]).element, heap.slots(slot)[at], depth);
          continue;
        }
        ofEntity&& at == ReferenceLayout::kBase ? writeHandle(heap.slots(slot)[at]) : out_.number(heap.slots(slot)[at]);
      }
    } else {
      out_.number(slot);
    }
  }
}

void Encoder::writeEntries(TypeId entry, Slot entries, int depth) {
  const Heap& heap = runtime_->state.heap;
  const dictionary::Shape shape(module_.types, entry);
  out_.number(dictionary::length(heap, entries));
  dictionary::forEachEntry(heap, entries, shape, [&](u32 position) {
    writeSlots(std::span(module_.types[entry].slots).subspan(dictionary::Shape::kKeySlot),
               dictionary::entryAt(heap, entries, shape, position) + dictionary::Shape::kKeySlot, depth + 1);
  });
}

}  // namespace fabula::explore
