#pragma once

#include "vm/explore/slice.hpp"

namespace fabula::explore {

/// Throws Stop unless each wait of the game ends in time, and nothing that matters depends on where a walker is.
void requireLooseTiming(const Slice& slice);

}  // namespace fabula::explore
