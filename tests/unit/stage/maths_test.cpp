#include "vm/support/maths.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>

namespace fabula {
namespace {

double ulpsOff(double value, long double truth) {
  const double size = std::abs(static_cast<double>(truth));
  return static_cast<double>(std::abs(value - truth) / (std::nextafter(size, 2.0) - size));
}

double worstUlps(double x) {
  const long double wide = x;
  return std::max(ulpsOff(sine(x), std::sin(wide)), ulpsOff(cosine(x), std::cos(wide)));
}

TEST_CASE("sine and cosine are within an ulp at every magnitude") {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> share(-1, 1);
  double worst = 0;
  for (int i = 0; i < 40000; ++i) {
    worst = std::max({worst, worstUlps(share(random) * 10), worstUlps(std::ldexp(share(random), i % 24)),
                      worstUlps(std::ldexp(share(random), i % 2048 - 1023)), worstUlps(i * (std::numbers::pi / 2))});
  }
  CHECK(worst <= 1);
  CHECK(worstUlps(std::numeric_limits<double>::max()) <= 1);
  CHECK(worstUlps(std::ldexp(6381956970095103.0, 797)) <= 1);  // The double nearest to a multiple of pi/2.
}

TEST_CASE("sine and cosine at special angles") {
  CHECK(sine(0) == 0);
  CHECK(std::signbit(sine(-0.0)));
  CHECK(cosine(0) == 1);
  CHECK(sine(std::numbers::pi / 2) == 1);
  CHECK(cosine(std::numbers::pi) == -1);
  CHECK(std::isnan(sine(std::numeric_limits<double>::infinity())));
  CHECK(std::isnan(cosine(std::numeric_limits<double>::quiet_NaN())));
}

}  // namespace
}  // namespace fabula
