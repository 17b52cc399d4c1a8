// Without a radius, every probe with the same keys gets the same total, so items are hashed into groups and added once.
#include <cmath>

#include "vm/economy/join.hpp"
#include "vm/economy/numbering.hpp"

namespace fabula::economy {
namespace {

/// A group for each item, then for each probe. Where the two sides are alike, they share one list.
struct Groups {
  std::span<u32> ofItems, ofProbes;
  std::span<const Slot> parents;  ///< For each group, the one that it was split from, in the upper half.

  u32 parent(std::size_t group) const { return static_cast<u32>(parents[group] >> 32); }
};

class Grouper {
 public:
  Grouper(Scratch& scratch, const Join& join) : scratch_(scratch), join_(join) {
    alike_ = join.probes.rows.data() == join.items.rows.data() && std::ranges::equal(join.probes.keys, join.items.keys);
    groups_.ofItems = scratch.filled<u32>(join.items.rows.size());
    groups_.ofProbes = alike_ ? groups_.ofItems : scratch.filled<u32>(join.probes.rows.size());
    groups_.parents = scratch.filled<Slot>(1);
  }

  const Groups& groups() const { return groups_; }

  void splitByKey(std::size_t key) {
    Numbering values(scratch_, entities());
    split(join_.items.keys[key], join_.probes.keys[key], [&](const Slot* column, u32 row) {
      const double value = asReal(column[row]);
      return std::isnan(value) ? values.fresh() : values.number(realSlot(value + 0.0));
    });
  }

  void splitByRow() {
    if (!alike_) return split(nullptr, nullptr, [](const Slot*, u32 row) { return row; });
    const std::span<Slot> parents = scratch_.take<Slot>(groups_.ofItems.size());
    for (u32 i = 0; i < parents.size(); ++i) parents[i] = Slot{std::exchange(groups_.ofItems[i], i)} << 32;
    groups_.parents = parents;
  }

 private:
  std::size_t entities() const { return groups_.ofItems.size() + (alike_ ? 0 : groups_.ofProbes.size()); }

  template <class Part>
  void split(const Slot* itemColumn, const Slot* probeColumn, Part part) {
    Numbering finer(scratch_, entities());
    const auto renumber = [&](std::span<u32> groups, std::span<const u32> rows, const Slot* column) {
      for (std::size_t i = 0; i < rows.size(); ++i)
        groups[i] = finer.number(Slot{groups[i]} << 32 | part(column, rows[i]));
    };
    renumber(groups_.ofItems, join_.items.rows, itemColumn);
    if (!alike_) renumber(groups_.ofProbes, join_.probes.rows, probeColumn);
    groups_.parents = finer.keys();
  }

  Scratch& scratch_;
  const Join& join_;
  bool alike_ = false;
  Groups groups_;
};

/// For each group, the total of the others that were split from the same one. Taking its own away from the whole would
/// lose small values beside a large one, and all beside an infinite one.
std::span<double> totalsOfOthers(Scratch& scratch, const Groups& groups, const Measure& measure,
                                 std::span<double> own) {
  const std::span<double> others = scratch.take<double>(own.size()), running = scratch.filled<double>(own.size());
  for (std::size_t group = 0; group < own.size(); ++group) {
    double& before = running[groups.parent(group)];
    others[group] = before;
    before = measure.fold(before, own[group]);
  }
  std::ranges::fill(running, 0);
  for (std::size_t group = own.size(); group-- > 0;) {
    double& after = running[groups.parent(group)];
    others[group] = measure.fold(others[group], after);
    after = measure.fold(after, own[group]);
  }
  return others;
}

}  // namespace

void joinByGroups(Context& context, const Join& join, const Query& query) {
  Grouper grouper(context.scratch, join);
  for (std::size_t key = 0; key < join.keyCount(); ++key) grouper.splitByKey(key);
  if (join.skipsSelf) grouper.splitByRow();
  const Groups& groups = grouper.groups();
  for (const Measure& measure : query.measures) {
    const Scratch::Scope scope(context.scratch);
    std::span<double> totals = context.scratch.filled<double>(groups.parents.size());
    for (std::size_t i = 0; i < groups.ofItems.size(); ++i) {
      double& total = totals[groups.ofItems[i]];
      total = measure.fold(total, measure.values != nullptr ? asReal(measure.values[join.items.rows[i]]) : 1);
    }
    if (join.skipsSelf || join.keyCount() > join.equalities)
      totals = totalsOfOthers(context.scratch, groups, measure, totals);
    for (std::size_t i = 0; i < groups.ofProbes.size(); ++i) {
      measure.totals[join.probes.rows[i]] = realSlot(totals[groups.ofProbes[i]]);
    }
  }
}

}  // namespace fabula::economy
