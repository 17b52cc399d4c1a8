#pragma once

#include "vm/heap/heap.hpp"
#include "vm/support/text.hpp"

namespace fabula {

/// In place of a string's `element`: it is known to have a byte for each code point. Whatever changes a string's bytes
/// clears it.
inline constexpr TypeId kAscii{kNone - 1};

/// Takes constant time for an ASCII string, after the first.
inline u32 codePointsOf(Heap& heap, Slot string) {
  if (heap.header(string).element == kAscii) return heap.size(string);
  const auto count = static_cast<u32>(countCodePoints(heap.text(string)));
  if (string != 0 && count == heap.size(string)) heap.header(string).element = kAscii;
  return count;
}

}  // namespace fabula
