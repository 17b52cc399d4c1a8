#pragma once

#include <string_view>
#include <tuple>
#include <vector>

#include "vm/machine/machine.hpp"

namespace fabula::cli {

/// Counts how often the game passes a breakpoint. A pass keeps its number when the past is played again.
class Passes {
 public:
  Passes() = default;
  /// Those that count: `3` or `== 3` for the third, `> 3`, `>= 3`, `< 3`, `<= 3`, `% 3` for every third, or nothing for
  /// all. Throws DebugError.
  explicit Passes(std::string_view wanted);

  /// Whether this one counts.
  bool count(const State& state, bool again);

 private:
  using Stamp = std::tuple<Micros, u64, u64>;

  u64 first_ = 1, last_ = ~u64{0}, every_ = 1;
  bool selective_ = false;
  std::vector<Stamp> stamps_;
};

}  // namespace fabula::cli
