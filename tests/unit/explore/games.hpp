#pragma once

#include "compiler/project/project.hpp"

namespace fabula::tests {

/// A small game of no particular shape. The seed also chooses which parts of the languages it uses.
std::vector<MemoryFile> randomGame(u64 seed);
/// Such a game, and the same after a few edits.
std::pair<std::vector<MemoryFile>, std::vector<MemoryFile>> randomPatch(u64 seed);
/// A game of numbers that are earned, sold, halved and compared.
std::vector<MemoryFile> randomLedger(u64 seed);

}  // namespace fabula::tests
