#include <fmt/core.h>

#include "compiler/project/map_formats.hpp"
#include "compiler/source/json.hpp"
#include "compiler/source/names.hpp"

namespace fabula::maps {
namespace {

using Json = JsonValue::Kind;
using Kind = Element::Kind;

std::string_view stringAt(const JsonValue& object, std::string_view key) {
  const JsonValue* member = object.find(key);
  return member != nullptr ? member->string : "";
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
  return type == "group" ? Kind::Group : type == "objectgroup" ? Kind::ObjectLayer : Kind::Other;
}

class Converter {
 public:
  explicit Converter(const SourceFile& file) : file_(file) {}

  Element convert(const JsonValue& object, Kind kind) const {
    Element element{kind, file_.span(object.span.begin, object.span.begin + 1)};
    for (const JsonValue& member : object.items) {
      if (member.key != "data") element.fields.push_back(pair(member.key, member));
    }
    addProperties(object, element);
    for (const JsonValue& layer : objectsAt(object, "layers")) {
      element.children.push_back(convert(layer, kindOfLayer(layer)));
    }
    for (const JsonValue& item : objectsAt(object, "objects")) element.children.push_back(convert(item, Kind::Object));
    for (const JsonValue& item : objectsAt(object, "transports")) {
      element.children.push_back(convert(item, Kind::Transport));
    }
    if (const JsonValue* data = object.find("data")) {
      element.addTiles = [this, &object, data](GridMap& map) { addTiles(object, *data, map); };
    }
    return element;
  }

 private:
  std::string_view written(const JsonValue& value) const {
    return file_.text().substr(value.span.begin, value.span.end - value.span.begin);
  }

  manifest::Pair pair(std::string_view key, const JsonValue& value) const {
    if (value.kind != Json::String)
      return {{std::string(key)}, {std::string(written(value).substr(0, 64)), value.span}};
    return {{std::string(key)}, {std::string(value.string), file_.span(value.span.begin + 1, value.span.end - 1)}};
  }

  /// A list since Tiled 1.2, and an object before.
  void addProperties(const JsonValue& object, Element& element) const {
    const JsonValue* properties = object.find("properties");
    if (properties == nullptr) return;
    for (const JsonValue& property : properties->items) {
      if (properties->kind == Json::Object) {
        element.properties.push_back(pair(property.key, property));
      } else if (const JsonValue* value = property.find("value")) {
        element.properties.push_back(pair(stringAt(property, "name"), *value));
      }
    }
  }

  void addTiles(const JsonValue& layer, const JsonValue& data, GridMap& map) const {
    LayerReader reader(map, data.keySpan);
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
    reader.finish();
  }

  const SourceFile& file_;
};

}  // namespace

std::optional<Draft> readTiledJson(const SourceFile& file, Diagnostics& diagnostics) {
  const std::optional<JsonDocument> document = parseJson(file, diagnostics);
  if (!document) return std::nullopt;
  if (document->root.kind != Json::Object) {
    throw Unreadable{document->root.span.before(), "a Tiled map is a JSON object, but this is a list"};
  }
  const Converter converter(file);
  return readTiled(converter.convert(document->root, Kind::Group), diagnostics);
}

}  // namespace fabula::maps
