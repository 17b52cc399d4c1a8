#pragma once

#include "vm/analysis/summary.hpp"
#include "vm/events/program.hpp"
#include "vm/explore/position.hpp"

namespace fabula::explore {

/// The starts of sentences at which a pause can make a difference: a trigger takes the start, and another may take
/// the whole. Anywhere else a pause comes to the same as saying all of the sentence later.
std::vector<Move> startsOfSentences(const Program& program, const Summary& summary);

}  // namespace fabula::explore
