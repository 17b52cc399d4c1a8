#pragma once

#include "vm/explore/model.hpp"
#include "vm/explore/study.hpp"
#include "vm/explore/verify.hpp"

namespace fabula::explore {

/// Plays the real game for about a second's work, always on from where it has seen something new. It proves nothing,
/// but needs to understand nothing either. The report has only walkthroughs and failures.
Report scout(const Study& study, const Budget& outer);
/// Likewise for one ending, and on from where that seems nearest by the model's rules. Throws Stop.
std::optional<Play> scoutFor(ConditionId ending, Model& model);

}  // namespace fabula::explore
