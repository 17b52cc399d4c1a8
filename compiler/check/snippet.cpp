#include "compiler/check/snippet.hpp"

#include "compiler/check/declarations.hpp"

namespace fabula::check {

SnippetChecker::SnippetChecker(Context& context, const ast::File& file, FunctionId frame, u32 pc)
    : BodyChecker(context, file, frame) {
  if (!frame) return;
  const Function& function = module().functions[frame];
  hasNouns = function.kind == Function::Kind::Script;
  const bool hasSource = function.kind == Function::Kind::Rule && !function.parameters.empty();
  if (function.owner) addSelf(*this, function.owner);
  if (hasSource) {
    ruleSource = ReaTypeId(module().types[function.parameters.front()].of);
    addLocal("", function.parameters.front(), {});
  }
  const bool firstIsTaken = !body().locals.empty();
  if (firstIsTaken) body().locals.front().frameRegister = 0;
  for (const Local& variable : function.locals) {
    if (pc < variable.begin || pc >= variable.end || (firstIsTaken && variable.first == 0)) continue;
    const ir::LocalId id = addLocal(variable.name, variable.type, {});
    body().locals[id].frameRegister = variable.first;
  }
  for (const ScriptLocal& local : function.scriptLocals) {
    if (pc < local.begin || pc >= local.end) continue;
    const Variable& variable = module().globals[local.variable];
    const ir::LocalId id = addLocal(variable.name, variable.type, {});
    body().locals[id].global = local.variable;
  }
}

TypeId SnippetChecker::evaluate(ast::ExprId id) {
  ir::ExprId value = checkValueOrCall(*this, id);
  if (typeOf(value) == kNothing) value = convert(value, kEntity, {});
  const TypeId type = typeOf(value);
  if (type == kVoid) {
    finish(add({.kind = ir::StmtKind::Evaluate, .extent = spanOf(value), .value = value}));
  } else {
    finishWithResult(value);
  }
  return type;
}

TypeId SnippetChecker::test(ast::ExprId id) {
  finishWithResult(condition(id));
  return kBool;
}

TypeId SnippetChecker::assign(ast::ExprId target, const ast::File& valueFile, ast::ExprId value) {
  ir::ExprId place = expression(target);
  if (!requirePlace(*this, place, "assigned to")) place = error(spanOf(place));
  switchTo(valueFile);
  finish(checkAssignment(*this, place, value, spanOf(place).to(valueFile[value].span)));
  return kVoid;
}

TypeId SnippetChecker::send(ast::ExprId call) {
  finish(checkSend(*this, call, file()[call].span));
  return kVoid;
}

}  // namespace fabula::check
