#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "vm/analysis/flow.hpp"

namespace fabula::save {

/// An expression in postfix order: names as they are, literals after a `#`, and operators after a `:`.
using Terms = std::vector<std::string>;
inline constexpr std::string_view kHolds = ":holds", kFails = ":fails", kCall = ":Call", kCounter = ":counter";

/// For each slot, the Constant, Text or Clear that gives its value, if that is known.
using Constants = std::vector<std::optional<Instruction>>;

/// The variable that holds a slot, among some that lie end to end.
u32 variableAt(const std::vector<Variable>& variables, u32 slot);

/// The global or field in which a place starts, if any.
const Variable* variableOf(const Module& module, const Function& function, const Place& place);

/// Follows a function's code in order, and tells how each register came by its value. In a state's `init` and `loop`
/// it follows the state's variables too, as if the `loop` ran for the first time.
class Tracker {
 public:
  Tracker(const Module& module, const Function& function);

  /// What a state's `init` leaves in its variables.
  static Constants afterInit(const Module& module, const ClassState& state);

  /// Each instruction is arrived at, and then passed.
  void arrive(u32 pc);
  void pass(u32 pc);

  /// The literal that the code above last put in a register, whichever way control went: good for naming things.
  const std::optional<Instruction>& literal(u32 reg) const { return cells_[reg].literal; }
  std::optional<std::string> literalText(u32 reg) const;
  /// The same, where it is certain.
  std::optional<Instruction> constant(u32 reg) const;
  Constants stateSlots() const;

  const Terms& formula(u32 reg) const { return cells_[reg].formula; }
  /// A local's name, or else the formula.
  Terms operand(u32 reg) const;
  /// The comparison in a register and its outcome, spelled alike however it was negated.
  Terms outcome(u32 reg, bool truth) const;
  /// A thing's, a room's or an enum member's; else nothing.
  std::string nameOfConstant(u32 reg, u64 bits) const;

  const Local* localIn(u32 reg) const { return cells_[reg].local; }
  u32 writtenAt(u32 reg) const { return cells_[reg].writtenAt; }

 private:
  /// A register, or after those a slot of the state's variables.
  struct Cell {
    std::optional<Instruction> literal;
    bool certain = true;  ///< It holds the literal, or zero without one.
    Terms formula;
    u32 writtenAt = 0;
    const Local* local = nullptr;
  };

  std::vector<u32> cellsWritten(const Instruction& instruction);
  Cell result(const Instruction& instruction) const;
  Terms formulaOf(const Instruction& instruction) const;
  Terms formulaOfLine(const Instruction& instruction) const;
  void unsettle(u32 cell);
  void name(const Local& local, const Local* as);

  const Module& module_;
  const Function& function_;
  const ClassState* state_ = nullptr;
  std::vector<Cell> cells_;
  std::map<u32, u32> firstJumpTo_, lastLoopTo_;
  std::multimap<u32, const Local*> scopeStarts_, scopeEnds_;
  std::vector<std::pair<u32, u32>> writes_;  ///< Where, and which cell: those that no join has unsettled yet.
  bool inTest_ = false;
  RegisterUse use_;
};

}  // namespace fabula::save
