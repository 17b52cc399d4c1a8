#pragma once

#include "vm/explore/search.hpp"

namespace fabula::explore {

class Attempt;

struct AttemptOptions {
  StepperOptions stepper;
  Precision precision;
  bool bySets = false;
  u64 mostPositions = ~u64{0};  ///< One by one.
  u32 mostSituations = kNone;
  std::function<void(Attempt&)> betweenTasks;  ///< Of a search by sets. It may throw Stop.
};

/// From the cheapest to the exact.
inline constexpr std::array<Precision, 7> kPrecisions = {{
    {},
    {.tracked = 1, .digits = 5},
    {.tracked = 1, .digits = 5, .memory = Precision::Memory::ThenRoughly},
    {.tracked = 1, .digits = 3, .memory = Precision::Memory::WhileTimed},
    {.tracked = 2, .digits = 5, .memory = Precision::Memory::Always},
    {.tracked = 12, .grain = 500'000, .memory = Precision::Memory::Always},
    {.tracked = 12, .grain = 1000, .memory = Precision::Memory::Always},
}};

/// For a search by sets, which knows nothing of the timers but that they strike in the end.
inline AttemptOptions coarsest() {
  return {.stepper = {.factored = true, .lanes = Lanes::Scope::ScriptsAndEntities}, .bySets = true};
}

/// One search, and all that it works with.
class Attempt {
 public:
  /// Searches until it is done or has to stop.
  Attempt(const Study& study, const AttemptOptions& options, Refinements& refinements, Budget& budget);
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;
  ~Attempt();

  /// Why it didn't finish, if it didn't.
  const std::optional<Stop>& stop() const { return stop_; }
  bool isFinished() const { return finished_; }
  /// False if it stopped before it began. The rest is there only if it did begin.
  bool began() const { return search_ != nullptr; }
  Model& model() { return *model_; }
  Search& search() { return *search_; }

 private:
  void clear();

  Budget& budget_;
  std::function<void()> outerPause_;  ///< Of the attempt during whose pause this one is made.
  std::unique_ptr<Stepper> stepper_;
  std::unique_ptr<Model> model_;
  std::unique_ptr<Search> search_;
  std::optional<Stop> stop_;
  bool finished_ = false;
};

}  // namespace fabula::explore
