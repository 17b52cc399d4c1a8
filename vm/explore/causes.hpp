#pragma once

#include "vm/explore/model.hpp"

namespace fabula::explore {

/// What a player would say has brought a step about: the sentence or the option that the waiting code belongs to, or
/// else a Strike whose text names the script or entity.
Move causeOf(const Model& model, const Rule& rule);

/// Whether an option's own code, as against what follows its choice, can change something that matters.
bool hasOwnEffect(const Slice& slice, const Move& option);

}  // namespace fabula::explore
