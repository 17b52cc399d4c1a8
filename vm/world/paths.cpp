#include "vm/world/paths.hpp"

#include <algorithm>
#include <cstdlib>
#include <numbers>
#include <tuple>

namespace fabula::world {
namespace {

constexpr u64 kStraight = u64{1} << 32;
constexpr auto kDiagonal = static_cast<u64>(std::numbers::sqrt2 * kStraight);

/// In glances at a tile: visiting a cell, and taking one from the heap.
constexpr u64 kVisitWork = 12, kQueueWork = 64;

i32 sign(i32 number) { return static_cast<i32>(number > 0) - static_cast<i32>(number < 0); }

}  // namespace

Terrain::Terrain(const GridMap& map)
    : map_(&map), stride_(static_cast<i32>(map.width) + 2), open_(std::size_t{map.width + 2} * (map.height + 2)) {
  for (i32 y = 0; y < static_cast<i32>(map.height); ++y) {
    for (i32 x = 0; x < static_cast<i32>(map.width); ++x) open_[cellOf({x, y})] = isSolid(map, {x, y}) ? 0 : 1;
  }
}

std::optional<double> Pathfinder::length(Terrain& terrain, Tile from, Tile to, double limit) {
  if (!search(terrain, from, to, limit)) return std::nullopt;
  // Counting the steps of each kind gives the same bits, whichever of the shortest ways was found.
  double straight = 0;
  double diagonal = 0;
  for (i32 cell = goal_; cell != start_; cell = nodes_[cell].parent) {
    const Tile before = terrain.tileOf(nodes_[cell].parent);
    (before.x != to.x && before.y != to.y ? diagonal : straight) +=
        std::max(std::abs(before.x - to.x), std::abs(before.y - to.y));
    to = before;
  }
  const double total = straight + diagonal * std::numbers::sqrt2;
  return total <= limit ? std::optional(total) : std::nullopt;
}

std::vector<Tile> Pathfinder::path(Terrain& terrain, Tile from, Tile to) {
  std::vector<Tile> tiles;
  if (!search(terrain, from, to, kNoLimit)) return tiles;
  for (i32 cell = goal_; cell != start_; cell = nodes_[cell].parent) {
    const Tile before = terrain.tileOf(nodes_[cell].parent);
    for (; to != before; to = {to.x + sign(before.x - to.x), to.y + sign(before.y - to.y)}) tiles.push_back(to);
  }
  work_ += 4 * tiles.size();
  std::ranges::reverse(tiles);
  return tiles;
}

bool Pathfinder::search(Terrain& terrain, Tile from, Tile to, double limit) {
  const GridMap& map = terrain.map();
  work_.restart();
  if (isSolid(map, from) || isSolid(map, to) || !(limit >= 0)) return false;
  std::vector<u32>& regions = terrain.regions_;
  if (limit == kNoLimit && !regions.empty() && regions[indexOf(map, from)] != regions[indexOf(map, to)]) return false;

  if (++search_ == 0 || nodes_.size() < terrain.open_.size()) {
    nodes_.assign(std::max(nodes_.size(), terrain.open_.size()), {});
    search_ = 1;
  }
  terrain_ = &terrain;
  open_ = terrain.open_.data();
  start_ = terrain.cellOf(from);
  goal_ = terrain.cellOf(to);
  target_ = to;
  bound_ = static_cast<Cost>(std::min(limit + 0.01, 1e9) * kStraight);
  // Stopping a jump early is always safe, and keeps a short search from scanning a wide, empty map.
  longestJump_ = static_cast<i32>(std::clamp<Cost>(remaining(from) / kStraight, 4, 96));
  nodes_[start_] = {0, start_, search_};
  for (std::vector<i32>& bucket : buckets_) bucket.clear();

  const bool found = settings_.dijkstra ? dijkstra() : settings_.diagonals ? jumpingAStar() : straightAStar();
  if (!found && limit == kNoLimit) {
    regions = regionsOf(map);
    work_.restart();
  }
  return found;
}

bool Pathfinder::improve(i32 cell, i32 parent, Cost cost) {
  Node& node = nodes_[cell];
  if (node.search == search_ && node.cost <= cost) return false;
  node = {cost, parent, search_};
  return true;
}

/// The length of the way if nothing were solid: the Manhattan distance for 4 moves, the octile one for 8.
Pathfinder::Cost Pathfinder::remaining(Tile tile) const {
  const Cost dx = std::abs(tile.x - target_.x);
  const Cost dy = std::abs(tile.y - target_.y);
  const Cost diagonals = settings_.diagonals ? std::min(dx, dy) : 0;
  return (dx + dy - 2 * diagonals) * kStraight + diagonals * kDiagonal;
}

/// No step is shorter than 1, so cells whose costs have the same whole part can't improve each other. They share a
/// bucket, in any order, and no heap is needed.
bool Pathfinder::dijkstra() {
  const i32 stride = terrain_->stride_;
  buckets_[0].push_back(start_);
  for (Cost whole = 0; whole * kStraight <= bound_ && !(buckets_[0].empty() && buckets_[1].empty()); ++whole) {
    work_ += buckets_[0].size() * (settings_.diagonals ? kVisitWork * 2 : kVisitWork);
    work_.poll();
    for (const i32 cell : buckets_[0]) {
      const Cost cost = nodes_[cell].cost;
      if (cost / kStraight != whole) continue;
      if (cell == goal_) return true;
      const auto step = [&](i32 next, Cost total) {
        if (open_[next] != 0 && improve(next, cell, total)) buckets_[total / kStraight - whole].push_back(next);
      };
      for (const i32 offset : {-1, 1, -stride, stride}) step(cell + offset, cost + kStraight);
      if (!settings_.diagonals) continue;
      for (const i32 down : {-stride, stride}) {
        if (open_[cell + down] == 0) continue;
        if (open_[cell - 1] != 0) step(cell + down - 1, cost + kDiagonal);
        if (open_[cell + 1] != 0) step(cell + down + 1, cost + kDiagonal);
      }
    }
    buckets_[0].clear();
    buckets_[0].swap(buckets_[1]);
    buckets_[1].swap(buckets_[2]);
  }
  return false;
}

/// With 4 moves, a step towards the goal keeps the estimate and any other adds 2, so two stacks are the whole queue.
bool Pathfinder::straightAStar() {
  const i32 stride = terrain_->stride_;
  std::vector<i32>& now = buckets_[0];
  std::vector<i32>& later = buckets_[1];
  now.push_back(start_);
  for (Cost estimate = remaining(terrain_->tileOf(start_)); estimate <= bound_ && !now.empty();
       estimate += 2 * kStraight, now.swap(later)) {
    while (!now.empty()) {
      const i32 cell = now.back();
      now.pop_back();
      work_ += kVisitWork;
      work_.poll();
      if (cell == goal_) return true;
      const Tile tile = terrain_->tileOf(cell);
      const auto step = [&](i32 next, bool nearer) {
        if (open_[next] != 0 && improve(next, cell, nodes_[cell].cost + kStraight)) {
          (nearer ? now : later).push_back(next);
        }
      };
      step(cell - stride, target_.y < tile.y);
      step(cell + stride, target_.y > tile.y);
      step(cell - 1, target_.x < tile.x);
      step(cell + 1, target_.x > tile.x);
    }
  }
  return false;
}

/// The order is total, so that every standard library's heap gives the same way. Of equal estimates the one that has
/// come furthest is first.
bool Pathfinder::Candidate::operator<(const Candidate& other) const {
  return std::tie(other.estimate, cost, cell) < std::tie(estimate, other.cost, other.cell);
}

/// A* with Harabor and Grastien's jump points: of the many equally short ways over open ground it follows only the one
/// that goes diagonally first, and queues only the cells where that may turn.
bool Pathfinder::jumpingAStar() {
  heap_.assign(1, {0, 0, start_});
  while (!heap_.empty()) {
    std::pop_heap(heap_.begin(), heap_.end());
    const Candidate best = heap_.back();
    heap_.pop_back();
    work_ += kQueueWork;
    work_.poll();
    if (best.cell == goal_) return true;
    if (best.cost == nodes_[best.cell].cost) expand(best);
  }
  return false;
}

void Pathfinder::expand(const Candidate& from) {
  const Tile tile = terrain_->tileOf(from.cell);
  const Tile parent = terrain_->tileOf(nodes_[from.cell].parent);
  const i32 dx = sign(tile.x - parent.x);
  const i32 dy = sign(tile.y - parent.y);
  if (from.cell == start_) {
    for (i32 direction = 0; direction < 9; ++direction) {
      if (direction != 4) jump(from, direction % 3 - 1, direction / 3 - 1);
    }
    return;
  }
  jump(from, dx, dy);
  if (dx != 0 && dy != 0) {
    jump(from, dx, 0);
    jump(from, 0, dy);
    return;
  }
  // A straight way turns only around the end of a wall beside it.
  for (const i32 side : {-1, 1}) {
    const Tile aside{dx == 0 ? side : 0, dy == 0 ? side : 0};
    if (open_[terrain_->cellOf({tile.x - dx + aside.x, tile.y - dy + aside.y})] != 0) continue;
    jump(from, aside.x, aside.y);
    jump(from, dx + aside.x, dy + aside.y);
  }
}

void Pathfinder::jump(const Candidate& from, i32 dx, i32 dy) {
  const i32 stride = terrain_->stride_;
  const bool diagonal = dx != 0 && dy != 0;
  const i32 ahead = dx + dy * stride;
  const i32 steps =
      diagonal ? diagonalJump(from.cell, dx, dy * stride) : straightJump(from.cell, ahead, dx != 0 ? stride : 1);
  if (steps == 0) return;
  const i32 cell = from.cell + steps * ahead;
  const Cost cost = from.cost + steps * (diagonal ? kDiagonal : kStraight);
  const Cost estimate = cost + remaining(terrain_->tileOf(cell));
  if (estimate > bound_ || !improve(cell, from.cell, cost)) return;
  work_ += kVisitWork;
  heap_.push_back({estimate, cost, cell});
  std::push_heap(heap_.begin(), heap_.end());
}

/// How many steps lead to the next cell worth queueing; 0 at a dead end.
i32 Pathfinder::straightJump(i32 cell, i32 ahead, i32 aside) {
  const auto after = [this](i32 glances, i32 result) {
    work_ += static_cast<u64>(glances) + 2;
    return result;
  };
  for (i32 steps = 1;; ++steps, cell += ahead) {
    const i32 next = cell + ahead;
    if (open_[next] == 0) return after(steps, 0);
    const bool wallEnds = open_[next + aside] > open_[cell + aside] || open_[next - aside] > open_[cell - aside];
    if (wallEnds || next == goal_ || steps == longestJump_) return after(steps, steps);
  }
}

i32 Pathfinder::diagonalJump(i32 cell, i32 across, i32 down) {
  for (i32 steps = 1;; ++steps) {
    if ((open_[cell + across] & open_[cell + down] & open_[cell + across + down]) == 0) return 0;
    cell += across + down;
    if (cell == goal_ || straightJump(cell, across, down) != 0 || straightJump(cell, down, across) != 0) return steps;
  }
}

}  // namespace fabula::world
