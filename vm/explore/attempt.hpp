#pragma once

#include "vm/explore/search.hpp"

namespace fabula::explore {

struct AttemptOptions {
  StepperOptions stepper;
  bool bySets = false;
  u64 mostPositions = ~u64{0};  ///< One by one.
  bool remembers = true;
};

/// One search, and all that it works with.
class Attempt {
 public:
  /// Searches until it is done or has to stop.
  Attempt(const Study& study, AttemptOptions options, Budget& budget);

  /// Why it didn't finish, if it didn't.
  const std::optional<Stop>& stop() const { return stop_; }
  /// False if it stopped before it began. The rest is there only if it did begin.
  bool began() const { return search_ != nullptr; }
  Model& model() { return *model_; }
  Search& search() { return *search_; }

 private:
  std::optional<Stepper> stepper_;
  std::optional<Model> model_;
  std::unique_ptr<Search> search_;
  std::optional<Stop> stop_;
};

}  // namespace fabula::explore
