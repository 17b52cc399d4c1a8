#include <doctest/doctest.h>

#include <algorithm>
#include <random>
#include <set>

#include "games.hpp"
#include "trial.hpp"
#include "vm/explore/patch_proof.hpp"
#include "vm/save/save.hpp"

namespace fabula::tests {
namespace {

using GamePointer = std::shared_ptr<const Game>;

#ifdef FABULA_SLOW
constexpr u64 kGames = 4;
#else
constexpr u64 kGames = 24;
#endif

/// Of plays that do anything at any moment.
std::set<std::string> randomSaves(const GamePointer& game, u64 seed) {
  constexpr int kPlays = 3, kMoves = 12;
  std::mt19937_64 random(seed);
  const auto below = [&](std::size_t count) { return static_cast<u32>(random() % count); };
  const Module& module = game->module();
  std::set<std::string> saves;
  for (int play = 0; play < kPlays; ++play) {
    Host nobody;
    Machine machine(game, nobody);
    machine.start();
    machine.drain();
    machine.run();
    for (int moves = 0, tries = 0; moves < kMoves && tries < 20 * kMoves && !whyNoSave(machine); ++tries) {
      const ThingId first(below(module.things.size())), second = below(4) == 0 ? ThingId(below(2)) : ThingId();
      const bool isInReach = !machine.whyOutOfReach(first) && (!second || !machine.whyOutOfReach(second));
      if (machine.busy() || below(4) == 0) {
        machine.advance(Micros{20'000} << below(9));
      } else if (machine.options().empty()
                     ? !isInReach || machine.sentence(VerbId(below(3)), first, second)
                     : machine.answer(Value::ofInt(1 + below(machine.options().size()))).has_value()) {
        continue;
      } else {
        machine.drain();
      }
      machine.run();
      ++moves;
      if (!whyNoSave(machine)) saves.insert(saveGame(machine));
    }
  }
  return saves;
}

/// Nothing if the search can't tell, or the game is won already.
std::optional<bool> canFinish(const GamePointer& game, const std::string& save) {
  Host nobody;
  Machine machine(game, nobody);
  REQUIRE(loadGame(machine, save).loaded);
  const explore::Report report = explore::verify(game, {.limits = littleWork(), .saved = &machine.state()});
  const auto& conditions = game->module().conditions;
  const bool needsFinal = std::ranges::count(conditions, Condition::Kind::FinalEnding, &Condition::kind) != 0;
  const auto wins = [&](const explore::Report::Walkthrough& one) {
    return !needsFinal || conditions[one.ending].kind == Condition::Kind::FinalEnding;
  };
  if (std::ranges::any_of(report.walkthroughs, wins)) return true;
  return report.gaps.empty() && !report.problems.empty() ? std::optional(false) : std::nullopt;
}

}  // namespace

TEST_CASE("a patch that is proved strands no save of a random play") {
  const u64 games = setting("FABULA_TEST_GAMES", kGames), first = setting("FABULA_TEST_SEED", 40);
  u64 proved = 0, refuted = 0, tried = 0;
  for (u64 seed = first; seed < first + games; ++seed) {
    const auto files = randomPatch(seed);
    INFO("seed ", seed, textOf(files.first), textOf(files.second));
    const GamePointer before = compiled(files.first), after = compiled(files.second);
    if (!findHazards(before->module(), after->module()).empty()) continue;
    const explore::PatchReport report = explore::provePatch(before, after, littleWork(200));
    refuted += report.problems.empty() ? 0 : 1;
    if (!report.problems.empty() || !report.oldGaps.empty() || !report.newGaps.empty()) continue;
    ++proved;
    for (const std::string& save : randomSaves(before, seed)) {
      ++tried;
      const bool isStranded = canFinish(after, save) == false && canFinish(before, save) == true;
      CHECK_FALSE(isStranded);
      if (isStranded) break;
    }
  }
  MESSAGE(proved, " patches proved and tried on ", tried, " saves; ", refuted, " strand a save");
  if (games < 24) return;
  CHECK(proved > games / 4);
  CHECK(refuted > 0);
}

}  // namespace fabula::tests
