#include "vm/economy/exact_sum.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <limits>
#include <random>
#include <vector>

namespace fabula::economy {
namespace {

// The oracle is an int: the terms are whole multiples of one power of two, and the conversion rounds once.
TEST_CASE("an exact sum is the nearest real, whatever has come and gone") {
  std::mt19937_64 dice(1);
  for (int round = 0; round < 3000; ++round) {
    const int scale = static_cast<int>(dice() % 2030) - 1074;
    ExactSum sum;
    i64 total = 0;
    std::vector<double> passing;
    for (u64 left = dice() % 12; left > 0; --left) {
      const i64 term = (static_cast<i64>(dice()) >> (11 + dice() % 50)) * (i64{1} << dice() % 7);
      total += term;
      sum.add(std::ldexp(static_cast<double>(term), scale));
      passing.push_back(std::ldexp(static_cast<double>(term), static_cast<int>(dice() % 2100) - 1074));
      sum.add(passing.back());
    }
    for (const double number : passing) sum.remove(number);
    CAPTURE(round);
    CHECK(sum.value() == std::ldexp(static_cast<double>(total), scale));
  }
}

TEST_CASE("an exact sum's least term breaks a tie, and its infinities are those of adding") {
  using Limits = std::numeric_limits<double>;
  ExactSum sum;
  sum.add(0x1p53);
  sum.add(1);
  CHECK(sum.value() == 0x1p53);
  sum.add(Limits::denorm_min());
  CHECK(sum.value() == 0x1p53 + 2);
  sum.add(Limits::max());
  sum.add(Limits::max());
  CHECK(sum.value() == Limits::infinity());
  sum.add(-Limits::infinity());
  CHECK(sum.value() == -Limits::infinity());
  sum.add(Limits::infinity());
  CHECK(std::isnan(sum.value()));
}

}  // namespace
}  // namespace fabula::economy
