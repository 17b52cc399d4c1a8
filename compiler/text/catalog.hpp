#pragma once

#include "compiler/ir/analysis.hpp"
#include "compiler/syntax/pattern_reader.hpp"
#include "compiler/text/po.hpp"

namespace fabula::lines {

/// A translation as a module holds it, whose placeholders are the line's; or else its fault.
syntax::WrittenPattern compileTranslation(const ir::Program& program, LineId id, std::string_view translation);

/// One language's PO file, set against the game's lines as they are now.
class Catalog {
 public:
  enum class Standing : u8 { Missing, Stale, Translated };

  /// Without a file, nothing is translated. The analysis outlives it.
  Catalog(const Analysis& analysis, std::string language, SourceId file, Diagnostics& diagnostics);

  const std::string& language() const { return language_; }
  Standing standing(LineId id) const;
  /// Empty if it is missing.
  std::string_view translation(LineId id) const;
  /// Reports the translations in use that are broken, and leaves them out.
  Translation compile(Diagnostics& diagnostics) const;

  /// Takes a translation that was made for this source text. If that isn't the line's any more, it is stale.
  void translate(LineId id, std::string translation, std::string source);
  /// The PO file with an entry for each line. Whatever else a translator wrote stays, as obsolete entries. The catalog
  /// is spent afterwards.
  std::string write();

 private:
  void findEntries(Diagnostics& diagnostics);
  PoEntry header();
  void describe(PoEntry& entry, LineId id, LineId before) const;

  const Analysis& analysis_;
  const ir::Program& program_;
  std::string language_;
  SourceId source_;
  PoFile file_;
  Table<LineId, u32> entries_;  ///< kNone where a line has none.
};

/// A script's path from the game's folder.
std::string_view pathInGame(const Project& project, SourceId file);

}  // namespace fabula::lines
