#pragma once

#include "vm/bytecode/builtins.hpp"
#include "vm/events/runtime.hpp"

namespace fabula {

/// The most slots that a built-in takes, and gives.
inline constexpr std::size_t kMaxBuiltinArguments = 12, kMaxBuiltinResult = 2;

/// Runs and traces it. The arguments are lent; the result starts as zeros, and owns what is put in it. One that waits
/// gives no result here, and may have ended the top activation.
void callBuiltin(Runtime& runtime, Builtin builtin, const Slot* arguments, Slot* result, ShownLine* shown = nullptr);

/// What a built-in's function takes its arguments from, each by its first slot, and gives its result to.
struct BuiltinCall {
  Runtime& runtime;
  State& state;
  const BuiltinInfo& info;
  const Slot* arguments;
  Slot* result;
  ShownLine* shown = nullptr;  ///< What its text is, if it takes one for the player. It may be moved from.

  i64 integer(int slot) const { return asInt(arguments[slot]); }
  double real(int slot) const { return asReal(arguments[slot]); }
  Point point(int slot) const { return asPoint(arguments + slot); }
  /// Good until something is allocated.
  std::string_view text(int slot) const { return state.heap.text(arguments[slot]); }
  std::vector<Value> values() const;

  void give(Slot slot) const { *result = slot; }
  void give(bool holds) const { *result = holds ? 1 : 0; }
  void give(i64 number) const { *result = intSlot(number); }
  void give(double number) const { *result = realSlot(number); }
  void give(Point point) const { storePoint(result, point); }
  void give(const std::string& text) const { *result = state.heap.makeString(text); }
};

/// A function for each row that isn't lowered, beside the state that it works on.
namespace primitives {
#define FABULA_BUILTIN(id, ...) void id(const BuiltinCall& call);
#include "vm/bytecode/builtins.def"
#undef FABULA_BUILTIN
}  // namespace primitives

/// The generator's next 64 bits.
u64 nextRandom(State& state);

[[noreturn]] void failOverflow();
[[noreturn]] void failDivision();

}  // namespace fabula
