#include "compiler/ir/calls.hpp"

namespace fabula::ir {

CallGraph::CallGraph(const Program& program)
    : functions(static_cast<u32>(program.bodies.size())), callers(functions + program.module.types.size()) {
  const Module& module = program.module;
  for (const FunctionId id : program.bodies.ids()) {
    const Body& body = program.bodies[id];
    for (const Expr& expr : body.exprs) {
      if (const u32 callee = calleeOf(body, expr); callee != kNone) {
        callers[callee].push_back(id.index);
      } else if (const FunctionId named = namedFunction(module, expr)) {
        callers[named.index].push_back(functions + expr.type.index);
      }
    }
    for (const Link& link : body.linkPool) {
      if (link.function) callers[link.function.index].push_back(id.index);
    }
    for (const Stmt& stmt : body.stmts) {
      if (stmt.kind == StmtKind::Assign && stmt.operation == Operation::Call) callers[stmt.index].push_back(id.index);
      if (stmt.kind == StmtKind::Change && stmt.value && module.types[body[stmt.value].type].kind == TypeKind::Routine)
        callers[functions + body[stmt.value].type.index].push_back(id.index);
    }
    const Function& function = module.functions[id];
    const ClassId parent = function.method != kNone ? module.classes[function.owner].parent : ClassId();
    if (parent && function.method < module.classes[parent].methods.size())
      callers[id.index].push_back(module.classes[parent].methods[function.method].index);
  }
}

u32 CallGraph::calleeOf(const Body& body, const Expr& expr) const {
  if (expr.kind == ExprKind::CallValue) return functions + body[body[expr.items][0]].type.index;
  return expr.kind == ExprKind::Call || expr.kind == ExprKind::CallMethod || expr.kind == ExprKind::Create ? expr.index
                                                                                                           : kNone;
}

FunctionId namedFunction(const Module& module, const Expr& expr) {
  if (expr.kind == ExprKind::Constant && module.types[expr.type].kind == TypeKind::Routine)
    return FunctionId(expr.bits - 1);
  return FunctionId(expr.kind == ExprKind::Call || expr.kind == ExprKind::CallMethod || expr.kind == ExprKind::Create
                        ? expr.index
                        : kNone);
}

}  // namespace fabula::ir
