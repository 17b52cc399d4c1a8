#pragma once

#include <cstring>

#include "vm/heap/heap.hpp"
#include "vm/support/text.hpp"

namespace fabula {

/// As quick as copying the string, and if it is, constant time from then on.
bool isAscii(Heap& heap, Slot string);

inline u32 codePointsOf(Heap& heap, Slot string) {
  if (heap.header(string).element == kAscii || isAscii(heap, string)) return heap.size(string);
  return heap.size(string) < Landmarks::kSpacing ? static_cast<u32>(countCodePoints(heap.text(string)))
                                                 : heap.landmarksOf(string).codePoints();
}

struct ByteRange {
  u64 begin = 0, size = 0;
};

/// Up to `count` code points, from the position `from` in a string that has `length` of them.
inline ByteRange bytesOfCodePoints(Heap& heap, Slot string, u64 length, u64 from, u64 count) {
  if (count > length - from) count = length - from;
  if (length == heap.size(string)) return {from, count};
  const std::string_view text = heap.text(string);
  const u64 begin = text.size() < Landmarks::kSpacing ? codePointOffset(text, from)
                                                      : heap.landmarksOf(string).byteOf(text, static_cast<u32>(from));
  return {begin, codePointOffset(text.substr(begin), count)};
}

/// The heap's own string for a byte that is a whole code point, uncounted.
inline Slot letterAt(const Heap& heap, Slot string, u64 byte) {
  return heap.letters() + Slot{Arena::kSmallest} * (heap.text(string)[byte] & 0x7F);
}

/// A call of memcpy costs more than most texts take to copy.
[[gnu::always_inline]] inline void copyBytes(char* to, const char* from, u64 size) {
  if (size > 16) {
    std::memcpy(to, from, size);
  } else if (size >= 8) {
    std::memcpy(to, from, 8);
    std::memcpy(to + size - 8, from + size - 8, 8);
  } else if (size >= 4) {
    std::memcpy(to, from, 4);
    std::memcpy(to + size - 4, from + size - 4, 4);
  } else if (size > 0) {
    to[0] = from[0];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  }
}

/// With a count for the caller.
Slot partOf(Heap& heap, Slot string, ByteRange part);

}  // namespace fabula
