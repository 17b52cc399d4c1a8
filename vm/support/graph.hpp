#pragma once

#include <vector>

#include "vm/support/id.hpp"

namespace fabula {

/// For each node of a directed graph, the nodes that it leads to.
using Edges = std::vector<std::vector<u32>>;

/// Marks every node that a marked one leads to, by however long a way.
void spread(const Edges& edges, std::vector<bool>& marked);

/// A number for each node, which two nodes share if each leads to the other. No edge leads to a higher number.
std::vector<u32> strongComponents(const Edges& edges);

}  // namespace fabula
