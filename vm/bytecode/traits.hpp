#pragma once

#include "vm/bytecode/builtins.hpp"
#include "vm/bytecode/function.hpp"

namespace fabula {

/// What kind of thing an opcode is. opcodes.def gives each its own.
enum OpTraits : u16 {
  kInRegisters = 1 << 0,   ///< It touches nothing but registers, and goes on to the next instruction.
  kArithmetic = 1 << 1,    ///< A number from numbers.
  kDivides = 1 << 2,       ///< It fails if c is zero.
  kCompares = 1 << 3,      ///< A bool from two numbers, or from two values that are stored as such.
  kCopies = 1 << 4,        ///< It hands values on as they are.
  kSteers = 1 << 5,        ///< It only chooses the next instruction, or returns.
  kTerminates = 1 << 6,    ///< The next instruction never follows it.
  kCalls = 1 << 7,         ///< It runs the function a.
  kChangesPlace = 1 << 8,  ///< It writes to the place a.
  kChangesGame = 1 << 9,   ///< It changes entities or the queue.
  kSwitchesState = 1 << 10,
  kInScripts = 1 << 11,                ///< Only a script has it.
  kSuspends = 1 << 12,                 ///< Code may wait at it, whatever its operands.
  kUntuned = 1 << 13,                  ///< The fast engine leaves it to the plain one.
  kReadsGame = 1 << 15,                ///< Its result depends on which entities there are, or on REA's fields.
  kComputed = 1 << 14 | kInRegisters,  ///< `compute` gives its result from its operands' bits.
};

inline constexpr u16 kOpTraits[] = {
#define FABULA_OPCODE(name, a, b, c, traits, meaning) traits,
#include "vm/bytecode/opcodes.def"
#undef FABULA_OPCODE
};

constexpr bool hasTrait(Op op, OpTraits trait) { return (kOpTraits[static_cast<u8>(op)] & trait) == trait; }

/// Whether it hands the arguments b to a routine, and gets the result c.
constexpr bool callsRoutine(Op op) { return op == Op::Call || op == Op::CallMethod || op == Op::CallValue; }

constexpr bool runsScript(Op op) { return op == Op::Run || op == Op::GotoScript; }

/// Whether the next instruction can follow this one.
constexpr bool fallsThrough(Op op) { return !hasTrait(op, kTerminates); }

/// Whether the instruction itself changes the running game, other than by writing to a place.
inline bool changesGame(const Instruction& instruction) {
  return instruction.op == Op::Builtin ? infoOf(static_cast<Builtin>(instruction.a)).is(kWrites)
                                       : hasTrait(instruction.op, kChangesGame);
}

}  // namespace fabula
