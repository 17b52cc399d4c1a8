#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "vm/support/id.hpp"

namespace fabula::save {

/// The score of a step that wasn't edited at all. An edited one scores up to 100, by how much of it is left.
inline constexpr u32 kUnchanged = 200;

/// The cheapest series of insertions, deletions and changes that turns one row into another, and all that are about as
/// cheap. A change always costs less than a deletion and an insertion.
class Series {
 public:
  /// Nothing for steps of which one can't become the other.
  using Score = std::function<std::optional<u32>(std::size_t old, std::size_t now)>;

  /// What those series do with one old step.
  struct Fates {
    std::vector<u32> becomes;  ///< In order.
    bool deleted = false;
  };

  Series(std::size_t rows, std::size_t columns, const Score& score);

  const Fates& fatesOf(std::size_t old) const { return fates_[old]; }
  std::optional<u32> score(std::size_t old, std::size_t now) const { return scores_[old * columns_ + now]; }

 private:
  u32 cost(std::size_t old, std::size_t now) const;

  std::size_t columns_;
  std::vector<std::optional<u32>> scores_;
  std::vector<Fates> fates_;
};

}  // namespace fabula::save
