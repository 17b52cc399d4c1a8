#include <fmt/core.h>

#include <algorithm>

#include "compiler/check/expressions.hpp"
#include "compiler/check/library.hpp"

namespace fabula::check {
namespace {

using ir::ExprId;
using ir::ExprKind;
using ir::Operation;

struct OperatorInfo {
  ast::Op op;
  std::string_view name;
  Operation operation;
};

constexpr OperatorInfo kOperators[] = {
    {ast::Op::Add, "+", Operation::Add},
    {ast::Op::Subtract, "-", Operation::Subtract},
    {ast::Op::Multiply, "*", Operation::Multiply},
    {ast::Op::Divide, "/", Operation::Divide},
    {ast::Op::IntDivide, "div", Operation::Divide},
    {ast::Op::Modulo, "mod", Operation::Remainder},
    {ast::Op::Equal, "=", Operation::Equal},
    {ast::Op::NotEqual, "<>", Operation::NotEqual},
    {ast::Op::Less, "<", Operation::Less},
    {ast::Op::LessEqual, "<=", Operation::AtMost},
    {ast::Op::Greater, ">", Operation::Greater},
    {ast::Op::GreaterEqual, ">=", Operation::AtLeast},
    {ast::Op::And, "and", Operation::And},
    {ast::Op::Or, "or", Operation::Or},
    {ast::Op::In, "in", Operation::In},
    {ast::Op::Not, "not", Operation::None},
    {ast::Op::Negate, "-", Operation::None},
};

const OperatorInfo& operatorInfo(ast::Op op) {
  const auto* found = std::ranges::find(kOperators, op, &OperatorInfo::op);
  return found == std::end(kOperators) ? kOperators[0] : *found;
}

bool isEquality(ast::Op op) { return op == ast::Op::Equal || op == ast::Op::NotEqual; }
bool isOrdering(ast::Op op) {
  return op == ast::Op::Less || op == ast::Op::LessEqual || op == ast::Op::Greater || op == ast::Op::GreaterEqual;
}

/// The declared operator that needs the fewest conversions.
FunctionId findOperator(BodyChecker& checker, ast::Op op, std::initializer_list<TypeId> operands) {
  const Context& context = checker.context();
  FunctionId best = context.exactOperator(operatorInfo(op).name, operands, checker.scopes().from.library);
  if (best) return best;
  std::size_t fewest = kNone;
  for (const FunctionId id : context.operators()) {
    const Function& function = context.module().functions[id];
    if (function.name != operatorInfo(op).name || function.parameters.size() != operands.size()) continue;
    const bool library = context.isLibrary(function.location);
    if (checker.scopes().from.library && !library) continue;
    std::size_t cost = library;
    const TypeId* wanted = function.parameters.data();
    for (const TypeId given : operands) {
      cost += given == *wanted ? 0 : checker.converts(given, *wanted) ? 2 : kNone;
      ++wanted;
    }
    if (cost < fewest) std::tie(best, fewest) = std::pair(id, cost);
  }
  return best;
}

/// What an operator does with operands of two types, and what it needs them converted to.
struct Plan {
  Operation operation = Operation::None;
  TypeId left, right, result;
  FunctionId function;
  bool negated = false;  ///< `<>` by way of a declared `=`.

  explicit operator bool() const { return operation != Operation::None; }
};

Plan planComparison(BodyChecker& checker, ast::Op op, TypeId a, TypeId b) {
  const Operation operation = operatorInfo(op).operation;
  const Context& context = checker.context();
  if (isNumber(a) && isNumber(b)) return a == b ? Plan{operation, a, b, kBool} : Plan{operation, kReal, kReal, kBool};
  if (isOrdering(op)) {
    return a == b && (a == kString || context.kindOf(a) == TypeKind::Enum) ? Plan{operation, a, b, kBool} : Plan{};
  }
  if (a == kNothing && b == kNothing) return {operation, kEntity, kEntity, kBool};
  if (a == kNothing || b == kNothing) {
    const TypeId other = a == kNothing ? b : a;
    return checker.converts(kNothing, other) ? Plan{operation, other, other, kBool} : Plan{};
  }
  return isAssignable(context.module(), a, b) || isAssignable(context.module(), b, a) ? Plan{operation, a, b, kBool}
                                                                                      : Plan{};
}

Plan planBuiltin(BodyChecker& checker, ast::Op op, TypeId a, TypeId b) {
  const Operation operation = operatorInfo(op).operation;
  if (isEquality(op) || isOrdering(op)) return planComparison(checker, op, a, b);
  if (op == ast::Op::Add && (a == kString || b == kString)) return {Operation::Join, kString, kString, kString};
  if (a == kInt && b == kInt && (op != ast::Op::Divide || checker.dialect().dividesInts)) {
    return {operation, kInt, kInt, kInt};
  }
  if (op == ast::Op::IntDivide || (op == ast::Op::Modulo && !(isNumber(a) && isNumber(b)))) return {};
  if (op == ast::Op::Add && checker.context().kindOf(a) == TypeKind::Array) {
    const TypeId both = isAssignable(checker.module(), b, a) ? a : isAssignable(checker.module(), a, b) ? b : TypeId();
    return both ? Plan{operation, a, b, both} : Plan{};
  }
  if (isNumber(a) && isNumber(b)) return {operation, kReal, kReal, kReal};
  if (op == ast::Op::Add || op == ast::Op::Subtract)
    return a == kPoint && b == kPoint ? Plan{operation, a, b, kPoint} : Plan{};
  if (a == kPoint && isNumber(b)) return {operation, kPoint, kReal, kPoint};
  return op == ast::Op::Multiply && isNumber(a) && b == kPoint ? Plan{operation, kReal, kPoint, kPoint} : Plan{};
}

Plan planDeclared(BodyChecker& checker, ast::Op op, TypeId a, TypeId b) {
  FunctionId id = findOperator(checker, op, {a, b});
  const bool negated = !id && op == ast::Op::NotEqual;
  if (negated) id = findOperator(checker, ast::Op::Equal, {a, b});
  if (!id) return {};
  const Function& function = checker.module().functions[id];
  if (negated && function.result != kBool) return {};
  countUse(checker, id);
  return {Operation::Call, function.parameters[0], function.parameters[1], function.result, id, negated};
}

/// A declared operator comes first only for declared types, so that none changes what `1 + 2` means.
Plan plan(BodyChecker& checker, ast::Op op, TypeId a, TypeId b) {
  const Plan builtin = planBuiltin(checker, op, a, b);
  if (builtin && ((a <= kError && b <= kError) || a == kNothing || b == kNothing)) return builtin;
  const Plan declared = planDeclared(checker, op, a, b);
  return declared ? declared : builtin;
}

void reportOperands(BodyChecker& checker, ast::Op op, Span at, ExprId first, TypeId a, ExprId second) {
  const TypeId b = checker.typeOf(second);
  const std::string left = checker.describe(a);
  const std::string right = checker.describe(b);
  const std::string written = quoted(checker.context().sources().text(at));
  std::string message = fmt::format("can't compare {} with {}", left, right);
  if (op == ast::Op::Add) message = fmt::format("can't add {} to {}", right, left);
  if (op == ast::Op::Subtract) message = fmt::format("can't subtract {} from {}", right, left);
  if (op == ast::Op::Multiply) message = fmt::format("can't multiply {} by {}", left, right);
  if (op == ast::Op::Divide) message = fmt::format("can't divide {} by {}", left, right);
  if (op == ast::Op::Modulo) message = fmt::format("{} needs two numbers, but has {} and {}", written, left, right);
  const bool whole = op == ast::Op::IntDivide;
  if (whole) message = fmt::format("{} needs two whole numbers, but has {} and {}", written, left, right);
  if (isOrdering(op) && a == b) message = fmt::format("{} has no order for {} to go by", left, written);

  const Span both = checker.spanOf(first).to(checker.spanOf(second));
  Diagnostic& diagnostic =
      checker.report(Code::TypeMismatch, both.begin <= at.begin && at.end <= both.end ? both : at, message);
  const auto either = [&](TypeKind kind) {
    return checker.context().kindOf(a) == kind || checker.context().kindOf(b) == kind;
  };
  if (isOrdering(op) && a == kBool && isNumber(b)) {
    diagnostic.suggest(fmt::format("to test a range, write 'a < b {} b < c'", checker.dialect().conjunction));
  } else if (whole && isNumber(a) && isNumber(b) && (b == kReal || checker.typeOf(first) == kReal)) {
    suggestConversion(checker, diagnostic, b == kReal ? second : first, kInt);
  } else if (op == ast::Op::Add && either(TypeKind::Array)) {
    diagnostic.suggest("add an element to an array with 'Append'");
  } else if (either(TypeKind::Record)) {
    diagnostic.suggest(fmt::format("declare what it means with 'operator {}'", operatorInfo(op).name));
  } else if (isEquality(op) && checker.context().kindOf(a) == TypeKind::Entity &&
             checker.kindOf(second) == TypeKind::Entity) {
    diagnostic.suggest("neither class expands the other, so these are never the same entity");
  } else if ((isEquality(op) || isOrdering(op)) && (b == kString || (a == kBool && b == kInt))) {
    suggestConversion(checker, diagnostic, second, a);
  }
}

/// What a literal on the right is wanted as.
TypeId hintAfter(const BodyChecker& checker, ast::Op op, TypeId left) {
  return isEquality(op) || (op == ast::Op::Add && checker.context().kindOf(left) == TypeKind::Array) ? left : TypeId();
}

ExprId convertOperand(BodyChecker& checker, ExprId operand, Operation operation, TypeId wanted) {
  return operation == Operation::Join ? checker.toText(operand) : checker.convert(operand, wanted, {});
}

class ChainChecker {
 public:
  ChainChecker(BodyChecker& checker, const ast::Expr& expr) : checker_(checker), file_(checker.file()), expr_(expr) {}

  ExprId check() {
    const std::span<const ast::Link> links = file_[expr_.links];
    if (links.front().op == ast::Op::And || links.front().op == ast::Op::Or) return logical(links);
    ExprId early;
    const bool addsToEmpty = links.front().op == ast::Op::Add && file_[expr_.left].kind == ast::ExprKind::Array &&
                             file_[expr_.left].items.count == 0;
    if (addsToEmpty || (isEquality(links.front().op) && needsHint(expr_.left, links.front().operand))) {
      early = checker_.expression(links.front().operand);
    }
    first_ = checker_.expression(expr_.left, early ? checker_.typeOf(early) : TypeId());
    type_ = checker_.typeOf(first_);
    for (const ast::Link& link : links) {
      if ((link.op == ast::Op::In || link.op == ast::Op::Is) && namesOwnUnitType(link.operand)) {
        binary({ast::Op::NotEqual, link.operand, link.span}, checker_.node(ExprKind::Zero, kNothing, link.span));
      } else if (link.op == ast::Op::In) {
        membership(link);
      } else if (link.op == ast::Op::Is) {
        classTest(link, classAfterIs(link));
      } else {
        binary(link, early ? std::exchange(early, {})
                           : checker_.expression(link.operand, hintAfter(checker_, link.op, type_)));
      }
    }
    return links_.empty() ? first_ : build();
  }

 private:
  /// In `garden = room` and `[] = Items`, only the right side tells what the left is.
  bool needsHint(ast::ExprId left, ast::ExprId right) const {
    if (file_[left].kind == ast::ExprKind::Array || file_[left].kind == ast::ExprKind::Dictionary) return true;
    if (file_[left].kind != ast::ExprKind::Name || file_[right].kind != ast::ExprKind::Name) return false;
    const std::string_view name = file_[file_[right].text];
    return name == "room" || name == "noun1" || name == "noun2";
  }

  /// In `U is Soldier`, which holds while U lives.
  bool namesOwnUnitType(ast::ExprId right) const {
    if (checker_.context().kindOf(type_) != TypeKind::ReaEntity || file_[right].kind != ast::ExprKind::Name)
      return false;
    const ExprId all = allUnits(checker_, file_.nameOf(right));
    return all && checker_.context().innerType(checker_.typeOf(all)) == type_;
  }

  ExprId logical(std::span<const ast::Link> links) {
    const auto operand = [&](ast::ExprId id, const ast::Link& link) {
      return checker_.expression(id, kBool, {"each side of", checker_.context().sources().text(link.span)});
    };
    first_ = operand(expr_.left, links.front());
    for (const ast::Link& link : links) push(operatorInfo(link.op).operation, kBool, operand(link.operand, link), link);
    return build();
  }

  void push(Operation operation, TypeId type, ExprId operand, const ast::Link& link, FunctionId function = {}) {
    links_.push_back({operation, type, operand, function, link.span.begin});
    type_ = type;
  }

  void convertSoFar(Operation operation, TypeId wanted, const ast::Link& link) {
    if (links_.empty()) {
      first_ = convertOperand(checker_, first_, operation, wanted);
    } else if (type_ != wanted && (operation == Operation::Join || type_ == kInt)) {
      push(operation == Operation::Join ? Operation::ToText : Operation::Widen, wanted, {}, link);
    } else if (type_ == kEntity && wanted != kEntity) {
      first_ = checker_.convert(build(), wanted, {});
      links_.clear();
    }
  }

  void binary(const ast::Link& link, ExprId operand) {
    const TypeId right = checker_.typeOf(operand);
    const Plan chosen = type_ == kError || right == kError ? Plan{} : plan(checker_, link.op, type_, right);
    if (!chosen) {
      if (type_ != kError && right != kError) reportOperands(checker_, link.op, link.span, first_, type_, operand);
      return push(operatorInfo(link.op).operation, kError, operand, link);
    }
    convertSoFar(chosen.operation, chosen.left, link);
    push(chosen.operation, chosen.result, convertOperand(checker_, operand, chosen.operation, chosen.right), link,
         chosen.function);
    if (chosen.negated) push(Operation::Equal, kBool, checker_.constant(kBool, 0, link.span), link);
  }

  bool holdsReal(const ast::Expr& set) {
    return std::ranges::any_of(file_[set.items], [&](ast::ExprId id) {
      const ast::Expr& item = file_[id];
      if (item.kind == ast::ExprKind::Name)
        return variableType(checker_, lookUp(checker_, file_.nameOf(id), Seek::Value)) == kReal;
      if (item.kind != ast::ExprKind::Range) return item.kind == ast::ExprKind::Real;
      return file_[item.left].kind == ast::ExprKind::Real || file_[item.right].kind == ast::ExprKind::Real;
    });
  }

  ExprId literalSet(const ast::Link& link) {
    const ast::Expr& set = file_[link.operand];
    TypeId type = type_ == kInt && holdsReal(set) ? kReal : type_;
    if (type_ == kNothing || checker_.context().kindOf(type_) == TypeKind::Entity) type = kEntity;
    if (type_ == kInt || type_ == kNothing) convertSoFar(Operation::In, type, link);
    std::vector<ExprId> items;
    for (const ast::ExprId item : file_[set.items]) {
      items.push_back(checkLabel(checker_, item, type, {"like what is looked for, each value in the list"}));
    }
    return nodeWithItems(checker_, ExprKind::Set, type, set.span, items);
  }

  /// `E is Guard`, or `E in Guard`: whether `for ... in Guard` would come to it.
  void classTest(const ast::Link& link, ClassId wanted) {
    const ExprId entity = checker_.convert(links_.empty() ? first_ : build(), kEntity, {"what is asked for its class"});
    links_.clear();
    const Span span = expr_.span.to(file_[link.operand].span);
    const bool sound = wanted && checker_.typeOf(entity) != kError;
    first_ = sound ? checker_.node(ExprKind::IsOfClass, kBool, span, entity, wanted.index) : checker_.error(span);
    type_ = checker_.typeOf(first_);
  }

  void membership(const ast::Link& link) {
    if (file_[link.operand].kind == ast::ExprKind::Array) return push(Operation::In, kBool, literalSet(link), link);
    if (const ClassId wanted = namedClass(checker_, link.operand)) return classTest(link, wanted);
    const ExprId array = checker_.expression(link.operand);
    if (checker_.kindOf(array) == TypeKind::Dictionary) {
      first_ = checker_.convert(links_.empty() ? first_ : build(),
                                keyOfDictionary(checker_.module().types, checker_.typeOf(array)), {"the key"});
      links_.clear();
      return push(Operation::In, kBool, array, link);
    }
    if (checker_.kindOf(array) != TypeKind::Array) {
      reportMismatch(checker_, array, "an array, a dictionary, a class or a list in '[ ]'", {"what follows 'in'"});
      return push(Operation::In, kError, array, link);
    }
    const TypeId element = checker_.context().innerType(checker_.typeOf(array));
    const Plan chosen = type_ == kError ? Plan{} : planComparison(checker_, ast::Op::Equal, type_, element);
    if (chosen && chosen.right == element) {
      convertSoFar(Operation::In, chosen.left, link);
    } else if (type_ != kError) {
      checker_.report(
          Code::TypeMismatch, link.span,
          fmt::format("can't look for {} in {}", checker_.describe(type_), checker_.describe(checker_.typeOf(array))));
    }
    push(Operation::In, kBool, array, link);
  }

  ClassId classAfterIs(const ast::Link& link) {
    const ast::Expr& right = file_[link.operand];
    if (right.kind == ast::ExprKind::Name)
      return ClassId(checker_.context().resolve(Space::Class, file_, file_.nameOf(link.operand)));
    if (right.kind != ast::ExprKind::Error) {
      checker_.report(Code::TypeMismatch, right.span, "'is' must be followed by the name of a class")
          .suggest("to compare values, write '='")
          .replace(link.span, "=");
    }
    return {};
  }

  ExprId build() {
    std::vector<ir::Link>& pool = checker_.body().linkPool;
    const ExprId id = checker_.node(ExprKind::Chain, type_, expr_.span, first_);
    checker_.body().exprs[id].links = {static_cast<u32>(pool.size()), static_cast<u32>(links_.size())};
    // A huge chain is the first of its body as a rule, and needn't be there twice.
    if (pool.empty()) pool.swap(links_);
    pool.insert(pool.end(), links_.begin(), links_.end());
    return id;
  }

  BodyChecker& checker_;
  const ast::File& file_;
  const ast::Expr& expr_;
  ExprId first_;
  TypeId type_;
  std::vector<ir::Link> links_;
};

}  // namespace

FunctionId declaredOrder(BodyChecker& checker, TypeId type) {
  const Plan less = planDeclared(checker, ast::Op::Less, type, type);
  const Module& module = checker.module();
  return less && less.result == kBool && isAssignable(module, type, less.left) && isAssignable(module, type, less.right)
             ? less.function
             : FunctionId();
}

std::string_view operatorName(ast::Op op) { return operatorInfo(op).name; }

bool isOperatorName(std::string_view name) {
  return std::ranges::find(kOperators, name, &OperatorInfo::name) != std::end(kOperators);
}

ExprId checkUnary(BodyChecker& checker, const ast::Expr& expr) {
  const ExprId operand = checker.expression(expr.left);
  const TypeId type = checker.typeOf(operand);
  if (type == kError) return checker.error(expr.span);
  if (expr.op == ast::Op::Not && type == kBool) return checker.node(ExprKind::Not, kBool, expr.span, operand);
  if (expr.op == ast::Op::Negate && (isNumber(type) || type == kPoint)) {
    return checker.node(ExprKind::Negate, type, expr.span, operand);
  }
  if (const FunctionId id = findOperator(checker, expr.op, {type})) {
    countUse(checker, id);
    const Function& function = checker.module().functions[id];
    const ExprId argument = checker.convert(operand, function.parameters[0], {});
    return nodeWithItems(checker, ExprKind::Call, function.result, expr.span, std::span(&argument, 1), id.index);
  }
  if (expr.op == ast::Op::Negate) {
    reportMismatch(checker, operand, "a number or a point", {"what follows '-'"});
    return checker.error(expr.span);
  }
  Diagnostic& diagnostic =
      *reportMismatch(checker, operand, checker.describe(kBool), {"what follows", checker.dialect().negation});
  suggestConversion(checker, diagnostic, operand, kBool);
  if (checker.dialect().notBindsTightly && !diagnostic.fix) {
    diagnostic.suggest("'not' binds more tightly than a comparison: write 'not (A = B)'");
  }
  return checker.error(expr.span);
}

ExprId checkChain(BodyChecker& checker, const ast::Expr& expr) { return ChainChecker(checker, expr).check(); }

ir::StmtId checkUpdate(BodyChecker& checker, ExprId target, ast::Op op, ast::ExprId value, Span span) {
  ir::Stmt stmt{.kind = ir::StmtKind::Assign,
                .operation = Operation::Add,
                .extent = span,
                .target = target,
                .value = checker.expression(value, hintAfter(checker, op, checker.typeOf(target)))};
  const TypeId type = checker.typeOf(target);
  const TypeId amount = checker.typeOf(stmt.value);
  if (type == kError || amount == kError) return checker.add(stmt);
  const Plan chosen = plan(checker, op, type, amount);
  // `++` has an amount that the author didn't write.
  const std::string_view written = checker.context().sources().text(checker.spanOf(stmt.value));
  const bool counts = checker.body()[stmt.value].kind == ExprKind::Constant && !checker.body()[stmt.value].named &&
                      (written.empty() || written.ends_with("++") || written.ends_with("--"));
  if (counts && !isNumber(type) && !chosen.function) {
    reportMismatch(checker, target, "a number", {"what is counted up or down"});
  } else if (!chosen) {
    reportOperands(checker, op, span, target, type, stmt.value);
  } else if (!isAssignable(checker.module(), chosen.result, type) ||
             !isAssignable(checker.module(), type, chosen.left)) {
    const std::string role =
        fmt::format("what is {} {}", op == ast::Op::Add ? "added to" : "taken from", mention(checker, target));
    suggestConversion(checker, *reportMismatch(checker, stmt.value, checker.describe(type), {role}), stmt.value, type);
  } else {
    stmt.operation = chosen.operation;
    stmt.index = chosen.function.index;
    stmt.value = convertOperand(checker, stmt.value, chosen.operation, chosen.right);
  }
  return checker.add(stmt);
}

}  // namespace fabula::check
