#pragma once

#include "vm/explore/counters.hpp"

namespace fabula::explore {

/// A global that looks as if it only carried a value from one place to the next, as an argument or a local would. The
/// search forgets its value once that is spent, so that stale values don't multiply the positions. That is only a
/// guess: if a play comes to read what was forgotten, the search starts afresh without it.
struct Scratch {
  CellId cell;
  std::vector<ScriptId> readers;  ///< It is spent when a run of these ends; with none, as soon as it has been read.
};

/// Whether the cell says where an item lies, and some code may put that into a room of its choosing. Such a cell is
/// scratch too, and spent once the item is held.
bool canBePutDown(const Summary& summary, CellId cell);

std::vector<Scratch> findScratch(const Slice& slice, const Refinements& refinements);

}  // namespace fabula::explore
