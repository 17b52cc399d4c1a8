#pragma once

#include <vector>

#include "vm/bytecode/story.hpp"
#include "vm/stage/box_tree.hpp"

namespace fabula {

/// The boundary of a floor, which is what remains of its polygons' sides once they are cut where they meet.
class Outline {
 public:
  struct Side {
    Point from, to;      ///< The floor lies on the side where cross(to - from, point - from) is positive.
    bool ledge = false;  ///< Part of a walkable polygon without area: it is all the floor that there is here.

    Point nearest(Point point) const;
    Box box() const { return Box::around(from, to); }
  };

  /// A place where a shortest way may bend.
  struct Corner {
    Point at;
    Point back, on;  ///< The directions of its two sides; zero where more or fewer meet.

    /// Whether a line from here to `other` only grazes the corner, as a taut string would.
    bool grazedTowards(Point other) const;
  };

  /// Numbers beyond this are brought back to it, so that squares stay finite.
  static constexpr double kFar = 1e150;

  Outline(const std::vector<Polygon>& walkable, const std::vector<Polygon>& holes, Effort effort = {});

  const std::vector<Side>& sides() const { return sides_; }
  const std::vector<Corner>& corners() const { return corners_; }

  bool contains(Point point, Effort& effort) const;

  /// Whether the straight line between two points of the floor stays on it.
  bool clear(Point a, Point b, Effort& effort) const;
  bool clear(Point a, Point b) const {
    Effort effort;
    return clear(a, b, effort);
  }

 private:
  struct Shape {
    Polygon points;
    Box box;
    bool surrounds(Point point) const;
  };
  struct Shapes {
    explicit Shapes(const std::vector<Polygon>& polygons);
    bool surround(Point point, Effort& effort) const;

    std::vector<Shape> all;
    BoxTree tree;
  };

  bool inside(Point point, Effort& effort) const;
  bool flat(const Shape& shape) const;
  std::vector<Point> cuts(const Side& side, const std::vector<Side>& all, std::span<const u32> near) const;
  void keepIfBoundary(const Side& piece, Effort& effort);
  void findCorners(Effort& effort);

  Shapes walkable_, holes_;
  double tolerance_ = 0;  ///< Points this close are one. Far above rounding errors, far below anything visible.
  std::vector<Side> sides_;
  BoxTree sideTree_;
  std::vector<Corner> corners_;
};

}  // namespace fabula
