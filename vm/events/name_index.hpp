#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "vm/heap/slot.hpp"

namespace fabula {

struct State;

/// Finds entities by name. Spawning and destroying know nothing of it: it catches up when it is asked.
class NameIndex {
 public:
  /// The first in creation order, or none.
  Slot find(const State& state, std::string_view name);

 private:
  void catchUp(const State& state);

  std::unordered_multimap<std::size_t, Slot> byHash_;  ///< With some that are gone.
  std::vector<u32> generations_;                       ///< By row, of the entity that was last entered.
};

}  // namespace fabula
