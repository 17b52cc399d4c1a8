#pragma once

#include <map>

#include "compiler/syntax/pieces.hpp"

namespace fabula {

/// What `parseFiles` keeps of a game, so that the next call parses only what has changed. For one call at a time.
struct TreeCache {
  struct File {
    syntax::Pieces pieces;
    std::string text;
    /// Of that text. None for a file that is being edited, where a copy would go to waste.
    std::optional<ast::File> tree;
    Diagnostics diagnostics;
  };

  u32 tokensInPiece = 2000;
  std::multimap<std::string, File> files;  ///< By path.
};

}  // namespace fabula
