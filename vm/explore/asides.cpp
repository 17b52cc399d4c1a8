#include "vm/explore/asides.hpp"

#include <algorithm>

#include "vm/bytecode/traits.hpp"

namespace fabula::explore {
namespace {

/// Whether the guard and the text can be left out, and whether there is a guard.
std::pair<bool, bool> judgeOffer(const Summary& summary, FunctionId id, u32 offer) {
  const Function& function = summary.module().functions[id];
  bool plain = true, guarded = false;
  for (u32 pc = startOfOption(function, offer); pc < offer; ++pc) {
    const Instruction& in = function.code[pc];
    const Summary::Step& step = summary[summary.flow().at(id, pc)];
    const bool jumps = infoOf(in.op).a == Role::Label;
    plain &= step.nature == Summary::Nature::Inert && step.stores.empty() && step.callees.empty() && !changesGame(in) &&
             (!jumps || (in.a > pc && in.a <= offer + 1));
    guarded |= jumps;
  }
  return {plain, guarded};
}

void addAsides(const Summary& summary, FunctionId id, u32 loop, std::vector<Aside>& all) {
  const Function& function = summary.module().functions[id];
  const std::vector<Instruction>& code = function.code;
  u32 choose = code[loop].a + 1;
  while (choose < loop && code[choose].op != Op::Choose && code[choose].op != Op::Statement) ++choose;
  if (code[choose].op != Op::Choose || code[choose + 1].op != Op::Jump || code[choose + 1].a != loop) return;
  bool opens = false;
  for (u32 offer = choose; offer-- > code[loop].a;) {
    if (code[offer].op != Op::Offer) continue;
    const auto [plain, guarded] = judgeOffer(summary, id, offer);
    if (!guarded && !std::exchange(opens, true)) continue;
    if (plain)
      all.push_back(
          {summary.flow().at(id, offer), code[offer].a, endOfOption(function, offer), choose, loop, !guarded});
  }
  if (!opens)
    std::erase_if(all,
                  [&](const Aside& aside) { return summary.flow()[aside.offer].function == id && aside.loop == loop; });
}

}  // namespace

u32 startOfOption(const Function& function, u32 offer) {
  while (offer > 0 && function.code[offer - 1].op != Op::Offer && function.code[offer - 1].op != Op::Statement) --offer;
  return offer;
}

u32 endOfOption(const Function& function, u32 offer) {
  const std::vector<Instruction>& code = function.code;
  u32 next = offer + 1;
  while (next + 1 < code.size() && code[next].op != Op::Offer && code[next].op != Op::Choose) ++next;
  // After the Choose comes a jump over all the options.
  const Instruction& marker = code[code[next].op == Op::Choose && next + 1 < code.size() ? next + 1 : next];
  return std::max(code[offer].a, marker.op == Op::Offer || marker.op == Op::Jump ? marker.a : 0);
}

std::vector<Aside> findAsides(const Summary& summary) {
  std::vector<Aside> all;
  // A queued answer counts the options.
  if (summary.uses(Builtin::GetPlayerInput)) return all;
  for (const FunctionId id : summary.module().functions.ids()) {
    const Function& function = summary.module().functions[id];
    for (const Fork& fork : function.forks) {
      if (fork.kind == Fork::Kind::Loop && function.code[fork.next - 1].op == Op::Loop)
        addAsides(summary, id, fork.next - 1, all);
    }
  }
  return all;
}

}  // namespace fabula::explore
