#pragma once

#include "vm/events/runtime.hpp"

namespace fabula {

/// The generated map of this name, or else the module's, or else null.
const GridMap* findMap(const Module& module, const State& state, std::string_view name);

/// Replaces any generated map of its name, and counts it towards the limit on memory. Throws ScriptError.
void addGeneratedMap(State& state, GridMap map);

}  // namespace fabula
