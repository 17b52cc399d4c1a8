#include <fmt/core.h>

#include <algorithm>

#include "compiler/check/expressions.hpp"
#include "compiler/check/library.hpp"
#include "compiler/check/passes.hpp"

namespace fabula::check {
namespace {

using ir::ExprId;
using ir::ExprKind;

std::string argumentCount(std::size_t count) {
  return count == 0 ? "no arguments" : count == 1 ? "1 argument" : fmt::format("{} arguments", count);
}

std::string typeList(const BodyChecker& checker, std::span<const TypeId> types) {
  std::string text;
  for (std::size_t at = 0; at < types.size(); ++at) {
    text += (at == 0 ? "" : at + 1 == types.size() ? " and " : ", ") + checker.describe(types[at]);
  }
  return text;
}

/// A routine that is an element, or a call's result, has no name.
std::string_view nameOf(const BodyChecker& checker, const CallSite& site) {
  return site.name ? checker.file()[site.name] : "this routine";
}

ExprId referTo(BodyChecker& checker, ast::ExprId written, TypeId parameter, const Purpose& purpose) {
  const TypeId wanted = checker.context().innerType(parameter);
  const ExprId place = checker.expression(written, wanted);
  const Span span = checker.spanOf(place);
  if (!requirePlace(checker, place, "passed to a 'var' parameter")) return checker.error(span);
  if (checker.typeOf(place) != wanted) {
    reportMismatch(checker, place, checker.describe(wanted), purpose)
        ->suggest("a 'var' parameter takes a variable of exactly its type");
    return checker.error(span);
  }
  ExprId root = place;
  while (checker.body()[root].kind == ExprKind::Member || checker.body()[root].kind == ExprKind::Element) {
    root = checker.body()[root].left;
  }
  if (checker.body()[root].native) {
    checker
        .report(Code::TypeMismatch, span,
                fmt::format("{} is kept outside the script, so it can't be passed to a 'var' parameter",
                            mention(checker, root)))
        .suggest("pass a copy, and assign it back afterwards");
  }
  return checker.node(ExprKind::Refer, parameter, span, place);
}

/// The handler or gateway of the same message that the one being checked replaces.
FunctionId replacedReaction(BodyChecker& checker, ClassId parent, std::string_view name) {
  const Scopes& scopes = checker.scopes();
  if (name.size() <= 2 || !equalIgnoringCase(name.substr(0, 2), "on")) return {};
  const auto message = checker.context().find(Space::Message, name.substr(2), scopes.from);
  if (!message) return {};
  const auto among = [&](const std::vector<Reaction>& reactions) {
    const auto found = std::ranges::find(reactions, MessageId(message->index), &Reaction::message);
    return found == reactions.end()                 ? FunctionId()
           : scopes.kind == Function::Kind::Gateway ? found->gateway
                                                    : found->handler;
  };
  const Module& module = checker.module();
  if (parent && scopes.state < module.classes[parent].states.size()) {
    if (const FunctionId id = among(module.classes[parent].states[scopes.state].reactions)) return id;
  }
  // A state's handler takes the place of its class's.
  const ClassId holder = scopes.state == kNone ? parent : scopes.owner;
  return holder ? among(module.classes[holder].reactions) : FunctionId();
}

ExprId callInherited(BodyChecker& checker, const CallSite& site) {
  Context& context = checker.context();
  const ClassId owner = checker.scopes().owner;
  if (!checker.scopes().self) {
    checker.report(Code::Misplaced, site.whole,
                   "'inherited' can stand only in the code of a class that expands another");
    return abandon(checker, site);
  }
  const std::string_view name = checker.file()[site.name];
  const ClassId parent = context.module().classes[owner].parent;
  const auto match = context.findMember(parent, name, true);
  const FunctionId id =
      match && match->kind == Symbol::Kind::Method ? FunctionId(match->index) : replacedReaction(checker, parent, name);
  if (id && !context.isSnippet()) context.refer(site.name.span, context.program().functions[id].name);
  if (id) return callRoutine(checker, ExprKind::Call, id, selfValue(checker, site.name), site);
  if (!context.mayHaveAnyMember(owner)) {
    Diagnostic& diagnostic = context.reportUnknown(
        name, site.name.span,
        fmt::format("{} inherits no {}", quoted(context.module().classes[owner].name), quoted(name)),
        [&](NearestName& nearest) { showMembers(context, parent, nearest); });
    if (!parent) diagnostic.suggest("it expands no other class");
  }
  return abandon(checker, site);
}

/// `Guard(E)` narrows an entity, `Mood(1)` is a member, and `Pair(1, 2)` makes a record.
ExprId callType(BodyChecker& checker, TypeId type, const CallSite& site) {
  const Module& module = checker.module();
  const bool record = module.types[type].kind == TypeKind::Record;
  if (checker.context().brokenTypes.contains(type.index)) return abandon(checker, site);
  std::vector<TypeId> parameters;
  for (const Member& member : module.types[type].members) parameters.push_back(member.type);
  const bool member = module.types[type].kind == TypeKind::Enum;
  if (!record) parameters = {member ? kInt : kEntity};
  std::vector<ExprId> items;
  if (!checkArguments(checker, parameters, site, module.types[type].location, items)) return checker.error(site.whole);
  if (record) return nodeWithItems(checker, ExprKind::Construct, type, site.whole, items);
  if (member) return converted(checker, items.front(), type, site.whole);
  return checker.node(ExprKind::Narrow, type, site.whole, items.front());
}

/// A routine hides a built-in, but not from a call that only the built-in fits: one with another number of arguments,
/// or one in another language with other types.
std::optional<ExprId> callEither(BodyChecker& checker, FunctionId id, const CallSite& site) {
  const Function& function = checker.module().functions[id];
  const std::span<const TypeId> parameters = std::span(function.parameters).subspan(function.owner ? 1 : 0);
  const bool sameCount = parameters.size() == site.arguments.size();
  if ((sameCount && function.language == checker.language()) || checker.context().brokenFunctions.contains(id.index))
    return {};
  const Overloads overloads = findBuiltins(checker, checker.file()[site.name]);
  if (!anyTakes(overloads, site.arguments.size())) return {};
  if (!sameCount || (checker.context().isLibrary(function.location) && !checker.scopes().from.library)) {
    return callBuiltin(checker, overloads, site);
  }
  if (function.owner || function.latent || std::ranges::any_of(parameters, [&](TypeId type) {
        return checker.context().kindOf(type) == TypeKind::Reference;
      })) {
    return {};
  }
  std::vector<ExprId> arguments = checkBuiltinArguments(checker, overloads, site);
  if (!std::ranges::equal(arguments, parameters, [&](ExprId given, TypeId wanted) {
        return checker.converts(checker.typeOf(given), wanted);
      })) {
    return callBuiltin(checker, overloads, site, std::move(arguments));
  }
  for (std::size_t at = 0; at < arguments.size(); ++at)
    arguments[at] = checker.convert(arguments[at], parameters[at], {});
  countUse(checker, id);
  return nodeWithItems(checker, ExprKind::Call, function.result, site.whole, arguments, id.index);
}

std::optional<ExprId> tryNamedCall(BodyChecker& checker, const CallSite& site) {
  if (const ExprId call = callVariable(checker, site)) return call;
  const std::string_view name = checker.file()[site.name];
  const Meaning meaning = lookUp(checker, site.name, Seek::Routine);
  if (meaning.kind == Meaning::Kind::Failed) return abandon(checker, site);
  if (meaning.isRoutine()) {
    if (const auto call = callEither(checker, FunctionId(meaning.index), site)) return call;
    const bool method = meaning.kind == Meaning::Kind::Method;
    return callRoutine(checker, method ? ExprKind::CallMethod : ExprKind::Call, FunctionId(meaning.index),
                       method ? selfValue(checker, site.name) : ExprId(), site);
  }
  const Overloads overloads = findBuiltins(checker, name);
  // A game's type hides one of the library's, as its routines do.
  const bool yields = !overloads.empty() && overloads.front()->home == BuiltinHome::Library;
  if (!yields && anyTakes(overloads, site.arguments.size())) return callBuiltin(checker, overloads, site);
  if (checker.dialect().namesWorld) {
    const TypeId type = checker.context().findType(name, checker.scopes().from, checker.scopes().owner, site.name.span);
    if (type == kError) return abandon(checker, site);
    const Type& row = checker.module().types[type ? type : kVoid];
    const bool makes =
        row.kind == TypeKind::Record || row.kind == TypeKind::Enum || (row.kind == TypeKind::Entity && type != kEntity);
    const std::size_t taken = row.kind == TypeKind::Record ? row.members.size() : 1;
    if (makes && (taken == site.arguments.size() || !anyTakes(overloads, site.arguments.size())))
      return callType(checker, type, site);
  }
  if (!overloads.empty()) return callBuiltin(checker, overloads, site);
  return std::nullopt;
}

ExprId failCall(BodyChecker& checker, const CallSite& site) {
  const Meaning meaning = lookUp(checker, site.name, Seek::Value);
  const TypeId type = variableType(checker, meaning);
  if (type && type != kError) {
    Diagnostic& diagnostic = checker.report(
        Code::TypeMismatch, site.name.span,
        fmt::format("{} is {}, so it can't be called", quoted(checker.file()[site.name]), checker.describe(type)));
    if (checker.context().kindOf(type) == TypeKind::Array) diagnostic.suggest("an index stands in '[ ]'");
    if (checker.dialect().callsInBrackets) diagnostic.suggest("'[ ]' is for calls; a variable stands by itself");
  } else if (!type && meaning.kind != Meaning::Kind::Failed) {
    reportUnknownRoutine(checker, site.name);
    constexpr std::string_view kEnds[] = {"return", "accept", "reject"};
    if (!NearestName(checker.file()[site.name]).among(kEnds).best().empty()) checker.scopes().misspellsEnd = true;
  }
  return abandon(checker, site);
}

/// In CARL nothing but a ';' parts one call from the next, so a doubled name or a forgotten ';' reads as more
/// arguments. Gives the first that is really a routine's name, or the number of arguments.
std::size_t firstStrayArgument(const BodyChecker& checker, const CallSite& site) {
  const SourceSet& sources = checker.context().sources();
  auto isStray = [&](ast::ExprId id) {
    const ast::Expr& argument = checker.file()[id];
    if (argument.kind != ast::ExprKind::Name) return false;
    if (id == site.arguments.front() && argument.text == site.name.text) return true;
    const LineColumn call = sources.start(site.whole);
    const LineColumn at = sources.start(argument.span);
    return site.whole.begin == site.name.span.begin && at.line > call.line && at.column <= call.column;
  };
  if (!checker.dialect().callsInBrackets || checker.context().isSnippet()) return site.arguments.size();
  return static_cast<std::size_t>(std::ranges::find_if(site.arguments, isStray) - site.arguments.begin());
}

void reportStrayArgument(BodyChecker& checker, const CallSite& site, std::size_t index) {
  const ast::Name stray = checker.file().nameOf(site.arguments[index]);
  const SourceSet& sources = checker.context().sources();
  if (sources.start(stray.span).line == sources.start(site.whole).line) {
    checker.report(Code::Syntax, stray.span, fmt::format("{} is written twice", quoted(checker.file()[stray])))
        .suggest("remove one")
        .replace(stray.span, "");
    return;
  }
  // An argument's span leaves out its parentheses, so the fix goes after the last thing on the argument's line.
  Span end = (index == 0 ? site.name.span : checker.file()[site.arguments[index - 1]].span).after();
  const std::string_view gap = sources.text(end.to(stray.span.before()));
  end.begin = end.end += static_cast<u32>(gap.substr(0, gap.find_first_of("#\n")).rfind(')') + 1);
  checker.report(Code::Syntax, end, fmt::format("expected ';' after the call of {}", quoted(checker.file()[site.name])))
      .suggest("add ';'")
      .replace(end, ";");
}

/// `count(Guard)`.
std::optional<ExprId> countClass(BodyChecker& checker, const CallSite& site) {
  if (site.arguments.size() != 1 || !equalIgnoringCase(checker.file()[site.name], "count")) return {};
  const ClassId id = namedClass(checker, site.arguments.front());
  if (!id) return {};
  Context& context = checker.context();
  const std::string_view name = checker.file()[checker.file().nameOf(site.arguments.front())];
  if (!checker.dialect().hasClasses && context.find(Space::ReaType, name)) return {};
  const ExprId all =
      checker.node(ExprKind::AllOfClass, context.arrayOf(context.entityType(id)), site.whole, {}, id.index);
  return checker.node(ExprKind::Length, kInt, site.whole, all);
}

}  // namespace

void countUse(BodyChecker& checker, FunctionId id) {
  if (!checker.context().isSnippet() && id != checker.function()) ++checker.context().program().functions[id].uses;
}

void noteWait(BodyChecker& checker, std::string_view what, Span span) {
  Scopes& scopes = checker.scopes();
  const bool script = scopes.kind == Function::Kind::Script;
  if (scopes.mayWait) {
    scopes.waits = true;
    return;
  }
  std::string_view where = "an expression that must give its value at once";
  std::string suggestion;
  if (checker.context().isSnippet()) {
    where = "a command";
  } else if (scopes.kind == Function::Kind::Handler || scopes.kind == Function::Kind::Gateway) {
    where = scopes.kind == Function::Kind::Handler ? "an event handler" : "a gateway";
    suggestion = "only 'init', 'loop' and latent routines can wait: let the handler 'goto' a state that does";
  } else if (scopes.kind == Function::Kind::StateExit) {
    where = "a state's 'exit'";
    suggestion = "wait before the 'goto', or in the next state's 'init'";
  } else if (!checker.dialect().waits && !script) {
    where = "CARL code";
    suggestion = "fire an event for a script or an entity that waits";
  } else if (scopes.kind == Function::Kind::Routine) {
    where = "a routine that isn't latent";
    const Function& function = checker.module().functions[checker.function()];
    if (!isOperatorName(function.name)) {
      suggestion = fmt::format("declare it as 'latent {} {}'", function.result == kVoid ? "procedure" : "function",
                               function.name);
    }
  }
  checker.report(Code::Misplaced, span, fmt::format("{} takes time, so it can't stand in {}", quoted(what), where))
      .suggest(suggestion);
}

ExprId abandon(BodyChecker& checker, const CallSite& site) {
  for (const ast::ExprId argument : site.arguments.first(firstStrayArgument(checker, site)))
    checker.expression(argument, kError);
  return checker.error(site.whole);
}

void reportCount(BodyChecker& checker, const CallSite& site, std::string_view wanted, std::string usage,
                 Location declared) {
  const std::string_view name = nameOf(checker, site);
  const std::size_t given = site.arguments.size();
  if (const std::size_t stray = firstStrayArgument(checker, site); stray < given)
    return reportStrayArgument(checker, site, stray);
  Diagnostic& diagnostic = checker.report(
      Code::WrongArguments, site.whole,
      fmt::format("{} takes {}, but is given {}", quoted(name), wanted, given == 0 ? "none" : std::to_string(given)));
  diagnostic.suggest(std::move(usage));
  Context& context = checker.context();
  if (!context.isSnippet() && declared.file != kNone && !context.diagnostics().flooded()) {
    diagnostic.note(context.program().nameSpan(context.sources(), declared, name), "it is declared here");
  }
}

bool checkArguments(BodyChecker& checker, std::span<const TypeId> parameters, const CallSite& site, Location declared,
                    std::vector<ExprId>& into) {
  if (parameters.size() != site.arguments.size()) {
    const bool known =
        !parameters.empty() && parameters.size() <= 8 && std::ranges::find(parameters, kError) == parameters.end();
    reportCount(checker, site, argumentCount(parameters.size()),
                known ? "it needs " + typeList(checker, parameters) : "", declared);
    abandon(checker, site);
    return false;
  }
  for (u32 at = 0; at < parameters.size(); ++at) {
    const Purpose purpose{"the argument of", nameOf(checker, site), parameters.size() == 1 ? 0 : at + 1};
    into.push_back(checker.context().kindOf(parameters[at]) == TypeKind::Reference
                       ? referTo(checker, site.arguments[at], parameters[at], purpose)
                       : checker.expression(site.arguments[at], parameters[at], purpose));
  }
  return true;
}

ExprId callRoutine(BodyChecker& checker, ExprKind kind, FunctionId id, ExprId self, const CallSite& site) {
  countUse(checker, id);
  if (checker.context().brokenFunctions.contains(id.index)) return abandon(checker, site);
  const Function& function = checker.module().functions[id];
  if (function.latent && checker.scopes().kind == Function::Kind::Script) {
    checker
        .report(Code::Misplaced, site.whole,
                fmt::format("{} is latent, so only an entity's code can call it", quoted(function.name)))
        .suggest("fire an event for the entity, and wait for one that it fires when it is done");
  } else if (function.latent) {
    noteWait(checker, function.name, site.whole);
  }
  std::vector<ExprId> items;
  if (self) items.push_back(self);
  if (!checkArguments(checker, std::span(function.parameters).subspan(items.size()), site, function.location, items)) {
    return checker.error(site.whole);
  }
  return nodeWithItems(checker, kind, function.result, site.whole, items, id.index);
}

ExprId checkNamedCall(BodyChecker& checker, const CallSite& site) {
  const auto call = tryNamedCall(checker, site);
  return call ? *call : failCall(checker, site);
}

ExprId checkCall(BodyChecker& checker, const ast::Expr& call) {
  const ast::File& file = checker.file();
  const ast::Expr& callee = file[call.left];
  CallSite site{{}, file[call.items], call.span};
  switch (callee.kind) {
    case ast::ExprKind::Name: site.name = file.nameOf(call.left); break;
    case ast::ExprKind::Member: site.name = file.nameOf(callee.right); return checkMember(checker, callee.left, site);
    case ast::ExprKind::Inherited: site.name = file.nameOf(callee.left); return callInherited(checker, site);
    case ast::ExprKind::Spawn: site.name = file.nameOf(callee.left); return checkSpawn(checker, callee, &site);
    default: {
      const ExprId routine = checker.expression(call.left);
      if (checker.kindOf(routine) == TypeKind::Routine) return callValue(checker, routine, site);
      reportMismatch(checker, routine, "a routine", {"what is called"});
      return abandon(checker, site);
    }
  }
  std::optional<ExprId> value = tryNamedCall(checker, site);
  if (!value) value = countClass(checker, site);
  if (!value) value = countVisits(checker, site);
  if (!value && checker.dialect().namesWorld) value = economyCall(checker, call);
  return value ? *value : failCall(checker, site);
}

}  // namespace fabula::check
