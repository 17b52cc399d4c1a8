#include "vm/economy/join.hpp"

#include <array>

#include "vm/economy/scanner.hpp"

namespace fabula::economy {
namespace {

/// So few items are quicker to test than to look up.
constexpr std::size_t kFewItems = 32;
constexpr u32 kMostSplits = 3;
constexpr u32 kProbesPerTask = 1024;

void scanAll(Context& context, const Join& join, const Query& query) {
  const auto probes = static_cast<u32>(join.probes.rows.size());
  const Run items{0, static_cast<u32>(join.items.rows.size())};
  const u32 threads = context.workers.worth(u64{probes} * items.end / 2);
  const Scanner scanner(context, join, query, join.probes.rows, join.items.rows, threads);
  context.workers.run(threads, (probes + kProbesPerTask - 1) / kProbesPerTask, [&](u32 task, u32 worker) {
    scanner.scan({task * kProbesPerTask, std::min(probes, (task + 1) * kProbesPerTask)}, {&items, 1}, worker);
  });
  scanner.finish();
}

/// A squared radius that only a few entities pass, if some pass it by far. One grid would have to suit the widest.
std::optional<double> usualLimit(const Join& join, const Side& side) {
  constexpr std::size_t kSamples = 64;
  if (side.limits == nullptr || side.rows.size() < 4 * kSamples) return std::nullopt;
  std::array<double, kSamples> samples{};
  for (std::size_t i = 0; i < kSamples; ++i)
    samples[i] = asReal(side.limits[side.rows[i * side.rows.size() / kSamples]]);
  double* const upper = samples.data() + kSamples * 7 / 8;
  std::nth_element(samples.data(), upper, samples.data() + kSamples);
  return join.limit > 4 * *upper ? std::optional(2 * *upper) : std::nullopt;
}

void choosePlan(Context& context, const Join& join, const Query& query, u32 splitsLeft);

/// Joins those whose squared radius is at most `usual`, then the others, and folds the two results.
void joinInTwoClasses(Context& context, const Join& join, const Query& query, double usual, u32 splitsLeft) {
  Scratch& scratch = context.scratch;
  const std::span<Measure> ofWide = scratch.take<Measure>(query.measures.size());
  std::ranges::copy(query.measures, ofWide.begin());
  for (Measure& measure : ofWide) measure.totals = scratch.take<Slot>(join.probes.tableSize).data();
  for (const bool wide : {false, true}) {
    Join part = join;
    Side& side = join.probes.limits != nullptr ? part.probes : part.items;
    const std::span<u32> rows = scratch.take<u32>(side.rows.size());
    std::size_t count = 0;
    part.limit = 0;
    for (const u32 row : side.rows) {
      if ((asReal(side.limits[row]) > usual) != wide) continue;
      rows[count++] = row;
      part.limit = std::max(part.limit, asReal(side.limits[row]));
    }
    side.rows = rows.first(count);
    choosePlan(context, part, wide ? Query{ofWide, query.listing} : query, splitsLeft);
  }
  for (std::size_t m = 0; m < ofWide.size(); ++m) {
    const Measure measure = query.measures[m];
    for (const u32 row : join.probes.rows) {
      measure.totals[row] = realSlot(measure.fold(asReal(measure.totals[row]), asReal(ofWide[m].totals[row])));
    }
  }
}

void choosePlan(Context& context, const Join& join, const Query& query, u32 splitsLeft) {
  const Scratch::Scope scope(context.scratch);
  const std::size_t probes = join.probes.rows.size(), items = join.items.rows.size();
  if (items == 0 || probes < join.probes.tableSize) {
    for (const Measure& measure : query.measures) std::fill_n(measure.totals, join.probes.tableSize, 0);
  }
  if (items == 0 || probes == 0) return;
  if (!join.isSpatial() && query.listing.rows == nullptr && join.onlyEqualsAndDiffers() &&
      join.keyCount() - join.equalities + join.skipsSelf <= 1) {
    joinByGroups(context, join, query);
  } else if (items <= kFewItems || probes <= kLanes) {
    scanAll(context, join, query);
  } else if (const auto usual = usualLimit(join, join.probes.limits != nullptr ? join.probes : join.items);
             usual && splitsLeft > 0) {
    joinInTwoClasses(context, join, query, *usual, splitsLeft - 1);
  } else if (!join.isSpatial() || !joinOnGrid(context, join, query)) {
    joinOnTrees(context, join, query);
  }
}

}  // namespace

bool Join::onlyEqualsAndDiffers() const {
  return required == keyCount() && std::ranges::all_of(terms, [](const Term& term) {
           return term.kind == Term::Kind::And || term.accepts == kEqual || term.accepts == kDiffers;
         });
}

void runJoin(Context& context, const Join& join, const Query& query) { choosePlan(context, join, query, kMostSplits); }

}  // namespace fabula::economy
