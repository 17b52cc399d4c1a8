#include "vm/save/arms.hpp"

#include <algorithm>
#include <map>

namespace fabula::save {

Arms armsAt(const Function& function, u32 pc) {
  const std::vector<Instruction>& code = function.code;
  std::vector<u32> jumps;
  for (u32 at = pc + 1; at + 1 < code.size() && code[at].op != Op::Statement; ++at) {
    if (code[at].op == Op::JumpIf || code[at].op == Op::JumpUnless) jumps.push_back(at);
  }
  if (jumps.empty()) return {};

  Arms found{.lastJump = jumps.back()};
  const u32 next = found.lastJump + 1;
  std::map<u32, std::vector<Arms::Edge>> exits;
  const auto leadTo = [&](u32 target, Arms::Edge edge) {
    if (target == next && code[next].op == Op::Jump) target = code[next].a;
    if (target >= next) exits[target].push_back(edge);
  };
  for (const u32 jump : jumps) leadTo(code[jump].a, {jump, code[jump].op == Op::JumpIf});
  leadTo(next, {found.lastJump, code[found.lastJump].op != Op::JumpIf});

  for (auto& [start, edges] : exits) {
    // The arm before ends in a jump past the others. One that is a statement of its own is a `break`.
    const bool passesOthers = code[start - 1].op == Op::Jump && code[start - 2].op != Op::Statement;
    found.end = std::max({found.end, start, passesOthers && !found.arms.empty() ? code[start - 1].a : 0});
    found.arms.push_back({start, std::move(edges)});
  }
  return found;
}

}  // namespace fabula::save
