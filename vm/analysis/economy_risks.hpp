#pragma once

#include <span>
#include <string>
#include <vector>

#include "vm/bytecode/module.hpp"

namespace fabula {

struct EconomyRisk {
  std::string message;  ///< What may go wrong, and what to change.
  Location location;
};

/// Each way in which a frame of a verified module's economy may fail or fill memory. With none, no frame can, under the
/// default limits and whatever scripts store in its fields. What its events and calls do to the rest of the game is
/// another matter. `moreEntities` are a world file's.
///
/// Reals never fail but as divisors and under `sqrt`: positions, radii and amounts may be infinite or no numbers.
std::vector<EconomyRisk> economyRisks(const Module& module, std::span<const ReaSeed> moreEntities = {});

}  // namespace fabula
