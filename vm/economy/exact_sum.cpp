#include "vm/economy/exact_sum.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace fabula::economy {
namespace {

constexpr int kDigitBits = 32, kFractionBits = 52, kLeastExponent = -1074;
constexpr u64 kDigitMask = (u64{1} << kDigitBits) - 1;

/// Leaves the digits of `sign` times the number. False if that is below zero.
bool carry(std::span<i64> digits, i64 sign) {
  i64 carried = 0;
  for (i64& digit : digits) {
    carried += sign * digit;
    digit = carried & i64{kDigitMask};
    carried >>= kDigitBits;
  }
  return carried == 0;
}

}  // namespace

ExactSum::ExactSum(std::span<const u64> numbers) {
  for (const u64 bits : numbers) add(std::bit_cast<double>(bits));
}

void ExactSum::count(double number, i64 times) {
  if (number == 0) return;
  if (!std::isfinite(number)) {
    if (!(number < 0)) infinite_ += times;
    if (!(number > 0)) negativelyInfinite_ += times;
    return;
  }
  const auto bits = std::bit_cast<u64>(std::fabs(number));
  const u64 place = std::max<u64>(bits >> kFractionBits, 1) - 1, whole = bits - (place << kFractionBits);
  const u64 low = whole << place % kDigitBits, high = whole >> (kDigitBits - place % kDigitBits);
  const i64 sign = number < 0 ? -times : times;
  first_ = std::min(first_, place / kDigitBits);
  end_ = std::max(end_, place / kDigitBits + 5);
  i64* const digit = &digits_[place / kDigitBits];
  digit[0] += sign * static_cast<i64>(low & kDigitMask);
  digit[1] += sign * static_cast<i64>(high & kDigitMask);
  digit[2] += sign * static_cast<i64>(high >> kDigitBits);
}

double ExactSum::value() const {
  if (infinite_ > 0 && negativelyInfinite_ > 0) return std::numeric_limits<double>::quiet_NaN();
  if (infinite_ > 0 || negativelyInfinite_ > 0) return infinite_ > 0 ? HUGE_VAL : -HUGE_VAL;
  Digits digits = digits_;
  const std::span<i64> used = std::span(digits).first(end_).subspan(std::min(first_, end_));
  const bool negative = !carry(used, 1);
  if (negative) carry(used, -1);
  int top = static_cast<int>(end_) - 1;
  while (top > 2 && digits[top] == 0) --top;
  // The leading 64 bits, whose last also says whether any follow, round as the whole number does.
  const int spare = std::countl_zero(static_cast<u32>(digits[top]));
  const u64 third = static_cast<u64>(digits[top - 2]) << spare;
  const u64 leading = (static_cast<u64>(digits[top]) << kDigitBits | static_cast<u64>(digits[top - 1])) << spare;
  bool more = (third & kDigitMask) != 0;
  for (int at = static_cast<int>(first_); at < top - 2; ++at) more |= digits[at] != 0;
  const double size = std::ldexp(static_cast<double>(leading | third >> kDigitBits | (more ? 1 : 0)),
                                 (top - 1) * kDigitBits - spare + kLeastExponent);
  return negative ? -size : size;
}

}  // namespace fabula::economy
