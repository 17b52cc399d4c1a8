#pragma once

#include <algorithm>
#include <limits>
#include <optional>

#include "vm/support/intrinsics.hpp"

namespace fabula {

/// The ints from `least` to `most`, perhaps without zero. It starts empty.
struct Interval {
  static constexpr i64 kMost = std::numeric_limits<i64>::max(), kLeast = std::numeric_limits<i64>::min();

  i64 least = kMost, most = kLeast;
  bool skipsZero = false;

  static Interval of(i64 value) { return {value, value}; }
  static Interval all() { return {kLeast, kMost}; }

  bool operator==(const Interval&) const = default;
  bool empty() const { return least > most; }
  bool hasZero() const { return least <= 0 && most >= 0 && !skipsZero; }
  bool isWithin(i64 bound) const { return least >= -bound && most <= bound; }

  Interval operator|(const Interval& other) const {
    return tidy(std::min(least, other.least), std::max(most, other.most), !hasZero() && !other.hasZero());
  }
  Interval operator&(const Interval& other) const {
    return tidy(std::max(least, other.least), std::min(most, other.most), !hasZero() || !other.hasZero());
  }

  /// These give nothing if a result may overflow.
  std::optional<Interval> plus(const Interval& other) const {
    return atCorners(other, [](i64 a, i64 b, i64& c) { return !addInts(a, b, c); });
  }
  std::optional<Interval> minus(const Interval& other) const {
    return atCorners(other, [](i64 a, i64 b, i64& c) { return !subtractInts(a, b, c); });
  }
  std::optional<Interval> times(const Interval& other) const {
    return atCorners(other, [](i64 a, i64 b, i64& c) { return !multiplyInts(a, b, c); });
  }
  /// The sums of up to so many of them.
  std::optional<Interval> summed(i64 count) const { return (*this | of(0)).times({0, count}); }

 private:
  static Interval tidy(i64 low, i64 high, bool noZero) {
    if (noZero && low == 0) low = 1;
    if (noZero && high == 0) high = -1;
    return low > high ? Interval() : Interval{low, high, noZero && low < 0 && high > 0};
  }

  template <class Overflows>
  std::optional<Interval> atCorners(const Interval& other, Overflows overflows) const {
    Interval result;
    if (empty() || other.empty()) return result;
    for (const i64 a : {least, most}) {
      for (const i64 b : {other.least, other.most}) {
        i64 corner = 0;
        if (overflows(a, b, corner)) return std::nullopt;
        result = {std::min(result.least, corner), std::max(result.most, corner)};
      }
    }
    return result;
  }
};

}  // namespace fabula
