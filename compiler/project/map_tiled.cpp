#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "compiler/project/map_formats.hpp"
#include "compiler/source/names.hpp"

namespace fabula::maps {
namespace {

using manifest::Text;
using Kind = Element::Kind;

constexpr std::string_view kCollision = "collision";

/// Looks values up by name, and names the one that is missing or wrong.
class Values {
 public:
  Values(const std::vector<manifest::Pair>& pairs, Span span, std::string_view owner)
      : pairs_(pairs), span_(span), owner_(owner) {}

  const Text* find(std::string_view key) const {
    const auto found = std::ranges::find_if(pairs_, [&](const manifest::Pair& pair) { return pair.key.text == key; });
    return found != pairs_.end() ? &found->value : nullptr;
  }
  std::string_view text(std::string_view key) const {
    const Text* value = find(key);
    return value != nullptr ? std::string_view(value->text) : "";
  }
  const Text& require(std::string_view key) const {
    if (const Text* value = find(key)) return *value;
    throw Unreadable{span_, fmt::format("{} lacks {}", owner_, quoted(key))};
  }
  double number(std::string_view key) const {
    const std::string_view digits = trimmed(require(key).text);
    double number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (error != std::errc() || end != digits.data() + digits.size() || !std::isfinite(number)) refuse(key, "a number");
    return number;
  }
  double number(std::string_view key, double otherwise) const { return find(key) != nullptr ? number(key) : otherwise; }
  i64 whole(std::string_view key) const {
    const double value = number(key);
    if (value != std::floor(value) || std::abs(value) > 1e18) refuse(key, "a whole number");
    return static_cast<i64>(value);
  }
  [[noreturn]] void refuse(std::string_view key, std::string_view expected) const {
    const Text& value = require(key);
    throw Unreadable{value.span, fmt::format("{} must be {}, but is {}", quoted(key), expected, quoted(value.text))};
  }

 private:
  const std::vector<manifest::Pair>& pairs_;
  Span span_;
  std::string_view owner_;
};

class TiledReader {
 public:
  explicit TiledReader(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  Draft read(const Element& root) {
    const Values fields(root.fields, root.span, "the map");
    checkSupported(fields);
    const i64 width = fields.whole("width");
    resize(draft_.map, width, fields.whole("height"), fields.require("width").span);
    draft_.tileSize = {fields.number("tilewidth", 32), fields.number("tileheight", 32)};
    if (draft_.tileSize.x < 1) fields.refuse("tilewidth", "at least 1");
    if (draft_.tileSize.y < 1) fields.refuse("tileheight", "at least 1");
    if (const Text* id = fields.find("id")) {
      draft_.id = fields.whole("id");
      draft_.idSpan = id->span;
    } else if (const Text* property = Values(root.properties, root.span, "the map").find("id")) {
      draft_.id = wholeNumber(property->text);  // An author's `id` of another type has another purpose.
      draft_.idSpan = property->span;
    }
    visitChildren(root);
    if (!hasCollision_) explainMissingCollision();
    return std::move(draft_);
  }

 private:
  static void checkSupported(const Values& fields) {
    if (fields.text("type") == "tileset") throw Unreadable{fields.require("type").span, "this is a tileset, not a map"};
    if (const Text* orientation = fields.find("orientation"); orientation && orientation->text != "orthogonal") {
      throw Unreadable{orientation->span,
                       fmt::format("the map's orientation is {}, but only orthogonal maps are supported",
                                   quoted(orientation->text))};
    }
    if (const Text* infinite = fields.find("infinite");
        infinite && (infinite->text == "1" || infinite->text == "true")) {
      throw Unreadable{infinite->span, "infinite maps aren't supported", "untick 'Infinite' in Tiled's map properties"};
    }
  }

  void visitChildren(const Element& parent) {
    for (const Element& child : parent.children) {
      if (child.kind == Kind::Transport) {
        addListedTransport(child);
      } else if (child.kind == Kind::Object) {
        addDrawnTransport(child);
      } else {
        visitLayer(child);
      }
    }
  }

  void visitLayer(const Element& layer) {
    const Values fields(layer.fields, layer.span, "the layer");
    if (layer.kind == Kind::TileLayer && fields.text("name") == kCollision) {
      addCollision(layer, fields);
    } else if (equalIgnoringCase(trimmed(fields.text("name")), kCollision)) {
      lookalike_ = &layer;
    }
    visitChildren(layer);
  }

  void addCollision(const Element& layer, const Values& fields) {
    GridMap& map = draft_.map;
    if (fields.number("width", map.width) != map.width) fields.refuse("width", fmt::format("the map's, {}", map.width));
    if (fields.number("height", map.height) != map.height) {
      fields.refuse("height", fmt::format("the map's, {}", map.height));
    }
    if (!layer.addTiles) throw Unreadable{layer.span, "the layer 'collision' lacks 'data'"};
    layer.addTiles(map);
    hasCollision_ = true;
  }

  /// A map may well have nothing solid, but hardly one with a layer that was meant to say what is.
  void explainMissingCollision() {
    if (lookalike_ == nullptr) return;
    const Text name = Values(lookalike_->fields, lookalike_->span, "the layer").require("name");
    if (lookalike_->kind != Kind::TileLayer && name.text == kCollision) {
      throw Unreadable{name.span, "the layer 'collision' must be a tile layer",
                       "paint what is solid with tiles: objects, images and groups of that name aren't read"};
    }
    diagnostics_
        .report(Code::UnknownResource, name.span, "nothing on this map is solid: it has no tile layer 'collision'")
        .didYouMean(kCollision);
  }

  /// Ayai's form counts in tiles, and its end is the first tile beyond.
  void addListedTransport(const Element& element) {
    const Values fields(element.fields, element.span, "the transport");
    const Point first{fields.number("start_x"), fields.number("start_y")};
    addTransport(first, {fields.number("end_x"), fields.number("end_y")}, fields);
  }

  /// An object of the class `transport`, which Tiled keeps when it saves, unlike keys that it doesn't know.
  void addDrawnTransport(const Element& object) {
    const Values fields(object.fields, object.span, "the object");
    if (fields.text("type") != "transport" && fields.text("class") != "transport") return;
    const Values properties(object.properties, object.span, "the transport");
    if (properties.find("toRoomId") == nullptr && properties.find("toMap") == nullptr) return;
    if (fields.number("rotation", 0) != 0) fields.refuse("rotation", "0 for a transport");
    const Point size{fields.number("width", 0), fields.number("height", 0)};
    Point corner{fields.number("x", 0), fields.number("y", 0)};
    if (fields.find("gid") != nullptr) corner.y -= size.y;  // A tile object hangs from its bottom left corner.
    const Point tile = draft_.tileSize;
    const Point first{std::floor(corner.x / tile.x), std::floor(corner.y / tile.y)};
    const Point end{std::max(first.x + 1, std::ceil((corner.x + size.x) / tile.x)),
                    std::max(first.y + 1, std::ceil((corner.y + size.y) / tile.y))};
    addTransport(first, end, properties);
  }

  void addTransport(Point first, Point end, const Values& values) {
    DraftTransport transport{first, end - Point{1, 1}, {values.number("to_x"), values.number("to_y")}};
    if (const Text* name = values.find("toMap")) {
      transport.target = *name;
    } else {
      transport.toRoom = values.whole("toRoomId");
      transport.target = values.require("toRoomId");
    }
    draft_.transports.push_back(std::move(transport));
  }

  Diagnostics& diagnostics_;
  Draft draft_;
  bool hasCollision_ = false;
  const Element* lookalike_ = nullptr;
};

}  // namespace

Draft readTiled(const Element& root, Diagnostics& diagnostics) { return TiledReader(diagnostics).read(root); }

}  // namespace fabula::maps
