#include <algorithm>

#include "compiler/codegen/generator.hpp"

namespace fabula::codegen {
namespace {

using ir::ExprKind;
using ir::Operation;

bool isComparison(Operation operation) { return operation >= Operation::Equal && operation <= Operation::AtLeast; }

Op equality(TypeKind kind) {
  switch (kind) {
    case TypeKind::Real: return Op::EqualReal;
    case TypeKind::String: return Op::EqualString;
    case TypeKind::Entity:
    case TypeKind::ReaEntity:
    case TypeKind::Dictionary:
    case TypeKind::Array: return Op::EqualDeep;
    default: return Op::EqualBits;
  }
}

}  // namespace

void Generator::chain(const Registers& targets, const ir::Expr& expr, std::size_t count, bool inPlace) {
  if (count == 0) return evaluate(targets, expr.left);
  const std::span<const ir::Link> links = body_[expr.links].first(count);
  Registers soFar = value(expr.left, changesLocals(links[0].operand));
  TypeId type = body_[expr.left].type;
  std::vector<std::pair<TypeId, Registers>> gatherers;
  for (const ir::Link& link : links) {
    Registers result = targets;
    if (!inPlace && &link != &links.back()) {
      auto found = std::ranges::find(gatherers, link.type, &decltype(gatherers)::value_type::first);
      if (found == gatherers.end()) found = gatherers.emplace(found, link.type, temporaries(link.type));
      result = found->second;
    }
    applyLink(result, soFar, type, link);
    soFar = std::move(result);
    type = link.type;
  }
}

void Generator::applyLink(const Registers& targets, const Registers& left, TypeId leftType, const ir::Link& link) {
  const Temporaries scope(*this);
  at(link.at);
  if (link.operation == Operation::Widen) return emit(Op::Widen, targets[0], left[0]);
  if (link.operation == Operation::ToText) {
    return emit(Op::ToText, targets[0], (leftType == kNothing ? kEntity : leftType).index, list(left));
  }
  if (link.operation == Operation::In) {
    Label found;
    jumpIfIn(left, leftType, link.operand, found);
    return materialize(targets[0], found);
  }
  const Registers right = value(link.operand);
  at(link.at);
  operate(targets, link.operation, left, right, link.function);
}

void Generator::operate(const Registers& targets, Operation operation, const Registers& left, const Registers& right,
                        FunctionId function) {
  if (operation == Operation::Call) {
    Registers both = left;
    both.insert(both.end(), right.begin(), right.end());
    const u32 arguments = list(both);
    emit(Op::Call, function.index, arguments, list(targets));
  } else if (operation == Operation::Add && module_.types[typeOf(left[0])].kind == TypeKind::Array) {
    joinArrays(targets[0], left[0], right[0]);
  } else if (operation == Operation::Remainder && typeOf(left[0]) == kReal) {
    const u32 both = list(std::array{left[0], right[0]});
    emit(Op::Builtin, static_cast<u32>(Builtin::RemainderReal), both, list(targets));
  } else if (!isComparison(operation)) {
    // A real that meets a point meets each of its slots.
    for (std::size_t slot = 0; slot < targets.size(); ++slot) {
      emit(ir::opcodeOf(operation, typeOf(left[0]) == kInt), targets[slot], left[std::min(slot, left.size() - 1)],
           right[std::min(slot, right.size() - 1)]);
    }
  } else if (left.size() == 1) {
    if (compare(targets[0], operation, left[0], right[0])) emit(Op::Not, targets[0], targets[0]);
  } else {
    Label holds;
    jumpOnComparison(true, operation, left, right, holds);
    materialize(targets[0], holds);
  }
}

bool Generator::compare(u32 target, Operation operation, u32 left, u32 right) {
  const TypeKind kind = module_.types[typeOf(left)].kind;
  if (operation == Operation::Equal || operation == Operation::NotEqual) {
    emit(equality(kind), target, left, right);
    return operation == Operation::NotEqual;
  }
  if (operation == Operation::Greater || operation == Operation::AtLeast) std::swap(left, right);
  const bool strict = operation == Operation::Less || operation == Operation::Greater;
  if (kind == TypeKind::String) {
    emit(Op::LessString, target, strict ? left : right, strict ? right : left);
    return !strict;
  }
  if (kind == TypeKind::Real) {
    emit(strict ? Op::LessReal : Op::AtMostReal, target, left, right);
  } else {
    emit(strict ? Op::LessInt : Op::AtMostInt, target, left, right);
  }
  return false;
}

void Generator::jumpOnComparison(bool truth, Operation operation, const Registers& left, const Registers& right,
                                 Label& label) {
  const Temporaries scope(*this);
  const u32 flag = temporary(kBool);
  if (left.size() == 1) return jumpWhen(truth != compare(flag, operation, left[0], right[0]), flag, label);
  const bool whenEqual = truth == (operation == Operation::Equal);
  Label differs;
  for (std::size_t slot = 0; slot < left.size(); ++slot) {
    compare(flag, Operation::Equal, left[slot], right[slot]);
    const bool decides = whenEqual && slot + 1 == left.size();
    jumpWhen(decides, flag, decides || !whenEqual ? label : differs);
  }
  bind(differs);
}

void Generator::jumpIfAmong(const Registers& subject, std::span<const ir::ExprId> choices, Label& label) {
  for (const ir::ExprId id : choices) {
    const Temporaries scope(*this);
    const ir::Expr& choice = body_[id];
    if (choice.kind != ExprKind::Range) {
      jumpOnComparison(true, Operation::Equal, subject, value(id), label);
      continue;
    }
    Label below;
    jumpOnComparison(false, Operation::AtLeast, subject, value(choice.left), below);
    jumpOnComparison(true, Operation::AtMost, subject, value(choice.right), label);
    bind(below);
  }
}

void Generator::jumpIfIn(const Registers& subject, TypeId type, ir::ExprId collection, Label& label) {
  if (body_[collection].kind == ExprKind::Set) return jumpIfAmong(subject, body_[body_[collection].items], label);
  const u32 array = scalar(collection);
  if (module_.types[typeOf(array)].kind == TypeKind::Dictionary) return void(findKey(array, subject, true, label));
  const TypeId elementType(module_.types[typeOf(array)].of);
  const bool mixed = (type == kInt && elementType == kReal) || (type == kReal && elementType == kInt);
  const Registers sought = mixed ? converted(subject, type, kReal) : subject;
  Label exit;
  const auto loop = firstElement(array, exit);
  const Registers element = load(elementAddress(array, loop.first, elementType));
  jumpOnComparison(true, Operation::Equal, sought, mixed ? converted(element, elementType, kReal) : element, label);
  nextElement(loop);
  bind(exit);
}

void Generator::branch(ir::ExprId condition, bool truth, Label& label) {
  const ir::Expr& expr = body_[condition];
  if (expr.kind == ExprKind::Not) return branch(expr.left, !truth, label);
  if (expr.kind == ExprKind::Constant) {
    if ((expr.bits != 0) == truth) emit(Op::Jump, label);
    return;
  }
  const Temporaries scope(*this);
  if (expr.kind != ExprKind::Chain || !branchOnChain(expr, truth, label)) jumpWhen(truth, scalar(condition), label);
}

bool Generator::branchOnChain(const ir::Expr& expr, bool truth, Label& label) {
  const std::span<const ir::Link> links = body_[expr.links];
  if (links.empty()) return false;
  const ir::Link& last = links.back();
  if (last.operation == Operation::And || last.operation == Operation::Or) {
    const bool decisive = last.operation == Operation::Or;
    Label decided;
    Label& early = decisive == truth ? label : decided;
    branch(expr.left, decisive, early);
    for (const ir::Link& link : links.first(links.size() - 1)) branch(link.operand, decisive, early);
    branch(last.operand, truth, label);
    bind(decided);
    return true;
  }
  // Arrays go the long way, which lets go of them before the jump.
  const TypeId type = isComparison(last.operation) ? body_[last.operand].type : kVoid;
  if (type == kVoid || slotsOf(type).size() != 1 || module_.types[slotsOf(type)[0]].isCollection()) return false;
  const Registers left =
      links.size() == 1 ? value(expr.left, changesLocals(last.operand)) : temporaries(links[links.size() - 2].type);
  if (links.size() > 1) chain(left, expr, links.size() - 1);
  const Registers right = value(last.operand);
  at(last.at);
  jumpOnComparison(truth, last.operation, left, right, label);
  return true;
}

void Generator::materialize(u32 target, Label& label) {
  Label end;
  constant(target, 0);
  jump(end);
  bind(label);
  constant(target, 1);
  bind(end);
}

}  // namespace fabula::codegen
