#pragma once

#include "cli/assist/completion.hpp"
#include "cli/lsp/client.hpp"

namespace fabula::lsp {

/// A request about one file of a game, with all that is needed to answer it.
struct Question {
  const Client& client;
  const Json& parameters;
  const assist::Snapshot& game;
  SourceId file;
  /// The file as it was when the request came. Only for completion and signatures may it differ from the game's.
  const SourceSet& typed;
  assist::Completer& completer;
  std::string& notice;  ///< What the author is to be told besides.
  Ruler ruler{game.sources(), client.unit()};
  SourceId lastFile;  ///< Whose URI is `lastUri`, which takes the disk to work out.
  std::string lastUri;

  const SourceFile& source() const { return game.sources()[file]; }
  u32 offset() const { return client.offsetOf(source().text(), cli::memberOf(parameters, "position")); }
  /// Of the parameter `range`, or else the whole file.
  Span range() const;
  /// Null where the editor can't go.
  Json locationOf(Span span);
};

// reading.cpp
Json completion(Question& question);
Json hover(Question& question);
Json signatureHelp(Question& question);
Json definition(Question& question);
Json references(Question& question);
Json documentHighlight(Question& question);

// structure.cpp
Json documentSymbol(Question& question);
Json workspaceSymbols(Question& question);
Json foldingRange(Question& question);
Json semanticTokens(Question& question);
Json semanticLegend();

// editing.cpp
Json diagnosticOf(Question& question, const Diagnostic& diagnostic);
Json codeAction(Question& question);
Json prepareRename(Question& question);
Json rename(Question& question);
Json formatting(const Client& client, const std::string& path, const std::string& text);

}  // namespace fabula::lsp
