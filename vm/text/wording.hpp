#pragma once

#include "vm/text/pattern.hpp"

namespace fabula {

using LineId = Id<struct LineTag>;

/// Text for the player. A row without an id is no line, and has no translations: it is there for its tags, or because
/// it stands for a description.
struct Line {
  /// What it is given to in writing. A template that stands anywhere else is Other, as is what `setText` is given.
  enum class Use : u8 { Spoken, Option, Logged, Description, Other };
  std::string id;
  bool lasting = false;  ///< Its id is fixed or recorded, and so outlasts edits.
  Use use = Use::Other;
  std::vector<std::string> tags;
  std::vector<std::string> placeholders;  ///< The expression of each, in the order of evaluation.
  Pattern pattern;                        ///< In the source's language.
  FABULA_FIELDS(id, lasting, use, tags, placeholders, pattern)
};

struct Translation {
  std::string language;
  Table<LineId, Pattern> patterns;  ///< Empty where the translation is missing or fuzzy.
  FABULA_FIELDS(language, patterns)
};

/// An instruction that shows a line: an Offer, or a built-in that takes text for the player. If the line has
/// placeholders, a Line instruction has made that text. Otherwise it is the source's, and is translated here.
struct Showing {
  u32 function = 0, pc = 0;
  LineId line;
  FABULA_FIELDS(function, pc, line)
};

/// A game's text for the player, in all its languages.
struct Wording {
  std::string language = "en";  ///< The source's.
  Table<LineId, Line> lines;
  std::vector<Translation> translations;
  std::vector<Showing> showings;      ///< In the order of the code.
  std::vector<LineId> things, rooms;  ///< Their declared descriptions, if any.
  FABULA_FIELDS(language, lines, translations, showings, things, rooms)

  /// None if that instruction shows no line.
  LineId shownAt(u32 function, u32 pc) const;
};

/// Renders a game's lines in one language. The wording outlives it.
class Localizer {
 public:
  /// `tag` is as `languageTag` spells it, or empty for the source's text as it stands.
  Localizer(const Wording& wording, std::string_view tag);

  /// The best of the game's languages for the tag.
  const std::string& language() const { return language_; }
  /// Every line reads as it is written.
  bool isSource() const { return translations_.empty() && !pseudo_; }

  /// Appends to `out`. A line that isn't among the wording's has no id to give.
  void render(const Line& line, LineId id, std::span<const Filler> fillers, std::size_t limit, std::string& out) const;

 private:
  struct Candidate {
    const Translation* translation;
    Locale locale;
  };

  std::vector<Candidate> translations_;  ///< The tag's own, then its parents'.
  Locale source_;
  bool pseudo_ = false;
  std::string language_;
};

}  // namespace fabula
