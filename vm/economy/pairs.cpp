#include "vm/economy/pairs.hpp"

#include <cmath>
#include <limits>
#include <tuple>

#include "vm/economy/operands.hpp"

namespace fabula::economy {
namespace {

/// Finite, so that nothing at an infinite place is ever within it.
double squared(double radius) { return std::min(radius * radius, std::numeric_limits<double>::max()); }

u8 mirrored(u8 accepts) {
  return (accepts & (kEqual | kUnordered)) | ((accepts & kLess) != 0 ? kGreater : 0) |
         ((accepts & kGreater) != 0 ? kLess : 0);
}

}  // namespace

Pairs::Pairs(Context& context, const Pairing& pairing, u32 onlySource) : context_(&context), pairing_(&pairing) {
  Scratch& scratch = context.scratch;
  const std::span<u8> flags = scratch.filled<u8>(context.count(pairing.source), onlySource == kNone);
  if (onlySource != kNone) flags[onlySource] = 1;
  narrow(context, pairing.source, pairing.ofSource, flags);
  if (pairing.onlySelf) narrow(context, pairing.source, pairing.ofPair, flags);
  if (pairing.radius) limitReach(flags);
  const Slot* limits = join_.probes.limits;
  join_.probes = join_.items = makeSide(pairing.source, pairing.sourcePosition, flags);
  join_.probes.limits = limits;
  if (pairing.onlySelf) return;
  if (pairing.source != pairing.target || join_.probes.rows.size() < flags.size()) {
    const Side targets =
        makeSide(pairing.target, pairing.targetPosition, scratch.filled<u8>(context.count(pairing.target), 1));
    if (pairing.source != pairing.target || targets.rows.size() > join_.probes.rows.size()) join_.items = targets;
  }

  const std::vector<Comparison>& comparisons = pairing.ofPair.comparisons;
  join_.probes.keys = scratch.take<const Slot*>(comparisons.size());
  join_.items.keys = scratch.take<const Slot*>(comparisons.size());
  for (std::size_t i = 0; i < comparisons.size(); ++i) {
    std::tie(join_.probes.keys[i], join_.items.keys[i]) = makeKeys(context, pairing, comparisons[i]);
  }
  join_.terms = pairing.ofPair.terms;
  join_.equalities = pairing.equalities;
  join_.required = pairing.required;
  join_.skipsSelf = pairing.skipsSelf && selfMayMatch();
}

Side Pairs::makeSide(ReaTypeId type, u32 position, std::span<u8> flags) const {
  const std::span<u32> rows = context_->scratch.take<u32>(flags.size());
  Side side{.tableSize = static_cast<u32>(flags.size())};
  if (pairing_->radius) {
    side.x = context_->column(type, position);
    side.y = context_->column(type, position + 1);
  }
  u32 count = 0;
  for (u32 row = 0; row < flags.size(); ++row) {
    const bool placed = side.x == nullptr || (std::isfinite(asReal(side.x[row])) && std::isfinite(asReal(side.y[row])));
    rows[count] = row;
    count += placed ? flags[row] : 0;
  }
  side.rows = rows.first(count);
  return side;
}

void Pairs::limitReach(std::span<u8> flags) {
  Holder none(context_->heap);
  const Values radii(*context_, pairing_->source, *pairing_->radius, context_->scratch, none);
  if (pairing_->radius->isLiteral()) {
    join_.limit = squared(radii.real(0));
    if (!(radii.real(0) >= 0)) std::ranges::fill(flags, 0);
    return;
  }
  const std::span<Slot> limits = context_->scratch.take<Slot>(flags.size());
  double least = std::numeric_limits<double>::max(), most = 0;
  for (u32 row = 0; row < flags.size(); ++row) {
    const double radius = radii.real(row), limit = squared(radius);
    limits[row] = realSlot(limit);
    flags[row] &= radius >= 0;
    if (flags[row] == 0) continue;
    least = std::min(least, limit);
    most = std::max(most, limit);
  }
  join_.limit = most;
  if (least < most) join_.probes.limits = limits.data();
}

// `Owner <> Owner` already keeps an entity from itself, which saves a test for every pair.
bool Pairs::selfMayMatch() const {
  for (u32 i = join_.equalities; i < join_.required; ++i) {
    const Comparison& comparison = pairing_->ofPair.comparisons[i];
    const Slot* key = join_.probes.keys[i];
    if (comparison.left.slot != comparison.right.slot || (comparison.accepts & kEqual) != 0) continue;
    if (comparison.left.kind != TypeKind::Real) return false;
    if (std::none_of(key, key + join_.probes.tableSize, [](Slot value) { return std::isnan(asReal(value)); }))
      return false;
  }
  return true;
}

void Pairs::run(const Join& join, const Query& query) const {
  if (!pairing_->onlySelf) return runJoin(*context_, join, query);
  for (const Measure& measure : query.measures) {
    std::fill_n(measure.totals, join.probes.tableSize, 0);
    for (const u32 row : join.probes.rows) {
      measure.totals[row] = measure.values != nullptr ? realSlot(0 + asReal(measure.values[row])) : realSlot(1);
    }
  }
  if (query.listing.rows == nullptr) return;
  for (const u32 row : join.probes.rows) query.listing.rows[query.listing.cursors[row]++] = row;
}

void Pairs::gather(std::span<const Measure> measures) const {
  const Scratch::Scope scope(context_->scratch);
  Join reversed = join_;
  std::swap(reversed.probes, reversed.items);
  const std::span<Term> terms = context_->scratch.take<Term>(join_.terms.size());
  std::ranges::transform(join_.terms, terms.begin(), [](Term term) {
    return Term{term.kind, mirrored(term.accepts), term.index};
  });
  reversed.terms = terms;
  run(reversed, {.measures = measures});
}

void Pairs::count(Slot* totals) const {
  const Measure measure{.totals = totals};
  run(join_, {.measures = {&measure, 1}});
}

void Pairs::list(Listing listing) const { run(join_, {.listing = listing}); }

}  // namespace fabula::economy
