#pragma once

#include <string>
#include <vector>

#include "compiler/project/project.hpp"

/// Projects of GAUSS, the adventure thesis's editor.
namespace fabula::cli::gauss {

struct Imported {
  std::vector<MemoryFile> files;
  /// What has no translation, each as "PLACE: WHAT".
  std::vector<std::string> losses;
};

/// Gives no files after reporting an error: the file is no such project at all.
Imported importProject(SourceSet& sources, SourceId project, Diagnostics& diagnostics);

}  // namespace fabula::cli::gauss
