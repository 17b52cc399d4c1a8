#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "compiler/project/project.hpp"

namespace fabula {

/// A file of library/, which is built into the program.
struct LibraryFile {
  std::string_view library;
  std::string_view name;
  std::string_view text;
};

std::span<const LibraryFile> libraryFiles();

/// Adds the files of the libraries that the manifest names to the project's sources, each once, and gives them in load
/// order. Their paths read like `<rpg>/combat.scriptarin`.
std::vector<SourceId> addLibraries(Project& project, Diagnostics& diagnostics);

}  // namespace fabula
