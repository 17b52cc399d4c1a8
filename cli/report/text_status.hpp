#pragma once

#include "compiler/text/catalog.hpp"

namespace fabula::cli {

/// How far one language is translated and recorded.
struct LanguageStatus {
  std::string language;
  bool source = false;
  std::size_t translated = 0, stale = 0, missing = 0, broken = 0;
  std::size_t words = 0, wordsLeft = 0;  ///< Of the source's text: in all lines, and in those that aren't translated.
  std::vector<std::string> unrecorded;   ///< The ids of spoken lines.
};

/// Reports the broken translations, and looks for recordings in the game's folder.
LanguageStatus statusOf(const Analysis& analysis, const lines::Catalog& catalog, Diagnostics& diagnostics);

std::string statusAsText(std::span<const LanguageStatus> languages);
std::string statusAsJson(std::span<const LanguageStatus> languages);

}  // namespace fabula::cli
