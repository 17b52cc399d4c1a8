#pragma once

#include <stdexcept>

#include "cli/assist/snapshot.hpp"

namespace fabula::assist {

/// Says why a name can't be changed, or not to that.
struct RenameRefused : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Renaming {
  std::vector<Fix> edits;  ///< Ordered by place.
  /// The members of `renames` that keep older saves loading, as JSON; empty if no save holds the name.
  std::string entries;
  /// What adds those to the manifest, if the game has one that can take them.
  std::optional<Fix> manifestEdit;
};

/// The span of the name at this place. Throws RenameRefused.
Span renameableAt(const Snapshot& game, SourceId file, u32 offset);
/// The game is checked with the new name, which is refused if any name would then mean something else. Throws likewise.
Renaming rename(const Snapshot& game, SourceId file, u32 offset, const std::string& name);

}  // namespace fabula::assist
