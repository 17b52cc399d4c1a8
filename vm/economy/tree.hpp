#pragma once

#include "vm/economy/kernels.hpp"

namespace fabula::economy {

/// A k-d tree over one side of a join, whose axes are its position, its radius and its keys.
struct Tree {
  struct Node {
    Run run;       ///< In `order`.
    u32 left = 0;  ///< Zero for a leaf. The right one is next, and both come after their parent.
  };
  std::span<u32> order;
  std::span<Node> nodes;
};

/// Its shape follows from the order of the values, and from distances, alone.
Tree buildTree(Scratch& scratch, const Join& join, const Side& side);

}  // namespace fabula::economy
