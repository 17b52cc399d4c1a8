#pragma once

#include <map>

#include "compiler/project/project.hpp"
#include "compiler/source/files.hpp"

namespace fabula {

using Game = std::vector<MemoryFile>;

inline std::map<std::string, Game> readSamples() {
  std::map<std::string, Game> games;
  std::string failure;
  for (const std::string& path : findFiles("samples", "", failure)) {
    std::size_t slash = path.find('/', std::string_view("samples/").size());
    if (slash != std::string::npos)
      games[path.substr(0, slash)].push_back({path.substr(slash + 1), readFile(path, failure).value()});
  }
  return games;
}

}  // namespace fabula
