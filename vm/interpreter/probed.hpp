#pragma once

#include "vm/events/runtime.hpp"

namespace fabula {

/// The plain interpreter, showing each instruction before it runs.
class ProbedEngine : public Engine {
 public:
  void run(Runtime& runtime) final;

  /// The frame's `pc` is already past the instruction. False skips it: the frames may then have been changed
  /// in any way, or a pause asked for.
  virtual bool before(Runtime& runtime, Frame& frame, const Instruction& instruction) = 0;
};

}  // namespace fabula
