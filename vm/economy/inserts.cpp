// INSERT: counts each source's targets, lists them, puts them in creation order and makes a list of their fields.
#include "vm/economy/actions.hpp"
#include "vm/economy/pairs.hpp"
#include "vm/support/intrinsics.hpp"

namespace fabula::economy {
namespace {

constexpr u32 kSourcesPerTask = 512;

/// The targets that each source has in one pairing, and what to take from them.
struct Found {
  u32* starts;  ///< In `rows`, of each source and of one more.
  u32* rows;
  const Slot* serials;
  const Slot* values[2];
  bool widens;

  std::span<u32> of(u32 source) const { return {rows + starts[source], rows + starts[source + 1]}; }
};

/// For the short lists that are usual, counting the smaller rows has no branch to mispredict.
void sortRows(std::span<u32> rows) {
  if (std::is_sorted(rows.begin(), rows.end())) return;
#ifdef FABULA_GNU_EXTENSIONS
  constexpr std::size_t kShort = 96, kStride = 8;
  if (rows.size() > kShort) return std::sort(rows.begin(), rows.end());
  i32 copy[kShort + kStride];
  std::fill_n(std::copy(rows.begin(), rows.end(), copy), kStride, 0);
  for (std::size_t first = 0; first < rows.size(); first += kStride) {
    using Ints FABULA_VECTOR(16) = i32;
    const Ints low = {copy[first], copy[first + 1], copy[first + 2], copy[first + 3]};
    const Ints high = {copy[first + 4], copy[first + 5], copy[first + 6], copy[first + 7]};
    Ints places[2] = {};
    for (std::size_t other = 0; other < rows.size(); ++other) {
      places[0] -= low > copy[other];
      places[1] -= high > copy[other];
    }
    for (std::size_t i = 0; i < std::min(kStride, rows.size() - first); ++i) {
      rows[static_cast<u32>(places[i / 4][i % 4])] = static_cast<u32>(copy[first + i]);
    }
  }
#else
  std::sort(rows.begin(), rows.end());
#endif
}

Found findTargets(Context& context, const Pairing& pairing, u32 slot, TypeId element, u64& elements) {
  Scratch& scratch = context.scratch;
  const u32 sources = context.count(pairing.source);
  const Pairs pairs(context, pairing);
  const std::span<Slot> counts = scratch.take<Slot>(sources);
  const std::span<u32> starts = scratch.filled<u32>(sources + 1);
  pairs.count(counts.data());
  u64 total = 0;
  for (u32 row = 0; row < sources; ++row) {
    starts[row + 1] = static_cast<u32>(total);
    total += static_cast<u64>(asReal(counts[row]));
  }
  elements += total;
  if (!context.heap.arena().fits(elements * sizeof(Slot))) context.heap.arena().refuse();

  const EntityTable& targets = context.state.tables[pairing.target];
  Found found{.starts = starts.data(), .rows = scratch.take<u32>(total).data(), .serials = targets.serials.data()};
  for (u32 i = 0; i < slotCount(context.plan.module.types, element); ++i) {
    found.values[i] = slot == kNone ? targets.handles.data() : targets.columns[slot + i].data();
  }
  found.widens = element == kReal && context.plan.layouts[pairing.target].slots[slot] == kInt;
  if (total == 0) return found;
  pairs.list({.cursors = starts.data() + 1, .rows = found.rows});
  context.workers.run(
      context.workers.worth(4 * total), (sources + kSourcesPerTask - 1) / kSourcesPerTask, [&](u32 task, u32) {
        for (u32 row = task * kSourcesPerTask; row < std::min(sources, (task + 1) * kSourcesPerTask); ++row)
          sortRows(found.of(row));
      });
  return found;
}

Slot* take(const Found& found, u32 row, Slot* out) {
  *out++ = found.widens ? realSlot(static_cast<double>(asInt(found.values[0][row]))) : found.values[0][row];
  if (found.values[1] != nullptr) *out++ = found.values[1][row];
  return out;
}

/// Merges the source's targets in each pairing by their serials. `rest` has a span for each, to work in.
void fillList(std::span<const Found> found, u32 source, std::span<std::span<u32>> rest, Slot* out) {
  if (found.size() == 1) {
    for (const u32 row : found[0].of(source)) out = take(found[0], row, out);
    return;
  }
  for (std::size_t i = 0; i < found.size(); ++i) rest[i] = found[i].of(source);
  for (;;) {
    std::size_t first = found.size();
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (rest[i].empty()) continue;
      if (first == found.size() || found[i].serials[rest[i][0]] < found[first].serials[rest[first][0]]) first = i;
    }
    if (first == found.size()) return;
    out = take(found[first], rest[first][0], out);
    rest[first] = rest[first].subspan(1);
  }
}

}  // namespace

std::span<Slot> workOutLists(Context& context, const ListFill& fill, Changes& changes) {
  const std::span<Slot> lists = context.pending.filled<Slot>(context.count(fill.type));
  if (lists.empty()) return lists;
  changes.held.hold(lists);
  const Scratch::Scope scope(context.scratch);
  std::size_t pairings = 0;
  for (const Feed& feed : fill.feeds) pairings += feed.slots.size();
  const std::span<Found> found = context.scratch.take<Found>(pairings);
  u64 elements = 0;
  pairings = 0;
  for (const Feed& feed : fill.feeds) {
    for (std::size_t i = 0; i < feed.slots.size(); ++i) {
      found[pairings++] =
          findTargets(context, context.plan.bindings[feed.binding].pairings[i], feed.slots[i], fill.element, elements);
    }
  }
  Heap& heap = context.heap;
  const u32 width = slotCount(context.plan.module.types, fill.element);
  const bool counted = heap.isCounted(fill.element);
  const auto rest = context.scratch.take<std::span<u32>>(found.size());
  for (u32 source = 0; source < lists.size(); ++source) {
    u64 size = 0;
    for (const Found& some : found) size += some.of(source).size();
    if (size == 0) continue;
    const Slot list = lists[source] = heap.makeRaw(size, size * width);
    heap.header(list).element = fill.element;
    fillList(found, source, rest, heap.slots(list));
    for (u64 i = 0; counted && i < size; ++i) heap.retain(heap.slots(list)[i]);
  }
  return lists;
}

}  // namespace fabula::economy
