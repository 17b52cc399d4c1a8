// A grid of strips, each at least a radius high and cut into narrow cells. Sorted by cell, neighbouring probes lie
// close together, and all that a block of them can reach is one run of items in each of three strips.
#include <array>
#include <cmath>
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

struct Extent {
  double low = 0, high = 0;
  double size() const { return high - low; }
};

/// Where most of the items lie along one axis. Outliers are left outside, and share the cells at the edge.
Extent crowdedExtent(const Slot* column, std::span<const u32> rows) {
  std::array<double, kSamples> samples{};
  const std::size_t count = std::min(kSamples, rows.size());
  for (std::size_t i = 0; i < count; ++i) samples[i] = asReal(column[rows[(2 * i + 1) * rows.size() / (2 * count)]]);
  std::sort(samples.begin(), samples.begin() + static_cast<std::ptrdiff_t>(count));
  const Extent middle{samples[count / 8], samples[count - 1 - count / 8]};
  const auto* first = std::lower_bound(samples.data(), samples.data() + count, middle.low - middle.size());
  const auto* last = std::upper_bound(samples.data(), samples.data() + count, middle.high + middle.size()) - 1;
  const double margin = (*last - *first) / 24;
  return {*first - margin, *last + margin};
}

class Grid {
 public:
  explicit Grid(const Join& join)
      : across_(crowdedExtent(join.items.x, join.items.rows)), down_(crowdedExtent(join.items.y, join.items.rows)) {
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

  Sorted sort(Scratch& scratch, const Side& side) const {
    const Sorted sorted{scratch.take<u32>(side.rows.size()), scratch.filled<u32>(width_ * strips_ + 2),
                        scratch.take<u32>(side.tableSize)};
    const Grid grid = *this;
    for (const u32 row : side.rows) {
      const u32 cell = sorted.cells[row] = grid.cellAt(asReal(side.x[row]), asReal(side.y[row]));
      ++sorted.starts[cell + 2];
    }
    std::partial_sum(sorted.starts.begin(), sorted.starts.end(), sorted.starts.begin());
    for (const u32 row : side.rows) sorted.order[sorted.starts[sorted.cells[row] + 1]++] = row;
    return sorted;
  }

 private:
  u32 cellAt(double x, double y) const {
    const auto clamped = [](double place, u32 count) {
      const double last = count - 1, inside = place < last ? place : last;
      return static_cast<u32>(static_cast<i32>(inside > 0 ? inside : 0));
    };
    return clamped((y - down_.low) * stripsPerUnit_, strips_) * width_ +
           clamped((x - across_.low) * (stripsPerUnit_ * kCellsPerRadius), width_);
  }

  Extent across_, down_;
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
  const Grid::Sorted items = grid.sort(context.scratch, join.items);
  const bool alike = join.probes.rows.data() == join.items.rows.data();
  const Grid::Sorted probes = alike ? items : grid.sort(context.scratch, join.probes);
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
