#include "vm/economy/scanner.hpp"

namespace fabula::economy {
namespace {

std::size_t depthOf(std::span<const Term> terms) {
  std::size_t depth = 0, deepest = 0;
  for (const Term& term : terms) deepest = std::max(deepest, term.kind == Term::Kind::Compare ? ++depth : --depth);
  return deepest;
}

}  // namespace

Scanner::Scanner(Context& context, const Join& join, const Query& query, std::span<const u32> probeOrder,
                 std::span<const u32> itemOrder, u32 threads)
    : context_(context),
      query_(query),
      copies_(context.scratch.take<Copy>(2 * join.keyCount() + 6 + query.measures.size())) {
  Scratch& scratch = context.scratch;
  scan_ = {.probes = lineUp(join.probes, probeOrder, join.skipsSelf),
           .items = lineUp(join.items, itemOrder, join.skipsSelf),
           .limit = join.limit,
           .terms = join.terms,
           .listing = query.listing,
           .equalities = join.equalities};
  const std::span<Measure> measures = scratch.take<Measure>(query.measures.size());
  for (std::size_t i = 0; i < measures.size(); ++i) {
    const Measure& asked = query.measures[i];
    measures[i] = {asked.values != nullptr ? lineUp(asked.values, itemOrder)
                                           : scratch.filled(itemOrder.size(), realSlot(1)).data(),
                   asked.greatest, scratch.filled<Slot>(probeOrder.size()).data()};
  }
  scan_.measures = measures;
  if (join.skipsSelf) addSelfKey(join);
  scan_.fused = join.isSpatial() && join.onlyEqualsAndDiffers() && join.equalities <= 1 &&
                scan_.items.keys.size() - join.equalities <= 2 && query.listing.rows == nullptr &&
                measures.size() <= 2 && std::ranges::none_of(measures, &Measure::greatest);
  stride_ = (depthOf(scan_.terms) + 1) * kLanes * kItemsAtOnce;
  verdicts_ = scratch.take<Slot>(stride_ * threads).data();

  const u32 copiers = context.workers.worth(copyCount_ * std::max(probeOrder.size(), itemOrder.size()));
  context.workers.run(copiers, static_cast<u32>(copyCount_), [&](u32 index, u32) {
    const Copy copy = copies_[index];
#pragma GCC unroll 4
    for (std::size_t i = 0; i < copy.order.size(); ++i) copy.to[i] = copy.from[copy.order[i]];
    std::fill_n(copy.to + copy.order.size(), kLanes, 0);
  });
}

const Slot* Scanner::lineUp(const Slot* column, std::span<const u32> order) {
  if (column == nullptr) return nullptr;
  for (const Copy& copy : copies_.first(copyCount_)) {
    if (copy.from == column && copy.order.data() == order.data()) return copy.to;
  }
  copies_[copyCount_] = {column, context_.scratch.take<Slot>(order.size() + kLanes).data(), order};
  return copies_[copyCount_++].to;
}

Lineup Scanner::lineUp(const Side& side, std::span<const u32> order, bool skipsSelf) {
  const Lineup lineup{order, lineUp(side.x, order), lineUp(side.y, order), lineUp(side.limits, order),
                      context_.scratch.take<const Slot*>(side.keys.size() + skipsSelf)};
  for (std::size_t i = 0; i < side.keys.size(); ++i) lineup.keys[i] = lineUp(side.keys[i], order);
  return lineup;
}

void Scanner::addSelfKey(const Join& join) {
  Scratch& scratch = context_.scratch;
  const std::span<const u32> itemRows = scan_.items.rows, probeRows = scan_.probes.rows;
  const std::span<Slot> places = scratch.take<Slot>(itemRows.size() + kLanes);
  for (u32 i = 0; i < places.size(); ++i) places[i] = realSlot(i);
  scan_.probes.keys.back() = scan_.items.keys.back() = places.data();
  if (probeRows.data() != itemRows.data()) {
    const std::span<Slot> byRow = scratch.filled(join.items.tableSize, realSlot(-1));
    for (u32 i = 0; i < itemRows.size(); ++i) byRow[itemRows[i]] = places[i];
    const std::span<Slot> own = scratch.filled<Slot>(probeRows.size() + kLanes);
    for (u32 i = 0; i < probeRows.size(); ++i) own[i] = byRow[probeRows[i]];
    scan_.probes.keys.back() = own.data();
  }
  const std::span<Term> terms = scratch.filled(join.terms.size() + (join.terms.empty() ? 1 : 2), Term{Term::Kind::And});
  std::ranges::copy(join.terms, terms.begin());
  terms[join.terms.size()] = {.accepts = kDiffers, .index = static_cast<u32>(join.keyCount())};
  scan_.terms = terms;
}

void Scanner::finish() const {
  const std::span<const u32> rows = scan_.probes.rows;
  for (std::size_t m = 0; m < scan_.measures.size(); ++m) {
    const Slot* totals = scan_.measures[m].totals;
    Slot* byRow = query_.measures[m].totals;
    for (std::size_t i = 0; i < rows.size(); ++i) byRow[rows[i]] = totals[i];
  }
}

}  // namespace fabula::economy
