#include "compiler/codegen/generator.hpp"
#include "compiler/ir/calls.hpp"

namespace fabula::codegen {

using ir::ExprKind;

Registers Generator::value(ir::ExprId id, bool keep) {
  const ir::Expr& expr = body_[id];
  if (expr.kind == ExprKind::Construct && !keep) return values(body_[expr.items]);
  const ir::Expr* root = &expr;
  while (root->kind == ExprKind::Member) root = &body_[root->left];
  if (root->kind == ExprKind::Local && !keep) return load(address(id));
  Registers targets = temporaries(expr.type);
  evaluate(targets, id);
  return targets;
}

Registers Generator::values(std::span<const ir::ExprId> ids) {
  std::size_t kept = ids.size();
  while (kept > 0 && !changesLocals(ids[kept - 1])) --kept;
  Registers all;
  for (std::size_t index = 0; index < ids.size(); ++index) {
    const ir::Expr& item = body_[ids[index]];
    const bool lends = item.kind == ExprKind::Refer && ir::rootOf(body_, item.left).kind == ExprKind::ReaField;
    const Registers one = lends ? Registers{lendField(item)} : value(ids[index], index < kept);
    all.insert(all.end(), one.begin(), one.end());
  }
  return all;
}

u32 Generator::lendField(const ir::Expr& refer) {
  Address field = address(refer.left, true);
  const Address copy{.offset = fresh(field.type), .type = field.type};
  load(registersOf(copy), field);
  const u32 reference = temporary(refer.type);
  emit(Op::Refer, reference, place(copy));
  lentFields_.emplace_back(std::move(field), registersOf(copy));
  return reference;
}

void Generator::evaluate(const Registers& targets, ir::ExprId id) {
  const ir::Expr& expr = body_[id];
  const Temporaries scope(*this);
  if (hasAddress(id)) return load(targets, address(id));
  at(expr.extent.begin);
  switch (expr.kind) {
    case ExprKind::Constant: return constant(targets[0], expr.bits);
    case ExprKind::Text: return emit(Op::Text, targets[0], expr.index);
    case ExprKind::Line: return line(targets[0], id);
    case ExprKind::Zero: return clear(targets);
    case ExprKind::Visits: return load(targets, globalAddress(GlobalId(expr.index)));
    case ExprKind::Refer: {
      const Address referred = address(expr.left);
      fetch(referred, Access::Write);
      if (referred.native != kNone) referredNatives_.push_back(referred.native);
      return emit(Op::Refer, targets[0], place(referred));
    }
    case ExprKind::Member:
    case ExprKind::Widen:
    case ExprKind::ToText:
    case ExprKind::Narrow:
    case ExprKind::Not:
    case ExprKind::Negate:
    case ExprKind::Convert:
    case ExprKind::IsOfClass: return unary(targets, expr);
    case ExprKind::Chain: {
      const ir::Operation operation = expr.links.count == 0 ? ir::Operation::None : body_[expr.links][0].operation;
      if (operation != ir::Operation::And && operation != ir::Operation::Or)
        return chain(targets, expr, expr.links.count);
      Label holds;
      branch(id, true, holds);
      return materialize(targets[0], holds);
    }
    case ExprKind::Conditional: return conditional(targets, expr);
    case ExprKind::Construct: return move(targets, values(body_[expr.items]));
    case ExprKind::Array:
      return module_.types[expr.type].kind == TypeKind::Array ? arrayLiteral(targets[0], expr)
                                                              : dictionaryLiteral(targets[0], expr);
    case ExprKind::Library: return libraryFunction(targets, expr);
    case ExprKind::Gather: return gather(targets[0], expr);
    case ExprKind::Create:
    case ExprKind::CallValue:
    case ExprKind::Call:
    case ExprKind::CallMethod:
    case ExprKind::Builtin: return call(targets, expr);
    default: return query(targets, expr);
  }
}

void Generator::unary(const Registers& targets, const ir::Expr& expr) {
  const Registers operand = value(expr.left);
  at(expr.extent.begin);
  switch (expr.kind) {
    case ExprKind::Member: {
      const auto start = operand.begin() + expr.index;
      return move(targets, Registers(start, start + std::ssize(targets)));
    }
    case ExprKind::Widen: return emit(Op::Widen, targets[0], operand[0]);
    case ExprKind::ToText: {
      const TypeId type = body_[expr.left].type;
      return emit(Op::ToText, targets[0], (type == kNothing ? kEntity : type).index, list(operand));
    }
    case ExprKind::Narrow: return narrow(targets[0], operand[0], expr.type);
    case ExprKind::Not: return emit(Op::Not, targets[0], operand[0]);
    case ExprKind::Convert: return emit(Op::Convert, targets[0], operand[0]);
    case ExprKind::IsOfClass: return emit(Op::IsOfClass, targets[0], operand[0], expr.index);
    default:
      for (std::size_t slot = 0; slot < targets.size(); ++slot) {
        emit(expr.type == kInt ? Op::NegateInt : Op::NegateReal, targets[slot], operand[slot]);
      }
  }
}

void Generator::narrow(u32 target, u32 entity, TypeId type) {
  // The instruction tests for the class of the register that it writes.
  const u32 exact = typeOf(target) == type ? target : temporary(type);
  emit(Op::Narrow, exact, entity);
  move({target}, {exact});
}

Registers Generator::converted(Registers value, TypeId from, TypeId to) {
  const bool widens = from == kInt && to == kReal;
  if (!widens && (module_.types[to].kind != TypeKind::Entity || isAssignable(module_, from, to))) return value;
  const u32 target = temporary(to);
  emit(widens ? Op::Widen : Op::Narrow, target, value[0]);
  return {target};
}

void Generator::conditional(const Registers& targets, const ir::Expr& expr) {
  const std::span<const ir::ExprId> items = body_[expr.items];
  Label end;
  for (std::size_t index = 0; index + 1 < items.size(); index += 2) {
    Label next;
    branch(items[index], false, next);
    evaluate(targets, items[index + 1]);
    jump(end);
    bind(next);
  }
  evaluate(targets, items.back());
  bind(end);
}

void Generator::arrayLiteral(u32 target, const ir::Expr& expr) {
  if (expr.items.count == 0) return emit(Op::Clear, target);
  const u32 array = temporary(expr.type);
  const u32 whole = place({.offset = array, .type = expr.type});
  emit(Op::Clear, array);
  for (const ir::ExprId item : body_[expr.items]) {
    const Temporaries scope(*this);
    emit(Op::Append, whole, list(value(item)));
  }
  emit(Op::Move, target, array);
}

void Generator::call(const Registers& targets, const ir::Expr& expr) {
  const std::size_t natives = referredNatives_.size(), fields = lentFields_.size();
  const Registers given = values(body_[expr.items]);
  at(expr.extent.begin);
  if (expr.kind == ExprKind::Create) {
    create(targets[0], expr, given);
  } else if (expr.kind == ExprKind::CallValue) {
    callRoutine(targets, body_[expr.items][0], given[0], {given.begin() + 1, given.end()});
  } else {
    const u32 arguments = list(given);
    const Op op = expr.kind == ExprKind::Call      ? Op::Call
                  : expr.kind == ExprKind::Builtin ? Op::Builtin
                                                   : Op::CallMethod;
    if (op == Op::Builtin && infoOf(expr.builtin()).is(kShows))
      noteShowing(body_[expr.items][infoOf(expr.builtin()).shownArgument()]);
    emit(op, expr.index, arguments, list(targets));
    if (op == Op::Builtin && expr.builtin() == Builtin::WaitEvent) ++eventWaits_;
  }
  for (; lentFields_.size() > fields; lentFields_.pop_back()) {
    store(lentFields_.back().first, lentFields_.back().second);
    clear(lentFields_.back().second);
  }
  for (; referredNatives_.size() > natives; referredNatives_.pop_back()) emit(Op::FlushNative, referredNatives_.back());
}

void Generator::query(const Registers& targets, const ir::Expr& expr) {
  switch (expr.kind) {
    case ExprKind::Length: {
      if (body_[expr.left].kind == ExprKind::AllOfClass)
        return emit(Op::CountOfClass, targets[0], body_[expr.left].index);
      const Address array = collectionAddress(expr.left);
      fetch(array);
      return emit(Op::Length, targets[0], place(array));
    }
    case ExprKind::First: return first(targets, expr);
    case ExprKind::Sum: return sum(targets, expr);
    case ExprKind::Spawn: return emit(Op::Spawn, targets[0], expr.index);
    case ExprKind::FirstOfClass: return emit(Op::FirstOfClass, targets[0], expr.index);
    case ExprKind::AllOfClass: return emit(Op::AllOfClass, targets[0], expr.index);
    case ExprKind::ReaAll: return listFirst(targets[0], expr, countOf(expr));
    case ExprKind::ReaSpawn: return emit(Op::ReaSpawn, targets[0], expr.index);
    case ExprKind::ReaCount: return emit(Op::ReaCount, targets[0], expr.index);
    case ExprKind::ReaNamed: return emit(Op::ReaNamed, targets[0], expr.index);
    case ExprKind::ReaSum:
      for (u32 slot = 0; slot < targets.size(); ++slot) {
        emit(Op::ReaSum, targets[slot], expr.index, static_cast<u32>(expr.bits) + slot);
      }
      return;
    default: return clear(targets);
  }
}

u32 Generator::lengthOf(u32 sequence) {
  const u32 length = temporary(kInt);
  if (typeOf(sequence) == kString) {
    const u32 text = list({&sequence, 1});
    emit(Op::Builtin, static_cast<u32>(Builtin::TextLength), text, list({&length, 1}));
  } else {
    emit(Op::Length, length, place({.offset = sequence, .type = typeOf(sequence)}));
  }
  return length;
}

TypeId Generator::elementTypeOf(u32 sequence) const {
  const Type& type = module_.types[typeOf(sequence)];
  return type.kind == TypeKind::Array    ? TypeId(type.of)
         : type.kind == TypeKind::String ? kString
                                         : keyOfDictionary(module_.types, typeOf(sequence));
}

void Generator::elementOf(const Registers& targets, u32 sequence, u32 index) {
  const TypeKind kind = module_.types[typeOf(sequence)].kind;
  if (kind == TypeKind::Array) return load(targets, elementAddress(sequence, index, elementTypeOf(sequence)));
  const u32 given = list(targets);
  kind == TypeKind::String
      ? emit(Op::Builtin, static_cast<u32>(Builtin::Letter), list(std::array{sequence, index}), given)
      : emit(Op::KeyAt, sequence, index, given);
}

std::pair<u32, u32> Generator::firstElement(u32 array, Label& exit) {
  const u32 index = constant(kInt, 0);
  const u32 start = pc();
  const Temporaries scope(*this);
  jumpOnComparison(false, ir::Operation::Less, {index}, {lengthOf(array)}, exit);
  return {index, start};
}

void Generator::nextElement(std::pair<u32, u32> loop) {
  step(loop.first, true);
  emit(Op::Loop, loop.second);
}

void Generator::first(const Registers& targets, const ir::Expr& expr) {
  const bool units = body_[expr.left].kind == ExprKind::ReaAll;
  const u32 array = units ? temporary(body_[expr.left].type) : scalar(expr.left);
  if (units) listFirst(array, body_[expr.left], constant(kInt, 0));
  Label empty, end;
  const u32 index = firstElement(array, empty).first;
  load(targets, elementAddress(array, index, expr.type));
  jump(end);
  bind(empty);
  clear(targets);
  bind(end);
}

void Generator::sum(const Registers& targets, const ir::Expr& expr) {
  const u32 array = scalar(expr.left);
  const TypeId elementType(module_.types[typeOf(array)].of);
  const Registers total = temporaries(expr.type);
  at(expr.extent.begin);
  clear(total);
  Label exit, next;
  const auto loop = firstElement(array, exit);
  Registers element = load(elementAddress(array, loop.first, elementType));
  if (expr.index != kNone) {
    const Registers none = temporaries(elementType);
    clear(none);
    jumpOnComparison(true, ir::Operation::Equal, element, none, next);
    element = load({.inEconomy = true, .base = element[0], .offset = expr.index, .type = expr.type});
  }
  operate(total, ir::Operation::Add, total, element);
  bind(next);
  nextElement(loop);
  bind(exit);
  move(targets, total);
}

}  // namespace fabula::codegen
