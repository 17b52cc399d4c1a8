// The bodies of routines and of states' sections.

#include <fmt/core.h>

#include <algorithm>

#include "compiler/check/declarations.hpp"

namespace fabula::check {
namespace {

using ir::StmtId;
using ir::StmtKind;

/// Points to the branch that is most likely to have been forgotten.
void explainOpenEnd(const ir::Body& body, StmtId id, Diagnostic& diagnostic) {
  const ir::Stmt& stmt = body[id];
  const Span start = body.span(stmt.extent).before();
  if (stmt.kind == StmtKind::Block && stmt.children.count > 0)
    return explainOpenEnd(body, body[stmt.children].back(), diagnostic);
  if (stmt.kind == StmtKind::While || stmt.kind == StmtKind::Repeat || stmt.kind == StmtKind::For ||
      stmt.kind == StmtKind::ForEach) {
    diagnostic.note(start, "nothing follows this loop, which can end");
  }
  if (stmt.kind != StmtKind::If && stmt.kind != StmtKind::Case) return;
  for (const ir::Arm& arm : body[stmt.arms]) {
    if (!ir::canComplete(body, arm.body)) continue;
    diagnostic.note(body.span(arm.head), "this branch can reach the end");
    return;
  }
  if (stmt.otherwise) {
    diagnostic.note(body.span(body[stmt.otherwise].extent).before(), "this 'else' can reach the end");
  } else {
    diagnostic.note(start, fmt::format("this '{}' has no 'else', and nothing follows it",
                                       stmt.kind == StmtKind::If ? "if" : "case"));
  }
}

void checkEnds(BodyChecker& checker, const ast::Routine& routine, StmtId root) {
  const Scopes& scopes = checker.scopes();
  if (routine.damaged || scopes.namesResult || scopes.misspellsEnd || scopes.resultType == kError) return;
  if (!scopes.emptyReturn && !ir::canComplete(checker.body(), root)) return;
  const std::string name = quoted(checker.file()[routine.name]);
  const bool gateway = scopes.kind == Function::Kind::Gateway;
  Diagnostic& diagnostic =
      gateway ? checker
                    .report(Code::GatewayUndecided, routine.name.span,
                            fmt::format("the gateway {} can end without 'accept' or 'reject'", name))
                    .suggest("end every path with one of them")
              : checker
                    .report(Code::MissingReturn, routine.name.span,
                            fmt::format("{} can end without returning {}", name, checker.describe(scopes.resultType)))
                    .suggest(!checker.dialect().hasClasses ? "end every path with a 'return'"
                                                           : "end every path with a 'return', or assign to 'result'");
  if (scopes.emptyReturn) {
    diagnostic.note(scopes.emptyReturn, gateway ? "this 'return' decides nothing" : "this 'return' has no value");
  } else {
    explainOpenEnd(checker.body(), root, diagnostic);
  }
}

/// Declares `result`, and returns it at the end.
StmtId withResult(BodyChecker& checker, StmtId root) {
  const ir::Stmt block = checker.body()[root];
  const std::span<const StmtId> written = checker.body()[block.children];
  std::vector<StmtId> children(written.begin(), written.end());
  const Span whole = checker.body().span(block.extent);
  const Span last{whole.file, whole.end - (whole.end > whole.begin), whole.end};
  const ir::LocalId result = checker.scopes().result;
  if (children.empty() || checker.body()[children.back()].kind != StmtKind::Return) {
    const ir::ExprId value =
        result ? checker.local(result, last) : checker.node(ir::ExprKind::Zero, checker.scopes().resultType, last);
    children.push_back(checker.add({.kind = StmtKind::Return, .implicit = true, .extent = last, .value = value}));
  }
  if (result) {
    children.insert(
        children.begin(),
        checker.add({.kind = StmtKind::Declare, .implicit = true, .extent = whole.before(), .index = result.index}));
  }
  if (children.size() != block.children.count) checker.body().stmts[root].children = checker.list(children);
  return root;
}

class StateChecker {
 public:
  StateChecker(Context& context, const StateSource& state) : context_(context), state_(state), file_(*state.file) {}

  void check() {
    const FunctionId init = section("init", Function::Kind::StateInit, state_.syntax->init, state_.syntax->variables);
    const FunctionId loop = section("loop", Function::Kind::StateLoop, state_.syntax->loop, {});
    const FunctionId exit = section("exit", Function::Kind::StateExit, state_.syntax->exit, {});
    ClassState& row = context_.edit().classes[state_.owner].states[state_.index];
    std::tie(row.init, row.loop, row.exit) = std::tuple(init, loop, exit);
  }

 private:
  static bool hasValue(const ast::Variable& variable) { return variable.value && !variable.constant && variable.name; }

  bool doesSomething(ast::StmtId id) const {
    return file_[id].kind != ast::StmtKind::Declare || hasValue(file_[file_[id].local]);
  }

  /// The variable is the state's, so its declaration only assigns to it.
  StmtId firstValue(BodyChecker& checker, const ast::Variable& variable, Span span) const {
    const NameTable::Entry& entry =
        *context_.stateNames(state_.owner, state_.index)->find(file_[variable.name], true).entry;
    const Span name = variable.name.span;
    if (entry.disputed) return checkAssignment(checker, checker.error(name), variable.value, span);
    const Variable& field = context_.module().classes[state_.owner].variables[entry.symbol.index];
    if (field.type == kError && !variable.type) {
      return checker.add({.kind = StmtKind::Evaluate, .extent = span, .value = checker.expression(variable.value)});
    }
    const ir::ExprId target =
        checker.node(ir::ExprKind::Field, field.type, name, checker.local(checker.scopes().self, name), field.slot);
    return checkAssignment(checker, target, variable.value, span);
  }

  FunctionId section(std::string name, Function::Kind kind, ast::StmtId block,
                     std::span<const ast::Variable> variables) {
    const std::span<const ast::StmtId> written = block ? file_[file_[block].children] : std::span<const ast::StmtId>();
    if (std::ranges::none_of(variables, hasValue) &&
        std::ranges::none_of(written, [&](ast::StmtId id) { return doesSomething(id); })) {
      return {};
    }
    const Span span = block ? file_[block].span : state_.syntax->name.span;
    const FunctionId id = context_.addFunction({.name = std::move(name),
                                                .kind = kind,
                                                .language = file_.language,
                                                .owner = state_.owner,
                                                .state = state_.index,
                                                .parameters = {context_.entityType(state_.owner)}},
                                               span);
    context_.program().functions[id] = {};
    BodyChecker checker(context_, file_, id);
    addSelf(checker, state_.owner);
    std::vector<StmtId> children;
    for (const ast::Variable& variable : variables) {
      if (hasValue(variable))
        children.push_back(firstValue(checker, variable, variable.name.span.to(file_[variable.value].span)));
    }
    for (const ast::StmtId child : written) {
      if (!doesSomething(child)) continue;
      const ast::Stmt& stmt = file_[child];
      children.push_back(stmt.kind == ast::StmtKind::Declare ? firstValue(checker, file_[stmt.local], stmt.span)
                                                             : checker.statement(child));
    }
    checker.body().damaged |= state_.syntax->damaged;
    checker.finish(checker.add({.kind = StmtKind::Block, .extent = span, .children = checker.list(children)}));
    return id;
  }

  Context& context_;
  const StateSource& state_;
  const ast::File& file_;
};

}  // namespace

void addSelf(BodyChecker& checker, ClassId owner) {
  checker.scopes().self =
      checker.body().locals.add({.name = "self", .type = checker.context().entityType(owner), .uses = 1});
}

void checkRoutine(Context& context, const RoutineSource& source) {
  const ast::Routine& routine = *source.syntax;
  const ast::File& file = *source.file;
  if (!routine.body) {
    context.program().bodies[source.id].damaged = !routine.native;
    return;
  }
  BodyChecker checker(context, file, source.id);
  const Function& function = context.module().functions[source.id];
  if (function.owner) addSelf(checker, function.owner);
  for (const ast::Variable& parameter : routine.parameters) {
    checker.addLocal(file[parameter.name], function.parameters[checker.body().locals.size()], parameter.name.span);
  }
  const ast::Stmt& block = file[routine.body];
  StmtId root =
      checker.add({.kind = StmtKind::Block, .extent = block.span, .children = checker.statements(block.children)});
  checker.body().damaged |= routine.damaged;
  if (checker.scopes().resultType != kVoid) {
    checkEnds(checker, routine, root);
    root = withResult(checker, root);
  }
  checker.finish(root);
}

void checkState(Context& context, const StateSource& state) { StateChecker(context, state).check(); }

}  // namespace fabula::check
