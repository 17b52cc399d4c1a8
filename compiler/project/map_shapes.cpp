#include "compiler/project/map_shapes.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "vm/support/maths.hpp"

namespace fabula::maps {
namespace {

/// An overlap thinner than this much of a tile is a rounding error.
constexpr double kTouch = 1e-6;

/// The tiles of one axis, from `first` up to `end`.
struct Stretch {
  i32 first, end;
};

Stretch overlapped(double low, double high, i32 least, i32 most) {
  const auto within = [&](double value) { return static_cast<i32>(std::clamp<double>(value, least, most)); };
  return {within(std::floor(low + kTouch)), within(std::ceil(high - kTouch))};
}

struct Edge {
  Point upper, lower;

  double xAt(double y) const { return upper.x + (lower.x - upper.x) * ((y - upper.y) / (lower.y - upper.y)); }
  Stretch rows(Area window) const { return overlapped(upper.y, lower.y, window.top, window.bottom); }
};

std::vector<Edge> edgesOf(const Shape& shape) {
  std::vector<Edge> edges;
  if (shape.points.empty()) return edges;
  Point from = shape.kind == Shape::Kind::Polygon ? shape.points.back() : shape.points.front();
  for (const Point to : shape.points) {
    edges.push_back(from.y <= to.y ? Edge{from, to} : Edge{to, from});
    from = to;
  }
  return edges;
}

/// An ellipse as its rows see it.
class Oval {
 public:
  explicit Oval(const Shape& shape) : centre_(shape.points[0]) {
    const Point u = shape.points[1] - centre_, v = shape.points[2] - centre_;
    reach_ = {length({u.x, v.x}), length({u.y, v.y})};
    if (reach_.y < kTouch || reach_.x == 0) return;
    const double lean = u.x * u.y + v.x * v.y;
    slope_ = lean / (reach_.y * reach_.y);
    waist_ = std::abs(u.x * v.y - u.y * v.x) / reach_.y;
    rightmostAt_ = lean / reach_.x;
  }

  Stretch rows(Area window) const {
    return overlapped(centre_.y - reach_.y, centre_.y + reach_.y, window.top, window.bottom);
  }

  std::pair<double, double> between(double top, double bottom) const {
    if (reach_.y < kTouch) return {centre_.x - reach_.x, centre_.x + reach_.x};
    const auto side = [&](double sign) {
      const double y = std::clamp(sign * rightmostAt_, top - centre_.y, bottom - centre_.y);
      return centre_.x + slope_ * y + sign * waist_ * std::sqrt(std::max(0.0, 1 - y * y / (reach_.y * reach_.y)));
    };
    return {side(-1), side(1)};
  }

 private:
  Point centre_, reach_;
  double slope_ = 0, waist_ = 0, rightmostAt_ = 0;
};

/// A tile is overlapped if an edge passes through it, or else if its centre is inside.
template <class Mark>
void sweep(const Shape& shape, Area window, const Mark& mark) {
  std::vector<Edge> waiting = edgesOf(shape), active;
  std::erase_if(waiting, [&](const Edge& edge) { return edge.rows(window).first >= edge.rows(window).end; });
  std::ranges::sort(waiting, std::greater(), [](const Edge& edge) { return edge.upper.y; });
  std::vector<double> crossings;
  for (i32 row = 0; !waiting.empty() || !active.empty(); ++row) {
    if (active.empty()) row = waiting.back().rows(window).first;
    for (; !waiting.empty() && waiting.back().rows(window).first <= row; waiting.pop_back()) {
      active.push_back(waiting.back());
    }
    crossings.clear();
    for (const Edge& edge : active) {
      const double from = edge.upper.y < row + kTouch ? edge.xAt(row + kTouch) : edge.upper.x;
      const double to = edge.lower.y > row + 1 - kTouch ? edge.xAt(row + 1 - kTouch) : edge.lower.x;
      mark(row, std::min(from, to), std::max(from, to));
      const double middle = row + 0.5;
      if (edge.upper.y <= middle && middle < edge.lower.y) crossings.push_back(edge.xAt(middle));
    }
    std::ranges::sort(crossings);
    for (std::size_t at = 1; shape.kind == Shape::Kind::Polygon && at < crossings.size(); at += 2) {
      mark(row, crossings[at - 1], crossings[at]);
    }
    std::erase_if(active, [&](const Edge& edge) { return edge.rows(window).end <= row + 1; });
  }
}

bool onOneGridLine(double a, double b) {
  return std::abs(a - std::round(a)) <= kTouch && std::abs(b - std::round(a)) <= kTouch;
}

}  // namespace

Transform Transform::turn(double degrees) {
  const double angle = std::fmod(degrees, 360) * (std::numbers::pi / 180);
  return {{cosine(angle), sine(angle)}, {-sine(angle), cosine(angle)}};
}

Transform Transform::then(const Transform& next) const {
  const Transform linear{next.across, next.down};
  return {linear(across), linear(down), next(origin)};
}

Shape Shape::box(Point corner, Point size) {
  return {Kind::Polygon, {corner, corner + Point{size.x, 0}, corner + size, corner + Point{0, size.y}}};
}

Shape Shape::ellipse(Point corner, Point size) {
  const Point centre = corner + size * 0.5;
  return {Kind::Ellipse, {centre, centre + Point{size.x / 2, 0}, centre + Point{0, size.y / 2}}};
}

void Shape::apply(const Transform& transform) {
  for (Point& point : points) point = transform(point);
}

void forEachOverlap(const Shape& shape, Area window, const std::function<void(Area)>& visit) {
  const auto mark = [&](i32 row, double left, double right) {
    const Stretch columns = overlapped(left, right, window.left, window.right);
    if (columns.first < columns.end) visit({columns.first, row, columns.end, row + 1});
  };
  if (shape.kind != Shape::Kind::Ellipse) return sweep(shape, window, mark);
  const Oval oval(shape);
  const Stretch rows = oval.rows(window);
  for (i32 row = rows.first; row < rows.end; ++row) {
    const auto [left, right] = oval.between(row + kTouch, row + 1 - kTouch);
    mark(row, left, right);
  }
}

u64 overlapCost(const Shape& shape, Area window) {
  const auto steps = [](Stretch rows) { return static_cast<u64>(1 + std::max(0, rows.end - rows.first)); };
  if (shape.kind == Shape::Kind::Ellipse) return steps(Oval(shape).rows(window));
  u64 cost = 1;
  for (const Edge& edge : edgesOf(shape)) cost += steps(edge.rows(window));
  return cost;
}

bool isThin(const Shape& shape) {
  if (shape.kind == Shape::Kind::Line || shape.points.empty()) return true;
  const Point first = shape.points.front();
  const Point way = std::ranges::max(shape.points, {}, [&](Point point) { return distance(first, point); }) - first;
  return std::ranges::all_of(shape.points, [&](Point point) {
    return std::abs(way.x * (point.y - first.y) - way.y * (point.x - first.x)) <= kTouch * length(way);
  });
}

bool followsGrid(const Shape& shape) {
  const std::vector<Edge> edges = edgesOf(shape);
  const auto isDot = [](const Edge& edge) { return edge.upper == edge.lower; };
  const bool dot = std::ranges::all_of(edges, isDot);
  return std::ranges::any_of(edges, [&](const Edge& edge) {
    return (dot || !isDot(edge)) &&
           (onOneGridLine(edge.upper.x, edge.lower.x) || onOneGridLine(edge.upper.y, edge.lower.y));
  });
}

void leaveGrid(Shape& shape) {
  const auto alone = [&](double Point::*axis) {
    return std::ranges::all_of(
        shape.points, [&](Point point) { return std::abs(point.*axis - shape.points.front().*axis) <= kTouch; });
  };
  // A straight line moves only sideways, so that its end stays out of the tile beyond.
  const bool upright = alone(&Point::x), level = alone(&Point::y);
  if (followsGrid(shape)) {
    shape.apply(Transform::shift({upright || !level ? 4 * kTouch : 0, level || !upright ? 4 * kTouch : 0}));
  }
}

}  // namespace fabula::maps
