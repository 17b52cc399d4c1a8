#include "vm/events/timers.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <random>
#include <set>

namespace fabula {
namespace {

TEST_CASE("timers come out as from a sorted set, however many share an instant and whichever are cancelled") {
  for (const u64 instants : {1, 3, 40, 100'000}) {
    CAPTURE(instants);
    std::mt19937_64 random(instants);
    Timers timers;
    std::set<Timer> sorted;
    for (u64 order = 1; order < 3000; ++order) {
      const bool growing = order % 400 < 200;
      if (sorted.empty() || random() % 10 < (growing ? 7U : 3U)) {
        Timer timer{.due = static_cast<Micros>(random() % instants), .order = order};
        timer.place = timers.add(timer);
        sorted.insert(timer);
      } else {
        const auto gone = std::next(sorted.begin(), random() % 2 == 0 ? 0 : static_cast<i64>(random() % sorted.size()));
        timers.remove(gone->place);
        sorted.erase(gone);
      }
      REQUIRE(timers.empty() == sorted.empty());
      if (!sorted.empty()) REQUIRE(timers.first().place == sorted.begin()->place);
      if (order % 50 == 0) REQUIRE(std::ranges::equal(timers.inOrder(), sorted, {}, &Timer::order, &Timer::order));
    }
  }
}

}  // namespace
}  // namespace fabula
