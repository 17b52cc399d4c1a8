#pragma once

#include "vm/events/runtime.hpp"

/// Entities that walk with WalkTo.
namespace fabula {

/// Suspends the running code while its `self` walks.
void walkEntity(Runtime& runtime, Point target);

/// Time has moved on from `before`: so has every walker.
void moveWalkers(Runtime& runtime, Micros before);

}  // namespace fabula
