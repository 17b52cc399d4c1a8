#pragma once

#include "cli/assist/spot.hpp"

namespace fabula::assist {

struct Description {
  std::string code;                             ///< How it is declared or called.
  std::string text;                             ///< In Markdown.
  std::vector<std::pair<u32, u32>> parameters;  ///< Their bytes in `code`.
};

Description describe(const Snapshot& game, SymbolId id);
Description describe(const Module& module, const BuiltinInfo& builtin, Language language);
Description describe(const Word& word);

struct Hover {
  Span span;
  std::vector<Description> descriptions;    ///< One for each overload. None if there is nothing to say.
  Language language = Language::Adventure;  ///< Of their code.
};
Hover hoverAt(const Snapshot& game, SourceId file, u32 offset);

struct Signatures {
  std::vector<Description> overloads;
  u32 active = 0, argument = 0;
};
Signatures signaturesAt(const Spot& spot);

}  // namespace fabula::assist
