#pragma once

#include <cmath>

#include "vm/bytecode/arithmetic.hpp"
#include "vm/bytecode/builtins.hpp"
#include "vm/support/maths.hpp"

/// What the built-ins that are kCalculated give, and when they fail: for both engines and REA's kernels alike.
namespace fabula {

/// A half goes to the even one.
inline double nearestWhole(double number) {
  const double size = std::fabs(number);
  return size < 0x1p52 ? std::copysign(size + 0x1p52 - 0x1p52, number) : number;
}

/// From the bits of one operand or two. False if it fails.
[[gnu::always_inline]] inline bool calculate(Builtin builtin, u64 b, u64 c, u64& a) {
  const auto x = std::bit_cast<double>(b), y = std::bit_cast<double>(c);
  const auto give = [&a](u64 bits) { return a = bits, true; };
  const auto giveReal = [&](double number) { return give(std::bit_cast<u64>(number)); };
  const auto whole = [](double number) { return static_cast<i64>(number); };
  switch (builtin) {
    using enum Builtin;
    case ToInt:
    case Trunc: return fitsInt(x) && give(whole(x));
    case Round: return fitsInt(x) && give(whole(nearestWhole(x)));
    case Floor: return fitsInt(x) && give(whole(x) - (static_cast<double>(whole(x)) > x ? 1 : 0));
    case Ceil: return fitsInt(x) && give(whole(x) + (static_cast<double>(whole(x)) < x ? 1 : 0));
    case Sin: return giveReal(sine(x));
    case Cos: return giveReal(cosine(x));
    case Tan: return giveReal(tangent(x));
    case Atan2: return giveReal(arcTangent(x, y));
    case Exp: return giveReal(exponential(x));
    case Ln: return !(x <= 0) && giveReal(logarithm(x));
    case Pow: return !(x == 0 && y < 0) && !(x < 0 && std::floor(y) < y) && giveReal(power(x, y));
    case RemainderReal: return y != 0 && giveReal(std::fmod(x, y));
    case BitAnd: return give(b & c);
    case BitOr: return give(b | c);
    case BitXor: return give(b ^ c);
    case BitNot: return give(~b);
    case ShiftLeft: return static_cast<i64>(c) >= 0 && give(c < 64 ? b << c : 0);
    case ShiftRight: return static_cast<i64>(c) >= 0 && give(c < 64 ? b >> c : 0);
    case WrapAdd: return give(b + c);
    case WrapMultiply: return give(b * c);
    default: return false;
  }
}

}  // namespace fabula
