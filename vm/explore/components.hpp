#pragma once

#include <vector>

#include "vm/support/id.hpp"

namespace fabula::explore {

/// The groups of nodes that lead to each other, each before those that it leads to. `next` has each node's successors.
std::vector<std::vector<u32>> componentsOf(std::vector<std::vector<u32>> next);

}  // namespace fabula::explore
