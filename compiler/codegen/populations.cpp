// Making entities, and going over those of a class or an REA type.

#include <algorithm>

#include "compiler/codegen/generator.hpp"
#include "compiler/ir/calls.hpp"
#include "compiler/ir/walk.hpp"

namespace fabula::codegen {
namespace {

using ir::ExprKind;
using ir::StmtKind;

/// Whether it can make or remove an entity, or let other code run that does, other than by a call of a known routine.
bool disturbs(const ir::Expr& expr) {
  return expr.kind == ExprKind::Spawn || expr.kind == ExprKind::Create || expr.kind == ExprKind::ReaSpawn ||
         expr.kind == ExprKind::CallValue || (expr.kind == ExprKind::Builtin && infoOf(expr.builtin()).is(kWaits));
}

bool disturbs(const ir::Body& body, const ir::Stmt& stmt) {
  const bool sortsByValue = stmt.kind == StmtKind::Change && static_cast<Builtin>(stmt.index) == Builtin::SortArrayBy &&
                            body[stmt.value].kind != ExprKind::Constant;
  return sortsByValue || stmt.kind == StmtKind::Destroy || stmt.kind == StmtKind::WaitUntil ||
         stmt.kind == StmtKind::Goto || stmt.kind == StmtKind::GoBack;
}

/// Tells whether a loop may be left early, and no turn that another follows changes which entities there are.
class LoopSurvey {
 public:
  LoopSurvey(const Module& module, const ir::Body& body, const Table<FunctionId, Holds>* functions)
      : module_(module), body_(body), functions_(functions) {}

  bool isCalmSearch(ir::StmtId turn) { return functions_ != nullptr && isCalm(turn, false) && leaves_; }

 private:
  bool isCalm(FunctionId callee) const { return !callee || !(*functions_)[callee].disturbance; }

  bool isCalm(ir::ExprId id) const {
    const ir::Expr& expr = body_[id];
    bool calm = !disturbs(expr) && isCalm(ir::namedFunction(module_, expr));
    for (const ir::Link& link : expr.kind == ExprKind::Chain ? body_[expr.links] : std::span<const ir::Link>())
      calm &= isCalm(link.function);
    forEachOperand(body_, expr, [&](ir::ExprId operand) { calm = calm && isCalm(operand); });
    return calm;
  }

  bool continues(ir::StmtId id) const {
    bool found = body_[id].kind == StmtKind::Continue;
    forEachChild(body_, body_[id], [&](ir::StmtId child) { found = found || continues(child); });
    return found;
  }

  bool leaves(const ir::Stmt& stmt, bool nested) const {
    if (stmt.kind == StmtKind::Block)
      return stmt.children.count > 0 && leaves(body_[body_[stmt.children].back()], nested);
    return !nested && (stmt.kind == StmtKind::Break || stmt.kind == StmtKind::Return || stmt.kind == StmtKind::Goto ||
                       stmt.kind == StmtKind::GoBack);
  }

  /// Within a loop of its own, a statement is `nested`.
  bool isCalm(ir::StmtId id, bool nested) {
    const ir::Stmt& stmt = body_[id];
    if (leaves(stmt, nested) && !continues(id)) return leaves_ = true;
    bool calm = !disturbs(body_, stmt) && (stmt.operation != ir::Operation::Call || isCalm(FunctionId(stmt.index)));
    forEachExpression(body_, stmt, [&](ir::ExprId expr) { calm = calm && isCalm(expr); });
    forEachChild(body_, stmt, [&](ir::StmtId child) { calm = calm && isCalm(child, nested || stmt.body); });
    return calm;
  }

  const Module& module_;
  const ir::Body& body_;
  const Table<FunctionId, Holds>* functions_;
  bool leaves_ = false;
};

}  // namespace

std::vector<bool> findDisturbers(const ir::Program& program) {
  const ir::CallGraph graph(program);
  std::vector<bool> found(graph.callers.size());
  for (const FunctionId id : program.bodies.ids()) {
    const ir::Body& body = program.bodies[id];
    found[id.index] = program.module.functions[id].latent ||
                      std::ranges::any_of(body.exprs, [](const ir::Expr& expr) { return disturbs(expr); }) ||
                      std::ranges::any_of(body.stmts, [&](const ir::Stmt& stmt) { return disturbs(body, stmt); });
  }
  spread(graph.callers, found);
  return found;
}

void Generator::create(u32 target, const ir::Expr& expr, Registers arguments) {
  const u32 entity = temporary(expr.type);
  arguments.insert(arguments.begin(), entity);
  emit(Op::Create, entity, module_.types[expr.type].of);
  emit(Op::CallMethod, expr.index, list(arguments));
  emit(Op::Begin, entity);
  emit(Op::Move, target, entity);
}

u32 Generator::countOf(const ir::Expr& all) {
  const u32 count = temporary(kInt);
  emit(all.kind == ExprKind::ReaAll ? Op::ReaCount : Op::CountOfClass, count, all.index);
  return count;
}

void Generator::listFirst(u32 target, const ir::Expr& all, u32 count) {
  emit(all.kind == ExprKind::ReaAll ? Op::ReaFirsts : Op::FirstsOfClass, target, all.index, count);
}

bool Generator::isSearch(const ir::Stmt& loop) const {
  const ExprKind kind = body_[loop.value].kind;
  return (kind == ExprKind::AllOfClass || kind == ExprKind::ReaAll) &&
         LoopSurvey(module_, body_, scripts_).isCalmSearch(loop.body);
}

/// As `firstElement`, but the array lists the entities only as the loop gets to them.
std::pair<u32, u32> Generator::firstFound(u32 array, const ir::Expr& all, Label& exit) {
  emit(Op::Clear, array);
  const u32 index = constant(kInt, 0), start = pc();
  const Temporaries scope(*this);
  Label listed;
  jumpOnComparison(true, ir::Operation::Less, {index}, {lengthOf(array)}, listed);
  jumpOnComparison(false, ir::Operation::Less, {index}, {countOf(all)}, exit);
  listFirst(array, all, index);
  bind(listed);
  return {index, start};
}

}  // namespace fabula::codegen
