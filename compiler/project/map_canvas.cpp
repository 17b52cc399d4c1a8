#include "compiler/project/map_canvas.hpp"

#include <algorithm>
#include <utility>

#include "compiler/project/map_formats.hpp"

namespace fabula::maps {

Canvas::Canvas(Draft& draft, u64 fileBytes)
    : draft_(draft), stepsLeft_(16 * draft.map.solid.size() + 64 * fileBytes + (u64{1} << 24)) {}

void Canvas::spend(u64 steps, Span cause) {
  if (steps > stepsLeft_) {
    throw Unreadable{cause, "the map's shapes cover it too many times over", "draw fewer or simpler shapes",
                     Code::Limit};
  }
  stepsLeft_ -= steps;
}

Shape Canvas::inTiles(Shape shape) const {
  shape.apply(Transform::scale({1 / draft_.tileSize.x, 1 / draft_.tileSize.y}));
  return shape;
}

void Canvas::addOverlap(const Shape& shape, std::vector<Area>& rows, Span cause) {
  const auto width = static_cast<i32>(draft_.map.width), height = static_cast<i32>(draft_.map.height);
  const Area window{-width, -height, 2 * width, 2 * height};
  spend(4 * overlapCost(shape, window), cause);
  std::vector<Area> row;
  const auto flush = [&] {
    joinRows(row);
    rows.insert(rows.end(), row.begin(), row.end());
    row.clear();
  };
  forEachOverlap(shape, window, [&](Area area) {
    if (!row.empty() && row.back().top != area.top) flush();
    row.push_back(area);
  });
  flush();
}

void Canvas::makeSolid(Area row, Span cause) {
  GridMap& map = draft_.map;
  const i64 left = std::max(row.left, 0), count = std::min<i64>(row.right, map.width) - left;
  const bool inside = count > 0 && row.top >= 0 && std::cmp_less(row.top, map.height);
  spend(1 + (inside ? count / 64 : 0), cause);
  if (inside) std::fill_n(map.solid.begin() + i64{row.top} * map.width + left, count, 1);
}

void Canvas::addTransport(DraftTransport transport, Area row, Span cause) {
  transport.first = {static_cast<double>(row.left), static_cast<double>(row.top)};
  transport.last = {row.right - 1.0, row.bottom - 1.0};
  if (!draft_.transports.empty()) {
    DraftTransport& before = draft_.transports.back();
    const bool below = transport.first == Point{before.first.x, before.last.y + 1} && transport.last.x == before.last.x;
    const bool beside =
        transport.first == Point{before.last.x + 1, before.first.y} && transport.last.y == before.last.y;
    if ((below || beside) && before.target.span == transport.target.span &&
        before.arrivalPixel == transport.arrivalPixel) {
      before.last = transport.last;
      return;
    }
  }
  spend(sizeof transport + transport.target.text.size(), cause);
  draft_.transports.push_back(std::move(transport));
}

void joinRows(std::vector<Area>& rows) {
  std::ranges::sort(rows, {}, [](Area row) { return std::pair(row.top, row.left); });
  std::size_t kept = 0;
  for (const Area row : rows) {
    if (kept > 0 && rows[kept - 1].top == row.top && rows[kept - 1].right >= row.left) {
      rows[kept - 1].right = std::max(rows[kept - 1].right, row.right);
    } else {
      rows[kept++] = row;
    }
  }
  rows.resize(kept);
}

}  // namespace fabula::maps
