// What scripts do to the entities between frames. Each takes constant time: rows that are removed stay in their table
// until something needs the columns whole.

#include "vm/economy/entities.hpp"

#include "vm/support/intrinsics.hpp"

namespace fabula::economy {
namespace {

/// An exact sum can follow a change, which has yet to be made. That of a few reals depends on their order.
void adjustSums(Context& context, ReaTypeId type, u32 slot, Slot before, Slot after) {
  std::erase_if(context.state.sums, [&](KnownSum& known) {
    if (known.type != type || known.slot != slot || before == after) return false;
    const EntityTable& table = context.state.tables[type];
    if (context.plan.layouts[type].slots[slot] == kReal && table.size() - table.removed > kSummedInOrder) {
      // Any row that has been removed since the sum was taken holds zero.
      if (!known.exact) known.exact.emplace(table.columns[slot]);
      known.exact->remove(asReal(before));
      known.exact->add(asReal(after));
      known.value = realSlot(known.exact->value());
      return false;
    }
    i64 change = 0, total = 0;
    if (context.plan.layouts[type].slots[slot] != kInt || !subtractInts(asInt(after), asInt(before), change) ||
        !addInts(asInt(known.value), change, total))
      return true;
    known.value = intSlot(total);
    return false;
  });
}

/// Before an entity comes, or after one has gone.
void forgetSumsAtThreshold(Context& context, ReaTypeId type) {
  const EntityTable& table = context.state.tables[type];
  if (table.size() - table.removed == kSummedInOrder)
    std::erase_if(context.state.sums, [&](const KnownSum& known) { return known.type == type; });
}

}  // namespace

void storeField(Context& context, const HandleEntry& entity, u32 slot, Slot value) {
  const TypeId type = context.plan.layouts[entity.type].slots[slot];
  if (context.plan.kindOf(type) == TypeKind::ReaEntity) value = context.live(value);
  Slot& field = context.state.tables[entity.type].columns[slot][entity.row];
  if (!context.state.sums.empty()) adjustSums(context, entity.type, slot, field, value);
  context.heap.assign(field, value, type);
}

Slot spawnEntity(Context& context, ReaTypeId type) {
  context.heap.arena().charge(context.plan.layouts[type].bytes);
  forgetSumsAtThreshold(context, type);
  return createEntity(context, type);
}

void destroyEntity(Context& context, Slot entity) {
  EconomyState& state = context.state;
  const HandleEntry* entry = state.find(entity);
  if (entry == nullptr) return;
  const ReaTypeId type = entry->type;
  EntityTable& table = state.tables[type];
  for (u32 slot = 0; slot < table.columns.size() && !state.sums.empty(); ++slot)
    adjustSums(context, type, slot, table.columns[slot][entry->row], 0);
  markRemoved(state, entity);
  ++table.removed;
  forgetSumsAtThreshold(context, type);
  state.hasRemoved = true;
  while (table.firstLive < table.size() && state.find(table.handles[table.firstLive]) == nullptr) ++table.firstLive;
  u64 rows = 0;
  for (const EntityTable& each : state.tables) rows += each.size();
  if (table.removed > rows / 2) closeRows(context);
}

void closeRows(Context& context) {
  if (!std::exchange(context.state.hasRemoved, false)) return;
  std::vector<u8> lostSome;
  for (EntityTable& table : context.state.tables) {
    lostSome.push_back(table.removed > 0 ? 1 : 0);
    table.removed = table.firstLive = 0;
  }
  dropRemoved(context, lostSome);
}

}  // namespace fabula::economy
