#include <algorithm>

#include "vm/bytecode/traits.hpp"
#include "vm/tune/translate/translator.hpp"

namespace fabula::tune {
namespace {

constexpr std::size_t kLargestInlined = 80;
/// Inlining adds at most this many instructions, and twice the function's own, so tuning stays linear.
constexpr std::size_t kInlineAllowance = 500;
/// Each return lets go of each of them.
constexpr std::size_t kMostCounted = 32;

std::optional<Kind> operationFor(Builtin builtin) {
  switch (builtin) {
    case Builtin::Sqrt: return Kind::Root;
    case Builtin::AbsInt: return Kind::Absolute;
    case Builtin::AbsReal: return Kind::AbsoluteReal;
    case Builtin::MinInt: return Kind::Least;
    case Builtin::MaxInt: return Kind::Greatest;
    case Builtin::MinReal: return Kind::LeastReal;
    case Builtin::MaxReal: return Kind::GreatestReal;
    case Builtin::BitAnd: return Kind::BitAnd;
    case Builtin::BitOr: return Kind::BitOr;
    case Builtin::BitXor: return Kind::BitXor;
    case Builtin::ShiftLeft: return Kind::ShiftLeft;
    case Builtin::ShiftRight: return Kind::ShiftRight;
    case Builtin::WrapAdd: return Kind::WrapAdd;
    case Builtin::WrapMultiply: return Kind::WrapMultiply;
    case Builtin::Floor: return Kind::Floor;
    case Builtin::Round: return Kind::Round;
    case Builtin::ToInt:
    case Builtin::Trunc: return Kind::Truncate;
    default: return std::nullopt;
  }
}

bool contains(std::span<const u32> registers, u32 reg) { return std::ranges::find(registers, reg) != registers.end(); }

}  // namespace

/// Those that need no frames, change no variable, and give the host no chance to.
bool Translator::runsDirectly(Builtin builtin) {
  const BuiltinInfo& info = infoOf(builtin);
  return !info.is(kTraced) && !info.is(kWaits) && info.writesOnly(GamePart::Generator | GamePart::Queue);
}

bool Translator::isVirtual(const Instruction& in) const {
  if (in.op != Op::CallMethod) return false;
  const FunctionId callee(in.a);
  const Function& declared = module_.functions[callee];
  return tuned_.isReplaced(callee) || module_.classes[declared.owner].methods[declared.method] != callee;
}

bool Translator::isDirectNative(const Instruction& in) const {
  const Function& callee = module_.functions[FunctionId(in.a)];
  const auto isReference = [&](TypeId type) { return module_.types[type].kind == TypeKind::Reference; };
  return callee.native && !callee.latent && !isVirtual(in) && std::ranges::none_of(callee.parameters, isReference) &&
         slotCount(module_.types, callee.result) <= kMaxResultSlots;
}

bool Translator::leavesToPlain(const Instruction& in) const {
  switch (in.op) {
    case Op::Builtin: return !runsDirectly(static_cast<Builtin>(in.a));
    case Op::Call:
    case Op::CallMethod: return tuned_.routine(FunctionId(in.a)).plainOnly && !isDirectNative(in);
    case Op::Create:
    case Op::Spawn: return module_.classes[ClassId(in.b)].constructor || program_.classes[ClassId(in.b)].native;
    default: return hasTrait(in.op, kUntuned);
  }
}

/// Copies values, without counting them, to where a callee's frame would start. `results` are about to be overwritten.
u32 Translator::placeAbove(std::span<const u32> sources, std::span<const u32> results) {
  flushAbove();
  const u32 first = scope().end;
  for (u32 at = 0; at < sources.size(); ++at) {
    if (holdingOf(sources[at]) == Holding::Bits && retarget(sources[at], first + at, contains(results, sources[at])))
      break;
  }
  for (u32 at = 0; at < sources.size(); ++at) {
    const Known value = known(sources[at]);
    if (value.isIn(first + at)) continue;
    emit(value.isConstant() ? Node{.kind = Kind::Constant, .a = first + at, .k = value.bits}
                            : Node{Kind::Move, first + at, value.path ? sources[at] : static_cast<u32>(value.bits)});
    afterWrite(first + at);
  }
  return first;
}

u32 Translator::sideBySide(std::span<const u32> sources) {
  return sources.size() == 1 ? operand(sources[0]) : placeAbove(sources);
}

void Translator::takeResults(std::span<const u32> targets) {
  for (u32 at = 0; at < targets.size(); ++at) {
    overwrite(
        {.kind = holdingOf(targets[at]) == Holding::Bits ? Kind::Take : Kind::TakeCounted, .a = targets[at], .k = at});
  }
}

void Translator::call(const Instruction& in) {
  if (isDirectNative(in)) return nativeCall(in);
  if (!isVirtual(in) && shouldInline(FunctionId(in.a))) return inlineCall(in);
  realCall(in);
}

/// The host may read the game and allocate its result, but changes no variable.
void Translator::nativeCall(const Instruction& in) {
  const std::vector<u32> sources = registers(in.b), results = registers(in.c);
  if (!hasRoomFor(sources.size())) return leaveToPlain();
  for (const u32 result : results) beforeWrite(result);
  if (in.op == Op::CallMethod && !isSelf(known(sources[0])))
    derive({.kind = Kind::Fields, .b = operand(sources[0])}, kArena);
  const bool light = isLightResult(module_, module_.functions[FunctionId(in.a)].result);
  emit({Kind::CallNative, light ? results[0] : 0, sideBySide(sources), static_cast<u32>(sources.size()),
        u64{results.size()} << 32 | in.a, light});
  light ? afterWrite(results[0]) : takeResults(results);
  changed(kArena);
}

bool Translator::shouldInline(FunctionId callee) const {
  const Function& inner = module_.functions[callee];
  if (inner.latent || scopes_.size() > kMaxInlineDepth || inner.code.size() > 2 * kLargestInlined ||
      !hasRoomFor(inner.registers.size() + kMaxResultSlots) ||
      program_.functions[callee].counted.size() > kMostCounted ||
      inlined_ + inner.code.size() > kInlineAllowance + 2 * std::size_t{draft_.plainSize}) {
    return false;
  }
  std::size_t size = 0;
  u32 skippedTo = 0;
  bool loops = false, calls = false;
  for (const Instruction& in : inner.code) {
    // A complaint under an `if` is seldom reached.
    const auto at = static_cast<u32>(&in - inner.code.data());
    const bool complains = at < skippedTo && in.op == Op::Builtin && infoOf(static_cast<Builtin>(in.a)).is(kSpoken);
    if (leavesToPlain(in) && !complains) return false;
    if (in.op == Op::JumpIf || in.op == Op::JumpUnless) skippedTo = std::max(skippedTo, in.a);
    size += in.op != Op::Statement ? 1 : 0;
    loops |= in.op == Op::Loop;
    calls |= callsRoutine(in.op);
  }
  // Beside a loop, one call costs little, and the depth is better spent on the calls in that loop.
  return size <= kLargestInlined && !(loops && calls);
}

void Translator::inlineCall(const Instruction& in) {
  const std::vector<u32> sources = registers(in.b), results = registers(in.c);
  flushAbove();
  // The notes that are left hold throughout the callee, so nothing that it does may touch them or their sources.
  const auto isShaky = [&](const Note& note) {
    const auto dependsOn = [&](u32 result) { return note.value.dependsOn(result); };
    const bool outlasts = isNeeded(note.reg) && !contains(results, note.reg);
    return (note.value.form == Known::Form::Register && note.value.bits >= scratchStart()) ||
           (outlasts && std::ranges::any_of(results, dependsOn));
  };
  flushIf(isShaky);
  std::erase_if(loose_, [&](const Note& note) { return !note.unwritten && isShaky(note); });
  if (in.op == Op::CallMethod && !isSelf(known(sources[0])))
    derive({.kind = Kind::Fields, .b = operand(sources[0])}, kArena);
  emit({Kind::Step});

  std::vector<Known> arguments;
  arguments.reserve(sources.size());
  for (const u32 source : sources) arguments.push_back(known(source));
  // A result's register keeps its old value until the return, where a debugger may look at it.
  flushIf([&](const Note& note) {
    return contains(results, note.reg) && scope().facts->isNamedAt(note.reg - scope().base, scope().pc);
  });
  std::erase_if(
      loose_, [&](const Note& note) { return !note.unwritten || !isNeeded(note.reg) || contains(results, note.reg); });
  const std::size_t outer = fixed_.size();
  fixed_.insert(fixed_.end(), loose_.begin(), loose_.end());
  loose_.clear();

  openScope(FunctionId(in.a));
  scope().results = results;
  inlined_ += function().code.size();
  clearRegisters();
  passInlined(arguments);
  translateBody();

  if (const u32 end = labelOf(static_cast<u32>(function().code.size())); jumpedTo_[end]) meetAt(end);
  loose_.insert(loose_.begin(), fixed_.begin() + static_cast<std::ptrdiff_t>(outer),
                fixed_.begin() + static_cast<std::ptrdiff_t>(scope().outerCount));
  fixed_.resize(outer);
  closeScope();
  if (!reachable_) forgetAll();
}

/// A parameter that the callee never writes is just another name for its argument.
void Translator::passInlined(std::span<const Known> arguments) {
  for (u32 index = 0; index < arguments.size(); ++index) {
    const Known& value = arguments[index];
    if (scope().facts->written[index] ||
        (value.form == Known::Form::Register && isPinned(static_cast<u32>(value.bits)))) {
      assign(reg(index), value);
    } else {
      fixed_.push_back({reg(index), value, holdingOf(reg(index))});
    }
  }
}

void Translator::leaveInlined(const Instruction& in) {
  const std::vector<u32> values = registers(in.a), targets = scope().results;
  const std::vector<Note> parameters(fixed_.begin() + static_cast<std::ptrdiff_t>(scope().outerCount), fixed_.end());
  // Writing a result may change what a parameter stands for, so those that are returned become notes like any other.
  fixed_.resize(scope().outerCount);
  for (const Note& note : parameters) {
    if (contains(values, note.reg)) loose_.push_back(note);
  }
  for (std::size_t at = 0; at < values.size(); ++at) {
    scope().returning.emplace(values.begin() + static_cast<std::ptrdiff_t>(at), values.end());
    forgetUnneeded();
    scope().returning->erase(scope().returning->begin());
    if (holdingOf(values[at]) == Holding::Bits && retarget(values[at], targets[at], true)) continue;
    assign(targets[at], known(values[at]));
  }
  scope().returning.emplace();
  forgetUnneeded();
  const u32 end = labelOf(static_cast<u32>(function().code.size()));
  const bool only = scope().pc + 1 == function().code.size() && !jumpedTo_[end];
  flushIf([&](const Note& note) { return !only || note.holding != Holding::Bits; });
  dropRegisters();
  scope().returning.reset();
  fixed_.insert(fixed_.end(), parameters.begin(), parameters.end());
  if (!only) jump({Kind::Jump}, static_cast<u32>(function().code.size()));
}

void Translator::dropRegisters() {
  const Program::FunctionInfo& info = program_.functions[scope().site->function];
  for (const u32 index : info.counted) {
    if (scopes_.size() == 1 && index < info.parameterSlots && !scope().facts->written[index]) continue;
    emit({.kind = Kind::Drop, .a = reg(index), .form = Node::Form::Optional});
  }
}

/// Counted arguments live on the caller's count, so they have to lie where the callee can't get at them.
void Translator::realCall(const Instruction& in) {
  const Function* callee = in.op == Op::CallValue ? nullptr : &module_.functions[FunctionId(in.a)];
  const std::vector<u32> sources = registers(in.b), results = registers(in.c);
  const auto any = [&](auto test) { return std::ranges::any_of(sources, test); };
  const bool exposed = any([&](u32 source) { return holdingOf(source) == Holding::Reference; }) &&
                       any([&](u32 source) { return holdingOf(source) != Holding::Bits && isPinned(source); });
  if (exposed || !hasRoomFor(sources.size()) || results.size() > kMaxResultSlots) return leaveToPlain();

  flushIf([&](const Note& note) {
    const bool outlasts = !contains(results, note.reg) || scope().facts->isNamedAt(note.reg - scope().base, scope().pc);
    return isBorrowed(note) || (outlasts && isNeeded(note.reg));
  });
  for (const u32 source : sources) {
    if (known(source).path) settle(source);
  }
  const bool onSelf = callee != nullptr && callee->owner && isSelf(known(sources[0]));
  std::vector<u32> spent;
  std::ranges::copy_if(results, std::back_inserter(spent),
                       [&](u32 result) { return !scope().facts->isNamedAt(result - scope().base, scope().pc); });
  const u32 frame = placeAbove(sources, spent);
  const bool light =
      isLightResult(module_, callee != nullptr ? callee->result : TypeId(module_.types[TypeId(in.a)].of));
  Node node{Kind::CallValue, frame, light ? results[0] : 0, frame, 0, static_cast<u16>(scopes_.size())};
  if (callee == nullptr) {
    node.c += static_cast<u32>(sources.size() - 1);
  } else {
    node.kind = isVirtual(in) ? Kind::CallVirtual : callee->owner && !onSelf ? Kind::CallOn : Kind::Call;
    node.k = isVirtual(in) ? callee->method : reinterpret_cast<std::uintptr_t>(&tuned_.routine(FunctionId(in.a)));
  }
  emit(node);
  forgetAll();
  disturb();
  if (light) {
    afterWrite(results[0]);
  } else {
    takeResults(results);
  }
  if (scopes_.front().function->owner && !onSelf) {
    // If self is gone, the plain interpreter goes on after the call.
    ++scope().pc;
    emit({Kind::Refocus});
    --scope().pc;
  }
  if (scopes_.size() == 1) addEntry(scope().pc + 1);
}

void Translator::leave(const Instruction& in) {
  const std::vector<u32> values = registers(in.a);
  if (values.size() > kMaxResultSlots || program_.functions[root_].counted.size() > kMostCounted) return leaveToPlain();
  Node last{function().kind == Function::Kind::StateLoop ? Kind::EndTurn : Kind::Leave};
  if (isLightResult(module_, function().result)) {
    last = {.kind = Kind::Return, .b = operand(values[0])};
  } else {
    for (u32 at = 0; at < values.size(); ++at) {
      emit({.kind = Kind::Give, .b = operand(values[at]), .k = at, .d = holdingOf(values[at]) != Holding::Bits});
    }
  }
  dropRegisters();
  emit(last);
  reachable_ = false;
  forgetAll();
}

void Translator::builtin(const Instruction& in) {
  const auto id = static_cast<Builtin>(in.a);
  const std::vector<u32> sources = registers(in.b), results = registers(in.c);
  if (const std::optional<Kind> kind = operationFor(id)) {
    return sources.size() == 1 ? unary(*kind, results[0], sources[0])
                               : binary(*kind, results[0], sources[0], sources[1]);
  }
  if (infoOf(id).is(kCalculated))
    return produce(results[0], {Kind::Calculate, 0, operand(sources.front()), operand(sources.back()), in.a});
  if (id == Builtin::TextLength) return overwrite({Kind::TextLength, results[0], operand(sources[0])});
  if (id == Builtin::OrdOfText) return overwrite({Kind::CodePoint, results[0], operand(sources[0])});
  if (!hasRoomFor(sources.size())) return leaveToPlain();
  for (const u32 result : results) beforeWrite(result);
  if (id == Builtin::Letter ||
      (id == Builtin::Substring && known(sources[2]).isConstant() && known(sources[2]).bits == 1)) {
    letter(results[0], sources[0], sources[1], id == Builtin::Substring);
  } else if (id == Builtin::Substring) {
    overwrite({Kind::Substring, results[0], operand(sources[0]), operand(sources[1]), operand(sources[2])});
  } else {
    emit({.kind = Kind::CallBuiltin, .b = sideBySide(sources), .k = in.a});
    takeResults(results);
  }
  // Nearby catches up with the positions that have changed, so the next change has to be told to it again.
  const bool allocates = std::ranges::any_of(results, [&](u32 result) { return holdingOf(result) != Holding::Bits; });
  if (allocates || infoOf(id).reads != 0 || !infoOf(id).writesOnly(GamePart::Generator)) changed(kArena);
}

/// Most are only compared or joined, so it is borrowed, like a text that is read from memory.
void Translator::letter(u32 target, u32 text, u32 index, bool lenient) {
  Node node{.kind = Kind::Letter, .b = operand(text), .c = operand(index), .d = lenient};
  node.a = takeScratch();
  node.k = node.a - scratchStart();
  emit(node);
  assign(target, Known::in(node.a));
}

void Translator::send(const Instruction& in) {
  const auto sender =
      std::find_if(scopes_.rbegin(), scopes_.rend(), [](const Scope& each) { return bool(each.function->owner); });
  const std::vector<u32> sources = registers(in.c);
  if (sender == scopes_.rend() || holdingOf(reg(in.b)) == Holding::Array || !hasRoomFor(sources.size()))
    return leaveToPlain();
  const u32 arguments = sideBySide(sources);
  emit({Kind::Send, operand(sender->base), operand(reg(in.b)), arguments, in.a});
  if (std::ranges::any_of(sources, [&](u32 source) { return holdingOf(source) == Holding::Array; })) changed(kShape);
}

}  // namespace fabula::tune
