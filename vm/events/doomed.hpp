#pragma once

#include "vm/events/runtime.hpp"

namespace fabula {

/// The running instruction is about to copy this object in order to change it. Empties the variables that hold it and
/// are sure to be overwritten or dropped before anything can look at them or fail, so that `A := Push(A, X)` copies
/// nothing. It looks along straight code only, and through returns.
///
/// A debugger that steps may stop on the way and look, so then they are only listed, for the copy to cost no steps. A
/// cell of the economy is listed as null.
std::vector<const Slot*> emptyDoomedHolders(Runtime& runtime, Slot object);

}  // namespace fabula
