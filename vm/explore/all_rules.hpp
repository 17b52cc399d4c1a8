#pragma once

#include "vm/explore/model.hpp"

namespace fabula::explore {

/// Learns every rule that some play can take, without a search: as if any value that a variable ever has went with any
/// of another's. False if one of them may read a forgotten value that could be anything. Throws Stop.
bool learnAllRules(Model& model);

}  // namespace fabula::explore
