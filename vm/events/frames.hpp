#pragma once

#include "vm/events/runtime.hpp"

/// The stack of frames and activations.
namespace fabula {

/// Makes the stack at least so long. Fails past the limit on memory.
void growStack(Runtime& runtime, std::size_t slots);
[[noreturn]] void failTooDeep(const Runtime& runtime);

/// Puts a frame above the top one, and returns its registers, all zero.
Slot* pushFrame(Runtime& runtime, FunctionId function);
/// Releases the top frame's registers and removes it.
void popFrame(Runtime& runtime);

/// Starts an activation with one frame, and returns that frame's registers. An entity, if given, is put in the first.
Slot* activate(Runtime& runtime, Activation::Kind kind, FunctionId function, Slot entity = 0);
/// The top activation's first frame returns these registers: ends it, and starts whatever follows.
void leaveActivation(Runtime& runtime, std::span<const u32> result);

/// Makes a number, a bool or nothing the result of a HostCall, without the cost of a new Value. False for other types.
inline bool returnPlainly(Work& work, TypeId type, Slot result) {
  using enum Value::Kind;
  Value& returned = work.returned;
  if (returned.kind > Real || (type != kInt && type != kReal && type != kBool && type != kVoid)) return false;
  returned.kind = type == kInt ? Int : type == kReal ? Real : type == kBool ? Bool : None;
  returned.integer = type == kInt || type == kBool ? asInt(result) : 0;
  returned.point.x = type == kReal ? asReal(result) : 0;
  return true;
}

/// Ends the frames from `first` up, all in the top activation, without a result and with nothing following. If a caller
/// is left, its call gives zero.
void unwind(Runtime& runtime, u32 first);

/// The top frame's last instruction gets its result. Takes over the counts.
void deliverResult(Runtime& runtime, const Slot* result);
/// Releases Work::result.
void dropResult(Runtime& runtime);

/// The entity whose code is running: the `self` of the innermost frame that has one, or none.
Slot currentSelf(const Runtime& runtime);

}  // namespace fabula
