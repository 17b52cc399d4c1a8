#include "compiler/check/expressions.hpp"

#include <fmt/core.h>
#include "compiler/check/library.hpp"

namespace fabula::check {
namespace {

using ir::ExprId;
using ir::ExprKind;

ExprId checkArray(BodyChecker& checker, const ast::Expr& expr, TypeId hint) {
  Context& context = checker.context();
  const TypeId wanted = hint && context.kindOf(hint) == TypeKind::Array ? context.innerType(hint) : TypeId();
  std::vector<ExprId> items;
  for (const ast::ExprId item : checker.file()[expr.items]) {
    items.push_back(wanted ? checker.expression(item, wanted, {"each element"})
                           : checker.expression(item, hint == kError ? kError : TypeId()));
  }
  if (wanted) return nodeWithItems(checker, ExprKind::Array, hint, expr.span, items);
  if (hint == kError) return checker.error(expr.span);
  if (items.empty()) {
    checker.report(Code::TypeMismatch, expr.span, "nothing here tells what this empty array is an array of")
        .suggest("declare its type, as in 'var Items: array of integer'");
    return checker.error(expr.span);
  }
  std::vector<ExprId*> values;
  for (ExprId& item : items) values.push_back(&item);
  const TypeId element = unify(checker, values, "like the others, this element");
  const TypeId type = context.arrayOf(element);
  if (type == kError && element != kError) {
    checker.report(
        Code::TypeMismatch, expr.span,
        fmt::format("this game has no arrays of {}", typeName(context.module(), element, checker.language())));
  }
  return nodeWithItems(checker, ExprKind::Array, type, expr.span, items);
}

ExprId checkConditional(BodyChecker& checker, const ast::Expr& expr, TypeId hint) {
  const Arguments written = checker.file()[expr.items];
  std::vector<ExprId> items(written.size());
  std::vector<ExprId*> values;
  for (std::size_t at = 0; at < written.size(); ++at) {
    const bool isValue = at % 2 == 1 || at + 1 == written.size();
    items[at] = isValue ? checker.expression(written[at], hint) : checker.condition(written[at]);
    if (isValue) values.push_back(&items[at]);
  }
  if (hint && checker.converts(kNothing, hint)) {
    for (ExprId* value : values) {
      if (checker.typeOf(*value) == kNothing) *value = checker.convert(*value, hint, {});
    }
  }
  const TypeId type = unify(checker, values, "like the other branches' values, this one");
  return nodeWithItems(checker, ExprKind::Conditional, type, expr.span, items);
}

}  // namespace

TypeId unify(BodyChecker& checker, std::span<ExprId* const> values, std::string_view role) {
  TypeId type = checker.typeOf(*values.front());
  for (const ExprId* value : values) {
    if (const TypeId common = commonType(checker, type, checker.typeOf(*value))) type = common;
  }
  if (type == kNothing) type = kEntity;
  bool failed = false;
  for (ExprId* value : values) {
    *value = checker.convert(*value, type, {role});
    failed |= checker.typeOf(*value) == kError;
  }
  return failed ? kError : type;
}

ExprId nodeWithItems(BodyChecker& checker, ExprKind kind, TypeId type, Span span, std::span<const ExprId> items,
                     u32 index) {
  const ExprId id = checker.node(kind, type, span, {}, index);
  checker.body().exprs[id].items = checker.list(items);
  return id;
}

ExprId checkValueOrCall(BodyChecker& checker, ast::ExprId id, TypeId hint) {
  const ast::File& file = checker.file();
  const ast::Expr& expr = file[id];
  switch (expr.kind) {
    case ast::ExprKind::Int: return checker.constant(kInt, static_cast<u64>(expr.integer), expr.span);
    case ast::ExprKind::Real: return checker.constant(kReal, std::bit_cast<u64>(expr.real), expr.span);
    case ast::ExprKind::Bool: return checker.constant(kBool, expr.boolean, expr.span);
    case ast::ExprKind::String: return checker.text(file[expr.text], expr.span);
    case ast::ExprKind::Template: return checkTemplate(checker, expr);
    case ast::ExprKind::None: return checker.node(ExprKind::Zero, kNothing, expr.span);
    case ast::ExprKind::Name: return checkName(checker, file.nameOf(id), hint);
    case ast::ExprKind::Unary: return checkUnary(checker, expr);
    case ast::ExprKind::Chain: return checkChain(checker, expr);
    case ast::ExprKind::Call: return checkCall(checker, expr);
    case ast::ExprKind::Member: return checkMember(checker, expr.left, {file.nameOf(expr.right), {}, expr.span, false});
    case ast::ExprKind::Index: return checkIndex(checker, expr);
    case ast::ExprKind::Point: {
      const std::array items{checker.expression(expr.left, kReal, {"a point's x"}),
                             checker.expression(expr.right, kReal, {"a point's y"})};
      return nodeWithItems(checker, ExprKind::Construct, kPoint, expr.span, items);
    }
    case ast::ExprKind::Array: return checkArray(checker, expr, hint);
    case ast::ExprKind::Dictionary: return checkDictionary(checker, expr, hint);
    case ast::ExprKind::Comprehension: return checkComprehension(checker, expr, hint);
    case ast::ExprKind::Conditional: return checkConditional(checker, expr, hint);
    case ast::ExprKind::Spawn: return checkSpawn(checker, expr);
    case ast::ExprKind::Range:
      checker.report(Code::Misplaced, expr.span, "a range can stand only after 'in', or as a label in a 'case'");
      return checker.error(expr.span);
    default: return checker.error(expr.span);
  }
}

ExprId BodyChecker::expression(ast::ExprId id, TypeId hint) {
  if (!id) return error({});
  const ExprId value = checkValueOrCall(*this, id, hint);
  if (typeOf(value) != kVoid) return value;
  const ir::Expr& call = body_[value];
  const std::string_view name =
      call.kind == ExprKind::Builtin || call.kind == ExprKind::Library ? infoOf(call.builtin()).name
      : call.kind == ExprKind::CallValue ? context_.sources().text(spanOf(body_[call.items][0]))
                                         : module().functions[FunctionId(call.index)].name;
  report(Code::TypeMismatch, spanOf(value),
         fmt::format("{} gives no result, so it can't be used as a value", quoted(name)))
      .suggest("call it as a statement of its own");
  return error(spanOf(value));
}

ExprId BodyChecker::expression(ast::ExprId id, TypeId wanted, const Purpose& purpose) {
  return convert(expression(id, wanted), wanted, purpose);
}

ExprId BodyChecker::condition(ast::ExprId id) { return expression(id, kBool, {"a condition"}); }

ExprId checkLabel(BodyChecker& checker, ast::ExprId id, TypeId type, const Purpose& purpose) {
  const ast::Expr& expr = checker.file()[id];
  if (expr.kind != ast::ExprKind::Range) return checker.expression(id, type, purpose);
  const ExprId low = checker.expression(expr.left, type, purpose);
  const ExprId high = checker.expression(expr.right, checker.typeOf(low) == kError ? kError : type, purpose);
  const TypeKind kind = checker.context().kindOf(type);
  if (checker.typeOf(low) != kError && !isNumber(type) && type != kString && kind != TypeKind::Enum && type != kError) {
    reportMismatch(checker, low, "a number, a string or a member of an enum", {"a range's end"});
  }
  const ExprId range = checker.node(ExprKind::Range, type, expr.span, low);
  checker.body().exprs[range].right = high;
  return range;
}

bool requirePlace(BodyChecker& checker, ExprId id, std::string_view deed) {
  const ir::Body& body = checker.body();
  if (checker.typeOf(id) == kError) return false;
  ExprId root = id;
  while (body[root].kind == ExprKind::Member || body[root].kind == ExprKind::Element) root = body[root].left;
  const ExprKind kind = body[root].kind;
  const bool constant =
      body[root].named || (kind == ExprKind::Local && checker.scopes().constants.contains(body[root].index));
  const bool self = kind == ExprKind::Local && body[root].index == checker.scopes().self.index;
  const bool variable = kind == ExprKind::Local || kind == ExprKind::Global || kind == ExprKind::Field;
  const bool column = kind == ExprKind::ReaField && (checker.context().isSnippet() || checker.dialect().hasClasses);
  if (!constant && !self && (variable || column)) return true;

  std::string what = "no variable";
  std::string suggestion;
  if (constant) {
    what = "a constant";
    suggestion = "declare it with 'var' if it is meant to change";
  } else if (kind == ExprKind::ReaField) {
    what = "a field of an REA entity";
    suggestion = "only rules, actions and Scriptarin change those; a rule can read a global that you set here";
  } else if (kind == ExprKind::Builtin && body[root].builtin() == Builtin::StateName) {
    suggestion = "an entity changes its state with 'goto'";
  } else if (kind == ExprKind::Builtin && body[root].builtin() == Builtin::Letter) {
    suggestion = "a text is replaced as a whole: make a new one with 'Substring' or 'Replace'";
  } else if (kind == ExprKind::Builtin && body[root].builtin() == Builtin::CurrentRoom) {
    suggestion = "change the room with 'setRoom'";
  } else if (kind == ExprKind::Constant && (body[root].type == kThing || body[root].type == kRoom)) {
    what = checker.describe(body[root].type);
    suggestion = "declare a variable with 'var'";
  }
  checker
      .report(Code::TypeMismatch, checker.spanOf(root),
              fmt::format("{} is {}, so it can't be {}", mention(checker, root), what, deed))
      .suggest(suggestion);
  return false;
}

}  // namespace fabula::check
