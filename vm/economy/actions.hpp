#pragma once

#include "vm/economy/context.hpp"

namespace fabula::economy {

/// What the frame's transfers will do to one column. Each part is null until something needs it.
struct ColumnChange {
  Slot* added = nullptr;  ///< Reals.
  Slot* set = nullptr;    ///< Strings and lists here aren't counted yet.
  u64* setBy = nullptr;   ///< Zero where nothing sets it; else the serial of the last source, or 1 for a sum.
};

/// All that the frame's actions have worked out, in the context's `pending`.
struct Changes {
  explicit Changes(Context& context)
      : columns(context.pending.filled<ColumnChange>(context.plan.columns)),
        reached(context.pending.filled<u8*>(context.plan.triggers.size())),
        held(context.heap) {}

  std::span<ColumnChange> columns;
  std::span<u8*> reached;  ///< For each trigger, a flag for each row, or null if it reached none.
  Holder held;
};

void workOutTransfers(Context& context, const Binding& binding, double seconds, Changes& changes);

/// Each entity's new list, which `changes` holds.
std::span<Slot> workOutLists(Context& context, const ListFill& fill, Changes& changes);

/// An int times a transfer's whole factor. Fails on overflow.
i64 scaledInt(const Context& context, const Transfer& transfer, Slot value);

}  // namespace fabula::economy
