#pragma once

#include <bit>

#include "vm/economy/scratch.hpp"
#include "vm/heap/slot.hpp"

namespace fabula::economy {

/// Numbers keys from 0 in the order in which they first come, so that nothing shows how they were hashed.
class Numbering {
 public:
  Numbering(Scratch& scratch, std::size_t most)
      : table_(scratch.filled<u32>(std::bit_ceil(most + most / 2 + 2), kNone)), keys_(scratch.take<Slot>(most)) {}

  template <class Same>
  u32 number(Slot key, u64 hash, Same same) {
    for (hash = mixed(hash);; ++hash) {
      u32& entry = table_[hash & (table_.size() - 1)];
      if (entry == kNone) return entry = fresh(key);
      if (same(keys_[entry], key)) return entry;
    }
  }
  u32 number(Slot key) {
    return number(key, key, [](Slot a, Slot b) { return a == b; });
  }

  /// A number that nothing else gets.
  u32 fresh(Slot key = 0) {
    keys_[count_] = key;
    return count_++;
  }

  /// The first key that got each number.
  std::span<const Slot> keys() const { return keys_.first(count_); }

 private:
  static u64 mixed(u64 bits) {
    constexpr u64 kOdd = 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 32) * kOdd;
    return ((bits ^ bits >> 32) * kOdd) >> 32;
  }

  std::span<u32> table_;
  std::span<Slot> keys_;
  u32 count_ = 0;
};

}  // namespace fabula::economy
