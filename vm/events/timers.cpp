#include "vm/events/timers.hpp"

#include <algorithm>

namespace fabula {

std::vector<Timer> Timers::inOrder() const {
  std::vector<Timer> timers;
  for (const u32 head : heap_) {
    for (u32 at = head; at != kNone; at = nodes_[at].next) timers.push_back(nodes_[at].timer);
  }
  std::sort(timers.begin(), timers.end());
  return timers;
}

u32 Timers::link(Micros due, u64 order) {
  if (unused_ == kNone) {
    unused_ = static_cast<u32>(nodes_.size());
    nodes_.push_back({.timer = {.due = kUnused}});
  }
  const u32 place = std::exchange(unused_, nodes_[unused_].next);
  const u32 before = std::exchange(newest_[static_cast<u64>(due) * 0x9E3779B97F4A7C15 >> 60], place);
  const bool chained = nodes_[before].timer.due == due;
  Node& node = nodes_[place];
  node.timer.due = due;
  node.timer.order = order;
  node.timer.place = place;
  node.previous = chained ? before : kNone;
  node.next = kNone;
  if (chained) {
    nodes_[before].next = place;
  } else {
    heap_.push_back(place);
    sift(place, static_cast<u32>(heap_.size() - 1));
  }
  return place;
}

void Timers::remove(u32 place) {
  Node& node = nodes_[place];
  if (node.next != kNone) nodes_[node.next].previous = node.previous;
  if (node.previous != kNone) {
    nodes_[node.previous].next = node.next;
  } else if (node.next != kNone) {
    // Two chains of one instant never interleave, so the next belongs just where this one stood.
    heap_[node.rank] = node.next;
    nodes_[node.next].rank = node.rank;
  } else {
    const u32 last = heap_.back();
    heap_.pop_back();
    if (last != place) sift(last, node.rank);
  }
  node.timer.due = kUnused;
  node.next = std::exchange(unused_, place);
}

[[gnu::noinline]] void Timers::sift(u32 place, u32 hole) {
  const Timer& timer = nodes_[place].timer;
  const auto timerAt = [&](u32 rank) -> const Timer& { return nodes_[heap_[rank]].timer; };
  const auto fillFrom = [&](u32 rank) {
    heap_[hole] = heap_[rank];
    nodes_[heap_[hole]].rank = hole;
    hole = rank;
  };
  while (hole > 0 && timer < timerAt((hole - 1) / 2)) fillFrom((hole - 1) / 2);
  for (u32 child = 2 * hole + 1; child < heap_.size(); child = 2 * hole + 1) {
    if (child + 1 < heap_.size() && timerAt(child + 1) < timerAt(child)) ++child;
    if (timer < timerAt(child)) break;
    fillFrom(child);
  }
  heap_[hole] = place;
  nodes_[place].rank = hole;
}

}  // namespace fabula
