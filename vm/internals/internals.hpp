#pragma once

#include "vm/machine/machine.hpp"

namespace fabula {

/// The way to a machine's running state, for the VM's own upper layers. They link it privately, so hosts can't see it.
struct Internals {
  static Runtime& of(Machine& machine) { return machine.runtime_; }
  static const Runtime& of(const Machine& machine) { return machine.runtime_; }
};

}  // namespace fabula
