#pragma once

#include "vm/events/state.hpp"

namespace fabula {

/// About how much memory a copy of the state takes.
inline u64 estimatedBytes(const State& state) {
  u64 slots = state.globals.size() + state.work.stack.size() + state.work.queue.size();
  for (const EntityTable& table : state.economy.tables) slots += (table.columns.size() + 5) * table.size();
  return sizeof(State) + slots * sizeof(Slot) + state.heap.arena().extentBytes() +
         state.entities.rows.size() * sizeof(Entity) + state.tasks.rows.size() * 2 * sizeof(Task) +
         state.stage.things.size() * sizeof(ThingState);
}

}  // namespace fabula
