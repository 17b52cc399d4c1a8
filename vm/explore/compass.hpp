#pragma once

#include "vm/explore/model.hpp"

namespace fabula::explore {

/// Guesses how far a real game is from an ending, by the rules of a search and as if nothing were ever used up. It
/// leaves out what drifts as the player walks about, so it is far quicker than a Relaxation, and proves nothing.
class Compass {
 public:
  struct Bearing {
    u32 distance = 0;          ///< In moves and waits.
    u32 spent = 0;             ///< How many values can no longer come about.
    std::vector<Move> onward;  ///< The inputs of that way that are made here; an option by its place, from 1.
    bool waits = false;        ///< It needs a clock of the background to strike.
  };
  static constexpr u32 kOutOfReach = kNone;

  /// By the rules that the model has by now.
  Compass(Model& model, ConditionId ending);

  ConditionId ending() const { return ending_; }
  /// Nothing where the search hasn't been.
  std::optional<Bearing> read(const Runtime& runtime, Budget& budget);

 private:
  /// A control, a fact, or the ending.
  using Goal = u32;
  struct Step {
    std::vector<Goal> needs, gives;  ///< The first need is its control.
    u32 move = 0;
    u32 cost = 0;
    friend auto operator<=>(const Step&, const Step&) = default;
  };

  Goal goalOf(Fact fact) const { return firstValue_[fact.variable] + fact.value; }
  Goal arrival() const { return firstValue_.back(); }
  Step stepOf(const Rule& rule) const;
  void spreadFrom(const std::vector<Goal>& given);
  Bearing bearing() const;

  Model& model_;
  Stepper& stepper_;
  Account memory_;
  ConditionId ending_;
  std::vector<Goal> firstValue_;
  std::vector<Step> steps_;
  std::vector<std::vector<u32>> awaiting_;  ///< For each goal, the steps that need it.
  std::vector<u32> costs_, sources_;        ///< For each goal, of the last reading.
};

}  // namespace fabula::explore
