#pragma once

#include "vm/heap/heap.hpp"
#include "vm/support/value.hpp"

/// What work counts towards the limit on steps. A step stands for at most about 100 ns of an optimised build.
///
/// Work whose size the code shows is a toll on its statement. The rest is spent where it is done, and is reckoned from
/// the values alone, never from a cache, the engine or what the host listens to. Freeing is paid for by making.
namespace fabula {

/// Bytes in a step: copied or compared; looked at one by one, or hashed; written out by a host.
inline constexpr u64 kCopiedBytes = 384, kScannedBytes = 64, kPrintedBytes = 8;
/// Bytes in a step that are moved along within an array.
inline constexpr u64 kMovedBytes = 1024;
/// A dictionary's new key, with its share of the growing.
inline constexpr u64 kNewKeySteps = 1;
/// Copying a shorter text to append to it is free, so that it doesn't matter who else holds it.
inline constexpr u64 kLongText = 2048;
/// An effect for the host.
inline constexpr u64 kEffectSteps = 8;
/// Beside its own step, for its effect.
inline constexpr i64 kSwitchSteps = 9;
/// Starting or waking a script.
inline constexpr u64 kTaskSteps = 2;

inline u64 joinSteps(u64 left, u64 right, bool inPlace) {
  return right == 0 ? 0 : (right + (inPlace || left < kLongText ? 0 : left)) / kCopiedBytes;
}
inline u64 equalTextSteps(u64 left, u64 right) { return left == right ? left / kCopiedBytes : 0; }
inline u64 lessTextSteps(u64 left, u64 right) { return (left < right ? left : right) / kCopiedBytes; }
/// Making or copying so many elements of an array.
u64 elementSteps(const Heap& heap, TypeId element, u64 count);
inline u64 copySteps(const Heap& heap, Slot array) {
  return array == 0 ? 0 : elementSteps(heap, heap.header(array).element, heap.size(array));
}
inline u64 growthSteps(const Heap& heap, Slot array, TypeId element, u64 size) {
  return size <= heap.size(array) || size > kNone ? 0 : elementSteps(heap, element, size - heap.size(array));
}

/// Making a value and writing it out, where so many bytes of its texts are a step.
u64 valueSteps(const Value& value, u64 bytesPerStep);

}  // namespace fabula
