// The built-ins that are kCalculated, and those for mistakes.

#include <fmt/core.h>

#include "vm/bytecode/calculations.hpp"
#include "vm/events/builtins.hpp"

namespace fabula {
namespace {

[[noreturn, gnu::cold]] void failToCalculate(const BuiltinCall& call) {
  const std::string first = formatReal(call.real(0));
  switch (call.info.id) {
    case Builtin::Ln: throw ScriptError(fmt::format("{} has no logarithm", first));
    case Builtin::Pow:
      if (call.real(0) == 0) failDivision();
      throw ScriptError(
          fmt::format("{} has no power of {}: a negative number has only whole ones", first, formatReal(call.real(1))));
    case Builtin::RemainderReal: failDivision();
    case Builtin::ShiftLeft:
    case Builtin::ShiftRight: throw ScriptError(fmt::format("can't shift by {} bits", call.integer(1)));
    default: throw ScriptError(fmt::format("int overflow: {} doesn't fit in an int", first));
  }
}

}  // namespace

#define FABULA_CALCULATED(id, operands)                                                                                \
  void primitives::id(const BuiltinCall& call) {                                                                       \
    if (!calculate(Builtin::id, call.arguments[0], call.arguments[(operands)-1], *call.result)) failToCalculate(call); \
  }
FABULA_CALCULATED(ToInt, 1)
FABULA_CALCULATED(Trunc, 1)
FABULA_CALCULATED(Round, 1)
FABULA_CALCULATED(Floor, 1)
FABULA_CALCULATED(Ceil, 1)
FABULA_CALCULATED(Sin, 1)
FABULA_CALCULATED(Cos, 1)
FABULA_CALCULATED(Tan, 1)
FABULA_CALCULATED(Atan2, 2)
FABULA_CALCULATED(Exp, 1)
FABULA_CALCULATED(Ln, 1)
FABULA_CALCULATED(Pow, 2)
FABULA_CALCULATED(RemainderReal, 2)
FABULA_CALCULATED(BitAnd, 2)
FABULA_CALCULATED(BitOr, 2)
FABULA_CALCULATED(BitXor, 2)
FABULA_CALCULATED(BitNot, 1)
FABULA_CALCULATED(ShiftLeft, 2)
FABULA_CALCULATED(ShiftRight, 2)
FABULA_CALCULATED(WrapAdd, 2)
FABULA_CALCULATED(WrapMultiply, 2)
#undef FABULA_CALCULATED

void primitives::Assert(const BuiltinCall& call) {
  if (call.arguments[0] == 0) throw ScriptError("assertion failed");
}

void primitives::AssertThat(const BuiltinCall& call) {
  if (call.arguments[0] == 0) throw ScriptError(fmt::format("assertion failed: {}", call.text(1)));
}

void primitives::Fail(const BuiltinCall& call) { throw ScriptError(std::string(call.text(0))); }

}  // namespace fabula
