// unused

#include <fmt/core.h>

#include "compiler/lint/linter.hpp"

namespace fabula::linting {
namespace {

void report(Linter& linter, std::string_view what, const std::string& name, Span span) {
  if (name.empty() || name.front() == '_' || linter.mayBeInBrokenText(name, span)) return;
  linter.warn(Code::Unused, span, fmt::format("the {} {} is never used", what, quoted(name)))
      .suggest("remove it, or start its name with '_' to keep it");
}

void lintVariable(Linter& linter, const Variable& variable, const ir::Declared& declared) {
  if (declared.uses > 0 || variable.isHidden()) return;
  report(linter, variable.kind == Variable::Kind::Constant ? "constant" : "variable", variable.name, declared.name);
}

void lintLocals(Linter& linter, const Function& function, const ir::Body& body) {
  for (const ir::Stmt& stmt : body.stmts) {
    if (stmt.kind != ir::StmtKind::Declare || stmt.implicit || stmt.index < function.parameters.size()) continue;
    const ir::Local& local = body[ir::LocalId(stmt.index)];
    if (local.uses == 0 && local.type != kError) report(linter, "variable", local.name, body.span(local.extent));
  }
}

Names boundActions(const Module& module) {
  Names names;
  if (!module.production) return names;
  for (const Scene& scene : module.production->scenes) {
    for (const Binding& key : scene.keys) names.insert(key.value);
    for (const Sprite& sprite : scene.sprites) {
      names.insert(sprite.action);
      for (const Hotspot& hotspot : sprite.hotspots) names.insert(hotspot.action);
    }
  }
  return names;
}

void lintFunctions(Linter& linter) {
  const Names bound = boundActions(linter.module);
  for (const FunctionId id : linter.module.functions.ids()) {
    const Function& function = linter.module.functions[id];
    const ir::Declared& declared = linter.program.functions[id];
    lintLocals(linter, function, linter.program.bodies[id]);
    if (function.kind != Function::Kind::Routine || declared.uses > 0 || bound.contains(function.name)) continue;
    const bool procedure = function.language == Language::Scriptarin && function.result == kVoid;
    if (linter.callers()[id.index].empty() || linter.callers()[id.index].front() == id.index) {
      report(linter, procedure ? "procedure" : "function", function.name, declared.name);
    }
  }
}

void lintScripts(Linter& linter) {
  for (const Script& script : linter.module.scripts) {
    if (!script.triggers.empty() || !linter.callers()[script.body.index].empty()) continue;
    const Span name = linter.program.functions[script.body].name;
    // Its triggers may be what has the errors.
    if (linter.program.damaged || script.name.starts_with('_')) continue;
    linter
        .warn(Code::Unused, name, fmt::format("the script {} has no trigger, and nothing runs it", quoted(script.name)))
        .suggest(fmt::format("give it a trigger with 'on', or call it with {}", quoted("run(" + script.name + ')')));
  }
}

void lintReaActions(Linter& linter) {
  std::vector<bool> named(linter.module.reaActions.size());
  for (const ReaType& type : linter.module.reaTypes) {
    for (const ReaActionId action : type.actions) named[action.index] = true;
  }
  for (const ReaActionId id : linter.module.reaActions.ids()) {
    const ReaAction& action = linter.module.reaActions[id];
    if (named[id.index] || action.name.empty() || action.name.starts_with('_')) continue;
    const Span span = linter.nameSpan(action.location, action.name);
    if (linter.mayBeInBrokenText(action.name, span)) continue;
    linter.warn(Code::Unused, span, fmt::format("no record has the action {}, so it never runs", quoted(action.name)))
        .suggest(fmt::format("give the record that does it a field such as {}", quoted("Does: " + action.name)));
  }
}

}  // namespace

void lintUnused(Linter& linter) {
  const Module& module = linter.module;
  for (const GlobalId id : module.globals.ids()) lintVariable(linter, module.globals[id], linter.program.globals[id]);
  for (const ClassId id : module.classes.ids()) {
    const std::vector<Variable>& variables = module.classes[id].variables;
    const std::vector<ir::Declared>& declared = linter.program.fields[id];
    // The VM itself uses Name, Position and Speed.
    constexpr std::size_t kBuiltinFields = 3;
    for (std::size_t index = kBuiltinFields; index < declared.size(); ++index) {
      lintVariable(linter, variables[index], declared[index]);
    }
  }
  lintFunctions(linter);
  lintScripts(linter);
  lintReaActions(linter);
}

}  // namespace fabula::linting
