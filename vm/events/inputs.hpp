#pragma once

#include "vm/events/runtime.hpp"

/// What an engine does to entities, rows, the queue and requests. Any index or handle in an Input may be wrong.
namespace fabula {

/// Of the kinds that aren't the player's or the clock's. Throws ScriptError for one that doesn't fit, with no change.
void takeInput(Runtime& runtime, const Input& input);

/// It is taken at this instant, after the queue has drained and after those posted before. Safe in any callback.
void post(Runtime& runtime, Input input);
void takePosted(Runtime& runtime);

/// Tells the host of something in the middle of a change that must be completed, so its failure has to wait.
template <class Tell>
void notifyHost(Runtime& runtime, const Tell& tell) {
  try {
    tell();
  } catch (const ScriptError& error) {
    post(runtime, {.kind = Input::Kind::Fail, .text = error.what()});
  }
}

/// Starts a HostCall. A method's `self` is its first value. Throws ScriptError, with no change.
void beginHostCall(Runtime& runtime, FunctionId function, std::span<const Value> values);

/// Of a live entity, or of the globals for none. Takes over the slots' counts.
void storeVariable(Runtime& runtime, Slot entity, const Variable& variable, const Slot* slots);

/// Whether a host may give none as a result of this type, which for a number would pass for zero.
bool canBeNone(const Module& module, TypeId type);

}  // namespace fabula
