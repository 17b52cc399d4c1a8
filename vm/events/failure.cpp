#include <fmt/core.h>

#include <algorithm>

#include "vm/events/entities.hpp"
#include "vm/events/values.hpp"

namespace fabula {
namespace {

constexpr std::size_t kCallsAtEachEnd = 20;
constexpr std::size_t kLineWidth = 120;

Location placeOf(const Function& function, u32 pc) { return pc == 0 ? function.location : function.locations[pc - 1]; }

/// The scripts whose `run` led here.
void addCallingScripts(const Runtime& runtime, TaskId id, Failure& failure) {
  const Tasks& tasks = runtime.state.tasks;
  for (id = tasks.rows[id].parent; id; id = tasks.rows[id].parent) {
    const Task& task = tasks.rows[id];
    const Function& function = runtime.module.functions[task.function];
    if (task.pc > 0 && function.code[task.pc - 1].op == Op::Run) {
      failure.stack.push_back({function.name, placeOf(function, task.pc)});
    }
  }
}

/// Where the event or message that was taken last is handled.
Location placeOfLastDelivery(const Runtime& runtime) {
  const Work& work = runtime.state.work;
  const Module& module = runtime.module;
  if (work.deliveries == 0) return {};
  const Slot entry = work.recent[(work.deliveries - 1) % work.recent.size()];
  const auto id = static_cast<u32>(entry >> 8);
  switch (static_cast<QueueEntry>(entry & 0xFF)) {
    case QueueEntry::Message: return module.messages[MessageId(id)].location;
    case QueueEntry::Enter:
    case QueueEntry::Leave: return module.rooms[RoomId(id)].location;
    default: break;
  }
  if (id == kNone) return {};
  const Program::EventInfo& event = runtime.program.events.find(module.events[id].name)->second;
  if (!event.triggers.empty()) return runtime.program.trigger(event.triggers[0]).location;
  if (event.action) return module.functions[event.action].location;
  return event.message ? module.messages[event.message].location : Location();
}

void blameEntity(const Runtime& runtime, Slot handle, Failure& failure) {
  const Entity* entity = findEntity(runtime.state, handle);
  if (entity == nullptr) return;
  failure.entity = handle;
  failure.subject = nameOf(runtime.state, *entity);
}

void blameScript(const Runtime& runtime, TaskId id, Failure& failure) {
  failure.subject = runtime.module.scripts[runtime.state.tasks.rows[id].script].name;
}

/// The top activation's, which is the one that going on would end.
void findSubject(const Runtime& runtime, Failure& failure) {
  const Work& work = runtime.state.work;
  const Activation& activation = work.activations.back();
  if (activation.kind == Activation::Kind::Script) return blameScript(runtime, TaskId(activation.detail), failure);
  if (activation.entity != 0) return blameEntity(runtime, activation.entity, failure);
  const Frame& frame = work.frames[activation.firstFrame];
  const Function& function = runtime.function(frame.function);
  if (function.parameters.empty()) return;
  const Slot first = work.stack[frame.base];
  if (function.owner) return blameEntity(runtime, first, failure);
  if (function.kind != Function::Kind::Rule || !runtime.economy.alive(first)) return;
  failure.row = first;
  failure.subject = reaNameOf(runtime, first);
}

}  // namespace

std::string excerpt(const Module& module, Location location) {
  std::string_view line = sourceLine(module, location);
  if (line.empty() || location.column == 0) return {};
  const std::size_t skipped = location.column > kLineWidth - 20 ? location.column - kLineWidth / 2 : 0;
  line.remove_prefix(codePointOffset(line, skipped));
  line = line.substr(0, codePointOffset(line, kLineWidth));
  std::string shown(line);
  for (char& byte : shown) {
    if (static_cast<u8>(byte) < ' ') byte = ' ';
  }
  const std::string number = std::to_string(location.line);
  return fmt::format(" {} | {}\n {:{}} | {:{}}^\n", number, shown, "", number.size(), "",
                     location.column - 1 - skipped);
}

Failure describeFailure(const Runtime& runtime, std::string message) {
  const Work& work = runtime.state.work;
  Failure failure{.message = std::move(message), .blame = Failure::Blame::Code};
  if (!work.activations.empty()) findSubject(runtime, failure);
  for (auto frame = work.frames.rbegin(); frame != work.frames.rend(); ++frame) {
    const Function& function = runtime.function(frame->function);
    failure.stack.push_back({qualifiedName(runtime.module, function), placeOf(function, frame->pc)});
  }
  if (!work.activations.empty() && work.activations.front().kind == Activation::Kind::Script) {
    addCallingScripts(runtime, TaskId(work.activations.front().detail), failure);
  }
  if (!failure.stack.empty()) {
    failure.location = failure.stack.front().location;
  } else if (!runtime.economy.inFrame()) {
    failure.location = placeOfLastDelivery(runtime);
  }
  return failure;
}

Failure describeFailure(const Runtime& runtime, std::string message, TaskId waiting) {
  const Task& task = runtime.state.tasks.rows[waiting];
  Failure failure{.message = std::move(message), .blame = Failure::Blame::Code, .task = waiting};
  for (auto frame = task.frames.rbegin(); frame != task.frames.rend(); ++frame) {
    const Function& function = runtime.function(frame->function);
    failure.stack.push_back({qualifiedName(runtime.module, function), placeOf(function, frame->pc)});
  }
  if (task.isFloorWalk()) return failure;
  failure.location = placeOf(runtime.function(task.function), task.pc);
  task.script ? blameScript(runtime, waiting, failure) : blameEntity(runtime, task.entity, failure);
  return failure;
}

std::string formatFailure(const Module& module, const Failure& failure) {
  const bool placed = failure.location.file < module.files.size();
  std::string text =
      fmt::format("{}error: {}\n", placed ? describe(module, failure.location) + ": " : "", failure.message);
  text += excerpt(module, failure.location);
  const std::size_t count = failure.stack.size();
  for (std::size_t at = 0; at < count; ++at) {
    if (at == kCallsAtEachEnd && count > 2 * kCallsAtEachEnd) {
      text += fmt::format("  ... {} more calls\n", count - 2 * kCallsAtEachEnd);
      at = count - kCallsAtEachEnd;
    }
    const Failure::Call& call = failure.stack[at];
    if (call.location.file < module.files.size()) {
      text += fmt::format("  in {} at {}\n", call.routine, describe(module, call.location));
    }
  }
  // The stack names a script, and mostly an entity that is its class's only one.
  const auto namesIt = [&](const Failure::Call& call) { return call.routine.starts_with(failure.subject + '.'); };
  if (failure.row != 0 || (failure.entity != 0 && std::ranges::none_of(failure.stack, namesIt)))
    text += fmt::format("  for {}\n", failure.subject);
  return text;
}

}  // namespace fabula
