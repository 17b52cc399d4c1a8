#include "vm/explore/lanes.hpp"

#include <algorithm>

#include "vm/events/scripts.hpp"
#include "vm/events/triggers.hpp"
#include "vm/events/waits.hpp"
#include "vm/explore/buttons.hpp"
#include "vm/heap/dictionary.hpp"

namespace fabula::explore {
namespace {

/// What these functions call and run, without what their events start.
std::vector<FunctionId> ownCode(const Summary& summary, std::vector<FunctionId> all) {
  std::set<FunctionId> seen(all.begin(), all.end());
  for (std::size_t next = 0; next < all.size(); ++next) {
    for (const NodeId id : instructionsOf(summary, all[next])) {
      if (summary.flow().instruction(id)->op == Op::Builtin) continue;
      for (const FunctionId callee : summary[id].callees) {
        if (seen.insert(callee).second) all.push_back(callee);
      }
    }
  }
  return all;
}

Slot copyValue(Heap& heap, const Heap& from, const Types& types, TypeId id, Slot slot) {
  const Type& type = types[id];
  if (type.kind == TypeKind::String) return heap.makeString(from.text(slot));
  if (!type.isCollection() || slot == 0) return slot;
  if (type.kind == TypeKind::Dictionary) {
    const dictionary::Shape shape(types, TypeId(type.of));
    const Slot entries = dictionary::makeUnindexed(heap, shape, dictionary::length(from, slot));
    u64 filled = 0;
    dictionary::forEachEntry(from, slot, shape, [&](u32 position) {
      for (u32 at = dictionary::Shape::kKeySlot; at < shape.stride; ++at) {
        const Slot item = copyValue(heap, from, types, types[shape.entry].slots[at],
                                    dictionary::entryAt(from, slot, shape, position)[at]);
        heap.slots(entries)[filled + at] = item;
      }
      filled += shape.stride;
    });
    dictionary::index(heap, entries, shape);
    return entries;
  }
  const std::vector<TypeId>& element = types[TypeId(type.of)].slots;
  const Slot array = heap.resize(0, TypeId(type.of), from.size(slot));
  for (std::size_t at = 0; at < from.size(slot) * element.size(); ++at) {
    const Slot item = copyValue(heap, from, types, element[at % element.size()], from.slots(slot)[at]);
    heap.slots(array)[at] = item;
  }
  return array;
}

void copyWait(Runtime& runtime, TaskId id, const State& from, const Task& original) {
  Task& task = runtime.state.tasks.rows[id];
  task.wait = original.wait;
  task.background = original.background;
  task.done = original.done;
  task.pending = original.pending;
  task.winner = original.winner;
  task.failed = original.failed;
  task.order = original.order;
  task.thing = original.thing;
  task.path = original.path;
  task.aim = original.aim;
  task.began = runtime.state.now;
  task.walker = original.walker;
  if (original.timed) setTimer(runtime, id, later(runtime.state.now, original.due - from.now));
  if (task.wait == Wait::Event) awaitEvent(runtime, id, original.event);
  if (task.wait == Wait::Walk) runtime.state.stage.things[task.thing].walk = id;
  if (task.wait != Wait::EntityWalk) return;
  EntityWalk& walk = runtime.state.entities.walks[task.walker] = from.entities.walks.at(task.walker);
  walk.task = id;
}

void copyLocals(Runtime& runtime, BodyLocals& to, const State& from, const BodyLocals& original) {
  for (std::size_t at = 0; at < std::min(to.slots.size(), original.slots.size()); ++at) {
    const TypeId type = runtime.program.globalSlots[runtime.program.functions[to.body].localSlots[at]];
    to.slots[at] = copyValue(runtime.state.heap, from.heap, runtime.module.types, type, original.slots[at]);
  }
}

void copyRun(Runtime& runtime, const State& from, ScriptId script) {
  const Task& root = from.tasks.rows[from.tasks.runs[script]];
  freeTask(runtime, startRun(runtime, script, root.nouns, root.background));
  const TaskId top = runtime.state.tasks.runs[script];
  runtime.state.tasks.rows[top].firstChild = runtime.state.tasks.rows[top].lastChild = {};
  for (std::vector<std::pair<const Task*, TaskId>> open{{&root, top}}; !open.empty();) {
    const auto [original, parent] = open.back();
    open.pop_back();
    for (TaskId child = original->firstChild; child; child = from.tasks.rows[child].next) {
      const Task& task = from.tasks.rows[child];
      open.emplace_back(&task, addChild(runtime, parent, task.branch, task.function, task.pc));
      copyWait(runtime, open.back().second, from, task);
    }
    copyLocals(runtime, runtime.state.tasks.rows[parent].locals, from, original->locals);
  }
}

void copyEntity(Runtime& runtime, const State& from, ClassId type) {
  Entities& entities = runtime.state.entities;
  const u32 row = entities.classes[type].first;
  Entity& entity = entities.rows[row];
  const Entity& original = from.entities.rows[row];
  if (entity.task) dropEntityTask(runtime, entity.task);
  entity.state = original.state;
  entity.previousState = original.previousState;
  entity.phase = original.phase;
  from.entities.awake.contains(original.rank) ? entities.awake.insert(entity.rank) : entities.awake.erase(entity.rank);
  if (!original.task) return;
  const Task& waiting = from.tasks.rows[original.task];
  entity.task = newTask(runtime);
  Task& task = runtime.state.tasks.rows[entity.task];
  task.entity = waiting.entity;
  task.function = waiting.function;
  task.pc = waiting.pc;
  task.frames = waiting.frames;
  task.slots = waiting.slots;
  runtime.state.heap.arena().charge(framesBytes(task));
  for (const Frame& frame : task.frames) {
    for (const u32 reg : runtime.program.functions[frame.function].counted) {
      Slot& slot = task.slots[frame.base + reg];
      slot = copyValue(runtime.state.heap, from.heap, runtime.module.types,
                       runtime.function(frame.function).registers[reg], slot);
    }
  }
  copyWait(runtime, entity.task, from, waiting);
}

}  // namespace

bool isPermanent(const Summary& summary, ClassId type) {
  const Module& module = summary.module();
  if (module.classes[type].kind != Class::Kind::Single || module.classes[type].native ||
      summary.foreign().destroyed.contains(type))
    return false;
  for (const Function& function : module.functions) {
    for (const Instruction& in : function.code) {
      if ((in.op == Op::Spawn || in.op == Op::Create) && ClassId(in.b) == type) return false;
      if (in.op != Op::Destroy) continue;
      const ClassId destroyed(module.types[function.registers[in.a]].of);
      if (!destroyed || expands(module, type, destroyed)) return false;
    }
  }
  return true;
}

Lanes::Lanes(const Slice& slice, const InvisibleCode& invisible, Scope scope)
    : summary_(slice.summary()),
      program_(slice.program()),
      byScript_(program_.module.scripts.size(), kNone),
      byClass_(program_.module.classes.size(), kNone),
      byWalker_(program_.module.things.size(), kNone) {
  const Module& module = program_.module;
  if (scope == Scope::Nothing) return;
  for (const ScriptId id : module.scripts.ids()) {
    if (!module.scripts[id].triggers.empty() && !invisible.has(id))
      consider(slice, {.script = id}, {module.scripts[id].body});
  }
  for (const ClassId id : module.classes.ids()) {
    if (scope != Scope::ScriptsAndEntities || module.classes[id].states.empty() || !isPermanent(summary_, id)) continue;
    std::vector<FunctionId> roots;
    for (const ClassState& state : module.classes[id].states) {
      for (const FunctionId function : {state.init, state.loop}) {
        if (function) roots.push_back(function);
      }
    }
    consider(slice, {.type = id}, roots);
  }
}

void Lanes::consider(const Slice& slice, Lane lane, const std::vector<FunctionId>& roots) {
  const Module& module = program_.module;
  const std::vector<FunctionId> code = ownCode(summary_, roots);
  const auto isTimer = [](const Trigger& trigger) { return trigger.kind == Trigger::Kind::Timer; };
  bool lingers = lane.type || std::ranges::any_of(module.scripts[lane.script].triggers, isTimer);
  std::set<ThingId> walkers;
  for (const FunctionId id : code) {
    const Function& function = module.functions[id];
    const auto isReference = [&](TypeId type) { return module.types[type].kind == TypeKind::Reference; };
    if (lane.type && function.latent && (function.native || std::ranges::any_of(function.registers, isReference)))
      return;
    for (const Fork& fork : function.forks) lingers |= std::ranges::any_of(fork.branches, &Fork::Branch::background);
    for (const NodeId node : instructionsOf(summary_, id)) {
      if (summary_.isCallOf(node, Builtin::GetPlayerInput)) return;
      lingers |= summary_.isCallOf(node, Builtin::WaitEvent);
      const Op op = summary_.flow().instruction(node)->op;
      lane.idle &= !slice.matters(node) || op == Op::Fork || op == Op::Loop;
      if (isWalk(summary_, node) && (lane.type || !summary_[node].movesPlayer)) walkers.insert(summary_[node].moves);
    }
  }
  // A thing has one walk, so two lanes' values must not both be able to hold it.
  const auto isShared = [&](ThingId thing) { return !thing || summary_.mayPlay(thing) || walking(thing) != kNone; };
  if (!lingers || std::ranges::any_of(walkers, isShared)) return;
  for (const ThingId thing : walkers) byWalker_[thing] = size();
  (lane.type ? byClass_[lane.type] : byScript_[lane.script]) = size();
  lanes_.push_back(lane);
  code_.push_back(code);
}

bool Lanes::holds(const State& state, ScriptId script) const {
  if (of(script) == kNone || !state.tasks.runs[script]) return false;
  for (std::vector<TaskId> open{state.tasks.runs[script]}; !open.empty();) {
    const Task& task = state.tasks.rows[open.back()];
    open.pop_back();
    const Fork* fork = task.wait == Wait::Branches ? forkOf(program_.module, task) : nullptr;
    if (task.starting || (fork != nullptr && fork->kind == Fork::Kind::Cutscene)) return false;
    if (task.wait == Wait::Walk && summary_.mayPlay(task.thing)) return false;
    if (task.timed ? !task.background : !task.firstChild && task.wait != Wait::Event) return false;
    for (TaskId child = task.firstChild; child; child = state.tasks.rows[child].next) open.push_back(child);
  }
  return true;
}

template <class Test>
std::vector<u32> Lanes::withTrigger(const Test& test) const {
  std::vector<u32> found;
  for (u32 lane = 0; lane < size(); ++lane) {
    if (lanes_[lane].script && std::ranges::any_of(program_.module.scripts[lanes_[lane].script].triggers, test))
      found.push_back(lane);
  }
  return found;
}

std::vector<u32> Lanes::hearing(const Move& sentence) const {
  return withTrigger([&](const Trigger& trigger) {
    if (trigger.kind == Trigger::Kind::AnySentence) return true;
    return trigger.kind == Trigger::Kind::Sentence && trigger.verb == sentence.verb &&
           (trigger.objects.empty() || !trigger.objects[0] || trigger.objects[0] == sentence.first);
  });
}

std::vector<u32> Lanes::hearing(RoomId left, RoomId entered) const {
  return withTrigger([&](const Trigger& trigger) {
    return (trigger.kind == Trigger::Kind::Leave && trigger.room == left) ||
           (trigger.kind == Trigger::Kind::Enter && trigger.room == entered);
  });
}

std::vector<u32> Lanes::hearing(MessageId message) const {
  std::vector<u32> found;
  for (const ClassId type : program_.messages[message].listeners) found.push_back(of(type));
  return found;
}

std::vector<u32> Lanes::hearing(std::string_view event) const {
  std::vector<u32> found = withTrigger(
      [&](const Trigger& trigger) { return trigger.kind == Trigger::Kind::Event && trigger.event == event; });
  const auto add = [&](MessageId message) {
    if (message) std::ranges::copy(hearing(message), std::back_inserter(found));
  };
  if (const auto named = program_.events.find(event); named != program_.events.end()) add(named->second.message);
  if (const auto alike = program_.parameterlessMessages.find(asciiLower(event));
      alike != program_.parameterlessMessages.end())
    add(alike->second);
  const ValueFlow& flow = summary_.flow();
  for (const NodeId wait : summary_.sitesOf(Builtin::WaitEvent)) {
    for (u32 lane = 0; lane < size() && flow.text(flow[wait].inputs[0]).value_or(event) == event; ++lane) {
      if (std::ranges::count(code_[lane], flow[wait].function) != 0) found.push_back(lane);
    }
  }
  return found;
}

std::vector<u32> Lanes::hearing(const Button& button) const {
  return button.target.empty() ? hearing(button.name) : hearing(messageOf(program_.module, button));
}

void Lanes::graft(Runtime& runtime, u32 lane, const State* from) const {
  const auto [script, type, idle] = lanes_[lane];
  if (type) {
    if (from != nullptr) copyEntity(runtime, *from, type);
    return;
  }
  Tasks& tasks = runtime.state.tasks;
  if (holds(runtime.state, script)) cancelTree(runtime, tasks.runs[script]);
  for (const Timer& timer : tasks.timers.inOrder()) {
    if (!timer.task && timer.script == script) tasks.timers.remove(timer.place);
  }
  if (from == nullptr) return;
  if (holds(*from, script)) copyRun(runtime, *from, script);
  for (const Timer& timer : from->tasks.timers.inOrder()) {
    if (!timer.task && timer.script == script) armTimer(runtime, {script, timer.trigger});
  }
}

}  // namespace fabula::explore
