#pragma once

#include <map>
#include <optional>
#include <vector>

#include "vm/bytecode/ids.hpp"
#include "vm/economy/exact_sum.hpp"
#include "vm/heap/slot.hpp"

namespace fabula {

using Column = std::vector<Slot>;

/// The entities of one type, a row each, in creation order.
struct EntityTable {
  Column handles;
  Column serials;  ///< Each entity's place in the creation order of all types, from 1.
  Column names;    ///< Strings; empty for the unnamed.
  /// One for each slot of the type's fields. A reference in a column is live or none; one in a list may be neither.
  std::vector<Column> columns;
  /// Rows that scripts have destroyed, and the first that they haven't. Both are 0 whenever no script runs.
  u32 removed = 0, firstLive = 0;

  u32 size() const { return static_cast<u32>(handles.size()); }
};

/// What a handle leads to. A handle is `generation << 32 | index + 1`.
struct HandleEntry {
  u32 generation = 0;  ///< Grows when the entity is removed.
  ReaTypeId type;      ///< None while the entry is free.
  u32 row = 0;         ///< While it is free, the next free entry + 1.
};

/// What one rule has worked out in this frame, and has yet to take effect.
struct RuleResults {
  u32 count = 0;                ///< The entities that it holds for.
  std::vector<u32> rows;        ///< Which they are, if it has a condition.
  std::vector<Column> columns;  ///< A value for each of them, for each slot that it writes.
};

/// Up to so many reals are summed in creation order, and more exactly, so that their sum can follow a change.
inline constexpr u32 kSummedInOrder = 1024;

/// The sum of a column, kept until a frame changes the column, so that asking again costs nothing.
struct KnownSum {
  ReaTypeId type;
  u32 slot = 0;
  Slot value = 0;
  std::optional<economy::ExactSum> exact;  ///< Of many reals, once one of them has changed.
};

/// Where a frame has got to. All empty between frames.
struct FrameProgress {
  enum class Phase : u8 { Idle, Rules, Events, Actions };
  Phase phase = Phase::Idle;
  u32 item = 0;  ///< The rule or action.
  u32 part = 0;  ///< A rule's condition is 0, and its writes follow.
  u32 row = 0;
  std::vector<RuleResults> results;
  /// What the part has given so far, by the values of its RulePart::deciding. The results hold the counts.
  std::map<std::vector<Slot>, std::vector<Slot>> answers;
};

/// All that REA knows, as plain data. Its strings and lists are in the heap, so the two are copied together.
struct EconomyState {
  Table<ReaTypeId, EntityTable> tables;
  std::vector<HandleEntry> entries;
  u32 firstFree = 0;  ///< An entry + 1.
  u64 created = 0;
  Column byName;  ///< Handles, in an open hash table. Those of removed entities stay until it is rebuilt.
  u32 namesUsed = 0;
  FrameProgress frame;
  std::vector<KnownSum> sums;
  bool hasRemoved = false;  ///< Some table has.

  /// Where a live entity is; null for none, or one that is gone.
  const HandleEntry* find(Slot handle) const {
    const u32 index = static_cast<u32>(handle) - 1;
    if (index >= entries.size()) return nullptr;
    const HandleEntry& entry = entries[index];
    return entry.generation == handle >> 32 && entry.type ? &entry : nullptr;
  }
};

}  // namespace fabula
