#pragma once

#include <optional>

#include "vm/explore/slice.hpp"

namespace fabula::explore {

/// The answers to `GetPlayerInput` that the game can tell apart.
struct Answers {
  /// The numbers that an answer is compared with or that name an option, and one from each gap between them.
  std::vector<i64> distinct;
  std::optional<Location> more;  ///< Where an answer is used in another way that can matter.
};

Answers findAnswers(const Slice& slice, const Slice::Seeds& seeds);
/// Those that may hold one as it was given.
std::vector<CellId> cellsWithAnswers(const Summary& summary);

}  // namespace fabula::explore
