#include "vm/events/natives.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "vm/events/costs.hpp"
#include "vm/events/frames.hpp"
#include "vm/events/inputs.hpp"
#include "vm/events/places.hpp"
#include "vm/events/values.hpp"
#include "vm/events/waits.hpp"

namespace fabula {
namespace {

/// Pays for tracing them too.
std::vector<Value> argumentValues(Runtime& runtime, const Function& native, const Slot* slots) {
  runtime.spend(kEffectSteps);
  std::vector<Value> values;
  for (const TypeId type : native.parameters) {
    values.push_back(toValue(runtime, type, slots));
    runtime.spend(valueSteps(values.back(), kPrintedBytes));
    slots += slotCount(runtime.module.types, type);
  }
  return values;
}

void traceStandIn(Runtime& runtime, const Function& native, std::vector<Value> arguments) {
  if (native.owner) arguments.erase(arguments.begin());
  runtime.emit(native.name, std::move(arguments));
}

void callLatent(Runtime& runtime, FunctionId id, std::span<const Slot> arguments) {
  const Function& native = runtime.module.functions[id];
  std::vector<Value> values = argumentValues(runtime, native, arguments.data());
  const TaskId task = suspend(runtime, Wait::Native);
  if (!task) return;
  runtime.state.tasks.rows[task].native = id;
  runtime.state.tasks.rows[task].arguments = values;
  if (!requestNative(runtime, task) && runtime.traces(Options::Trace::Everything, native.name)) {
    notifyHost(runtime, [&] { traceStandIn(runtime, native, std::move(values)); });
  }
}

}  // namespace

void callNative(Runtime& runtime, FunctionId id, std::span<const Slot> arguments) {
  const Function& native = runtime.module.functions[id];
  if (native.latent) return callLatent(runtime, id, arguments);
  const u32 count = slotCount(runtime.module.types, native.result);
  std::array<Slot, 4> few{};
  std::vector<Slot> many(count > few.size() ? count : 0);
  const std::span<Slot> result(many.empty() ? few.data() : many.data(), count);
  if (runtime.host->callNative(id, arguments, result, 0) != Host::Native::Unbound) {
    return deliverResult(runtime, result.data());
  }
  std::vector<Value> values = argumentValues(runtime, native, arguments.data());
  if (runtime.traces(Options::Trace::Everything, native.name)) traceStandIn(runtime, native, std::move(values));
  finishNative(runtime, id, nullptr);
}

void finishNative(Runtime& runtime, FunctionId id, const Value* outcome) {
  const Function& native = runtime.module.functions[id];
  std::vector<Slot> result(slotCount(runtime.module.types, native.result));
  if (result.empty()) return;
  Value answer;
  if (outcome == nullptr && !runtime.state.answers.empty()) {
    answer = std::move(runtime.state.answers.front());
    runtime.state.answers.pop_front();
  }
  try {
    assignValue(runtime, native.result, outcome != nullptr ? *outcome : answer, result.data());
  } catch (const ScriptError& error) {
    throw ScriptError(fmt::format("the result for {} doesn't fit: {}", native.name, error.what()));
  }
  deliverResult(runtime, result.data());
}

bool requestNative(Runtime& runtime, TaskId id) {
  Tasks& tasks = runtime.state.tasks;
  Task& task = tasks.rows[id];
  const Function& native = runtime.module.functions[task.native];
  std::vector<Slot> arguments(native.registers.size()), result(slotCount(runtime.module.types, native.result));
  const auto release = [&] {
    runtime.state.heap.releaseAll(arguments.data(), native.registers);
    runtime.state.heap.releaseAll(result.data(), runtime.module.types[native.result].slots);
  };
  const u64 request = tasks.nextOrder++;
  Host::Native outcome{};
  try {
    Slot* next = arguments.data();
    for (std::size_t i = 0; i < native.parameters.size(); ++i) {
      assignValue(runtime, native.parameters[i], task.arguments[i], next);
      next += slotCount(runtime.module.types, native.parameters[i]);
    }
    outcome = runtime.host->callNative(task.native, arguments, result, request);
    if (outcome == Host::Native::Done) task.outcome = {toValue(runtime, native.result, result.data())};
  } catch (const ScriptError& error) {
    release();
    throw TaskError(error.what(), id);
  }
  release();
  if (outcome == Host::Native::Pending) {
    task.request = request;
    tasks.requests[request] = id;
  } else {
    endWait(runtime, id);
  }
  return outcome != Host::Native::Unbound;
}

void syncNative(Runtime& runtime, const Place& place, bool fetch) {
  Slot handle = 0;
  const std::vector<Variable>* variables = &runtime.module.globals;
  if (place.root == Place::Root::Field) {
    handle = runtime.registers(runtime.state.work.frames.back())[place.base];
    const Entity* entity = runtime.find(handle);
    if (entity == nullptr) failNoEntity(handle);
    variables = &runtime.module.classes[entity->type].variables;
  } else if (place.root != Place::Root::Global) {
    return;
  }
  const Variable& variable = *std::prev(std::ranges::upper_bound(*variables, place.offset, {}, &Variable::slot));
  if (fetch) {
    runtime.host->fetchNative(handle, variable);
  } else {
    runtime.host->flushNative(handle, variable);
  }
}

}  // namespace fabula
