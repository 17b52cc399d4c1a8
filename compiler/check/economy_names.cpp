// What REA adds to expressions in every language: entities, their fields, and `count`, `sum` and `first`.

#include <fmt/core.h>

#include "compiler/check/economy.hpp"

namespace fabula::check {
namespace {

using ir::ExprId;
using ir::ExprKind;

/// As `resolveField`, but Scriptarin may spell it in any letter case.
const ReaField* memberField(BodyChecker& checker, ReaTypeId type, ast::Name name) {
  if (checker.dialect().ignoresCase) {
    NameTable names;
    const std::vector<ReaField>& fields = checker.module().reaTypes[type].columns;
    for (u32 i = 0; i < fields.size(); ++i) names.add({fields[i].name, {.index = i}});
    if (const NameTable::Match match = names.find(checker.file()[name], true)) {
      if (!checker.context().bind(match, checker.file()[name], name.span)) return nullptr;
      checker.context().refer(name.span, fields[match->index]);
      return &fields[match->index];
    }
  }
  return resolveField(checker.context(), type, checker.file(), name);
}

ExprId fieldValue(BodyChecker& checker, ExprId entity, const ReaField* field, Span span) {
  if (field == nullptr || field->type == kError) return checker.error(span);
  return checker.node(ExprKind::ReaField, field->type, span, entity, field->slot);
}

ReaTypeId entityTypeOf(const BodyChecker& checker, TypeId type) {
  const Type& found = checker.module().types[type];
  return found.kind == TypeKind::ReaEntity ? ReaTypeId(found.of) : ReaTypeId();
}

/// The entity type that the expression merely names, unless a list of the rule's own entity has that name.
ReaTypeId namedType(BodyChecker& checker, ast::ExprId id) {
  if (checker.file()[id].kind != ast::ExprKind::Name) return {};
  const std::string_view name = checker.file()[checker.file().nameOf(id)];
  const ReaField* field = findField(checker.module(), checker.ruleSource, name);
  if (field != nullptr && checker.context().kindOf(field->type) == TypeKind::Array) return {};
  const NameTable::Match match =
      checker.context().find(Space::ReaType, name, checker.context().viewpoint(checker.file()));
  if (match) checker.context().refer(checker.file()[id].span, match.entry->span);
  return match ? ReaTypeId(match->index) : ReaTypeId();
}

class Aggregate {
 public:
  Aggregate(BodyChecker& checker, const ast::Expr& call)
      : checker_(checker), file_(checker.file()), span_(call.span), argument_(file_[call.items].front()) {}

  ExprId count() {
    if (const ReaTypeId type = namedType(checker_, argument_)) {
      return checker_.node(ExprKind::ReaCount, kInt, span_, {}, type.index);
    }
    const ExprId list = checker_.expression(argument_);
    return elementOf(list, "'count' needs a list or an entity type")
               ? checker_.node(ExprKind::Length, kInt, span_, list)
               : failed();
  }

  ExprId first() {
    const ExprId list = checker_.expression(argument_);
    const TypeId element = elementOf(list, "'first' needs a list");
    return element ? checker_.node(ExprKind::First, element, span_, list) : failed();
  }

  ExprId sum() {
    const ast::Expr& written = file_[argument_];
    if (written.kind != ast::ExprKind::Member) return sumOfList(checker_.expression(argument_));
    const ast::Name name = file_.nameOf(written.right);
    if (const ReaTypeId type = namedType(checker_, written.left)) {
      const ReaField* field = memberField(checker_, type, name);
      if (field == nullptr || !addsUp(field->type)) return failed();
      return checker_.add(
          {.kind = ExprKind::ReaSum, .type = field->type, .extent = span_, .index = type.index, .bits = field->slot});
    }
    const ExprId owner = checker_.expression(written.left);
    if (checker_.typeOf(owner) == kError) return failed();
    if (checker_.kindOf(owner) == TypeKind::ReaEntity)
      return sumOfList(economyField(checker_, owner, name, written.span));
    const bool isList = checker_.kindOf(owner) == TypeKind::Array;
    const ReaTypeId type =
        isList ? entityTypeOf(checker_, checker_.context().innerType(checker_.typeOf(owner))) : ReaTypeId();
    if (!type) return sumOfList(checker_.expression(argument_));
    const ReaField* field = memberField(checker_, type, name);
    return field != nullptr && addsUp(field->type)
               ? checker_.node(ExprKind::Sum, field->type, span_, owner, field->slot)
               : failed();
  }

 private:
  ExprId failed() { return checker_.error(span_); }

  /// None after reporting that it is no list.
  TypeId elementOf(ExprId list, std::string_view need) {
    if (checker_.kindOf(list) == TypeKind::Array) return checker_.context().innerType(checker_.typeOf(list));
    if (checker_.typeOf(list) != kError) {
      checker_.report(Code::TypeMismatch, checker_.spanOf(list),
                      fmt::format("{}, but this is {}", need, checker_.describe(checker_.typeOf(list))));
    }
    return {};
  }

  bool addsUp(TypeId type) {
    if (type == kInt || type == kReal || type == kPoint) return true;
    if (type == kError) return false;
    Diagnostic& diagnostic =
        checker_.report(Code::TypeMismatch, file_[argument_].span,
                        fmt::format("'sum' adds numbers or points, but each of these is {}", checker_.describe(type)));
    if (entityTypeOf(checker_, type)) diagnostic.suggest("name the field to add up, as in 'sum(Foes.Life)'");
    return false;
  }

  ExprId sumOfList(ExprId list) {
    const TypeId element = elementOf(list, "'sum' needs a list, or a type's field as in 'sum(Fleet.Life)'");
    return element && addsUp(element) ? checker_.node(ExprKind::Sum, element, span_, list) : failed();
  }

  BodyChecker& checker_;
  const ast::File& file_;
  Span span_;
  ast::ExprId argument_;
};

}  // namespace

std::optional<ExprId> ruleName(BodyChecker& checker, ast::Name name) {
  const std::string_view written = checker.file()[name];
  const auto self = [&] { return checker.local(ir::LocalId(0), name.span); };
  if (const ReaField* field = findField(checker.module(), checker.ruleSource, written)) {
    checker.context().refer(name.span, *field);
    return fieldValue(checker, self(), field, name.span);
  }
  if (written == "this" && checker.ruleSource) return self();
  if (written == "dt") return checker.builtin(Builtin::DeltaTime, {}, name.span);
  Context& context = checker.context();
  const bool mayBeField =
      checker.ruleSource && context.brokenTypes.contains(context.reaEntityType(checker.ruleSource).index);
  if (mayBeField && !context.find(Space::Value, written)) return checker.error(name.span);
  return std::nullopt;
}

std::optional<ExprId> economyEntity(BodyChecker& checker, ast::Name name) {
  Context& context = checker.context();
  std::string_view written = checker.file()[name];
  ReaTypeId type;
  if (const NameTable::Match match = context.find(Space::ReaEntity, written, context.viewpoint(checker.file()))) {
    type = ReaTypeId(match->index);
    if (!type || !context.bind(match, written, name.span)) return checker.error(name.span);
    written = match.entry->name;
  } else if (context.runningEntityType) {
    type = context.runningEntityType(written);
  }
  if (!type) return std::nullopt;
  return checker.node(ExprKind::ReaNamed, context.reaEntityType(type), name.span, {}, context.internText(written));
}

ExprId economyField(BodyChecker& checker, ExprId entity, ast::Name field, Span whole) {
  return fieldValue(checker, entity, memberField(checker, entityTypeOf(checker, checker.typeOf(entity)), field), whole);
}

std::optional<ExprId> economyCall(BodyChecker& checker, const ast::Expr& call) {
  const ast::Name name = checker.file().nameOf(call.left);
  const std::string word =
      checker.dialect().ignoresCase ? asciiLower(checker.file()[name]) : std::string(checker.file()[name]);
  if (word != "count" && word != "sum" && word != "first") return std::nullopt;
  if (call.items.count != 1) {
    checker.report(Code::WrongArguments, call.span,
                   fmt::format("{} takes 1 argument, but is given {}", quoted(checker.file()[name]), call.items.count));
    return checker.error(call.span);
  }
  Aggregate aggregate(checker, call);
  return word == "count" ? aggregate.count() : word == "sum" ? aggregate.sum() : aggregate.first();
}

}  // namespace fabula::check
