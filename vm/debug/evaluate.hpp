#pragma once

#include "vm/debug/inspect.hpp"

namespace fabula::debug {

/// As Machine::evaluate, for a snippet that was compiled for the call's routine, whether that call runs or waits. After
/// a failure the caller is to restore the state, if the snippet may have changed it.
Machine::Evaluation evaluateIn(Machine& machine, const Call& call, std::shared_ptr<const Snippet> snippet);

}  // namespace fabula::debug
