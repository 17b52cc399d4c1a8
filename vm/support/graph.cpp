#include "vm/support/graph.hpp"

#include <algorithm>

namespace fabula {

void spread(const Edges& edges, std::vector<bool>& marked) {
  std::vector<u32> pending;
  for (u32 node = 0; node < edges.size(); ++node) {
    if (marked[node]) pending.push_back(node);
  }
  while (!pending.empty()) {
    const u32 node = pending.back();
    pending.pop_back();
    for (const u32 next : edges[node]) {
      if (!marked[next]) pending.push_back(next);
      marked[next] = true;
    }
  }
}

// Tarjan's algorithm, with a stack of its own since a chain may be as long as the game.
std::vector<u32> strongComponents(const Edges& edges) {
  struct Visit {
    u32 node, edge;
  };
  std::vector<u32> component(edges.size(), kNone), order(edges.size(), kNone), lowest(edges.size()), unplaced;
  std::vector<Visit> visits;
  u32 visited = 0, components = 0;
  const auto enter = [&](u32 node) {
    order[node] = lowest[node] = visited++;
    unplaced.push_back(node);
    visits.push_back({node, 0});
  };
  for (u32 root = 0; root < edges.size(); ++root) {
    if (order[root] == kNone) enter(root);
    while (!visits.empty()) {
      const u32 node = visits.back().node;
      if (visits.back().edge < edges[node].size()) {
        const u32 next = edges[node][visits.back().edge++];
        if (order[next] == kNone) {
          enter(next);
        } else if (component[next] == kNone) {
          lowest[node] = std::min(lowest[node], order[next]);
        }
        continue;
      }
      visits.pop_back();
      if (!visits.empty()) lowest[visits.back().node] = std::min(lowest[visits.back().node], lowest[node]);
      if (lowest[node] != order[node]) continue;
      for (; component[node] == kNone; unplaced.pop_back()) component[unplaced.back()] = components;
      ++components;
    }
  }
  return component;
}

}  // namespace fabula
