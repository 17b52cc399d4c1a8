#include <algorithm>

#include "vm/bytecode/builtins.hpp"
#include "vm/events/locals.hpp"
#include "vm/events/scripts.hpp"
#include "vm/events/waits.hpp"
#include "vm/save/restorer.hpp"

/// The part of Restorer that puts waiting code back.
namespace fabula::save {
namespace {

/// Doesn't compile unless it is given every member.
template <class Row, class... Members>
Row whole(const Members&... members) {
  static_assert(
      !requires {
        Row{members..., {}};
      },
      "say what a loaded game has in the new member");
  return {members...};
}

Wait waitAt(const Instruction& instruction) {
  if (instruction.op == Op::Fork || instruction.op == Op::Run) return Wait::Branches;
  if (instruction.op == Op::Choose) return Wait::Choice;
  return instruction.op == Op::Builtin ? infoOf(static_cast<Builtin>(instruction.a)).wait : Wait::Native;
}

}  // namespace

std::optional<Restorer::Placed> Restorer::place(const SavedFrame& frame) {
  const RoutineTarget& routine = mapping_.routines[frame.routine];
  const MarkTarget& target = routine.marks[frame.mark];
  if (reach(target) == kNone) return std::nullopt;
  const Mark& mark = (*routine.outline)[target.index];
  require(mark.suspends());
  return Placed{mark.function, &mark, &target, &module_.functions[mark.function].code[mark.pc],
                mark.via != kNone ? &(*routine.outline)[mark.via] : nullptr};
}

bool Restorer::leadsTo(const SavedFrame& caller, const Placed& call, const Placed& callee) {
  require(call.mark->kind == Mark::Kind::Call || call.mark->kind == Mark::Kind::Run);
  if (canBeCalled(module_, FunctionId(call.instruction->a), callee.routine())) return true;
  const Routine& routine = saved_.schema.routines[caller.routine];
  meet({otherCallee(saved_.schema, routine, routine.outline[caller.mark], *call.mark)});
  return false;
}

/// Whether the script that a `run` started has given way to another by a `goto`.
bool Restorer::hasJumped(const SavedFrame& caller, const SavedFrame& callee) const {
  const Schema& schema = saved_.schema;
  const Routine& routine = schema.routines[callee.routine];
  return schema.routines[caller.routine].outline[caller.mark].names != std::vector{schema.scripts[routine.owner].name};
}

/// Each task of a body has saved those that are in its scope.
void Restorer::restoreLocals(const SavedTask& saved, const Placed& at, TaskId id) {
  if (at.mark->locals.empty()) return;
  std::vector<TaskId> keepers{keeperOf(runtime_, id)};
  if (at.call != nullptr) keepers.insert(keepers.begin(), keeperOf(runtime_, keepers[0]));
  std::vector<std::pair<Slot*, TypeId>> places;
  for (const TaskId keeper : keepers) {
    BodyLocals& locals = state_.tasks.rows[keeper].locals;
    for (std::size_t slot = 0; slot < locals.slots.size(); ++slot) {
      const Program& program = runtime_.program;
      places.emplace_back(&locals.slots[slot], program.globalSlots[program.functions[locals.body].localSlots[slot]]);
    }
  }
  std::vector<Slot> values(places.size());
  restoreRegisters(saved, {at}, 0, values.data());
  fillArrays();  // Before anything can be released.
  for (std::size_t slot = 0; slot < values.size(); ++slot) {
    if (values[slot] == 0) continue;
    const Slot old = std::exchange(*places[slot].first, values[slot]);
    if (state_.heap.isCounted(places[slot].second)) state_.heap.release(old);
  }
}

bool Restorer::restoreOptions(const SavedTask& saved, const Placed& at, TaskId id) {
  const RoutineTarget& routine = mapping_.routines[saved.frames[0].routine];
  std::vector<Option> options;
  for (const SavedOption& option : saved.options) {
    const u32 index = reach(routine.marks[option.mark]);
    if (index == kNone) continue;
    const Mark& mark = (*routine.outline)[index];
    if (mark.parent == at.target->index) {
      options.push_back(
          whole<Option>(mark.text.value_or(option.text), mark.pc, ShownLine{mark.shows, option.fillings}));
    } else {
      meet({{describe(mark) + " has moved to another Choose", "it is no longer on offer", mark.location}});
    }
  }
  require(!saved.options.empty());
  if (options.empty()) return false;
  state_.tasks.rows[id].options = std::move(options);
  choices_.emplace_back(saved.choice, id);
  return true;
}

bool Restorer::restoreStageWait(const SavedTask& saved, Wait wait, TaskId id) {
  require(saved.thing != 0 && saved.began <= saved.due);
  const ThingId thing = asId<ThingId>(scalar(kThing, saved.thing));
  if (!thing) return false;
  Task& task = state_.tasks.rows[id];
  task.thing = thing;
  task.began = saved.began;
  task.due = saved.due;
  task.arguments = saved.arguments;
  if (wait == Wait::Walk) {
    require(!saved.path.empty() && saved.walker == 0 && !state_.stage.things[thing].walk);
    task.path = saved.path;
    task.aim = saved.aim.value_or(saved.path.back());
    state_.stage.things[thing].walk = id;
  }
  return true;
}

void Restorer::restoreFloorWalk(const SavedTask& saved) {
  const TaskId id = newTask(runtime_);
  if (!restoreStageWait(saved, Wait::Walk, id)) return freeTask(runtime_, id);
  state_.tasks.rows[id].wait = Wait::Walk;
  state_.tasks.rows[id].request = saved.request;
  timers_.push_back({saved.timer, std::max(saved.due, state_.now), id});
}

bool Restorer::restoreWait(const SavedTask& saved, const Placed& at, TaskId id) {
  // The callers have given it its frames and its place in a tree, and the functions of waits.hpp index it.
  auto& [wait, background, done, timed, timer, entity, frames, slots, generation, function, pc, due, order, script,
         nouns, parent, firstChild, lastChild, previous, next, branch, depth, pending, winner, failed, starting, began,
         event, previousWaiter, nextWaiter, thing, path, aim, walker, options, request, native, arguments, outcome,
         locals, chosen] = state_.tasks.rows[id];
  const Wait kind = waitAt(*at.instruction);
  const bool onStage = kind == Wait::Line || kind == Wait::Walk;
  const bool forScripts = onStage || kind == Wait::Event || kind == Wait::Delay;
  require(forScripts ? entity != 0 || !saved.done : (entity != 0) != (kind == Wait::Choice) && kind != Wait::Branches);
  if (kind == Wait::Native) {
    native = FunctionId(at.instruction->a);
    outcome = saved.outcome;
    arguments = saved.arguments;
    const Function& called = module_.functions[native];
    require(saved.done || called.method != kNone || called.native);
    require(saved.done || saved.arguments.size() == called.parameters.size());
  }
  if (kind == Wait::Answer) {
    wait = kind;
    awaitAnswer(runtime_, id);
    return true;
  }
  if (entity != 0 && (saved.done || kind == Wait::Turn || (kind == Wait::EntityWalk && entities_[saved.walker] == 0))) {
    wait = kind == Wait::Native ? kind : Wait::Turn;
    endWait(runtime_, id);
    return true;
  }
  if (onStage && !restoreStageWait(saved, kind, id)) return false;
  if (kind == Wait::Choice && !restoreOptions(saved, at, id)) return false;
  wait = kind;
  if (onStage || kind == Wait::Native) request = saved.request;
  if (kind == Wait::Event) {
    // Where the event is computed, the marks' names may be of a text that it wasn't this time.
    const Mark& before = saved_.schema.routines[saved.frames.back().routine].outline[saved.frames.back().mark];
    const bool named = before.names == std::vector{saved.event} && !at.mark->names.empty();
    awaitEvent(runtime_, id, named ? at.mark->names[0] : saved.event);
  } else if (kind == Wait::EntityWalk) {
    walker = entities_[saved.walker];
    const auto walk = whole<EntityWalk>(id, saved.path[0], saved.path[1], saved.path[2], saved.began, saved.path[3].x);
    require(state_.entities.walks.emplace(walker, walk).second);
  } else if (kind != Wait::Choice && kind != Wait::Native) {
    timers_.push_back({saved.timer, std::max(saved.due, state_.now), id});
  }
  return true;
}

void Restorer::restoreRegisters(const SavedTask& saved, const std::vector<Placed>& frames, std::size_t index,
                                Slot* registers) {
  const SavedFrame& frame = saved.frames[index];
  const Mark &before = saved_.schema.routines[frame.routine].outline[frame.mark], &after = *frames[index].mark;
  const std::vector<u32>& kept = frames[index].target->kept;
  std::vector<bool> restored(after.keptCount());
  for (const u32 at : kept) {
    if (at != kNone) restored[at] = true;
  }
  for (u32 at = 0; at < after.keptCount(); ++at) {
    const Kept& now = after.kept(at);
    for (std::size_t slot = 0; slot < now.start.size(); ++slot) {
      if (now.start[slot] && !restored[at]) registers[now.first + slot] = constant(*now.start[slot]);
    }
  }
  const u64* from = frame.slots.data();
  for (u32 at = 0; at < before.keptCount(); ++at) {
    const TypeId type = before.kept(at).type;
    Slot* to = kept[at] == kNone ? nullptr : registers + after.kept(kept[at]).first;
    if (to != nullptr && mapping_.oldTypes[type].kind == TypeKind::Reference) {
      *to = reference(*from, saved, frames, index);
    } else if (to != nullptr) {
      assign(type, from, [to](u32 slot) -> Slot& { return to[slot]; });
    }
    from += slotCount(mapping_.oldTypes, type);
  }
}

bool Restorer::restoreStateCode(const SavedTask& saved, Slot handle) {
  require(saved.frames.size() <= runtime_.options.maxDepth);
  std::vector<Placed> frames;
  for (const SavedFrame& frame : saved.frames) {
    const std::optional<Placed> placed = place(frame);
    if (!placed || (!frames.empty() && !leadsTo(saved.frames[frames.size() - 1], frames.back(), *placed))) return false;
    frames.push_back(*placed);
  }
  const ClassState& state = module_.classes[runtime_.find(handle)->type].states[runtime_.find(handle)->state];
  require((frames[0].routine() == state.init || frames[0].routine() == state.loop) &&
          entities_[saved.frames[0].self] == handle);

  startState(frames[0].target->state, handle);
  const TaskId id = newTask(runtime_);
  Task& task = state_.tasks.rows[id];
  for (std::size_t index = 0; index < frames.size(); ++index) {
    const auto base = static_cast<u32>(task.slots.size());
    for (const Mark* mark : {frames[index].call, frames[index].mark}) {
      if (mark == nullptr) continue;
      const Function& function = module_.functions[mark->function];
      const auto first = static_cast<u32>(task.slots.size());
      state_.heap.arena().charge(function.registers.size() * sizeof(Slot) + sizeof(Frame));
      task.frames.push_back(whole<Frame>(mark->function, mark->pc + 1, first, kNone));
      task.slots.resize(first + function.registers.size());
      if (function.owner) task.slots[first] = entity(function.registers[0], saved.frames[index].self);
    }
    restoreRegisters(saved, frames, index, task.slots.data() + base);
  }
  fillArrays();  // Before anything can be released.
  task.entity = handle;
  task.background = true;
  task.function = task.frames.back().function;
  task.pc = task.frames.back().pc;
  Entity& waiting = *runtime_.find(handle);
  waiting.task = id;
  waiting.phase = frames[0].routine() == state.init ? Entity::Phase::Entering : Entity::Phase::Looping;
  if (restoreWait(saved, frames.back(), id)) return true;
  dropEntityTask(runtime_, id);
  return false;
}

TaskId Restorer::addTask(TaskId parent, const Mark* branch, const Mark& at, bool lingering) {
  Tasks& tasks = state_.tasks;
  require(tasks.rows[parent].depth <= runtime_.options.maxDepth);
  // All the children of a task stand in one body.
  const TaskId sibling = tasks.rows[parent].firstChild;
  require(!sibling || tasks.rows[sibling].function == at.function);
  // A body that runs has begun, even if the save didn't count it.
  if (const auto slot = visitSlots_.find(at.function); slot != visitSlots_.end() && state_.globals[slot->second] == 0)
    state_.globals[slot->second] = 1;
  const TaskId id = addChild(runtime_, parent, branch != nullptr ? branch->ordinal : 0, at.function, at.pc + 1);
  Task& task = tasks.rows[id];
  if (branch != nullptr) task.background |= forkOf(module_, tasks.rows[parent])->branches[task.branch].background;
  if (tasks.rows[parent].wait == Wait::Branches && !lingering) ++tasks.rows[parent].pending;
  if (at.kind != Mark::Kind::Fork && at.kind != Mark::Kind::Run) return id;
  task.wait = lingering ? Wait::Lingering : Wait::Branches;
  task.order = tasks.nextOrder++;
  const Fork* own = forkOf(module_, task);
  tasks.cutscenes += !lingering && own != nullptr && own->kind == Fork::Kind::Cutscene;
  return id;
}

bool Restorer::restoreTask(u32 index, std::vector<TaskId>& made, std::vector<Placed>& places) {
  const SavedTask& saved = saved_.tasks[index];
  const std::optional<Placed> placed = place(saved.frames[0]);
  if (!placed) return false;
  const Placed& above = places[saved.parent];
  const Outline& outline = *mapping_.routines[saved.frames[0].routine].outline;
  const bool inFork = above.mark != nullptr && above.mark->kind == Mark::Kind::Fork;
  // Innermost first: the place, then any call or Cutscene that has come between it and its parent, each with its
  // branch.
  std::vector<std::pair<const Mark*, const Mark*>> chain;
  for (const Mark* at = placed->mark; at != nullptr;) {
    const Mark* branch = at;
    for (; branch != nullptr && branch->kind != Mark::Kind::Branch;
         branch = branch->parent == kNone ? nullptr : &outline[branch->parent]) {
      // A `Once` that code waits in has been used, even if it has only now been put around it.
      if (branch->counts && !branch->isCycle()) state_.globals[module_.globals[branch->counter].slot] = 1;
    }
    const bool called = at->via != kNone && (branch == nullptr || branch->via != at->via);
    chain.emplace_back(at, called ? nullptr : branch);
    const Mark* fork = branch != nullptr ? &outline[branch->parent] : nullptr;
    require(called || (fork == nullptr ? !inFork : fork == above.mark || fork->what == "Cutscene"));
    at = called ? &outline[at->via] : fork == above.mark ? nullptr : fork;
  }
  require(module_.functions[placed->routine()].kind == Function::Kind::Script);
  require(above.mark == nullptr || inFork || above.mark->kind == Mark::Kind::Run);
  if (above.mark != nullptr && !inFork) {
    const SavedFrame& caller = saved_.tasks[saved.parent].frames[0];
    if (!hasJumped(caller, saved.frames[0]) && !leadsTo(caller, above, *placed)) return false;
  }
  TaskId id = made[saved.parent];
  for (auto link = chain.rbegin(); link != chain.rend(); ++link)
    id = addTask(id, link->second, *link->first, saved.lingering);
  restoreLocals(saved, *placed, id);
  made[index] = id;
  places[index] = *placed;
  const bool forks = waitAt(*placed->instruction) == Wait::Branches;
  require(forks || !saved.lingering);
  state_.tasks.rows[id].failed = forks && saved.failed && !saved.lingering;
  return forks || restoreWait(saved, *placed, id);
}

void Restorer::restoreRuns() {
  // The indexes and the counts grow as each task is added and made to wait.
  auto& [rows, unused, runs, waiters, askers, requests, choices, timers, nextOrder, foreground, cutscenes] =
      state_.tasks;
  std::vector<TaskId> made(saved_.tasks.size());
  std::vector<Placed> places(saved_.tasks.size());
  std::set<ScriptId> broken;
  for (u32 index = 0; index < saved_.tasks.size(); ++index) {
    const SavedTask& saved = saved_.tasks[index];
    if (saved.parent != kNone) {
      if (made[saved.parent] && !restoreTask(index, made, places)) broken.insert(rows[made[saved.parent]].script);
      continue;
    }
    if (saved.script == kNone) {
      restoreFloorWalk(saved);
      continue;
    }
    const ScriptId script(reach(mapping_.scripts[saved.script]));
    if (!script) continue;
    require(!runs[script]);
    const Nouns nouns{asId<ThingId>(scalar(kThing, saved.nouns[0])), asId<ThingId>(scalar(kThing, saved.nouns[1]))};
    cancelTree(runtime_, startRun(runtime_, script, nouns, saved.background));  // Only the root is wanted.
    made[index] = runs[script];
  }
  for (const TaskId id : made) {
    if (!id || broken.contains(rows[id].script)) continue;
    const Task& task = rows[id];
    require(task.wait == Wait::Branches ? task.pending > 0 : task.wait != Wait::Lingering || task.firstChild);
  }
  std::ranges::stable_sort(choices_, {}, &std::pair<u32, TaskId>::first);
  for (const auto& [order, id] : choices_) choices.push_back(id);
  restoreTimers();
  for (const ScriptId script : broken) cancelTree(runtime_, runs[script]);
}

void Restorer::restoreTimers() {
  for (const SavedTimer& timer : saved_.timers) {
    const ScriptTarget& script = mapping_.scripts[timer.script];
    const u32 trigger = reach(script.timers[timer.trigger]);
    if (trigger != kNone)
      timers_.push_back({timer.order, std::max(timer.due, state_.now), {}, {ScriptId(script.index), trigger}});
  }
  // A new trigger counts from the game's start, as if it had always been there. So does a spent one that now repeats.
  std::set<std::pair<u32, u32>> known;
  for (const PendingTimer& timer : timers_) {
    if (!timer.task) known.emplace(timer.trigger.script.index, timer.trigger.trigger);
  }
  for (const ScriptTarget& script : mapping_.scripts) {
    for (const Target& timer : script.timers) {
      if (timer && !module_.scripts[ScriptId(script.index)].triggers[timer.index].repeats)
        known.emplace(script.index, timer.index);
    }
  }
  for (const ScriptId script : module_.scripts.ids()) {
    const std::vector<Trigger>& triggers = module_.scripts[script].triggers;
    for (u32 at = 0; at < triggers.size(); ++at) {
      const Micros period = triggers[at].period;
      if (triggers[at].kind != Trigger::Kind::Timer || period <= 0 || known.contains({script.index, at})) continue;
      if (triggers[at].repeats || period > state_.now)
        timers_.push_back({kNone, later(state_.now - state_.now % period, period), {}, {script, at}});
    }
  }
  std::ranges::stable_sort(timers_, {}, &PendingTimer::order);
  for (const PendingTimer& timer : timers_) {
    if (timer.task) {
      setTimer(runtime_, timer.task, timer.due);
    } else {
      state_.tasks.timers.add(whole<Timer>(timer.due, state_.tasks.nextOrder++, TaskId(), timer.trigger.script,
                                           timer.trigger.trigger, kNone));
    }
  }
}

}  // namespace fabula::save
