#include "compiler/check/spent_syntax.hpp"

namespace fabula::check {

// A local's first value is kept, since `var A, B := V` shares it between statements.
void SpentSyntax::add(ast::StmtId id) {
  if (!id || stmts_.has(id.index)) return;
  const ast::Stmt& stmt = file_[id];
  for (const ast::ExprId expr : {stmt.target, stmt.value, stmt.limit}) add(expr);
  for (const ast::StmtId child : file_[stmt.children]) add(child);
  for (const ast::Arm& arm : file_[stmt.arms]) {
    add(arm.condition);
    add(arm.text);
    for (const ast::ExprId label : file_[arm.labels]) add(label);
    add(arm.body);
  }
  add(stmt.body);
  add(stmt.otherwise);
  arms_.add(stmt.arms.first, stmt.arms.count);
  stmts_.add(id.index);
}

void SpentSyntax::add(ast::ExprId id) {
  if (!id || exprs_.has(id.index)) return;
  const ast::Expr& expr = file_[id];
  add(expr.left);
  add(expr.right);
  if (expr.kind == ast::ExprKind::Chain) {
    for (const ast::Link& link : file_[expr.links]) add(link.operand);
    links_.add(expr.links.first, expr.links.count);
  } else if (expr.kind == ast::ExprKind::Call || expr.kind == ast::ExprKind::Array ||
             expr.kind == ast::ExprKind::Conditional) {
    for (const ast::ExprId item : file_[expr.items]) add(item);
  }
  exprs_.add(id.index);
}

}  // namespace fabula::check
