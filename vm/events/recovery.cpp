#include "vm/events/recovery.hpp"

#include <algorithm>

#include "vm/events/entities.hpp"
#include "vm/events/frames.hpp"
#include "vm/events/inputs.hpp"
#include "vm/events/queue.hpp"
#include "vm/events/scripts.hpp"
#include "vm/events/waits.hpp"

namespace fabula {
namespace {

/// So many errors use up an instant's steps, or errors that cause one another would go on for ever.
constexpr u64 kMostErrors = 100'000;

template <class Key>
void note(std::vector<Key>& noted, Key key) {
  if (std::ranges::count(noted, key) == 0) noted.push_back(key);
}

void endTaskForGood(Runtime& runtime, TaskId id) {
  const Task& task = runtime.state.tasks.rows[id];
  if (task.isFloorWalk()) return freeTask(runtime, id);
  if (Entity* entity = runtime.find(task.entity)) {
    dropEntityTask(runtime, id);
    return halt(runtime, *entity);
  }
  note(runtime.state.work.outside.failedScripts, task.script);
  cancelTree(runtime, runtime.state.tasks.runs[task.script]);
}

/// An ending or a `never` would fail again after every change. A guard or a rule is just passed over this time.
void withholdResult(Runtime& runtime, FunctionId function) {
  dropResult(runtime);
  for (const ConditionId id : runtime.module.conditions.ids()) {
    if (runtime.module.conditions[id].test == function) note(runtime.state.work.outside.failedConditions, id);
  }
}

/// Past the limit on steps nothing may follow, since that could be the next round of what never ends.
void endActivation(Runtime& runtime, bool overran) {
  using enum Activation::Kind;
  Work& work = runtime.state.work;
  const Activation ended = work.activations.back();
  const FunctionId function = work.frames[ended.firstFrame].function;
  if (ended.kind == Script) {
    while (work.frames.size() > ended.firstFrame + 1) popFrame(runtime);
    return endTaskForGood(runtime, suspend(runtime, Wait::Nothing));
  }
  unwind(runtime, ended.firstFrame);
  if (ended.kind == WithResult) return withholdResult(runtime, function);
  if (ended.kind == Gateway) return finishGateway(runtime, ended.sender, false);
  if (ended.kind == HostCall) work.returned = {};
  Entity* entity = runtime.find(ended.entity);
  if (entity == nullptr) return;
  if (ended.kind == Exit && (!overran || entity->phase == Entity::Phase::Dying)) {
    finishExit(runtime, ended.entity, ended.detail);
  } else if (ended.kind == Constructor && !overran) {
    enterFirstState(runtime, ended.entity);
  } else if (ended.kind == Init || ended.kind == Loop || ended.kind == Exit || ended.kind == Constructor) {
    halt(runtime, *entity);
  }
}

/// Any of the running code may be what doesn't end. If ending all of it wasn't enough, it is the events.
void endOverrun(Runtime& runtime) {
  Work& work = runtime.state.work;
  while (!work.activations.empty()) endActivation(runtime, true);
  if (work.outside.overran) {
    dropQueue(runtime);
    work.outside.posted.clear();
    work.outside.taken = 0;
  }
  runtime.beginInstant();
  work.outside.overran = true;
}

}  // namespace

void halt(Runtime& runtime, Entity& entity) {
  entity.phase = entity.phase == Entity::Phase::Looping ? Entity::Phase::FailedInLoop : Entity::Phase::FailedInInit;
  runtime.state.entities.awake.erase(entity.rank);
}

bool recover(Runtime& runtime) {
  State& state = runtime.state;
  if (!state.failure || state.failure->blame == Failure::Blame::Everything) return false;
  const Failure failure = *std::exchange(state.failure, std::nullopt);
  const u64 cost = 1 + failure.stack.size() + runtime.options.maxSteps / kMostErrors;
  try {
    if (failure.blame == Failure::Blame::Overrun) {
      endOverrun(runtime);
    } else if (failure.task) {
      endTaskForGood(runtime, failure.task);
    } else if (!state.work.activations.empty()) {
      endActivation(runtime, false);
    } else if (failure.never) {
      note(state.work.outside.failedConditions, failure.never);
      state.work.changed = true;
    }
  } catch (const ScriptError& error) {
    // What was to follow couldn't begin, and has been halted.
    post(runtime, {.kind = Input::Kind::Fail, .text = error.what()});
  }
  runtime.spend(cost);
  return true;
}

}  // namespace fabula
