#pragma once

#include "vm/explore/relaxation.hpp"
#include "vm/explore/search.hpp"

namespace fabula::explore {

/// What a fatal move has lost, as a sentence that starts with the move. With a guide `toWin`, it leaves out the changes
/// that did no harm.
std::string explainLoss(const Model& model, const Relaxation& relaxation, const Move& move, const Position& before,
                        const Position& after, const Guide& toWin);

}  // namespace fabula::explore
