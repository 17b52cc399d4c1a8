#include "vm/support/maths.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "vm/support/wide.hpp"

// Only integer arithmetic and the four operations that IEEE 754 rounds exactly are used here.

namespace fabula {
namespace {

/// An angle as so many quarter turns, and a rest of at most an eighth of a turn either way.
struct Reduced {
  unsigned quarters = 0;
  Wide rest;
};

/// Its high part has 33 bits, so that small multiples of it are exact.
constexpr Wide kShortHalfPi{0x1.921fb54400000p+0, 0x1.0b4611a626331p-34};
constexpr double kTwoOverPi = 0x1.45f306dc9c883p-1;
/// The binary digits of 2/pi after the point, as many as the largest double needs.
constexpr std::array<std::uint32_t, 38> kTwoOverPiDigits{
    0xA2F9836E, 0x4E441529, 0xFC2757D1, 0xF534DDC0, 0xDB629599, 0x3C439041, 0xFE5163AB, 0xDEBBC561,
    0xB7246E3A, 0x424DD2E0, 0x06492EEA, 0x09D1921C, 0xFE1DEB1C, 0xB129A73E, 0xE88235F5, 0x2EBB4484,
    0xE99C7026, 0xB45F7E41, 0x3991D639, 0x835339F4, 0x9C845F8B, 0xBDF9283B, 0x1FF897FF, 0xDE05980F,
    0xEF2F118B, 0x5A0A6D1F, 0x6D367ECF, 0x27CB09B7, 0x4F463F66, 0x9E5FEA2D, 0x7527BAC7, 0xEBE5F17B,
    0x3D0739F7, 0x8A5292EA, 0x6BFB5FB1, 0x1F8D5D08, 0x56033046, 0xFC7B6BAB};

/// The 32 digits of 2/pi that follow the first `skipped` ones. Those before the point are zeros.
std::uint64_t digitsAfter(int skipped) {
  const auto word = [](int index) -> std::uint64_t { return index < 0 ? 0 : kTwoOverPiDigits[index]; };
  const int index = skipped >> 5;
  return ((word(index) << 32 | word(index + 1)) << (skipped & 31)) >> 32;
}

/// Payne and Hanek's reduction: the angle times 2/pi, modulo 4, in fixed point with 190 bits after the point.
Reduced reduceExactly(double angle) {
  constexpr int kLimbs = 6;
  constexpr std::uint64_t kLimbMask = 0xFFFFFFFF;
  const auto bits = std::bit_cast<std::uint64_t>(angle);
  const int exponent = static_cast<int>(bits >> 52) - 1075;
  const std::array<std::uint64_t, 2> mantissa{bits & kLimbMask, (bits >> 32 & 0xFFFFF) | 0x100000};

  std::array<std::uint64_t, kLimbs> limbs{};  // The least significant first.
  for (int i = 0; i < 2; ++i) {
    std::uint64_t carry = 0;
    for (int j = 0; i + j < kLimbs; ++j) {
      carry += limbs[i + j] + mantissa[i] * digitsAfter(exponent + 158 - 32 * j);
      limbs[i + j] = carry & kLimbMask;
      carry >>= 32;
    }
  }

  const bool roundsUp = (limbs.back() >> 29 & 1) != 0;
  const auto quarters = static_cast<unsigned>(limbs.back() >> 30) + (roundsUp ? 1 : 0);
  Wide fraction;
  double weight = roundsUp ? -0x1p-190 : 0x1p-190;
  for (int i = 0; i < kLimbs; ++i) {
    const std::uint64_t limb = (roundsUp ? ~limbs[i] : limbs[i]) & (i == kLimbs - 1 ? kLimbMask >> 2 : kLimbMask);
    const Wide sum = exactSum(fraction.high, static_cast<double>(limb) * weight);
    fraction = {sum.high, fraction.low + sum.low};
    weight *= 0x1p32;
  }
  const Wide rest = exactProduct(fraction.high, kHalfPi.high);
  return {quarters, exactSum(rest.high, rest.low + (fraction.high * kHalfPi.low + fraction.low * kHalfPi.high))};
}

/// For a finite angle that isn't negative.
Reduced reduce(double angle) {
  if (angle <= kHalfPi.high / 2) return {0, {angle, 0}};
  if (angle < 0x1p18) {
    const double nearest = angle * kTwoOverPi + 0.5;
    const auto quarters = static_cast<unsigned>(nearest);
    const Wide rest = exactSum(angle - quarters * kShortHalfPi.high, -(quarters * kShortHalfPi.low));
    // Close to a multiple of pi/2, too many digits cancel for this short cut.
    if (std::abs(rest.high) > 0x1p-7) return {quarters, rest};
  }
  return reduceExactly(angle);
}

/// Taylor's coefficients of the seven alternate powers from `first` up, the highest first.
constexpr std::array<double, 7> taylor(int first) {
  std::array<double, 7> coefficients{};
  double factorial = 1;
  for (int power = 1; power <= first + 12; ++power) {
    factorial *= power;
    if (power >= first && (power - first) % 2 == 0) {
      coefficients[6 - (power - first) / 2] = (power / 2 % 2 == 0 ? 1 : -1) / factorial;
    }
  }
  return coefficients;
}

double polynomial(const std::array<double, 7>& coefficients, double x) {
  double sum = 0;
  for (const double coefficient : coefficients) sum = sum * x + coefficient;
  return sum;
}

double smallSine(Wide x) {
  static constexpr auto kCoefficients = taylor(5);
  const double square = x.high * x.high;
  const double cube = square * x.high;
  const double tail = cube * square * polynomial(kCoefficients, square) + x.low * (1 - square / 2);
  return x.high + (tail - cube / 6);
}

double smallCosine(Wide x) {
  static constexpr auto kCoefficients = taylor(4);
  const double square = x.high * x.high;
  const Wide head = exactSum(1, -square / 2);
  return head.high + (head.low + (square * square * polynomial(kCoefficients, square) - x.high * x.low));
}

double sineOf(unsigned quarters, Wide rest) {
  const double value = quarters % 2 == 0 ? smallSine(rest) : smallCosine(rest);
  return quarters % 4 < 2 ? value : -value;
}

}  // namespace

double sine(double radians) {
  if (!std::isfinite(radians)) return std::numeric_limits<double>::quiet_NaN();
  const Reduced angle = reduce(std::abs(radians));
  return sineOf(angle.quarters + (std::signbit(radians) ? 2 : 0), angle.rest);
}

double tangent(double radians) {
  if (!std::isfinite(radians)) return std::numeric_limits<double>::quiet_NaN();
  static constexpr auto kOdd = taylor(5), kEven = taylor(4);
  const auto [quarters, rest] = reduce(std::abs(radians));
  const Wide square = rest * rest;
  const Wide up = rest * (Wide{1} + square * (Wide{square.high * polynomial(kOdd, square.high)} - kSixth));
  const Wide across = Wide{1} + square * exactSum(square.high * polynomial(kEven, square.high), -0.5);
  const double value = (quarters % 2 == 0 ? up / across : -across / up).high;
  return std::signbit(radians) ? -value : value;
}

double cosine(double radians) {
  if (!std::isfinite(radians)) return std::numeric_limits<double>::quiet_NaN();
  const Reduced angle = reduce(std::abs(radians));
  return sineOf(angle.quarters + 1, angle.rest);
}

}  // namespace fabula
