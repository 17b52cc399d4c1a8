#include "vm/explore/study.hpp"

#include <algorithm>

#include "vm/explore/lanes.hpp"

namespace fabula::explore {

Study::Study(std::shared_ptr<const Game> game, u64 maxSteps, Budget& budget, const State* from, Goals wanted)
    : options{.maxSteps = maxSteps, .trace = Options::Trace::Nothing, .optimize = false},
      real(std::move(game)),
      saved(from),
      summary(real->module()),
      walkBounds(real->program(), summary, budget),
      hasFinalEnding(std::ranges::count(real->module().conditions, Condition::Kind::FinalEnding, &Condition::kind) !=
                     0),
      goals(std::move(wanted)) {}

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
