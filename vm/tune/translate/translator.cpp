#include "vm/tune/translate/translator.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace fabula::tune {

Translator::Translator(const TunedProgram& program, FunctionId function)
    : Builder(program.program().module), tuned_(program), program_(program.program()), root_(function) {}

Draft Translator::translate() {
  openScope(root_);
  draft_.plainSize = static_cast<u32>(function().code.size());
  const Program::FunctionInfo& info = program_.functions[root_];
  for (const u32 index : info.counted) {
    if (index >= info.parameterSlots) break;
    if (scope().facts->written[index]) {
      touch(index);
      emit({Kind::Retain, index});
    } else {
      scope().site->borrowed.push_back(index);
    }
  }
  addEntry(0);
  draft_.freshLabel = draft_.entries.back().label;
  // A frame that waits is kept whole, so nothing in it may depend on what ran before.
  if (function().latent) emit({.kind = Kind::Zero, .a = info.parameterSlots, .c = scope().end - info.parameterSlots});
  clearRegisters();
  translateBody();
  addPorches();
  closeScope();
  return std::move(draft_);
}

std::vector<u32> Translator::registers(u32 list) const {
  std::vector<u32> found;
  for (const u32 plain : function().list(list)) found.push_back(reg(plain));
  return found;
}

const Instruction* Translator::ahead(u32 distance, Op op) const {
  const u32 at = scope().pc + distance;
  const bool fits = at < function().code.size() && function().code[at].op == op && !scope().facts->isTarget(at);
  return fits ? &function().code[at] : nullptr;
}

void Translator::openScope(FunctionId id) {
  const Function& opened = module_.functions[id];
  Site& site = draft_.sites.emplace_back();
  site.function = id;
  if (!scopes_.empty()) {
    site.caller = scope().site;
    site.resumeAt = scope().pc + 1;
    site.base = scope().end;
    site.depth = site.caller->depth + 1;
  }
  scopes_.push_back({.function = &opened,
                     .facts = &facts_.try_emplace(id, module_, opened).first->second,
                     .site = &site,
                     .base = site.base,
                     .end = site.base + static_cast<u32>(opened.registers.size()),
                     .firstLabel = newLabels(2 * opened.code.size() + 1),
                     .firstNode = draft_.code.size(),
                     .touched = std::vector<bool>(opened.registers.size()),
                     .outerCount = fixed_.size()});
  jumpedTo_.resize(draft_.labelCount);
}

/// Registers start as zero, which only matters for those that are counted or are read before they are written.
void Translator::clearRegisters() {
  const Program::FunctionInfo& info = program_.functions[scope().site->function];
  for (const u32 index : info.counted) {
    if (index < info.parameterSlots && scopes_.size() == 1) continue;
    emit({.kind = Kind::Constant, .a = reg(index), .form = Node::Form::Optional});
    if (isPinned(reg(index))) touch(reg(index));
  }
  for (u32 index = info.parameterSlots; index < function().registers.size(); ++index) {
    const bool matters = scope().facts->pinned[index] || scope().facts->isNeededAtStart(index);
    if (matters && holdingOf(reg(index)) == Holding::Bits) assign(reg(index), Known::constant(0));
  }
}

void Translator::closeScope() {
  Scope& closed = scope();
  for (std::size_t at = closed.firstNode; at < draft_.code.size(); ++at) {
    Node& node = draft_.code[at];
    if (node.form != Node::Form::Optional) continue;
    node.form = closed.touched[node.a - closed.base] ? Node::Form::Operation : Node::Form::Gap;
  }
  const Program::FunctionInfo& info = program_.functions[closed.site->function];
  for (const u32 index : info.counted) {
    if (!closed.touched[index] && (index >= info.parameterSlots || scopes_.size() > 1))
      closed.site->idle.push_back(reg(index));
  }
  scopes_.pop_back();
}

void Translator::translateBody() {
  bool again = false;
  for (scope().pc = 0; scope().pc < function().code.size(); scope().pc += again ? 0 : 1) {
    if (!again) arrive();
    if (scope().facts->lastLoop[scope().pc] != kNone) bind(loopLabelOf(scope().pc));
    if (reachable_) instruction(function().code[scope().pc]);
    forgetUnneeded();
    again = endsLoop() && endLoop();
    reachable_ |= again;
  }
}

/// Where ways meet, no note is left but those that hold throughout the site.
void Translator::arrive() {
  const u32 pc = scope().pc, last = scope().facts->lastLoop[pc];
  if (!jumpedTo_[labelOf(pc)] && last == kNone) return;
  if (reachable_) flushIf([](const Note&) { return true; });
  meetAt(labelOf(pc));
  mayArrive(scope().facts->firstJump[pc]);
  if (last == kNone) return;
  forgetAll();
  if (scopes_.size() == 1) addEntry(pc);
  beginLoop(last);
}

void Translator::meetAt(u32 label) {
  if (reachable_) carryValuesTo(label);
  takeValuesAt(label);
  reachable_ = true;
  bind(label);
}

void Translator::leaveToPlain() {
  const Instruction& in = function().code[scope().pc];
  const auto is = [&](Builtin builtin) { return in.op == Op::Builtin && static_cast<Builtin>(in.a) == builtin; };
  if (scopes_.size() == 1 && (is(Builtin::WaitSeconds) || is(Builtin::WaitTurn))) {
    flushIf([](const Note&) { return true; });
    emit({.kind = Kind::Wait, .b = is(Builtin::WaitTurn) ? 0 : function().list(in.b)[0], .d = is(Builtin::WaitTurn)});
  } else {
    emit({Kind::Exit});
  }
  forgetAll();
  reachable_ = scopes_.size() == 1 && fallsThrough(in.op);
  if (!reachable_) return;
  disturb();
  addEntry(scope().pc + 1);
}

void Translator::jump(Node node, u32 target) {
  flushNeeded();
  const bool back = target <= scope().pc;
  node.a = back ? loopLabelOf(target) : labelOf(target);
  jumpedTo_[node.a] = true;
  emit(node);
  const Node fields{.kind = Kind::Fields, .a = node.c, .b = node.b};
  if (node.kind == Kind::IfLives) remember(fields, kArena);
  if (!back) carryValuesTo(node.a);
  if (node.kind == Kind::IfLives) afterWrite(node.c);
  if (node.kind == Kind::IfGone) remember(fields, kArena);
  mayJump(target);
  if (node.kind != Kind::Jump && node.kind != Kind::Repeat) return;
  reachable_ = false;
  forgetAll();
}

void Translator::branch(const Instruction& in) {
  const Known truth = known(reg(in.b));
  if (!truth.isConstant()) {
    const bool spent = truth.isIn(reg(in.b)) && !isNeeded(reg(in.b)) && !isPinned(reg(in.b));
    jump({.kind = in.op == Op::JumpIf ? Kind::IfUnequalK : Kind::IfEqualK,
          .b = inRegister(truth),
          .truth = spent ? Node::Truth::Spent : Node::Truth::Kept},
         in.a);
  } else if ((truth.bits != 0) == (in.op == Op::JumpIf)) {
    jump({Kind::Jump}, in.a);
  }
}

void Translator::equalTexts(const Instruction& in) {
  for (const auto& [text, other] : {std::pair(in.b, in.c), std::pair(in.c, in.b)}) {
    const Known value = known(reg(other));
    const std::string_view word = value.isConstant() ? program_.heap.text(value.bits) : "";
    if (word.empty() || word.size() > sizeof(Slot) || std::endian::native != std::endian::little) continue;
    Slot bytes = 0;
    std::memcpy(&bytes, word.data(), word.size());
    const auto size = static_cast<u16>(word.size());
    Node test{Kind::EqualWord, reg(in.a), operand(reg(text)), 64 - 8U * size, bytes, size};
    const Instruction* branch = soleBranchOn(in);
    if (branch == nullptr) return overwrite(test);
    test.kind = branch->op == Op::JumpIf ? Kind::IfWord : Kind::IfOtherWord;
    ++scope().pc;
    return jump(test, branch->a);
  }
  overwrite({Kind::EqualText, reg(in.a), operand(reg(in.b)), operand(reg(in.c))});
}

void Translator::instruction(const Instruction& in) {
  if (leavesToPlain(in)) return leaveToPlain();
  if (hasTrait(in.op, kComputed) && fold(in)) return;
  switch (in.op) {
    case Op::Statement:
      if (const std::vector<u32>& tolls = program_.tolls[scope().site->function].at;
          !tolls.empty() && tolls[scope().pc] != 0) {
        emit({.kind = Kind::Toll, .k = tolls[scope().pc]});
      }
      return;
    case Op::Constant: return assign(reg(in.a), Known::constant(in.constantBits()));
    case Op::Text: return assign(reg(in.a), Known::constant(program_.texts[in.b]));
    case Op::Clear: return clear(reg(in.a));
    case Op::Move: return assign(reg(in.a), known(reg(in.b)));

    case Op::AddInt:
    case Op::SubtractInt:
    case Op::MultiplyInt:
    case Op::DivideInt:
    case Op::RemainderInt:
    case Op::NegateInt: return integer(in);
    case Op::AddReal:
    case Op::SubtractReal:
    case Op::MultiplyReal:
    case Op::DivideReal: return real(in);
    case Op::NegateReal: return unary(Kind::NegateReal, reg(in.a), reg(in.b));
    case Op::Widen: return unary(Kind::Widen, reg(in.a), reg(in.b));
    case Op::Not: return unary(Kind::Not, reg(in.a), reg(in.b));

    case Op::EqualBits:
    case Op::LessInt:
    case Op::AtMostInt:
    case Op::LessReal:
    case Op::AtMostReal: return compare(in);
    case Op::EqualReal: return binary(Kind::EqualReal, reg(in.a), reg(in.b), reg(in.c));
    case Op::EqualDeep:
      if (module_.types[function().registers[in.b]].kind != TypeKind::Entity) return leaveToPlain();
      return sameEntity(in);
    case Op::EqualString: return equalTexts(in);
    case Op::LessString: return overwrite({Kind::LessText, reg(in.a), operand(reg(in.b)), operand(reg(in.c))});
    case Op::Join: return join(in, reg(in.c), false, 0);
    case Op::ToText: return toText(in);

    case Op::Load:
    case Op::Store:
    case Op::Length:
    case Op::Resize:
    case Op::Append: return access(in);
    case Op::Refer: return refer(reg(in.a), function().places[in.b]);

    case Op::Jump: return jump({Kind::Jump}, in.a);
    case Op::JumpIf:
    case Op::JumpUnless: return branch(in);
    case Op::Loop: return jump({Kind::Repeat}, in.a);
    case Op::Call:
    case Op::CallMethod: return call(in);
    case Op::CallValue: return realCall(in);
    case Op::Builtin: return builtin(in);
    case Op::Return: return scopes_.size() == 1 ? leave(in) : leaveInlined(in);

    case Op::Goto:
    case Op::GoBack:
      emit({.kind = scopes_.size() == 1 ? Kind::Goto : Kind::Exit, .k = in.a, .d = in.op == Op::GoBack});
      reachable_ = false;
      return forgetAll();
    case Op::Send: return send(in);
    case Op::Convert:
      if (function().registers[in.a] == kInt) return assign(reg(in.a), known(reg(in.b)));
      return produce(reg(in.a), {.kind = Kind::Below,
                                 .b = operand(reg(in.b)),
                                 .k = module_.types[function().registers[in.a]].members.size()});
    case Op::Narrow:
      return overwrite({Kind::Narrow, reg(in.a), operand(reg(in.b)), 0, module_.types[function().registers[in.a]].of});
    default: return hasTrait(in.op, kReadsGame) || hasTrait(in.op, kChangesGame) ? entity(in) : collection(in);
  }
}

}  // namespace fabula::tune
