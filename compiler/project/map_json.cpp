#include <fmt/core.h>

#include <cmath>

#include "compiler/project/map_document.hpp"
#include "compiler/source/json.hpp"
#include "compiler/source/names.hpp"

namespace fabula::maps {
namespace {

using Json = JsonValue::Kind;
using Kind = Element::Kind;
using Form = Element::Form;

std::string_view stringAt(const JsonValue& object, std::string_view key) {
  const JsonValue* member = object.find(key);
  return member != nullptr ? member->string : "";
}

double numberAt(const JsonValue& object, std::string_view key) {
  const JsonValue* member = object.find(key);
  return member != nullptr && member->kind == Json::Number ? member->number : std::nan("");
}

const JsonValue* objectAt(const JsonValue& object, std::string_view key) {
  const JsonValue* member = object.find(key);
  return member != nullptr && member->kind == Json::Object ? member : nullptr;
}

std::span<const JsonValue> objectsAt(const JsonValue& object, std::string_view key) {
  const JsonValue* list = object.find(key);
  if (list == nullptr) return {};
  const Unreadable wrong{list->keySpan, fmt::format("{} must be a list of objects", quoted(key))};
  if (list->kind != Json::Array) throw Unreadable(wrong);
  for (const JsonValue& item : list->items) {
    if (item.kind != Json::Object) throw Unreadable(wrong);
  }
  return list->items;
}

Kind kindOfLayer(const JsonValue& layer) {
  const std::string_view type = stringAt(layer, "type");
  if (type == "tilelayer" || type.empty()) return Kind::TileLayer;
  return type == "group" ? Kind::Group : type == "objectgroup" ? Kind::ObjectLayer : Kind::OtherLayer;
}

void addForm(const JsonValue& object, Element& element) {
  for (const JsonValue& member : object.items) {
    if (member.key == "ellipse" && member.boolean) element.form = Form::Ellipse;
    if (member.key == "capsule" && member.boolean) element.form = Form::Capsule;
    if (member.key == "point" && member.boolean) element.form = Form::Point;
    if (member.key == "text" && member.kind == Json::Object) element.form = Form::Text;
    if ((member.key != "polygon" && member.key != "polyline") || member.kind != Json::Array) continue;
    element.form = member.key == "polygon" ? Form::Polygon : Form::Polyline;
    for (const JsonValue& point : member.items) element.points.push_back({numberAt(point, "x"), numberAt(point, "y")});
  }
}

class JsonConverter {
 public:
  JsonConverter(const SourceFile& file, JsonDocument document) : file_(file), document_(std::move(document)) {}

  Element root(Kind kind) const {
    const JsonValue& root = document_.root;
    if (root.kind != Json::Object) {
      throw Unreadable{root.span.before(),
                       fmt::format("a Tiled {} is a JSON object, but this isn't one", nameOf(kind))};
    }
    Element element = convert(root, kind);
    for (const Kind other : {Kind::Map, Kind::Tileset, Kind::Template}) {
      if (other == kind || element.fields.text("type") != nameOf(other)) continue;
      throw Unreadable{element.fields.require("type").span,
                       fmt::format("this is a {}, not a {}", nameOf(other), nameOf(kind))};
    }
    return element;
  }

 private:
  Element convert(const JsonValue& object, Kind kind) const {
    Element element(kind, file_.span(object.span.begin, object.span.begin + 1));
    for (const JsonValue& member : object.items) {
      if (member.kind != Json::Null) element.fields.add(member.key, setting(member));
    }
    addProperties(object.find("properties"), object.find("propertytypes"), element);
    const auto addList = [&](std::string_view key, Kind childKind) {
      for (const JsonValue& item : objectsAt(object, key)) element.children.push_back(convert(item, childKind));
    };
    const auto addOne = [&](std::string_view key, Kind childKind) {
      if (const JsonValue* item = objectAt(object, key)) element.children.push_back(convert(*item, childKind));
    };
    switch (kind) {
      case Kind::Map:
      case Kind::Group:
        addList("tilesets", Kind::Tileset);
        for (const JsonValue& layer : objectsAt(object, "layers")) {
          element.children.push_back(convert(layer, kindOfLayer(layer)));
        }
        addList("transports", Kind::Transport);
        break;
      case Kind::Template:
        addOne("tileset", Kind::Tileset);
        addOne("object", Kind::Object);
        break;
      case Kind::Tileset: addTiles(object, element); break;
      case Kind::Tile: addOne("objectgroup", Kind::ObjectLayer); break;
      case Kind::Object: addForm(object, element); break;
      default: addList("objects", Kind::Object);
    }
    if (const JsonValue* data = object.find("data")) {
      element.readTiles = [this, &object, data](LayerReader& reader) { readTiles(object, *data, reader); };
    }
    return element;
  }

  std::string_view written(const JsonValue& value) const {
    return file_.text().substr(value.span.begin, value.span.end - value.span.begin);
  }

  Setting setting(const JsonValue& value, std::string_view type = "") const {
    if (value.kind != Json::String) return {{std::string(written(value).substr(0, 64)), value.span}, std::string(type)};
    return {{std::string(value.string), file_.span(value.span.begin + 1, value.span.end - 1)}, std::string(type)};
  }

  static std::map<std::string_view, const JsonValue*> byKey(const JsonValue* object) {
    std::map<std::string_view, const JsonValue*> members;
    if (object == nullptr) return members;
    for (const JsonValue& member : object->items) members.emplace(member.key, &member);
    return members;
  }

  /// A list since Tiled 1.2. Before, an object with the types in a second one.
  void addProperties(const JsonValue* properties, const JsonValue* types, Element& element) const {
    if (properties == nullptr) return;
    const auto typeOf = byKey(types);
    for (const JsonValue& property : properties->items) {
      if (properties->kind == Json::Object) {
        const auto type = typeOf.find(property.key);
        element.properties.add(property.key, setting(property, type != typeOf.end() ? type->second->string : ""));
      } else if (const JsonValue* value = property.find("value")) {
        element.properties.add(stringAt(property, "name"), setting(*value, stringAt(property, "type")));
      }
    }
  }

  /// Likewise a list, and before that objects whose keys are the tiles' ids.
  void addTiles(const JsonValue& tileset, Element& element) const {
    if (const JsonValue* offset = objectAt(tileset, "tileoffset")) {
      for (const JsonValue& axis : offset->items) element.fields.add(fmt::format("offset{}", axis.key), setting(axis));
    }
    if (objectAt(tileset, "tiles") == nullptr) {
      for (const JsonValue& tile : objectsAt(tileset, "tiles")) element.children.push_back(convert(tile, Kind::Tile));
    }
    auto tiles = byKey(objectAt(tileset, "tiles"));
    auto properties = byKey(objectAt(tileset, "tileproperties"));
    auto types = byKey(objectAt(tileset, "tilepropertytypes"));
    for (const auto& [id, own] : properties) tiles.try_emplace(id);
    for (const auto& [id, described] : tiles) {
      const Span span = (described != nullptr ? described : properties[id])->keySpan;
      Element tile = described != nullptr ? convert(*described, Kind::Tile) : Element(Kind::Tile, span);
      tile.fields.add("id", {{std::string(id), span}});
      addProperties(properties[id], types[id], tile);
      element.children.push_back(std::move(tile));
    }
  }

  void readTiles(const JsonValue& layer, const JsonValue& data, LayerReader& reader) const {
    reader.begin(data.keySpan);
    const std::string_view encoding = stringAt(layer, "encoding");
    if (!encoding.empty() && encoding != "csv" && encoding != "base64")
      throw unsupportedEncoding(encoding, data.keySpan);
    if (data.kind == Json::Array) {
      for (const JsonValue& tile : data.items) reader.add(written(tile), tile.span);
    } else if (data.kind == Json::String && encoding == "base64") {
      reader.addBase64(data.string, stringAt(layer, "compression"));
    } else {
      throw Unreadable{data.keySpan, "'data' must be a list of numbers, or a string with the encoding 'base64'"};
    }
  }

  const SourceFile& file_;
  JsonDocument document_;
};

}  // namespace

std::optional<Document> parseTiledJson(const SourceFile& file, Kind kind, Diagnostics& diagnostics) {
  std::optional<JsonDocument> document = parseJson(file, diagnostics);
  if (!document) return std::nullopt;
  const auto converter = std::make_shared<const JsonConverter>(file, std::move(*document));
  return Document{converter->root(kind), converter};
}

}  // namespace fabula::maps
