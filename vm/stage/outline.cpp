#include "vm/stage/outline.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace fabula {
namespace {

double cross(Point a, Point b) { return a.x * b.y - a.y * b.x; }
double dot(Point a, Point b) { return a.x * b.x + a.y * b.y; }
Point unit(Point a) { return a * (1 / length(a)); }

bool opposite(double a, double b, double margin) { return (a > margin && b < -margin) || (a < -margin && b > margin); }

template <class Item, class BoxOf>
BoxTree treeOf(const std::vector<Item>& items, BoxOf boxOf) {
  std::vector<Box> boxes(items.size());
  std::ranges::transform(items, boxes.begin(), [&](const Item& item) { return std::invoke(boxOf, item); });
  return BoxTree(boxes);
}

/// A segment that measures how far points lie beside it and along it.
struct Ruler {
  Ruler(Point a, Point b) : origin(a), span(distance(a, b)), direction(unit(b - a)) {}

  double beside(Point point) const { return cross(direction, point - origin); }
  double along(Point point) const { return dot(direction, point - origin); }
  bool passes(Point point, double margin) const {
    return std::abs(beside(point)) <= margin && along(point) > margin && along(point) < span - margin;
  }
  /// Whether the box lies clearly on one side. `beside` is monotonic in x and y, even as it rounds, so two corners
  /// tell.
  bool misses(const Box& box, double margin) const {
    const Point left{direction.y > 0 ? box.least.x : box.most.x, direction.x > 0 ? box.most.y : box.least.y};
    const Point right{direction.y > 0 ? box.most.x : box.least.x, direction.x > 0 ? box.least.y : box.most.y};
    return beside(left) < -margin || beside(right) > margin;
  }

  Point origin;
  double span;
  Point direction;
};

/// Whether each segment has the other's ends clearly on its two sides.
bool crosses(const Ruler& ruler, Point end, const Outline::Side& side, double margin) {
  if (!opposite(ruler.beside(side.from), ruler.beside(side.to), margin)) return false;
  const Ruler other(side.from, side.to);
  return opposite(other.beside(ruler.origin), other.beside(end), margin);
}

}  // namespace

Point Outline::Side::nearest(Point point) const {
  // Sides along an axis are the common ones, and give exact answers.
  if (from.y == to.y) return {std::clamp(point.x, std::min(from.x, to.x), std::max(from.x, to.x)), from.y};
  if (from.x == to.x) return {from.x, std::clamp(point.y, std::min(from.y, to.y), std::max(from.y, to.y))};
  const Point span = to - from;
  const double share = dot(point - from, span) / dot(span, span);
  return share <= 0 ? from : share >= 1 ? to : from + span * share;
}

bool Outline::Corner::grazedTowards(Point other) const {
  const Point line = other - at;
  return !opposite(cross(line, back), cross(line, on), (std::abs(line.x) + std::abs(line.y)) * 1e-6);
}

bool Outline::Shape::surrounds(Point point) const {
  int winding = 0;
  Point a = points.back();
  for (const Point b : points) {
    if ((a.y <= point.y) != (b.y <= point.y) && (cross(b - a, point - a) > 0) == (a.y < b.y)) {
      winding += a.y < b.y ? 1 : -1;
    }
    a = b;
  }
  return winding != 0;
}

Outline::Shapes::Shapes(const std::vector<Polygon>& polygons) {
  for (const Polygon& polygon : polygons) {
    Shape shape{{}, {{kFar, kFar}, {-kFar, -kFar}}};
    for (const Point point : polygon) {
      if (!(std::abs(point.x) <= kFar && std::abs(point.y) <= kFar)) continue;
      shape.points.push_back(point);
      shape.box = shape.box.with({point, point});
    }
    if (!shape.points.empty()) all.push_back(std::move(shape));
  }
  tree = treeOf(all, &Shape::box);
}

bool Outline::Shapes::surround(Point point, Effort& effort) const {
  effort.poll();
  return tree.anyIn(effort, {point, point}, [&](u32 index) {
    effort += all[index].points.size() / 2;
    return all[index].surrounds(point);
  });
}

Outline::Outline(const std::vector<Polygon>& walkable, const std::vector<Polygon>& holes, Effort effort)
    : walkable_(walkable), holes_(holes) {
  double extent = 1;
  for (const Shapes* shapes : {&walkable_, &holes_}) {
    for (const auto& [points, box] : shapes->all) {
      extent = std::max({extent, -box.least.x, -box.least.y, box.most.x, box.most.y});
    }
  }
  tolerance_ = extent * 1e-12;

  std::vector<Side> all;
  for (const Shapes* shapes : {&walkable_, &holes_}) {
    for (const Shape& shape : shapes->all) {
      const bool ledge = shapes == &walkable_ && flat(shape);
      Point from = shape.points.back();
      for (const Point to : shape.points) {
        if (distance(from, to) > tolerance_) all.push_back({from, to, ledge});
        from = to;
      }
    }
  }
  const BoxTree tree = treeOf(all, &Side::box);
  for (const Side& side : all) {
    Point from = side.from;
    for (const Point to : cuts(side, all, tree.allIn(effort, side.box().widened(tolerance_)))) {
      if (distance(from, to) <= tolerance_) continue;
      keepIfBoundary({from, to, side.ledge}, effort);
      from = to;
    }
  }
  sideTree_ = treeOf(sides_, &Side::box);
  findCorners(effort);
}

/// For a point that is on no polygon's side.
bool Outline::inside(Point point, Effort& effort) const {
  return (walkable_.all.empty() || walkable_.surround(point, effort)) && !holes_.surround(point, effort);
}

bool Outline::flat(const Shape& shape) const {
  const Point first = shape.points.front();
  const Point farthest = std::ranges::max(shape.points, {}, [&](Point point) { return distance(first, point); });
  if (distance(first, farthest) <= tolerance_) return true;
  const Ruler ruler(first, farthest);
  return std::ranges::all_of(shape.points, [&](Point point) { return std::abs(ruler.beside(point)) <= tolerance_; });
}

/// Where other sides meet this one, in order, and then its end.
std::vector<Point> Outline::cuts(const Side& side, const std::vector<Side>& all, std::span<const u32> near) const {
  const Ruler ruler(side.from, side.to);
  std::vector<Point> points;
  for (const u32 index : near) {
    const Side& other = all[index];
    if (ruler.passes(other.from, tolerance_)) points.push_back(other.from);
    if (!crosses(ruler, side.to, other, tolerance_)) continue;
    const Point span = side.to - side.from;
    const Point otherSpan = other.to - other.from;
    Point meeting = side.from + span * (cross(other.from - side.from, otherSpan) / cross(span, otherSpan));
    if (otherSpan.x == 0) meeting.x = other.from.x;
    if (otherSpan.y == 0) meeting.y = other.from.y;
    points.push_back(meeting);
  }
  std::ranges::stable_sort(points, {}, [&](Point point) { return ruler.along(point); });
  points.push_back(side.to);
  return points;
}

void Outline::keepIfBoundary(const Side& piece, Effort& effort) {
  const Point middle = (piece.from + piece.to) * 0.5;
  const Point direction = unit(piece.to - piece.from);
  const Point step = Point{-direction.y, direction.x} * (4 * tolerance_);
  const bool left = inside(middle + step, effort);
  const bool right = inside(middle - step, effort);
  if (left != right) {
    sides_.push_back(left ? Side{piece.from, piece.to} : Side{piece.to, piece.from});
  } else if (piece.ledge && !left &&
             !(holes_.surround(middle + step, effort) && holes_.surround(middle - step, effort))) {
    sides_.push_back(piece);
  }
}

void Outline::findCorners(Effort& effort) {
  struct Meeting {
    Corner corner;
    int arriving = 0, leaving = 0;
    bool ledge = false;
  };
  std::vector<Meeting> meetings;
  // For each side, the meetings at its two ends. Each meeting is at an end of a side, so the tree finds it.
  std::vector<std::array<u32, 2>> ends(sides_.size(), {kNone, kNone});
  const auto meetingAt = [&](Point point, u32& end) -> Meeting& {
    effort.poll();
    for (const u32 side : sideTree_.allIn(effort, Box{point, point}.widened(2 * tolerance_))) {
      for (const u32 known : ends[side]) {
        if (known >= end) continue;
        const Point gap = meetings[known].corner.at - point;
        if (std::abs(gap.x) <= tolerance_ && std::abs(gap.y) <= tolerance_) end = known;
      }
    }
    if (end != kNone) return meetings[end];
    end = static_cast<u32>(meetings.size());
    return meetings.emplace_back(Meeting{{point}});
  };
  for (std::size_t index = 0; index < sides_.size(); ++index) {
    const Side& side = sides_[index];
    const Point direction = unit(side.to - side.from);
    Meeting& start = meetingAt(side.from, ends[index][0]);
    start.corner.on = direction;
    start.leaving++;
    start.ledge |= side.ledge;
    Meeting& end = meetingAt(side.to, ends[index][1]);
    end.corner.back = direction * -1;
    end.arriving++;
    end.ledge |= side.ledge;
  }
  for (const Meeting& meeting : meetings) {
    if (meeting.arriving != 1 || meeting.leaving != 1 || meeting.ledge) {
      corners_.push_back({meeting.corner.at});
    } else if (cross(meeting.corner.back, meeting.corner.on) > 0) {
      corners_.push_back(meeting.corner);  // It juts into the floor.
    }
  }
}

bool Outline::contains(Point point, Effort& effort) const {
  // The nudge, in no direction that an author would draw, takes the point off any seam between two polygons.
  if (inside(point + Point{0.3183098861, 0.2718281828} * tolerance_, effort)) return true;
  return sideTree_.anyIn(effort, Box{point, point}.widened(tolerance_),
                         [&](u32 side) { return distance(point, sides_[side].nearest(point)) <= tolerance_; });
}

bool Outline::clear(Point a, Point b, Effort& effort) const {
  effort += 8;
  effort.poll();
  if (sides_.empty() || distance(a, b) <= tolerance_) return true;
  // Measuring from the end nearer the origin keeps the digits that matter when the other is very far away.
  if (dot(b, b) < dot(a, a)) std::swap(a, b);
  const Ruler ruler(a, b);
  std::vector<double> touches;
  const Box area = Box::around(a, b).widened(tolerance_);
  const auto near = [&](const Box& box) { return box.meets(area) && !ruler.misses(box, tolerance_); };
  const auto blocks = [&](u32 index) {
    const Side& side = sides_[index];
    if (crosses(ruler, b, side, tolerance_)) return true;
    for (const Point end : {side.from, side.to}) {
      if (ruler.passes(end, tolerance_)) touches.push_back(ruler.along(end));
    }
    return false;
  };
  if (sideTree_.any(effort, near, blocks)) return false;
  // Between two touches the line is wholly on the floor or wholly off it.
  std::ranges::sort(touches);
  double done = 0;
  const auto onFloorUpTo = [&](double next) {
    const double middle = (done + next) / 2;
    const bool empty = next - done <= tolerance_;
    done = next;
    return empty || contains(a + ruler.direction * middle, effort);
  };
  return std::ranges::all_of(touches, onFloorUpTo) && onFloorUpTo(ruler.span);
}

}  // namespace fabula
