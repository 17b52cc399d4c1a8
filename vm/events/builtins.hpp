#pragma once

#include "vm/bytecode/builtins.hpp"
#include "vm/events/runtime.hpp"

namespace fabula {

/// The most slots that a built-in takes, and gives.
inline constexpr std::size_t kMaxBuiltinArguments = 12, kMaxBuiltinResult = 2;

/// Runs and traces it. The arguments are lent; the result starts as zeros, and owns what is put in it. One that waits
/// gives no result here, and may have ended the top activation.
void callBuiltin(Runtime& runtime, Builtin builtin, const Slot* arguments, Slot* result);

/// The world library's.
void callWorldBuiltin(Runtime& runtime, Builtin builtin, const Slot* arguments, Slot* result);

std::vector<Value> argumentValues(const Runtime& runtime, Builtin builtin, const Slot* arguments);

/// The generator's next 64 bits.
u64 nextRandom(State& state);
/// From 0 to `range` - 1: a queued roll, or the host's choice, or the generator's.
i64 drawRandom(Runtime& runtime, i64 range);

[[noreturn]] void failOverflow();
[[noreturn]] void failDivision();

}  // namespace fabula
