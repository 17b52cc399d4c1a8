// Calls that name a script.

#include <fmt/core.h>

#include "compiler/check/expressions.hpp"

namespace fabula::check {

ScriptId namedScript(BodyChecker& checker, const CallSite& site) {
  const ast::File& file = checker.file();
  const std::string word = quoted(file[site.name]);
  if (site.arguments.empty()) {
    checker.report(Code::WrongArguments, site.whole, fmt::format("{} takes a script's name, but is given none", word));
    return {};
  }
  const ast::Expr& argument = file[site.arguments[0]];
  if (argument.kind == ast::ExprKind::Name)
    return ScriptId(checker.context().resolve(Space::Script, file, {argument.text, argument.span}));
  if (argument.kind == ast::ExprKind::Error) return {};
  Diagnostic& mistake =
      checker.report(Code::TypeMismatch, argument.span, fmt::format("{} takes a script's name, without quotes", word));
  if (argument.kind == ast::ExprKind::String && checker.context().find(Space::Script, file[argument.text]))
    mistake.didYouMean(file[argument.text]);
  return {};
}

GlobalId visitCounter(Context& context, ScriptId script) {
  const std::string& name = context.module().scripts[script].name;
  GlobalId& counter = context.visitCounters[name];
  if (counter || context.isSnippet()) return counter;
  counter =
      context.addGlobal({.name = fmt::format("visits({})", name), .kind = Variable::Kind::Visits, .type = kInt}, {});
  context.edit().globals[counter].location = context.module().scripts[script].location;
  return counter;
}

std::optional<ir::ExprId> countVisits(BodyChecker& checker, const CallSite& site) {
  const bool known = checker.dialect().namesWorld || checker.context().isSnippet();
  if (!known || !equalIgnoringCase(checker.file()[site.name], "visits")) return std::nullopt;
  if (site.arguments.size() > 1) {
    reportCount(checker, site, "1 argument", "it needs a script's name", {});
    return checker.error(site.whole);
  }
  const ScriptId script = namedScript(checker, site);
  if (!script) return checker.error(site.whole);
  if (const GlobalId counter = visitCounter(checker.context(), script))
    return checker.node(ir::ExprKind::Visits, kInt, site.whole, {}, counter.index);
  checker.report(Code::Misplaced, site.whole, "this module was built before visits were counted")
      .suggest("build it again");
  return checker.error(site.whole);
}

}  // namespace fabula::check
