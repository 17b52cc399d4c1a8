#pragma once

#include <array>

#include "vm/events/task.hpp"

namespace fabula {

struct Timer {
  Micros due = 0;
  u64 order = 0;
  TaskId task;  ///< Or else the trigger of a script.
  ScriptId script;
  u32 trigger = 0;
  u32 place = kNone;  ///< In Timers, which sets it.
  bool operator<(const Timer& other) const { return due != other.due ? due < other.due : order < other.order; }
};

/// The timers that are set, by when they are due and then by their order.
///
/// A crowd's timers mostly share a few instants. So those of one instant form a chain, which is added to and taken from
/// in constant time, and only the first of each chain is in the heap.
class Timers {
 public:
  bool empty() const { return heap_.empty(); }
  const Timer& first() const { return nodes_[heap_.front()].timer; }
  std::vector<Timer> inOrder() const;

  /// Its order is above all others'. Gives its place.
  u32 add(const Timer& timer) {
    // Member by member: copying a struct that was only just written stalls the CPU.
    Timer& added = nodes_[link(timer.due, timer.order)].timer;
    added.task = timer.task;
    added.script = timer.script;
    added.trigger = timer.trigger;
    return added.place;
  }
  void remove(u32 place);

 private:
  static constexpr Micros kUnused = -1;
  struct Node {
    Timer timer;
    u32 previous = kNone, next = kNone;
    u32 rank = kNone;  ///< In the heap, for the first of a chain.
  };

  u32 link(Micros due, u64 order);
  /// Puts the node where it belongs in the heap, starting from a hole.
  void sift(u32 place, u32 hole);

  std::vector<Node> nodes_;
  std::vector<u32> heap_;
  u32 unused_ = kNone;  ///< A chain too.
  /// The newest timer, for each hash of an instant. If it has gone or another has its entry, a new chain begins.
  std::array<u32, 16> newest_{};
};

}  // namespace fabula
