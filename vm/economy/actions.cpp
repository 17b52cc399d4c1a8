// The second and third parts of a frame: all transfers and inserts are worked out, then land; then the thresholds.
#include "vm/economy/actions.hpp"

#include "vm/economy/frame.hpp"
#include "vm/economy/operands.hpp"

namespace fabula::economy {
namespace {

using Kind = ReaTransfer::Kind;

template <class Visit>
void eachChange(Context& context, const Changes& changes, Visit visit) {
  for (const ReaTypeId type : context.state.tables.ids()) {
    const Layout& layout = context.plan.layouts[type];
    for (u32 slot = 0; slot < layout.slots.size(); ++slot) {
      const ColumnChange& change = changes.columns[layout.firstColumn + slot];
      if (change.set == nullptr && change.added == nullptr) continue;
      visit(std::span<Slot>(context.state.tables[type].columns[slot]), context.heap.isCounted(layout.slots[slot]),
            change);
    }
  }
}

void land(Context& context, const Changes& changes) {
  // One column's new strings may be another's old ones.
  eachChange(context, changes, [&](std::span<Slot> column, bool counted, ColumnChange change) {
    for (std::size_t row = 0; counted && row < column.size(); ++row) context.heap.retain(change.set[row]);
  });
  eachChange(context, changes, [&](std::span<Slot> column, bool counted, ColumnChange change) {
    for (std::size_t row = 0; change.set != nullptr && row < column.size(); ++row) {
      if (change.setBy[row] == 0) continue;
      if (counted) context.heap.release(column[row]);
      column[row] = change.set[row];
    }
    for (std::size_t row = 0; change.added != nullptr && row < column.size(); ++row) {
      column[row] = realSlot(asReal(column[row]) + asReal(change.added[row]));
    }
  });
}

std::span<const u32> rowsThatHold(Context& context, const Trigger& trigger, const u8* reached) {
  const u32 size = trigger.everyone || reached != nullptr ? context.count(trigger.type) : 0;
  const std::span<u32> rows = context.pending.take<u32>(size);
  if (size == 0) return rows;
  const Scratch::Scope scope(context.scratch);
  const std::span<u8> flags = context.scratch.filled<u8>(size, 1);
  if (!trigger.everyone) std::copy_n(reached, size, flags.begin());
  narrow(context, trigger.type, trigger.condition, flags);
  u32 count = 0;
  for (u32 row = 0; row < size; ++row) {
    rows[count] = row;
    count += flags[row];
  }
  return rows.first(count);
}

void runOutput(Context& context, ReaTypeId type, const Transfer& output, std::span<const u32> rows, double seconds,
               Holder& texts) {
  std::vector<Column>& columns = context.state.tables[type].columns;
  const Values amounts(context, type, output.amount, context.pending, texts);
  for (const u32 row : rows) {
    Slot& field = columns[output.slot][row];
    if (output.type == kInt) {
      field = intSlot(scaledInt(context, output, amounts[row]));
    } else if (output.type != kReal) {
      context.heap.assign(field, amounts[row], output.type);
    } else if (output.kind == Kind::Set) {
      field = realSlot(amounts.real(row) * output.factor);
    } else if (!output.draws || output.amount.slot != output.slot) {
      const double amount = amounts.real(row) * output.factor * (output.kind == Kind::Add ? seconds : -seconds);
      field = realSlot(asReal(field) + amount);
      if (output.draws) columns[output.amount.slot][row] = realSlot(amounts.real(row) - amount);
    }
  }
}

}  // namespace

void runActions(Context& context, double seconds, FrameMeter* meter) {
  const auto turnTo = [meter](ReaActionId action) {
    if (meter != nullptr) meter->turnToAction(action);
  };
  const EconomyPlan::Parts& plan = context.plan;
  if (plan.bindings.empty()) return;
  const Scratch::Scope scope(context.pending);
  Changes changes(context);
  for (const Binding& binding : plan.bindings) {
    turnTo(binding.action);
    workOutTransfers(context, binding, seconds, changes);
  }
  const auto lists = context.pending.take<std::span<Slot>>(plan.lists.size());
  for (std::size_t i = 0; i < lists.size(); ++i) {
    turnTo(plan.bindings[plan.lists[i].feeds.front().binding].action);
    lists[i] = workOutLists(context, plan.lists[i], changes);
  }

  turnTo({});
  land(context, changes);
  for (std::size_t i = 0; i < lists.size(); ++i) {
    std::ranges::swap_ranges(lists[i], context.state.tables[plan.lists[i].type].columns[plan.lists[i].slot]);
  }

  const auto holding = context.pending.take<std::span<const u32>>(plan.triggers.size());
  for (std::size_t i = 0; i < holding.size(); ++i) {
    turnTo(plan.triggers[i].action);
    holding[i] = rowsThatHold(context, plan.triggers[i], changes.reached[i]);
  }
  for (std::size_t i = 0; i < holding.size(); ++i) {
    if (holding[i].empty()) continue;
    turnTo(plan.triggers[i].action);
    for (const Transfer& output : plan.triggers[i].outputs) {
      runOutput(context, plan.triggers[i].type, output, holding[i], seconds, changes.held);
    }
  }
  turnTo({});
}

}  // namespace fabula::economy
