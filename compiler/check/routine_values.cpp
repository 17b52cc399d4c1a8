// Routines that variables hold.

#include <fmt/core.h>

#include "compiler/check/library.hpp"

namespace fabula::check {

ir::ExprId routineValue(BodyChecker& checker, FunctionId id, ast::Name name, TypeId wanted) {
  const Module& module = checker.module();
  const Function& function = module.functions[id];
  if (function.result == wanted && function.parameters.size() == (function.owner ? 1 : 0)) return {};
  countUse(checker, id);
  if (canHold(module, wanted, function)) return checker.constant(wanted, u64{id.index} + 1, name.span);
  const bool unsure = checker.context().brokenFunctions.contains(id.index) || function.result == kError ||
                      std::ranges::count(function.parameters, kError) != 0;
  if (unsure) return checker.error(name.span);
  const std::string written = quoted(checker.file()[name]);
  if (function.owner) {
    checker.report(Code::TypeMismatch, name.span, fmt::format("{} is a method, so it can't be a value", written))
        .suggest("declare it before the first 'class' line of a file, where it belongs to no entity");
  } else if (function.latent) {
    checker.report(Code::TypeMismatch, name.span,
                   fmt::format("{} is latent, and only a routine that doesn't wait can be a value", written));
  } else {
    checker.report(
        Code::TypeMismatch, name.span,
        fmt::format("{} must be a {}, but it is a {}", written,
                    signatureName(module, parametersOf(module.types[wanted]), TypeId(module.types[wanted].of)),
                    signatureName(module, function.parameters, function.result)));
  }
  return checker.error(name.span);
}

ir::ExprId callValue(BodyChecker& checker, ir::ExprId routine, const CallSite& site) {
  const Type type = checker.module().types[checker.typeOf(routine)];
  std::vector<ir::ExprId> items{routine};
  if (!checkArguments(checker, parametersOf(type), site, {}, items)) return checker.error(site.whole);
  return nodeWithItems(checker, ir::ExprKind::CallValue, TypeId(type.of), site.whole, items);
}

ir::ExprId callVariable(BodyChecker& checker, const CallSite& site) {
  Context& context = checker.context();
  if (!context.hasRoutineTypes()) return {};
  // Whatever is wrong with the name is reported when it is looked up as a routine's.
  Diagnostics ignored;
  Diagnostics& real = context.redirect(ignored);
  const Meaning meaning = lookUp(checker, site.name, Seek::Value);
  context.redirect(real);
  const TypeId type = variableType(checker, meaning);
  const bool untyped = meaning.isVariable() && !type && !lookUp(checker, site.name, Seek::Routine).isRoutine() &&
                       findBuiltins(checker, checker.file()[site.name]).empty();
  if (untyped) return valueOf(checker, meaning, site.name);
  if (!type || context.kindOf(type) != TypeKind::Routine) return {};
  const ir::ExprId routine = valueOf(checker, meaning, site.name);
  return checker.typeOf(routine) == kError ? abandon(checker, site) : callValue(checker, routine, site);
}

}  // namespace fabula::check
