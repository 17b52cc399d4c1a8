#include "vm/events/scheduler.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "vm/events/costs.hpp"
#include "vm/events/entities.hpp"
#include "vm/events/frames.hpp"
#include "vm/events/inputs.hpp"
#include "vm/events/queue.hpp"
#include "vm/events/scripts.hpp"
#include "vm/events/triggers.hpp"
#include "vm/events/waits.hpp"
#include "vm/events/walkers.hpp"
#include "vm/events/walks.hpp"

namespace fabula {
namespace {

/// REA's kernels take no steps, so for a budget so many rows count as one.
constexpr u64 kRowsInStep = 16;

void initializeGlobal(Runtime& runtime, u32 index) {
  const Module& module = runtime.module;
  if (index == module.initialized.size()) return;
  runtime.state.work.agenda.push_back({Job::Kind::InitializeGlobals, index + 1});
  activate(runtime, Activation::Kind::Plain, module.globals[module.initialized[index]].initializer);
}

/// All exist before any field's initializer runs, and all are constructed before any `init`.
void createEntities(Runtime& runtime) {
  const Module& module = runtime.module;
  std::vector<Slot> created;
  for (const ClassId id : module.classes.ids()) {
    const Class& type = module.classes[id];
    try {
      if (type.kind == Class::Kind::Single) created.push_back(createEntity(runtime, id, type.name));
    } catch (const ScriptError& error) {
      throw PlacedError(error.what(), type.location, {}, Failure::Blame::Everything);
    }
  }
  std::ranges::reverse(created);
  std::vector<Job>& agenda = runtime.state.work.agenda;
  for (const Slot entity : created) agenda.push_back({Job::Kind::FirstInit, kNone, entity});
  agenda.push_back({Job::Kind::QueueStart});
  for (const Slot entity : created) agenda.push_back({Job::Kind::Construct, 0, entity});
}

void construct(Runtime& runtime, Slot handle) {
  const Entity* entity = runtime.find(handle);
  if (entity == nullptr) return;
  if (const FunctionId constructor = runtime.module.classes[entity->type].constructor) {
    activate(runtime, Activation::Kind::Plain, constructor, handle);
  }
}

void conditionHolds(Runtime& runtime, ConditionId id) {
  const Condition& condition = runtime.module.conditions[id];
  if (condition.kind == Condition::Kind::Never) {
    throw PlacedError(fmt::format("`never {}` holds", condition.name), condition.location, id);
  }
  runtime.state.stage.reached[id] = 1;
  if (condition.kind == Condition::Kind::FinalEnding) runtime.state.stage.over = true;
  if (runtime.traces(Options::Trace::Speech, "ending"))
    notifyHost(runtime, [&] { runtime.emit("ending", {Value::ofString(condition.name)}); });
}

/// Goes through the conditions twice, the `never`s first: a broken promise is no way to an ending.
void testConditions(Runtime& runtime, const Job& job) {
  const Module& module = runtime.module;
  Work& work = runtime.state.work;
  const auto count = static_cast<u32>(module.conditions.size());
  u32 index = job.index;
  if (job.handle == 0) runtime.spend(count / 8);
  if (job.handle != 0) {
    if (!work.result.empty() && work.result[0] != 0) conditionHolds(runtime, ConditionId(index % count));
    ++index;
  }
  for (; index < 2 * count; ++index) {
    const ConditionId id(index % count);
    const bool never = module.conditions[id].kind == Condition::Kind::Never;
    if (never != (index < count) || (!never && (runtime.state.stage.over || runtime.state.stage.reached[id] != 0)))
      continue;
    if (std::ranges::count(work.outside.failedConditions, id) != 0) continue;
    work.agenda.push_back({Job::Kind::Conditions, index, 1});
    runtime.spend(kTaskSteps + runtime.program.tolls[module.conditions[id].test].ahead);
    activate(runtime, Activation::Kind::WithResult, module.conditions[id].test);
    return;
  }
}

FrameStep nextFrameStep(Runtime& runtime) {
  try {
    return runtime.economy.step({static_cast<double>(runtime.options.frame) / 1e6, runtime.state.globals,
                                 runtime.stepping, runtime.observer != nullptr, runtime.meter});
  } catch (const ScriptError& error) {
    throw PlacedError(error.what(), {});
  }
}

void stepEconomy(Runtime& runtime, bool answered) {
  Work& work = runtime.state.work;
  if (answered) {
    runtime.economy.answer(work.result);
    dropResult(runtime);
  }
  const FrameStep step = nextFrameStep(runtime);
  if (step.kind == FrameStep::Kind::Done) return runtime.useBudget(runtime.state.economy.entries.size() / kRowsInStep);
  work.agenda.push_back({Job::Kind::Economy, 0, step.kind == FrameStep::Kind::Call});
  if (step.kind == FrameStep::Kind::Fire) {
    queueEvent(runtime, step.event);
    if (const MessageId message = runtime.module.reaRules[step.rule].message)
      queueBroadcast(runtime, message, step.arguments);
    return;
  }
  if (step.kind == FrameStep::Kind::Action) {
    if (runtime.stepping && runtime.observer->action(step.action)) runtime.pauseRequested = true;
    return;
  }
  Slot* registers = activate(runtime, Activation::Kind::WithResult, step.function);
  if (!runtime.module.functions[step.function].parameters.empty()) registers[0] = step.entity;
}

void doJob(Runtime& runtime) {
  Work& work = runtime.state.work;
  const Job job = work.agenda.back();
  const bool turns = job.kind == Job::Kind::Turns || job.kind == Job::Kind::CountedTurns;
  if (turns && takeTurn(runtime)) {
    work.changed = true;
    return;
  }
  work.agenda.pop_back();
  work.changed |= job.kind != Job::Kind::Conditions && !turns;
  const auto stillMeant = [&] { return runtime.state.tasks.rows[TaskId(job.index)].generation == job.handle; };
  switch (job.kind) {
    using enum Job::Kind;
    case InitializeGlobals: return initializeGlobal(runtime, job.index);
    case CreateEntities: return createEntities(runtime);
    case Construct: return construct(runtime, job.handle);
    case QueueStart: return queueEvent(runtime, "start");
    case FirstInit: return enterFirstState(runtime, job.handle, job.index);
    case Resume: return stillMeant() ? resumeScript(runtime, TaskId(job.index)) : void();
    case Started: return stillMeant() ? finishStarting(runtime, TaskId(job.index)) : void();
    case TestTriggers: return testTriggers(runtime);
    case RunAction: activate(runtime, Activation::Kind::Plain, FunctionId(job.index), job.handle); return;
    case Broadcast: return broadcast(runtime, MessageId(job.index));
    case Deliver:
      runtime.state.heap.retainAll(work.announced.data(), runtime.program.messages[MessageId(job.index)].slots);
      return deliver(runtime, MessageId(job.index), job.handle, 0, work.announced.data());
    case EndBroadcast:
      runtime.state.heap.releaseAll(work.announced.data(), runtime.program.messages[MessageId(job.index)].slots);
      return work.announced.clear();
    case Object: return triggerSentence(runtime, ThingId(job.index), true);
    case Walk: return walkPlayer(runtime, work.destination);
    case Conditions: return testConditions(runtime, job);
    case Economy: return stepEconomy(runtime, job.handle != 0);
    case Posted: return takePosted(runtime);
    case Turns:
    case CountedTurns: return;
  }
}

[[noreturn]] void failToSettle(const Runtime& runtime) {
  const Tasks& tasks = runtime.state.tasks;
  const std::vector<Timer> timers = tasks.timers.inOrder();
  const auto foreground = [&](const Timer& timer) { return timer.task && !tasks.rows[timer.task].background; };
  const TaskId id = std::ranges::find_if(timers, foreground)->task;
  const Task& task = tasks.rows[id];
  const std::string unsettled = fmt::format("the game hasn't settled after {} s of game time",
                                            formatReal(static_cast<double>(runtime.options.maxSettle) / 1e6));
  if (task.isFloorWalk()) throw TaskError(unsettled + ": the player still walks", id);
  throw TaskError(
      fmt::format("{}: the script {} still waits here", unsettled, runtime.module.scripts[task.script].name), id);
}

bool moveTime(Runtime& runtime) {
  State& state = runtime.state;
  const Goal goal = state.goal;
  if (goal.kind == Goal::Kind::Settle ? state.tasks.foreground == 0 : state.now >= goal.until) return false;
  const Micros next = nextInstant(runtime).value_or(kEndOfTime);
  if (goal.kind == Goal::Kind::Settle && next > goal.until) failToSettle(runtime);
  const Micros before = std::exchange(state.now, std::min(next, goal.until));
  state.work.frameDue = state.now % runtime.options.frame == 0;
  runtime.beginInstant();
  if (!state.entities.walks.empty()) {
    moveWalkers(runtime, before);
    state.work.changed |= state.work.frameDue;
  }
  if (runtime.observer != nullptr && runtime.observer->timeMoved()) runtime.pauseRequested = true;
  return true;
}

/// Whether `schedule` would find nothing to do: a host's every call ends so.
bool isDrained(Runtime& runtime) {
  Work& work = runtime.state.work;
  if (runtime.state.goal.kind != Goal::Kind::Drain || !work.agenda.empty() || !queueIsEmpty(work) ||
      !work.afterDrain.empty() || (work.changed && !runtime.module.conditions.empty())) {
    return false;
  }
  work.changed = false;
  return true;
}

}  // namespace

void fireTimer(Runtime& runtime, Timer timer) {
  if (timer.task) return endWait(runtime, timer.task);
  runtime.state.tasks.timers.remove(timer.place);
  const TriggerRef ref{timer.script, timer.trigger};
  const Trigger& trigger = runtime.program.trigger(ref);
  if (trigger.repeats) {
    if (trigger.period <= 0) throw PlacedError("a timer that repeats needs a period above zero", trigger.location);
    if (runtime.state.now < kEndOfTime) armTimer(runtime, ref);
  }
  triggerScripts(runtime, {&ref, 1}, true);
}

void beginFrame(Runtime& runtime) {
  Work& work = runtime.state.work;
  work.frameDue = false;
  if (!runtime.module.reaTypes.empty() && runtime.economy.hasWork()) work.afterDrain.push_back({Job::Kind::Economy});
  if (runtime.state.entities.awake.empty()) return;
  beginTurns(runtime);
  work.agenda.push_back({runtime.budget == Runtime::kNoBudget ? Job::Kind::Turns : Job::Kind::CountedTurns});
}

std::optional<Micros> nextInstant(const Runtime& runtime) {
  const State& state = runtime.state;
  std::optional<Micros> next;
  if (!state.tasks.timers.empty()) next = state.tasks.timers.first().due;
  if (!state.entities.awake.empty() || !state.entities.walks.empty() || runtime.economy.hasWork()) {
    const Micros frame = later(state.now - state.now % runtime.options.frame, runtime.options.frame);
    next = std::min(frame, next.value_or(frame));
  }
  return next;
}

bool schedule(Runtime& runtime) {
  State& state = runtime.state;
  Work& work = state.work;
  if (!work.agenda.empty()) {
    doJob(runtime);
  } else if (!queueIsEmpty(work)) {
    work.changed = true;
    takeFromQueue(runtime);
  } else if (std::exchange(work.changed, false) && !runtime.module.conditions.empty()) {
    work.agenda.push_back({Job::Kind::Conditions});
  } else if (!work.afterDrain.empty()) {
    work.agenda.push_back(work.afterDrain.back());
    work.afterDrain.pop_back();
  } else if (state.goal.kind == Goal::Kind::Drain) {
    return false;
  } else if (!state.tasks.timers.empty() && state.tasks.timers.first().due <= state.now) {
    if (!wakeSleepers(runtime)) fireTimer(runtime, state.tasks.timers.first());
  } else if (work.frameDue) {
    beginFrame(runtime);
  } else {
    return moveTime(runtime);
  }
  return true;
}

static Status runUntilStopped(Runtime& runtime, Engine& engine) {
  State& state = runtime.state;
  runtime.pauseRequested = false;
  try {
    while (!state.failure && !state.quit) {
      if (runtime.pauseRequested) return Status::Paused;
      if (state.work.frames.empty()) {
        if (isDrained(runtime) || !schedule(runtime)) return Status::Idle;
        if (runtime.budget != Runtime::kNoBudget) runtime.useBudget(1);
      } else if (state.work.frames.back().resume == Frame::kAbandoned) {
        unwind(runtime, static_cast<u32>(state.work.frames.size() - 1));
      } else {
        engine.run(runtime);
      }
    }
  } catch (const PlacedError& error) {
    state.failure = {.message = error.what(), .location = error.location, .never = error.never, .blame = error.blame};
  } catch (const TaskError& error) {
    state.failure = describeFailure(runtime, error.what(), error.task);
  } catch (const StepLimitError& error) {
    state.failure = describeFailure(runtime, error.what());
    state.failure->blame = Failure::Blame::Overrun;
  } catch (const ScriptError& error) {
    state.failure = describeFailure(runtime, error.what());
  } catch (const std::bad_alloc&) {
    state.failure = describeFailure(runtime, "the machine has no more memory for scripts");
    state.failure->blame = Failure::Blame::Everything;
  }
  return state.failure ? Status::Failed : Status::Quit;
}

Status run(Runtime& runtime, Engine& engine) {
  const Status status = runUntilStopped(runtime, engine);
  if (runtime.state.economy.hasRemoved) runtime.economy.closeRows();
  return status;
}

}  // namespace fabula
