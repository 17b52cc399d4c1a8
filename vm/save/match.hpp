#pragma once

#include "vm/save/tree.hpp"

namespace fabula::save {

/// Which node of a new tree each of an old one has become.
struct Matching {
  std::vector<u32> image, source;  ///< For each old node its new one, and the reverse; else kNone.
  std::vector<bool> inDoubt;       ///< For an old node without an image: it might be any of several, or be gone.
  /// A line that has become one with its neighbour, and that neighbour.
  std::vector<std::pair<u32, u32>> joined;
};

/// First come what holds others and stands once in both, and the options and arms whose heads do. Then the trees are
/// followed down: alternatives go to the likeliest by a clear margin, and rows of steps by the cheapest series of
/// insertions, deletions and changes. Last, what is left over may have moved.
Matching matchTrees(const Tree& before, const Tree& after);

}  // namespace fabula::save
