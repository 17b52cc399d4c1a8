#pragma once

#include <string>
#include <vector>

#include "compiler/project/project.hpp"
#include "vm/bytecode/maps.hpp"

namespace fabula {

struct LoadedMaps {
  /// In the manifest's order. One that couldn't be read has its name alone.
  std::vector<GridMap> maps;
  WorldSettings settings;
  /// The transports' targets that are given by name. Only the scripts can tell whether such a map will be generated.
  std::vector<manifest::Text> mentions;
};

/// Takes the maps out of the project, and links their transports.
LoadedMaps linkMaps(Project& project, Diagnostics& diagnostics);

}  // namespace fabula
