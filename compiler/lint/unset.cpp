// constant-condition, for a test of a variable that nothing sets

#include <fmt/core.h>

#include <algorithm>

#include "compiler/ir/walk.hpp"
#include "compiler/lint/linter.hpp"

namespace fabula::linting {
namespace {

using ir::ExprKind;
using ir::StmtKind;

/// Which globals and fields may come to hold something other than one first value.
class Settable {
 public:
  /// A field is known by the first class that has it, and its index there.
  using Field = std::pair<ClassId, u32>;

  explicit Settable(const Linter& linter) : module_(linter.module), globals_(module_.globals.size()) {
    for (const ir::Body& body : linter.program.bodies) {
      forEachWritten(body, [&](const ir::Expr& root) {
        if (root.kind == ExprKind::Global) globals_[root.index] = true;
        if (const auto field = fieldOf(body, root)) fields_.insert(*field);
      });
    }
    for (const ClassId id : module_.classes.ids()) {
      const Class& row = module_.classes[id];
      for (u32 index = 0; index < row.variables.size(); ++index) {
        const Field field = inherited(id, index);
        const Variable& own = row.variables[index];
        if (row.native || own.native || own.initializer || own.initial != variable(field).initial)
          fields_.insert(field);
      }
    }
  }

  bool isSet(GlobalId id) const {
    const Variable& global = module_.globals[id];
    return globals_[id.index] || global.native || global.initializer;
  }
  bool isSet(Field field) const { return fields_.contains(field); }
  const Variable& variable(Field field) const { return module_.classes[field.first].variables[field.second]; }

  /// Nothing for any other expression, and for the fields that the VM itself keeps.
  std::optional<Field> fieldOf(const ir::Body& body, const ir::Expr& expr) const {
    if (expr.kind != ExprKind::Field || expr.index < kBuiltinFieldSlots) return std::nullopt;
    const Type& entity = module_.types[body[expr.left].type];
    if (entity.kind != TypeKind::Entity || entity.of == kNone) return std::nullopt;
    const std::vector<Variable>& variables = module_.classes[ClassId(entity.of)].variables;
    const auto after = std::ranges::upper_bound(variables, expr.index, {}, &Variable::slot);
    return inherited(ClassId(entity.of), static_cast<u32>(after - variables.begin()) - 1);
  }

 private:
  Field inherited(ClassId id, u32 index) const {
    const auto has = [&](ClassId parent) { return parent && index < module_.classes[parent].variables.size(); };
    while (has(module_.classes[id].parent)) id = module_.classes[id].parent;
    return {id, index};
  }

  const Module& module_;
  std::vector<bool> globals_;
  std::set<Field> fields_;
};

class UnsetGuards {
 public:
  UnsetGuards(Linter& linter, const Settable& settable, const ir::Body& body)
      : linter_(linter), settable_(settable), body_(body), unsetLocals_(body.locals.size()) {
    if (body.damaged) return;
    // A local with a number or a text for its value is how one names a constant.
    for (const ir::Stmt& stmt : body.stmts) {
      if (stmt.kind != StmtKind::Declare || stmt.implicit) continue;
      unsetLocals_[stmt.index] = !stmt.value || (body[stmt.value].type == kBool && isLiteral(body[stmt.value]));
    }
    forEachWritten(body, [&](const ir::Expr& root) {
      if (root.kind == ExprKind::Local) unsetLocals_[root.index] = false;
    });
  }

  void lint(bool givesCondition) {
    for (const ir::Stmt& stmt : body_.stmts) {
      if (stmt.kind == StmtKind::If || stmt.kind == StmtKind::Choose) {
        for (const ir::Arm& arm : body_[stmt.arms]) lintCondition(arm.condition);
      } else if (stmt.kind == StmtKind::While || stmt.kind == StmtKind::Repeat || stmt.kind == StmtKind::WaitUntil ||
                 (stmt.kind == StmtKind::Return && givesCondition)) {
        lintCondition(stmt.value);
      } else if (stmt.kind == StmtKind::Case && stmt.value && hasFixedLabels(stmt)) {
        lintTest(stmt.value);
      }
    }
    for (const ir::Expr& expr : body_.exprs) {
      if (expr.kind != ExprKind::Conditional) continue;
      for (u32 index = 0; index + 1 < expr.items.count; index += 2) lintCondition(body_[expr.items][index]);
    }
  }

 private:
  struct Unset {
    std::string name;
    Span declared;
  };

  static bool isLiteral(const ir::Expr& expr) { return expr.kind == ExprKind::Constant && !expr.named; }

  bool hasFixedLabels(const ir::Stmt& stmt) const {
    std::optional<Unset> ignored;
    return std::ranges::all_of(body_[stmt.arms], [&](const ir::Arm& arm) {
      return std::ranges::all_of(body_[arm.labels], [&](ir::ExprId label) { return isFixed(label, ignored); });
    });
  }

  void lintCondition(ir::ExprId id) {
    if (id && !linter_.faultedConditions.contains(body_.span(body_[id].extent))) lintTest(id);
  }

  /// Each side of an `and` or an `or` is a test of its own.
  void lintTest(ir::ExprId id) {
    const ir::Expr& expr = body_[id];
    std::optional<Unset> unset;
    if (expr.kind == ExprKind::Not || isLogic(body_, expr)) {
      forEachOperand(body_, expr, [&](ir::ExprId operand) { lintTest(operand); });
    } else if (isFixed(id, unset) && unset) {
      linter_
          .warn(Code::ConstantCondition, body_.span(expr.extent),
                fmt::format("nothing sets {}, so this test always comes out the same", quoted(unset->name)))
          .note(unset->declared, "it keeps the value that it has here")
          .suggest("set it somewhere; if the host does, add the comment 'fabula: allow constant-condition'");
    }
  }

  bool keeps(const std::string& name, Span declared, std::optional<Unset>& unset) const {
    if (!unset) unset = Unset{name, declared};
    return !linter_.mayBeInBrokenText(name, declared);
  }

  /// Whether it has one value for the whole game. `unset` becomes the first variable in it.
  bool isFixed(ir::ExprId id, std::optional<Unset>& unset) const {
    const ir::Expr& expr = body_[id];
    if (expr.type == kError) return false;
    switch (expr.kind) {
      case ExprKind::Local: {
        const ir::Local& local = body_[ir::LocalId(expr.index)];
        return unsetLocals_[expr.index] && keeps(local.name, body_.span(local.extent), unset);
      }
      case ExprKind::Global: {
        const GlobalId global(expr.index);
        const Variable& variable = linter_.module.globals[global];
        if (variable.kind == Variable::Kind::Constant) return !variable.initializer;
        return !settable_.isSet(global) && keeps(variable.name, linter_.program.globals[global].name, unset);
      }
      case ExprKind::Field: {
        const auto field = settable_.fieldOf(body_, expr);
        if (!field || settable_.isSet(*field)) return false;
        const Variable& variable = settable_.variable(*field);
        return keeps(variable.name, linter_.nameSpan(variable.location, variable.name), unset);
      }
      case ExprKind::Builtin:
        if (!infoOf(expr.builtin()).is(kPure)) return false;
        break;
      case ExprKind::Chain:
        if (std::ranges::any_of(body_[expr.links], [](const ir::Link& link) { return link.function.index != kNone; }))
          return false;
        break;
      case ExprKind::ReaField:
      case ExprKind::Call:
      case ExprKind::CallMethod: return false;
      default:
        if (expr.kind >= ExprKind::Sum) return false;
    }
    bool fixed = true;
    forEachOperand(body_, expr, [&](ir::ExprId operand) { fixed = fixed && isFixed(operand, unset); });
    return fixed;
  }

  Linter& linter_;
  const Settable& settable_;
  const ir::Body& body_;
  std::vector<bool> unsetLocals_;
};

}  // namespace

void lintUnset(Linter& linter) {
  const Module& module = linter.module;
  std::vector<bool> givesCondition;
  for (const Function& function : module.functions) givesCondition.push_back(function.kind == Function::Kind::Test);
  for (const ReaRule& rule : module.reaRules) {
    if (rule.when) givesCondition[rule.when.index] = true;
  }
  // A `never` is meant to stay false.
  for (const Condition& condition : module.conditions) {
    if (condition.test && condition.kind == Condition::Kind::Never) givesCondition[condition.test.index] = false;
  }
  const Settable settable(linter);
  for (const FunctionId id : linter.program.bodies.ids()) {
    UnsetGuards(linter, settable, linter.program.bodies[id]).lint(givesCondition[id.index]);
  }
}

}  // namespace fabula::linting
