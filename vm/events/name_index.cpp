#include "vm/events/name_index.hpp"

#include "vm/events/entities.hpp"

namespace fabula {

Slot NameIndex::find(const State& state, std::string_view name) {
  catchUp(state);
  Slot first = 0;
  for (auto [at, end] = byHash_.equal_range(TextHash()(name)); at != end; ++at) {
    const Entity* entity = findEntity(state, at->second);
    if (entity == nullptr || nameOf(state, *entity) != name) continue;
    if (first == 0 || entity->rank < findEntity(state, first)->rank) first = at->second;
  }
  return first;
}

// New entities are always the last in the order.
void NameIndex::catchUp(const State& state) {
  const Entities& entities = state.entities;
  if (byHash_.size() > 2 * entities.order.size()) *this = {};
  generations_.resize(entities.rows.size());
  for (auto row = entities.order.rbegin(); row != entities.order.rend(); ++row) {
    const Entity& entity = entities.rows[*row];
    if (*row == 0) continue;
    if (std::exchange(generations_[*row], entity.generation) == entity.generation) return;
    byHash_.emplace(TextHash()(nameOf(state, entity)), Slot{entity.generation} << 32 | *row);
  }
}

}  // namespace fabula
