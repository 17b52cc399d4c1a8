// constant-condition, division-by-zero, no-effect and duplicate-case

#include <fmt/core.h>

#include <algorithm>

#include "compiler/ir/walk.hpp"
#include "compiler/lint/linter.hpp"

namespace fabula::linting {
namespace {

using ir::ExprKind;
using ir::Operation;
using ir::StmtKind;

class Expressions {
 public:
  Expressions(Linter& linter, const ir::Body& body) : linter_(linter), module_(linter.module), body_(body) {}

  void lint(const Function& function) {
    for (const ir::Link& link : body_.linkPool) lintDivision(link);
    for (const ir::Stmt& stmt : body_.stmts) {
      switch (stmt.kind) {
        case StmtKind::If:
        case StmtKind::Choose:
          for (const ir::Arm& arm : body_[stmt.arms]) lintCondition(arm.condition);
          if (function.language == Language::Scriptarin) lintEmptyThen(stmt);
          break;
        case StmtKind::While:
        case StmtKind::Repeat:
          if (!keepsGoing(stmt)) lintCondition(stmt.value);
          break;
        case StmtKind::WaitUntil: lintCondition(stmt.value); break;
        case StmtKind::Return:
          if (function.kind == Function::Kind::Test) lintCondition(stmt.value);
          break;
        case StmtKind::Case: lintLabels(stmt); break;
        case StmtKind::Assign:
        case StmtKind::Evaluate: lintEffect(stmt); break;
        default: break;
      }
    }
    for (const ir::Expr& expr : body_.exprs) {
      if (expr.kind != ExprKind::Conditional) continue;
      for (u32 index = 0; index + 1 < expr.items.count; index += 2) lintCondition(body_[expr.items][index]);
    }
  }

  void lintCondition(ir::ExprId id) {
    if (!id || body_[id].type != kBool) return;
    if (const std::optional<bool> truth = decide(id)) {
      linter_.faultedConditions.insert(spanOf(id));
      linter_.warn(Code::ConstantCondition, spanOf(id), fmt::format("this condition is always {}", *truth));
    }
  }

 private:
  Span spanOf(ir::ExprId id) const { return body_.span(body_[id].extent); }

  bool keepsGoing(const ir::Stmt& loop) const {
    const ir::Expr& test = body_[loop.value];
    return test.kind == ExprKind::Constant && (test.bits != 0) == (loop.kind == StmtKind::While);
  }

  /// A named constant is there to be changed, so it decides nothing.
  std::optional<bool> decide(ir::ExprId id) const {
    const ir::Expr& expr = body_[id];
    if (expr.kind == ExprKind::Not) {
      const std::optional<bool> inner = decide(expr.left);
      return inner ? std::optional(!*inner) : std::nullopt;
    }
    if (expr.kind == ExprKind::Chain && expr.links.count > 0) {
      const ir::Link& first = body_[expr.links][0];
      if (isLogic(body_, expr)) return decideLogic(expr);
      if (expr.links.count == 1 && comparesWithItself(expr.left, first)) {
        return first.operation == Operation::Equal || first.operation == Operation::AtMost ||
               first.operation == Operation::AtLeast;
      }
    }
    const std::optional<Value> value = ir::evaluate(module_, body_, id);
    if (!value || value->kind != Value::Kind::Bool || namesConstant(body_, id)) return std::nullopt;
    return value->integer != 0;
  }

  std::optional<bool> decideLogic(const ir::Expr& chain) const {
    const bool decisive = body_[chain.links][0].operation == Operation::Or;
    bool decided = false, known = true;
    forEachOperand(body_, chain, [&](ir::ExprId operand) {
      const std::optional<bool> truth = decide(operand);
      decided |= truth == decisive;
      known &= truth.has_value();
    });
    return decided ? std::optional(decisive) : known ? std::optional(!decisive) : std::nullopt;
  }

  /// A real that isn't a number differs from itself, which is how one tests for it.
  bool comparesWithItself(ir::ExprId left, const ir::Link& link) const {
    const bool equality = link.operation == Operation::Equal || link.operation == Operation::NotEqual;
    return link.operation >= Operation::Equal && link.operation <= Operation::AtLeast &&
           !(equality && body_[left].type == kReal) && samePlace(left, link.operand);
  }

  bool samePlace(ir::ExprId one, ir::ExprId other) const {
    const ir::Expr& a = body_[one];
    const ir::Expr& b = body_[other];
    if (a.kind != b.kind || a.index != b.index || a.type != b.type || a.type == kError || a.native) return false;
    if (a.kind == ExprKind::Local || a.kind == ExprKind::Global) return true;
    if (a.kind == ExprKind::Element) return samePlace(a.left, b.left) && samePlace(a.right, b.right);
    return (a.kind == ExprKind::Field || a.kind == ExprKind::Member || a.kind == ExprKind::ReaField) &&
           samePlace(a.left, b.left);
  }

  void lintDivision(const ir::Link& link) {
    if (link.operation != Operation::Divide && link.operation != Operation::Remainder) return;
    const std::optional<Value> divisor = ir::evaluate(module_, body_, link.operand);
    if (!divisor || !divisor->isNumber() || divisor->number() != 0 || namesConstant(body_, link.operand)) return;
    linter_.warn(Code::DivisionByZero, spanOf(link.operand), "dividing by zero will stop the game with an error");
  }

  void lintEffect(const ir::Stmt& stmt) {
    if (stmt.implicit) return;
    const ir::Expr& value = body_[stmt.value];
    if (stmt.kind == StmtKind::Assign) {
      if (stmt.operation != Operation::None || !samePlace(stmt.target, stmt.value)) return;
      linter_.warn(Code::NoEffect, body_.span(stmt.extent),
                   fmt::format("{} is given the value that it already has",
                               quoted(linter_.project.sources.text(spanOf(stmt.target)))));
    } else if (value.kind == ExprKind::Builtin &&
               (infoOf(value.builtin()).is(kPure) || infoOf(value.builtin()).is(kReads))) {
      linter_.warn(
          Code::NoEffect, spanOf(stmt.value),
          fmt::format("{} only gives a result, which nothing uses here", quoted(infoOf(value.builtin()).name)));
    }
  }

  void lintEmptyThen(const ir::Stmt& stmt) {
    const std::span<const ir::Arm> arms = body_[stmt.arms];
    if (arms.empty() || !arms.back().condition || stmt.otherwise || body_.damaged) return;
    const SourceFile& file = linter_.project.sources[body_.file];
    const std::string_view text = file.text(), then = "then";
    const std::size_t word = text.find_first_not_of(") \t\n", body_[arms.back().condition].extent.end);
    if (word == std::string_view::npos || !equalIgnoringCase(text.substr(word, then.size()), then)) return;
    const auto next = static_cast<u32>(text.find_first_not_of(" \t", word + then.size()));
    if (next >= text.size() || text[next] != ';') return;
    linter_.warn(Code::NoEffect, file.span(next, next + 1), "this ';' ends the 'if', so what follows always runs")
        .suggest("remove it")
        .replace(file.span(next, next + 1), "");
  }

  std::optional<i64> ordinal(ir::ExprId id) const {
    if (body_[id].kind == ExprKind::Constant && body_[id].type != kReal) return body_[id].integer();
    const std::optional<Value> value = ir::evaluate(module_, body_, id);
    return value && value->kind == Value::Kind::Int ? std::optional(value->integer) : std::nullopt;
  }

  /// A label that only partly overlaps earlier ones is a way to write "the rest of these".
  void lintLabels(const ir::Stmt& stmt) {
    Names texts;
    std::map<i64, i64> taken;  // The first and last of each run of numbers.
    for (const ir::Arm& arm : body_[stmt.arms]) {
      for (const ir::ExprId label : body_[arm.labels]) {
        const bool range = body_[label].kind == ExprKind::Range;
        const std::optional<i64> low = ordinal(range ? body_[label].left : label);
        const std::optional<i64> high = range ? ordinal(body_[label].right) : low;
        const std::optional<std::string> text = range ? std::nullopt : constantText(module_, body_, label);
        if (low && high && *low > *high) {
          linter_.warn(Code::DuplicateCase, spanOf(label), "this range is empty, since it starts above its end");
        } else if (text ? !texts.insert(*text).second : low && high && !take(taken, *low, *high)) {
          linter_.warn(Code::DuplicateCase, spanOf(label),
                       "an earlier label takes this already, so this one never matches");
        }
      }
    }
  }

  /// False if all of it was taken before.
  static bool take(std::map<i64, i64>& taken, i64 low, i64 high) {
    const auto touches = [](i64 end, i64 start) { return end >= start || end + 1 == start; };
    auto run = taken.upper_bound(low);
    if (run != taken.begin() && std::prev(run)->second >= high) return false;
    if (run != taken.begin() && touches(std::prev(run)->second, low)) low = (--run)->first;
    for (; run != taken.end() && touches(high, run->first); run = taken.erase(run)) high = std::max(high, run->second);
    taken.emplace(low, high);
    return true;
  }

  Linter& linter_;
  const Module& module_;
  const ir::Body& body_;
};

}  // namespace

void lintExpressions(Linter& linter) {
  for (const FunctionId id : linter.program.bodies.ids()) {
    Expressions(linter, linter.program.bodies[id]).lint(linter.module.functions[id]);
  }
  for (const ReaRule& rule : linter.module.reaRules) {
    if (!rule.when) continue;
    const ir::Body& body = linter.program.bodies[rule.when];
    for (const ir::Stmt& stmt : body.stmts) {
      if (stmt.kind == StmtKind::Return) Expressions(linter, body).lintCondition(stmt.value);
    }
  }
}

}  // namespace fabula::linting
