#pragma once

#include <vector>

#include "vm/bytecode/function.hpp"

namespace fabula::save {

/// The ways into which a test's jumps divide the code that follows it.
struct Arms {
  /// A conditional jump, and the value that its register has when it leads into the arm.
  struct Edge {
    u32 jump;
    bool truth;
  };
  struct Arm {
    u32 start;
    std::vector<Edge> edges;
  };

  u32 lastJump = kNone;
  std::vector<Arm> arms;  ///< In order. The last is empty if it starts at `end`.
  u32 end = 0;
};

/// For the statement whose marker is at `pc`; none if it has no conditional jump. What follows an arm that never
/// falls out can't be told from an `else`, and needn't be: it counts as coming after the test.
Arms armsAt(const Function& function, u32 pc);

}  // namespace fabula::save
