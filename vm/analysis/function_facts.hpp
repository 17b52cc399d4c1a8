#pragma once

#include "vm/analysis/flow.hpp"

namespace fabula {

/// What an engine needs to know of one function's registers and jumps.
class FunctionFacts {
 public:
  FunctionFacts(const Module& module, const Function& function);

  /// Whether the register's value can still be read after this instruction, by the code or by a debugger.
  bool isNeededAfter(u32 reg, u32 at) const;
  /// Whether a debugger can see it at this instruction or the next.
  bool isNamedAt(u32 reg, u32 at) const;
  bool isNeededAtStart(u32 reg) const { return liveness_.isLiveAtStart(reg); }

  /// A reference leads to these, so they always hold their values, and any call may change them.
  std::vector<bool> pinned;
  std::vector<bool> written;
  /// For each instruction: the first that jumps forwards to it, and the last Loop that goes back to it; or kNone.
  std::vector<u32> firstJump, lastLoop;

  bool isTarget(u32 at) const { return firstJump[at] != kNone || lastLoop[at] != kNone; }

 private:
  struct Scope {
    u32 reg, begin, end;
    auto operator<=>(const Scope&) const = default;
  };

  Liveness liveness_;
  std::vector<Scope> named_;
};

}  // namespace fabula
