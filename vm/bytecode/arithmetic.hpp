#pragma once

#include <bit>

#include "vm/bytecode/traits.hpp"
#include "vm/support/intrinsics.hpp"

/// What arithmetic gives, and when it fails: for the compiler's constants, both engines and REA's kernels alike.
namespace fabula {

inline bool fitsInt(double number) { return number >= -0x1p63 && number < 0x1p63; }

/// For the opcodes that are kComputed, on their operands' bits. It fails by overflow, or by dividing by zero.
[[gnu::always_inline]] inline bool compute(Op op, u64 b, u64 c, i64& a) {
  const auto left = static_cast<i64>(b), right = static_cast<i64>(c);
  const auto x = std::bit_cast<double>(b), y = std::bit_cast<double>(c);
  const auto give = [&a](i64 bits) { return a = bits, true; };
  const auto giveReal = [&](double number) { return give(std::bit_cast<i64>(number)); };
  switch (op) {
    case Op::AddInt: return addInts(left, right, a);
    case Op::SubtractInt: return subtractInts(left, right, a);
    case Op::MultiplyInt: return multiplyInts(left, right, a);
    case Op::DivideInt: return right == -1 ? subtractInts(0, left, a) : right != 0 && give(left / right);
    case Op::RemainderInt: return right != 0 && give(right == -1 ? 0 : left % right);
    case Op::NegateInt: return subtractInts(0, left, a);
    case Op::AddReal: return giveReal(x + y);
    case Op::SubtractReal: return giveReal(x - y);
    case Op::MultiplyReal: return giveReal(x * y);
    case Op::DivideReal: return y != 0 && giveReal(x / y);
    case Op::NegateReal: return giveReal(-x);
    case Op::Widen: return giveReal(static_cast<double>(left));
    case Op::Not: return give(b == 0);
    case Op::EqualBits: return give(b == c);
    case Op::LessInt: return give(left < right);
    case Op::AtMostInt: return give(left <= right);
    case Op::EqualReal: return give(x == y);
    case Op::LessReal: return give(x < y);
    case Op::AtMostReal: return give(x <= y);
    default: return false;
  }
}

}  // namespace fabula
