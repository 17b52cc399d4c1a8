#include "vm/explore/study.hpp"

#include <algorithm>

#include "vm/explore/lanes.hpp"

namespace fabula::explore {

Study::Study(std::shared_ptr<const Game> game, u64 maxSteps, Budget& budget, const State* from)
    : options{.maxSteps = maxSteps, .trace = Options::Trace::Nothing, .optimize = false},
      real(std::move(game)),
      saved(from),
      summary(real->module()),
      walkBounds(real->program(), summary, budget),
      hasFinalEnding(std::ranges::count(real->module().conditions, Condition::Kind::FinalEnding, &Condition::kind) !=
                     0) {}

bool Study::hasBackground() const {
  const Slice slice(real->program(), summary, walkBounds, Timing::Loose, seeds, {});
  return Lanes(slice, InvisibleCode(slice, walkBounds), Lanes::Scope::ScriptsAndEntities).size() > 0;
}

}  // namespace fabula::explore
