// Indexes, dictionaries, comprehensions, and the entities of a class or an REA type.

#include <fmt/core.h>

#include "compiler/check/economy.hpp"
#include "compiler/check/library.hpp"

namespace fabula::check {
namespace {

using ir::ExprId;
using ir::ExprKind;

ExprId elementNode(BodyChecker& checker, TypeId type, Span span, ExprId whole, ExprId part) {
  const ExprId element = checker.node(ExprKind::Element, type, span, whole);
  checker.body().exprs[element].right = part;
  return element;
}

/// A snippet can add no types, and says so here.
ExprId collectionNode(BodyChecker& checker, ExprKind kind, TypeId type, TypeId element, Span span,
                      std::span<const ExprId> items) {
  if (type == kError && element != kError && checker.context().isSnippet())
    checker.report(Code::TypeMismatch, span, "this game has no collection of this type");
  return nodeWithItems(checker, kind, type, span, items);
}

ReaTypeId unitType(BodyChecker& checker, ast::Name name) {
  Context& context = checker.context();
  const std::string_view written = checker.file()[name];
  const NameTable::Match match = context.find(Space::ReaType, written, checker.scopes().from);
  if (!match || (!checker.dialect().hasRules && context.find(Space::Class, written, checker.scopes().from))) return {};
  context.refer(name.span, match.entry->span);
  return ReaTypeId(match->index);
}

ExprId refuseArguments(BodyChecker& checker, const CallSite& site, std::string why, std::string suggestion) {
  checker.report(Code::WrongArguments, site.whole, std::move(why)).suggest(std::move(suggestion));
  return abandon(checker, site);
}

ExprId create(BodyChecker& checker, ClassId id, CallSite site) {
  Context& context = checker.context();
  const std::string name = context.module().classes[id].name;
  const NameTable::Match match = context.findMember(id, "Create", true);
  if (!match || match->kind != Symbol::Kind::Method) {
    if (context.mayHaveAnyMember(id)) return abandon(checker, site);
    if (site.arguments.empty()) return checker.node(ExprKind::Spawn, context.entityType(id), site.whole, {}, id.index);
    return refuseArguments(checker, site, fmt::format("{} has no 'Create' to take these arguments", quoted(name)),
                           "give the class a 'procedure Create(...)'");
  }
  const FunctionId method(match->index);
  countUse(checker, method);
  if (context.brokenFunctions.contains(method.index)) return abandon(checker, site);
  const Function function = context.module().functions[method];
  if (function.latent || function.result != kVoid) {
    checker
        .report(function.latent ? Code::Misplaced : Code::TypeMismatch, site.whole,
                fmt::format("the 'Create' of {} must be a procedure that doesn't wait", quoted(name)))
        .suggest(function.latent ? "wait in the 'init' that follows it" : "'spawn' itself gives the entity");
    return abandon(checker, site);
  }
  std::vector<ExprId> items;
  if (!checkArguments(checker, std::span(function.parameters).subspan(1), site, function.location, items))
    return checker.error(site.whole);
  return nodeWithItems(checker, ExprKind::Create, context.entityType(id), site.whole, items, method.index);
}

/// A constant or a local may be reordered along with the enum.
void noteIndexType(BodyChecker& checker, ExprId array, TypeId index) {
  const ir::Body& body = checker.body();
  while (body[array].kind == ExprKind::Element || body[array].kind == ExprKind::Member) array = body[array].left;
  const ir::Expr& root = body[array];
  const bool saved = root.kind == ExprKind::Global
                         ? checker.module().globals[GlobalId(root.index)].kind == Variable::Kind::Plain
                         : root.kind == ExprKind::Field || root.kind == ExprKind::ReaField;
  if (!saved || checker.context().isSnippet()) return;
  std::vector<TypeId>& types = checker.context().edit().indexTypes;
  if (std::ranges::count(types, index) == 0) types.push_back(index);
}

}  // namespace

ExprId checkIndex(BodyChecker& checker, const ast::Expr& expr) {
  const ExprId whole = checker.expression(expr.left);
  const TypeId type = checker.typeOf(whole);
  if (checker.kindOf(whole) == TypeKind::Dictionary) {
    const ExprId key = checker.expression(expr.right, keyOfDictionary(checker.module().types, type), {"the key"});
    return elementNode(checker, valueOfDictionary(checker.module().types, type), expr.span, whole, key);
  }
  const std::size_t ordinals = checker.ordinals.size();
  ExprId index = checker.expression(expr.right, type == kError ? kError : kInt);
  if (type == kError) return checker.error(expr.span);
  for (const TypeId counted : std::span(checker.ordinals).subspan(ordinals)) {
    if (type != kString) noteIndexType(checker, whole, counted);
  }
  if (checker.kindOf(index) == TypeKind::Enum && type != kString) {
    noteIndexType(checker, whole, checker.typeOf(index));
    index = converted(checker, index, kInt, checker.spanOf(index));
  }
  index = checker.convert(index, kInt, {"an index"});
  if (type == kString) return checker.builtin(Builtin::Letter, std::array{whole, index}, expr.span);
  if (checker.kindOf(whole) == TypeKind::Array)
    return elementNode(checker, checker.context().innerType(type), expr.span, whole, index);
  reportMismatch(checker, whole, "an array, a dictionary or a string", {"what stands before '['"});
  return checker.error(expr.span);
}

ExprId checkDictionary(BodyChecker& checker, const ast::Expr& expr, TypeId hint) {
  Context& context = checker.context();
  const Arguments written = checker.file()[expr.items];
  const bool typed = hint && context.kindOf(hint) == TypeKind::Dictionary;
  std::array<TypeId, 2> types{};
  if (typed) types = {keyOfDictionary(context.module().types, hint), valueOfDictionary(context.module().types, hint)};
  std::vector<ExprId> items;
  for (const ast::ExprId item : written) {
    const bool isKey = items.size() % 2 == 0;
    items.push_back(typed ? checker.expression(item, types[isKey ? 0 : 1], {isKey ? "each key" : "each value"})
                          : checker.expression(item, hint == kError ? kError : TypeId()));
  }
  if (typed) return nodeWithItems(checker, ExprKind::Array, hint, expr.span, items);
  if (hint == kError) return checker.error(expr.span);
  if (items.empty()) {
    checker.report(Code::TypeMismatch, expr.span, "nothing here tells what this empty dictionary holds")
        .suggest("declare its type, as in 'var Stock: dictionary of string to integer'");
    return checker.error(expr.span);
  }
  for (const std::size_t side : {0, 1}) {
    std::vector<ExprId*> values;
    for (std::size_t at = side; at < items.size(); at += 2) values.push_back(&items[at]);
    types[side] = unify(checker, values, side == 0 ? "like the others, this key" : "like the others, this value");
  }
  const TypeId type = context.dictionaryOf(types[0], types[1], checker.spanOf(items[0]));
  return collectionNode(checker, ExprKind::Array, type, types[0] == kError ? kError : types[1], expr.span, items);
}

ExprId checkComprehension(BodyChecker& checker, const ast::Expr& expr, TypeId hint) {
  Context& context = checker.context();
  const ExprId sequence = checkSequence(checker, expr.left);
  const BlockScope scope(checker.scopes());
  const ast::Name name = checker.file().nameOf(expr.right);
  const ir::LocalId local = checker.addLocal(checker.file()[name], elementOfSequence(checker, sequence), name.span);
  ++checker.body().locals[local].uses;
  const Arguments written = checker.file()[expr.items];
  const bool typed = hint && context.kindOf(hint) == TypeKind::Array;
  ExprId value = typed ? checker.expression(written[0], context.innerType(hint), {"each element"})
                       : checker.expression(written[0]);
  if (checker.typeOf(value) == kNothing) value = checker.convert(value, kEntity, {});
  std::vector<ExprId> items{value};
  if (written.size() > 1) items.push_back(checker.condition(written[1]));
  const TypeId element = checker.typeOf(value);
  const ExprId gathered =
      collectionNode(checker, ExprKind::Gather, typed ? hint : context.arrayOf(element), element, expr.span, items);
  checker.body().exprs[gathered].left = sequence;
  checker.body().exprs[gathered].index = local.index;
  return gathered;
}

ExprId allUnits(BodyChecker& checker, ast::Name name) {
  Context& context = checker.context();
  if (!context.find(Space::ReaType, checker.file()[name], checker.scopes().from) ||
      lookUp(checker, name, Seek::Value).isVariable())
    return {};
  const ReaTypeId type = unitType(checker, name);
  return type ? checker.node(ExprKind::ReaAll, context.arrayOf(context.reaEntityType(type)), name.span, {}, type.index)
              : ExprId();
}

ExprId checkSequence(BodyChecker& checker, ast::ExprId id) {
  const ast::Expr& written = checker.file()[id];
  if (written.kind != ast::ExprKind::Name) return checker.expression(id);
  const ast::Name name = checker.file().nameOf(id);
  if (findField(checker.module(), checker.ruleSource, checker.file()[name]) != nullptr) return checker.expression(id);
  if (const ExprId units = allUnits(checker, name)) return units;
  const ClassId all = namedClass(checker, id);
  Context& context = checker.context();
  return all ? checker.node(ExprKind::AllOfClass, context.arrayOf(context.entityType(all)), written.span, {}, all.index)
             : checker.expression(id);
}

TypeId elementOfSequence(BodyChecker& checker, ExprId sequence) {
  const TypeId type = checker.typeOf(sequence);
  if (type == kString) return kString;
  if (checker.kindOf(sequence) == TypeKind::Array) return checker.context().innerType(type);
  if (checker.kindOf(sequence) == TypeKind::Dictionary) return keyOfDictionary(checker.module().types, type);
  Diagnostic* diagnostic = reportMismatch(
      checker, sequence,
      checker.dialect().hasRules ? "a list or an entity type" : "an array, a dictionary, a string or a class",
      {"what a 'for' goes over"});
  if (diagnostic != nullptr && type == kInt && checker.dialect().hasClasses)
    diagnostic->suggest("to count, write 'for I := 1 to N do'");
  return kError;
}

ExprId checkSpawn(BodyChecker& checker, const ast::Expr& spawn, const CallSite* site) {
  Context& context = checker.context();
  const ast::Name name = checker.file().nameOf(spawn.left);
  if (const ReaTypeId type = unitType(checker, name)) {
    if (site == nullptr || site->arguments.empty())
      return checker.node(ExprKind::ReaSpawn, context.reaEntityType(type), spawn.span, {}, type.index);
    return refuseArguments(checker, *site,
                           fmt::format("{} is an REA type, which takes no arguments", quoted(checker.file()[name])),
                           "spawn it, and then assign to its fields");
  }
  const ClassId id(context.resolve(Space::Class, checker.file(), name));
  if (!id) return site != nullptr ? abandon(checker, *site) : checker.error(spawn.span);
  if (context.module().classes[id].kind == Class::Kind::Abstract) {
    checker
        .report(
            Code::TypeMismatch, spawn.span,
            fmt::format("{} is abstract, so it has no entities of its own", quoted(context.module().classes[id].name)))
        .suggest("spawn a class that expands it, or mark it 'spawned;' instead of 'abstract;'");
  }
  return site != nullptr ? create(checker, id, *site)
                         : checker.node(ExprKind::Spawn, context.entityType(id), spawn.span, {}, id.index);
}

}  // namespace fabula::check
