#pragma once

#include "compiler/syntax/ast.hpp"

namespace fabula::syntax {

/// The tree of some of a file's declarations, whose text may have moved since it was made.
struct MovedTree {
  const ast::File* tree;
  u32 shift;  ///< What is added to its offsets. It wraps round for a move towards the start.
};

/// Fills an empty tree with those of its file's parts, in their order.
void join(ast::File& whole, std::span<const MovedTree> parts);

}  // namespace fabula::syntax
