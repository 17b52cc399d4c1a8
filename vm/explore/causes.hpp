#pragma once

#include "vm/explore/model.hpp"

namespace fabula::explore {

/// What a player would say has brought a step about: the sentence or the option that the waiting code belongs to, or
/// else a Strike whose text names the script or entity.
Move causeOf(const Model& model, const Rule& rule);

/// The sentence that the rest of its script's run is credited to: a run knows its nouns, but not its trigger.
Move firstSynonymOf(const Module& module, const Move& sentence);

/// Whether an option's own code, as against what follows its choice, can change something that matters.
bool hasOwnEffect(const Slice& slice, const Move& option);

}  // namespace fabula::explore
