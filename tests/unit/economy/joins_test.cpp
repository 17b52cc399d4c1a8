// Small worlds seldom need a tree, so here the trees are also given joins directly.
#include <doctest/doctest.h>

#include <cmath>
#include <numeric>

#include "vm/economy/kernels.hpp"
#include "worlds.hpp"

namespace fabula::economy {
namespace {

using testing::Dice;

struct Crowd {
  Crowd(Dice& dice, u32 size, u32 shape, double side) : rows(size) {
    std::iota(rows.begin(), rows.end(), 0);
    const u32 teams = dice.pick({2U, 5U, size}), wideOdds = dice.pick({4U, 20U});
    for (u32 row = 0; row < size; ++row) {
      const Point place = testing::randomPlace(dice, shape, side);
      x.push_back(realSlot(place.x + (dice.oneIn(30) ? 1e12 : 0)));
      y.push_back(realSlot(place.y));
      limits.push_back(realSlot(dice.oneIn(wideOdds) ? 1e4 : dice.pick({0.0, 25.0, 169.0, 169.0})));
      team.push_back(realSlot(dice.oneIn(40) ? NAN : dice.below(teams)));
      weights.push_back(realSlot(dice.between(0, 1)));
    }
  }

  Side side(bool ownLimits) {
    return {rows, static_cast<u32>(rows.size()), x.data(), y.data(), ownLimits ? limits.data() : nullptr, {&key, 1}};
  }

  std::vector<u32> rows;
  Column x, y, limits, team, weights;
  const Slot* key = nullptr;
};

bool matches(const Join& join, u32 probe, u32 item) {
  const double dx = asReal(join.probes.x[probe]) - asReal(join.items.x[item]);
  const double dy = asReal(join.probes.y[probe]) - asReal(join.items.y[item]);
  const Slot limit = join.probes.limits  ? join.probes.limits[probe]
                     : join.items.limits ? join.items.limits[item]
                                         : realSlot(join.limit);
  const double a = asReal(join.probes.keys[0][probe]), b = asReal(join.items.keys[0][item]);
  const u8 outcome = a < b ? kLess : a == b ? kEqual : a > b ? kGreater : kUnordered;
  return dx * dx + dy * dy <= asReal(limit) && (outcome & join.terms[0].accepts) != 0 &&
         !(join.skipsSelf && probe == item);
}

class Trial {
 public:
  Trial(u64 seed, u32 size, double side)
      : dice_(seed), shape_(dice_.below(6)), items_(dice_, size, shape_, side), others_(dice_, size / 2, shape_, side) {
    const bool alike = dice_.oneIn(2);
    Crowd& probes = alike ? items_ : others_;
    items_.key = items_.team.data();
    others_.key = others_.team.data();
    const u32 limited = dice_.below(4);
    term_.accepts = dice_.pick<u8>({kEqual, kDiffers, kDiffers, kLess, kGreater | kEqual, kLess | kUnordered});
    join = {probes.side(limited == 0),
            items_.side(limited == 1),
            limited < 2 ? 1e4 : dice_.pick({25.0, 169.0, 1600.0}),
            {&term_, 1},
            term_.accepts == kEqual,
            1,
            alike && dice_.oneIn(2)};
  }

  /// Each probe's sum of weights, by the plan that is chosen for it, or else by trees.
  Column run(bool chosen, const Kernels& kernels, u32 threads, Listing listing = {}) {
    const Module module;
    const EconomyPlan plan(module);
    EconomyState state;
    Heap heap;
    Context context{plan.parts(), state, heap, &kernels};
    context.workers.setLimit(threads);
    Column totals(join.probes.tableSize);
    const Measure measure{.values = items_.weights.data(), .totals = totals.data()};
    const Query query{{&measure, 1}, listing};
    (chosen ? runJoin : joinOnTrees)(context, join, query);
    return totals;
  }

  double weight(u32 item) const { return asReal(items_.weights[item]); }

  Join join;

 private:
  Dice dice_;
  u32 shape_;
  Crowd items_, others_;
  Term term_;
};

TEST_CASE("the grid and the trees find the pairs that nested loops find") {
  for (u64 seed = 0; seed < testing::games(120); ++seed) {
    CAPTURE(seed);
    Trial trial(seed, 280, 30);
    std::vector<u32> wanted, starts;
    std::vector<double> sums;
    for (const u32 probe : trial.join.probes.rows) {
      starts.push_back(static_cast<u32>(wanted.size()));
      sums.push_back(0);
      for (const u32 item : trial.join.items.rows) {
        if (!matches(trial.join, probe, item)) continue;
        wanted.push_back(item);
        sums.back() += trial.weight(item);
      }
    }
    const bool chosen = seed % 2 == 0;
    const auto near = [](Slot got, double sum) { return std::abs(asReal(got) - sum) < 1e-9; };
    CHECK(std::ranges::equal(trial.run(chosen, portableKernels(), 1), sums, near));
    std::vector<u32> found(wanted.size()), cursors = starts;
    if (found.empty()) continue;
    trial.run(chosen, portableKernels(), 1, {cursors.data(), found.data()});
    for (std::size_t i = 0; i < starts.size(); ++i) std::sort(found.begin() + starts[i], found.begin() + cursors[i]);
    CHECK(found == wanted);
  }
}

TEST_CASE("a join's totals have the same bits with any threads and vector instructions") {
  const Kernels& widest = avx2Kernels() != nullptr ? *avx2Kernels() : portableKernels();
  for (u64 seed = 0; seed < testing::games(10); ++seed) {
    CAPTURE(seed);
    Trial trial(seed, 7000, 200);
    CHECK(trial.run(seed % 2 == 0, portableKernels(), 1) == trial.run(seed % 2 == 0, widest, 3));
  }
}

}  // namespace
}  // namespace fabula::economy
