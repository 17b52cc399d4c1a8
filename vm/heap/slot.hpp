#pragma once

#include <bit>
#include <stdexcept>

#include "vm/support/id.hpp"
#include "vm/support/point.hpp"

namespace fabula {

/// One untagged scalar. See TypeKind.
using Slot = u64;

inline i64 asInt(Slot slot) { return static_cast<i64>(slot); }
inline double asReal(Slot slot) { return std::bit_cast<double>(slot); }
inline Point asPoint(const Slot* slots) { return {asReal(slots[0]), asReal(slots[1])}; }
inline Slot intSlot(i64 number) { return static_cast<Slot>(number); }
inline Slot realSlot(double number) { return std::bit_cast<Slot>(number); }

inline void storePoint(Slot* slots, Point point) {
  slots[0] = realSlot(point.x);
  slots[1] = realSlot(point.y);
}

/// Things and rooms are stored one up, so that zero is none.
template <class Key>
Key asId(Slot slot) {
  return Key(static_cast<u32>(slot - 1));
}
template <class Tag>
Slot idSlot(Id<Tag> id) {
  return static_cast<u32>(id.index + 1);
}

/// A runtime error. The runtime catches it, and adds the place and the script's stack.
struct ScriptError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace fabula
