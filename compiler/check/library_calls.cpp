// The library's built-ins that the compiler turns into other code.

#include <fmt/core.h>

#include <bit>
#include <numbers>

#include "compiler/check/library.hpp"

namespace fabula::check {
namespace {

using ir::ExprId;
using ir::ExprKind;

class LibraryCall {
 public:
  LibraryCall(BodyChecker& checker, const BuiltinInfo& builtin, std::vector<ExprId> arguments, const CallSite& site)
      : checker_(checker),
        context_(checker.context()),
        builtin_(builtin),
        arguments_(std::move(arguments)),
        site_(site) {}

  ExprId lower() {
    switch (builtin_.id) {
      using enum Builtin;
      case Pi: return real(std::numbers::pi);
      case RandomReal: return randomReal();
      case ClampInt: return clamp(MaxInt, MinInt);
      case ClampReal: return clamp(MaxReal, MinReal);
      case OrdOfMember:
        if (checker_.kindOf(arguments_[0]) == TypeKind::Enum)
          checker_.ordinals.push_back(checker_.typeOf(arguments_[0]));
        return converted(checker_, arguments_[0], kInt, site_.whole);
      case LeastOf:
      case GreatestOf: return isNumber(element()) ? give(element()) : refuse(0, "a list of numbers");
      default: break;
    }
    if (builtin_.result.empty() && !requirePlace(checker_, arguments_[0], "changed"))
      return checker_.error(site_.whole);
    if (builtin_.id == Builtin::SortArray && !takeOrder()) return checker_.error(site_.whole);
    for (u32 at = 1; at < arguments_.size(); ++at) {
      if (builtin_.parameters[at] != '?' || builtin_.id == Builtin::SortArray) continue;
      const TypeId wanted = libraryHint(checker_, builtin_.id, at, first());
      if (builtin_.id == Builtin::IndexOfElement &&
          isAssignable(checker_.module(), wanted, checker_.typeOf(arguments_[at])))
        continue;
      arguments_[at] = checker_.convert(arguments_[at], wanted, purpose(at));
      if (checker_.typeOf(arguments_[at]) == kError) return checker_.error(site_.whole);
    }
    return give(resultType());
  }

 private:
  TypeId first() const { return checker_.typeOf(arguments_[0]); }
  TypeId element() const { return context_.innerType(first()); }
  Purpose purpose(u32 at) const {
    return {"the argument of", checker_.file()[site_.name], arguments_.size() == 1 ? 0 : at + 1};
  }
  ExprId real(double number) { return checker_.constant(kReal, std::bit_cast<u64>(number), site_.whole); }
  ExprId give(TypeId type) {
    return nodeWithItems(checker_, ExprKind::Library, type, site_.whole, arguments_, static_cast<u8>(builtin_.id));
  }
  ExprId refuse(u32 at, std::string_view wanted) {
    reportMismatch(checker_, arguments_[at], wanted, purpose(at));
    return checker_.error(site_.whole);
  }

  TypeId resultType() {
    switch (builtin_.id) {
      case Builtin::GetValue: return valueOfDictionary(checker_.module().types, first());
      case Builtin::Keys: return context_.arrayOf(keyOfDictionary(checker_.module().types, first()));
      case Builtin::Slice: return first();
      default: return builtin_.result.empty() ? kVoid : signatureType(builtin_.result[0]);
    }
  }

  /// A draw like any other, so that `roll`, hosts and the search know it.
  ExprId randomReal() {
    const ExprId outcomes = checker_.constant(kInt, u64{1} << 53, site_.whole);
    const ExprId draw =
        checker_.convert(checker_.builtin(Builtin::Random, std::span(&outcomes, 1), site_.whole), kReal, {});
    ir::Body& body = checker_.body();
    body.linkPool.push_back({ir::Operation::Multiply, kReal, real(0x1p-53), {}, site_.whole.begin});
    const ExprId scaled = checker_.node(ExprKind::Chain, kReal, site_.whole, draw);
    body.exprs[scaled].links = {static_cast<u32>(body.linkPool.size() - 1), 1};
    return scaled;
  }

  ExprId clamp(Builtin greater, Builtin lesser) {
    const ExprId raised = checker_.builtin(greater, std::array{arguments_[0], arguments_[1]}, site_.whole);
    return checker_.builtin(lesser, std::array{raised, arguments_[2]}, site_.whole);
  }

  /// A declared `<` becomes the second argument.
  bool takeOrder() {
    const TypeId type = element();
    if (isNumber(type) || type == kString || context_.kindOf(type) == TypeKind::Enum) return true;
    if (const FunctionId less = declaredOrder(checker_, type)) {
      arguments_.push_back(
          checker_.constant(libraryHint(checker_, Builtin::SortArrayBy, 1, first()), less.index + 1, site_.whole));
      return true;
    }
    checker_
        .report(Code::TypeMismatch, checker_.spanOf(arguments_[0]),
                fmt::format("{} has no order to be sorted by", checker_.describe(type)))
        .suggest(fmt::format("pass a 'function Before(A, B: {}): boolean' as a second argument",
                             typeName(checker_.module(), type, Language::Scriptarin)));
    return false;
  }

  BodyChecker& checker_;
  Context& context_;
  const BuiltinInfo& builtin_;
  std::vector<ExprId> arguments_;
  const CallSite& site_;
};

}  // namespace

TypeId libraryHint(BodyChecker& checker, Builtin builtin, std::size_t at, TypeId first) {
  Context& context = checker.context();
  const Types& types = checker.module().types;
  if (context.kindOf(first) == TypeKind::Dictionary)
    return at == 1 ? keyOfDictionary(types, first) : valueOfDictionary(types, first);
  if (context.kindOf(first) != TypeKind::Array) return first == kString ? kString : kError;
  const TypeId element = context.innerType(first);
  return builtin == Builtin::SortArrayBy ? context.routineType({element, element}, kBool) : element;
}

ExprId lowerLibraryCall(BodyChecker& checker, const BuiltinInfo& builtin, std::vector<ExprId> arguments,
                        const CallSite& site) {
  return LibraryCall(checker, builtin, std::move(arguments), site).lower();
}

ir::StmtId changeStatement(BodyChecker& checker, ExprId call, Span span) {
  const ir::Expr& expr = checker.body()[call];
  const std::span<const ExprId> items = checker.body()[expr.items];
  return checker.add({.kind = ir::StmtKind::Change,
                      .extent = span,
                      .index = expr.index,
                      .target = items[0],
                      .value = items.size() > 1 ? items[1] : ExprId(),
                      .limit = items.size() > 2 ? items[2] : ExprId()});
}

ExprId converted(BodyChecker& checker, ExprId value, TypeId type, Span span) {
  const ir::Expr given = checker.body()[value];
  if (given.type == kError) return checker.error(span);
  if (given.kind != ExprKind::Constant || (type != kInt && given.bits >= checker.module().types[type].members.size()))
    return checker.node(ExprKind::Convert, type, span, value);
  const ExprId constant = checker.constant(type, given.bits, span);
  checker.body().exprs[constant].named = given.named;
  return constant;
}

}  // namespace fabula::check
