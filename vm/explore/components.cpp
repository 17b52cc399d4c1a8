#include "vm/explore/components.hpp"

namespace fabula::explore {

std::vector<std::vector<u32>> componentsOf(std::vector<std::vector<u32>> next) {
  std::vector<std::vector<u32>> previous(next.size()), groups;
  for (u32 from = 0; from < next.size(); ++from) {
    for (const u32 to : next[from]) previous[to].push_back(from);
  }
  std::vector<u32> finished;
  std::vector<bool> seen(next.size()), grouped(next.size());
  for (u32 root = 0; root < next.size(); ++root) {
    for (std::vector<u32> path(seen[root] ? 0 : 1, root); !path.empty();) {
      const u32 at = path.back();
      seen[at] = true;
      while (!next[at].empty() && seen[next[at].back()]) next[at].pop_back();
      (next[at].empty() ? finished : path).push_back(next[at].empty() ? at : next[at].back());
      if (next[at].empty()) path.pop_back();
    }
  }
  for (auto root = finished.rbegin(); root != finished.rend(); ++root) {
    if (grouped[*root]) continue;
    grouped[*root] = true;
    std::vector<u32>& group = groups.emplace_back(1, *root);
    for (std::size_t at = 0; at < group.size(); ++at) {
      for (const u32 from : previous[group[at]]) {
        if (grouped[from]) continue;
        grouped[from] = true;
        group.push_back(from);
      }
    }
  }
  return groups;
}

}  // namespace fabula::explore
