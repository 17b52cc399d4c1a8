#pragma once

#include "vm/explore/verify.hpp"

namespace fabula::explore {

/// A game's puzzle dependency chart.
struct Chart {
  struct Step {
    enum class Kind : u8 { Action, Answer, Wait, Ending };
    Kind kind = Kind::Action;
    std::string label;
    std::string room;  ///< Empty if it can be done in several.
    Location location;
    bool optional = false;   ///< Every ending can do without it.
    std::vector<u32> needs;  ///< Earlier steps, without those that these need in turn.
    /// For each thing that it needs and that several steps can give, those steps.
    std::vector<std::vector<u32>> alternatives;
  };
  std::vector<Step> steps;  ///< Each after all that it needs.
  std::vector<Report::Gap> gaps;
  bool stopped = false;  ///< The search met a limit, so there are no steps.
};

Chart chartOf(const std::shared_ptr<const Game>& game, const Limits& limits = {});

}  // namespace fabula::explore
