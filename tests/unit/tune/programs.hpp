#pragma once

#include <string>

#include "vm/support/id.hpp"

namespace fabula {

/// A Scriptarin game that follows from the seed alone, and uses all that the tuned engine does for itself. It compiles,
/// and may fail or loop as it runs.
std::string randomProgram(u64 seed);

}  // namespace fabula
