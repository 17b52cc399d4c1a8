#pragma once

#include <map>

#include "vm/save/outline.hpp"

namespace fabula::save {

/// Follows a script's code in order, and tells what its locals hold wherever it waits.
class ScriptLocals {
 public:
  ScriptLocals(const Module& module, const Function& script);

  /// Before the tracker passes the instruction.
  void pass(u32 pc, const Tracker& tracker);
  /// Whether it assigns to one of them.
  bool isChangedBy(const Instruction& instruction) const;
  std::vector<Kept> keptAt(u32 pc) const;

 private:
  struct Row {
    const ScriptLocal* local;
    u32 slot;  ///< Its first, among the globals.
    Kept kept;
    u32 unsettled = kNone;  ///< From here on it may hold another value than it was declared with.
  };

  /// The row of the local that an instruction's place lies in, or kNone.
  u32 rowOf(const Instruction& instruction) const;

  const Module& module_;
  const Function& script_;
  std::vector<Row> rows_;
  std::map<const Variable*, u32> byVariable_;
};

}  // namespace fabula::save
