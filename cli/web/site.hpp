#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/project/project.hpp"
#include "vm/bytecode/format.hpp"

namespace fabula::cli {

/// The files that a game's page shows or plays.
struct MediaFiles {
  std::map<std::string, std::string> art;                            ///< Each one's path, by what the art calls it.
  std::map<std::string, std::map<std::string, std::string>> voices;  ///< By language, then by the line's id.
  std::vector<std::string> folders;                                  ///< Where a new recording would appear.

  explicit MediaFiles(const Project& project);
  std::vector<std::string> paths() const;
};

/// What a page is given of a game.
struct Site {
  /// `assets/` and a digest of the bytes: safe in any URL, and new whenever they change.
  static constexpr std::string_view kAssetFolder = "assets/";
  enum class Media : u8 { Inside, Beside };

  /// Reads the art and the recordings. Throws CommandError for a file that can't be read.
  Site(const Project& project, Module module, SourceText text, Media media);
  /// For a game that doesn't compile.
  Site(const Project& project, const std::string& errors);

  std::string title, language = "en";
  std::string members;                        ///< Of the page's JSON object.
  std::map<std::string, std::string> assets;  ///< The bytes of what lies beside the page, by its path.
};

/// Where a picture or a sound with these bytes goes. `source` gives its extension.
std::string assetPath(std::string_view source, std::string_view bytes);

}  // namespace fabula::cli
