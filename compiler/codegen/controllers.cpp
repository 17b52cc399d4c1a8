#include <algorithm>

#include "compiler/codegen/generator.hpp"

namespace fabula::codegen {

using ir::StmtKind;

void Generator::countVisit() {
  const Temporaries scope(*this);
  const Registers count = load(globalAddress(visits_));
  emit(Op::AddInt, count[0], count[0], constant(kInt, 1));
  store(globalAddress(visits_), count);
}

void Generator::run(const ir::Stmt& stmt) {
  mark(Statement::Kind::Simple, stmt.extent, stmt.implicit);
  const Holds& holds = (*scripts_)[FunctionId(stmt.index)];
  // All are worked out before any is stored, since a script may jump to itself.
  const Registers arguments = values(body_[stmt.arguments]);
  at(stmt.extent.begin);
  for (std::size_t index = 0; index < arguments.size(); ++index)
    store(globalAddress(holds.parameters[index]), {arguments[index]});
  if (stmt.jumps) return emit(Op::GotoScript, stmt.index);
  choices_ += holds.choice ? 1 : 0;
  eventWaits_ += holds.eventWait ? 1 : 0;
  emit(Op::Run, stmt.index);
}

void Generator::controller(const ir::Stmt& stmt) {
  if (stmt.kind == StmtKind::Run) return run(stmt);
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
  function_.forks[fork].branches.push_back({start, repeats && !stmt.foreground && choices_ == before});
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

/// Gives a register with the place of a statement that hasn't run in this round, each with the same chance.
u32 Generator::shuffled(const ir::Stmt& stmt) {
  const u32 count = stmt.children.count;
  const u32 chosen = constant(kInt, 0), left = constant(kInt, 0);
  // Afresh at each use, where analyses can see that it is a constant.
  const auto one = [&] { return constant(kInt, 1); };
  for (u32 index = 0; index < count; ++index) {
    Label used;
    skipIfSet(GlobalId(stmt.index + index), used);
    emit(Op::AddInt, left, left, one());
    bind(used);
  }
  Label someAreLeft;
  jumpOnComparison(false, ir::Operation::Less, {left}, {one()}, someAreLeft);
  for (u32 index = 0; index < count; ++index) setHidden(GlobalId(stmt.index + index), 0);
  constant(left, count);
  bind(someAreLeft);
  const u32 arguments = list(Registers{left});
  emit(Op::Builtin, static_cast<u32>(Builtin::Shuffle), arguments, list(Registers{left}));
  for (u32 index = 0; index < count; ++index) {
    const Temporaries scope(*this);
    Label used, other;
    skipIfSet(GlobalId(stmt.index + index), used);
    jumpOnComparison(false, ir::Operation::Equal, {left}, {constant(kInt, 0)}, other);
    constant(chosen, index);
    bind(other);
    emit(Op::SubtractInt, left, left, one());
    bind(used);
  }
  return chosen;
}

void Generator::cycle(const ir::Stmt& stmt, u32 marker) {
  const GlobalId counter(stmt.index);
  const bool shuffles = stmt.order == ir::Order::Shuffle;
  const std::span<const ir::StmtId> children = body_[stmt.children];
  for (u32 index = 0; index < (shuffles ? children.size() : 1); ++index)
    hidden_.emplace_back(stmt.index + index, marker);
  if (children.empty()) return;
  // The first is also for a count that is too large, as a save from a longer Cycle may hold.
  std::vector<Label> starts(children.size());
  {
    const Temporaries scope(*this);
    const Registers count = shuffles ? Registers{shuffled(stmt)} : load(globalAddress(counter));
    for (std::size_t index = children.size() - 1; index > 0; --index) {
      const Temporaries each(*this);
      jumpOnComparison(true, ir::Operation::Equal, count, {constant(kInt, index)}, starts[index]);
    }
  }
  Label end;
  for (u32 index = 0; index < children.size(); ++index) {
    bind(starts[index]);
    at(stmt.extent.begin);
    shuffles ? setHidden(GlobalId(stmt.index + index), 1) : setHidden(counter, ir::stepAfter(stmt, index));
    statement(children[index]);
    if (index + 1 < children.size()) jump(end);
  }
  bind(end);
}

void Generator::offer(const ir::Arm& option, Label& start) {
  const Temporaries scope(*this);
  Label withheld;
  if (option.once) skipIfSet(option.once, withheld);
  if (option.condition) branch(option.condition, false, withheld);
  const u32 text = scalar(option.text);
  if (option.list) {
    const Registers element = load(scriptLocalAddress(option.element));
    emit(Op::Append, place(scriptLocalAddress(option.offered)), list(element));
  }
  noteShowing(option.text);
  emit(Op::Offer, start, text);
  bind(withheld);
}

void Generator::offerEach(const ir::Arm& option, Label& start) {
  const Temporaries scope(*this);
  const Registers none = temporaries(body_[option.offered].type);
  clear(none);
  store(scriptLocalAddress(option.offered), none);
  openScriptLocal(option.offered);
  const u32 array = scalar(option.list, true);
  Label exit;
  const auto elements = firstElement(array, exit);
  store(scriptLocalAddress(option.element), load(elementAddress(array, elements.first, body_[option.element].type)));
  offer(option, start);
  nextElement(elements);
  bind(exit);
}

void Generator::takeChosen(const ir::Arm& option) {
  const Temporaries scope(*this);
  const Registers index = temporaries(kInt);
  emit(Op::Builtin, static_cast<u32>(Builtin::ChosenElement), 0, list(index));
  Address element = scriptLocalAddress(option.offered);
  element.steps = {index[0], 0};
  element.type = body_[option.element].type;
  store(scriptLocalAddress(option.element), load(element));
  openScriptLocal(option.element);
}

void Generator::choose(const ir::Stmt& stmt) {
  ++choices_;
  const std::span<const ir::Arm> options = body_[stmt.arms];
  std::vector<Label> starts(options.size());
  const std::size_t outer = openLocals_.size();
  for (std::size_t index = 0; index < options.size(); ++index)
    options[index].list ? offerEach(options[index], starts[index]) : offer(options[index], starts[index]);
  at(stmt.extent.begin);
  emit(Op::Choose);
  closeLocals(outer);
  Label none, end;
  for (std::size_t index = 0; index < options.size(); ++index) {
    jump(index == 0 ? none : end);
    bind(starts[index]);
    const u32 marker = mark(Statement::Kind::Option, options[index].head, false);
    if (options[index].once) {
      hidden_.emplace_back(options[index].once, marker);
      setHidden(options[index].once, 1);
    }
    if (options[index].list) takeChosen(options[index]);
    statement(options[index].body);
    closeLocals(outer);
  }
  if (stmt.otherwise) jump(end);
  bind(none);
  statement(stmt.otherwise);
  bind(end);
}

}  // namespace fabula::codegen
