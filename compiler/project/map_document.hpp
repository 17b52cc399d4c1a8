#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/project/map_formats.hpp"

/// A file of Tiled's, the same from JSON as from XML.
namespace fabula::maps {

/// A field, or a property that the author added.
struct Setting : manifest::Text {
  std::string type;  ///< A property's, such as `file`.
};

/// Looks values up by name, and names the one that is missing or wrong.
class Settings {
 public:
  Settings() = default;
  /// `owner` is how messages speak of what stands at `span`.
  Settings(Span span, std::string_view owner) : span_(span), owner_(owner) {}

  void add(std::string_view key, Setting value) { values_.try_emplace(std::string(key), std::move(value)); }
  const Setting* find(std::string_view key) const;
  const Setting& require(std::string_view key) const;
  /// Empty if it is missing.
  std::string_view text(std::string_view key) const;
  double number(std::string_view key) const;
  i64 whole(std::string_view key) const;
  /// A number that is small enough to work with, as a length in pixels is.
  double measure(std::string_view key, double otherwise = 0) const;
  [[noreturn]] void refuse(std::string_view key, std::string_view expected) const;

 private:
  std::map<std::string, Setting, std::less<>> values_;
  Span span_;
  std::string_view owner_;
};

inline constexpr double kMaxMeasure = 1e12;

std::optional<double> finiteNumber(std::string_view text);

struct Element {
  enum class Kind : u8 { Map, Tileset, Template, Tile, Group, TileLayer, ObjectLayer, OtherLayer, Object, Transport };
  enum class Form : u8 { Rectangle, Ellipse, Capsule, Point, Polygon, Polyline, Text };

  Element(Kind which, Span where);

  /// Tiled calls it `type` for objects and tiles, except in version 1.9, and `class` for layers.
  std::string_view className() const;
  /// "the object 'door'", or with its id, or with neither.
  std::string describe() const;

  Kind kind;
  Form form = Form::Rectangle;  ///< Of an object.
  Span span;
  /// A tileset has its `tileoffset` as `offsetx` and `offsety`, and a tile its image's size as in JSON.
  Settings fields;
  Settings properties;
  std::vector<Point> points;  ///< Of a polygon or a polyline. What isn't a number there is NaN.
  std::vector<Element> children;
  /// Of a tile layer that has data. It needs the Document.
  std::function<void(LayerReader&)> readTiles;
};

struct Document {
  Element root;
  std::shared_ptr<const void> syntax;
};

/// The root is a Map, a Tileset or a Template, and both refuse a file that says it is another. Nothing after a syntax
/// error in JSON, which has been reported.
std::optional<Document> parseTiledJson(const SourceFile& file, Element::Kind kind, Diagnostics& diagnostics);
Document parseTiledXml(const SourceFile& file, Element::Kind kind);

/// What Tiled calls a file of this kind: `map`, `tileset` or `template`.
std::string_view nameOf(Element::Kind kind);

}  // namespace fabula::maps
