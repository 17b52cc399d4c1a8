#include "vm/explore/attempt.hpp"

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "vm/explore/diagram.hpp"

namespace fabula::explore {

Attempt::Attempt(const Study& study, const AttemptOptions& options, Refinements& refinements, Budget& budget)
    : budget_(budget), outerPause_(std::exchange(budget.whilePaused, nullptr)) {
  if (options.betweenTasks) budget.whilePaused = [this, call = options.betweenTasks] { call(*this); };
  for (bool again = true; std::exchange(again, false);) {
    clear();
    try {
      StepperOptions stepping = options.stepper;
      stepping.forgets = options.bySets && study.summary.cells().size() <= Diagrams::kMaxVariables;
      stepping.spots &= stepping.forgets;
      stepper_ = std::make_unique<Stepper>(study, stepping, refinements, budget);
      model_ = std::make_unique<Model>(*stepper_, options.precision, options.mostSituations);
      const bool bySets = options.bySets && stepper_->variables().size() <= Diagrams::kMaxVariables;
      search_ = bySets ? searchBySets(*model_) : searchOneByOne(*model_, options.mostPositions);
      search_->explore();
    } catch (const Restart&) {
      again = true;
    } catch (const Stop& stop) {
      stop_ = stop;
    } catch (const std::bad_alloc&) {
      search_.reset();
      stop_ = {Stop::Cause::Exhausted, "the machine has no more memory"};
    }
  }
  finished_ = true;
}

Attempt::~Attempt() {
  budget_.whilePaused = std::move(outerPause_);
  clear();
}

void Attempt::clear() {
  [[maybe_unused]] const u64 before = budget_.progress.bytes;
  search_.reset();
  model_.reset();
  stepper_.reset();
#ifdef __GLIBC__
  // It would keep the pages of the many small parts, and take others for the next search's large tables.
  constexpr u64 kWorthReturning = 16 << 20;
  if (before - budget_.progress.bytes > kWorthReturning) malloc_trim(0);
#endif
}

}  // namespace fabula::explore
