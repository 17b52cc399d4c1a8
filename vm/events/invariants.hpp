#pragma once

#include "vm/events/runtime.hpp"

namespace fabula {

/// For a game that is at rest, and has neither failed nor quit: the heap's counts and blocks, the trees of tasks and
/// the entities' phases. Throws std::logic_error. Takes time in proportion to the whole state.
void checkInvariants(const Runtime& runtime);

}  // namespace fabula
