#include "compiler/lint/closings.hpp"

#include <algorithm>

#include "compiler/ir/walk.hpp"
#include "compiler/lint/linter.hpp"

namespace fabula::linting {
namespace {

using ir::ExprKind;
using ir::Operation;

/// One assignment, held against conditions.
class Closing {
 public:
  Closing(const ir::Program& program, const ir::Body& conditions, const ir::Body& body, const ir::Stmt& assignment)
      : program_(program),
        body_(conditions),
        global_(body[assignment.target].index),
        operation_(assignment.operation),
        value_(ir::evaluate(program.module, body, assignment.value)) {}

  bool mayTurn(ir::ExprId id, bool wanted) const {
    const ir::Expr& expr = body_[id];
    if (expr.kind == ExprKind::Not) return mayTurn(expr.left, !wanted);
    if (isLogic(body_, expr)) {
      bool turns = false;
      forEachOperand(body_, expr, [&](ir::ExprId operand) { turns = turns || mayTurn(operand, wanted); });
      return turns;
    }
    if (value_ && isIt(expr)) return (value_->integer != 0) != wanted;
    if (value_ && expr.kind == ExprKind::Chain && expr.links.count == 1 && isIt(body_[expr.left])) {
      const ir::Link& link = body_[expr.links][0];
      if (keeps(link, wanted)) return false;
    }
    return reads(id);
  }

 private:
  bool isIt(const ir::Expr& expr) const { return expr.kind == ExprKind::Global && expr.index == global_; }

  bool reads(ir::ExprId id) const {
    const ir::Expr& expr = body_[id];
    const auto named = [&](const ir::Expr& each) { return isIt(each); };
    bool found = expr.kind == ExprKind::Call ? std::ranges::any_of(program_.bodies[FunctionId(expr.index)].exprs, named)
                                             : isIt(expr);
    forEachOperand(body_, expr, [&](ir::ExprId operand) { found = found || reads(operand); });
    return found;
  }

  /// Whether a comparison of the global that came out as `wanted` is sure to do so again.
  bool keeps(const ir::Link& link, bool wanted) const {
    const Value& value = value_.value();
    const bool above = link.operation == Operation::Greater || link.operation == Operation::AtLeast;
    const bool below = link.operation == Operation::Less || link.operation == Operation::AtMost;
    if (operation_ == Operation::Add || operation_ == Operation::Subtract) {
      const bool grows = value.isNumber() && (value.number() > 0) == (operation_ == Operation::Add);
      return (above || below) && grows == (above == wanted);
    }
    const std::optional<Value> bound = link.operand ? ir::evaluate(program_.module, body_, link.operand) : std::nullopt;
    if (operation_ != Operation::None || !bound) return false;
    if (value == *bound)
      return wanted == (link.operation == Operation::Equal || link.operation == Operation::AtLeast ||
                        link.operation == Operation::AtMost);
    if (!above && !below) return wanted == (link.operation == Operation::NotEqual);
    return value.isNumber() && wanted == (above == (value.number() > bound->number()));
  }

  const ir::Program& program_;
  const ir::Body& body_;
  u32 global_;
  Operation operation_;
  std::optional<Value> value_;
};

}  // namespace

bool mayClose(const ir::Program& program, const Gate& gate, const ir::Body& body, const ir::Stmt& assignment) {
  return Closing(program, *gate.body, body, assignment).mayTurn(gate.condition, gate.wanted);
}

}  // namespace fabula::linting
