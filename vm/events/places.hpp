#pragma once

#include "vm/events/runtime.hpp"

/// Finding the slot that a Place names, in the top frame.
namespace fabula {

/// A `var` argument is a heap object of these slots, followed by an index and an offset for each step into an array.
/// It is followed afresh at each use, so it survives copies, resizing and saves. For a dictionary, see Heap::kKeyStep.
struct ReferenceLayout {
  static constexpr u32 kRoot = 0;    ///< Place::Root::Register, Global or Field.
  static constexpr u32 kBase = 1;    ///< The frame, counted from Activation::origin; or the entity.
  static constexpr u32 kOffset = 2;  ///< As in Place.
  static constexpr u32 kSteps = 3;
};

/// A slot that stays found when the arena moves.
class SlotAt {
 public:
  explicit SlotAt(Slot* outside) : outside_(outside) {}
  explicit SlotAt(u64 inArena) : inArena_(inArena) {}
  Slot& in(Heap& heap) const { return outside_ != nullptr ? *outside_ : heap.arena().data()[inArena_]; }

 private:
  Slot* outside_ = nullptr;
  u64 inArena_ = 0;
};

/// To write unshares each array on the way. Fails on an index out of range, or an entity that is gone.
enum class Access : u8 { Read, Write };
SlotAt locate(Runtime& runtime, const Place& place, Access access);

/// A new reference to it.
Slot refer(Runtime& runtime, const Place& place);

[[noreturn]] void failIndex(i64 index, u32 size);
[[noreturn]] void failNoEntity(Slot handle);

}  // namespace fabula
