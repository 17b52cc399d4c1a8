#include "compiler/project/map_tilesets.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/source/names.hpp"

namespace fabula::maps {
namespace {

using Kind = Element::Kind;

constexpr u32 kFlippedAcross = 1U << 31, kFlippedDown = 1U << 30, kFlippedDiagonally = 1U << 29;

constexpr std::pair<std::string_view, Point> kAnchors[] = {
    {"topleft", {0, 0}}, {"top", {0.5, 0}},      {"topright", {1, 0}}, {"left", {0, 0.5}},      {"center", {0.5, 0.5}},
    {"right", {1, 0.5}}, {"bottomleft", {0, 1}}, {"bottom", {0.5, 1}}, {"bottomright", {1, 1}}, {"unspecified", {0, 1}},
    {"", {0, 1}}};

void throwFirstError(const Diagnostics& found) {
  if (!found.hasErrors()) return;
  const Diagnostic& first = found.all().front();
  throw Unreadable{first.span, first.message, first.suggestion, first.code};
}

Element parseBorrowed(const SourceFile& file, Kind kind) {
  if (trimmed(file.text()).starts_with('<')) return parseTiledXml(file, kind).root;
  Diagnostics found;
  std::optional<Document> document = parseTiledJson(file, kind, found);
  throwFirstError(found);
  if (!document) throw Unreadable{file.span(0, 0), "this isn't text"};
  return std::move(document->root);
}

}  // namespace

bool isTransportClass(std::string_view name) { return equalIgnoringCase(name, "transport"); }

Tileset::Tileset(Element described) : element(std::move(described)) {
  for (const Element& tile : element.children) {
    if (tile.kind != Kind::Tile) continue;
    tiles.emplace(tile.fields.whole("id"), &tile);
    hasShapes = hasShapes || !PlacedTile{.described = &tile}.shapes().empty();
    hasTransports = hasTransports || isTransportClass(tile.className());
  }
}

std::vector<const Element*> PlacedTile::shapes() const {
  std::vector<const Element*> objects;
  if (described == nullptr) return objects;
  for (const Element& layer : described->children) {
    for (const Element& object : layer.children) {
      if (object.kind == Kind::Object && object.form != Element::Form::Text) objects.push_back(&object);
    }
  }
  return objects;
}

Point PlacedTile::size(Point grid) const {
  Point found = grid;
  const auto take = [&](const Settings& fields, std::string_view width, std::string_view height) {
    const Point given{fields.measure(width), fields.measure(height)};
    if (given.x >= 1 && given.y >= 1) found = given;
  };
  if (tileset != nullptr) take(tileset->element.fields, "tilewidth", "tileheight");
  // In a collection of images each tile has its own, or a part of it.
  if (described != nullptr) take(described->fields, "imagewidth", "imageheight");
  if (described != nullptr) take(described->fields, "width", "height");
  return found;
}

Point PlacedTile::sizeInLayer(Point grid) const {
  return tileset != nullptr && tileset->element.fields.text("tilerendersize") == "grid" ? grid : size(grid);
}

Point PlacedTile::anchor() const {
  const std::string_view alignment = tileset != nullptr ? tileset->element.fields.text("objectalignment") : "";
  for (const auto& [name, point] : kAnchors) {
    if (name == alignment) return point;
  }
  tileset->element.fields.refuse("objectalignment", "one of Tiled's, such as 'topleft' or 'center'");
}

Transform PlacedTile::into(Point box, Point grid) const {
  const Point picture = size(grid);
  Point scale{box.x / picture.x, box.y / picture.y};
  Point centre = box * 0.5;
  if (tileset != nullptr) {
    const Settings& fields = tileset->element.fields;
    if (fields.text("fillmode") == "preserve-aspect-fit") scale.x = scale.y = std::min(scale.x, scale.y);
    centre = centre + Point{fields.measure("offsetx") * scale.x, fields.measure("offsety") * scale.y};
  }
  Transform transform = Transform::shift(picture * -0.5).then(Transform::scale(scale));
  if ((gid & kFlippedDiagonally) != 0) {
    transform = transform.then({{0, 1}, {1, 0}});
    centre = centre + Point{1, 1} * ((box.y - box.x) / 2);  // Its bottom left corner stays.
  }
  const Point mirror{(gid & kFlippedAcross) != 0 ? -1.0 : 1.0, (gid & kFlippedDown) != 0 ? -1.0 : 1.0};
  return transform.then(Transform::scale(mirror)).then(Transform::shift(centre));
}

Palette::Palette(Element& owner, Library& library) {
  for (Element& child : owner.children) {
    if (child.kind != Kind::Tileset) continue;
    Borrowed<Tileset>& entry = tilesets_[static_cast<i64>(child.fields.measure("firstgid", 1))];
    if (const Setting* source = child.fields.find("source")) {
      entry = library.tilesetAt(*source);
    } else {
      entry = {std::make_shared<const Tileset>(std::move(child))};
    }
  }
}

PlacedTile Palette::operator[](u32 gid) const {
  PlacedTile tile{gid};
  const i64 id = gid & kIdWithoutFlips;
  const auto after = tilesets_.upper_bound(id);
  if (after == tilesets_.begin()) return tile;
  const auto& [firstGid, entry] = *std::prev(after);
  if (entry.failure) tile.failure = &*entry.failure;
  tile.tileset = entry.content.get();
  if (tile.tileset == nullptr) return tile;
  const auto described = tile.tileset->tiles.find(id - firstGid);
  if (described != tile.tileset->tiles.end()) tile.described = described->second;
  return tile;
}

template <class Content, class Make>
Borrowed<Content> Library::borrow(const manifest::Text& path, Kind kind, std::map<SourceId, Borrowed<Content>>& read,
                                  const Make& make) {
  Diagnostics found;
  std::string failure;
  const SourceId id = files_.loadLinked(path, found, failure);
  if (!id) {
    return {nullptr,
            Unreadable{path.span, fmt::format("the {} {} is missing", nameOf(kind), quoted(path.text)), failure}};
  }
  const auto [entry, fresh] = read.try_emplace(id);
  if (!fresh) return entry->second;
  try {
    throwFirstError(found);
    entry->second.content = make(parseBorrowed(sources_[id], kind));
  } catch (const Unreadable& error) {
    entry->second.failure = error;
  }
  return entry->second;
}

Borrowed<Tileset> Library::tilesetAt(const manifest::Text& path) {
  return borrow(path, Kind::Tileset, tilesets_, [](Element root) {
    root.fields.require("tilewidth");  // Old JSON files don't say what they are.
    return std::make_shared<const Tileset>(std::move(root));
  });
}

const Borrowed<Template>& Library::templateAt(const manifest::Text& path) {
  const auto [entry, fresh] = templatesByPath_.try_emplace({path.span.file, path.text});
  if (!fresh) return entry->second;
  return entry->second = borrow(path, Kind::Template, templates_, [this](Element root) {
           Palette palette(root, *this);
           const auto object = std::ranges::find(root.children, Kind::Object, &Element::kind);
           if (object == root.children.end()) throw Unreadable{root.span, "the template lacks 'object'"};
           return std::make_shared<const Template>(Template{std::move(*object), std::move(palette)});
         });
}

}  // namespace fabula::maps
