#pragma once

#include <span>
#include <string>

#include "vm/analysis/net.hpp"

/// Nets in the formats of `fabula net`. A node has the same id in each.
namespace fabula::cli {

std::string netsAsJson(const Module& module, std::span<const Net> nets);

/// ISO/IEC 15909-2 place/transition nets, with source positions as tool-specific data.
std::string netsAsPnml(const Module& module, std::span<const Net> nets);

/// One picture for Graphviz, with a frame for each net. Without `details`, nodes that only keep account are left out.
std::string netsAsDot(const Module& module, std::span<const Net> nets, bool details);

std::string placeId(std::size_t net, std::size_t place);
std::string transitionId(std::size_t net, std::size_t transition);

}  // namespace fabula::cli
