#include "vm/events/waits.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "vm/events/frames.hpp"
#include "vm/events/inputs.hpp"
#include "vm/events/lines.hpp"
#include "vm/events/locals.hpp"
#include "vm/events/natives.hpp"
#include "vm/events/scripts.hpp"
#include "vm/events/transitions.hpp"
#include "vm/events/walks.hpp"

namespace fabula {
namespace {

/// An activation's frames lie end to end, on the stack as in a task, so their registers move in one piece.
TaskId suspendEntity(Runtime& runtime, Entity& entity, Wait wait) {
  Work& work = runtime.state.work;
  const Activation& activation = work.activations.back();
  const Frame* const first = work.frames.data() + activation.firstFrame;
  const Frame& top = work.frames.back();
  const std::span<const Slot> slots(runtime.registers(*first),
                                    runtime.registers(top) + runtime.function(top.function).registers.size());
  runtime.state.heap.arena().require(sizeof(Task) + slots.size_bytes());
  const TaskId id = newTask(runtime);
  Task& task = runtime.state.tasks.rows[id];
  for (const Frame* frame = first; frame <= &top; ++frame) {
    addFrame(task.frames, frame->function, frame->pc, frame->base - first->base);
  }
  task.slots.assign(slots.begin(), slots.end());
  runtime.state.heap.arena().overdraw(framesBytes(task));
  beginWaiting(runtime.state.entities, entity, activation.entity, id, task, wait);
  work.frames.erase(work.frames.begin() + activation.firstFrame, work.frames.end());
  work.activations.pop_back();
  return id;
}

/// In a turn, when no other frame is there.
void putFramesBack(Runtime& runtime, const Task& task, Entity& entity) {
  Work& work = runtime.state.work;
  if (task.frames.size() > runtime.options.maxDepth) failTooDeep(runtime);
  if (task.slots.size() > work.stack.size()) growStack(runtime, task.slots.size());
  std::copy(task.slots.begin(), task.slots.end(), work.stack.data());
  for (const Frame& frame : task.frames) addFrame(work.frames, frame.function, frame.pc, frame.base);
  endWaiting(entity, task, work.activations.emplace_back());
}

void stopAwaitingEvent(Tasks& tasks, Task& task) {
  if (task.nextWaiter) tasks.rows[task.nextWaiter].previousWaiter = task.previousWaiter;
  if (task.previousWaiter) {
    tasks.rows[task.previousWaiter].nextWaiter = task.nextWaiter;
  } else if (task.nextWaiter) {
    tasks.waiters.find(task.event)->second = task.nextWaiter;
  } else {
    tasks.waiters.erase(task.event);
  }
  task.previousWaiter = task.nextWaiter = {};
}

void wake(Runtime& runtime, Task& task) {
  task.done = true;
  Entities& entities = runtime.state.entities;
  entities.awake.insert(entities.rows[static_cast<u32>(task.entity)].rank);
}

Slot takePlayerInput(Runtime& runtime) {
  const Value answer = std::move(runtime.state.answers.front());
  runtime.state.answers.pop_front();
  if (answer.kind != Value::Kind::Int) {
    throw ScriptError(fmt::format("GetPlayerInput needs a whole number, but the answer is {}", toJson(answer)));
  }
  return intSlot(answer.integer);
}

/// Frees the task whose frames are back on the stack, and gives them what it waited for.
[[gnu::noinline]] void takeOutcome(Runtime& runtime, TaskId id) {
  Task& task = runtime.state.tasks.rows[id];
  const Wait wait = task.wait;
  const FunctionId native = task.native;
  const std::vector<Value> outcome = std::move(task.outcome);
  freeTask(runtime, id);
  if (wait == Wait::Answer) {
    const Slot input = takePlayerInput(runtime);
    deliverResult(runtime, &input);
  } else if (wait == Wait::Native) {
    finishNative(runtime, native, outcome.empty() ? nullptr : outcome.data());
  }
}

}  // namespace

Micros toDuration(double micros) {
  if (std::isnan(micros)) throw ScriptError("this duration isn't a number");
  if (micros <= 0) return 0;
  if (micros >= static_cast<double>(kEndOfTime)) return kEndOfTime;
  const auto whole = static_cast<Micros>(micros);
  return whole + (micros - static_cast<double>(whole) >= 0.5 ? 1 : 0);
}

TaskId newTask(Runtime& runtime) {
  Tasks& tasks = runtime.state.tasks;
  runtime.state.heap.arena().overdraw(sizeof(Task));
  TaskId id;
  if (tasks.unused.empty()) {
    id = tasks.rows.add({});
  } else {
    id = tasks.unused.back();
    tasks.unused.pop_back();
  }
  tasks.rows[id].wait = Wait::Nothing;
  return id;
}

// Member by member, so that the vectors keep their memory for the next task.
void freeTask(Runtime& runtime, TaskId id) {
  clearWait(runtime, id);
  Task& task = runtime.state.tasks.rows[id];
  task.branch = task.depth = 0;
  task.script = {};
  task.nouns = {};
  task.parent = task.firstChild = task.lastChild = task.previous = task.next = {};
  task.native = {};
  task.outcome.clear();
  task.options.clear();
  task.chosen = 0;
  endLocals(runtime, id);
  retireTask(runtime, id, task);
}

TaskId suspend(Runtime& runtime, Wait wait) {
  using enum Activation::Kind;
  Work& work = runtime.state.work;
  const Activation& activation = work.activations.back();
  if (activation.kind == Script && work.frames.size() == activation.firstFrame + 1) {
    const TaskId id(activation.detail);
    Task& task = runtime.state.tasks.rows[id];
    task.wait = wait;
    task.pc = work.frames.back().pc;
    exchangeLocals(runtime, id);
    popFrame(runtime);
    work.activations.pop_back();
    return id;
  }
  if (activation.kind != Init && activation.kind != Loop && activation.kind != Abandoned) {
    throw ScriptError("this code can't wait here: only a script, or a state's `init` or `loop`, can");
  }
  Entity* entity = runtime.find(activation.entity);
  if (activation.kind != Abandoned && entity != nullptr) return suspendEntity(runtime, *entity, wait);
  unwind(runtime, activation.firstFrame);
  return {};
}

TaskId suspendStateCode(Runtime& runtime, Wait wait) {
  if (runtime.state.work.activations.back().kind == Activation::Kind::Script) {
    throw ScriptError("only a state's code can wait like this");
  }
  return suspend(runtime, wait);
}

void setTimer(Runtime& runtime, TaskId id, Micros due) {
  Tasks& tasks = runtime.state.tasks;
  Task& task = tasks.rows[id];
  task.timed = true;
  task.due = due;
  task.order = tasks.nextOrder++;
  task.timer = tasks.timers.add({.due = due, .order = task.order, .task = id});
  tasks.foreground += !task.background;
}

[[gnu::flatten]] void waitFor(Runtime& runtime, Wait wait, double micros) {
  const Micros due = later(runtime.state.now, toDuration(micros));
  if (const TaskId task = suspend(runtime, wait)) setTimer(runtime, task, due);
}

void waitForTurn(Runtime& runtime) {
  if (const TaskId id = suspendStateCode(runtime, Wait::Turn)) wake(runtime, runtime.state.tasks.rows[id]);
}

void awaitEvent(Runtime& runtime, TaskId id, std::string name) {
  Tasks& tasks = runtime.state.tasks;
  Task& task = tasks.rows[id];
  task.event = std::move(name);
  TaskId& first = tasks.waiters[task.event];
  task.nextWaiter = first;
  if (first) tasks.rows[first].previousWaiter = id;
  first = id;
}

void awaitAnswer(Runtime& runtime, TaskId id) {
  runtime.state.tasks.askers.insert(id);
  if (!runtime.state.answers.empty()) wake(runtime, runtime.state.tasks.rows[id]);
}

bool offerToHost(Runtime& runtime, TaskId id, std::string_view effect) {
  Tasks& tasks = runtime.state.tasks;
  const u64 request = tasks.nextOrder++;
  tasks.requests[request] = id;  // Before the host is asked, so that it can look at the walk's path.
  Effect offered{runtime.state.now, effect, tasks.rows[id].arguments};
  if (tasks.rows[id].wait == Wait::Line) {
    const ShownLine shown = spokenLineOf(runtime, tasks.rows[id]);
    if (shown.fillings.kind == Value::Kind::Record) offered.arguments.pop_back();
    offered.labels = {labelOf(runtime, shown)};
  }
  bool taken = false;
  notifyHost(runtime, [&] { taken = runtime.host->takeOver(request, offered); });
  if (!taken) {
    tasks.requests.erase(request);
    return false;
  }
  tasks.rows[id].request = request;
  return true;
}

void awaitEffect(Runtime& runtime, TaskId id, std::string_view effect) {
  if (runtime.options.offerRequests && offerToHost(runtime, id, effect)) return;
  setTimer(runtime, id, runtime.state.tasks.rows[id].due);
}

void clearTimer(Runtime& runtime, TaskId id) {
  Tasks& tasks = runtime.state.tasks;
  Task& task = tasks.rows[id];
  if (!std::exchange(task.timed, false)) return;
  tasks.timers.remove(task.timer);
  tasks.foreground -= !task.background;
}

void clearWait(Runtime& runtime, TaskId id) {
  Tasks& tasks = runtime.state.tasks;
  Task& task = tasks.rows[id];
  if (task.wait == Wait::Nothing || task.wait == Wait::Lingering || task.wait == Wait::Branches) return;
  clearTimer(runtime, id);
  switch (task.wait) {
    case Wait::Event: stopAwaitingEvent(tasks, task); break;
    case Wait::Choice:
      runtime.spend(tasks.choices.size() / 64);
      std::erase(tasks.choices, id);
      break;
    case Wait::Answer: tasks.askers.erase(id); break;
    case Wait::EntityWalk: runtime.state.entities.walks.erase(task.walker); break;
    case Wait::Walk: {
      ThingState& walker = runtime.state.stage.things[task.thing];
      walker.position = positionOf(runtime.state, task.thing);
      walker.walk = {};
      break;
    }
    default: break;
  }
  task.wait = Wait::Nothing;
  task.event.clear();
  task.path.clear();
  task.options.clear();
  task.arguments.clear();
  if (const u64 request = std::exchange(task.request, 0); request != 0 && tasks.requests.erase(request) != 0) {
    notifyHost(runtime, [&] { runtime.host->cancel(request); });
  }
}

void endWait(Runtime& runtime, TaskId id) {
  Task& task = runtime.state.tasks.rows[id];
  if (task.isFloorWalk()) {
    runtime.state.work.changed = true;
    return freeTask(runtime, id);
  }
  // An answer may go to another before this one's turn, and a native's result is only taken then.
  const Wait kept = task.wait == Wait::Native ? Wait::Native : Wait::Turn;
  if (task.wait != Wait::Answer) clearWait(runtime, id);
  if (task.entity == 0) return makeReady(runtime, id);
  if (task.wait != Wait::Answer) task.wait = kept;
  wake(runtime, task);
}

[[gnu::flatten]] bool wakeSleepers(Runtime& runtime) {
  Tasks& tasks = runtime.state.tasks;
  bool any = false;
  while (!tasks.timers.empty() && tasks.timers.first().due <= runtime.state.now) {
    const TaskId id = tasks.timers.first().task;
    if (!id || tasks.rows[id].wait != Wait::Seconds || tasks.rows[id].entity == 0) break;
    clearTimer(runtime, id);
    tasks.rows[id].wait = Wait::Turn;
    wake(runtime, tasks.rows[id]);
    any = true;
  }
  return any;
}

[[gnu::flatten]] bool resumeEntityTask(Runtime& runtime, TaskId id) {
  Task& task = runtime.state.tasks.rows[id];
  if (task.wait == Wait::Answer && runtime.state.answers.empty()) task.done = false;
  if (!task.done) return false;

  putFramesBack(runtime, task, runtime.state.entities.rows[static_cast<u32>(task.entity)]);
  if (task.wait == Wait::Turn) {
    retireTask(runtime, id, task);
  } else {
    takeOutcome(runtime, id);
  }
  return true;
}

void dropEntityTask(Runtime& runtime, TaskId id) {
  const Task& task = runtime.state.tasks.rows[id];
  for (const Frame& frame : task.frames) {
    runtime.state.heap.releaseAll(task.slots.data() + frame.base, runtime.function(frame.function).registers);
  }
  runtime.find(task.entity)->task = {};
  freeTask(runtime, id);
}

}  // namespace fabula
