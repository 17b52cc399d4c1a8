#include <cmath>
#include <limits>

#include "vm/bytecode/arithmetic.hpp"
#include "vm/tune/translate/translator.hpp"

namespace fabula::tune {
namespace {

constexpr i64 kLeastInt = std::numeric_limits<i64>::min(), kGreatestInt = std::numeric_limits<i64>::max();

/// With l = ceil(log2(divisor)) and m = floor(2^(63 + l) / divisor) + 1, n / divisor is n * m >> (63 + l) for every n
/// below 2^63 (Granlund and Montgomery).
Node divisionBy(Kind kind, u32 dividend, u32 divisor) {
  const auto bits = static_cast<u16>(std::bit_width(divisor - 1));
  const u64 top = u64{1} << (31 + bits);
  const u64 reciprocal = (top / divisor << 32) + (top % divisor << 32) / divisor + 1;
  return {.kind = kind, .b = dividend, .c = divisor, .k = reciprocal, .d = static_cast<u16>(bits - 1)};
}

bool hasExactReciprocal(double number) {
  int exponent = 0;
  return std::fabs(std::frexp(number, &exponent)) == 0.5 && std::abs(exponent) < 1000;
}

Kind kindOf(Op op) {
  switch (op) {
    case Op::AddInt: return Kind::Add;
    case Op::SubtractInt: return Kind::Subtract;
    case Op::MultiplyInt: return Kind::Multiply;
    case Op::DivideInt: return Kind::Divide;
    case Op::RemainderInt: return Kind::Remainder;
    case Op::AddReal: return Kind::AddReal;
    case Op::SubtractReal: return Kind::SubtractReal;
    case Op::MultiplyReal: return Kind::MultiplyReal;
    case Op::DivideReal: return Kind::DivideReal;
    case Op::EqualBits: return Kind::Equal;
    case Op::LessInt: return Kind::Less;
    case Op::AtMostInt: return Kind::AtMost;
    case Op::LessReal: return Kind::LessReal;
    default: return Kind::AtMostReal;
  }
}

}  // namespace

/// False where an operand isn't constant, or the instruction would fail.
bool Translator::fold(const Instruction& in) {
  const Known left = known(reg(in.b)), right = infoOf(in.op).c == Role::None ? left : known(reg(in.c));
  i64 result = 0;
  if (!left.isConstant() || !right.isConstant() || !compute(in.op, left.bits, right.bits, result)) return false;
  assign(reg(in.a), Known::constant(intSlot(result)));
  return true;
}

void Translator::unary(Kind kind, u32 target, u32 source) {
  produce(target, {.kind = kind, .b = inRegister(known(source))});
}

void Translator::binary(Kind kind, u32 target, u32 left, u32 right) {
  produce(target, {.kind = kind, .b = operand(left), .c = operand(right)});
}

void Translator::integer(const Instruction& in) {
  const bool negates = in.op == Op::NegateInt;
  Known left = negates ? Known::constant(0) : known(reg(in.b)), right = known(reg(negates ? in.b : in.c));
  if (left.isConstant() && (negates || in.op == Op::SubtractInt)) {
    return produce(reg(in.a), {.kind = Kind::SubtractFromK, .b = inRegister(right), .k = left.bits});
  }
  if (left.isConstant() && (in.op == Op::AddInt || in.op == Op::MultiplyInt)) std::swap(left, right);
  if (right.isConstant()) return integerByConstant(in, inRegister(left), asInt(right.bits));
  binary(kindOf(in.op), reg(in.a), reg(in.b), reg(in.c));
}

void Translator::integerByConstant(const Instruction& in, u32 left, i64 right) {
  const u32 target = reg(in.a);
  if (in.op == Op::AddInt || (in.op == Op::SubtractInt && right != kLeastInt)) {
    return produce(target, {.kind = Kind::AddK, .b = left, .k = intSlot(in.op == Op::AddInt ? right : -right)});
  }
  if (in.op == Op::MultiplyInt) return produce(target, {.kind = Kind::MultiplyK, .b = left, .k = intSlot(right)});
  if (in.op != Op::SubtractInt && right >= 2 && right <= i64{kNone}) {
    const Kind kind = in.op == Op::DivideInt ? Kind::DivideK : Kind::RemainderK;
    return produce(target, divisionBy(kind, left, static_cast<u32>(right)));
  }
  produce(target, {.kind = kindOf(in.op), .b = left, .c = inRegister(Known::constant(intSlot(right)))});
}

void Translator::real(const Instruction& in) {
  const Known left = known(reg(in.b));
  Known right = known(reg(in.c));
  Op op = in.op;
  if (op == Op::DivideReal && right.isConstant() && hasExactReciprocal(asReal(right.bits))) {
    op = Op::MultiplyReal;
    right.bits = realSlot(1 / asReal(right.bits));
  }
  const u32 b = inRegister(left), c = inRegister(right);
  if ((op == Op::AddReal || op == Op::SubtractReal) && addProduct(in, b, c)) return;
  produce(reg(in.a), {.kind = kindOf(op), .b = b, .c = c});
}

/// Takes a multiplication that was just emitted into the sum that it is for.
bool Translator::addProduct(const Instruction& in, u32 left, u32 right) {
  beforeWrite(reg(in.a));
  if (left == right || draft_.code.empty()) return false;
  if (in.op == Op::AddReal && draft_.code.back().a == left) std::swap(left, right);
  const Node* last = soleWriter(right, right == reg(in.a));
  if (last == nullptr || last->kind != Kind::MultiplyReal) return false;
  const Node product = *last;
  draft_.code.pop_back();
  afterWrite(right);
  overwrite({in.op == Op::AddReal ? Kind::AddProduct : Kind::SubtractProduct, reg(in.a), left, product.b, product.c});
  return true;
}

const Instruction* Translator::soleBranchOn(const Instruction& in) const {
  const Instruction* next = ahead(1, Op::JumpIf) != nullptr ? ahead(1, Op::JumpIf) : ahead(1, Op::JumpUnless);
  return next != nullptr && next->b == in.a && !isNeededAfter(in.a, 1) ? next : nullptr;
}

void Translator::compare(const Instruction& in) {
  if (countingLoop(in)) return;
  const Instruction* next = soleBranchOn(in);
  if (next == nullptr) {
    return binary(kindOf(in.op), reg(in.a), reg(in.b), reg(in.c));
  }
  compareAndBranch(in, next->op == Op::JumpIf, next->a);
}

void Translator::compareAndBranch(const Instruction& in, bool when, u32 target) {
  Known left = known(reg(in.b)), right = known(reg(in.c));
  const auto between = [&](Kind kind) {
    return Node{.kind = kind, .b = inRegister(left), .c = inRegister(right), .d = when};
  };
  Node node;
  if (in.op == Op::LessReal || in.op == Op::AtMostReal) {
    node = between(in.op == Op::LessReal ? Kind::IfLessReal : Kind::IfAtMostReal);
  } else if (in.op == Op::EqualBits) {
    if (left.isConstant()) std::swap(left, right);
    node = right.isConstant() ? Node{when ? Kind::IfEqualK : Kind::IfUnequalK, 0, inRegister(left), 0, right.bits}
                              : between(when ? Kind::IfEqual : Kind::IfUnequal);
  } else {
    if (!when) std::swap(left, right);
    const bool strict = (in.op == Op::LessInt) == when;
    if (right.isConstant() && asInt(right.bits) != kGreatestInt) {
      node = {.kind = Kind::IfLessK, .b = inRegister(left), .k = right.bits + (strict ? 0 : 1)};
    } else if (left.isConstant() && asInt(left.bits) != kLeastInt) {
      node = {.kind = Kind::IfGreaterK, .b = inRegister(right), .k = left.bits - (strict ? 0 : 1)};
    } else {
      node = between(strict ? Kind::IfLess : Kind::IfAtMost);
    }
  }
  ++scope().pc;
  jump(node, target);
}

/// The end of a `for`: leave unless the counter is short of its limit; step it; loop.
bool Translator::countingLoop(const Instruction& in) {
  const Instruction *test = ahead(1, Op::JumpUnless), *one = ahead(2, Op::Constant), *back = ahead(4, Op::Loop);
  const Instruction* step = ahead(3, Op::AddInt) != nullptr ? ahead(3, Op::AddInt) : ahead(3, Op::SubtractInt);
  if (in.op != Op::LessInt || test == nullptr || one == nullptr || step == nullptr || back == nullptr) return false;
  const bool up = step->op == Op::AddInt;
  const u32 counter = up ? in.b : in.c, pc = scope().pc;
  if (test->b != in.a || test->a != pc + 5 || one->constantBits() != 1 || step->a != counter || step->b != counter ||
      step->c != one->a || one->a == counter || isNeededAfter(in.a, 1) || isNeededAfter(one->a, 3)) {
    return false;
  }
  const u32 limit = operand(reg(up ? in.c : in.b));
  settle(reg(counter));
  flushNeeded();
  emit({up ? Kind::CountUp : Kind::CountDown, loopLabelOf(back->a), reg(counter), limit});
  afterWrite(reg(counter));
  mayJump(back->a);
  forgetAll();
  scope().pc += 4;
  return true;
}

}  // namespace fabula::tune
