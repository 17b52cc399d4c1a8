#include "vm/support/intrinsics.hpp"

#include <doctest/doctest.h>

namespace fabula {
namespace {

TEST_CASE("the arithmetic for compilers without built-ins agrees with 128 bits") {
  __extension__ using Exact = __int128;
  __extension__ using Product = unsigned __int128;
  std::vector<i64> edges{3037000499, 3037000500, 0x5555555555555555};
  for (int bit = 0; bit < 64; ++bit) {
    for (const u64 near : {(u64{1} << bit) - 1, u64{1} << bit, (u64{1} << bit) + 1})
      edges.insert(edges.end(), {static_cast<i64>(near), static_cast<i64>(0 - near)});
  }
  int wrong = 0;
  for (const i64 left : edges) {
    for (const i64 right : edges) {
      const auto judge = [&](auto operation, Exact exact) {
        i64 result = 0;
        const bool fits = operation(left, right, result);
        wrong += result != static_cast<i64>(exact) || fits != (result == exact);
      };
      judge(standard::addInts, Exact{left} + right);
      judge(standard::subtractInts, Exact{left} - right);
      judge(standard::multiplyInts, Exact{left} * right);
      wrong += standard::highProduct(left, right) != Product{static_cast<u64>(left)} * static_cast<u64>(right) >> 64;
    }
  }
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace fabula
