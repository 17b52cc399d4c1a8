#include "vm/stage/outline.hpp"

#include <algorithm>
#include <cmath>

namespace fabula {
namespace {

double cross(Point a, Point b) { return a.x * b.y - a.y * b.x; }
double dot(Point a, Point b) { return a.x * b.x + a.y * b.y; }
Point unit(Point a) { return a * (1 / length(a)); }

bool opposite(double a, double b, double margin) { return (a > margin && b < -margin) || (a < -margin && b > margin); }

/// Whether the boxes around two segments are more than `margin` apart.
bool apart(Point a, Point b, const Outline::Side& side, double margin) {
  return std::max(side.from.x, side.to.x) < std::min(a.x, b.x) - margin ||
         std::min(side.from.x, side.to.x) > std::max(a.x, b.x) + margin ||
         std::max(side.from.y, side.to.y) < std::min(a.y, b.y) - margin ||
         std::min(side.from.y, side.to.y) > std::max(a.y, b.y) + margin;
}

/// A segment that measures how far points lie beside it and along it.
struct Ruler {
  Ruler(Point a, Point b) : origin(a), span(distance(a, b)), direction(unit(b - a)) {}

  double beside(Point point) const { return cross(direction, point - origin); }
  double along(Point point) const { return dot(direction, point - origin); }
  bool passes(Point point, double margin) const {
    return std::abs(beside(point)) <= margin && along(point) > margin && along(point) < span - margin;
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
  if (point.x < least.x || point.x > most.x || point.y < least.y || point.y > most.y) return false;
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

std::vector<Outline::Shape> Outline::shapesOf(const std::vector<Polygon>& polygons) {
  std::vector<Shape> shapes;
  for (const Polygon& polygon : polygons) {
    Shape shape{{}, {kFar, kFar}, {-kFar, -kFar}};
    for (const Point point : polygon) {
      if (!(std::abs(point.x) <= kFar && std::abs(point.y) <= kFar)) continue;
      shape.points.push_back(point);
      shape.least = {std::min(shape.least.x, point.x), std::min(shape.least.y, point.y)};
      shape.most = {std::max(shape.most.x, point.x), std::max(shape.most.y, point.y)};
    }
    if (!shape.points.empty()) shapes.push_back(std::move(shape));
  }
  return shapes;
}

Outline::Outline(const std::vector<Polygon>& walkable, const std::vector<Polygon>& holes)
    : walkable_(shapesOf(walkable)), holes_(shapesOf(holes)) {
  double extent = 1;
  for (const auto* shapes : {&walkable_, &holes_}) {
    for (const Shape& shape : *shapes) {
      extent = std::max({extent, -shape.least.x, -shape.least.y, shape.most.x, shape.most.y});
    }
  }
  tolerance_ = extent * 1e-12;

  std::vector<Side> all;
  for (const auto* shapes : {&walkable_, &holes_}) {
    for (const Shape& shape : *shapes) {
      const bool ledge = shapes == &walkable_ && flat(shape);
      Point from = shape.points.back();
      for (const Point to : shape.points) {
        if (distance(from, to) > tolerance_) all.push_back({from, to, ledge});
        from = to;
      }
    }
  }
  for (const Side& side : all) {
    Point from = side.from;
    for (const Point to : cuts(side, all)) {
      if (distance(from, to) <= tolerance_) continue;
      keepIfBoundary({from, to, side.ledge});
      from = to;
    }
  }
  findCorners();
}

bool Outline::inHole(Point point) const {
  return std::ranges::any_of(holes_, [&](const Shape& hole) { return hole.surrounds(point); });
}

/// For a point that is on no polygon's side.
bool Outline::inside(Point point) const {
  const auto surrounds = [&](const Shape& shape) { return shape.surrounds(point); };
  return (walkable_.empty() || std::ranges::any_of(walkable_, surrounds)) && !inHole(point);
}

bool Outline::flat(const Shape& shape) const {
  const Point first = shape.points.front();
  const Point farthest = std::ranges::max(shape.points, {}, [&](Point point) { return distance(first, point); });
  if (distance(first, farthest) <= tolerance_) return true;
  const Ruler ruler(first, farthest);
  return std::ranges::all_of(shape.points, [&](Point point) { return std::abs(ruler.beside(point)) <= tolerance_; });
}

/// Where other sides meet this one, in order, and then its end.
std::vector<Point> Outline::cuts(const Side& side, const std::vector<Side>& all) const {
  const Ruler ruler(side.from, side.to);
  std::vector<Point> points;
  for (const Side& other : all) {
    if (apart(side.from, side.to, other, tolerance_)) continue;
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

void Outline::keepIfBoundary(const Side& piece) {
  const Point middle = (piece.from + piece.to) * 0.5;
  const Point direction = unit(piece.to - piece.from);
  const Point step = Point{-direction.y, direction.x} * (4 * tolerance_);
  const bool left = inside(middle + step);
  const bool right = inside(middle - step);
  if (left != right) {
    sides_.push_back(left ? Side{piece.from, piece.to} : Side{piece.to, piece.from});
  } else if (piece.ledge && !left && !(inHole(middle + step) && inHole(middle - step))) {
    sides_.push_back(piece);
  }
}

void Outline::findCorners() {
  struct Meeting {
    Corner corner;
    int arriving = 0, leaving = 0;
    bool ledge = false;
  };
  std::vector<Meeting> meetings;
  const auto meetingAt = [&](Point point) -> Meeting& {
    const auto found = std::ranges::find_if(meetings, [&](const Meeting& meeting) {
      const Point gap = meeting.corner.at - point;
      return std::abs(gap.x) <= tolerance_ && std::abs(gap.y) <= tolerance_;
    });
    return found != meetings.end() ? *found : meetings.emplace_back(Meeting{{point}});
  };
  for (const Side& side : sides_) {
    const Point direction = unit(side.to - side.from);
    Meeting& start = meetingAt(side.from);
    start.corner.on = direction;
    start.leaving++;
    start.ledge |= side.ledge;
    Meeting& end = meetingAt(side.to);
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

bool Outline::contains(Point point) const {
  // The nudge, in no direction that an author would draw, takes the point off any seam between two polygons.
  if (inside(point + Point{0.3183098861, 0.2718281828} * tolerance_)) return true;
  return std::ranges::any_of(sides_, [&](const Side& side) {
    return !apart(point, point, side, tolerance_) && distance(point, side.nearest(point)) <= tolerance_;
  });
}

bool Outline::clear(Point a, Point b) const {
  if (sides_.empty() || distance(a, b) <= tolerance_) return true;
  // Measuring from the end nearer the origin keeps the digits that matter when the other is very far away.
  if (dot(b, b) < dot(a, a)) std::swap(a, b);
  const Ruler ruler(a, b);
  std::vector<double> touches;
  for (const Side& side : sides_) {
    if (apart(a, b, side, tolerance_)) continue;
    if (crosses(ruler, b, side, tolerance_)) return false;
    for (const Point end : {side.from, side.to}) {
      if (ruler.passes(end, tolerance_)) touches.push_back(ruler.along(end));
    }
  }
  // Between two touches the line is wholly on the floor or wholly off it.
  std::ranges::sort(touches);
  double done = 0;
  const auto onFloorUpTo = [&](double next) {
    const double middle = (done + next) / 2;
    const bool empty = next - done <= tolerance_;
    done = next;
    return empty || contains(a + ruler.direction * middle);
  };
  return std::ranges::all_of(touches, onFloorUpTo) && onFloorUpTo(ruler.span);
}

}  // namespace fabula
