#pragma once

#include "compiler/ir/ir.hpp"

namespace fabula::linting {

/// A condition that code passes only while it is `wanted`.
struct Gate {
  const ir::Body* body = nullptr;
  ir::ExprId condition;
  bool wanted = true;
};

/// Whether this assignment to a global, which stands in `body`, may close the gate.
bool mayClose(const ir::Program& program, const Gate& gate, const ir::Body& body, const ir::Stmt& assignment);

}  // namespace fabula::linting
