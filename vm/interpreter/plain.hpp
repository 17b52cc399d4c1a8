#pragma once

#include "vm/events/runtime.hpp"

namespace fabula {

/// Runs a module's instructions as they stand, one at a time. It is what a debugger steps, and the reference that the
/// tuned engine is tested against.
class PlainEngine final : public Engine {
 public:
  void run(Runtime& runtime) override;
};

}  // namespace fabula
