#pragma once

#include "vm/events/runtime.hpp"

namespace fabula {

/// Runs a module's instructions as they stand, one at a time. It is what a debugger steps, and the reference that the
/// tuned engine is tested against.
class PlainEngine final : public Engine {
 public:
  void run(Runtime& runtime) override;
};

/// Runs at least one of the top frame's instructions, and stops after one that loops, calls, returns or is performed.
void runPlainStretch(Runtime& runtime);

}  // namespace fabula
