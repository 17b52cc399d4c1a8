#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "compiler/project/map_tilesets.hpp"

namespace fabula::maps {

/// Reads the Tiled maps of one game.
class TiledMaps {
 public:
  TiledMaps(const manifest::Manifest& manifest, const SourceSet& sources, LinkedFiles& files, Diagnostics& diagnostics);

  /// Throws Unreadable.
  Draft read(const SourceFile& file, Element& root);
  /// Warns of each name in `world.solid` that no layer has had.
  void checkSolidNames();

 private:
  class Reader;

  const manifest::World& world_;
  LinkedFiles& files_;
  Diagnostics& diagnostics_;
  Library library_;
  std::map<SourceId, std::string> mapNames_;
  std::set<std::string> solidNames_;  ///< In folded case.
  std::set<std::string> layerNames_;  ///< Likewise.
  std::set<Span> reported_;           ///< A mistake in a template or a tileset is one, however often it is used.
  bool anyLeftOpen_ = false;
};

}  // namespace fabula::maps
