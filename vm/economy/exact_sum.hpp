#pragma once

#include <array>
#include <span>

#include "vm/support/id.hpp"

namespace fabula::economy {

/// A sum of up to 2^30 reals that is rounded only when it is read. So their order doesn't matter, and taking one out
/// leaves no trace of it.
class ExactSum {
 public:
  ExactSum() = default;
  /// Of the reals with these bits.
  explicit ExactSum(std::span<const u64> numbers);

  void add(double number) { count(number, 1); }
  void remove(double number) { count(number, -1); }
  /// The nearest real.
  double value() const;

 private:
  /// Of 32 bits each, from the least real up to beyond the greatest. They carry only when they are read.
  static constexpr u64 kDigits = 68;
  using Digits = std::array<i64, kDigits>;

  void count(double number, i64 times);

  Digits digits_{};
  u64 first_ = kDigits, end_ = 3;              ///< Those outside are zero, even after carrying.
  i64 infinite_ = 0, negativelyInfinite_ = 0;  ///< What is no number counts as both.
};

}  // namespace fabula::economy
