#pragma once

#include <vector>

#include "compiler/project/map_drafts.hpp"
#include "compiler/project/map_shapes.hpp"

namespace fabula::maps {

/// Puts walls and transports on a map. One line of a file can cover the whole map, and do so again and again, so the
/// work has a limit that grows with the map and the file. Passing it is reported at `cause`.
class Canvas {
 public:
  Canvas(Draft& draft, u64 fileBytes);

  /// Takes a shape in pixels, and gives it in tiles.
  Shape inTiles(Shape shape) const;
  /// Adds the tiles that a shape overlaps, as far beyond the map as it is large.
  void addOverlap(const Shape& shape, std::vector<Area>& rows, Span cause);
  void makeSolid(Area row, Span cause);
  /// `transport` has all but its tiles.
  void addTransport(DraftTransport transport, Area row, Span cause);

 private:
  void spend(u64 steps, Span cause);

  Draft& draft_;
  u64 stepsLeft_;
};

/// Puts areas of one row in reading order, and joins those that touch.
void joinRows(std::vector<Area>& rows);

}  // namespace fabula::maps
