#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/project/manifest.hpp"
#include "vm/bytecode/maps.hpp"

namespace fabula::maps {

struct DraftTransport {
  Point first, last;
  Point arrivalPixel;
  std::optional<i64> toRoom;
  manifest::Text target;  ///< The room's number as it is written, or else a map's name.
};

/// A map whose transports aren't linked yet. One that couldn't be read has its name alone.
struct Draft {
  GridMap map;
  Point tileSize{32, 32};
  std::optional<i64> id;
  Span idSpan;
  std::vector<DraftTransport> transports;
};

/// The files that maps name, each by a path relative to the file that holds it.
class LinkedFiles {
 public:
  virtual ~LinkedFiles() = default;
  /// Adds the file to the project's sources, once. Gives none if it can't be read, and says why in `failure`.
  virtual SourceId loadLinked(const manifest::Text& path, Diagnostics& diagnostics, std::string& failure) = 0;
  /// None unless the file is among the sources already.
  virtual SourceId findLinked(const manifest::Text& path) const = 0;
};

/// Reads the Tiled and Moving AI maps that the manifest names, in its order.
std::vector<Draft> readDrafts(const manifest::Manifest& manifest, const SourceSet& sources, LinkedFiles& files,
                              Diagnostics& diagnostics);

}  // namespace fabula::maps
