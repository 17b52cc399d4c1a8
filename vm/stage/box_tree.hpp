#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "vm/support/effort.hpp"
#include "vm/support/point.hpp"

namespace fabula {

struct Box {
  Point least, most;

  static Box around(Point a, Point b) {
    return {{std::min(a.x, b.x), std::min(a.y, b.y)}, {std::max(a.x, b.x), std::max(a.y, b.y)}};
  }
  Box with(const Box& other) const { return {around(least, other.least).least, around(most, other.most).most}; }
  Box widened(double margin) const { return {least - Point{margin, margin}, most + Point{margin, margin}}; }
  bool meets(const Box& other) const {
    return most.x >= other.least.x && least.x <= other.most.x && most.y >= other.least.y && least.y <= other.most.y;
  }
};

/// A bounding volume hierarchy: finds the items near a point or a line without looking at the others.
class BoxTree {
 public:
  BoxTree() = default;
  explicit BoxTree(std::span<const Box> items);

  /// Whether `holds` is true of the index of any item whose box is `near`. That must also be true of all boxes around
  /// such a box.
  template <class Near, class Holds>
  bool any(Effort& effort, const Near& near, const Holds& holds) const {
    u64 visited = 0;
    bool found = false;
    for (u32 at = 0; at < nodes_.size() && !found; ++visited) {
      const Node& node = nodes_[at];
      const bool enters = near(node.box);
      found = enters && node.item != kNone && holds(node.item);
      at = enters ? at + 1 : node.after;
    }
    effort += visited;
    return found;
  }

  template <class Holds>
  bool anyIn(Effort& effort, const Box& area, const Holds& holds) const {
    const auto near = [&](const Box& box) { return box.meets(area); };
    return any(effort, near, holds);
  }

  /// The items whose boxes meet the area, in rising order.
  std::vector<u32> allIn(Effort& effort, const Box& area) const;

 private:
  /// Its two halves follow it, unless it is an item's.
  struct Node {
    Box box;
    u32 item = kNone;
    u32 after = 0;  ///< The next node that isn't below it.
  };

  void add(std::span<const Box> boxes, std::span<u32> items);

  std::vector<Node> nodes_;
};

}  // namespace fabula
