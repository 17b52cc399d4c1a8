#include <algorithm>
#include <cmath>
#include <numeric>

#include "vm/explore/menus.hpp"

namespace fabula::explore {
namespace {

/// The cells that one script, routine or option uses, and whether it writes each.
using Group = std::map<u32, bool>;

/// More say little about any two of them.
constexpr std::size_t kLargestGroup = 48;

/// For each instruction of a function, the option whose guard or code it is part of, counted from 1.
std::vector<u32> optionsIn(const Function& function) {
  std::vector<u32> options(function.code.size());
  u32 count = 0;
  for (u32 pc = 0; pc < function.code.size(); ++pc) {
    if (function.code[pc].op != Op::Offer) continue;
    std::fill(options.begin() + startOfOption(function, pc), options.begin() + pc, ++count);
    std::fill(options.begin() + function.code[pc].a, options.begin() + endOfOption(function, pc), count);
  }
  return options;
}

std::vector<Group> groupsOf(const Slice& slice, const Table<CellId, u32>& ranks) {
  const Summary& summary = slice.summary();
  const ValueFlow& flow = summary.flow();
  const Module& module = summary.module();
  const auto use = [&](Group& group, CellId cell, bool writes) {
    if (ranks[cell] != kNone) group[ranks[cell]] |= writes;
  };
  const auto useAll = [&](Group& group, NodeId id) {
    const Summary::Step& step = summary[id];
    if (step.stores.size() == 1) use(group, step.stores[0], true);
    if (step.loads.size() == 1 && slice.needs(id)) use(group, step.loads[0], false);
  };
  std::vector<Group> groups(module.functions.size());
  std::vector<Group> whole(module.functions.size());
  // A hub that jumps back to itself has no place in that order.
  std::vector<FunctionId> functions = summary.calleesFirst();
  const std::set<FunctionId> ordered(functions.begin(), functions.end());
  for (const FunctionId id : module.functions.ids()) {
    if (!ordered.contains(id)) functions.push_back(id);
  }
  for (const FunctionId function : functions) {
    const std::vector<u32> options = optionsIn(module.functions[function]);
    std::map<u32, Group> byOption;
    for (const NodeId id : instructionsOf(summary, function)) {
      Group& group = byOption[options[flow[id].index]];
      useAll(group, id);
      for (const FunctionId callee :
           flow.instruction(id)->op != Op::Builtin ? summary[id].callees : std::vector<FunctionId>()) {
        for (const auto& [rank, writes] : ordered.contains(callee) ? whole[callee.index] : Group())
          group[rank] |= writes;
      }
      // A copy belongs beside its original, however much else the script does.
      if (summary[id].stores.size() != 1 || flow.instruction(id)->op != Op::Store) continue;
      const NodeId source = flow.origin(flow[id].inputs.back());
      if (!source || summary[source].loads.size() != 1) continue;
      use(groups.emplace_back(), summary[source].loads[0], true);
      useAll(groups.back(), id);
    }
    for (auto& [option, group] : byOption) {
      (option == 0 ? groups[function.index] : groups.emplace_back()) = group;
      if (whole[function.index].size() < kLargestGroup) whole[function.index].merge(group);
    }
  }
  for (const Script& script : module.scripts) {
    Group& group = groups[script.body.index];
    for (const Trigger& trigger : group.empty() ? std::vector<Trigger>() : script.triggers) {
      if (trigger.guard) group.merge(Group(groups[trigger.guard.index]));
      for (const ThingId thing : trigger.objects) {
        if (!thing) continue;
        for (const CellKind kind : {CellKind::Held, CellKind::Hidden, CellKind::Whereabouts})
          use(group, summary.cell(kind, thing.index), false);
      }
    }
  }
  for (const ThingId thing : module.things.ids()) {
    groups.emplace_back();
    for (const CellKind kind : {CellKind::Held, CellKind::Hidden, CellKind::Whereabouts})
      use(groups.back(), summary.cell(kind, thing.index), true);
  }
  std::erase_if(groups, [](const Group& group) { return group.size() < 2 || group.size() > kLargestGroup; });
  return groups;
}

struct Tie {
  double strength;
  u32 one, other;
};

/// The strongest first. Cells that change together are tied most, and one that many scripts use is tied least.
std::vector<Tie> tiesOf(const std::vector<Group>& groups, std::size_t cells) {
  std::vector<double> uses(cells);
  std::map<std::pair<u32, u32>, double> weights;
  for (const Group& group : groups) {
    for (auto one = group.begin(); one != group.end(); ++one) {
      ++uses[one->first];
      for (auto other = std::next(one); other != group.end(); ++other) {
        weights[{one->first, other->first}] +=
            (one->second ? 1 : 0.2) * (other->second ? 1 : 0.2) / static_cast<double>(group.size());
      }
    }
  }
  std::vector<Tie> ties;
  for (const auto& [pair, weight] : weights) {
    ties.push_back({weight / std::sqrt(uses[pair.first] * uses[pair.second]), pair.first, pair.second});
  }
  std::ranges::stable_sort(ties, std::greater(), &Tie::strength);
  return ties;
}

/// Joins rows of cells end to end, along the strongest ties first.
std::vector<CellId> clustered(const Slice& slice, const std::vector<CellId>& cells) {
  Table<CellId, u32> ranks(slice.summary().cells().size(), kNone);
  std::vector<std::vector<u32>> rows;
  for (const CellId cell : cells) rows.push_back({ranks[cell] = static_cast<u32>(rows.size())});
  std::vector<u32> rowOf(cells.size());
  std::iota(rowOf.begin(), rowOf.end(), 0);
  for (const Tie& tie : tiesOf(groupsOf(slice, ranks), cells.size())) {
    if (rowOf[tie.one] == rowOf[tie.other]) continue;
    std::vector<u32>& left = rows[rowOf[tie.one]];
    std::vector<u32> right = std::exchange(rows[rowOf[tie.other]], {});
    if (2 * (std::ranges::find(left, tie.one) - left.begin()) + 1 < std::ssize(left)) std::ranges::reverse(left);
    if (2 * (std::ranges::find(right, tie.other) - right.begin()) + 1 > std::ssize(right)) std::ranges::reverse(right);
    for (const u32 rank : right) rowOf[rank] = rowOf[tie.one];
    left.insert(left.end(), right.begin(), right.end());
  }
  std::vector<CellId> order;
  for (const std::vector<u32>& row : rows) {
    for (const u32 rank : row) order.push_back(cells[rank]);
  }
  return order;
}

/// The cells that lanes, and what they set off, read or write; with all of each thing's.
std::set<CellId> usedInBackground(const Slice& slice, const std::set<FunctionId>& code) {
  const Summary& summary = slice.summary();
  std::set<FunctionId> all;
  for (const FunctionId root : code) std::ranges::copy(withCallees(summary, root), std::inserter(all, all.end()));
  std::set<CellId> used;
  for (const FunctionId function : all) {
    for (const NodeId id : instructionsOf(summary, function)) {
      const std::vector<CellId>& cells =
          slice.needs(id) && summary[id].stores.empty() ? summary[id].loads : summary[id].stores;
      if (cells.size() != 1) continue;
      used.insert(cells[0]);
      const Summary::Cell& cell = summary[cells[0]];
      if (cell.kind < CellKind::Held || cell.kind > CellKind::Whereabouts) continue;
      for (const CellKind kind : {CellKind::Held, CellKind::Hidden, CellKind::Whereabouts})
        used.insert(summary.cell(kind, cell.index));
    }
  }
  return used;
}

/// The globals that it changes, and the places of things that nobody carries. What changes along with the things that
/// are held, as their weight does, goes by those.
std::set<CellId> changedBy(const Summary& summary, FunctionId function) {
  std::set<CellId> stored;
  bool handles = false;
  for (const NodeId id : instructionsOf(summary, function)) {
    const std::vector<CellId>& cells = summary[id].stores;
    if (cells.size() == 1) stored.insert(cells[0]);
    handles |= !cells.empty() && summary[cells[0]].kind == CellKind::Held;
  }
  std::erase_if(stored, [&](CellId id) {
    const Summary::Cell& cell = summary[id];
    if (cell.kind == CellKind::Whereabouts) return summary.module().things[ThingId(cell.index)].item;
    return cell.kind != CellKind::Global || handles;
  });
  return stored;
}

/// What a good part of all walking changes, as it does the charge of a lamp that counts turns, or the place of a thief.
std::set<CellId> changedByWalking(const Summary& summary) {
  constexpr std::size_t kFewestWays = 4;
  const Module& module = summary.module();
  std::map<CellId, std::size_t> ways;
  for (const Script& script : module.scripts) {
    std::set<CellId> stored;
    bool leaves = false;
    for (const FunctionId function :
         script.triggers.empty() ? std::vector<FunctionId>() : withCallees(summary, script.body)) {
      for (const NodeId id : instructionsOf(summary, function))
        leaves |= summary.isCallOf(id, Builtin::SetRoom) || summary.isCallOf(id, Builtin::SetRoomAt);
      stored.merge(changedBy(summary, function));
    }
    for (const Trigger& trigger : script.triggers) {
      const bool walks = leaves || trigger.kind == Trigger::Kind::Enter || trigger.kind == Trigger::Kind::Leave;
      for (const CellId cell : stored)
        ways[cell] += trigger.kind == Trigger::Kind::AnySentence ? module.rooms.size() : walks ? 1 : 0;
    }
  }
  std::set<CellId> cells;
  for (const auto& [cell, count] : ways) {
    if (count >= std::max(kFewestWays, module.rooms.size() / 3)) cells.insert(cell);
  }
  return cells;
}

}  // namespace

/// An operation on a diagram goes down to the last variable that it has to do with. The background strikes in every
/// situation, so what it uses comes first. So does what walking changes: a remembered room, a player's, and counts of
/// turns.
CellOrder orderCells(const Slice& slice, const Lanes& lanes, const std::vector<CellId>& cells) {
  const Summary& summary = slice.summary();
  std::set<FunctionId> code;
  for (u32 lane = 0; lane < lanes.size(); ++lane) code.insert(lanes.codeOf(lane).begin(), lanes.codeOf(lane).end());
  const std::set<CellId> used = usedInBackground(slice, code);
  const auto isInLane = [&](NodeId store) { return code.contains(summary.flow()[store].function); };
  const auto isNamedByStory = [&](NodeId store) { return !isInLane(store) && summary[store].stores.size() == 1; };
  const std::set<CellId> paced = changedByWalking(summary);
  std::vector<CellId> ambient, near, rest;
  for (const CellId id : cells) {
    const Summary::Cell& cell = summary[id];
    const bool ofItem = cell.kind >= CellKind::Held && cell.kind <= CellKind::Whereabouts &&
                        canBePutDown(summary, summary.cell(CellKind::Whereabouts, cell.index));
    const bool drifts = !ofItem && used.contains(id) && std::ranges::any_of(cell.stores, isInLane) &&
                        std::ranges::none_of(cell.stores, isNamedByStory);
    const bool isRoom = cell.variable != nullptr
                            ? cell.variable->type == kRoom
                            : cell.kind == CellKind::Whereabouts && summary.mayPlay(ThingId(cell.index));
    (drifts || isRoom || paced.contains(id) ? ambient : used.contains(id) ? near : rest).push_back(id);
  }
  CellOrder order{clustered(slice, ambient), clustered(slice, near), paced};
  std::ranges::copy(clustered(slice, rest), std::back_inserter(order.story));
  return order;
}

}  // namespace fabula::explore
