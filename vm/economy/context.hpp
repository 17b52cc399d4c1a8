#pragma once

#include <vector>

#include "vm/economy/plan.hpp"
#include "vm/economy/scratch.hpp"
#include "vm/economy/workers.hpp"

namespace fabula::economy {

struct Kernels;

/// What every part of a frame works with.
struct Context {
  const EconomyPlan::Parts& plan;
  EconomyState& state;
  Heap& heap;
  const Kernels* kernels = nullptr;
  Scratch scratch;
  Scratch pending;  ///< For what actions have worked out, which outlasts each one's own scratch.
  Workers workers;
  std::vector<Column> spareColumns;  ///< Those that rules have replaced, to hold the next frame's results.

  const Slot* column(ReaTypeId type, u32 slot) const { return state.tables[type].columns[slot].data(); }
  u32 count(ReaTypeId type) const { return state.tables[type].size(); }
  /// The handle if its entity lives, else none.
  Slot live(Slot handle) const { return state.find(handle) != nullptr ? handle : 0; }
};

/// Holds one count of each of some strings and lists, until it goes.
class Holder {
 public:
  explicit Holder(Heap& heap) : heap_(heap) {}
  Holder(const Holder&) = delete;
  Holder& operator=(const Holder&) = delete;
  ~Holder() {
    for (const std::span<const Slot> objects : held_) {
      for (const Slot object : objects) heap_.release(object);
    }
  }

  /// Takes over whatever these slots hold when it goes.
  void hold(std::span<const Slot> objects) { held_.push_back(objects); }

  Slot string(Scratch& scratch, std::string_view text) {
    const std::span<Slot> slot = scratch.filled<Slot>(1);
    hold(slot);
    return slot[0] = heap_.makeString(text);
  }

 private:
  Heap& heap_;
  std::vector<std::span<const Slot>> held_;
};

}  // namespace fabula::economy
