#include <algorithm>
#include <cmath>

#include "compiler/ir/ir.hpp"
#include "vm/bytecode/arithmetic.hpp"
#include "vm/bytecode/calculations.hpp"

namespace fabula::ir {
namespace {

using Result = std::optional<Value>;

/// Longer texts are left to the running game, whose memory has a limit: each constant can double the one before.
constexpr std::size_t kMaxJoinedBytes = 1024;

/// Not finite if it fails.
double realArithmetic(Operation operation, double a, double b) {
  i64 bits = 0;
  return compute(opcodeOf(operation, false), std::bit_cast<u64>(a), std::bit_cast<u64>(b), bits)
             ? std::bit_cast<double>(bits)
             : NAN;
}

Point spread(const Value& value) { return value.isNumber() ? Point{value.number(), value.number()} : value.point; }

Result arithmetic(Operation operation, const Value& a, const Value& b) {
  if (a.kind == Value::Kind::List || (operation == Operation::Remainder && a.kind != Value::Kind::Int)) return {};
  if (i64 whole = 0; a.kind == Value::Kind::Int) {
    return compute(opcodeOf(operation, true), a.integer, b.integer, whole) ? Value::ofInt(whole) : Result();
  }
  const Point left = spread(a);
  const Point right = spread(b);
  const Point result{realArithmetic(operation, left.x, right.x), realArithmetic(operation, left.y, right.y)};
  if (!std::isfinite(result.x) || !std::isfinite(result.y)) return {};
  return a.isNumber() && b.isNumber() ? Value::ofReal(result.x) : Value::ofPoint(result);
}

Result comparison(Operation operation, const Value& a, const Value& b) {
  if (a.kind != b.kind || a.kind >= Value::Kind::List) return {};
  std::partial_ordering order = a.integer <=> b.integer;
  if (a.kind == Value::Kind::String) order = a.text <=> b.text;
  if (a.kind == Value::Kind::Real) order = a.number() <=> b.number();
  if (a.kind == Value::Kind::Point && a.point != b.point) order = std::partial_ordering::unordered;
  switch (operation) {
    case Operation::Equal: return Value::ofBool(order == 0);
    case Operation::NotEqual: return Value::ofBool(order != 0);
    case Operation::Less: return Value::ofBool(order < 0);
    case Operation::AtMost: return Value::ofBool(order <= 0);
    case Operation::Greater: return Value::ofBool(order > 0);
    default: return Value::ofBool(order >= 0);
  }
}

/// A dictionary's literal may have a key twice, which only the running game sorts out.
bool holdsDictionary(const Value& value) {
  return value.kind == Value::Kind::Dictionary || std::ranges::any_of(value.items, holdsDictionary);
}
Result textOf(const Value& value) { return holdsDictionary(value) ? Result() : Value::ofString(toText(value)); }

class Evaluator {
 public:
  Evaluator(const Module& module, const Body& body) : module_(module), body_(body) {}

  Result value(ExprId id) const {
    const Expr& expr = body_[id];
    if (expr.type == kError) return {};
    switch (expr.kind) {
      case ExprKind::Constant: return scalar(expr.type, expr.bits);
      case ExprKind::Text:
        return expr.index < module_.texts.size() ? Value::ofString(module_.texts[expr.index]) : Result();
      case ExprKind::Zero: return zero(expr.type);
      case ExprKind::Member:
      case ExprKind::Element: return part(expr);
      case ExprKind::Length: {
        const Value* array = stored(expr.left);
        return array && array->kind != Value::Kind::Dictionary ? Value::ofInt(static_cast<i64>(array->items.size()))
                                                               : Result();
      }
      case ExprKind::Widen:
      case ExprKind::ToText:
      case ExprKind::Not:
      case ExprKind::Negate: return unary(expr);
      case ExprKind::Chain: return chain(expr);
      case ExprKind::Conditional: return conditional(expr);
      case ExprKind::Builtin: return calculated(expr);
      case ExprKind::Construct:
      case ExprKind::Array: return aggregate(expr);
      default: return {};
    }
  }

 private:
  Result scalar(TypeId id, u64 bits) const {
    const Type& type = module_.types[id];
    Value named = Value::ofName({});
    named.integer = static_cast<i64>(bits);
    switch (type.kind) {
      case TypeKind::Int: return Value::ofInt(named.integer);
      case TypeKind::Real: return Value::ofReal(std::bit_cast<double>(bits));
      case TypeKind::Bool: return Value::ofBool(bits != 0);
      case TypeKind::Enum:
        if (bits >= type.members.size()) return {};
        named.text = type.members[bits].name;
        return named;
      case TypeKind::Direction: named.text = kDirections[bits]; return named;
      case TypeKind::Thing:
      case TypeKind::Room:
        if (bits == 0) return Value{};
        named.text = id == kThing ? module_.things[ThingId(bits - 1)].name : module_.rooms[RoomId(bits - 1)].name;
        return named;
      default: return {};
    }
  }

  Result zero(TypeId type) const {
    switch (module_.types[type].kind) {
      case TypeKind::String: return Value::ofString({});
      case TypeKind::Point: return Value::ofPoint({});
      case TypeKind::Array: return Value::ofList({});
      case TypeKind::Entity:
      case TypeKind::ReaEntity:
      case TypeKind::Nothing: return Value{};
      default: return scalar(type, 0);
    }
  }

  /// A constant array or record, or a part of one, where it lies: a copy would cost as much as a whole table.
  const Value* stored(ExprId id) const { return stored(body_[id]); }
  const Value* stored(const Expr& expr) const {
    if (expr.type == kError) return nullptr;
    if (expr.kind == ExprKind::Global) {
      const Variable& global = module_.globals[GlobalId(expr.index)];
      return global.kind == Variable::Kind::Constant && !global.initializer ? &global.initial : nullptr;
    }
    if (expr.kind != ExprKind::Member && expr.kind != ExprKind::Element) return nullptr;
    const Value* whole = stored(expr.left);
    if (!whole || whole->kind == Value::Kind::Dictionary) return nullptr;
    u64 at = 0;
    if (expr.kind == ExprKind::Element) {
      const Result index = value(expr.right);
      if (!index) return nullptr;
      at = static_cast<u64>(index->integer);
    } else {
      const std::vector<Member>& members = module_.types[body_[expr.left].type].members;
      for (u32 slot = 0; at < members.size() && slot < expr.index; ++at) {
        slot += slotCount(module_.types, members[at].type);
      }
    }
    return at < whole->items.size() ? &whole->items[at] : nullptr;
  }

  Result part(const Expr& expr) const {
    if (body_[expr.left].type == kPoint) {
      const Result point = value(expr.left);
      return point ? Value::ofReal(expr.index == 0 ? point->point.x : point->point.y) : Result();
    }
    const Value* found = stored(expr);
    if (!found || !found->items.empty() || found->text.size() > kMaxJoinedBytes) return {};
    return found->kind == Value::Kind::None ? zero(expr.type) : *found;
  }

  Result unary(const Expr& expr) const {
    const Result operand = value(expr.left);
    if (!operand) return {};
    if (expr.kind == ExprKind::Widen) return Value::ofReal(operand->number());
    if (expr.kind == ExprKind::ToText) return textOf(*operand);
    if (expr.kind == ExprKind::Not) return Value::ofBool(operand->integer == 0);
    return arithmetic(Operation::Multiply, *operand, Value::ofInt(-1));
  }

  Result step(Value sofar, const Link& link) const {
    if (link.operation == Operation::Widen) return Value::ofReal(sofar.number());
    if (link.operation == Operation::ToText) return textOf(sofar);
    if (link.operation == Operation::And) return sofar.integer != 0 ? value(link.operand) : sofar;
    if (link.operation == Operation::Or) return sofar.integer != 0 ? sofar : value(link.operand);
    if (link.operation == Operation::In || link.operation == Operation::Call) return {};
    const Result operand = value(link.operand);
    if (!operand) return {};
    if (link.operation == Operation::Join) {
      if (sofar.text.size() + operand->text.size() > kMaxJoinedBytes) return {};
      sofar.text += operand->text;
      return sofar;
    }
    return link.type == kBool ? comparison(link.operation, sofar, *operand)
                              : arithmetic(link.operation, sofar, *operand);
  }

  Result chain(const Expr& expr) const {
    Result sofar = value(expr.left);
    for (const Link& link : body_[expr.links]) {
      if (!sofar || link.type == kError) return {};
      sofar = step(std::move(*sofar), link);
    }
    return sofar;
  }

  Result calculated(const Expr& call) const {
    if (!infoOf(call.builtin()).is(kCalculated)) return {};
    std::vector<u64> operands;
    for (const ExprId item : body_[call.items]) {
      const Result operand = value(item);
      if (!operand) return {};
      operands.push_back(body_[item].type == kInt ? static_cast<u64>(operand->integer)
                                                  : std::bit_cast<u64>(operand->number()));
    }
    u64 bits = 0;
    if (!calculate(call.builtin(), operands.front(), operands.back(), bits) ||
        (call.type == kReal && !std::isfinite(std::bit_cast<double>(bits))))
      return {};
    return scalar(call.type, bits);
  }

  Result conditional(const Expr& expr) const {
    const std::span<const ExprId> items = body_[expr.items];
    for (std::size_t at = 0; at + 1 < items.size(); at += 2) {
      const Result holds = value(items[at]);
      if (!holds) return {};
      if (holds->integer != 0) return value(items[at + 1]);
    }
    return value(items.back());
  }

  Result aggregate(const Expr& expr) const {
    Value whole = Value::ofList({});
    for (const ExprId id : body_[expr.items]) {
      Result item = value(id);
      if (!item) return {};
      whole.items.push_back(std::move(*item));
    }
    if (expr.type == kPoint) return Value::ofPoint({whole.items[0].number(), whole.items[1].number()});
    if (module_.types[expr.type].kind == TypeKind::Dictionary) whole.kind = Value::Kind::Dictionary;
    if (expr.kind == ExprKind::Construct) {
      whole.kind = Value::Kind::Record;
      for (const Member& member : module_.types[expr.type].members) whole.keys.push_back(member.name);
    }
    return whole;
  }

  const Module& module_;
  const Body& body_;
};

}  // namespace

Op opcodeOf(Operation operation, bool whole) {
  switch (operation) {
    case Operation::Add: return whole ? Op::AddInt : Op::AddReal;
    case Operation::Subtract: return whole ? Op::SubtractInt : Op::SubtractReal;
    case Operation::Multiply: return whole ? Op::MultiplyInt : Op::MultiplyReal;
    case Operation::Divide: return whole ? Op::DivideInt : Op::DivideReal;
    case Operation::Remainder: return Op::RemainderInt;
    default: return Op::Join;
  }
}

std::optional<Value> evaluate(const Module& module, const Body& body, ExprId id) {
  return Evaluator(module, body).value(id);
}

}  // namespace fabula::ir
