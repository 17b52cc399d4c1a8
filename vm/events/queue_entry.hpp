#pragma once

#include "vm/events/state.hpp"

/// The first slot of an entry in Work::queue.
namespace fabula {

inline Slot headOfEntry(QueueEntry kind, u32 id) { return Slot{id} << 8 | static_cast<u8>(kind); }
inline QueueEntry kindOfEntry(Slot head) { return static_cast<QueueEntry>(head & 0xFF); }
inline u32 idOfEntry(Slot head) { return static_cast<u32>(head >> 8); }

}  // namespace fabula
