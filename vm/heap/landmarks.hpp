#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "vm/heap/slot.hpp"

namespace fabula {

/// Where the code points of one long text lie, so that none has to be counted from the start.
class Landmarks {
 public:
  /// The text is the one that these were made for, or that with more at its end.
  void catchUp(std::string_view text);
  u32 codePoints() const { return codePoints_; }
  /// The byte at which a code point starts; the text's size for the one past the last.
  u32 byteOf(std::string_view text, u32 codePoint);

  static constexpr u32 kSpacing = 64;

 private:
  std::vector<u32> before_{0};  ///< The code points that start before each multiple of kSpacing bytes.
  u32 bytes_ = 0, codePoints_ = 0;
  u32 lastCodePoint_ = 0, lastByte_ = 0;
};

/// By string. It is no part of the state: a copy starts empty.
class LandmarkCache {
 public:
  LandmarkCache() = default;
  LandmarkCache(const LandmarkCache&) {}
  LandmarkCache& operator=(const LandmarkCache&) {
    clear();
    return *this;
  }

  /// Unless `known`, whatever is kept for this offset was another string's. Nobody tells it of strings that are freed,
  /// so it starts over when it has seen much more text than the `heapBytes` could hold.
  Landmarks& of(Slot string, std::string_view text, bool known, u64 heapBytes);

 private:
  void clear();

  std::unordered_map<Slot, Landmarks> all_;
  u64 bytesSeen_ = 0;
  Slot lastString_ = 0;
  Landmarks* last_ = nullptr;
};

}  // namespace fabula
