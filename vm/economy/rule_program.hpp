#pragma once

#include <optional>
#include <span>
#include <vector>

#include "vm/economy/economy.hpp"

namespace fabula::economy {

struct Context;

/// A rule's code without its branches: each step works out one value for many entities at once. Both sides of a branch
/// are worked out and one is selected, so a step that can fail has a guard: the value that says who takes its side.
struct RuleProgram {
  enum class Op : u8 {
    // The same for every entity.
    Constant,
    Seconds,
    Global,
    Text,
    Count,
    Sum,
    SumFails,
    Named,
    // Columns.
    Self,
    Own,
    // Vector instructions. Bools are 0 or 1.
    Add,
    Subtract,
    Multiply,
    Divide,
    Negate,
    Abs,
    Equal,
    Less,
    AtMost,
    And,
    Or,
    Not,
    Select,
    Sqrt,
    // One entity at a time.
    AddInt,
    SubtractInt,
    MultiplyInt,
    DivideInt,
    RemainderInt,
    Widen,
    EqualBits,
    LessInt,
    EqualString,
    LessString,
    Live,
    Field,
    Length,
    Element,
    Calculate,
    Fail,
  };

  struct Step {
    Op op = Op::Constant;
    u32 a = kNone, b = kNone, c = kNone;  ///< Earlier steps. Where it can fail, c is the guard.
    u64 number = 0;                       ///< Its bits, slot, text or Builtin.
    u32 extra = 0;                        ///< A type beside a slot or a text.
    friend auto operator<=>(const Step&, const Step&) = default;
  };

  std::vector<Step> steps;
  std::vector<u32> results;
  bool calls = false;  ///< It has taken in the code of routines.
};

/// Nothing if the function or one that it calls loops, makes a string or has an effect. Then it is called for each
/// entity.
std::optional<RuleProgram> deriveProgram(const Module& module, const Function& function);

/// The entities that a program runs for: those from `begin` up to `end`, among `rows` if given, or else among all.
struct Selection {
  ReaTypeId type;
  const u32* rows = nullptr;
  u32 begin = 0, end = 0;
};

/// Fills `results`, a column for each of the `types`, up to the first entity for which the code would fail. Returns
/// where that is, or the end. Strings and lists among the results are retained.
u32 runProgram(Context& context, const RuleProgram& program, const FrameInput& input, Selection selection,
               std::span<Slot* const> results, std::span<const TypeId> types);

}  // namespace fabula::economy
