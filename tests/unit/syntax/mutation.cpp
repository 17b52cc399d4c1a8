// Deletes, doubles or misspells one token of a sample, and asks for exactly one error within a line of the change.
// FABULA_MUTATIONS sets how many broken results to try for each language; with it set, each miss is shown.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <random>

#include "compiler/driver/driver.hpp"
#include "compiler/syntax/lexer.hpp"
#include "compiler/syntax/parse.hpp"
#include "samples.hpp"

namespace fabula {
namespace {

/// One token of one sample.
struct Site {
  const Game* game;
  std::size_t file;
  syntax::Token token;
  u32 line;
};

std::vector<Site> sitesOf(const std::map<std::string, Game>& games, Language language) {
  std::vector<Site> sites;
  for (const auto& [name, game] : games) {
    for (std::size_t file = 0; file < game.size(); ++file) {
      if (languageOfPath(game[file].path) != language) continue;
      Diagnostics diagnostics;
      SourceFile source(SourceId(0), game[file].path, game[file].bytes, true);
      syntax::Input input{source, language, diagnostics};
      tokenize(input, 0, static_cast<u32>(source.text().size()));
      input.tokens.pop_back();
      for (const syntax::Token& token : input.tokens) sites.push_back({&game, file, token, source.lineOf(token.begin)});
    }
  }
  return sites;
}

/// Drops, doubles or changes a letter, or swaps two.
std::string misspell(std::string word, std::mt19937& random) {
  std::size_t at = random() % word.size();
  switch (word.size() < 2 ? 2 : random() % 4) {
    case 0: return word.erase(at, 1);
    case 1: std::swap(word[at], word[at + 1 < word.size() ? at + 1 : at - 1]); return word;
    case 2: return word.insert(at, 1, word[at]);
    default: word[at] = static_cast<char>('a' + random() % 26); return word;
  }
}

std::string mutate(const std::string& token, bool isWord, std::mt19937& random) {
  auto choice = random() % (isWord ? 3 : 2);
  return choice == 0 ? " " : choice == 1 ? token + " " + token : misspell(token, random);
}

double shareOfExactErrors(Language language) {
  static const std::map<std::string, Game> games = readSamples();
  const char* asked = std::getenv("FABULA_MUTATIONS");
  const int wanted = asked != nullptr ? std::atoi(asked) : 100;
  const std::vector<Site> sites = sitesOf(games, language);
  REQUIRE(!sites.empty());
  std::mt19937 random(1);
  int broken = 0;
  int exact = 0;
  while (broken < wanted) {
    const Site& site = sites[random() % sites.size()];
    Game game = *site.game;
    std::string& text = game[site.file].bytes;
    const std::string token = text.substr(site.token.begin, site.token.end - site.token.begin);
    const std::string changed = mutate(token, isWord(site.token.kind), random);
    text.replace(site.token.begin, token.size(), changed);

    Diagnostics diagnostics;
    Project project = loadProject(game, diagnostics);
    analyze(project, diagnostics);
    if (!diagnostics.hasErrors()) continue;
    ++broken;
    auto isNear = [&](const Diagnostic& error) {
      return error.severity == Severity::Error && project.sources[error.span.file].path() == game[site.file].path &&
             project.sources.start(error.span).line + 1 - site.line <= 2;
    };
    if (diagnostics.errorCount() == 1 && std::any_of(diagnostics.all().begin(), diagnostics.all().end(), isNear)) {
      ++exact;
    } else if (asked != nullptr) {
      fmt::print("== {}:{}: [{}] became [{}], with {} errors\n{}", game[site.file].path, site.line, token, changed,
                 diagnostics.errorCount(), renderText(diagnostics, project.sources, false, 2));
    }
  }
  return 100.0 * exact / broken;
}

}  // namespace

TEST_CASE("one wrong token gives one error, next to it") {
  for (const char* extension : {".adv", ".carl", ".scriptarin", ".rea"}) {
    const double share = shareOfExactErrors(languageOfPath(extension).value());
    fmt::print("{}: {:.1f}% exact\n", extension, share);
    CHECK(share >= 90);
  }
}

}  // namespace fabula
