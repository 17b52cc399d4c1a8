#include "vm/explore/study.hpp"

#include <algorithm>

#include "vm/explore/lanes.hpp"

namespace fabula::explore {
namespace {

/// That a step may hold at once, each with all of the scripts' memory.
constexpr u64 kCopiesOfAGame = 4;

}  // namespace

Study::Study(const std::shared_ptr<const Game>& game, u64 maxSteps, Budget& budget, const Brief& brief)
    : Study(game, maxSteps, budget, brief,
            brief.saved != nullptr    ? heritageOf(game, *brief.saved)
            : brief.before != nullptr ? heritageOf(brief.before->summary, brief.before->walkBounds, game->module())
                                      : Heritage()) {}

Study::Study(const std::shared_ptr<const Game>& game, u64 maxSteps, Budget& budget, const Brief& brief,
             const Heritage& heritage)
    : options{.maxSteps = maxSteps,
              .maxMemory = std::min(Options().maxMemory, budget.maxBytes() / kCopiesOfAGame),
              .trace = Options::Trace::Nothing,
              .optimize = false},
      real(game),
      saved(brief.saved),
      summary(real->module(), heritage.values),
      walkBounds(real->program(), summary, heritage.places, budget),
      hasFinalEnding(std::ranges::count(real->module().conditions, Condition::Kind::FinalEnding, &Condition::kind) !=
                     0),
      goals(brief.goals) {}

void Study::checkMemory(const State& state, const Budget& budget) const {
  if (!state.failure || options.maxMemory == Options().maxMemory) return;
  try {
    state.heap.arena().refuse();
  } catch (const ScriptError& refusal) {
    if (state.failure->message == refusal.what()) budget.require(budget.maxBytes() + 1);
  }
}

void runWithin(Budget& budget, Machine& machine) {
  constexpr u64 kStepsAtATime = 200'000;
  for (machine.pauseAfter(kStepsAtATime); machine.run() == Status::Paused; machine.pauseAfter(kStepsAtATime))
    budget.spend(2 * kMillisecondOfWork);
}

bool Study::wins(ConditionId id) const {
  const Condition& ending = summary.module().conditions[id];
  if (ending.kind == Condition::Kind::Never) return false;
  if (!goals.empty()) return std::ranges::count(goals, ending.name) != 0;
  return !hasFinalEnding || ending.kind == Condition::Kind::FinalEnding;
}

std::string Study::aim() const {
  std::string named;
  for (const std::string& goal : goals) named += (named.empty() ? "the ending `" : " or `") + goal + '`';
  if (!goals.empty()) return named;
  const bool some = std::ranges::count(summary.module().conditions, Condition::Kind::Ending, &Condition::kind) != 0;
  return hasFinalEnding && some ? "a `final` ending" : "an ending";
}

std::string Study::noWayToWin() const {
  const std::string endings = aim();
  if (!goals.empty()) return endings + " can't be reached";
  return "no" + endings.substr(endings.find(' ')) + " can be reached";
}

bool Study::hasBackground() const {
  const Slice slice(real->program(), summary, walkBounds, Timing::Loose, seeds, {});
  return Lanes(slice, InvisibleCode(slice, walkBounds), Lanes::Scope::ScriptsAndEntities).size() > 0;
}

}  // namespace fabula::explore
