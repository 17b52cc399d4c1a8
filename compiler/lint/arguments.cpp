// invalid-argument

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "compiler/ir/walk.hpp"
#include "compiler/lint/linter.hpp"
#include "vm/bytecode/arithmetic.hpp"
#include "vm/support/text.hpp"
#include "vm/world/tiles.hpp"

namespace fabula::linting {
namespace {

using ir::ExprKind;

class ConstantArguments {
 public:
  ConstantArguments(Linter& linter, const ir::Body& body) : linter_(linter), body_(body) {}

  void lint() {
    for (const ir::Expr& expr : body_.exprs) {
      if (expr.kind == ExprKind::Builtin && expr.type != kError) lintCall(expr);
      if (expr.kind == ExprKind::Element && linter_.module.types[body_[expr.left].type].kind == TypeKind::Array)
        lintIndex(expr);
    }
    for (const ir::Stmt& stmt : body_.stmts) {
      if (stmt.kind != ir::StmtKind::Resize) continue;
      if (const auto size = integer(stmt.value); size && *size < 0) {
        warn(stmt.value, fmt::format("an array can't have the length {}", *size));
      }
    }
  }

 private:
  void warn(ir::ExprId culprit, const std::string& why) {
    linter_.warn(Code::InvalidArgument, body_.span(body_[culprit].extent),
                 "this will stop the game with an error: " + why);
  }

  /// Code that tests named constants may have made sure that this one fits.
  bool mayBeExcused(ir::ExprId id) {
    if (!namesConstant(body_, id)) return false;
    if (!testsConstants_) {
      const auto tests = [&](ir::ExprId condition) { return condition && namesConstant(body_, condition); };
      testsConstants_ =
          std::ranges::any_of(body_.armPool, tests, &ir::Arm::condition) ||
          std::ranges::any_of(body_.stmts,
                              [&](const ir::Stmt& stmt) {
                                return (stmt.kind == ir::StmtKind::While && tests(stmt.value)) || tests(stmt.limit);
                              }) ||
          std::ranges::any_of(body_.exprs, [&](const ir::Expr& expr) {
            return (expr.kind == ExprKind::Conditional && tests(body_[expr.items][0])) ||
                   (isLogic(body_, expr) && tests(expr.left));
          });
    }
    return *testsConstants_;
  }

  std::optional<Value> constant(ir::ExprId id, Value::Kind kind) {
    std::optional<Value> value = id ? ir::evaluate(linter_.module, body_, id) : std::nullopt;
    if (!value || value->kind != kind || mayBeExcused(id)) return std::nullopt;
    return value;
  }

  std::optional<i64> integer(ir::ExprId id) {
    const std::optional<Value> value = constant(id, Value::Kind::Int);
    return value ? std::optional(value->integer) : std::nullopt;
  }

  void lintCall(const ir::Expr& call) {
    const std::span<const ir::ExprId> given = body_[call.items];
    switch (call.builtin()) {
      case Builtin::Random:
        if (const auto range = integer(given[0]); range && *range < 1) {
          warn(given[0], fmt::format("random needs at least 1 outcome, not {}", *range));
        }
        return;
      case Builtin::Sqrt:
        if (const auto value = constant(given[0], Value::Kind::Real); value && value->number() < 0) {
          warn(given[0], fmt::format("{} has no square root", toText(*value)));
        }
        return;
      case Builtin::ToInt:
      case Builtin::Trunc:
      case Builtin::Round:
        if (const auto value = constant(given[0], Value::Kind::Real); value && !fitsInt(value->number())) {
          warn(given[0], fmt::format("{} doesn't fit in an int", toText(*value)));
        }
        return;
      case Builtin::ParseInt:
      case Builtin::ParseReal: return lintNumberText(given[0]);
      case Builtin::Substring: return lintSubstring(given[0], given[1], given[2]);
      case Builtin::Letter: return lintLetter(given[0], given[1]);
      case Builtin::GenerateMap: return lintNewMap(given[0], given[1], given[2]);
      default: return;
    }
  }

  void lintNumberText(ir::ExprId id) {
    const std::optional<Value> value = constant(id, Value::Kind::String);
    if (!value) return;
    if (value->text.find_first_of("0123456789") == std::string::npos ||
        value->text.find_first_not_of("0123456789+-.eE \t") != std::string::npos) {
      warn(id, quoted(value->text) + " is not a number");
    }
  }

  void lintSubstring(ir::ExprId text, ir::ExprId from, ir::ExprId count) {
    if (const auto taken = integer(count); taken && *taken < 0) {
      warn(count, fmt::format("substring can't take {} code points", *taken));
    }
    const std::optional<i64> first = integer(from);
    const std::optional<Value> whole = constant(text, Value::Kind::String);
    if (first && (*first < 0 || (whole && std::cmp_greater(*first, countCodePoints(whole->text))))) {
      warn(from, fmt::format("the text has no index {}", *first));
    }
  }

  void lintLetter(ir::ExprId text, ir::ExprId at) {
    const std::optional<i64> index = integer(at);
    const std::optional<Value> whole = constant(text, Value::Kind::String);
    if (index && (*index < 0 || (whole && std::cmp_greater_equal(*index, countCodePoints(whole->text)))))
      warn(at, fmt::format("the text has no index {}", *index));
  }

  void lintNewMap(ir::ExprId name, ir::ExprId across, ir::ExprId down) {
    if (const auto text = constant(name, Value::Kind::String); text && text->text.empty()) {
      warn(name, "a generated map needs a name");
    }
    const std::optional<i64> width = integer(across), height = integer(down);
    if (width && height && !isMapSize(*width, *height)) {
      warn(isMapSize(*width, 1) ? down : across, world::describeBadSize(*width, *height));
    } else if (!isMapSize(width.value_or(1), height.value_or(1))) {
      warn(width ? across : down,
           fmt::format("a map can't have a side of {} tiles", width.value_or(height.value_or(0))));
    }
  }

  void lintIndex(const ir::Expr& element) {
    const std::optional<i64> index = integer(element.right);
    if (index && *index < 0)
      warn(element.right, fmt::format("an array has no index {}, since they start at 0", *index));
    const ir::Expr& array = body_[element.left];
    const Variable* named = array.kind == ExprKind::Global ? &linter_.module.globals[GlobalId(array.index)] : nullptr;
    if (index && named != nullptr && named->kind == Variable::Kind::Constant && !named->initializer &&
        std::cmp_greater_equal(*index, named->initial.items.size()) && !mayBeExcused(element.left))
      warn(element.right, fmt::format("{} has no index {}", quoted(named->name), *index));
  }

  Linter& linter_;
  const ir::Body& body_;
  std::optional<bool> testsConstants_;
};

}  // namespace

void lintArguments(Linter& linter) {
  for (const ir::Body& body : linter.program.bodies) ConstantArguments(linter, body).lint();
}

}  // namespace fabula::linting
