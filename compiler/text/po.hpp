#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/source/diagnostic.hpp"
#include "compiler/source/source.hpp"

/// gettext's PO files, with all that a translator may have put in them.
namespace fabula::lines {

struct PoEntry {
  std::string comments;                 ///< The translator's lines, each with its `#` and its end.
  std::string extracted;                ///< Likewise, those that start with `#.`.
  std::string references;               ///< What follows `#:`. It isn't read.
  std::string flags;                    ///< Those but `fuzzy`, each after a comma.
  std::optional<std::string> previous;  ///< The source text that a fuzzy translation was made for.
  std::optional<std::string> context;
  std::string source, translation;
  /// gettext's own plurals, which no line has: `msgid_plural`, then each `msgstr[N]`.
  std::vector<std::string> plurals;
  bool fuzzy = false, obsolete = false;
  u32 begin = 0, translationBegin = 0;  ///< In its file: its first keyword, and its translation's first quote.

  bool isHeader() const { return !context && source.empty() && !obsolete; }
};

struct PoFile {
  std::vector<PoEntry> entries;
  std::string lastComments;  ///< Those that no entry follows.
};

/// Reports what can't be read as `bad-translation`, and goes on with the next entry.
PoFile readPo(const SourceFile& file, Diagnostics& diagnostics);
/// Where these bytes of the entry's translation are written.
Span spanInTranslation(const SourceFile& file, const PoEntry& entry, u32 begin, u32 end);

void appendPo(std::string& out, const PoEntry& entry);

}  // namespace fabula::lines
