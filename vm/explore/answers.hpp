#pragma once

#include <optional>

#include "vm/explore/slice.hpp"

namespace fabula::explore {

/// The answers to `GetPlayerInput` that the game can tell apart.
struct Answers {
  std::vector<i64> distinct;     ///< The numbers that an answer is compared with, and one from each gap between them.
  std::optional<Location> more;  ///< Where an answer is used in another way that can matter.
};

Answers findAnswers(const Slice& slice);

}  // namespace fabula::explore
