#pragma once

#include "vm/events/runtime.hpp"

/// Calls to the host, and standing in for one that isn't there.
namespace fabula {

/// For the top frame's call instruction. The arguments are lent, `self` first if it has one.
void callNative(Runtime& runtime, FunctionId native, std::span<const Slot> arguments);

/// Gives the top frame's call its result: the host's, or else the next answer, or else zero.
void finishNative(Runtime& runtime, FunctionId native, const Value* outcome);

/// Asks the host for a waiting task's latent call, with the task's arguments. Unless the host leaves it pending, the
/// wait ends. False if the host doesn't have it. Throws TaskError.
bool requestNative(Runtime& runtime, TaskId task);

/// FetchNative and FlushNative.
void syncNative(Runtime& runtime, const Place& place, bool fetch);

}  // namespace fabula
