#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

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

/// The four highest bits of a tile's number in a map say how it is flipped.
inline constexpr u32 kIdWithoutFlips = 0x0FFFFFFF;

/// Takes a tile layer's tiles in order, and hands on those that aren't empty.
class LayerReader {
 public:
  using Visit = std::function<void(i32 x, i32 y, u32 gid)>;

  LayerReader(const GridMap& map, Visit visit) : map_(map), visit_(std::move(visit)) {}

  /// Says where the data stands.
  void begin(Span span) { span_ = span; }
  void add(std::string_view number, Span span);
  void addCsv(std::string_view text);
  void addBase64(std::string_view text, std::string_view compression);
  /// Refuses a layer with more or fewer tiles than the map.
  void finish() const;

 private:
  void addTile(u32 id);

  const GridMap& map_;
  Visit visit_;
  Span span_;
  std::size_t count_ = 0;
};

}  // namespace fabula::maps
