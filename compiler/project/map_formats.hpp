#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/project/map_drafts.hpp"

/// What the readers of the map formats share.
namespace fabula::maps {

/// Thrown at the first mistake in a file.
struct Unreadable {
  Span span;
  std::string message;
  std::string suggestion;
  Code code = Code::Manifest;
};

/// Gives the map that many open tiles, or refuses the size.
void resize(GridMap& map, i64 width, i64 height, Span span);

std::optional<i64> wholeNumber(std::string_view text);
std::string_view trimmed(std::string_view text);

Draft readMovingAi(const SourceFile& file);

Unreadable unsupportedEncoding(std::string_view encoding, Span span);

/// Takes a tile layer's tiles in order, and makes those of the map solid that aren't empty.
class LayerReader {
 public:
  LayerReader(GridMap& map, Span span) : map_(map), span_(span) {}

  void add(std::string_view number, Span span);
  void addCsv(std::string_view text);
  void addBase64(std::string_view text, std::string_view compression);
  /// Refuses a layer with more or fewer tiles than the map.
  void finish() const;

 private:
  void addTile(u32 id);

  GridMap& map_;
  Span span_;
  std::size_t count_ = 0;
};

/// The map, a layer, an object or a transport of a Tiled file, the same from JSON as from XML.
struct Element {
  enum class Kind : u8 { Other, Group, TileLayer, ObjectLayer, Object, Transport };

  Kind kind = Kind::Other;
  Span span;
  std::vector<manifest::Pair> fields;
  std::vector<manifest::Pair> properties;  ///< Those that the author added in Tiled.
  std::vector<Element> children;
  std::function<void(GridMap&)> addTiles;  ///< Of a tile layer that has data.
};

Draft readTiled(const Element& root, Diagnostics& diagnostics);
/// Nothing after a syntax error, which has been reported.
std::optional<Draft> readTiledJson(const SourceFile& file, Diagnostics& diagnostics);
Draft readTmx(const SourceFile& file, Diagnostics& diagnostics);

}  // namespace fabula::maps
