#include "vm/analysis/net_outline.hpp"

#include <algorithm>

#include "vm/bytecode/traits.hpp"

namespace fabula {

NetOutline::NetOutline(const Function& function, const Table<FunctionId, Nets::Traits>& traits)
    : scopes(1), scopeOfFork(function.forks.size()) {
  read(function, traits);
  passUp();
  passDown();
}

void NetOutline::openBranch(u32 scope, u32 start) {
  const auto index = static_cast<u32>(branches.size());
  scopes[scope].branches.push_back(index);
  branches.push_back({.scope = scope, .start = start, .branchesEnd = index + 1});
}

void NetOutline::read(const Function& function, const Table<FunctionId, Nets::Traits>& traits) {
  openBranch(0, 0);
  u32 scope = 0;
  for (u32 pc = 0; pc < function.code.size(); ++pc) {
    while (scope != 0 && pc >= scopes[scope].next) scope = branches[scopes[scope].parent].scope;
    if (scope != 0) {
      const auto& starts = function.forks[function.code[scopes[scope].pc].a].branches;
      const std::size_t seen = scopes[scope].branches.size();
      if (seen == 0 || (seen < starts.size() && pc >= starts[seen].start)) openBranch(scope, pc);
    }
    const u32 here = scopes[scope].branches.back();
    branchAt.push_back(here);

    const Instruction& instruction = function.code[pc];
    if (startsWalk(instruction)) branches[here].droppable = true;
    if (runsScript(instruction.op)) {
      scopes[0].left |= instruction.op == Op::GotoScript;
      branches[here].droppable |= traits[FunctionId(instruction.a)].walks;
      branches[here].lingers |= traits[FunctionId(instruction.a)].lingers;
    } else if (instruction.op == Op::Break) {
      scopes[scopeOfFork[instruction.a]].left = true;
    } else if (instruction.op == Op::LeaveScript) {
      scopes[0].left = true;
    } else if (instruction.op == Op::Fork) {
      const Fork& fork = function.forks[instruction.a];
      scope = scopeOfFork[instruction.a] = static_cast<u32>(scopes.size());
      scopes.push_back({.kind = fork.kind, .pc = pc, .next = fork.next, .parent = here});
    }
  }
}

void NetOutline::passUp() {
  for (std::size_t index = scopes.size(); index-- > 0;) {
    Scope& scope = scopes[index];
    const auto droppable = [&](u32 branch) { return branches[branch].droppable; };
    const auto lingers = [&](u32 branch) { return branches[branch].lingers; };
    const bool oneWillDo = scope.kind == Fork::Kind::Any || scope.kind == Fork::Kind::Race;
    scope.droppable =
        oneWillDo ? std::ranges::all_of(scope.branches, droppable) : std::ranges::any_of(scope.branches, droppable);
    scope.branchesEnd = scope.branches.empty() ? 0 : branches[scope.branches.back()].branchesEnd;
    scope.sweeps = scope.kind == Fork::Kind::Race || (scope.left && (scope.concurrent || scope.isParallel()));
    if (index == 0) break;

    Branch& parent = branches[scope.parent];
    parent.droppable |= scope.droppable;
    parent.lingers |= scope.kind == Fork::Kind::Any || std::ranges::any_of(scope.branches, lingers);
    parent.branchesEnd = std::max(parent.branchesEnd, scope.branchesEnd);
    scopes[parent.scope].concurrent |= scope.concurrent || scope.isParallel();
  }
}

void NetOutline::passDown() {
  scopes[0].swept = scopes[0].sweeps;
  for (std::size_t index = 1; index < scopes.size(); ++index) {
    Scope& scope = scopes[index];
    const Scope& outer = scopes[branches[scope.parent].scope];
    scope.swept = scope.sweeps || outer.swept;
    scope.inLoop = outer.inLoop || outer.kind == Fork::Kind::Loop;
    scope.repeated = outer.repeated || (scope.kind == Fork::Kind::Any && scope.inLoop);
    for (const u32 branch : scope.branches) {
      branches[branch].strand = scope.isParallel() || scope.sweeps ? branch : branches[scope.parent].strand;
    }
  }
}

}  // namespace fabula
