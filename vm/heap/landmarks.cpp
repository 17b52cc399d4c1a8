#include "vm/heap/landmarks.hpp"

#include <algorithm>
#include <cstring>

namespace fabula {
namespace {

bool startsCodePoint(char byte) { return (byte & 0xC0) != 0x80; }

/// In so many bytes, eight at a time.
u32 startsInStretch(const char* bytes) {
  constexpr u64 kEachByte = 0x0101010101010101;
  u64 continuations = 0;
  for (u32 at = 0; at < Landmarks::kSpacing; at += sizeof(u64)) {
    u64 word = 0;
    std::memcpy(&word, bytes + at, sizeof word);
    continuations += (word >> 7 & ~word >> 6) & kEachByte;
  }
  return Landmarks::kSpacing - static_cast<u32>(continuations * kEachByte >> 56);
}

}  // namespace

void Landmarks::catchUp(std::string_view text) {
  if (text.size() == bytes_) return;
  while (before_.size() * kSpacing <= text.size())
    before_.push_back(before_.back() + startsInStretch(text.data() + (before_.size() - 1) * kSpacing));
  bytes_ = static_cast<u32>(text.size());
  codePoints_ = before_.back() +
                static_cast<u32>(std::ranges::count_if(text.substr((before_.size() - 1) * kSpacing), startsCodePoint));
}

u32 Landmarks::byteOf(std::string_view text, u32 codePoint) {
  if (codePoint == codePoints_) return bytes_;
  if (codePoint - lastCodePoint_ > kSpacing / 4) {
    const auto landmark = std::ranges::upper_bound(before_, codePoint) - 1;
    lastCodePoint_ = *landmark;
    lastByte_ = static_cast<u32>(landmark - before_.begin()) * kSpacing;
    while (!startsCodePoint(text[lastByte_])) ++lastByte_;
  }
  while (lastCodePoint_ < codePoint) lastCodePoint_ += startsCodePoint(text[++lastByte_]) ? 1 : 0;
  return lastByte_;
}

void LandmarkCache::clear() {
  if (last_ == nullptr) return;
  all_ = {};
  bytesSeen_ = lastString_ = 0;
  last_ = nullptr;
}

Landmarks& LandmarkCache::of(Slot string, std::string_view text, bool known, u64 heapBytes) {
  if (!known) {
    if (bytesSeen_ > 2 * heapBytes) clear();
    bytesSeen_ += text.size();
  }
  if (string != lastString_) last_ = &all_[string];
  lastString_ = string;
  if (!known) *last_ = {};
  last_->catchUp(text);
  return *last_;
}

}  // namespace fabula
