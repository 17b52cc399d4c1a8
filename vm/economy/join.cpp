#include "vm/economy/join.hpp"

#include "vm/economy/scanner.hpp"

namespace fabula::economy {
namespace {

/// So few items are quicker to test than to look up.
constexpr std::size_t kFewItems = 32;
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

}  // namespace

bool Join::onlyEqualsAndDiffers() const {
  return required == keyCount() && std::ranges::all_of(terms, [](const Term& term) {
           return term.kind == Term::Kind::And || term.accepts == kEqual || term.accepts == kDiffers;
         });
}

void runJoin(Context& context, const Join& join, const Query& query) {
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
  } else if (!join.isSpatial() || !joinOnGrid(context, join, query)) {
    joinOnTrees(context, join, query);
  }
}

}  // namespace fabula::economy
