#include <doctest/doctest.h>

#include <algorithm>
#include <set>

#include "games.hpp"
#include "trial.hpp"

namespace fabula::tests {
namespace {

using explore::Problem;
using explore::Report;
using Method = explore::VerifyOptions::Method;
using Names = std::set<std::string>;

Report verified(const std::shared_ptr<const Game>& game, Method method) {
  return explore::verify(game, {method, littleWork()});
}

/// Plays that differ in their timing may end on different fatal moves.
Names findingsOf(const Report& report, bool fatalMoves) {
  Names names;
  for (const Report::Walkthrough& walkthrough : report.walkthroughs)
    names.insert("ending " + std::to_string(walkthrough.ending.index));
  for (const Problem& problem : report.problems) {
    std::string name(nameOf(problem.kind));
    // Without a second object, since one that no trigger takes makes the same move.
    const std::size_t end = problem.name.find(' ', problem.name.find(' ') + 1);
    if (problem.kind != Problem::Kind::DeadEnd || fatalMoves) name += ' ' + problem.name.substr(0, end);
    names.insert(name);
  }
  return names;
}

std::string listed(const Names& names) {
  std::string text;
  for (const std::string& name : names) text += name + "; ";
  return text;
}

struct Tally {
  u64 compared = 0, proved = 0, stuck = 0, timed = 0, guessed = 0, open = 0;
};

void compareMethods(const std::shared_ptr<const Game>& game, Tally& tally, bool guesses = true) {
  const Report truth = verified(game, Method::EveryPosition);
  if (!truth.gaps.empty()) return;
  ++tally.compared;
  tally.proved += truth.problems.empty() ? 1 : 0;
  tally.stuck += findingsOf(truth, false).count("dead-end");
  for (const Method method : {Method::SetsFirst, Method::GuessesFirst, Method::Best}) {
    if (method == Method::GuessesFirst && !guesses) continue;
    CAPTURE(static_cast<int>(method));
    const Report report = verified(game, method);
    const Names found = findingsOf(report, false), all = findingsOf(truth, false);
    // Without some numbers, it tells of the problems that show without them.
    if (report.gaps.empty() && (report.ignored.empty() || report.problems.empty())) CHECK(listed(found) == listed(all));
    tally.guessed += report.ignored.empty() ? 0 : 1;
    CHECK(std::ranges::includes(all, found));
    tally.timed += method == Method::SetsFirst && !report.exact ? 1 : 0;
    // Guesses that fail use up the little work that is allowed here.
    tally.open += report.gaps.empty() || method == Method::GuessesFirst ? 0 : 1;
  }
}

/// Guesses take long, so they are tried only on every so many games.
Tally compareOn(u64 games, std::vector<MemoryFile> (*write)(u64 seed), u64 guessEvery) {
  const u64 first = setting("FABULA_TEST_SEED", 0);
  Tally tally;
  for (u64 seed = first; seed < first + games; ++seed) {
    const std::vector<MemoryFile> files = write(seed);
    INFO("seed ", seed, textOf(files));
    compareMethods(compiled(files), tally, seed % guessEvery == 0);
  }
  MESSAGE(tally.compared, " games compared: ", tally.proved, " sound, ", tally.stuck, " with a dead end, ", tally.timed,
          " under loose timing, ", tally.guessed, " without some number; ", tally.open, " searches left open");
  return tally;
}

}  // namespace

TEST_CASE("counters and numbers that are left out change no verdict") {
  const u64 games = setting("FABULA_TEST_GAMES", 24);
  const Tally tally = compareOn(games, randomLedger, 1);
  if (games < 24) return;
  CHECK(tally.compared > games / 2);
  CHECK(std::min({tally.proved, tally.stuck, tally.guessed}) > games / 25);
}

TEST_CASE("the search by sets finds what a visit of every position finds") {
  const u64 games = setting("FABULA_TEST_GAMES", 60);
  const Tally tally = compareOn(games, randomGame, 8);
  if (games < 60) return;
  CHECK(tally.compared > games / 2);
  CHECK(std::min({tally.proved, tally.stuck, tally.timed}) > games / 25);
  CHECK(tally.open < games / 10);
}

TEST_CASE("the methods agree where a Choose takes the answer that an entity asked for") {
  const std::vector<MemoryFile> files = {{"game.adv", R"(
verbs Use, Poke, Take
var done = false
room hall { player guy object bell object cat object cup }
script ring on Use bell { fireEvent("Prod") }
script poke on Poke cat { Choose { option "Shoo" do hide(cup) option "Bye" do log(1) } }
script take on Take cup { varSet(done, true) }
ending won when done)"},
                                         {"mind.scriptarin", R"(
var Loud: boolean;
event OnProd(); begin goto Busy; end;
state Calm; initial; begin end;
state Busy; begin init: if GetPlayerInput() > 4 then Loud := true; end;)"}};
  const std::shared_ptr<const Game> game = compiled(files);
  CHECK(findingsOf(verified(game, Method::EveryPosition), true).contains("dead-end Poke cat"));
  Tally tally;
  compareMethods(game, tally);
  CHECK(tally.compared == 1);
}

}  // namespace fabula::tests
