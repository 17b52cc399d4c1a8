#include "vm/save/splice.hpp"

#include <algorithm>
#include <set>

namespace fabula::save {
namespace {

constexpr std::size_t kMostSpliced = 100'000;

bool isCall(const Mark& mark) { return mark.kind == Mark::Kind::Call || mark.kind == Mark::Kind::Run; }

bool takesOnlySelf(const Module& module, const Function& caller, const Instruction& call) {
  const FunctionId id(call.a);
  const Function& callee = module.functions[id];
  if (callee.native || callee.result != kVoid || callee.parameters.size() != (callee.owner ? 1 : 0)) return false;
  if (!callee.owner) return std::ranges::none_of(callee.scriptLocals, &ScriptLocal::parameter);
  const auto replaces = [&](ClassId type) {
    return expands(module, type, callee.owner) && module.classes[type].methods[callee.method] != id;
  };
  for (const ClassId type : module.classes.ids()) {
    if (call.op == Op::CallMethod && replaces(type)) return false;
  }
  return caller.owner && caller.list(call.b)[0] == 0;
}

void keepBoth(std::vector<Kept>& inner, const std::vector<Kept>& outer, u32 outerRegisters) {
  for (Kept& kept : inner) kept.first += outerRegisters;
  inner.insert(inner.begin(), outer.begin(), outer.end());
}

}  // namespace

std::optional<Outline> withNewCallees(const Module& module, FunctionId function, const Outline& before,
                                      const std::function<const Outline&(FunctionId)>& outlineOf) {
  std::set<std::vector<std::string>> called;
  for (const Mark& mark : before) {
    if (isCall(mark)) called.insert(mark.names);
  }
  const Function& caller = module.functions[function];
  const Outline& own = outlineOf(function);
  const bool script = caller.kind == Function::Kind::Script;
  const auto callerSlots = static_cast<u32>(script ? localSlots(module, caller).size() : caller.registers.size());
  Outline whole;
  std::vector<u32> moved;
  for (const Mark& mark : own) {
    const auto via = static_cast<u32>(whole.size());
    const u32 parent = mark.parent == kNone ? kNone : moved[mark.parent];
    moved.push_back(via);
    whole.emplace_back(mark).parent = parent;
    if (!isCall(mark) || called.contains(mark.names) || !takesOnlySelf(module, caller, caller.code[mark.pc])) continue;
    const Outline& inside = outlineOf(FunctionId(caller.code[mark.pc].a));
    if (whole.size() + inside.size() > own.size() + kMostSpliced) continue;
    whole[via].changes = false;
    whole[via].spliced = true;
    for (const Mark& each : inside) {
      Mark& inner = whole.emplace_back(each);
      inner.parent = each.parent == kNone ? parent : via + 1 + each.parent;
      inner.via = via;
      if (!inner.suspends()) continue;
      keepBoth(inner.locals, mark.locals, callerSlots);
      keepBoth(inner.temporaries, mark.temporaries, callerSlots);
    }
  }
  return whole.size() > own.size() ? std::optional(std::move(whole)) : std::nullopt;
}

}  // namespace fabula::save
