#include "vm/heap/arena.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace fabula {
namespace {

// Sizes are 32 bits wide, in bytes for strings.
constexpr u64 kHighestLimit = (u64{1} << 32) - 4096;
constexpr u64 kMebibyte = 1 << 20;

// realloc can move a large buffer without copying it, or holding two at once.
void* resizeInLibrary(void*, void* block, std::size_t, std::size_t size) {
  if (size != 0) return std::realloc(block, size);
  std::free(block);
  return nullptr;
}

void* resizeWith(Allocator allocator, Slot* data, u64 before, u64 after) {
  return (allocator.resize != nullptr ? allocator.resize : resizeInLibrary)(allocator.user, data, before * sizeof(Slot),
                                                                            after * sizeof(Slot));
}

}  // namespace

Arena::Arena() {
  setCapacity(64);
  std::fill_n(data_, kReserved, 0);
}
Arena::Arena(const Arena& other) { *this = other; }
Arena::Arena(Arena&& other) noexcept { *this = std::move(other); }
Arena::~Arena() {
  if (data_ != nullptr) resizeWith(allocator_, data_, capacity_, 0);
}

void Arena::setCapacity(u64 slots) {
  void* moved = resizeWith(allocator_, data_, capacity_, slots);
  if (moved == nullptr) throw ScriptError("the machine has no more memory for scripts");
  data_ = static_cast<Slot*>(moved);
  capacity_ = slots;
}

void Arena::setAllocator(Allocator allocator) {
  Arena moved(std::move(*this));
  allocator_ = allocator;
  try {
    *this = moved;
  } catch (const ScriptError&) {
    *this = std::move(moved);
    throw;
  }
}

Arena& Arena::operator=(const Arena& other) {
  if (this == &other) return *this;
  if (capacity_ < other.top_) setCapacity(other.top_);
  std::memcpy(data_, other.data_, other.extentBytes());
  top_ = other.top_;
  used_ = other.used_;
  limit_ = other.limit_;
  freeSmall_ = other.freeSmall_;
  gaps_ = other.gaps_;
  gapsBySize_ = other.gapsBySize_;
  return *this;
}

Arena& Arena::operator=(Arena&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(allocator_, other.allocator_);
  std::swap(capacity_, other.capacity_);
  std::swap(top_, other.top_);
  std::swap(used_, other.used_);
  std::swap(limit_, other.limit_);
  freeSmall_.swap(other.freeSmall_);
  gaps_.swap(other.gaps_);
  gapsBySize_.swap(other.gapsBySize_);
  return *this;
}

void Arena::setLimit(u64 bytes) { limit_ = std::min(bytes, kHighestLimit); }

void Arena::refuse() const {
  const std::string size =
      limit_ % kMebibyte == 0 ? fmt::format("{} MiB", limit_ / kMebibyte) : fmt::format("{} bytes", limit_);
  throw ScriptError(fmt::format("the scripts need more than their limit of {} of memory", size));
}

bool Arena::raiseTop(u64 top) {
  const u64 most = std::max(limit_ / sizeof(Slot), capacity_);
  if (top > most) return false;
  if (top > capacity_) setCapacity(std::min(most, std::max(top, capacity_ + capacity_ / 2)));
  top_ = static_cast<u32>(top);
  return true;
}

void Arena::mergeSmallBlocks() {
  for (std::size_t power = 0; power < freeSmall_.size(); ++power) {
    for (u32& block = freeSmall_[power]; block != 0;)
      freeLarge(std::exchange(block, static_cast<u32>(data_[block])), u32{1} << power);
  }
}

[[gnu::noinline]] u32 Arena::allocateFresh(u64 size) {
  if (size > kHighestLimit || !fits(size * sizeof(Slot))) refuse();
  for (const bool merged : {false, true}) {
    if (merged) mergeSmallBlocks();
    u32 block = top_;
    if (const auto fit = gapsBySize_.lower_bound({static_cast<u32>(size), 0}); fit != gapsBySize_.end()) {
      const u32 rest = fit->first - static_cast<u32>(size);
      block = fit->second;
      forgetGap(gaps_.find(block));
      if (rest > 0) freeLarge(block + static_cast<u32>(size), rest);
    } else if (!raiseTop(top_ + size)) {
      continue;
    }
    used_ += size * sizeof(Slot);
    return block;
  }
  refuse();
}

bool Arena::extend(u32 block, u32 size, u64 newSize) {
  if (size <= kLargestSmall || block + size != top_ || !fits((newSize - size) * sizeof(Slot)) ||
      !raiseTop(block + newSize)) {
    return false;
  }
  used_ += (newSize - size) * sizeof(Slot);
  return true;
}

bool Arena::trim(u32 block, u32 size, u64 slots) {
  if (size - slots <= kLargestSmall) return false;
  used_ -= slots * sizeof(Slot);
  freeLarge(block, static_cast<u32>(slots));
  return true;
}

void Arena::forgetGap(std::map<u32, u32>::iterator gap) {
  gapsBySize_.erase({gap->second, gap->first});
  gaps_.erase(gap);
}

u64 Arena::allocatedSlots() const {
  u64 slots = top_ - kReserved;
  for (std::size_t power = 0; power < freeSmall_.size(); ++power) {
    for (u32 block = freeSmall_[power]; block != 0; block = static_cast<u32>(data_[block])) slots -= u64{1} << power;
  }
  for (const auto& [block, size] : gaps_) slots -= size;
  return slots;
}

[[gnu::noinline]] void Arena::freeLarge(u32 block, u32 size) {
  if (const auto after = gaps_.find(block + size); after != gaps_.end()) {
    size += after->second;
    forgetGap(after);
  }
  if (auto before = gaps_.lower_bound(block); before != gaps_.begin()) {
    --before;
    if (before->first + before->second == block) {
      block = before->first;
      size += before->second;
      forgetGap(before);
    }
  }
  if (block + size == top_) {
    top_ = block;
  } else {
    gaps_.emplace(block, size);
    gapsBySize_.emplace(size, block);
  }
}

}  // namespace fabula
