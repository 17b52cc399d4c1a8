#pragma once

#include <array>
#include <map>
#include <set>

#include "vm/heap/slot.hpp"

namespace fabula {

/// Where an arena's buffer comes from. Without a function, that is the C library.
struct Allocator {
  void* (*resize)(void* user, void* block, std::size_t oldSize, std::size_t size) = nullptr;
  void* user = nullptr;
};

/// Blocks of slots in one buffer, known by their offsets, so that copying the buffer copies them all.
/// Allocating may move the buffer: no pointer into it outlives an allocation.
class Arena {
 public:
  /// The slots below this are always zero, and belong to no block.
  static constexpr u32 kReserved = 4;
  static constexpr u32 kSmallest = 4;

  Arena();
  Arena(const Arena& other);
  Arena(Arena&& other) noexcept;
  Arena& operator=(const Arena& other);
  Arena& operator=(Arena&& other) noexcept;
  ~Arena();

  Slot* data() { return data_; }
  const Slot* data() const { return data_; }

  /// The size of the block that holds so many slots: a power of two for small ones.
  static u64 blockSize(u64 slots) {
    return slots <= kSmallest ? kSmallest : slots <= kLargestSmall ? std::bit_ceil(slots) : (slots + 63) & ~u64{63};
  }

  /// `size` comes from blockSize. The block isn't zeroed. Throws ScriptError past the limit.
  u32 allocate(u64 size) {
    if (size <= kLargestSmall && size * sizeof(Slot) + used_ <= limit_) {
      u32& head = freeSmall_[std::countr_zero(size)];
      if (const u32 block = head; block != 0) {
        head = static_cast<u32>(data_[block]);
        used_ += size * sizeof(Slot);
        return block;
      }
    }
    return allocateFresh(size);
  }

  void free(u32 block, u32 size) {
    used_ -= u64{size} * sizeof(Slot);
    if (size > kLargestSmall) return freeLarge(block, size);
    u32& head = freeSmall_[std::countr_zero(size)];
    data_[block] = head;
    head = block;
  }

  /// Grows a large block where it lies, if it is the last.
  bool extend(u32 block, u32 size, u64 newSize);

  /// Frees a large block's first slots, if what is left is large too.
  bool trim(u32 block, u32 size, u64 slots);

  /// Counts memory that a script causes elsewhere towards the limit, or stops counting it. Throws ScriptError.
  void charge(u64 bytes) {
    require(bytes);
    used_ += bytes;
  }
  /// Likewise in the middle of a change that mustn't fail. Whatever asks next does.
  void overdraw(u64 bytes) { used_ += bytes; }
  void require(u64 bytes) const {
    if (!fits(bytes)) refuse();
  }
  void refund(u64 bytes) { used_ -= bytes; }
  bool fits(u64 bytes) const { return bytes <= limit_ && used_ + bytes <= limit_; }
  [[noreturn]] void refuse() const;

  /// The buffer never grows beyond it either.
  void setLimit(u64 bytes);
  /// Moves the buffer there. A copy keeps its own allocator.
  void setAllocator(Allocator allocator);
  u64 bufferBytes() const { return capacity_ * sizeof(Slot); }
  u64 usedBytes() const { return used_; }
  /// In blocks that haven't been freed. Walks the free lists.
  u64 allocatedSlots() const;
  u64 extentBytes() const { return u64{top_} * sizeof(Slot); }

 private:
  static constexpr u64 kLargestSmall = 512;

  u32 allocateFresh(u64 size);
  void freeLarge(u32 block, u32 size);
  void forgetGap(std::map<u32, u32>::iterator gap);
  void mergeSmallBlocks();
  bool raiseTop(u64 top);
  void setCapacity(u64 slots);

  Slot* data_ = nullptr;
  Allocator allocator_;
  u64 capacity_ = 0;
  u32 top_ = kReserved;
  u64 used_ = 0;
  u64 limit_ = u64{1} << 30;
  std::array<u32, 10> freeSmall_{};
  std::map<u32, u32> gaps_;  ///< Offset to size. Neighbours are merged.
  std::set<std::pair<u32, u32>> gapsBySize_;
};

}  // namespace fabula
