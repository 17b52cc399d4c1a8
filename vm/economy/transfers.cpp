// Every transfer becomes a few measures of one join, in which each target gathers from its sources.
#include <fmt/core.h>

#include "vm/economy/actions.hpp"
#include "vm/economy/operands.hpp"
#include "vm/economy/pairs.hpp"
#include "vm/support/intrinsics.hpp"

namespace fabula::economy {
namespace {

using Kind = ReaTransfer::Kind;

/// Ints are summed in pieces so small that reals add them exactly, in any order.
constexpr u32 kPieces = 3, kPieceBits = 22;

[[noreturn]] void overflow(const Context& context, const Transfer& transfer) {
  throw ScriptError(
      fmt::format("int overflow in the transfer at {}", describe(context.plan.module, transfer.location)));
}

/// What one pairing's sources give to its targets.
class Giving {
 public:
  Giving(Context& context, const Pairing& pairing, const Slot* shares, Changes& changes)
      : context_(context),
        pairing_(pairing),
        shares_(shares),
        changes_(changes),
        sources_(context.count(pairing.source)),
        targets_(context.count(pairing.target)),
        measures_(context.scratch.take<Measure>(kPieces * pairing.transfers.size() + 1)) {}

  void give(const Pairs& pairs, double seconds) {
    const std::span<const Measure*> firsts = context_.scratch.take<const Measure*>(pairing_.transfers.size());
    for (std::size_t i = 0; i < firsts.size(); ++i) {
      firsts[i] = measures_.data() + measureCount_;
      measureAmounts(pairing_.transfers[i]);
    }
    measureReach();
    if (measureCount_ == 0) return;
    pairs.gather(measures_.first(measureCount_));
    for (std::size_t i = 0; i < firsts.size(); ++i) {
      const Transfer& transfer = pairing_.transfers[i];
      if (transfer.kind != Kind::Set) {
        add(transfer, firsts[i]->totals, transfer.kind == Kind::Add ? seconds : -seconds);
      } else {
        set(transfer, firsts[i]);
      }
    }
    if (pairing_.marks == kNone) return;
    u8*& marks = changes_.reached[pairing_.marks];
    if (marks == nullptr) marks = context_.pending.filled<u8>(targets_).data();
    for (u32 row = 0; row < targets_; ++row) marks[row] |= reach_[row] != 0;
  }

 private:
  const Slot* measure(const Slot* values, bool greatest = false) {
    measures_[measureCount_] = {values, greatest, context_.scratch.take<Slot>(targets_).data()};
    return measures_[measureCount_++].totals;
  }

  template <class Amount>
  const Slot* perSource(Amount amount) {
    const std::span<Slot> column = context_.scratch.take<Slot>(sources_);
    for (u32 row = 0; row < sources_; ++row) column[row] = amount(row);
    return column.data();
  }

  void measureAmounts(const Transfer& transfer) {
    if (!transfer.sums) return;
    const auto share = [&](u32 row) { return transfer.draws ? std::max(asReal(shares_[row]), 1.0) : 1; };
    if (transfer.type == kReal) {
      const Slot* whole = realColumn(context_, pairing_.source, transfer.amount, transfer.factor);
      measure(transfer.draws ? perSource([&](u32 row) { return realSlot(asReal(whole[row]) / share(row)); }) : whole);
      return;
    }
    // The factor is applied to each target's sum, unless it has to come before a share is rounded.
    const Values amounts(context_, pairing_.source, transfer.amount, context_.pending, changes_.held);
    const Slot* ints = perSource([&](u32 row) {
      if (!transfer.draws || shares_[row] == 0) return amounts[row];
      return intSlot(scaledInt(context_, transfer, amounts[row]) / static_cast<i64>(share(row)));
    });
    for (u32 piece = 0; piece < kPieces; ++piece) {
      const i64 mask = piece + 1 < kPieces ? (1 << kPieceBits) - 1 : -1;
      measure(perSource(
          [&](u32 row) { return realSlot(static_cast<double>(asInt(ints[row]) >> piece * kPieceBits & mask)); }));
    }
  }

  /// Finds each target's last source + 1 where a transfer needs it, or else just whether there is one.
  void measureReach() {
    const auto sets = [](const Transfer& transfer) { return transfer.kind == Kind::Set; };
    if (!std::ranges::all_of(pairing_.transfers, &Transfer::sums)) {
      reach_ = measure(perSource([](u32 row) { return realSlot(row + 1); }), true);
    } else if (pairing_.marks != kNone || std::ranges::any_of(pairing_.transfers, sets)) {
      reach_ = measure(nullptr);
    }
  }

  ColumnChange& changeOf(const Transfer& transfer) {
    return changes_.columns[context_.plan.layouts[pairing_.target].firstColumn + transfer.slot];
  }

  void add(const Transfer& transfer, const Slot* totals, double scale) {
    Slot*& added = changeOf(transfer).added;
    if (added == nullptr) added = context_.pending.filled<Slot>(targets_).data();
    Slot* sums = added;
    for (u32 row = 0, end = targets_; row < end; ++row)
      sums[row] = realSlot(asReal(sums[row]) + asReal(totals[row]) * scale);
  }

  Slot sumInts(const Transfer& transfer, const Measure* pieces, u32 row, Slot sofar) const {
    i64 carry = 0, low = 0;
    for (u32 piece = 0; piece + 1 < kPieces; ++piece) {
      carry += static_cast<i64>(asReal(pieces[piece].totals[row]));
      low |= (carry & ((1 << kPieceBits) - 1)) << piece * kPieceBits;
      carry >>= kPieceBits;
    }
    i64 total = carry + static_cast<i64>(asReal(pieces[kPieces - 1].totals[row]));
    if (!multiplyInts(total, i64{1} << (kPieces - 1) * kPieceBits, total)) overflow(context_, transfer);
    total = transfer.draws ? total | low : scaledInt(context_, transfer, intSlot(total | low));
    if (!addInts(total, asInt(sofar), total)) overflow(context_, transfer);
    return intSlot(total);
  }

  void set(const Transfer& transfer, const Measure* sums) {
    ColumnChange& change = changeOf(transfer);
    if (change.set == nullptr) {
      change.set = context_.pending.filled<Slot>(targets_).data();
      change.setBy = context_.pending.filled<u64>(targets_).data();
    }
    const Values amounts(context_, pairing_.source, transfer.amount, context_.pending, changes_.held);
    const Column& serials = context_.state.tables[pairing_.source].serials;
    for (u32 row = 0; row < targets_; ++row) {
      if (reach_[row] == 0) continue;
      Slot& value = change.set[row];
      if (transfer.sums) {
        value = transfer.type == kReal ? realSlot(asReal(value) + asReal(sums->totals[row]))
                                       : sumInts(transfer, sums, row, value);
        change.setBy[row] = 1;
      } else if (const u32 source = static_cast<u32>(asReal(reach_[row])) - 1; serials[source] >= change.setBy[row]) {
        value = transfer.type == kReal ? realSlot(amounts.real(source) * transfer.factor) : amounts[source];
        change.setBy[row] = serials[source];
      }
    }
  }

  Context& context_;
  const Pairing& pairing_;
  const Slot* shares_;
  Changes& changes_;
  u32 sources_, targets_;
  std::span<Measure> measures_;
  std::size_t measureCount_ = 0;
  const Slot* reach_ = nullptr;
};

/// How many targets each source has, of all types.
const Slot* countTargets(Context& context, ReaTypeId source, std::span<const Pairs> pairings) {
  const std::span<Slot> totals = context.scratch.filled<Slot>(context.count(source));
  const Scratch::Scope scope(context.scratch);
  const std::span<Slot> counts = context.scratch.take<Slot>(totals.size());
  for (const Pairs& pairs : pairings) {
    pairs.count(counts.data());
    for (u32 row = 0; row < totals.size(); ++row) totals[row] = realSlot(asReal(totals[row]) + asReal(counts[row]));
  }
  return totals.data();
}

void draw(Context& context, ReaTypeId source, const Transfer& transfer, const Slot* shares, double seconds,
          Changes& changes) {
  const u32 count = context.count(source);
  Slot*& added = changes.columns[context.plan.layouts[source].firstColumn + transfer.amount.slot].added;
  if (added == nullptr) added = context.pending.filled<Slot>(count).data();
  const Slot* amounts = context.column(source, transfer.amount.slot);
  const double scale = transfer.kind == Kind::Add ? -seconds : seconds;
  for (u32 row = 0; row < count; ++row) {
    if (shares[row] != 0) added[row] = realSlot(asReal(added[row]) + asReal(amounts[row]) * transfer.factor * scale);
  }
}

}  // namespace

i64 scaledInt(const Context& context, const Transfer& transfer, Slot value) {
  i64 scaled = 0;
  if (!multiplyInts(asInt(value), static_cast<i64>(transfer.factor), scaled)) overflow(context, transfer);
  return scaled;
}

void workOutTransfers(Context& context, const Binding& binding, double seconds, Changes& changes) {
  const auto idle = [](const Pairing& pairing) { return pairing.transfers.empty() && pairing.marks == kNone; };
  if (context.count(binding.source) == 0 || std::ranges::all_of(binding.pairings, idle)) return;
  const Scratch::Scope scope(context.scratch);
  const std::span<Pairs> pairs = context.scratch.take<Pairs>(binding.pairings.size());
  for (std::size_t i = 0; i < pairs.size(); ++i) std::construct_at(&pairs[i], context, binding.pairings[i]);
  const Slot* shares = binding.shares ? countTargets(context, binding.source, pairs) : nullptr;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const Scratch::Scope inner(context.scratch);
    Giving(context, binding.pairings[i], shares, changes).give(pairs[i], seconds);
  }
  for (const Transfer& transfer : binding.pairings[0].transfers) {
    if (transfer.draws && transfer.kind != Kind::Set) draw(context, binding.source, transfer, shares, seconds, changes);
  }
}

}  // namespace fabula::economy
