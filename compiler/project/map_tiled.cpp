#include "compiler/project/map_tiled.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "compiler/project/map_canvas.hpp"
#include "compiler/project/map_objects.hpp"
#include "compiler/source/names.hpp"
#include "vm/world/tiles.hpp"

namespace fabula::maps {
namespace {

using Kind = Element::Kind;

constexpr std::string_view kCollision = "collision";

void checkSupported(const Settings& fields) {
  if (const Setting* orientation = fields.find("orientation"); orientation && orientation->text != "orthogonal") {
    throw Unreadable{
        orientation->span,
        fmt::format("the map's orientation is {}, but only orthogonal maps are supported", quoted(orientation->text))};
  }
  if (const Setting* infinite = fields.find("infinite");
      infinite && (infinite->text == "1" || infinite->text == "true")) {
    throw Unreadable{infinite->span, "infinite maps aren't supported", "untick 'Infinite' in Tiled's map properties"};
  }
}

/// All but its walls and transports.
Draft emptyDraft(const Element& root) {
  const Settings& fields = root.fields;
  checkSupported(fields);
  Draft draft;
  const i64 width = fields.whole("width");
  resize(draft.map, width, fields.whole("height"), fields.require("width").span);
  draft.tileSize = {fields.measure("tilewidth", 32), fields.measure("tileheight", 32)};
  if (draft.tileSize.x < 1) fields.refuse("tilewidth", "at least 1");
  if (draft.tileSize.y < 1) fields.refuse("tileheight", "at least 1");
  if (const Setting* id = fields.find("id")) {
    draft.id = fields.whole("id");
    draft.idSpan = id->span;
  } else if (const Setting* property = root.properties.find("id")) {
    draft.id = wholeNumber(property->text);  // An author's `id` of another type has another purpose.
    draft.idSpan = property->span;
  }
  return draft;
}

Area moved(Area area, i32 x, i32 y) { return {area.left + x, area.top + y, area.right + x, area.bottom + y}; }

}  // namespace

class TiledMaps::Reader {
 public:
  Reader(TiledMaps& all, const SourceFile& file, Element& root)
      : all_(all),
        root_(root),
        draft_(emptyDraft(root)),
        grid_(draft_.tileSize),
        canvas_(draft_, file.text().size()),
        palette_(root, all.library_) {}

  Draft read() {
    findLayers(root_, {}, false);
    tilesDecide_ = std::ranges::none_of(layers_, &Layer::solid);
    const bool tilesMatter = std::ranges::any_of(palette_.byFirstGid(), [&](const auto& entry) {
      const Tileset* tileset = entry.second.content.get();
      return tileset == nullptr ? tilesDecide_ : tileset->hasTransports || (tilesDecide_ && tileset->hasShapes);
    });
    for (const Layer& layer : layers_) {
      if (layer.element->kind == Kind::TileLayer && (layer.solid || tilesMatter)) readTiles(layer);
      for (const Element& child : layer.element->children) {
        if (child.kind == Kind::Object) readObject(child, layer);
      }
    }
    for (const Element& child : root_.children) {
      if (child.kind == Kind::Transport) addListedTransport(child);
    }
    if (tilesDecide_ && !foundShapes_ && !mayBeOpen()) explainOpenMap();
    return std::move(draft_);
  }

 private:
  struct Layer {
    const Element* element;
    Point offset;  ///< With those of the groups around it.
    bool solid;
  };

  /// What a tile of a tile layer adds to the map if it stands at (0, 0).
  struct Stamp {
    std::vector<Area> walls;
    std::optional<DraftTransport> transport;
    Area cell;
  };

  bool mayBeOpen() const { return all_.world_.solid && all_.world_.solid->empty(); }

  void warn(Span span, std::string message, std::string suggestion) {
    if (!all_.reported_.insert(span).second) return;
    all_.diagnostics_.report(Code::UnknownResource, span, std::move(message)).suggest(std::move(suggestion));
  }

  /// A map can't go without a file that its walls or a known transport depend on.
  void lacks(const Unreadable& failure, bool needed) {
    if (needed) throw Unreadable(failure);
    if (all_.reported_.contains(failure.span)) return;
    warn(failure.span, failure.message + ", so any transports or walls that come from it are left out",
         failure.suggestion);
  }

  bool saysSolid(const Element& layer) {
    const std::string name = foldCase(trimmed(layer.fields.text("name")));
    all_.layerNames_.insert(name);
    if (layer.kind != Kind::OtherLayer) names_.push_back(layer.fields.text("name"));
    return all_.solidNames_.contains(name) || equalIgnoringCase(trimmed(layer.className()), kCollision);
  }

  void findLayers(const Element& parent, Point offset, bool solid) {
    for (const Element& layer : parent.children) {
      if (layer.kind < Kind::Group || layer.kind > Kind::OtherLayer) continue;
      const Point own = offset + Point{layer.fields.measure("offsetx"), layer.fields.measure("offsety")};
      const bool named = saysSolid(layer);
      if (layer.kind == Kind::Group) {
        findLayers(layer, own, solid || named);
      } else if (layer.kind != Kind::OtherLayer) {
        layers_.push_back({&layer, own, solid || named});
      } else if (named) {
        warn(layer.span, layer.describe() + " is an image, which can't say what is solid",
             "paint the walls in a tile layer, or draw them in an object layer");
      }
    }
  }

  void explainOpenMap() {
    all_.anyLeftOpen_ = true;
    const std::string_view wanted = all_.world_.solid ? std::string_view(all_.world_.solid->front().text) : kCollision;
    std::string meant = NearestName(wanted).among(names_).best();
    for (const std::string_view name : names_) {
      const std::string folded = foldCase(name);
      const auto holds = [&](std::string_view part) { return folded.find(part) != std::string::npos; };
      if (meant.empty() && (holds("coll") || holds("wall") || holds("solid") || holds("block"))) meant = name;
    }
    warn(root_.span,
         fmt::format("nothing on this map is solid: it has no layer {}, and no tile with a collision shape",
                     quoted(wanted)),
         meant.empty()
             ? "list the layers of its walls under 'world.solid' in fabula.json, or make that [] for open maps"
             : fmt::format("if {} holds its walls, list that under 'world.solid' in fabula.json", quoted(meant)));
  }

  /// The one tile that stands for something of about a tile's size.
  Area cellAt(Point pixel) const {
    const auto within = [](double tiles) { return std::clamp<double>(tiles, -kMaxMapSide, kMaxMapSide); };
    const world::Tile tile = world::tileAt({within(pixel.x / grid_.x), within(pixel.y / grid_.y)});
    return {tile.x, tile.y, tile.x + 1, tile.y + 1};
  }

  void readTiles(const Layer& layer) {
    const Element& element = *layer.element;
    const Settings& fields = element.fields;
    const GridMap& map = draft_.map;
    if (fields.measure("width", map.width) != map.width)
      fields.refuse("width", fmt::format("the map's, {}", map.width));
    if (fields.measure("height", map.height) != map.height) {
      fields.refuse("height", fmt::format("the map's, {}", map.height));
    }
    if (!element.readTiles) throw Unreadable{element.span, element.describe() + " lacks 'data'"};
    const Area cell = cellAt(layer.offset + grid_ * 0.5);
    if (layer.solid && (std::fmod(layer.offset.x, grid_.x) != 0 || std::fmod(layer.offset.y, grid_.y) != 0)) {
      warn(element.span,
           fmt::format("{} is offset by a part of a tile, so its walls go to the nearest tiles", element.describe()),
           "offset it by whole tiles");
    }
    std::unordered_map<u32, Stamp> stamps;
    LayerReader reader(map, [&](i32 x, i32 y, u32 gid) {
      if (layer.solid) makeCellSolid(moved(cell, x, y));
      const PlacedTile tile = palette_[gid];
      if (tile.failure != nullptr && tilesDecide_) lacks(*tile.failure, !mayBeOpen());
      if (tile.described == nullptr) return;
      const auto [entry, fresh] = stamps.try_emplace(gid);
      if (fresh) entry->second = stampOf(tile, layer);
      const Stamp& stamp = entry->second;
      for (const Area row : stamp.walls) canvas_.makeSolid(moved(row, x, y), element.span);
      if (stamp.transport) canvas_.addTransport(*stamp.transport, moved(stamp.cell, x, y), element.span);
    });
    element.readTiles(reader);
    reader.finish();
  }

  void makeCellSolid(Area cell) {
    const world::Tile tile{cell.left, cell.top};
    if (world::isInside(draft_.map, tile)) draft_.map.solid[world::indexOf(draft_.map, tile)] = 1;
  }

  Stamp stampOf(const PlacedTile& tile, const Layer& layer) {
    const Point box = tile.sizeInLayer(grid_);
    const Transform transform = tile.into(box, grid_).then(Transform::shift(layer.offset + Point{0, grid_.y - box.y}));
    Stamp stamp{.cell = cellAt(transform(tile.size(grid_) * 0.5))};
    if (isTransportClass(tile.described->className())) {
      stamp.transport =
          transportOf(*tile.described, [&](std::string_view key) { return tile.described->properties.find(key); });
    }
    if (!tilesDecide_ || tile.shapes().empty()) return stamp;
    foundShapes_ = true;
    // Shapes are drawn by hand, and one that strays over its tile's edge isn't meant to wall up the next.
    if (box.x <= grid_.x && box.y <= grid_.y) {
      stamp.walls = {stamp.cell};
      return stamp;
    }
    forEachTileShape(tile, transform, palette_, all_.library_, grid_,
                     [&](Shape shape) { addWall(std::move(shape), *tile.described, stamp.walls); });
    joinRows(stamp.walls);
    return stamp;
  }

  void addWall(Shape pixels, const Element& source, std::vector<Area>& rows) {
    const Shape shape = canvas_.inTiles(std::move(pixels));
    canvas_.addOverlap(shape, rows, source.span);
    if (isThin(shape) && followsGrid(shape)) {
      warn(source.span, source.describe() + " has no width where it lies between tiles, so it makes no wall there",
           "draw a rectangle or a polygon over the tiles that are solid");
    }
  }

  void readObject(const Element& element, const Layer& layer) {
    const MapObject object(element, palette_, all_.library_);
    const bool leads = isTransportClass(object.className());
    if (object.failure() != nullptr)
      return lacks(*object.failure(), layer.solid || leads || (tilesDecide_ && !mayBeOpen()));
    if (leads) addDrawnTransport(element, object, layer);
    if (layer.solid ? object.isText() : !tilesDecide_ || object.tile().shapes().empty()) return;
    foundShapes_ = true;
    object.forEachCollisionShape(grid_, [&](Shape shape) {
      shape.apply(Transform::shift(layer.offset));
      std::vector<Area> rows;
      addWall(std::move(shape), element, rows);
      for (const Area row : rows) canvas_.makeSolid(row, element.span);
    });
  }

  /// An object of the class `transport`, which Tiled keeps when it saves, unlike keys that it doesn't know.
  void addDrawnTransport(const Element& element, const MapObject& object, const Layer& layer) {
    const auto transport = transportOf(element, [&](std::string_view key) { return object.property(key); });
    if (!transport) return;
    std::vector<Area> rows;
    for (Shape& pixels : object.outline(grid_)) {
      pixels.apply(Transform::shift(layer.offset));
      Shape shape = canvas_.inTiles(std::move(pixels));
      if (isThin(shape)) leaveGrid(shape);
      canvas_.addOverlap(shape, rows, element.span);
    }
    joinRows(rows);
    for (const Area row : rows) canvas_.addTransport(*transport, row, element.span);
    if (rows.empty())
      warn(element.span, element.describe() + " is a transport, but covers no tile", "move it onto the map");
  }

  /// Ayai's form counts in tiles, and its end is the first tile beyond.
  void addListedTransport(const Element& element) {
    const Settings& fields = element.fields;
    const Point first{fields.number("start_x"), fields.number("start_y")};
    const Point end{fields.number("end_x"), fields.number("end_y")};
    std::optional<DraftTransport> transport =
        transportOf(element, [&](std::string_view key) { return fields.find(key); });
    if (!transport) return;
    transport->first = first;
    transport->last = end - Point{1, 1};
    draft_.transports.push_back(std::move(*transport));
  }

  /// Without its tiles. Nothing, after a warning, if it leads nowhere.
  std::optional<DraftTransport> transportOf(const Element& element,
                                            const std::function<const Setting*(std::string_view)>& find) {
    constexpr const char* kDefaults =
        "Tiled doesn't save a class's default values: set it here, or on a template or tile";
    Settings values;
    for (const std::string_view key : {"toMap", "toRoomId", "to_x", "to_y"}) {
      const Setting* value = find(key);
      if (value == nullptr || value->text.empty()) continue;
      if (value->type == "object") {
        throw Unreadable{value->span,
                         fmt::format("{} can't be of the type 'object', which names one on this map", quoted(key)),
                         key == "toMap" ? "make it a string or a file" : "make it an int"};
      }
      values.add(key, *value);
    }
    const Setting* name = values.find("toMap");
    if (name == nullptr && values.find("toRoomId") == nullptr) {
      warn(element.span, element.describe() + " leads nowhere: a transport needs 'toMap' or 'toRoomId'", kDefaults);
      return std::nullopt;
    }
    for (const std::string_view key : {"to_x", "to_y"}) {
      if (values.find(key) != nullptr) continue;
      throw Unreadable{element.span,
                       fmt::format("{} lacks {}, which a transport needs", element.describe(), quoted(key)), kDefaults};
    }
    DraftTransport transport{.arrivalPixel = {values.number("to_x"), values.number("to_y")}};
    transport.target = name != nullptr ? *name : values.require("toRoomId");
    if (name == nullptr) transport.toRoom = values.whole("toRoomId");
    if (name == nullptr || name->type != "file") return transport;
    const auto listed = all_.mapNames_.find(all_.files_.findLinked(*name));
    if (listed == all_.mapNames_.end()) {
      warn(name->span,
           fmt::format("this transport leads to the file {}, which is no map of the game", quoted(name->text)),
           "list it under 'maps' in fabula.json: as it is, the transport does nothing");
      return std::nullopt;
    }
    transport.target.text = listed->second;
    return transport;
  }

  TiledMaps& all_;
  const Element& root_;
  Draft draft_;
  Point grid_;
  Canvas canvas_;
  Palette palette_;
  std::vector<Layer> layers_;
  std::vector<std::string_view> names_;
  bool tilesDecide_ = false;  ///< No layer says what is solid, so the tiles' collision shapes do.
  bool foundShapes_ = false;
};

TiledMaps::TiledMaps(const manifest::Manifest& manifest, const SourceSet& sources, LinkedFiles& files,
                     Diagnostics& diagnostics)
    : world_(manifest.world), files_(files), diagnostics_(diagnostics), library_(sources, files) {
  for (const manifest::Map& map : manifest.maps) {
    if (map.file.source) mapNames_.try_emplace(map.file.source, map.name.text);
  }
  if (!world_.solid) {
    solidNames_ = {std::string(kCollision), "collisions"};
    return;
  }
  for (const manifest::Text& name : *world_.solid) solidNames_.insert(foldCase(trimmed(name.text)));
}

Draft TiledMaps::read(const SourceFile& file, Element& root) { return Reader(*this, file, root).read(); }

void TiledMaps::checkSolidNames() {
  if (!world_.solid || layerNames_.empty() || anyLeftOpen_ || diagnostics_.hasErrors()) return;
  for (const manifest::Text& name : *world_.solid) {
    if (layerNames_.contains(foldCase(trimmed(name.text)))) continue;
    diagnostics_.report(Code::UnknownResource, name.span, fmt::format("no map has a layer {}", quoted(name.text)))
        .didYouMean(NearestName(name.text).among(layerNames_).best());
  }
}

}  // namespace fabula::maps
