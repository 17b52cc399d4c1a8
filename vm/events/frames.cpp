#include "vm/events/frames.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "vm/events/entities.hpp"
#include "vm/events/queue.hpp"
#include "vm/events/transitions.hpp"
#include "vm/events/values.hpp"

namespace fabula {
namespace {

void popActivation(Runtime& runtime) {
  Work& work = runtime.state.work;
  const Activation& ended = work.activations.back();
  if (isStateCode(ended.kind)) {
    if (Entity* entity = runtime.find(ended.entity)) entity->running = kNone;
  }
  work.activations.pop_back();
}

void keepResult(Runtime& runtime, std::span<const u32> result) {
  Work& work = runtime.state.work;
  dropResult(runtime);
  const Frame& frame = work.frames.back();
  for (const u32 index : result) work.result.push_back(runtime.registers(frame)[index]);
  work.resultType = runtime.function(frame.function).result;
  runtime.state.heap.retainAll(work.result.data(), runtime.module.types[work.resultType].slots);
}

}  // namespace

[[gnu::noinline]] void growStack(Runtime& runtime, std::size_t slots) {
  std::vector<Slot>& stack = runtime.state.work.stack;
  if (slots <= stack.size()) return;
  // What the scheduler starts always fits, so that it never has to undo a start.
  if (!runtime.state.work.frames.empty()) runtime.state.heap.arena().require(slots * sizeof(Slot));
  stack.resize(slots + slots / 4);
}

[[gnu::noinline]] void failTooDeep(const Runtime& runtime) {
  throw ScriptError(fmt::format("calls are nested more than {} deep: does a routine call itself without end?",
                                runtime.options.maxDepth));
}

Slot* pushFrame(Runtime& runtime, FunctionId function) {
  Work& work = runtime.state.work;
  if (work.frames.size() >= runtime.options.maxDepth) failTooDeep(runtime);
  std::size_t base = 0;
  if (!work.frames.empty()) {
    base = work.frames.back().base + runtime.function(work.frames.back().function).registers.size();
  }
  const std::size_t count = runtime.function(function).registers.size();
  if (base + count > work.stack.size()) growStack(runtime, base + count);
  addFrame(work.frames, function, 0, static_cast<u32>(base));
  Slot* registers = work.stack.data() + base;
  std::fill_n(registers, count, 0);
  return registers;
}

void popFrame(Runtime& runtime) {
  const Frame& frame = runtime.state.work.frames.back();
  const Slot* registers = runtime.registers(frame);
  if (runtime.module.functions.has(frame.function)) {
    for (const u32 index : runtime.program.functions[frame.function].counted) {
      runtime.state.heap.release(registers[index]);
    }
  } else {
    runtime.state.heap.releaseAll(registers, runtime.function(frame.function).registers);
  }
  runtime.state.work.frames.pop_back();
}

Slot* activate(Runtime& runtime, Activation::Kind kind, FunctionId function, Slot entity) {
  Work& work = runtime.state.work;
  const auto first = static_cast<u32>(work.frames.size());
  Slot* registers = pushFrame(runtime, function);
  if (isStateCode(kind)) runtime.find(entity)->running = static_cast<u32>(work.activations.size());
  Activation& activation = work.activations.emplace_back();
  activation.kind = kind;
  activation.firstFrame = activation.origin = first;
  activation.entity = entity;
  if (entity != 0) registers[0] = entity;
  return registers;
}

void leaveActivation(Runtime& runtime, std::span<const u32> result) {
  using enum Activation::Kind;
  Work& work = runtime.state.work;
  const Activation ended = work.activations.back();
  if (ended.kind == Snippet) {  // Whoever evaluates it wants its registers, and ends it.
    work.activations.back().detail = 1;
    runtime.pauseRequested = true;
    return;
  }
  if (ended.kind == Script) throw ScriptError("a script's body can't return");
  if (ended.kind == WithResult || ended.kind == HostCall) keepResult(runtime, result);
  if (ended.kind == HostCall) {
    work.returned = toValue(runtime, work.resultType, work.result.data());
    dropResult(runtime);
  }
  const bool accepted = ended.kind == Gateway && runtime.registers(work.frames.back())[result[0]] != 0;
  popFrame(runtime);
  popActivation(runtime);
  switch (ended.kind) {
    case Constructor: enterFirstState(runtime, ended.entity); break;
    case Init: finishInit(runtime, ended.entity); break;
    case Exit: finishExit(runtime, ended.entity, ended.detail); break;
    case Gateway: finishGateway(runtime, ended.sender, accepted); break;
    default: break;
  }
}

[[gnu::noinline]] void unwind(Runtime& runtime, u32 first) {
  Work& work = runtime.state.work;
  while (work.frames.size() > first) popFrame(runtime);
  if (work.activations.back().firstFrame == first) return popActivation(runtime);
  const Frame& caller = work.frames.back();
  const Function& function = runtime.function(caller.function);
  for (const u32 index : function.list(function.code[caller.pc - 1].c)) {
    runtime.state.heap.assign(runtime.registers(caller)[index], 0, function.registers[index]);
  }
}

void deliverResult(Runtime& runtime, const Slot* result) {
  const Frame& frame = runtime.state.work.frames.back();
  const Function& function = runtime.function(frame.function);
  Slot* registers = runtime.registers(frame);
  for (const u32 index : function.list(function.code[frame.pc - 1].c)) {
    if (runtime.state.heap.isCounted(function.registers[index])) runtime.state.heap.release(registers[index]);
    registers[index] = *result++;
  }
}

void dropResult(Runtime& runtime) {
  Work& work = runtime.state.work;
  runtime.state.heap.releaseAll(work.result.data(), runtime.module.types[work.resultType].slots);
  work.result.clear();
  work.resultType = kVoid;
}

Slot currentSelf(const Runtime& runtime) {
  const Work& work = runtime.state.work;
  if (work.activations.empty()) return 0;
  for (std::size_t at = work.frames.size(); at-- > work.activations.back().firstFrame;) {
    if (runtime.function(work.frames[at].function).owner) return work.stack[work.frames[at].base];
  }
  return 0;
}

}  // namespace fabula
