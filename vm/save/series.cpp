#include "vm/save/series.hpp"

#include <algorithm>

namespace fabula::save {
namespace {

constexpr u32 kGap = kUnchanged, kMargin = 40;

}  // namespace

u32 Series::cost(std::size_t old, std::size_t now) const {
  return score(old, now) ? kUnchanged - *score(old, now) : 3 * kGap;
}

Series::Series(std::size_t rows, std::size_t columns, const Score& score) : columns_(columns), fates_(rows) {
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t j = 0; j < columns; ++j) scores_.push_back(score(i, j));
  }
  // The cheapest way to each pair of positions from the start, and from it to the end.
  const std::size_t width = columns + 1;
  std::vector<u32> to((rows + 1) * width), from((rows + 1) * width);
  for (std::size_t i = 0; i <= rows; ++i) {
    for (std::size_t j = 0; j <= columns; ++j) {
      const std::size_t at = i * width + j, mirrored = from.size() - 1 - at;
      if (i == 0 || j == 0) {
        to[at] = from[mirrored] = static_cast<u32>(i + j) * kGap;
        continue;
      }
      to[at] = std::min(std::min(to[at - 1], to[at - width]) + kGap, to[at - width - 1] + cost(i - 1, j - 1));
      from[mirrored] = std::min(std::min(from[mirrored + 1], from[mirrored + width]) + kGap,
                                from[mirrored + width + 1] + cost(rows - i, columns - j));
    }
  }
  const u32 bound = to.back() + kMargin;
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t j = 0; j <= columns; ++j) {
      const std::size_t at = i * width + j;
      fates_[i].deleted |= to[at] + kGap + from[at + width] < bound;
      if (j < columns && to[at] + cost(i, j) + from[at + width + 1] < bound)
        fates_[i].becomes.push_back(static_cast<u32>(j));
    }
  }
}

}  // namespace fabula::save
