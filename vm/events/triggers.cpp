#include "vm/events/triggers.hpp"

#include <algorithm>

#include "vm/events/builtins.hpp"
#include "vm/events/costs.hpp"
#include "vm/events/frames.hpp"
#include "vm/events/scripts.hpp"
#include "vm/events/waits.hpp"

namespace fabula {
namespace {

Triggering& beginTriggering(Runtime& runtime, std::span<const TriggerRef> candidates) {
  Triggering& triggering = runtime.state.work.triggering;
  triggering.candidates.assign(candidates.begin(), candidates.end());
  triggering.next = 0;
  triggering.firstFallback = kNone;
  triggering.testing = triggering.sentence = triggering.background = false;
  triggering.nouns = {};
  triggering.verb = {};
  runtime.state.work.agenda.push_back({Job::Kind::TestTriggers});
  return triggering;
}

bool fits(const Trigger& trigger, Nouns nouns, bool finished) {
  if (trigger.objects.size() != (nouns[0] ? 1U : 0U) + (nouns[1] ? 1U : 0U) || (trigger.alone && !finished))
    return false;
  for (std::size_t i = 0; i < trigger.objects.size(); ++i) {
    if (trigger.objects[i] && trigger.objects[i] != nouns[i]) return false;
  }
  return true;
}

/// Moves each chain on or breaks it, and gives those of the event's triggers that are complete with it.
std::vector<TriggerRef> followChains(Runtime& runtime, std::string_view event, std::span<const TriggerRef> triggers) {
  const std::vector<Chain> begun = std::exchange(runtime.state.stage.chains, {});
  std::vector<TriggerRef> complete;
  for (const TriggerRef ref : triggers) {
    if (runtime.program.trigger(ref).earlier.empty()) complete.push_back(ref);
  }
  auto next = begun.begin();
  for (const TriggerRef ref : runtime.program.chains) {
    const Trigger& trigger = runtime.program.trigger(ref);
    const bool hasBegun = next != begun.end() && next->script == ref.script && next->trigger == ref.trigger;
    const u32 heard = hasBegun ? next++->heard : 0;
    if (heard == trigger.earlier.size() && trigger.event == event) {
      complete.push_back(ref);
    } else if (heard < trigger.earlier.size() && trigger.earlier[heard] == event) {
      runtime.state.stage.chains.push_back({ref.script, ref.trigger, heard + 1});
    } else if (trigger.earlier[0] == event) {
      runtime.state.stage.chains.push_back({ref.script, ref.trigger, 1});
    }
  }
  runtime.spend(runtime.program.chains.size() / 8);
  std::ranges::stable_sort(complete, {}, &TriggerRef::script);
  return complete;
}

/// With `overruled`, the one taker has `on *`.
void launch(Runtime& runtime, bool overruled) {
  Triggering& triggering = runtime.state.work.triggering;
  Stage& stage = runtime.state.stage;
  // It holds the others back from a sentence's start, but takes only the whole.
  if (overruled && stage.verb) triggering.takers.clear();
  if (triggering.sentence && stage.verb) stage.taken = !triggering.takers.empty();
  for (const ScriptId script : triggering.takers) {
    if (const TaskId run = runtime.state.tasks.runs[script]) {
      if (!onlyWalksPlayer(runtime, run)) continue;
      cancelTree(runtime, run);
    }
    triggering.woken.push_back(startRun(runtime, script, triggering.nouns, triggering.background));
  }
  if (!overruled || triggering.woken.empty()) triggering.verb = {};
  runtime.spend(triggering.candidates.size() / 8 + kTaskSteps * triggering.woken.size());
  sortInSourceOrder(runtime.state.tasks, triggering.woken);
  for (auto task = triggering.woken.rbegin(); task != triggering.woken.rend(); ++task) makeReady(runtime, *task);
  triggering.candidates.clear();
  triggering.takers.clear();
  triggering.woken.clear();
}

}  // namespace

void triggerScripts(Runtime& runtime, std::span<const TriggerRef> triggers, bool background) {
  beginTriggering(runtime, triggers).background = background;
}

void triggerEvent(Runtime& runtime, std::string_view name, std::span<const TriggerRef> triggers) {
  Tasks& tasks = runtime.state.tasks;
  std::vector<TriggerRef> complete;
  if (!runtime.program.chains.empty()) triggers = complete = followChains(runtime, name, triggers);
  const auto waiters = tasks.waiters.empty() ? tasks.waiters.end() : tasks.waiters.find(name);
  if (triggers.empty() && waiters == tasks.waiters.end()) return;
  std::vector<TaskId>& woken = beginTriggering(runtime, triggers).woken;
  for (TaskId id = waiters != tasks.waiters.end() ? waiters->second : TaskId(); id;) {
    const TaskId next = tasks.rows[id].nextWaiter;
    if (tasks.rows[id].entity != 0) {
      endWait(runtime, id);
    } else {
      clearWait(runtime, id);
      woken.push_back(id);
    }
    id = next;
  }
  std::ranges::reverse(woken);  // The list has the newest first.
}

void triggerSentence(Runtime& runtime, ThingId object, bool finished) {
  Stage& stage = runtime.state.stage;
  if (!stage.verb) return;
  const Program::VerbInfo& verb = runtime.program.verbs[stage.verb];
  const bool click = runtime.module.verbs[stage.verb].implied;
  Triggering& triggering =
      beginTriggering(runtime, click ? std::span<const TriggerRef>() : runtime.program.anySentence);
  triggering.verb = stage.verb;
  triggering.sentence = true;
  triggering.nouns = stage.object ? Nouns{stage.object, object} : Nouns{object, ThingId()};
  const auto consider = [&](const std::vector<TriggerRef>& triggers) {
    for (const TriggerRef ref : triggers) {
      if (fits(runtime.program.trigger(ref), triggering.nouns, finished)) triggering.candidates.push_back(ref);
    }
  };
  if (const auto found = verb.byFirstObject.find(triggering.nouns[0]); found != verb.byFirstObject.end()) {
    consider(found->second);
  }
  if (!finished) {
    stage.object = object;
    return;
  }
  triggering.firstFallback = static_cast<u32>(triggering.candidates.size());
  if (!stage.taken) consider(verb.fallbacks);
  stage.verb = {};
  stage.object = {};
  stage.taken = false;
}

void testTriggers(Runtime& runtime) {
  Work& work = runtime.state.work;
  Triggering& triggering = work.triggering;
  for (; triggering.next < triggering.candidates.size(); ++triggering.next) {
    const TriggerRef ref = triggering.candidates[triggering.next];
    const std::vector<ScriptId>& takers = triggering.takers;
    if (std::exchange(triggering.testing, false)) {
      if (work.result.empty() || work.result[0] == 0) continue;
    } else {
      if (triggering.next >= triggering.firstFallback && !takers.empty()) break;
      if (runtime.state.tasks.runs[ref.script] && !triggering.sentence) continue;
      if (!takers.empty() && takers.back() == ref.script) continue;
      if (const FunctionId guard = runtime.program.trigger(ref).guard) {
        triggering.testing = true;
        runtime.spend(kTaskSteps + runtime.program.tolls[guard].ahead);
        work.agenda.push_back({Job::Kind::TestTriggers});
        activate(runtime, Activation::Kind::WithResult, guard);
        return;
      }
    }
    triggering.takers.push_back(ref.script);
    if (runtime.program.trigger(ref).kind == Trigger::Kind::AnySentence) return launch(runtime, true);
  }
  launch(runtime, false);
}

void primitives::SentenceVerb(const BuiltinCall& call) {
  Triggering& triggering = call.state.work.triggering;
  const VerbId verb = triggering.testing ? triggering.verb : std::exchange(triggering.verb, {});
  call.give(verb ? call.runtime.module.verbs[verb].name : std::string());
}

void armTimer(Runtime& runtime, TriggerRef trigger) {
  Tasks& tasks = runtime.state.tasks;
  tasks.timers.add({.due = later(runtime.state.now, runtime.program.trigger(trigger).period),
                    .order = tasks.nextOrder++,
                    .script = trigger.script,
                    .trigger = trigger.trigger});
}

}  // namespace fabula
