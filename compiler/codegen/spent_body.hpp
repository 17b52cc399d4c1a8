#pragma once

#include "compiler/ir/walk.hpp"
#include "compiler/source/pages.hpp"

namespace fabula::codegen {

/// Lets go of a huge body as its code is generated, so that the two are never both whole.
class SpentBody {
 public:
  static bool pays(const ir::Body& body) { return body.exprs.size() * sizeof(ir::Expr) >= kHugeBytes; }

  explicit SpentBody(const ir::Body& body)
      : body_(body), exprs_(body.exprs), stmts_(body.stmts), links_(body.linkPool) {}

  /// Neither it nor anything within it may be read again.
  void add(ir::StmtId id) {
    if (!id || stmts_.has(id.index)) return;
    forEachExpression(body_, body_[id], [&](ir::ExprId expr) { add(expr); });
    forEachChild(body_, body_[id], [&](ir::StmtId child) { add(child); });
    stmts_.add(id.index);
  }

 private:
  void add(ir::ExprId id) {
    if (exprs_.has(id.index)) return;
    const ir::Expr& expr = body_[id];
    forEachOperand(body_, expr, [&](ir::ExprId operand) { add(operand); });
    if (expr.kind == ir::ExprKind::Chain) links_.add(expr.links.first, expr.links.count);
    exprs_.add(id.index);
  }

  const ir::Body& body_;
  SpentRows exprs_, stmts_, links_;
};

}  // namespace fabula::codegen
