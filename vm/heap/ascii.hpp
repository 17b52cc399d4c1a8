#pragma once

#include "vm/heap/heap.hpp"
#include "vm/support/text.hpp"

namespace fabula {

/// In place of a string's `element`: it is known to have a byte for each code point. Whatever changes a string's bytes
/// clears it.
inline constexpr TypeId kAscii{kNone - 1};

/// As quick as copying the string, and if it is, constant time from then on.
bool isAscii(Heap& heap, Slot string);

inline u32 codePointsOf(Heap& heap, Slot string) {
  if (heap.header(string).element == kAscii || isAscii(heap, string)) return heap.size(string);
  return static_cast<u32>(countCodePoints(heap.text(string)));
}

struct ByteRange {
  u64 begin = 0, size = 0;
};

/// Up to `count` code points, from the position `from` in a string that has `length` of them.
inline ByteRange bytesOfCodePoints(const Heap& heap, Slot string, u64 length, u64 from, u64 count) {
  if (count > length - from) count = length - from;
  if (length == heap.size(string)) return {from, count};
  const u64 begin = codePointOffset(heap.text(string), from);
  return {begin, codePointOffset(heap.text(string).substr(begin), count)};
}

}  // namespace fabula
