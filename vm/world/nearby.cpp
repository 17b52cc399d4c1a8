#include "vm/world/nearby.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace fabula::world {
namespace {

/// Between these there can be only so many grids, since each has a power of two as its side.
constexpr double kSmallestSide = 0x1p-12;
constexpr double kLargestRadius = 0x1p36;

}  // namespace

NearbyIndex::Cell NearbyIndex::Grid::cellOf(Point position) const {
  constexpr double kFar = 1 << 30;
  const auto whole = [&](double x) {
    const double cells = x / side;
    return static_cast<i32>(cells > -kFar ? std::floor(std::min(cells, kFar)) : -kFar);
  };
  return {whole(position.x), whole(position.y)};
}

u32& NearbyIndex::Grid::headOf(Cell cell) {
  // Neighbours in a row stay neighbours in memory.
  const u32 hash = static_cast<u32>(cell.x) + static_cast<u32>(static_cast<u64>(cell.y) * 0x9E3779B97F4A7C15 >> 32);
  return heads[hash & (heads.size() - 1)];
}

void NearbyIndex::Grid::link(u32 row, Point position) {
  const Cell cell = cellOf(position);
  u32& head = headOf(cell);
  links[row] = {position, cell, kNone, head};
  if (head != kNone) links[head].previous = row;
  head = row;
}

void NearbyIndex::Grid::unlink(u32 row) {
  const Link& gone = links[row];
  (gone.previous != kNone ? links[gone.previous].next : headOf(gone.cell)) = gone.next;
  if (gone.next != kNone) links[gone.next].previous = gone.previous;
}

void NearbyIndex::place(u32 row, Point position) {
  if (row >= rows_.size()) {
    rows_.resize(std::bit_ceil(std::size_t{row} + 1));
    grids_.clear();
  }
  remove(row);
  rows_[row] = {position, true};
  for (Grid& grid : grids_) grid.link(row, position);
}

void NearbyIndex::remove(u32 row) {
  if (row >= rows_.size() || !rows_[row].present) return;
  rows_[row].present = false;
  for (Grid& grid : grids_) grid.unlink(row);
}

NearbyIndex::Grid& NearbyIndex::gridFor(double radius) {
  radius = std::max(radius, kSmallestSide);
  for (Grid& grid : grids_) {
    if (grid.side >= radius && grid.side < radius * 2) return grid;
  }
  const double below = std::ldexp(1, std::ilogb(radius));
  Grid& grid = grids_.emplace_back(Grid{below == radius ? below : 2 * below, std::vector<u32>(2 * rows_.size(), kNone),
                                        std::vector<Link>(rows_.size())});
  for (u32 row = 0; row < rows_.size(); ++row) {
    if (rows_[row].present) grid.link(row, rows_[row].position);
  }
  return grid;
}

u64 NearbyIndex::find(Point centre, double radius, std::vector<u32>& rows) {
  rows.clear();
  if (!(radius >= 0)) return 0;
  u64 measured = 0;
  if (rows_.size() <= 16 || radius > kLargestRadius) {
    for (u32 row = 0; row < rows_.size(); ++row) {
      if (!rows_[row].present) continue;
      ++measured;
      if (distance(rows_[row].position, centre) <= radius) rows.push_back(row);
    }
    return measured;
  }
  Grid& grid = gridFor(radius);
  // A little wider, for the points that only rounding brings within the radius.
  const double reach = radius * (1 + 1e-9) + 1e-150;
  const Cell first = grid.cellOf({centre.x - reach, centre.y - reach});
  const Cell last = grid.cellOf({centre.x + reach, centre.y + reach});
  for (Cell cell = first; cell.y <= last.y; ++cell.y) {
    for (cell.x = first.x; cell.x <= last.x; ++cell.x) {
      for (u32 row = grid.headOf(cell); row != kNone; row = grid.links[row].next) {
        const Link& link = grid.links[row];
        if (link.cell != cell) continue;
        ++measured;
        if (distance(link.position, centre) <= radius) rows.push_back(row);
      }
    }
  }
  return measured;
}

}  // namespace fabula::world
