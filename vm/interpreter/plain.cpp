#include "vm/interpreter/plain.hpp"

#include "vm/bytecode/arithmetic.hpp"
#include "vm/events/builtins.hpp"
#include "vm/events/frames.hpp"
#include "vm/events/places.hpp"
#include "vm/interpreter/probed.hpp"

namespace fabula {
namespace {

/// A division fails by overflow only where it is by -1.
[[noreturn]] void failToCompute(Op op, Slot right) {
  if (hasTrait(op, kDivides) && asInt(right) != -1) failDivision();
  failOverflow();
}

void call(Runtime& runtime, const Function& caller, const Instruction& instruction) {
  const Module& module = runtime.module;
  std::span<const u32> arguments = caller.list(instruction.b);
  const u32 base = runtime.state.work.frames.back().base;
  std::vector<Slot>& stack = runtime.state.work.stack;
  FunctionId callee(instruction.a);
  if (instruction.op == Op::CallMethod) {
    const Slot receiver = stack[base + arguments[0]];
    const Entity* entity = runtime.find(receiver);
    if (entity == nullptr) failNoEntity(receiver);
    callee = module.classes[entity->type].methods[module.functions[callee].method];
  }
  if (instruction.op == Op::CallValue) {
    callee = asId<FunctionId>(stack[base + arguments.back()]);
    if (!callee) throw ScriptError("there is no routine to call here: it is none");
    arguments = arguments.first(arguments.size() - 1);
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
  const u32* const tolls = tollsIn(runtime, frame.function);
  while (true) {
    const Instruction& instruction = function.code[frame.pc++];
    if (!probe(frame, instruction)) return;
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

      case Op::Jump: frame.pc = a; break;
      case Op::JumpIf: frame.pc = r[b] != 0 ? a : frame.pc; break;
      case Op::JumpUnless: frame.pc = r[b] == 0 ? a : frame.pc; break;
      case Op::Loop:
        runtime.countStep();
        frame.pc = a;
        return;
      case Op::Call:
      case Op::CallValue:
      case Op::CallMethod: return call(runtime, function, instruction);
      case Op::Return: return leave(runtime, function, instruction);
      default:
        if (!hasTrait(op, kComputed)) return perform(runtime, instruction);
        i64 result = 0;
        if (!compute(op, r[b], r[c], result)) failToCompute(op, r[c]);
        r[a] = intSlot(result);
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
