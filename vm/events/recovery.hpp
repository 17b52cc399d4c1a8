#pragma once

#include "vm/events/runtime.hpp"

/// Going on after an error.
namespace fabula {

/// Ends the code that failed, and no more, so that `run` can go on to its goal. False if the game can't go on.
bool recover(Runtime& runtime);

/// Its state code has failed, or couldn't begin. It takes no turns until it enters a state, or is loaded.
void halt(Runtime& runtime, Entity& entity);

}  // namespace fabula
