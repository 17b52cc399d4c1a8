#include "vm/heap/heap.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "vm/heap/ascii.hpp"

namespace fabula {
namespace {

u64 slotsForBytes(u64 bytes) { return (bytes + sizeof(Slot) - 1) / sizeof(Slot); }

}  // namespace

bool isAscii(Heap& heap, Slot string) {
  if (string == 0 || heap.header(string).element == kAscii) return true;
  if (heap.header(string).element == kLandmarked) return false;
  const std::size_t words = heap.size(string) / sizeof(Slot);
  Slot bits = 0;
  for (const Slot word : std::span(heap.slots(string), words)) bits |= word;
  for (const char byte : heap.text(string).substr(words * sizeof(Slot))) bits |= static_cast<u8>(byte);
  if ((bits & 0x8080808080808080) != 0) return false;
  heap.header(string).element = kAscii;
  return true;
}

Slot partOf(Heap& heap, Slot string, ByteRange part) {
  if (part.size == 0 || part.size == heap.size(string)) return part.size == 0 ? 0 : heap.retain(string);
  if (part.size == 1 && heap.letters() != 0) return heap.retain(letterAt(heap, string, part.begin));
  const Slot made = heap.makeRaw(part.size, slotsForBytes(part.size));
  std::memcpy(heap.bytes(made), heap.bytes(string) + part.begin, part.size);
  if (heap.header(string).element == kAscii) heap.header(made).element = kAscii;
  return made;
}

bool Heap::holdsCounted(TypeId element) const {
  return std::ranges::any_of((*types_)[element].slots, [&](TypeId scalar) { return isCounted(scalar); });
}

void Heap::retainAll(const Slot* slots, std::span<const TypeId> types) {
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (isCounted(types[i])) retain(slots[i]);
  }
}

void Heap::releaseAll(const Slot* slots, std::span<const TypeId> types) {
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (isCounted(types[i])) release(slots[i]);
  }
}

// A record may hold an array of its own type to any depth, so the dying are chained through their counts.
[[gnu::noinline]] void Heap::destroy(Slot object) {
  while (object != 0) {
    const Header dying = header(object);
    u32 next = dying.count;
    forEachKey(object, [&](Slot key) { release(key); });
    const std::span<const TypeId> layout =
        dying.element < kKeyed ? (*types_)[dying.element].slots : std::span<const TypeId>();
    for (std::size_t first = 0; first < layout.size(); ++first) {
      if (!isCounted(layout[first])) continue;
      for (u64 at = first; at < dying.size * layout.size(); at += layout.size()) {
        const Slot inner = slots(object)[at];
        if (inner == 0 || --header(inner).count != 0) continue;
        if (header(inner).element > kKeyed) {
          arena_.free(static_cast<u32>(inner), header(inner).block);
        } else {
          header(inner).count = std::exchange(next, static_cast<u32>(inner));
        }
      }
    }
    arena_.free(static_cast<u32>(object), dying.block);
    object = next;
  }
}

Slot Heap::makeRaw(u64 size, u64 slots) {
  const u64 block = Arena::blockSize(slots + kHeaderSlots);
  const Slot object = arena_.allocate(block);
  header(object) = {static_cast<u32>(size), 1, static_cast<u32>(block), TypeId()};
  return object;
}

Slot Heap::makeString(std::string_view text) {
  if (text.empty()) return 0;
  const Slot string = makeRaw(text.size(), slotsForBytes(text.size()));
  std::memcpy(bytes(string), text.data(), text.size());
  return string;
}

Slot Heap::join(Slot left, Slot right) {
  const u64 first = size(left), second = size(right);
  if (first == 0 || second == 0) return retain(first == 0 ? right : left);
  const Slot string = makeRaw(first + second, slotsForBytes(first + second));
  std::memcpy(bytes(string), bytes(left), first);
  std::memcpy(bytes(string) + first, bytes(right), second);
  return string;
}

// Leaves room to grow, where the limit allows, so that appending one at a time stays linear.
Slot Heap::regrow(Slot object, u64 usedSlots, u64 wantedSlots) {
  const Header old = header(object);
  if (wantedSlots + kHeaderSlots <= old.block) return object;
  const auto blockWith = [&](u64 room) {
    return Arena::blockSize(std::max(wantedSlots, usedSlots + room) + kHeaderSlots);
  };
  u64 room = usedSlots / 2;
  while (room > 0 && !arena_.fits(blockWith(room) * sizeof(Slot))) room /= 2;
  const u64 block = blockWith(room);
  if (!arena_.extend(static_cast<u32>(object), old.block, block)) {
    const Slot moved = arena_.allocate(block);
    std::memcpy(arena_.data() + moved, arena_.data() + object, (usedSlots + kHeaderSlots) * sizeof(Slot));
    arena_.free(static_cast<u32>(object), old.block);
    object = moved;
  }
  header(object).block = static_cast<u32>(block);
  return object;
}

Slot Heap::extend(Slot string, u64 more) {
  const u64 old = size(string);
  const Slot grown = regrow(string, slotsForBytes(old), slotsForBytes(old + more));
  header(grown).size = static_cast<u32>(old + more);
  if (grown != string || header(grown).element != kLandmarked) header(grown).element = {};
  return grown;
}

Slot Heap::lengthen(Slot string, u64 more) {
  if (more == 0) return string;
  if (header(string).count == 1) return extend(string, more);
  const u64 old = size(string);
  const Slot longer = makeRaw(old + more, slotsForBytes(old + more));
  std::memcpy(bytes(longer), bytes(string), old);
  release(string);
  return longer;
}

[[gnu::noinline]] Slot Heap::copy(Slot array) {
  const Header old = header(array);
  const std::vector<TypeId>& layout = (*types_)[old.element].slots;
  const u64 total = u64{old.size} * layout.size();
  const u64 copied = (*types_)[old.element].isEntry() ? old.block - kHeaderSlots : total;  // With its index.
  const Slot twin = makeRaw(old.size, copied);
  header(twin).element = old.element;
  std::memcpy(slots(twin), slots(array), copied * sizeof(Slot));
  if (holdsCounted(old.element)) {
    for (u64 at = 0; at < total; at += layout.size()) retainAll(slots(twin) + at, layout);
  }
  release(array);
  return twin;
}

[[gnu::flatten]] Slot Heap::erase(Slot array, u64 index, u64 count) {
  Header kept = header(array);
  if (count == kept.size) return resize(array, kept.element, 0);
  const std::vector<TypeId>& layout = (*types_)[kept.element].slots;
  const u64 before = index * layout.size(), gap = count * layout.size(),
            behind = kept.size * layout.size() - before - gap;
  Slot* const elements = slots(array);
  if (holdsCounted(kept.element)) {
    for (u64 at = before; at < before + gap; at += layout.size()) releaseAll(elements + at, layout);
  }
  kept.size -= static_cast<u32>(count);
  if (before < behind && arena_.trim(static_cast<u32>(array), kept.block, gap)) {
    std::memmove(elements + gap, elements, before * sizeof(Slot));
    kept.block -= static_cast<u32>(gap);
    array += gap;
  } else {
    std::memmove(elements + before, elements + before + gap, behind * sizeof(Slot));
  }
  header(array) = kept;
  return array;
}

Landmarks& Heap::landmarksOf(Slot string) {
  const bool known = std::exchange(header(string).element, kLandmarked) == kLandmarked;
  return landmarks_.of(string, text(string), known, arena_.extentBytes());
}

void Heap::makeLetters() {
  for (u32 code = 0; code < kLetters; ++code) {
    const auto byte = static_cast<char>(code);
    const Slot letter = makeString({&byte, 1});
    header(letter).element = kAscii;
    if (code == 0) letters_ = letter;
  }
}

[[gnu::flatten, gnu::noinline]] Slot Heap::resize(Slot array, TypeId element, u64 size) {
  if (size == 0) {
    release(array);
    return 0;
  }
  const std::vector<TypeId>& layout = (*types_)[element].slots;
  if (size > kNone || !arena_.fits((size - std::min<u64>(size, this->size(array))) * layout.size() * sizeof(Slot))) {
    arena_.refuse();
  }
  const u64 wanted = size * layout.size(), used = u64{this->size(array)} * layout.size();
  array = array == 0 ? makeRaw(0, wanted) : regrow(unshare(array), used, wanted);
  if (wanted > used) {
    std::memset(slots(array) + used, 0, (wanted - used) * sizeof(Slot));
  } else if (holdsCounted(element)) {
    for (u64 at = wanted; at < used; at += layout.size()) releaseAll(slots(array) + at, layout);
  }
  header(array).size = static_cast<u32>(size);
  header(array).element = element;
  return array;
}

}  // namespace fabula
