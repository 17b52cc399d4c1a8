// Holds `fabula verify` to the oracle on random games. FABULA_SEED is the first game and FABULA_GAMES their number;
// FABULA_STATES is where the oracle gives up on one, and FABULA_PROGRAM names another build to judge.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "cli/play/player.hpp"
#include "games.hpp"
#include "oracle.hpp"
#include "report.hpp"

namespace fabula::proofs {
namespace {

u64 setting(const char* name, u64 otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::strtoull(text, nullptr, 10) : otherwise;
}

/// Half the step of the games' own times, so that it also acts strictly between two instants.
const Grid kGrid{250'000, {{0, 0}, {50, 0}, {100, 0}}, setting("FABULA_STATES", 3000)};
/// For a second look, before the search is blamed for what may lie off the first grid.
const Grid kFineGrid{125'000, {{0, 0}, {50, 0}, {100, 0}, {-200, 0}}, 100'000};

void complain(const std::string& what, const std::string& evidence) { FAIL_CHECK(what, "\n\n", evidence); }

std::shared_ptr<const Game> compileGame(const std::string& source) {
  Diagnostics diagnostics;
  const MemoryFile file{"game.adv", source};
  Project project = loadProject({&file, 1}, diagnostics);
  std::optional<Module> module = compile(project, diagnostics);
  const std::string errors = renderText(diagnostics, project.sources) + source;
  REQUIRE_MESSAGE(module.has_value(), errors);
  return std::make_shared<const Game>(std::move(*module));
}

/// A play, as `fabula run` plays it.
struct Replay {
  std::string flaw;  ///< Why no player could do this, or not with the same result each time.
  std::string failure;
  std::set<std::string> endings;
  bool settled = false;
  State end;
  std::optional<State> before;  ///< The last position before the last move.
};

Replay replay(const std::shared_ptr<const Game>& game, const std::string& play) {
  cli::Audience nobody;
  cli::Player player(game, {.maxSteps = kMaxSteps}, nobody);
  const Machine& machine = player.machine();
  const u64 dice = machine.state().random;
  cli::PlayReader reader("play", play);
  Replay result;
  cli::Outcome outcome = player.start({}, &reader);
  while (reader.next()) {
    const std::string& line = reader.line();
    if (!outcome.done()) {
      if (outcome.kind == cli::Outcome::Kind::Failed) result.flaw = "it fails before its end";
      break;
    }
    if (machine.busy() && (line.starts_with("do ") || line.starts_with("walk ") || line.starts_with("click ")))
      result.flaw = "it acts while busy";
    if (isSettled(machine) && !line.starts_with("roll ")) result.before = machine.state();
    outcome = player.execute(line);
  }
  if (outcome.kind == cli::Outcome::Kind::Refused) result.flaw = "it is refused";
  if (machine.state().random != dice) result.flaw = "it leaves a draw to chance";
  if (machine.failure()) result.failure = kindOf(*machine.failure());
  if (machine.failure() && machine.failure()->message.starts_with("the roll ")) result.flaw = "a roll doesn't fit";
  for (const ConditionId id : machine.state().stage.reached.ids()) {
    if (machine.state().stage.reached[id] != 0) result.endings.insert(game->module().conditions[id].name);
  }
  result.settled = isSettled(machine);
  result.end = machine.state();
  return result;
}

/// One game, and what the oracle makes of it.
class Judge {
 public:
  explicit Judge(const std::string& source, std::string goal = "")
      : game_(compileGame(source)), goal_(std::move(goal)), found_(survey(game_, aimed(kGrid))) {
    // Pauses in a sentence are no way out, but they must do no harm.
    if (!found_.complete || !found_.problems.empty() || !hasPauses()) return;
    Survey paused = survey(game_, aimed(kGrid, true));
    paused_ = paused.complete;
    if (paused_) found_ = std::move(paused);
  }

  const Survey& found() const { return found_; }

  void checkOwnPlays() const {
    for (const auto& [ending, play] : found_.endings) {
      const Replay played = replay(game_, play);
      if (!played.flaw.empty() || !played.endings.contains(ending)) complain("no way to " + ending, play);
    }
    for (const auto& [kind, play] : found_.problems) {
      const Replay played = replay(game_, play);
      const bool fails = kind == "runtime-error" || kind == "never-violated";
      if (!played.flaw.empty() || played.failure != (fails ? kind : "")) complain("no " + kind, play);
    }
  }

  /// What is wrong with the report, or nothing.
  std::string objection(const Report& report) const {
    const int status = report.verdict == "ok" ? 0 : report.verdict == "failed" ? 1 : 3;
    if (report.verdict.empty() || report.status != status) return "no report, or the wrong status";
    if (status != 3 && report.problems.empty() != (status == 0)) return "the verdict doesn't fit the problems";
    for (const auto& [ending, play] : report.walkthroughs) {
      const Replay played = replay(game_, play);
      if (!played.flaw.empty()) return "a walkthrough is no play: " + played.flaw;
      if (!played.endings.contains(ending)) return "a walkthrough misses its ending";
    }
    if (found_.moot) return "";
    for (const Report::Problem& problem : report.problems) {
      if (std::string why = objection(problem, report); !why.empty()) return problem.kind + " is false: " + why;
    }
    if (status == 0 && !report.complete) return "ok after a search that was cut short";
    return status == 3 || !report.complete ? "" : omission(report);
  }

 private:
  Grid aimed(Grid grid, bool pauses = false) const {
    grid.goal = goal_;
    grid.pauses = pauses;
    return grid;
  }

  bool hasPauses() const {
    const Module& module = game_->module();
    for (const VerbId verb : module.verbs.ids()) {
      for (const ThingId thing : module.things.ids()) {
        if (takesStartAndWhole(module, verb, thing)) return true;
      }
    }
    return false;
  }

  std::string objection(const Report::Problem& problem, const Report& report) const {
    if (problem.kind == "ending-unreachable") {
      const bool reached = found_.endings.contains(problem.name) || report.walkthroughs.contains(problem.name);
      return reached ? "a play reaches it" : "";
    }
    const Replay played = replay(game_, problem.play);
    if (!played.flaw.empty()) return played.flaw;
    if (problem.kind != "dead-end") return played.failure == problem.kind ? "" : "its play doesn't fail so";
    if (!played.failure.empty()) return "its play fails";
    if (!played.settled) return "its play doesn't end at rest";
    if (played.end.stage.over) return "its play ends the game";
    if (found_.complete && found_.endings.empty() && report.walkthroughs.empty()) return "no ending can be reached";
    if (canFinishFrom(played.end, problem.play, kGrid) == Answer::Yes) return "the game can still be finished";
    const auto wasLost = [&](const Grid& grid) {
      return canFinishFrom(*played.before, problem.play + "but for its last move", grid) == Answer::No;
    };
    if (problem.message.find("may be lost a few moves sooner") != std::string::npos) return "";
    // A walkthrough that only works off the grid shows that the oracle takes too much for lost.
    if (found_.endings.empty() && !report.walkthroughs.empty()) return "";
    return played.before && wasLost(kGrid) && wasLost(kFineGrid) ? "the game was lost before the last move" : "";
  }

  /// Whatever the report has beyond the oracle's findings has been replayed, and so lies off the grid.
  std::string omission(const Report& report) const {
    const auto reports = [&](const std::string& kind, const std::string& name = "") {
      return std::ranges::any_of(report.problems, [&](const Report::Problem& problem) {
        return problem.kind == kind && (name.empty() || problem.name == name);
      });
    };
    for (const auto& [kind, play] : found_.problems) {
      // Pauses are searched only in a game that has no other problem.
      if (paused_ && !report.problems.empty()) break;
      if (kind == "ending-unreachable" || reports(kind) || (kind == "dead-end" && !isSurelyLost(play))) continue;
      return (report.verdict == "ok" ? "ok in spite of a " : "it misses a ") + kind;
    }
    for (const Condition& ending : game_->module().conditions) {
      if (ending.kind == Condition::Kind::Never || report.walkthroughs.contains(ending.name)) continue;
      if (!reports("ending-unreachable", ending.name)) return "an ending has neither a walkthrough nor a problem";
    }
    return "";
  }

  bool isSurelyLost(const std::string& play) const {
    return canFinishFrom(replay(game_, play).end, play, kFineGrid) != Answer::Yes;
  }

  /// The three searches mostly give the same plays.
  Answer canFinishFrom(const State& state, const std::string& play, const Grid& grid) const {
    const auto [known, fresh] = answers_.try_emplace({play, grid.tick});
    const bool pauses = play.find("click Use") != std::string::npos;
    return fresh ? known->second = canFinish(game_, state, aimed(grid, pauses)) : known->second;
  }

  std::shared_ptr<const Game> game_;
  std::string goal_;
  Survey found_;
  bool paused_ = false;
  mutable std::map<std::pair<std::string, Micros>, Answer> answers_;
};

std::string describe(const Survey& found) {
  std::string text = fmt::format("The oracle saw {}{} states.\n", found.complete ? "all " : "only ", found.states);
  for (const auto& [ending, play] : found.endings) text += fmt::format("# ending {}\n{}", ending, play);
  for (const auto& [kind, play] : found.problems) text += fmt::format("# {}\n{}", kind, play);
  return text;
}

std::string sortOf(const Survey& found) {
  if (!found.complete) return "too large";
  if (found.moot) return "moot";
  if (found.problems.empty()) return "sound";
  switch (found.mischief) {
    case Mischief::Interrupting: return "ruined only by interrupting a walk";
    case Mischief::ActingBetweenTimers: return "ruined only between timers";
    case Mischief::PlayingOn: return "ruined only after an ending";
    case Mischief::Anything: break;
  }
  return "plainly faulty";
}

std::string sortOfGame(const std::string& scripts) {
  const Judge judge(
      "verbs Use var won = false var lit = false ending out final when won\n"
      "room hall { player guy object pot at (100, 0) object door }\n" +
      scripts);
  judge.checkOwnPlays();
  std::string text = sortOf(judge.found());
  for (const auto& problem : judge.found().problems) text += ", " + problem.first;
  return text;
}

TEST_CASE("the oracle judges games whose verdicts are known") {
  const std::string win = "script s on Use door { varSet(won, true) }\n";
  CHECK(sortOfGame(win) == "sound");
  CHECK(sortOfGame("") == "plainly faulty, ending-unreachable");
  CHECK(sortOfGame("script s on Use pot { Once { Cutscene { walkToObj(guy, pot) } varSet(won, true) } }") == "sound");
  CHECK(sortOfGame("script s on Use pot { Once { walkToObj(guy, pot) varSet(won, true) } }") ==
        "ruined only by interrupting a walk, dead-end");
  CHECK(sortOfGame("script s on start { walkToObj(guy, pot) varSet(won, true) }") ==
        "ruined only by interrupting a walk, dead-end");
  CHECK(sortOfGame("script s on Use pot { Once { varSet(won, random(3) < 2) } }") == "plainly faulty, dead-end");
  CHECK(sortOfGame(win + "script t on Use pot door { varSet(lit, true) } never dark when lit") ==
        "plainly faulty, never-violated");
  CHECK(sortOfGame(win + "script t on Use pot { lit = true delay(500) lit = false }\n"
                         "script u on Use pot door { if (not lit) hide(door) }") == "plainly faulty, dead-end");
  CHECK(sortOfGame(win + "script t on Use pot { if (lit) hide(door) varSet(lit, true) } ending first when lit") ==
        "ruined only after an ending, dead-end");
  CHECK(sortOfGame(win + "script t on timer 2000 { varSet(lit, true) delay(500) varSet(lit, false) }\n"
                         "script u on Use pot { Once { delay(1000) if (lit) log(1 / random(2)) } }") ==
        "ruined only between timers, runtime-error");
}

TEST_CASE("verify agrees with the oracle on random games") {
  const u64 first = setting("FABULA_SEED", 1), count = setting("FABULA_GAMES", FABULA_SLOW ? 4 : 40);
  std::map<std::string, u64> tally;
  for (u64 seed = first; seed < first + count; ++seed) {
    const std::string goal = seed % 4 == 0 ? "won" : "";
    const std::string source = goal.empty() ? randomGame(seed) : randomGameWithDefeat(seed);
    CAPTURE(seed);
    const Judge judge(source, goal);
    judge.checkOwnPlays();
    const Survey& found = judge.found();
    ++tally["games: " + sortOf(found)];
    for (const std::string flags : {"", " --no-reduction", " by sets"}) {
      // A game that is too large may have no end of positions: what the search finds at once can still be judged.
      const Report report = flags == " by sets"
                                ? verifyBySets(compileGame(source), found.complete ? 300 : 30, goal)
                                : runVerify(source, (found.complete ? "--timeout 1s" : "--timeout 100ms") + flags +
                                                        (goal.empty() ? "" : " --goal " + goal));
      const std::string objection = judge.objection(report);
      std::string result = report.verdict == "inconclusive" ? "inconclusive" : "agreed";
      if (!found.complete || found.moot) result = "skipped";
      if (!objection.empty()) {
        result = "WRONG, " + objection;
        complain(fmt::format("verify{}: {}", flags, objection), source + describe(found) + report.output);
      }
      ++tally[fmt::format("verify{}: {}", flags, result)];
    }
  }
  for (const auto& [what, times] : tally) {
    fmt::print("{:5.1f}% {:6} {}\n", 100.0 * static_cast<double>(times) / static_cast<double>(count), times, what);
  }
}

}  // namespace
}  // namespace fabula::proofs
