// `Sort` as a merge sort in the caller's own code, so that its comparisons are calls like any other: they can be
// stepped, inlined, and searched. It works on a copy, so whatever they do, the array ends up with the elements that it
// had.

#include "compiler/codegen/generator.hpp"

namespace fabula::codegen {

using ir::Operation;

void Generator::sort(const Address& array, ir::ExprId order, const Registers& routine) {
  const u32 from = temporary(array.type), to = temporary(array.type);
  load({from}, array);
  const u32 size = lengthOf(from), width = constant(kInt, 1), whole = list(std::array{constant(kInt, 0), size});
  emit(Op::Slice, to, from, whole);
  emit(Op::Slice, from, to, whole);
  const u32 out = temporary(kInt), left = temporary(kInt), right = temporary(kInt), middle = temporary(kInt),
            end = temporary(kInt);
  const auto unlessLess = [&](u32 a, u32 b, Label& label) {
    jumpOnComparison(false, Operation::Less, {a}, {b}, label);
  };
  const auto runFrom = [&](u32 target, u32 start) {
    emit(Op::AddInt, target, start, width);
    const u32 pair = list(std::array{target, size});
    emit(Op::Builtin, static_cast<u32>(Builtin::MinInt), pair, list({&target, 1}));
  };
  const TypeId element = elementTypeOf(from);
  Label sorted, passed, merged, takeLeft, takeRight;

  const u32 eachPass = pc();
  unlessLess(width, size, sorted);
  constant(out, 0);
  const u32 eachMerge = pc();
  unlessLess(out, size, passed);
  emit(Op::Move, left, out);
  runFrom(middle, left);
  emit(Op::Move, right, middle);
  runFrom(end, middle);

  const u32 eachElement = pc();
  unlessLess(out, end, merged);
  unlessLess(right, end, takeLeft);
  unlessLess(left, middle, takeRight);
  const Registers earlier = load(elementAddress(from, left, element));
  jumpIfBefore(load(elementAddress(from, right, element)), earlier, order, routine, takeRight);
  for (const auto& [label, index] : {std::pair(&takeLeft, left), std::pair(&takeRight, right)}) {
    bind(*label);
    {
      const Temporaries scope(*this);
      store(elementAddress(to, out, element), load(elementAddress(from, index, element)));
    }
    step(index, true);
    step(out, true);
    emit(Op::Loop, eachElement);
  }
  bind(merged);
  emit(Op::Loop, eachMerge);

  bind(passed);
  {
    const Temporaries scope(*this);
    move({from, to}, {to, from});
  }
  emit(Op::AddInt, width, width, width);
  emit(Op::Loop, eachPass);
  bind(sorted);
  store(array, {from});
}

void Generator::jumpIfBefore(const Registers& left, const Registers& right, ir::ExprId order, const Registers& routine,
                             Label& label) {
  if (!order) return jumpOnComparison(true, Operation::Less, left, right, label);
  Registers both = left;
  both.insert(both.end(), right.begin(), right.end());
  const u32 before = temporary(kBool);
  callRoutine({before}, order, routine[0], std::move(both));
  jumpWhen(true, before, label);
}

void Generator::callRoutine(const Registers& targets, ir::ExprId routine, u32 held, Registers arguments) {
  const ir::Expr& expr = body_[routine];
  const bool known = expr.kind == ir::ExprKind::Constant;
  if (!known) arguments.push_back(held);
  const u32 passed = list(arguments);
  emit(known ? Op::Call : Op::CallValue, known ? static_cast<u32>(expr.bits - 1) : expr.type.index, passed,
       list(targets));
}

}  // namespace fabula::codegen
