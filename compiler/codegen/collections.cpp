// The library's functions and statements. What would call back into scripts, or draw, is written out as loops.

#include "compiler/codegen/generator.hpp"

namespace fabula::codegen {

using ir::ExprKind;
using ir::Operation;

void Generator::dictionaryLiteral(u32 target, const ir::Expr& expr) {
  const u32 whole = temporary(expr.type);
  emit(Op::Clear, whole);
  const std::span<const ir::ExprId> items = body_[expr.items];
  for (std::size_t at = 0; at < items.size(); at += 2) {
    const Temporaries scope(*this);
    const Address entry =
        entryAddress({.offset = whole, .type = expr.type}, value(items[at], changesLocals(items[at + 1])));
    store(entry, value(items[at + 1]));
  }
  emit(Op::Move, target, whole);
}

void Generator::libraryFunction(const Registers& targets, const ir::Expr& expr) {
  const std::span<const ir::ExprId> items = body_[expr.items];
  const Registers given = values(items), result = temporaries(expr.type);
  const Registers rest(given.begin() + 1, given.end());
  at(expr.extent.begin);
  switch (expr.builtin()) {
    case Builtin::GetValue: getValue(result, given[0], rest); break;
    case Builtin::Keys: keysOf(result[0], given[0]); break;
    case Builtin::IndexOfElement: indexOf(result[0], given[0], rest); break;
    case Builtin::Slice: return emit(Op::Slice, targets[0], given[0], list(rest));
    case Builtin::LeastOf: extreme(result[0], given[0], expr.type == kInt ? Builtin::MinInt : Builtin::MinReal); break;
    case Builtin::GreatestOf:
      extreme(result[0], given[0], expr.type == kInt ? Builtin::MaxInt : Builtin::MaxReal);
      break;
    case Builtin::Dot: {
      const u32 second = temporary(kReal);
      emit(Op::MultiplyReal, result[0], given[0], given[2]);
      emit(Op::MultiplyReal, second, given[1], given[3]);
      return emit(Op::AddReal, targets[0], result[0], second);
    }
    default: interpolate(result, given);
  }
  move(targets, result);
}

/// A + (B - A) * T, which would miss B by a rounding where T is 1.
void Generator::interpolate(const Registers& targets, const Registers& given) {
  const auto middle = given.begin() + std::ssize(targets);
  const Registers from(given.begin(), middle), to(middle, given.end() - 1), share{given.back()};
  Label done;
  move(targets, to);
  jumpOnComparison(true, Operation::Equal, share, {constant(kReal, std::bit_cast<u64>(1.0))}, done);
  operate(targets, Operation::Subtract, to, from);
  operate(targets, Operation::Multiply, targets, share);
  operate(targets, Operation::Add, from, targets);
  bind(done);
}

u32 Generator::findKey(u32 dictionary, const Registers& key, bool truth, Label& label) {
  const u32 position = temporary(kInt), where = place({.offset = dictionary, .type = typeOf(dictionary)});
  emit(Op::Find, position, where, list(key));
  jumpOnComparison(!truth, Operation::Less, {position}, {constant(kInt, 0)}, label);
  return position;
}

void Generator::getValue(const Registers& targets, u32 dictionary, const Registers& keyAndDefault) {
  const auto middle = keyAndDefault.end() - std::ssize(targets);
  const Registers key(keyAndDefault.begin(), middle);
  Label missing, done;
  Address found = elementAddress(dictionary, findKey(dictionary, key, false, missing),
                                 valueOfDictionary(module_.types, typeOf(dictionary)));
  found.steps.back() = static_cast<u32>(1 + key.size());
  load(targets, found);
  jump(done);
  bind(missing);
  move(targets, Registers(middle, keyAndDefault.end()));
  bind(done);
}

void Generator::keysOf(u32 target, u32 dictionary) {
  emit(Op::Clear, target);
  Label exit;
  const auto loop = firstElement(dictionary, exit);
  const Registers key = temporaries(keyOfDictionary(module_.types, typeOf(dictionary)));
  elementOf(key, dictionary, loop.first);
  const u32 whole = place({.offset = target, .type = typeOf(target)});
  emit(Op::Append, whole, list(key));
  nextElement(loop);
  bind(exit);
}

void Generator::indexOf(u32 target, u32 array, const Registers& sought) {
  Label missing, found;
  const auto loop = firstElement(array, missing);
  jumpOnComparison(true, Operation::Equal, sought, load(elementAddress(array, loop.first, elementTypeOf(array))),
                   found);
  nextElement(loop);
  bind(missing);
  constant(loop.first, ~u64{0});
  bind(found);
  emit(Op::Move, target, loop.first);
}

/// Zero for an empty list, as `first` and `sum` give.
void Generator::extreme(u32 target, u32 array, Builtin choice) {
  const TypeId type = typeOf(target);
  Label exit;
  emit(Op::Clear, target);
  load({target}, elementAddress(array, firstElement(array, exit).first, type));
  const auto loop = firstElement(array, exit);
  const u32 pair = list(std::array{target, load(elementAddress(array, loop.first, type))[0]});
  emit(Op::Builtin, static_cast<u32>(choice), pair, list({&target, 1}));
  nextElement(loop);
  bind(exit);
}

void Generator::gather(u32 target, const ir::Expr& expr) {
  const u32 sequence = scalar(expr.left, true), gathered = temporary(expr.type);
  const ir::LocalId element(expr.index);
  const std::span<const ir::ExprId> items = body_[expr.items];
  emit(Op::Clear, gathered);
  Label exit, next;
  const auto loop = firstElement(sequence, exit);
  const Registers own = registersOf({.offset = fresh(body_[element].type), .type = body_[element].type});
  elementOf(own, sequence, loop.first);
  const std::size_t outer = openLocals_.size();
  openLocal(element, own[0]);
  if (items.size() > 1) branch(items[1], false, next);
  {
    const Temporaries scope(*this);
    const u32 made = list(value(items[0]));
    emit(Op::Append, place({.offset = gathered, .type = expr.type}), made);
  }
  closeLocals(outer);
  bind(next);
  at(expr.extent.begin);
  nextElement(loop);
  bind(exit);
  emit(Op::Move, target, gathered);
}

void Generator::joinArrays(u32 target, u32 left, u32 right) {
  const Temporaries scope(*this);
  const TypeId type = isAssignable(module_, typeOf(right), typeOf(left)) ? typeOf(left) : typeOf(target);
  const u32 whole = target == left ? target : temporary(type);
  move({whole}, {left});
  emit(Op::Extend, place({.offset = whole, .type = typeOf(whole)}), right);
  move({target}, {whole});
}

void Generator::change(const ir::Stmt& stmt) {
  const auto builtin = static_cast<Builtin>(stmt.index);
  const bool sorts = builtin == Builtin::SortArray || builtin == Builtin::SortArrayBy;
  const Address target =
      collectionAddress(stmt.target, sorts || changesLocals(stmt.value) || changesLocals(stmt.limit));
  const Registers first = stmt.value ? value(stmt.value, sorts || changesLocals(stmt.limit)) : Registers();
  const Registers second = stmt.limit ? value(stmt.limit) : Registers();
  at(stmt.extent.begin);
  fetch(target, Access::Write);
  if (sorts) return sort(target, stmt.value, first);
  const u32 whole = place(target);
  switch (builtin) {
    case Builtin::RemoveKey: emit(Op::Remove, whole, list(first)); break;
    case Builtin::InsertElement: emit(Op::Insert, whole, first[0], list(second)); break;
    case Builtin::DeleteElement: emit(Op::Delete, whole, first[0], constant(kInt, 1)); break;
    case Builtin::DeleteElements: emit(Op::Delete, whole, first[0], second[0]); break;
    default: permute(target, builtin == Builtin::ShuffleArray);
  }
  flush(target);
}

/// Exchanges each element, from the last down, with a drawn one that isn't behind it, or else with its mirror image.
void Generator::permute(const Address& array, bool shuffles) {
  const u32 last = temporary(kInt), other = constant(kInt, ~u64{0}), count = temporary(kInt);
  const auto elementAt = [&](u32 index) {
    Address element{.root = array.root,
                    .base = array.base,
                    .offset = array.offset,
                    .steps = array.steps,
                    .type = TypeId(module_.types[array.type].of)};
    element.steps.insert(element.steps.end(), {index, 0});
    return element;
  };
  emit(Op::Length, last, place(array));
  Label exit;
  const u32 start = pc();
  emit(Op::Move, count, last);
  step(last, false);
  if (!shuffles) step(other, true);
  jumpOnComparison(false, Operation::Less, {shuffles ? constant(kInt, 0) : other}, {last}, exit);
  if (shuffles) {
    const u32 outcomes = list({&count, 1});
    emit(Op::Builtin, static_cast<u32>(Builtin::Random), outcomes, list({&other, 1}));
  }
  {
    const Temporaries scope(*this);
    const Registers behind = load(elementAt(last)), ahead = load(elementAt(other));
    store(elementAt(last), ahead);
    store(elementAt(other), behind);
  }
  emit(Op::Loop, start);
  bind(exit);
}

}  // namespace fabula::codegen
