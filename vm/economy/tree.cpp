#include "vm/economy/tree.hpp"

#include <array>
#include <cmath>

namespace fabula::economy {
namespace {

constexpr u32 kLeafSize = 2 * kLanes;
constexpr u32 kSamples = 9;
/// Squared radii within this factor of each other share a subtree.
constexpr double kLimitSpread = 9;

/// A whole number in the same order as the real, with NaN last.
u64 rank(Slot slot) {
  const double value = asReal(slot);
  const Slot bits = realSlot(value + 0.0);
  return std::isnan(value) ? ~u64{0} : bits ^ (intSlot(asInt(bits) >> 63) | u64{1} << 63);
}

class Builder {
 public:
  Builder(Scratch& scratch, const Join& join, const Side& side)
      : join_(join),
        side_(side),
        tree_{scratch.take<u32>(side.rows.size()), scratch.take<Tree::Node>(2 * side.rows.size())},
        scope_(scratch),
        spare_(scratch.take<u32>(side.rows.size())),
        ranks_(scratch.take<u64>(side.rows.size())),
        stack_(scratch.take<Task>(side.rows.size() + 1)),
        typicalWidth_(2 * std::sqrt(typicalLimit())) {}

  Tree build() {
    std::ranges::copy(side_.rows, tree_.order.begin());
    tree_.nodes[0] = {{0, static_cast<u32>(tree_.order.size())}};
    stack_[0] = {.limitsAlike = side_.limits == nullptr};
    u32 nodes = 1;
    for (std::size_t waiting = 1; waiting > 0;) {
      Task task = stack_[--waiting];
      Tree::Node& node = tree_.nodes[task.node];
      if (node.run.end - node.run.begin <= kLeafSize) continue;
      rows_ = tree_.order.subspan(node.run.begin, node.run.end - node.run.begin);
      const u32 middle = node.run.begin + split(task);
      node.left = nodes;
      for (const Run half : {Run{node.run.begin, middle}, Run{middle, node.run.end}}) {
        tree_.nodes[task.node = nodes++] = {half};
        stack_[waiting++] = task;
      }
    }
    return {tree_.order, tree_.nodes.first(nodes)};
  }

 private:
  struct Task {
    u32 node = 0;
    u32 equalities = 0;  ///< So many keys that must be equal are the same throughout.
    u32 turn = 0;
    bool limitsAlike = false;
    u64 flat = 0;  ///< The turns whose axes are known to be the same throughout.
  };

  double typicalLimit() const {
    const Side& owner = join_.probes.limits != nullptr ? join_.probes : join_.items;
    return owner.limits != nullptr ? asReal(owner.limits[sampleMedian(owner.limits, owner.rows)]) : join_.limit;
  }

  static u32 sample(std::span<const u32> rows, std::size_t index) {
    return rows[(2 * index + 1) * rows.size() / (2 * kSamples)];
  }

  /// The row whose value is the middle one of a few.
  static u32 sampleMedian(const Slot* column, std::span<const u32> rows) {
    std::array<u64, kSamples> ranks{};
    for (u32 i = 0; i < kSamples; ++i) ranks[i] = rank(column[sample(rows, i)]);
    u32 median = 0;
    for (u32 i = 0; i < kSamples; ++i) {
      u32 below = 0;
      for (u32 j = 0; j < kSamples; ++j) below += ranks[j] < ranks[i] || (ranks[j] == ranks[i] && j < i);
      median = below == kSamples / 2 ? i : median;
    }
    return sample(rows, median);
  }

  double sampleWidth(const Slot* column) const {
    double low = asReal(column[rows_[0]]), high = low;
    for (u32 i = 0; i < kSamples; ++i) {
      low = std::min(low, asReal(column[sample(rows_, i)]));
      high = std::max(high, asReal(column[sample(rows_, i)]));
    }
    return high - low;
  }

  /// Returns how many rows go to the left. Each split below gives zero if it can't part them.
  u32 split(Task& task) {
    for (; task.equalities < join_.equalities; ++task.equalities) {
      if (const u32 left = halve(side_.keys[task.equalities])) return left;
    }
    if (!task.limitsAlike) {
      if (const u32 left = setApartFarReaching()) return left;
      task.limitsAlike = true;
    }
    const double width = join_.isSpatial() ? sampleWidth(side_.x) : 0,
                 height = join_.isSpatial() ? sampleWidth(side_.y) : 0;
    const Slot *wider = width < height ? side_.y : side_.x, *narrower = width < height ? side_.x : side_.y;
    // Until a box is about as small as the radius, the distance rules out more than any key does.
    if (std::max(width, height) > typicalWidth_) return halve(wider);
    const auto keys = static_cast<u32>(join_.keyCount() - join_.equalities), turns = keys + (join_.isSpatial() ? 2 : 0);
    for (u32 tried = 0; tried < turns; ++tried) {
      const u32 turn = task.turn++ % turns;
      const u64 bit = turn < 64 ? u64{1} << turn : 0;
      if ((task.flat & bit) != 0) continue;
      if (const u32 left = halve(turn < keys ? side_.keys[join_.equalities + turn] : wider)) return left;
      if (const u32 left = turn < keys ? 0 : halve(narrower)) return left;
      task.flat |= bit;
    }
    return static_cast<u32>(rows_.size() / 2);
  }

  u32 setApartFarReaching() {
    double least = join_.limit, most = 0;
    for (const u32 row : rows_) {
      least = std::min(least, asReal(side_.limits[row]));
      most = std::max(most, asReal(side_.limits[row]));
    }
    if (least >= most / kLimitSpread) return 0;
    const u64 pivot = rank(realSlot(most / kLimitSpread));
    loadRanks(side_.limits, pivot);
    return partition(pivot);
  }

  struct Counts {
    std::size_t below = 0, atMost = 0;
  };

  Counts loadRanks(const Slot* column, u64 pivot) {
    Counts counts;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const u64 value = ranks_[i] = rank(column[rows_[i]]);
      counts.below += value < pivot;
      counts.atMost += value <= pivot;
    }
    return counts;
  }

  /// Equal values stay together, so that a box soon holds only one owner's.
  u32 halve(const Slot* column) {
    const std::size_t size = rows_.size();
    u64 pivot = rank(column[sampleMedian(column, rows_)]);
    Counts counts = loadRanks(column, pivot);
    if (counts.atMost < size / 8 || counts.below > size - size / 8) {
      const auto middle = ranks_.begin() + static_cast<std::ptrdiff_t>(size / 2);
      std::nth_element(ranks_.begin(), middle, ranks_.begin() + static_cast<std::ptrdiff_t>(size));
      pivot = *middle;
      counts = loadRanks(column, pivot);
    }
    if (counts.below == 0 && counts.atMost == size) return 0;
    const auto smallerPart = [&](std::size_t left) { return std::min(left, size - left); };
    return partition(smallerPart(counts.below) >= smallerPart(counts.atMost) ? pivot : pivot + 1);
  }

  /// Keeps the order within each part.
  u32 partition(u64 pivot) {
    u32 left = 0, right = 0;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const bool below = ranks_[i] < pivot;
      rows_[left] = spare_[right] = rows_[i];
      left += below;
      right += !below;
    }
    std::copy_n(spare_.begin(), right, rows_.begin() + left);
    return left;
  }

  const Join& join_;
  const Side& side_;
  Tree tree_;
  Scratch::Scope scope_;
  std::span<u32> spare_;
  std::span<u64> ranks_;
  std::span<Task> stack_;
  double typicalWidth_;
  std::span<u32> rows_;  ///< Of the node that is being split.
};

}  // namespace

Tree buildTree(Scratch& scratch, const Join& join, const Side& side) { return Builder(scratch, join, side).build(); }

}  // namespace fabula::economy
