#include "vm/support/maths.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <random>

// After <cstdint>, whose types it looks for.
#include <mpfr.h>

namespace fabula {
namespace {

class Exact {
 public:
  explicit Exact(double number = 0) { mpfr_init2(value_, 128), mpfr_set_d(value_, number, MPFR_RNDN); }
  Exact(const Exact&) = delete;
  ~Exact() { mpfr_clear(value_); }
  mpfr_ptr operator*() { return value_; }

  /// In units of the last place of the nearest double.
  double distanceTo(double number) {
    const double nearest = mpfr_get_d(value_, MPFR_RNDN);
    if (!std::isfinite(nearest) || !std::isfinite(number))
      return nearest == number || (std::isnan(nearest) && std::isnan(number)) ? 0 : 99;
    mpfr_sub_d(value_, value_, number, MPFR_RNDN);
    mpfr_mul_2si(value_, value_, 52 - std::max(std::ilogb(nearest), -1022), MPFR_RNDN);
    return std::fabs(mpfr_get_d(value_, MPFR_RNDN));
  }

 private:
  mpfr_t value_;
};

double errorOf(double (*ours)(double), int (*theirs)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t), double x) {
  Exact truth;
  theirs(*truth, *Exact(x), MPFR_RNDN);
  return truth.distanceTo(ours(x));
}

double errorOf(double (*ours)(double, double), int (*theirs)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t), double x,
               double y) {
  Exact truth;
  theirs(*truth, *Exact(x), *Exact(y), MPFR_RNDN);
  return truth.distanceTo(ours(x, y));
}

class Numbers {
 public:
  double upTo(double size) { return size * (static_cast<double>(random_() >> 11) * 0x1p-52 - 1); }
  double ofAnySize() { return std::ldexp(upTo(1), static_cast<int>(random_() % 2090) - 1066); }

 private:
  std::mt19937_64 random_{1};
};

TEST_CASE("Exp, Ln, Pow, Tan and Atan2 are all but correctly rounded") {
  Numbers numbers;
  double exp = 0, ln = 0, pow = 0, tan = 0, atan = 0, tiny = 0;
  for (int i = 0; i < 4000; ++i) {
    const double small = numbers.upTo(4), any = numbers.ofAnySize(), other = numbers.ofAnySize(),
                 large = numbers.upTo(700);
    const double nearOne = 1 + std::ldexp(small / 8, -(i % 50));
    exp = std::max({exp, errorOf(exponential, mpfr_exp, small), errorOf(exponential, mpfr_exp, large),
                    errorOf(exponential, mpfr_exp, any)});
    ln = std::max({ln, errorOf(logarithm, mpfr_log, small), errorOf(logarithm, mpfr_log, any),
                   errorOf(logarithm, mpfr_log, nearOne)});
    pow = std::max({pow, errorOf(power, mpfr_pow, small, std::round(large / 9)),
                    errorOf(power, mpfr_pow, nearOne, large / std::log(nearOne)),
                    errorOf(power, mpfr_pow, std::fabs(any), large / std::log(std::fabs(any)))});
    tan = std::max({tan, errorOf(tangent, mpfr_tan, small), errorOf(tangent, mpfr_tan, any),
                    errorOf(tangent, mpfr_tan, i * (std::numbers::pi / 2))});
    atan = std::max({atan, errorOf(arcTangent, mpfr_atan2, small, large / 100),
                     errorOf(arcTangent, mpfr_atan2, any, any * small / 4)});
    tiny = std::max({tiny, errorOf(arcTangent, mpfr_atan2, any, other),
                     errorOf(exponential, mpfr_exp, -728 + small * 5), errorOf(power, mpfr_pow, any, other)});
  }
  CHECK(std::max({exp, ln, atan}) < 0.51);
  CHECK(pow < 0.55);
  CHECK(tan < 0.6);
  CHECK(tiny < 1);  // What is too small for all 53 bits is rounded twice.
}

TEST_CASE("their special cases are IEEE 754's, and what can be exact is") {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const double specials[] = {0,    1,     -1,     2,      -2,        3,          -3,          0.5,
                             -0.5, 1e308, -1e308, 5e-324, kInfinity, -kInfinity, std::nan("")};
  for (const double x : specials) {
    CAPTURE(x);
    CHECK(errorOf(exponential, mpfr_exp, x) < 1);
    CHECK(errorOf(logarithm, mpfr_log, x) < 1);
    for (const double y : specials) {
      CAPTURE(y);
      CHECK(errorOf(power, mpfr_pow, x, y) < 1);
      CHECK(errorOf(arcTangent, mpfr_atan2, x, y) < 1);
    }
  }
  for (int base = 2; base < 40; ++base) {
    int exponent = 0;
    for (double whole = 1; whole < 0x1p53; whole *= base) CHECK(power(base, exponent++) == whole);
    CHECK(power(base * base, 0.5) == base);
  }
}

TEST_CASE("their bits are the same on every machine") {
  Numbers numbers;
  std::uint64_t digest = 0;
  for (int i = 0; i < 2000; ++i) {
    const double x = numbers.upTo(30), y = numbers.upTo(9);
    for (const double result :
         {exponential(x), logarithm(std::fabs(x)), power(std::fabs(x), y), tangent(x), arcTangent(x, y)})
      digest = (digest ^ std::bit_cast<std::uint64_t>(result)) * 0x100000001B3;
  }
  CHECK(digest == 2973942300834923819U);
}

}  // namespace
}  // namespace fabula
