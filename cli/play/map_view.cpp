#include "cli/play/map_view.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/play/surroundings.hpp"
#include "compiler/source/names.hpp"
#include "vm/world/tiles.hpp"

namespace fabula::cli {
namespace {

using world::Tile;

constexpr i32 kColumns = 61, kRows = 21;

struct Figure : View::Counter {
  std::string_view name;
  Tile tile;
};

std::string_view markOf(const Figure& figure) {
  if (!figure.alive) return "%";
  const std::string_view text = figure.glyph.empty() ? figure.name : std::string_view(figure.glyph);
  if (text.empty() || static_cast<u8>(text[0]) <= ' ') return "?";
  return text.substr(0, codePointOffset(text, 1));
}

/// The part of a map that fits the terminal, with its centre as near to a tile as the map's edges allow.
class Canvas {
 public:
  Canvas(const GridMap& map, Tile centre)
      : width_(std::min(kColumns, static_cast<i32>(map.width))),
        height_(std::min(kRows, static_cast<i32>(map.height))),
        corner_{std::clamp(centre.x - width_ / 2, 0, static_cast<i32>(map.width) - width_),
                std::clamp(centre.y - height_ / 2, 0, static_cast<i32>(map.height) - height_)} {
    for (i32 at = 0; at < width_ * height_; ++at) {
      marks_.push_back(View::tileMark(map, corner_.x + at % width_, corner_.y + at / width_));
    }
  }

  /// False if the tile is out of view.
  bool put(Tile tile, std::string_view mark) {
    const Tile at{tile.x - corner_.x, tile.y - corner_.y};
    if (at.x < 0 || at.y < 0 || at.x >= width_ || at.y >= height_) return false;
    marks_[at.y * width_ + at.x] = mark;
    return true;
  }

  void addTo(std::vector<std::string>& lines) const {
    for (std::size_t at = 0; at < marks_.size(); ++at) {
      if (at % width_ == 0) lines.emplace_back("  ");
      lines.back() += marks_[at];
    }
  }

 private:
  i32 width_, height_;
  Tile corner_;
  std::vector<std::string_view> marks_;
};

}  // namespace

std::vector<std::string> drawMap(const Machine& machine) {
  const View view = machine.view();
  if (view.map() == nullptr) return {};
  std::vector<Figure> figures;
  for (const View::Actor& actor : view.entities())
    figures.push_back({view.counter(actor), actor.name, world::tileAt(actor.position)});
  auto player = std::ranges::find_if(figures, &Figure::player);
  if (player == figures.end()) {
    player =
        std::ranges::find_if(figures, [](const Figure& figure) { return equalIgnoringCase(figure.name, "Player"); });
  }
  if (player == figures.end()) return {};
  const GridMap* map = player->map.kind == Value::Kind::None ? view.map() : view.map(player->map.text);
  if (map == nullptr) return {};

  Canvas canvas(*map, player->tile);
  std::vector<std::string> legend{fmt::format("@ {}", player->name)};
  for (const bool alive : {false, true}) {
    for (const Figure& figure : figures) {
      if (&figure == &*player || figure.map != player->map || figure.alive != alive) continue;
      if (canvas.put(figure.tile, markOf(figure))) legend.push_back(fmt::format("{} {}", markOf(figure), figure.name));
    }
  }
  canvas.put(player->tile, "@");

  std::vector<std::string> lines{fmt::format("{}, at <{}, {}>:", map->name, player->tile.x, player->tile.y)};
  canvas.addTo(lines);
  lines.push_back(listed(legend));
  return lines;
}

}  // namespace fabula::cli
