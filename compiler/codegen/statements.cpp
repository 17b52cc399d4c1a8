#include <algorithm>

#include "compiler/codegen/generator.hpp"

namespace fabula::codegen {

using ir::ExprKind;
using ir::Operation;
using ir::StmtKind;

Generator::Generator(const Input& input, Function& function)
    : Emitter(input.module, function, input.source, input.file),
      module_(input.module),
      body_(input.body),
      source_(input.source),
      scripts_(input.scripts),
      visits_(input.visits),
      function_(function),
      localRegisters_(input.body.locals.size(), kNone) {
  if (std::ranges::any_of(body_.exprs, [](const ir::Expr& expr) { return expr.kind == ExprKind::Refer; })) {
    changesLocals_.resize(body_.exprs.size());
  }
}

void Generator::generate() {
  for (u32 index = 0; index < function_.parameters.size(); ++index) {
    const u32 first = fresh(function_.parameters[index]);
    if (index < body_.locals.size()) openLocal(ir::LocalId(index), first);
  }
  for (const ir::LocalId id : body_.locals.ids()) {
    if (body_[id].frameRegister != kNone) localRegisters_[id] = body_[id].frameRegister;
    if (body_[id].scriptParameter) openScriptLocal(id);
  }
  if (function_.native) return;
  if (visits_) countVisit();
  if (body_.root) statements(body_[body_.root].children);
  if (isOpen() && function_.kind == Function::Kind::Script) {
    emit(Op::EndBranch);
  } else if (isOpen()) {
    const Registers zero = temporaries(function_.result);
    clear(zero);
    emit(Op::Return, list(zero));
  }
  closeLocals(0);
}

// ---- Markers

u32 Generator::mark(Statement::Kind kind, ir::Extent extent, bool implicit) {
  if (extent.end > 0) at(extent.begin);
  if (implicit || source_ == nullptr) return kNone;
  const auto index = static_cast<u32>(function_.statements.size());
  function_.statements.push_back({kind, location(), extent.begin, extent.end});
  emit(Op::Statement, index);
  return index;
}

void Generator::markAgain(u32 index) {
  if (index == kNone) return;
  at(function_.statements[index].begin);
  emit(Op::Statement, index);
}

ir::Extent Generator::keyword(const ir::Stmt& stmt) const {
  ir::Extent extent = stmt.extent;
  if (source_ == nullptr) return extent;
  const auto isLetter = [](char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; };
  extent.end = extent.begin;
  while (extent.end < stmt.extent.end && isLetter(source_->text()[extent.end])) ++extent.end;
  return extent;
}

ir::Extent Generator::head(const ir::Stmt& stmt, ir::ExprId last) const {
  ir::Extent extent = stmt.extent;
  if (source_ == nullptr) return extent;
  extent.end = std::clamp(body_[last].extent.end, extent.begin, extent.end);
  // An expression's extent leaves out the parentheses around it.
  for (u32 next = extent.end; next < stmt.extent.end; ++next) {
    const char letter = source_->text()[next];
    if (letter != ')' && letter != ' ') break;
    if (letter == ')') extent.end = next + 1;
  }
  return extent;
}

// ---- Locals

void Generator::openLocal(ir::LocalId id, u32 first) {
  localRegisters_[id] = first;
  const bool named = !body_[id].name.empty();
  openLocals_.push_back({id, named ? static_cast<u32>(function_.locals.size()) : kNone});
  if (named) function_.locals.push_back({body_[id].name, body_[id].type, first, pc(), pc()});
}

void Generator::openScriptLocal(ir::LocalId id) {
  openLocals_.push_back({id, static_cast<u32>(function_.scriptLocals.size())});
  function_.scriptLocals.push_back({body_[id].global, body_[id].scriptParameter, pc(), pc()});
}

void Generator::closeLocals(std::size_t mark) {
  for (; openLocals_.size() > mark; openLocals_.pop_back()) {
    const auto [id, entry] = openLocals_.back();
    if (body_[id].global) {
      function_.scriptLocals[entry].end = pc();
      continue;
    }
    if (entry != kNone) function_.locals[entry].end = pc();
    spareLocals_[body_[id].type.index].push_back(localRegisters_[id]);
  }
}

void Generator::declare(const ir::Stmt& stmt) {
  const ir::LocalId id(stmt.index);
  if (body_[id].global) {
    store(scriptLocalAddress(id), value(stmt.value));
    return openScriptLocal(id);
  }
  const TypeId type = body_[id].type;
  std::vector<u32>& spare = spareLocals_[type.index];
  u32& first = localRegisters_[id];
  bool isZero = first != kNone;  // A `repeat` has seen to it.
  if (first == kNone && spare.empty()) {
    first = fresh(type);
    isZero = loops_.empty();
  } else if (first == kNone) {
    first = spare.back();
    spare.pop_back();
  }
  const Registers registers = registersOf({.offset = first, .type = type});
  if (stmt.value) {
    evaluate(registers, stmt.value);
  } else if (!isZero) {
    clear(registers);
  }
  openLocal(id, first);
}

// ---- Statements

void Generator::statements(ir::List<ir::StmtId> list) {
  for (const ir::StmtId id : body_[list]) statement(id);
}

void Generator::statement(ir::StmtId id) {
  if (!id) return;
  const ir::Stmt& stmt = body_[id];
  const Temporaries scope(*this);
  switch (stmt.kind) {
    case StmtKind::Block: {
      const std::size_t outer = openLocals_.size();
      statements(stmt.children);
      return closeLocals(outer);
    }
    case StmtKind::If: return ifStatement(stmt);
    case StmtKind::Case: return caseStatement(stmt);
    case StmtKind::While: return whileLoop(stmt);
    case StmtKind::Repeat: return repeatLoop(stmt);
    case StmtKind::For: return forLoop(stmt);
    case StmtKind::ForEach: return forEachLoop(stmt);
    default: break;
  }
  if (stmt.kind < StmtKind::All) return simpleStatement(stmt);
  const std::size_t outer = openLocals_.size();
  controller(stmt);
  closeLocals(outer);
}

void Generator::simpleStatement(const ir::Stmt& stmt) {
  mark(Statement::Kind::Simple, stmt.extent, stmt.implicit);
  switch (stmt.kind) {
    case StmtKind::Declare: return declare(stmt);
    case StmtKind::Evaluate: return evaluate(temporaries(body_[stmt.value].type), stmt.value);
    case StmtKind::Assign: return assign(stmt);
    case StmtKind::Resize:
    case StmtKind::Append: return changeArray(stmt);
    case StmtKind::Change: return change(stmt);
    case StmtKind::Break:
      return loops_.back().fork == kNone ? emit(Op::Jump, loops_.back().exit) : emit(Op::Break, loops_.back().fork);
    case StmtKind::Continue: return emit(Op::Jump, loops_.back().next);
    case StmtKind::Return:
      if (function_.kind == Function::Kind::Script) return stmt.implicit ? void() : emit(Op::LeaveScript);
      return emit(Op::Return, stmt.value ? list(value(stmt.value)) : 0);
    case StmtKind::Goto: return emit(Op::Goto, stmt.index);
    case StmtKind::GoBack: return emit(Op::GoBack);
    case StmtKind::WaitUntil: return waitUntil(stmt);
    case StmtKind::Send: return send(stmt);
    case StmtKind::Destroy: {
      const u32 entity = scalar(stmt.value);
      at(stmt.extent.begin);
      return emit(module_.types[typeOf(entity)].kind == TypeKind::ReaEntity ? Op::ReaDestroy : Op::Destroy, entity);
    }
    default: return;
  }
}

/// `s := s + a + b` needn't copy `s`, provided that only `a` can see it.
bool Generator::appendsInPlace(const ir::Stmt& stmt) const {
  const ir::Expr& joined = body_[stmt.value];
  if (joined.kind != ExprKind::Chain || joined.links.count < 2 || body_[stmt.target].kind != ExprKind::Local)
    return false;
  const ir::LocalId local(body_[stmt.target].index);
  if (body_[joined.left].kind != ExprKind::Local || body_[joined.left].index != local.index) return false;
  return std::ranges::all_of(body_[joined.links], [&](const ir::Link& link) {
    return link.operation == Operation::Join && !mentions(link.operand, local);
  });
}

bool Generator::mayExtend(const ir::Stmt& stmt) const {
  const ir::Expr& joined = body_[stmt.value];
  return joined.kind == ExprKind::Chain && joined.links.count >= 2 &&
         body_[joined.left].kind == body_[stmt.target].kind &&
         std::ranges::all_of(body_[joined.links],
                             [](const ir::Link& link) { return link.operation == Operation::Join; });
}

/// `s + a + b` as `s + (a + b)`: a single join that is stored at once lets the text grow where it lies.
Registers Generator::extended(const ir::Expr& joined, bool keep) {
  const std::span<const ir::Link> links = body_[joined.links];
  Registers whole = temporaries(kString);
  const Registers start = value(joined.left, keep), gathered = temporaries(kString);
  Registers rest = value(links[0].operand, keep);
  for (const ir::Link& link : links.subspan(1)) {
    applyLink(gathered, rest, kString, link);
    rest = gathered;
  }
  emit(Op::Join, whole[0], start[0], rest[0]);
  return whole;
}

void Generator::assign(const ir::Stmt& stmt) {
  if (stmt.operation == Operation::Add && module_.types[body_[stmt.target].type].kind == TypeKind::Array)
    return changeArray(stmt);
  const bool keep = changesLocals(stmt.value);
  const Address target = address(stmt.target, keep);
  const u32 targetStart = body_[stmt.target].extent.begin;
  const bool direct = target.isRegisters() && slotsOf(target.type).size() == 1;
  if (stmt.operation == Operation::None) {
    if (direct && appendsInPlace(stmt))
      return chain({target.offset}, body_[stmt.value], body_[stmt.value].links.count, true);
    if (direct) return evaluate({target.offset}, stmt.value);
    const Registers result = mayExtend(stmt) ? extended(body_[stmt.value], keep) : value(stmt.value);
    at(targetStart);
    return store(target, result);
  }
  update(stmt, target, direct && !keep);
}

void Generator::update(const ir::Stmt& stmt, const Address& target, bool inRegister) {
  const Registers current = inRegister ? registersOf(target) : temporaries(target.type);
  Address entered = target;
  if (!target.keys.empty()) {
    fetch(target, Access::Write);
    entered.keys.clear();
    entered.native = kNone;
  }
  load(current, entered);
  const Registers operand = value(stmt.value);
  at(body_[stmt.target].extent.begin);
  operate(current, stmt.operation, current, operand, FunctionId(stmt.index));
  const bool stays =
      !target.keys.empty() && target.native == kNone && stmt.operation != Operation::Call && !runsCode(stmt.value);
  store(stays ? entered : target, current);
}

void Generator::changeArray(const ir::Stmt& stmt) {
  const Address array = collectionAddress(stmt.target, changesLocals(stmt.value));
  const Registers operand = value(stmt.value);
  at(stmt.extent.begin);
  fetch(array, Access::Write);
  const u32 whole = place(array);
  if (stmt.kind == StmtKind::Resize) {
    emit(Op::Resize, whole, operand[0]);
  } else if (stmt.kind == StmtKind::Assign) {
    emit(Op::Extend, whole, operand[0]);
  } else {
    emit(Op::Append, whole, list(operand));
  }
  flush(array);
}

void Generator::send(const ir::Stmt& stmt) {
  const std::span<const ir::ExprId> arguments = body_[stmt.arguments];
  const bool toClass = body_[stmt.target].kind == ExprKind::AllOfClass;
  const bool keep = std::ranges::any_of(arguments, [&](ir::ExprId id) { return changesLocals(id); });
  const u32 receiver = toClass ? body_[stmt.target].index : scalar(stmt.target, keep);
  const u32 passed = list(values(arguments));
  at(stmt.extent.begin);
  emit(toClass ? Op::SendToClass : Op::Send, stmt.index, receiver, passed);
}

void Generator::waitUntil(const ir::Stmt& stmt) {
  const u32 start = pc();
  Label done;
  branch(stmt.value, true, done);
  at(stmt.extent.begin);
  emit(Op::Builtin, static_cast<u32>(Builtin::WaitTurn));
  emit(Op::Loop, start);
  bind(done);
}

void Generator::ifStatement(const ir::Stmt& stmt) {
  const std::span<const ir::Arm> arms = body_[stmt.arms];
  Label end;
  for (const ir::Arm& arm : arms) {
    Label next;
    mark(Statement::Kind::Condition, arm.head, stmt.implicit);
    branch(arm.condition, false, next);
    statement(arm.body);
    if (stmt.otherwise || &arm != &arms.back()) jump(end);
    bind(next);
  }
  statement(stmt.otherwise);
  bind(end);
}

void Generator::caseStatement(const ir::Stmt& stmt) {
  const std::span<const ir::Arm> arms = body_[stmt.arms];
  mark(Statement::Kind::Condition, head(stmt, stmt.value), stmt.implicit);
  std::vector<Label> starts(arms.size());
  Label otherwise, end;
  {
    const Temporaries scope(*this);
    const Registers subject = value(stmt.value, !changesLocals_.empty());
    for (std::size_t arm = 0; arm < arms.size(); ++arm) jumpIfAmong(subject, body_[arms[arm].labels], starts[arm]);
    jump(otherwise);
  }
  for (std::size_t arm = 0; arm < arms.size(); ++arm) {
    bind(starts[arm]);
    statement(arms[arm].body);
    jump(end);
  }
  bind(otherwise);
  statement(stmt.otherwise);
  bind(end);
}

// ---- Loops

Generator::Loop Generator::loopBody(ir::StmtId body) {
  loops_.emplace_back();
  statement(body);
  Loop loop = std::move(loops_.back());
  loops_.pop_back();
  bind(loop.next);
  return loop;
}

void Generator::whileLoop(const ir::Stmt& stmt) {
  const u32 start = pc();
  Label exit;
  mark(Statement::Kind::Condition, head(stmt, stmt.value), stmt.implicit);
  branch(stmt.value, false, exit);
  Loop loop = loopBody(stmt.body);
  at(stmt.extent.begin);
  emit(Op::Loop, start);
  bind(exit);
  bind(loop.exit);
}

void Generator::repeatLoop(const ir::Stmt& stmt) {
  mark(Statement::Kind::Simple, keyword(stmt), stmt.implicit);
  // The test sees the body's locals, and a `continue` may skip their declarations.
  const std::size_t outer = openLocals_.size();
  const std::span<const ir::StmtId> children = body_[body_[stmt.body].children];
  const u32 start = pc();
  for (const ir::StmtId child : children) {
    if (body_[child].kind != StmtKind::Declare) continue;
    const ir::LocalId id(body_[child].index);
    localRegisters_[id] = fresh(body_[id].type);
    clear(registersOf({.offset = localRegisters_[id], .type = body_[id].type}));
  }
  loops_.emplace_back();
  statements(body_[stmt.body].children);
  bind(loops_.back().next);
  mark(Statement::Kind::Condition, body_[stmt.value].extent, stmt.implicit);
  branch(stmt.value, true, loops_.back().exit);
  at(stmt.extent.begin);
  emit(Op::Loop, start);
  closeLocals(outer);
  bind(loops_.back().exit);
  loops_.pop_back();
}

void Generator::forLoop(const ir::Stmt& stmt) {
  const bool upwards = stmt.operation != Operation::Subtract;
  const u32 marker = mark(Statement::Kind::Condition, head(stmt, stmt.limit), stmt.implicit);
  const bool fixed = body_[stmt.limit].kind == ExprKind::Constant;
  const Registers kept = fixed ? Registers() : temporaries(body_[stmt.limit].type);
  Label exit;
  {
    const Temporaries scope(*this);
    const Registers first = value(stmt.value, changesLocals(stmt.limit));
    if (!fixed) evaluate(kept, stmt.limit);
    store(address(stmt.target), first);
    jumpOnComparison(false, upwards ? Operation::AtMost : Operation::AtLeast, first, fixed ? value(stmt.limit) : kept,
                     exit);
  }
  const u32 start = pc();
  Loop loop = loopBody(stmt.body);
  markAgain(marker);
  // Testing before the step keeps the counter from overflowing at the largest int.
  const Address target = address(stmt.target);
  const Registers counter = load(target);
  jumpOnComparison(false, upwards ? Operation::Less : Operation::Greater, counter, fixed ? value(stmt.limit) : kept,
                   exit);
  at(stmt.extent.begin);
  step(counter[0], upwards);
  store(target, counter);
  emit(Op::Loop, start);
  bind(exit);
  bind(loop.exit);
}

void Generator::step(u32 counter, bool upwards) {
  const TypeId type = typeOf(counter);
  if (type == kInt) {
    const Temporaries scope(*this);
    return emit(upwards ? Op::AddInt : Op::SubtractInt, counter, counter, constant(kInt, 1));
  }
  // An enum has no arithmetic, which is what keeps its values among its members.
  Label done;
  for (u64 higher = 1; higher < module_.types[type].members.size(); ++higher) {
    const Temporaries scope(*this);
    Label next;
    jumpOnComparison(false, Operation::Equal, {counter}, {constant(type, upwards ? higher - 1 : higher)}, next);
    constant(counter, upwards ? higher : higher - 1);
    jump(done);
    bind(next);
  }
  bind(done);
}

void Generator::forEachLoop(const ir::Stmt& stmt) {
  const u32 marker = mark(Statement::Kind::Condition, head(stmt, stmt.value), stmt.implicit);
  const bool searches = isSearch(stmt);
  const u32 array = searches ? temporary(body_[stmt.value].type) : scalar(stmt.value, true);
  const TypeId elementType = elementTypeOf(array);
  Label exit;
  const auto elements = searches ? firstFound(array, body_[stmt.value], exit) : firstElement(array, exit);
  {
    const Temporaries scope(*this);
    const Address target = address(stmt.target);

    if (target.isRegisters() && isAssignable(module_, elementType, target.type)) {
      elementOf(registersOf(target), array, elements.first);
    } else {
      const Registers element = temporaries(elementType);
      elementOf(element, array, elements.first);
      store(target, converted(element, elementType, target.type));
    }
  }
  Loop loop = loopBody(stmt.body);
  markAgain(marker);
  nextElement(elements);
  bind(exit);
  bind(loop.exit);
}

}  // namespace fabula::codegen
