#include "vm/stage/floor.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <limits>
#include <mutex>
#include <optional>
#include <utility>

#include "vm/stage/outline.hpp"

namespace fabula {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();

Point tamed(Point point) {
  const auto tame = [](double x) { return std::isnan(x) ? 0 : std::clamp(x, -Outline::kFar, Outline::kFar); };
  return {tame(point.x), tame(point.y)};
}

/// The point of each side that is nearest to `target`, the nearest first. Of equals, the one nearer the walker is
/// first.
std::vector<Point> approaches(const Outline& outline, Point target, Point walker, Effort& effort) {
  effort += 4 * outline.sides().size() * std::bit_width(outline.sides().size());
  std::vector<Point> points;
  points.reserve(outline.sides().size());
  for (const Outline::Side& side : outline.sides()) points.push_back(side.nearest(target));
  std::ranges::stable_sort(points, {},
                           [&](Point point) { return std::pair(distance(point, target), distance(point, walker)); });
  return points;
}

Point ontoFloor(const Outline& outline, Point point, Point walker, Effort& effort) {
  return outline.sides().empty() || outline.contains(point, effort)
             ? point
             : approaches(outline, point, walker, effort).front();
}

/// A* over the corners that see each other. Lines of sight are tested only where they would shorten a way.
class Search {
 public:
  Search(const Outline& outline, Point start, Effort& effort) : outline_(outline), effort_(effort) {
    nodes_.push_back({{start}, 0});
    for (const Outline::Corner& corner : outline.corners()) nodes_.push_back({corner});
  }

  /// Empty if there is no way. Every corner that can be reached has then been reached.
  std::vector<Point> runTo(Point goal) {
    while (Node* node = mostPromising(goal)) {
      node->settled = true;
      effort_ += 2 * nodes_.size();
      if (sees(node->corner.at, goal)) return wayThrough(*node, goal);
      for (Node& next : nodes_) relax(*node, next);
    }
    return {};
  }

  /// The shortest way to another goal once runTo has failed; empty if there is none either.
  std::vector<Point> settleFor(Point goal) const {
    effort_ += nodes_.size();
    effort_.poll();
    const Node* best = nullptr;
    double shortest = kNever;
    for (const Node& node : nodes_) {
      const double total = node.walked + distance(node.corner.at, goal);
      if (total < shortest && sees(node.corner.at, goal)) {
        best = &node;
        shortest = total;
      }
    }
    return best != nullptr ? wayThrough(*best, goal) : std::vector<Point>{};
  }

 private:
  struct Node {
    Outline::Corner corner;
    double walked = kNever;
    const Node* previous = nullptr;
    bool settled = false;
  };

  bool sees(Point from, Point to) const { return outline_.clear(from, to, effort_); }

  Node* mostPromising(Point goal) {
    Node* best = nullptr;
    double shortest = kNever;
    for (Node& node : nodes_) {
      if (node.settled || node.walked == kNever) continue;
      const double estimate = node.walked + distance(node.corner.at, goal);
      if (estimate < shortest) {
        best = &node;
        shortest = estimate;
      }
    }
    return best;
  }

  void relax(const Node& from, Node& to) const {
    if (to.settled || !to.corner.grazedTowards(from.corner.at) || !from.corner.grazedTowards(to.corner.at)) return;
    const double walked = from.walked + distance(from.corner.at, to.corner.at);
    if (walked < to.walked && sees(from.corner.at, to.corner.at)) {
      to.walked = walked;
      to.previous = &from;
    }
  }

  static std::vector<Point> wayThrough(const Node& last, Point goal) {
    std::vector<Point> way{goal};
    for (const Node* node = &last; node != nullptr; node = node->previous) way.push_back(node->corner.at);
    std::ranges::reverse(way);
    return way;
  }

  const Outline& outline_;
  Effort& effort_;
  std::vector<Node> nodes_;
};

std::vector<Point> wayFrom(const Outline& outline, Point start, Point target, Effort& effort) {
  const Point goal = ontoFloor(outline, target, start, effort);
  if (outline.clear(start, goal, effort)) return {start, goal};
  Search search(outline, start, effort);
  std::vector<Point> way = search.runTo(goal);
  if (!way.empty()) return way;
  for (const Point point : approaches(outline, target, start, effort)) {
    way = search.settleFor(point);
    if (!way.empty()) return way;
  }
  return {start};
}

}  // namespace

struct Floor::Shared {
  std::vector<Polygon> walkable, holes;
  std::mutex building;
  std::atomic<bool> ready = false;
  std::optional<Outline> outline;
};

Floor::Floor(const Room& room) : shared_(std::make_shared<Shared>()) {
  shared_->walkable = room.walkable;
  shared_->holes = room.holes;
}

const Outline& Floor::outline(const Effort& effort) const {
  // Not std::call_once, which hangs on some platforms after its function has thrown.
  if (!shared_->ready.load(std::memory_order_acquire)) {
    const std::scoped_lock lock(shared_->building);
    if (!shared_->outline) shared_->outline.emplace(shared_->walkable, shared_->holes, effort.uncounted());
    shared_->ready.store(true, std::memory_order_release);
  }
  return *shared_->outline;  // NOLINT(bugprone-unchecked-optional-access): filled just above
}

bool Floor::contains(Point point) const {
  Effort effort;
  return std::isfinite(point.x) && std::isfinite(point.y) && outline(effort).contains(tamed(point), effort);
}

Point Floor::nearest(Point point) const {
  Effort effort;
  return ontoFloor(outline(effort), tamed(point), tamed(point), effort);
}

std::vector<Point> Floor::path(Point from, Point to, Effort& effort) const {
  const Outline& boundary = outline(effort);
  const Point start = ontoFloor(boundary, tamed(from), tamed(from), effort);
  if (boundary.sides().empty() && !contains(start)) return {from};
  std::vector<Point> way = wayFrom(boundary, start, tamed(to), effort);
  if (start != from) way.insert(way.begin(), from);
  way.erase(std::unique(way.begin(), way.end()), way.end());
  return way;
}

std::vector<Point> Floor::path(Point from, Point to) const {
  Effort effort;
  return path(from, to, effort);
}

}  // namespace fabula
