// A grid of strips, each at least a radius high and cut into narrow cells. Sorted by cell, neighbouring probes lie
// close together, and all that a block of them can reach is one run of items in each of three strips.
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "vm/economy/scanner.hpp"

namespace fabula::economy {
namespace {

constexpr u32 kCellsPerRadius = 4;
constexpr double kMostCellsPerEntity = 3;
/// Beyond so many tests of a block against an item for each entity, trees are quicker.
constexpr u64 kMostTestsPerEntity = 72;
constexpr u32 kBlocksPerTask = 64;
constexpr std::size_t kSamples = 128;

/// One coordinate, with the empty stretches cut out of it, as a sample shows them. Cutting brings no two places further
/// apart, so neighbours stay neighbours; outliers and islands cost no cells for the void between them.
class Axis {
 public:
  Axis(const Slot* column, std::span<const u32> rows, double radius) {
    std::array<double, kSamples> samples{}, gaps{};
    const std::size_t count = std::min(kSamples, rows.size());
    for (std::size_t i = 0; i < count; ++i) samples[i] = asReal(column[rows[(2 * i + 1) * rows.size() / (2 * count)]]);
    std::sort(samples.data(), samples.data() + count);
    std::adjacent_difference(samples.data(), samples.data() + count, gaps.data());
    gaps[0] = 0;
    std::nth_element(gaps.data(), gaps.data() + count / 2, gaps.data() + count);
    const double widestGap = std::max(kVoidGaps * gaps[count / 2], 4 * radius);
    for (std::size_t first = 0, end = 1; end <= count; ++end) {
      if (end < count && samples[end] - samples[end - 1] <= widestGap) continue;
      const double margin =
          std::min((samples[end - 1] - samples[first]) * 4 / static_cast<double>(end - first), widestGap / 2);
      if (end - first > 2) keep({samples[first] - margin, samples[end - 1] + margin});
      first = end;
    }
    if (count_ == 0) keep({samples[0], samples[count - 1]});
  }

  double size() const { return place(std::numeric_limits<double>::max()); }

  double place(double coordinate) const {
    double total = 0;
    for (const Stretch& stretch : std::span(stretches_).first(count_)) {
      const double above = coordinate > stretch.low ? coordinate : stretch.low;
      total += (above < stretch.high ? above : stretch.high) - stretch.low;
    }
    return total;
  }

 private:
  /// A gap of so many times the usual one is a void.
  static constexpr double kVoidGaps = 40;

  struct Stretch {
    double low = 0, high = 0;
  };

  void keep(Stretch stretch) {
    if (count_ > 0) stretch.low = std::max(stretch.low, stretches_[count_ - 1].high);
    if (count_ < stretches_.size()) stretches_[count_++] = stretch;
    stretches_[count_ - 1].high = stretch.high;
  }

  std::array<Stretch, 8> stretches_{};
  std::size_t count_ = 0;
};

class Grid {
 public:
  explicit Grid(const Join& join)
      : across_(join.items.x, join.items.rows, std::sqrt(join.limit)),
        down_(join.items.y, join.items.rows, std::sqrt(join.limit)) {
    if (!std::isfinite(across_.size() * down_.size())) return;
    const double mostCells = std::min(kMostCellsPerEntity * static_cast<double>(join.items.rows.size()), 0x1p26) + 64;
    // A little more than the radius, so that rounding never puts a match out of reach, nor does a square that vanishes.
    double height =
        std::max({std::sqrt(join.limit) * (1 + 1e-6), 1e-150, across_.size() / mostCells, down_.size() / mostCells});
    const auto cells = [&] { return (across_.size() / height * kCellsPerRadius + 1) * (down_.size() / height + 1); };
    height *= std::max(1.0, std::sqrt(across_.size() / height * kCellsPerRadius * (down_.size() / height) / mostCells));
    while (cells() > mostCells) height *= 1.125;
    stripsPerUnit_ = 1 / height;
    width_ = static_cast<u32>(across_.size() * stripsPerUnit_ * kCellsPerRadius) + 1;
    strips_ = static_cast<u32>(down_.size() * stripsPerUnit_) + 1;
  }

  bool exists() const { return width_ > 0; }
  u32 width() const { return width_; }
  u32 strips() const { return strips_; }

  struct Sorted {
    std::span<u32> order;
    std::span<u32> starts;  ///< Of each cell, and of one more.
    std::span<u32> cells;   ///< By row.
  };

  Sorted sort(Context& context, const Side& side) const {
    Scratch& scratch = context.scratch;
    const Sorted sorted{scratch.take<u32>(side.rows.size()), scratch.filled<u32>(width_ * strips_ + 2),
                        scratch.take<u32>(side.tableSize)};
    context.workers.runOver(side.rows.size(), 4, [&](std::size_t begin, std::size_t end) {
      const Grid grid = *this;
      for (const u32 row : side.rows.subspan(begin, end - begin)) {
        sorted.cells[row] = grid.cellAt(asReal(side.x[row]), asReal(side.y[row]));
      }
    });
    for (const u32 row : side.rows) ++sorted.starts[sorted.cells[row] + 2];
    std::partial_sum(sorted.starts.begin(), sorted.starts.end(), sorted.starts.begin());
    for (const u32 row : side.rows) sorted.order[sorted.starts[sorted.cells[row] + 1]++] = row;
    return sorted;
  }

 private:
  u32 cellAt(double x, double y) const {
    return static_cast<u32>(down_.place(y) * stripsPerUnit_) * width_ +
           static_cast<u32>(across_.place(x) * stripsPerUnit_ * kCellsPerRadius);
  }

  Axis across_, down_;
  double stripsPerUnit_ = 0;
  u32 width_ = 0, strips_ = 0;
};

struct Block {
  Run probes;
  std::array<Run, 3> items;
};

struct Blocks {
  std::span<Block> all;
  u64 tests = 0;
};

Blocks makeBlocks(Scratch& scratch, const Grid& grid, const Grid::Sorted& probes, const Grid::Sorted& items) {
  Blocks blocks{
      scratch.take<Block>(probes.order.size() / kLanes + std::min<std::size_t>(grid.strips(), probes.order.size()))};
  std::size_t count = 0;
  for (u32 strip = 0; strip < grid.strips(); ++strip) {
    const u32 origin = strip * grid.width(), end = probes.starts[origin + grid.width()];
    for (u32 first = probes.starts[origin]; first < end; first += kLanes) {
      Block& block = blocks.all[count++] = {.probes = {first, std::min(first + kLanes, end)}};
      const u32 left = std::max(probes.cells[probes.order[first]] - origin, kCellsPerRadius) - kCellsPerRadius;
      const u32 right =
          std::min(probes.cells[probes.order[block.probes.end - 1]] - origin + kCellsPerRadius + 1, grid.width());
      for (u32 near = std::max(strip, 1U) - 1; near < std::min(strip + 2, grid.strips()); ++near) {
        const Run run{items.starts[near * grid.width() + left], items.starts[near * grid.width() + right]};
        block.items[near + 1 - strip] = run;
        blocks.tests += run.end - run.begin;
      }
    }
  }
  blocks.all = blocks.all.first(count);
  return blocks;
}

}  // namespace

bool joinOnGrid(Context& context, const Join& join, const Query& query) {
  const Scratch::Scope scope(context.scratch);
  const Grid grid(join);
  if (!grid.exists()) return false;
  const Grid::Sorted items = grid.sort(context, join.items);
  const bool alike = join.probes.rows.data() == join.items.rows.data();
  const Grid::Sorted probes = alike ? items : grid.sort(context, join.probes);
  const Blocks blocks = makeBlocks(context.scratch, grid, probes, items);
  if (blocks.tests > kMostTestsPerEntity * (probes.order.size() + items.order.size())) return false;

  const u32 threads = context.workers.worth(2 * blocks.tests);
  const Scanner scanner(context, join, query, probes.order, items.order, threads);
  const auto count = static_cast<u32>(blocks.all.size());
  context.workers.run(threads, (count + kBlocksPerTask - 1) / kBlocksPerTask, [&](u32 task, u32 worker) {
    const u32 first = task * kBlocksPerTask;
    for (const Block& block : blocks.all.subspan(first, std::min(kBlocksPerTask, count - first))) {
      scanner.scan(block.probes, block.items, worker);
    }
  });
  scanner.finish();
  return true;
}

}  // namespace fabula::economy
