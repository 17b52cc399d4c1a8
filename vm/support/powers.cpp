// Exponentials, logarithms and the arc tangent: series over reduced arguments, whose leading terms are Wide.

#include <array>
#include <cmath>
#include <limits>

#include "vm/support/maths.hpp"
#include "vm/support/wide.hpp"

namespace fabula {
namespace {

constexpr Wide kLn2{0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
constexpr Wide kThird{0x1.5555555555555p-2, 0x1.5555555555555p-56},
    kFifth{0x1.999999999999ap-3, -0x1.999999999999ap-57};
/// Of 0, 1/8, 2/8 and so on.
constexpr std::array<Wide, 9> kArcTangents{{{},
                                            {0x1.fd5ba9aac2f6ep-4, -0x1.cd37686760c17p-59},
                                            {0x1.f5b75f92c80ddp-3, 0x1.8ab6e3cf7afbdp-57},
                                            {0x1.6f61941e4def1p-2, -0x1.c63aae6f6e918p-56},
                                            {0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56},
                                            {0x1.1e00babdefeb4p-1, -0x1.928df287a668fp-58},
                                            {0x1.4978fa3269ee1p-1, 0x1.2419a87f2a458p-56},
                                            {0x1.700a7c5784634p-1, -0x1.8c34d25aadef6p-56},
                                            {0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55}}};
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNoNumber = std::numeric_limits<double>::quiet_NaN();

/// 1/first + x/(first + 2) + x^2/(first + 4) and so on.
template <int first, int terms>
double oddSeries(double x) {
  static constexpr auto kCoefficients = [] {
    std::array<double, terms> all{};
    for (int term = 0; term < terms; ++term) all[terms - 1 - term] = 1.0 / (first + 2 * term);
    return all;
  }();
  double sum = 0;
  for (const double coefficient : kCoefficients) sum = sum * x + coefficient;
  return sum;
}

/// Of a finite number above zero, to about 70 bits.
Wide wideLogarithm(double x) {
  int exponent = 0;
  double mantissa = std::frexp(x, &exponent);
  if (mantissa < 0.7071) {
    mantissa *= 2;
    --exponent;
  }
  const Wide ratio = Wide{mantissa - 1} / exactSum(mantissa, 1);
  const Wide square = ratio * ratio;
  const Wide series = Wide{1} + square * (kThird + square * (kFifth + square * Wide{oddSeries<7, 12>(square.high)}));
  return kLn2 * Wide{static_cast<double>(exponent)} + Wide{2 * ratio.high, 2 * ratio.low} * series;
}

double wideExponential(Wide x) {
  if (x.high > 710) return kInfinity;
  if (x.high < -746) return 0;
  static constexpr auto kCoefficients = [] {
    std::array<double, 14> all{};
    double factorial = 6;
    for (int power = 4; power <= 17; ++power) all[17 - power] = 1 / (factorial *= power);
    return all;
  }();
  const double doublings = std::floor(x.high / kLn2.high + 0.5);
  const Wide rest = x - kLn2 * Wide{doublings};
  double tail = 0;
  for (const double coefficient : kCoefficients) tail = tail * rest.high + coefficient;
  const Wide sum = Wide{1} + rest * (Wide{1} + rest * (Wide{0.5} + rest * (kSixth + Wide{rest.high * tail})));
  return std::ldexp(sum.high, static_cast<int>(doublings));
}

/// Of small / large, which lies from 0 to 1.
Wide octantAngle(double small, double large) {
  if (small == large) return small == 0 ? Wide{} : kArcTangents.back();
  if (small / large < 0x1p-60) return {small / large};
  int exponent = 0;
  const double denominator = std::frexp(large, &exponent);
  const Wide ratio = Wide{std::ldexp(small, -exponent)} / Wide{denominator};
  const double eighths = std::floor(ratio.high * 8 + 0.5);
  const Wide rest = (ratio - Wide{eighths / 8}) / (Wide{1} + ratio * Wide{eighths / 8});
  const double square = rest.high * rest.high;
  return kArcTangents[static_cast<std::size_t>(eighths)] + (rest - Wide{rest.high * square * oddSeries<3, 8>(-square)});
}

}  // namespace

double exponential(double x) { return std::isnan(x) ? kNoNumber : wideExponential({x}); }

double logarithm(double x) {
  if (x == 0 || x == kInfinity) return x == 0 ? -kInfinity : x;
  return x > 0 ? wideLogarithm(x).high : kNoNumber;
}

double power(double base, double exponent) {
  if (exponent == 0 || base == 1) return 1;
  if (exponent == 2) return base * base;
  const bool whole = std::floor(exponent) == exponent;
  if (std::isnan(base) || std::isnan(exponent) || (base < 0 && base > -kInfinity && !whole)) return kNoNumber;
  const bool odd = whole && std::floor(exponent / 2) != exponent / 2;
  const double size = std::fabs(base), sign = odd && std::signbit(base) ? -1 : 1;
  if (size == 1) return sign;
  if (size == 0 || size == kInfinity || std::fabs(exponent) > 0x1p70)
    return sign * ((size > 1) == (exponent > 0) ? kInfinity : 0);
  return sign * wideExponential(wideLogarithm(size) * Wide{exponent});
}

double arcTangent(double y, double x) {
  if (std::isnan(x) || std::isnan(y)) return kNoNumber;
  const double across = std::fabs(x), up = std::fabs(y);
  Wide angle = up <= across ? octantAngle(up, across) : kHalfPi - octantAngle(across, up);
  if (x < 0) angle = kHalfPi + kHalfPi - angle;
  return y < 0 ? -angle.high : angle.high;
}

}  // namespace fabula
