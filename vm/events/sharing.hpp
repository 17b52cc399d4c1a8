#pragma once

#include "vm/events/runtime.hpp"

/// Changing a text or an array copies it only if something else still needs it. A register whose value is spent may
/// hold it all the same, and which do differs between the engines, so those let go first.
namespace fabula {

/// Pays for the copy that the running instruction makes when it changes this array. False if it needs none.
bool payForCopy(Runtime& runtime, Slot array);

/// Runs a Join whose result may be long. The left text grows where it lies if all that hold it are about to let go:
/// spent registers, and the variable that the next instruction stores the result in.
void joinLongTexts(Runtime& runtime, u32 target, u32 left, u32 right);

}  // namespace fabula
