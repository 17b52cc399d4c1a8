#pragma once

#include <span>
#include <string>
#include <vector>

#include "compiler/project/manifest.hpp"
#include "compiler/project/map_drafts.hpp"
#include "compiler/source/diagnostic.hpp"
#include "compiler/source/source.hpp"

namespace fabula {

struct TranslationFile {
  std::string language;
  SourceId source;
};

/// Everything that one game is compiled from.
struct Project {
  /// The scripts, manifests and data files, and the tilesets and templates of maps.
  SourceSet sources;
  /// In load order, each once.
  std::vector<SourceId> scripts;
  manifest::Manifest manifest;
  std::vector<TranslationFile> translations;  ///< In the order of their tags.
  SourceId lineRecord;                        ///< `text/lines.json`, if it is there.
  /// The game's folder: that of its first `fabula.json`, or else the first that is named or holds a named script.
  std::string root;
  /// Maps are read with the project, since only that tells which further files they need.
  std::vector<maps::Draft> maps;
  /// The path of the `.fbc`, if that is what was named. Then there is nothing else.
  std::string modulePath;
  /// The folders that were searched and the files that were missed: where else a change would change the game.
  std::vector<std::string> sought;
  /// What is wrong with the call itself, such as a missing PATH or no sources. Mistakes in files are diagnostics.
  std::string usageError;
};

/// The path of something in the game's folder.
std::string pathUnder(const Project& project, std::string_view relative);

struct MemoryFile {
  std::string path;
  std::string bytes;
};

/// Each path is a source file, a folder, a `fabula.json` (which stands for its folder) or one `.fbc`. An `unsaved`
/// file, named by its canonical path or as in `paths`, takes the place of what is on disk there, if anything is.
Project loadProject(std::span<const std::string> paths, Diagnostics& diagnostics,
                    std::span<const MemoryFile> unsaved = {});

/// As if `files` were one folder, but with the scripts in the order given unless its `fabula.json` lists them.
Project loadProject(std::span<const MemoryFile> files, Diagnostics& diagnostics);

/// The files under `folder` with this extension (".play") in any letter case, in byte order, without hidden entries.
std::vector<std::string> findFiles(const std::string& folder, std::string_view extension, std::string& failure);

}  // namespace fabula
