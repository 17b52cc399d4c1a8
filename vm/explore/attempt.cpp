#include "vm/explore/attempt.hpp"

#include "vm/explore/diagram.hpp"

namespace fabula::explore {

Attempt::Attempt(const Study& study, AttemptOptions options, Budget& budget) {
  for (bool again = true; std::exchange(again, false);) {
    search_.reset();
    model_.reset();
    try {
      stepper_.emplace(study, options.stepper, budget);
      model_.emplace(*stepper_, budget, options.remembers);
      const bool bySets = options.bySets && stepper_->variables().size() <= Diagrams::kMaxVariables;
      search_ = bySets ? searchBySets(*model_, budget) : searchOneByOne(*model_, budget, options.mostPositions);
      search_->explore();
    } catch (const StuttersMatter&) {
      options.stepper.slice.skipsStutters = false;
      again = true;
    } catch (const Stop& stop) {
      stop_ = stop;
    } catch (const std::bad_alloc&) {
      search_.reset();
      stop_ = {Stop::Cause::Exhausted, "the machine has no more memory"};
    }
  }
}

}  // namespace fabula::explore
