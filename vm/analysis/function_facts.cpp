#include "vm/analysis/function_facts.hpp"

#include <algorithm>

namespace fabula {
namespace {

/// Keeps tuning linear where thousands of registers live across thousands of branches.
constexpr u64 kLivenessWorkPerInstruction = 64;

}  // namespace

FunctionFacts::FunctionFacts(const Module& module, const Function& function)
    : pinned(function.registers.size()),
      written(function.registers.size()),
      firstJump(function.code.size(), kNone),
      lastLoop(function.code.size(), kNone),
      liveness_(module, function,
                {.localsAreRead = true, .mostWork = kLivenessWorkPerInstruction * (function.code.size() + 1000)}) {
  RegisterUse use;
  for (u32 at = 0; at < function.code.size(); ++at) {
    const Instruction& in = function.code[at];
    findRegisterUse(module, function, in, use);
    for (const u32 reg : use.writes) written[reg] = true;
    for (const u32 reg : use.referred) written[reg] = pinned[reg] = true;
    if (in.op == Op::Loop) {
      lastLoop[in.a] = at;
    } else if (infoOf(in.op).a == Role::Label) {
      firstJump[in.a] = std::min(firstJump[in.a], at);
    }
  }
  for (const Local& local : function.locals) {
    for (u32 slot = 0; slot < slotCount(module.types, local.type); ++slot) {
      named_.push_back({local.first + slot, local.begin, local.end});
    }
  }
  std::sort(named_.begin(), named_.end());
}

bool FunctionFacts::isNeededAfter(u32 reg, u32 at) const {
  return pinned[reg] || liveness_.isLiveAfter(reg, at) || isNamedAt(reg, at);
}

bool FunctionFacts::isNamedAt(u32 reg, u32 at) const {
  const auto later = std::upper_bound(named_.begin(), named_.end(), Scope{reg, at + 1, kNone});
  return later != named_.begin() && std::prev(later)->reg == reg && at < std::prev(later)->end;
}

}  // namespace fabula
