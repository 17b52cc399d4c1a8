#include "vm/explore/scratch.hpp"

#include <algorithm>

namespace fabula::explore {
namespace {

/// Whether it is computed from what the cell held, or runs only for some of that.
bool dependsOn(const Summary& summary, NodeId store, CellId cell) {
  const ValueFlow& flow = summary.flow();
  std::set<NodeId> seen;
  for (std::vector<NodeId> open{store}; !open.empty();) {
    const NodeId id = open.back();
    open.pop_back();
    if (!id || !seen.insert(id).second) continue;
    if (summary[id].loads == std::vector{cell}) return true;
    open.push_back(flow[id].branch);
    open.insert(open.end(), flow[id].inputs.begin(), flow[id].inputs.end());
  }
  return false;
}

}  // namespace

bool canBePutDown(const Summary& summary, CellId id) {
  const Summary::Cell& cell = summary[id];
  const auto isOpen = [&](NodeId store) { return !summary.flow().constant(summary.flow()[store].inputs.back()); };
  return cell.kind == CellKind::Whereabouts && summary.module().things[ThingId(cell.index)].item &&
         std::ranges::any_of(cell.stores, isOpen);
}

std::vector<Scratch> findScratch(const Slice& slice, const Refinements& refinements) {
  const Summary& summary = slice.summary();
  const ValueFlow& flow = summary.flow();
  const Module& module = summary.module();
  std::map<FunctionId, std::vector<ScriptId>> runBy;
  for (const ScriptId script : module.scripts.ids()) {
    if (module.scripts[script].triggers.empty()) continue;
    for (const FunctionId function : withCallees(summary, module.scripts[script].body))
      runBy[function].push_back(script);
  }
  std::vector<Scratch> found;
  for (const CellId id : summary.cells().ids()) {
    const Summary::Cell& cell = summary[id];
    if (canBePutDown(summary, id) && !refinements.remembered.contains(id)) found.push_back({id});
    if (cell.kind != CellKind::Global || !slice.varies(id) || cell.variable->kind != Variable::Kind::Plain ||
        module.types[cell.variable->type].isCollection() || refinements.remembered.contains(id))
      continue;
    std::set<ScriptId> readers, setters;
    std::size_t loads = 0;
    bool readElsewhere = false;
    for (const NodeId load : cell.loads) {
      if (!slice.needs(load)) continue;
      const std::vector<ScriptId>& scripts = runBy[flow[load].function];
      ++loads;
      readElsewhere |= scripts.empty();
      readers.insert(scripts.begin(), scripts.end());
    }
    const auto isAfterLoad = [&](NodeId store) {
      return std::ranges::any_of(cell.loads, [&](NodeId load) {
        return flow[load].function == flow[store].function && load < store && slice.needs(load);
      });
    };
    bool computed = false;
    for (const NodeId store : cell.stores) {
      if (dependsOn(summary, store, id)) continue;
      const std::vector<ScriptId>& scripts = runBy[flow[store].function];
      if (loads == 1 || !isAfterLoad(store)) setters.insert(scripts.begin(), scripts.end());
      computed |= !flow.constant(flow[store].inputs.back());
    }
    if (readElsewhere || loads == 0 || !std::ranges::includes(setters, readers)) continue;
    if (loads > 1) found.push_back({id, {readers.begin(), readers.end()}});
    if (loads == 1 && (computed || std::ranges::none_of(cell.stores, isAfterLoad))) found.push_back({id});
  }
  return found;
}

}  // namespace fabula::explore
