#pragma once

#include "cli/assist/scope.hpp"

namespace fabula::assist {

/// The cursor, in a text that may be a few keystrokes ahead of the game's snapshot.
struct Spot {
  const Snapshot& game;
  SourceId file;
  std::string_view text;
  u32 offset;

  /// Whether the text differs from the snapshot's by no more than a line, so that the snapshot will do.
  bool isNear() const;
  /// The matching place in the snapshot's text.
  u32 oldOffset() const;
  /// The tokens that lead to the cursor, from the start of a declaration, a placeholder or a line of play.
  Phrase lead() const;
};

}  // namespace fabula::assist
