#pragma once

#include <bit>
#include <vector>

#include "vm/support/id.hpp"

namespace fabula {

/// A set of small numbers in which finding the next member skips 4,096 absent ones at a time.
class RankSet {
 public:
  bool empty() const { return count_ == 0; }
  bool contains(u32 rank) const { return rank / 64 < words_.size() && (words_[rank / 64] & bit(rank)) != 0; }

  void insert(u32 rank) {
    if (rank / 64 >= words_.size()) grow(rank);
    count_ += (words_[rank / 64] & bit(rank)) == 0 ? 1 : 0;
    words_[rank / 64] |= bit(rank);
    summary_[rank / 4096] |= bit(rank / 64);
  }

  void erase(u32 rank) {
    if (!contains(rank)) return;
    if ((words_[rank / 64] &= ~bit(rank)) == 0) summary_[rank / 4096] &= ~bit(rank / 64);
    --count_;
  }

  /// The least member from `rank` up, or kNone.
  u32 from(u32 rank) const {
    u32 word = rank / 64;
    if (word >= words_.size()) return kNone;
    if (const u64 rest = words_[word] >> (rank % 64); rest != 0) return rank + std::countr_zero(rest);
    for (++word; word / 64 < summary_.size(); word = (word / 64 + 1) * 64) {
      if (const u64 rest = summary_[word / 64] >> (word % 64); rest != 0) {
        word += std::countr_zero(rest);
        return word * 64 + std::countr_zero(words_[word]);
      }
    }
    return kNone;
  }

 private:
  static u64 bit(u32 index) { return u64{1} << (index % 64); }
  [[gnu::noinline]] void grow(u32 rank) {
    words_.resize(rank / 64 + 1);
    summary_.resize(rank / 4096 + 1);
  }

  std::vector<u64> words_;
  std::vector<u64> summary_;
  u32 count_ = 0;
};

}  // namespace fabula
