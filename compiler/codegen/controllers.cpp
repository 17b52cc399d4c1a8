#include <algorithm>

#include "compiler/codegen/generator.hpp"

namespace fabula::codegen {

using ir::StmtKind;

void Generator::controller(const ir::Stmt& stmt) {
  if (stmt.kind == StmtKind::Run) {
    mark(Statement::Kind::Simple, stmt.extent, stmt.implicit);
    const Holds& holds = (*scripts_)[FunctionId(stmt.index)];
    choices_ += holds.choice ? 1 : 0;
    eventWaits_ += holds.eventWait ? 1 : 0;
    return emit(Op::Run, stmt.index);
  }
  const u32 index = mark(Statement::Kind::Controller, keyword(stmt), stmt.implicit);
  switch (stmt.kind) {
    case StmtKind::All: return parallel(stmt, Fork::Kind::All);
    case StmtKind::Any: return parallel(stmt, Fork::Kind::Any);
    case StmtKind::Race: return parallel(stmt, Fork::Kind::Race);
    case StmtKind::Loop: return enclosed(stmt, Fork::Kind::Loop);
    case StmtKind::Cutscene: return enclosed(stmt, Fork::Kind::Cutscene);
    case StmtKind::Once: return once(stmt, index);
    case StmtKind::Cycle: return cycle(stmt, index);
    default: return choose(stmt);
  }
}

u32 Generator::beginFork(Fork::Kind kind) {
  const auto fork = static_cast<u32>(function_.forks.size());
  function_.forks.push_back({kind});
  emit(Op::Fork, fork);
  return fork;
}

void Generator::endFork(u32 fork) {
  function_.forks[fork].next = pc();
  open();
}

void Generator::parallel(const ir::Stmt& stmt, Fork::Kind kind) {
  if (stmt.children.count == 0) return;
  const u32 fork = beginFork(kind);
  std::vector<bool> listens;
  for (const ir::StmtId child : body_[stmt.children]) {
    const u32 before = choices_ + eventWaits_;
    function_.forks[fork].branches.push_back({pc()});
    open();
    statement(child);
    if (isOpen()) emit(Op::EndBranch);
    listens.push_back(choices_ + eventWaits_ != before);
  }
  endFork(fork);
  if (kind == Fork::Kind::All) return;
  const auto listeners = std::count(listens.begin(), listens.end(), true);
  for (std::size_t branch = 0; branch < listens.size(); ++branch) {
    function_.forks[fork].branches[branch].background = listeners > (listens[branch] ? 1 : 0);
  }
}

void Generator::enclosed(const ir::Stmt& stmt, Fork::Kind kind) {
  const bool repeats = kind == Fork::Kind::Loop;
  const u32 fork = beginFork(kind);
  const u32 start = pc();
  const u32 before = choices_;
  if (repeats) loops_.push_back({.fork = fork});
  open();
  statements(stmt.children);
  at(stmt.extent.begin);
  if (repeats) {
    loops_.pop_back();
    emit(Op::Loop, start);
  } else {
    emit(Op::EndBranch);
  }
  function_.forks[fork].branches.push_back({start, repeats && choices_ == before});
  endFork(fork);
}

void Generator::setHidden(GlobalId variable, u64 bits) {
  const Temporaries scope(*this);
  store(globalAddress(variable), {constant(module_.globals[variable].type, bits)});
}

void Generator::skipIfSet(GlobalId flag, Label& label) {
  const Temporaries scope(*this);
  jumpWhen(true, load(globalAddress(flag)).front(), label);
}

void Generator::once(const ir::Stmt& stmt, u32 statement) {
  const GlobalId flag(stmt.index);
  hidden_.emplace_back(flag, statement);
  Label end;
  skipIfSet(flag, end);
  setHidden(flag, 1);
  statements(stmt.children);
  bind(end);
}

void Generator::cycle(const ir::Stmt& stmt, u32 marker) {
  const GlobalId counter(stmt.index);
  hidden_.emplace_back(counter, marker);
  const std::span<const ir::StmtId> children = body_[stmt.children];
  if (children.empty()) return;
  // The first is also for a count that is too large, as a save from a longer Cycle may hold.
  std::vector<Label> starts(children.size());
  {
    const Temporaries scope(*this);
    const Registers count = load(globalAddress(counter));
    for (std::size_t index = children.size() - 1; index > 0; --index) {
      const Temporaries each(*this);
      jumpOnComparison(true, ir::Operation::Equal, count, {constant(kInt, index)}, starts[index]);
    }
  }
  Label end;
  for (std::size_t index = 0; index < children.size(); ++index) {
    bind(starts[index]);
    at(stmt.extent.begin);
    setHidden(counter, (index + 1) % children.size());
    statement(children[index]);
    if (index + 1 < children.size()) jump(end);
  }
  bind(end);
}

void Generator::choose(const ir::Stmt& stmt) {
  ++choices_;
  const std::span<const ir::Arm> options = body_[stmt.arms];
  std::vector<Label> starts(options.size());
  for (std::size_t index = 0; index < options.size(); ++index) {
    const Temporaries scope(*this);
    Label withheld;
    if (options[index].once) skipIfSet(options[index].once, withheld);
    if (options[index].condition) branch(options[index].condition, false, withheld);
    emit(Op::Offer, starts[index], scalar(options[index].text));
    bind(withheld);
  }
  at(stmt.extent.begin);
  emit(Op::Choose);
  Label end;
  for (std::size_t index = 0; index < options.size(); ++index) {
    jump(end);
    bind(starts[index]);
    const u32 marker = mark(Statement::Kind::Option, options[index].head, false);
    if (options[index].once) {
      hidden_.emplace_back(options[index].once, marker);
      setHidden(options[index].once, 1);
    }
    statement(options[index].body);
  }
  bind(end);
}

}  // namespace fabula::codegen
