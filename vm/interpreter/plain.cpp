#include "vm/interpreter/plain.hpp"

#include <limits>

#include "vm/events/builtins.hpp"
#include "vm/events/frames.hpp"
#include "vm/events/places.hpp"
#include "vm/interpreter/probed.hpp"

namespace fabula {
namespace {

Slot checked(bool overflowed, const i64& result) {
  if (overflowed) failOverflow();
  return intSlot(result);
}

Slot divide(i64 left, i64 right) {
  if (right == 0) failDivision();
  if (right == -1 && left == std::numeric_limits<i64>::min()) failOverflow();
  return intSlot(left / right);
}

Slot remainder(i64 left, i64 right) {
  if (right == 0) failDivision();
  return right == -1 ? 0 : intSlot(left % right);
}

Slot divide(double left, double right) {
  if (right == 0) failDivision();
  return realSlot(left / right);
}

void call(Runtime& runtime, const Function& caller, const Instruction& instruction) {
  const Module& module = runtime.module;
  const std::span<const u32> arguments = caller.list(instruction.b);
  const u32 base = runtime.state.work.frames.back().base;
  std::vector<Slot>& stack = runtime.state.work.stack;
  FunctionId callee(instruction.a);
  if (instruction.op == Op::CallMethod) {
    const Slot receiver = stack[base + arguments[0]];
    const Entity* entity = runtime.find(receiver);
    if (entity == nullptr) failNoEntity(receiver);
    callee = module.classes[entity->type].methods[module.functions[callee].method];
  }
  runtime.countStep();
  if (module.functions[callee].native) return perform(runtime, instruction);
  Slot* registers = pushFrame(runtime, callee);
  for (std::size_t i = 0; i < arguments.size(); ++i) registers[i] = stack[base + arguments[i]];
  for (const u32 index : runtime.program.functions[callee].counted) {
    if (index >= arguments.size()) break;
    runtime.state.heap.retain(registers[index]);
  }
}

void leave(Runtime& runtime, const Function& callee, const Instruction& instruction) {
  Work& work = runtime.state.work;
  const std::span<const u32> result = callee.list(instruction.a);
  if (work.frames.size() == work.activations.back().firstFrame + 1) return leaveActivation(runtime, result);
  const Frame& frame = work.frames[work.frames.size() - 2];
  const Function& caller = runtime.function(frame.function);
  const std::span<const u32> targets = caller.list(caller.code[frame.pc - 1].c);
  const Slot* values = runtime.registers(work.frames.back());
  for (std::size_t i = 0; i < targets.size(); ++i) {
    runtime.state.heap.assign(runtime.registers(frame)[targets[i]], values[result[i]], caller.registers[targets[i]]);
  }
  popFrame(runtime);
}

const u32* tollsIn(const Runtime& runtime, FunctionId function) {
  const Table<FunctionId, Tolls>& tolls = runtime.program.tolls;
  return tolls.has(function) && !tolls[function].at.empty() ? tolls[function].at.data() : nullptr;
}

constexpr auto kNoProbe = [](const Frame&, const Instruction&) { return true; };

template <class Probe>
void runFrame(Runtime& runtime, const Probe& probe) {
  Frame& frame = runtime.state.work.frames.back();
  frame.resume = kNone;
  const Function& function = runtime.function(frame.function);
  Heap& heap = runtime.state.heap;
  Slot* const r = runtime.registers(frame);
  const auto integer = [r](u32 index) { return asInt(r[index]); };
  const auto real = [r](u32 index) { return asReal(r[index]); };
  const u32* const tolls = tollsIn(runtime, frame.function);
  i64 result = 0;
  while (true) {
    const Instruction& instruction = function.code[frame.pc++];
    if (!probe(frame, instruction)) continue;
    const auto [op, a, b, c] = instruction;
    switch (op) {
      case Op::Statement:
        if (tolls != nullptr) runtime.state.steps.fuel -= tolls[frame.pc - 1];
        if (!runtime.stepping) break;
        if (runtime.observer->statement(frame.function, a)) runtime.pauseRequested = true;
        return;
      case Op::Constant: r[a] = instruction.constantBits(); break;
      case Op::Clear: heap.assign(r[a], 0, function.registers[a]); break;
      case Op::Move: heap.assign(r[a], r[b], function.registers[a]); break;

      case Op::AddInt: r[a] = checked(__builtin_add_overflow(integer(b), integer(c), &result), result); break;
      case Op::SubtractInt: r[a] = checked(__builtin_sub_overflow(integer(b), integer(c), &result), result); break;
      case Op::MultiplyInt: r[a] = checked(__builtin_mul_overflow(integer(b), integer(c), &result), result); break;
      case Op::DivideInt: r[a] = divide(integer(b), integer(c)); break;
      case Op::RemainderInt: r[a] = remainder(integer(b), integer(c)); break;
      case Op::NegateInt: r[a] = checked(__builtin_sub_overflow(i64{0}, integer(b), &result), result); break;
      case Op::AddReal: r[a] = realSlot(real(b) + real(c)); break;
      case Op::SubtractReal: r[a] = realSlot(real(b) - real(c)); break;
      case Op::MultiplyReal: r[a] = realSlot(real(b) * real(c)); break;
      case Op::DivideReal: r[a] = divide(real(b), real(c)); break;
      case Op::NegateReal: r[a] = realSlot(-real(b)); break;
      case Op::Widen: r[a] = realSlot(static_cast<double>(integer(b))); break;
      case Op::Not: r[a] = r[b] == 0; break;

      case Op::EqualBits: r[a] = r[b] == r[c]; break;
      case Op::LessInt: r[a] = integer(b) < integer(c); break;
      case Op::AtMostInt: r[a] = integer(b) <= integer(c); break;
      case Op::EqualReal: r[a] = real(b) == real(c); break;
      case Op::LessReal: r[a] = real(b) < real(c); break;
      case Op::AtMostReal: r[a] = real(b) <= real(c); break;

      case Op::Jump: frame.pc = a; break;
      case Op::JumpIf: frame.pc = r[b] != 0 ? a : frame.pc; break;
      case Op::JumpUnless: frame.pc = r[b] == 0 ? a : frame.pc; break;
      case Op::Loop:
        runtime.countStep();
        frame.pc = a;
        return;
      case Op::Call:
      case Op::CallMethod: return call(runtime, function, instruction);
      case Op::Return: return leave(runtime, function, instruction);
      default: return perform(runtime, instruction);
    }
  }
}

template <class Probe>
void runFrames(Runtime& runtime, const Probe& probe) {
  const std::vector<Frame>& frames = runtime.state.work.frames;
  while (!frames.empty() && !runtime.pauseRequested && frames.back().resume != Frame::kAbandoned) {
    runFrame(runtime, probe);
  }
}

}  // namespace

void runPlainStretch(Runtime& runtime) { runFrame(runtime, kNoProbe); }

void PlainEngine::run(Runtime& runtime) { runFrames(runtime, kNoProbe); }

void ProbedEngine::run(Runtime& runtime) {
  runFrames(runtime, [&](Frame& frame, const Instruction& instruction) { return before(runtime, frame, instruction); });
}

}  // namespace fabula
