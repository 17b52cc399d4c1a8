#pragma once

#include "vm/support/id.hpp"

namespace fabula {

/// What a task waits for.
enum class Wait : u8 {
  Unused,     ///< On the free list.
  Nothing,    ///< It runs, or is about to.
  Branches,   ///< Its Fork or Run to complete.
  Lingering,  ///< Only its children to end: it is a script's run, or a Fork or Run that has completed or never will.
  Event,
  Delay,
  Line,
  Walk,
  Choice,
  Seconds,
  Turn,
  Answer,
  EntityWalk,
  Native,
};

}  // namespace fabula
