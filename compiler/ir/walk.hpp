#pragma once

#include "compiler/ir/ir.hpp"

namespace fabula::ir {

/// Calls `visit` with each direct operand of the expression, in the order of evaluation.
template <class Visit>
void forEachOperand(const Body& body, const Expr& expr, const Visit& visit) {
  if (expr.left) visit(expr.left);
  switch (expr.kind) {
    case ExprKind::Element:
    case ExprKind::Range: visit(expr.right); break;
    case ExprKind::Chain:
      for (const Link& link : body[expr.links]) {
        if (link.operand) visit(link.operand);
      }
      break;
    case ExprKind::Conditional:
    case ExprKind::Construct:
    case ExprKind::Array:
    case ExprKind::Set:
    case ExprKind::Call:
    case ExprKind::Create:
    case ExprKind::CallValue:
    case ExprKind::Library:
    case ExprKind::Gather:
    case ExprKind::CallMethod:
    case ExprKind::Builtin:
    case ExprKind::Line:
      for (const ExprId item : body[expr.items]) visit(item);
      break;
    default: break;
  }
}

inline bool hasArms(StmtKind kind) {
  return kind == StmtKind::If || kind == StmtKind::Case || kind == StmtKind::Choose;
}

inline bool hasChildren(StmtKind kind) {
  return kind == StmtKind::Block || (kind >= StmtKind::All && kind <= StmtKind::Cycle);
}

/// Calls `visit` with each expression of the statement itself.
template <class Visit>
void forEachExpression(const Body& body, const Stmt& stmt, const Visit& visit) {
  for (const ExprId id : {stmt.target, stmt.value, stmt.limit}) {
    if (id) visit(id);
  }
  if (stmt.kind == StmtKind::Send || stmt.kind == StmtKind::Run) {
    for (const ExprId id : body[stmt.arguments]) visit(id);
  }
  if (!hasArms(stmt.kind)) return;
  for (const Arm& arm : body[stmt.arms]) {
    if (arm.list) visit(arm.list);
    if (arm.condition) visit(arm.condition);
    if (arm.text) visit(arm.text);
    for (const ExprId id : body[arm.labels]) visit(id);
  }
}

/// Calls `visit` with each statement directly inside this one.
template <class Visit>
void forEachChild(const Body& body, const Stmt& stmt, const Visit& visit) {
  if (hasChildren(stmt.kind)) {
    for (const StmtId child : body[stmt.children]) visit(child);
  } else if (hasArms(stmt.kind)) {
    for (const Arm& arm : body[stmt.arms]) visit(arm.body);
  }
  if (stmt.body) visit(stmt.body);
  if (stmt.otherwise) visit(stmt.otherwise);
}

}  // namespace fabula::ir
