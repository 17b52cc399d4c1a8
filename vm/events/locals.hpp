#pragma once

#include "vm/events/runtime.hpp"

/// Where the locals of scripts are kept.
namespace fabula {

/// The root or the `run` that started the body in which a script's task stands.
TaskId keeperOf(const Runtime& runtime, TaskId task);

/// Gives the keeper the locals of a body that begins, with the arguments that lie in its parameters' globals.
void beginLocals(Runtime& runtime, TaskId keeper, FunctionId body);
void endLocals(Runtime& runtime, TaskId keeper);

/// Brings the locals of a task's body to their globals as it begins to run, or back as it stops.
void exchangeLocals(Runtime& runtime, TaskId task);
/// Likewise for a keeper's parameters alone.
void exchangeArguments(Runtime& runtime, TaskId keeper);

}  // namespace fabula
