#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "compiler/check/expressions.hpp"
#include "compiler/check/library.hpp"

namespace fabula::check {
namespace {

using ir::ExprId;
using ir::ExprKind;

/// For the letters that stand for all types of one kind.
TypeKind familyOf(char letter) {
  return letter == 'a'   ? TypeKind::Array
         : letter == 'D' ? TypeKind::Dictionary
         : letter == 'n' ? TypeKind::Enum
                         : TypeKind::Void;
}

bool fits(BodyChecker& checker, const BuiltinInfo& builtin, std::size_t at, ExprId argument) {
  const char letter = builtin.parameters[at];
  if (letter == 'x') return true;
  const Type& given = checker.module().types[checker.typeOf(argument)];
  if (letter == '?') return builtin.id != Builtin::ArrayLength || given.isCollection();
  if (const TypeKind family = familyOf(letter); family != TypeKind::Void)
    return given.kind == family || given.kind == TypeKind::Error;
  return checker.converts(checker.typeOf(argument), signatureType(checker.module(), letter));
}

std::string describeParameter(const BodyChecker& checker, const BuiltinInfo& builtin, std::size_t at) {
  const char letter = builtin.parameters[at];
  if (familyOf(letter) != TypeKind::Void)
    return letter == 'a' ? "an array" : letter == 'D' ? "a dictionary" : "a member of an enum";
  if (letter != '?' && letter != 'x') return checker.describe(signatureType(checker.module(), letter));
  if (at > 0) return letter == 'x' ? "a text" : "a value";
  if (letter == 'x') return "a value";
  return builtin.home == BuiltinHome::Adventure ? "a variable" : "an array";
}

std::string joined(const std::vector<std::string>& parts, std::string_view last) {
  std::string text;
  for (std::size_t at = 0; at < parts.size(); ++at) {
    text.append(at == 0 ? "" : at + 1 == parts.size() ? last : ", ").append(parts[at]);
  }
  return text;
}

ExprId failCount(BodyChecker& checker, const Overloads& overloads, const CallSite& site) {
  std::set<std::size_t> sizes;
  const BuiltinInfo* nearest = overloads.front();
  const auto gap = [&](const BuiltinInfo* builtin) {
    return std::max(builtin->parameters.size(), site.arguments.size()) -
           std::min(builtin->parameters.size(), site.arguments.size());
  };
  for (const BuiltinInfo* builtin : overloads) {
    sizes.insert(builtin->parameters.size());
    if (gap(builtin) < gap(nearest)) nearest = builtin;
  }
  std::vector<std::string> counts;
  for (const std::size_t size : sizes) counts.push_back(size == 0 ? "no" : std::to_string(size));
  std::vector<std::string> parameters;
  for (std::size_t at = 0; at < nearest->parameters.size(); ++at)
    parameters.push_back(describeParameter(checker, *nearest, at));
  std::string usage = parameters.empty() ? "" : "it needs " + joined(parameters, " and ");
  if (nearest->parameters == "x" && site.arguments.size() > 1) {
    usage = checker.dialect().joinAdvice;
  }
  reportCount(checker, site, joined(counts, " or ") + (counts.back() == "1" ? " argument" : " arguments"), usage, {});
  return abandon(checker, site);
}

/// Reports the first argument that no overload takes after those before it.
void reportOverloads(BodyChecker& checker, Overloads candidates, const CallSite& site,
                     std::span<const ExprId> arguments) {
  for (u32 at = 0; at < arguments.size(); ++at) {
    Overloads fitting = candidates;
    std::erase_if(fitting, [&](const BuiltinInfo* builtin) { return !fits(checker, *builtin, at, arguments[at]); });
    if (!fitting.empty()) {
      candidates = fitting;
      continue;
    }
    std::vector<std::string> wanted;
    for (const BuiltinInfo* builtin : candidates) {
      const std::string text = describeParameter(checker, *builtin, at);
      if (std::ranges::find(wanted, text) == wanted.end()) wanted.push_back(text);
    }
    const Purpose purpose{"the argument of", checker.file()[site.name], arguments.size() == 1 ? 0 : at + 1};
    if (Diagnostic* diagnostic = reportMismatch(checker, arguments[at], joined(wanted, " or "), purpose)) {
      suggestConversion(checker, *diagnostic, arguments[at],
                        signatureType(checker.module(), candidates.front()->parameters[at]));
    }
  }
}

/// What is known of a thing that is named outright must suit the effect.
void checkThing(BodyChecker& checker, const BuiltinInfo& builtin, std::size_t at, ExprId argument) {
  const ir::Expr& expr = checker.body()[argument];
  if (expr.kind != ExprKind::Constant || expr.type != kThing || expr.bits == 0) return;
  const Thing& thing = checker.module().things[ThingId(expr.bits - 1)];
  if (checker.context().mayBeInBrokenText(thing.name)) return;
  const auto unfit = [&](std::string_view why) -> Diagnostic& {
    return checker.report(Code::TypeMismatch, checker.spanOf(argument),
                          fmt::format("{} is {}", quoted(thing.name), why));
  };
  const u32 parts = builtin.reads | builtin.writes;
  const bool holds = (parts & GamePart::Held) != 0, isLast = at + 1 == builtin.parameters.size();
  if (holds && isLast && !thing.item) {
    unfit("no item, so it can never be in the inventory").suggest(fmt::format("declare it with 'item {}'", thing.name));
  } else if (holds && !isLast && !thing.character) {
    unfit("no character, so it has no inventory").suggest("name the character first, and then the item");
  } else if (builtin.id == Builtin::SetPlayer && !thing.character) {
    unfit("no character, so it can't be the player").suggest("declare it in a room with 'character'");
  } else if (builtin.id == Builtin::SetPlayer && !checker.module().player) {
    unfit("to take over, but the game has no player").suggest("declare the character who starts with 'player'");
  } else if (thing.floorOf && (parts & (GamePart::Whereabouts | GamePart::ThingPositions)) != 0) {
    unfit("a piece of floor, which has no position and never moves").suggest("switch it with 'show' and 'hide'");
  }
}

/// An exit is often named after the room that it leads to. Where either would do, the name is the room's.
bool meansRoom(BodyChecker& checker, const Overloads& overloads, ast::ExprId written) {
  const auto takesRoom = [](const BuiltinInfo* builtin) { return builtin->parameters.starts_with('m'); };
  if (checker.file()[written].kind != ast::ExprKind::Name || std::ranges::none_of(overloads, takesRoom)) return false;
  const std::string_view name = checker.file()[checker.file().nameOf(written)];
  const auto thing = checker.context().find(Space::Thing, name, checker.scopes().from);
  return checker.context().find(Space::Room, name, checker.scopes().from) && !checker.scopes().find(name) &&
         (!thing || checker.module().things[ThingId(thing->index)].exit);
}

ExprId lower(BodyChecker& checker, const BuiltinInfo& builtin, std::span<const ExprId> arguments,
             const CallSite& site) {
  if (builtin.home == BuiltinHome::Library || builtin.home == BuiltinHome::Maths)
    return lowerLibraryCall(checker, builtin, {arguments.begin(), arguments.end()}, site);
  switch (builtin.id) {
    case Builtin::GetX:
    case Builtin::GetY:
      return checker.node(ExprKind::Member, kReal, site.whole, arguments[0], builtin.id == Builtin::GetY);
    case Builtin::MakePoint: return nodeWithItems(checker, ExprKind::Construct, kPoint, site.whole, arguments);
    case Builtin::ArrayLength: return checker.node(ExprKind::Length, kInt, site.whole, arguments[0]);
    case Builtin::ToString:
    case Builtin::KeepInt:
    case Builtin::ToReal: checker.body().exprs[arguments[0]].extent = site.whole; return arguments[0];
    default:
      checker
          .report(Code::TypeMismatch, site.whole,
                  fmt::format("{} gives no result, so it can't be used as a value", quoted(builtin.name)))
          .suggest("call it as a statement of its own");
      return checker.error(site.whole);
  }
}

ir::StmtId changeArray(BodyChecker& checker, Builtin id, ExprId target, const CallSite& site) {
  const std::string_view name = checker.file()[site.name];
  const bool array = checker.kindOf(target) == TypeKind::Array;
  if (!array) reportMismatch(checker, target, "an array", {.name = name, .argument = 1});
  if (array) requirePlace(checker, target, "changed");
  const TypeId element = array ? checker.context().innerType(checker.typeOf(target)) : kError;
  const bool append = id == Builtin::Append;
  const ExprId value = checker.expression(site.arguments[1], append ? element : kInt, {.name = name, .argument = 2});
  return checker.add({.kind = append ? ir::StmtKind::Append : ir::StmtKind::Resize,
                      .extent = site.whole,
                      .target = target,
                      .value = value});
}

}  // namespace

bool isVisible(const BodyChecker& checker, const BuiltinInfo& builtin) {
  return isAmong(builtin, checker.context().isSnippet() ? Dialect::Builtins::All : checker.dialect().builtins);
}

Overloads findBuiltins(const BodyChecker& checker, std::string_view name) {
  const bool ignoreCase = checker.dialect().builtinsIgnoreCase || checker.context().isSnippet();
  Overloads found;
  for (const BuiltinInfo& builtin : builtins()) {
    if (builtin.name.size() != name.size() || !isVisible(checker, builtin)) continue;
    if (ignoreCase || builtin.home != BuiltinHome::Carl ? equalIgnoringCase(builtin.name, name) : builtin.name == name)
      found.push_back(&builtin);
  }
  return found;
}

std::string spelling(const BodyChecker& checker, std::string_view name) {
  std::string text(name);
  if (checker.dialect().ignoresCase && text.front() >= 'a' && text.front() <= 'z') text.front() -= 'a' - 'A';
  return text;
}

bool anyTakes(const Overloads& overloads, std::size_t count) {
  return std::ranges::any_of(overloads,
                             [&](const BuiltinInfo* builtin) { return builtin->parameters.size() == count; });
}

std::vector<ExprId> checkBuiltinArguments(BodyChecker& checker, const Overloads& overloads, const CallSite& site) {
  const BuiltinInfo& first = **std::ranges::find(overloads, site.arguments.size(),
                                                 [](const BuiltinInfo* builtin) { return builtin->parameters.size(); });
  std::vector<ExprId> arguments;
  for (std::size_t at = 0; at < site.arguments.size(); ++at) {
    const char letter = at == 0 && meansRoom(checker, overloads, site.arguments[0]) ? 'm' : first.parameters[at];
    TypeId hint =
        letter == '?' || familyOf(letter) != TypeKind::Void ? TypeId() : signatureType(checker.module(), letter);
    if (letter == '?' && first.home == BuiltinHome::Library)
      hint = libraryHint(checker, first.id, at, checker.typeOf(arguments[0]));
    arguments.push_back(checker.expression(site.arguments[at], hint));
  }
  return arguments;
}

ExprId callBuiltin(BodyChecker& checker, const Overloads& overloads, const CallSite& site) {
  if (!anyTakes(overloads, site.arguments.size())) return failCount(checker, overloads, site);
  return callBuiltin(checker, overloads, site, checkBuiltinArguments(checker, overloads, site));
}

ExprId callBuiltin(BodyChecker& checker, const Overloads& overloads, const CallSite& site,
                   std::vector<ExprId> arguments) {
  Overloads candidates = overloads;
  std::erase_if(candidates, [&](const BuiltinInfo* builtin) { return builtin->parameters.size() != arguments.size(); });
  if (candidates.front()->is(kWaits)) noteWait(checker, checker.file()[site.name], site.whole);
  if (checker.dialect().drawsWithReals && candidates.front()->id == Builtin::Random &&
      checker.typeOf(arguments[0]) == kReal) {
    arguments[0] = checker.builtin(Builtin::ToInt, arguments, checker.spanOf(arguments[0]));
  }
  const auto chosen = std::ranges::find_if(candidates, [&](const BuiltinInfo* builtin) {
    std::size_t at = 0;
    return std::ranges::all_of(arguments, [&](ExprId argument) { return fits(checker, *builtin, at++, argument); });
  });
  if (chosen == candidates.end()) {
    reportOverloads(checker, candidates, site, arguments);
    return checker.error(site.whole);
  }

  const BuiltinInfo& builtin = **chosen;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    if (checker.typeOf(arguments[at]) == kError && (candidates.size() > 1 || builtin.is(kLowered)))
      return checker.error(site.whole);
    const char letter = builtin.parameters[at];
    arguments[at] = letter == 'x' ? checker.toText(arguments[at])
                                  : checker.convert(arguments[at], signatureType(checker.module(), letter), {});
    checkThing(checker, builtin, at, arguments[at]);
  }
  if (builtin.is(kLowered)) return lower(checker, builtin, arguments, site);
  if ((builtin.id == Builtin::FireEvent || builtin.id == Builtin::WaitEvent) &&
      checker.body()[arguments[0]].kind == ExprKind::Text) {
    checker.context().nameEvent(checker.context().text(checker.body()[arguments[0]].index));
  }
  return checker.builtin(builtin.id, arguments, site.whole);
}

std::optional<ir::StmtId> checkBuiltinStatement(BodyChecker& checker, const CallSite& site) {
  if (site.arguments.size() != 2) return {};
  const Overloads overloads = findBuiltins(checker, checker.file()[site.name]);
  if (overloads.empty() || !overloads.front()->is(kLowered) || !overloads.front()->result.empty() ||
      overloads.front()->home == BuiltinHome::Library)
    return {};
  const Meaning meaning = lookUp(checker, site.name, Seek::Routine);
  if (meaning.isRoutine()) {
    const Function& function = checker.module().functions[FunctionId(meaning.index)];
    if (function.parameters.size() == (function.owner ? 3 : 2) ||
        checker.context().brokenFunctions.contains(meaning.index))
      return {};
  }

  const Builtin id = overloads.front()->id;
  ExprId target = checker.expression(site.arguments[0]);
  if (id == Builtin::SetLength || id == Builtin::Append) return changeArray(checker, id, target, site);
  if (!requirePlace(checker, target, "changed")) target = checker.error(checker.spanOf(target));
  if (id == Builtin::VarSet) return checkAssignment(checker, target, site.arguments[1], site.whole);
  if (!isNumber(checker.typeOf(target))) {
    if (Diagnostic* diagnostic =
            reportMismatch(checker, target, "a number", {.name = checker.file()[site.name], .argument = 1})) {
      diagnostic->suggest("give it a new value with 'varSet'");
    }
    target = checker.error(checker.spanOf(target));
  }
  return checkUpdate(checker, target, ast::Op::Add, site.arguments[1], site.whole);
}

}  // namespace fabula::check
