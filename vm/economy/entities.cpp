#include "vm/economy/entities.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "vm/support/intrinsics.hpp"

namespace fabula::economy {
namespace {

std::string_view nameAt(const Context& context, const HandleEntry& entry) {
  return context.heap.text(context.state.tables[entry.type].names[entry.row]);
}

void enterName(Context& context, Slot entity, std::string_view name) {
  Column& table = context.state.byName;
  std::size_t at = std::hash<std::string_view>{}(name);
  while (table[at & (table.size() - 1)] != 0) ++at;
  table[at & (table.size() - 1)] = entity;
  ++context.state.namesUsed;
}

void rebuildNames(Context& context) {
  EconomyState& state = context.state;
  Column named = std::move(state.byName);
  std::erase_if(named, [&](Slot entity) { return state.find(entity) == nullptr; });
  state.byName.assign(std::bit_ceil(3 * named.size() + 8), 0);
  state.namesUsed = 0;
  for (const Slot entity : named) enterName(context, entity, nameAt(context, *state.find(entity)));
}

/// `gone` is in rising order.
void closeGaps(Column& column, std::span<const u32> gone) {
  Slot* to = column.data() + gone[0];
  for (std::size_t i = 0; i < gone.size(); ++i) {
    const std::size_t end = i + 1 < gone.size() ? gone[i + 1] : column.size();
    to = std::copy(column.data() + gone[i] + 1, column.data() + end, to);
  }
  column.resize(column.size() - gone.size());
}

void dropRows(Context& context, ReaTypeId type) {
  const Scratch::Scope scope(context.scratch);
  EntityTable& table = context.state.tables[type];
  const Layout& layout = context.plan.layouts[type];
  std::span<u32> gone = context.scratch.take<u32>(table.size());
  u32 lost = 0;
  for (u32 row = 0; row < table.size(); ++row) {
    const Slot handle = table.handles[row];
    HandleEntry& entry = context.state.entries[static_cast<u32>(handle) - 1];
    if (entry.generation == handle >> 32) {
      entry.row = row - lost;
    } else {
      gone[lost++] = row;
    }
  }
  if (lost == 0) return;
  gone = gone.first(lost);
  const std::span<Column*> columns = context.scratch.take<Column*>(layout.slots.size() + 3);
  u32 count = 0;
  const auto drop = [&](Column& column, bool counted) {
    for (const u32 row : gone.first(counted ? lost : 0)) context.heap.release(column[row]);
    columns[count++] = &column;
  };
  drop(table.handles, false);
  drop(table.serials, false);
  drop(table.names, true);
  for (std::size_t slot = 0; slot < layout.slots.size(); ++slot) {
    drop(table.columns[slot], context.heap.isCounted(layout.slots[slot]));
  }
  const u32 threads = context.workers.worth(u64{table.size() - gone[0]} * count / 3);
  context.workers.run(threads, count, [&](u32 index, u32) { closeGaps(*columns[index], gone); });
  context.heap.arena().refund(lost * layout.bytes);
}

}  // namespace

Slot createEntity(Context& context, ReaTypeId type) {
  EconomyState& state = context.state;
  EntityTable& table = state.tables[type];
  u32 number = state.firstFree;
  if (number != 0) {
    state.firstFree = state.entries[number - 1].row;
  } else {
    state.entries.emplace_back();
    number = static_cast<u32>(state.entries.size());
  }
  HandleEntry& entry = state.entries[number - 1];
  entry.type = type;
  entry.row = table.size();
  table.handles.push_back(Slot{entry.generation} << 32 | number);
  table.serials.push_back(++state.created);
  table.names.push_back(0);
  for (Column& column : table.columns) column.push_back(0);
  return table.handles.back();
}

void markRemoved(EconomyState& state, Slot entity) {
  if (state.find(entity) == nullptr) return;
  HandleEntry& entry = state.entries[static_cast<u32>(entity) - 1];
  entry = {.generation = entry.generation + 1, .row = state.firstFree};
  // An entry whose generations have run out is never used again, so no old handle comes back to life.
  if (entry.generation != kNone) state.firstFree = static_cast<u32>(entity);
}

void dropRemoved(Context& context, std::span<const u8> typeLostSome) {
  for (const ReaTypeId type : context.state.tables.ids()) {
    if (typeLostSome[type.index] != 0) dropRows(context, type);
  }
  for (const ReaTypeId type : context.state.tables.ids()) {
    const Layout& layout = context.plan.layouts[type];
    for (const u32 slot : layout.references) {
      if (typeLostSome[context.plan.module.types[layout.slots[slot]].of] == 0) continue;
      for (Slot& reference : context.state.tables[type].columns[slot]) reference = context.live(reference);
    }
  }
}

Slot findSerial(const EconomyState& state, u64 serial) {
  for (const EntityTable& table : state.tables) {
    const auto found = std::ranges::lower_bound(table.serials, serial);
    if (found == table.serials.end() || *found != serial) continue;
    const Slot entity = table.handles[found - table.serials.begin()];
    return state.find(entity) != nullptr ? entity : 0;
  }
  return 0;
}

/// `Soldier#7`.
static Slot findNumbered(const Context& context, std::string_view name, ReaTypeId type) {
  const std::size_t mark = name.find('#');
  u64 serial = 0;
  const char* const end = name.data() + name.size();
  if (mark == name.npos || std::from_chars(name.data() + mark + 1, end, serial).ptr != end) return 0;
  const Slot entity = findSerial(context.state, serial);
  const HandleEntry* entry = context.state.find(entity);
  const bool fits = entry != nullptr && (!type || entry->type == type) && nameAt(context, *entry).empty() &&
                    context.plan.module.reaTypes[entry->type].name == name.substr(0, mark);
  return fits ? entity : 0;
}

Slot findNamed(const Context& context, std::string_view name, ReaTypeId type) {
  const Column& table = context.state.byName;
  if (table.empty() || name.empty()) return findNumbered(context, name, type);
  for (std::size_t at = std::hash<std::string_view>{}(name);; ++at) {
    const Slot entity = table[at & (table.size() - 1)];
    if (entity == 0) return findNumbered(context, name, type);
    const HandleEntry* entry = context.state.find(entity);
    if (entry != nullptr && nameAt(context, *entry) == name) return !type || entry->type == type ? entity : 0;
  }
}

void giveName(Context& context, Slot entity, std::string_view name) {
  EconomyState& state = context.state;
  if (2 * std::size_t{state.namesUsed} >= state.byName.size()) rebuildNames(context);
  const HandleEntry& entry = *state.find(entity);
  state.tables[entry.type].names[entry.row] = context.heap.makeString(name);
  enterName(context, entity, name);
}

std::optional<Slot> sumColumn(const Context& context, ReaTypeId type, u32 slot) {
  const Column& column = context.state.tables[type].columns[slot];
  if (context.plan.layouts[type].slots[slot] == kReal) {
    if (column.size() > kSummedInOrder) return realSlot(ExactSum(column).value());
    double total = 0;
    for (const Slot value : column) total += asReal(value);
    return realSlot(total);
  }
  i64 total = 0, wraps = 0;
  for (const Slot value : column) {
    if (!addInts(total, asInt(value), total)) wraps += asInt(value) > 0 ? 1 : -1;
  }
  return wraps == 0 ? std::optional(intSlot(total)) : std::nullopt;
}

}  // namespace fabula::economy
