#include "vm/stage/box_tree.hpp"

#include <numeric>

namespace fabula {

BoxTree::BoxTree(std::span<const Box> items) {
  std::vector<u32> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  nodes_.reserve(2 * items.size());
  if (!items.empty()) add(items, order);
}

void BoxTree::add(std::span<const Box> boxes, std::span<u32> items) {
  Box all = boxes[items[0]];
  for (const u32 item : items) all = all.with(boxes[item]);
  const std::size_t index = nodes_.size();
  nodes_.push_back({all, items.size() == 1 ? items[0] : kNone});
  if (items.size() > 1) {
    const bool wide = all.most.x - all.least.x >= all.most.y - all.least.y;
    const auto place = [&](u32 item) {
      const Point twiceMiddle = boxes[item].least + boxes[item].most;
      return std::pair(wide ? twiceMiddle.x : twiceMiddle.y, item);
    };
    // The order is total, so that every standard library makes the same tree, and a walk costs the same steps.
    const std::size_t half = items.size() / 2;
    std::ranges::nth_element(items, items.begin() + static_cast<std::ptrdiff_t>(half), {}, place);
    add(boxes, items.first(half));
    add(boxes, items.subspan(half));
  }
  nodes_[index].after = static_cast<u32>(nodes_.size());
}

std::vector<u32> BoxTree::allIn(Effort& effort, const Box& area) const {
  std::vector<u32> found;
  anyIn(effort, area, [&](u32 item) {
    found.push_back(item);
    return false;
  });
  effort += 4 * found.size();
  std::ranges::sort(found);
  return found;
}

}  // namespace fabula
