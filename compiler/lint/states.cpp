// unreachable-state and unknown-state

#include <fmt/core.h>

#include "compiler/lint/linter.hpp"

namespace fabula::linting {
namespace {

struct Switch {
  u32 from;  ///< kNone for code that may run in any state.
  u32 to;
};

using Switches = Table<ClassId, std::vector<Switch>>;

Switches findSwitches(const Linter& linter) {
  Switches switches(linter.module.classes.size());
  for (const FunctionId id : linter.module.functions.ids()) {
    const Function& function = linter.module.functions[id];
    if (!function.owner) continue;
    for (const ir::Stmt& stmt : linter.program.bodies[id].stmts) {
      if (stmt.kind == ir::StmtKind::Goto && stmt.index != kNone)
        switches[function.owner].push_back({function.state, stmt.index});
    }
  }
  return switches;
}

/// Whether the class has the state just as its ancestor does.
bool shares(const Class& heir, const Class& ancestor, u32 state) {
  return state < ancestor.states.size() && heir.states[state].location == ancestor.states[state].location;
}

std::vector<bool> reachedStates(const Linter& linter, ClassId id, const Switches& switches) {
  const Class& row = linter.module.classes[id];
  Edges edges(row.states.size());
  std::vector<bool> reached(row.states.size());
  if (row.firstState != kNone) reached[row.firstState] = true;
  for (u32 state = 0; state < row.states.size(); ++state) {
    const ClassState& each = row.states[state];
    if (linter.mayBeInBrokenText(each.name, linter.nameSpan(each.location, each.name))) reached[state] = true;
  }
  for (ClassId owner = id; owner; owner = linter.module.classes[owner].parent) {
    for (const Switch& found : switches[owner]) {
      if (found.from == kNone) {
        reached[found.to] = true;
      } else if (shares(row, linter.module.classes[owner], found.from)) {
        edges[found.from].push_back(found.to);
      }
    }
  }
  spread(edges, reached);
  return reached;
}

void lintStateNames(Linter& linter) {
  Names states{""};
  for (const Class& row : linter.module.classes) {
    for (const ClassState& state : row.states) states.insert(state.name);
  }
  for (const ir::Body& body : linter.program.bodies) {
    const auto check = [&](ir::ExprId subject, ir::ExprId text) {
      if (!isBuiltin(body[subject], Builtin::StateName)) return;
      const std::optional<std::string> name = constantText(linter.module, body, text);
      const Span span = body.span(body[text].extent);
      if (!name || states.contains(*name) || linter.mayBeInBrokenText(*name, span)) return;
      linter.suggestText(linter.warn(Code::UnknownState, span, fmt::format("no class has a state {}", quoted(*name))),
                         span, *name, states);
    };
    for (const ir::Expr& expr : body.exprs) {
      if (expr.kind != ir::ExprKind::Chain || expr.links.count == 0) continue;
      const ir::Link& link = body[expr.links][0];
      if (link.operation != ir::Operation::Equal && link.operation != ir::Operation::NotEqual) continue;
      check(expr.left, link.operand);
      check(link.operand, expr.left);
    }
    for (const ir::Stmt& stmt : body.stmts) {
      if (stmt.kind != ir::StmtKind::Case) continue;
      for (const ir::Arm& arm : body[stmt.arms]) {
        for (const ir::ExprId label : body[arm.labels]) check(stmt.value, label);
      }
    }
  }
}

}  // namespace

Table<ClassId, std::vector<bool>> findReachedStates(const Linter& linter) {
  const Table<ClassId, Class>& classes = linter.module.classes;
  const Switches switches = findSwitches(linter);
  std::vector<bool> expanded(classes.size());
  Table<ClassId, std::vector<bool>> reached;
  for (const Class& row : classes) {
    reached.emplace_back(row.states.size());
    if (row.parent) expanded[row.parent.index] = true;
  }
  // A state is of use if the class that declares it gets there, or any class that expands that one.
  for (const ClassId id : classes.ids()) {
    if (classes[id].states.empty() || (classes[id].kind == Class::Kind::Abstract && expanded[id.index])) continue;
    const std::vector<bool> own = reachedStates(linter, id, switches);
    for (u32 state = 0; state < own.size(); ++state) {
      for (ClassId owner = id; own[state] && owner && state < reached[owner].size() && !reached[owner][state];
           owner = classes[owner].parent) {
        reached[owner][state] = true;
      }
    }
  }
  return reached;
}

void lintStates(Linter& linter) {
  lintStateNames(linter);
  const Table<ClassId, Class>& classes = linter.module.classes;
  const Table<ClassId, std::vector<bool>> reached = findReachedStates(linter);
  for (const ClassId id : classes.ids()) {
    const Class& row = classes[id];
    for (u32 state = 0; state < row.states.size(); ++state) {
      if (reached[id][state] || (row.parent && shares(row, classes[row.parent], state))) continue;
      const std::string& name = row.states[state].name;
      linter
          .warn(Code::UnreachableState, linter.nameSpan(row.states[state].location, name),
                fmt::format("{} can never get into the state {}", quoted(row.name), quoted(name)))
          .suggest(fmt::format("add {} to code that it does reach", quoted("goto " + name)));
    }
  }
}

}  // namespace fabula::linting
