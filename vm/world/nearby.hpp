#pragma once

#include <vector>

#include "vm/support/id.hpp"
#include "vm/support/point.hpp"

namespace fabula::world {

/// Finds the points within a radius, among points that move one at a time. Each is known by a small number, its row.
///
/// There is a hashed grid for each magnitude of radius in use, so that a move costs a constant time, and a query what
/// lies about that near.
class NearbyIndex {
 public:
  /// Adds or moves a row.
  void place(u32 row, Point position);
  void remove(u32 row);

  /// Fills `rows`, in no particular order, with those whose distance from `centre` is at most `radius`. Returns
  /// how many it measured, which for more than a few follows from the positions alone.
  u64 find(Point centre, double radius, std::vector<u32>& rows);

 private:
  struct Cell {
    i32 x = 0, y = 0;
    friend bool operator==(Cell, Cell) = default;
  };
  struct Link {
    Point position;
    Cell cell;
    u32 previous = kNone, next = kNone;
  };
  struct Grid {
    double side = 1;
    std::vector<u32> heads;  ///< A power of two of them. Cells that hash alike share a list.
    std::vector<Link> links;

    Cell cellOf(Point position) const;
    u32& headOf(Cell cell);
    void link(u32 row, Point position);
    void unlink(u32 row);
  };
  struct Row {
    Point position;
    bool present = false;
  };

  Grid& gridFor(double radius);

  std::vector<Row> rows_;
  std::vector<Grid> grids_;
};

}  // namespace fabula::world
