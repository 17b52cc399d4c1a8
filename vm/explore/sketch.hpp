#pragma once

#include "vm/explore/graph.hpp"

namespace fabula::explore {

/// For each situation of a graph that has spotted nothing, a set that holds all of its views, and is found without a
/// search. It holds more, but is alike from room to room, so that a sure way out is soon found in it.
std::vector<Diagrams::Set> sketchViews(Graph& graph);

}  // namespace fabula::explore
