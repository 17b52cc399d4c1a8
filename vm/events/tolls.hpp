#pragma once

#include <vector>

#include "vm/bytecode/module.hpp"

/// Work whose size the code shows counts towards the limit on steps as a toll on its statement. See costs.hpp.
namespace fabula {

struct Tolls {
  /// For each instruction, what is counted when it runs: only a Statement has any. Empty if none has.
  std::vector<u32> at;
  /// For the code before the first statement, which is all of a guard or a condition.
  u32 ahead = 0;
};

/// One for each function. Code too short to be a step's worth has none, so most loops and calls count just their step.
Table<FunctionId, Tolls> findTolls(const Module& module);

}  // namespace fabula
