#pragma once

#include "compiler/ir/ir.hpp"
#include "vm/support/graph.hpp"

namespace fabula::ir {

/// Who may call whom. Its nodes are the functions, and then the types: a routine type calls each routine that is named
/// as a value of it, and a method calls those that replace it.
struct CallGraph {
  explicit CallGraph(const Program& program);
  /// The node that an expression calls, or kNone.
  u32 calleeOf(const Body& body, const Expr& expr) const;

  u32 functions;
  Edges callers;
};

/// The local, global or field that a place lies in.
inline const Expr& rootOf(const Body& body, ExprId place) {
  while (body[place].kind == ExprKind::Member || body[place].kind == ExprKind::Element) place = body[place].left;
  return body[place];
}

/// The function that the expression calls by name, or names as a value. Else none.
FunctionId namedFunction(const Module& module, const Expr& expr);

}  // namespace fabula::ir
