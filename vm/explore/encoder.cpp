#include "vm/explore/encoder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "vm/events/places.hpp"

namespace fabula::explore {
namespace {

constexpr u32 kMostTasksInARun = 256, kMostEntities = 256;
constexpr int kDeepestValue = 256;
constexpr std::size_t kLargestValue = 1 << 20;
constexpr u64 kEntityWalk = u64{1} << 62;

}  // namespace

Encoder::Encoder(const Slice& slice, const InvisibleCode& invisible, const Variables& variables, u32 mostValues)
    : slice_(slice),
      summary_(slice.summary()),
      module_(summary_.module()),
      invisible_(invisible),
      mostValues_(mostValues) {
  for (const Variable& global : module_.globals) {
    const CellId cell = summary_.globalAt(global.slot);
    if (slice.varies(cell) && variables.ofCell(cell) == kNone) globals_.push_back(&global);
  }
  for (const FunctionId id : module_.functions.ids()) {
    const Function& function = module_.functions[id];
    const auto waits = [&](const Instruction& in) { return isWaitPoint(module_, in); };
    usesFrames_ |= function.kind == Function::Kind::StateLoop ||
                   (function.kind == Function::Kind::StateInit && std::ranges::any_of(function.code, waits));
  }
}

Shape Encoder::encode(const Runtime& runtime, bool counts) {
  const State& state = runtime.state;
  runtime_ = &runtime;
  counts_ = counts;
  timed_ = !slice_.isLoose() && !state.quit && std::ranges::count(state.stage.reached, 1) == 0;
  out_ = {};
  shape_ = {};
  tasks_ = 0;
  taskNumbers_.assign(state.tasks.rows.size(), kNone);
  entityNumbers_.assign(state.entities.rows.size(), 0);
  u32 entities = 0;
  for (const u32 row : state.entities.order) {
    if (row != 0) entityNumbers_[row] = ++entities;
  }
  if (counts && entities > module_.classes.size() + kMostEntities) {
    const auto newest = std::ranges::max_element(entityNumbers_) - entityNumbers_.begin();
    const Class& type = module_.classes[state.entities.rows[newest].type];
    throw Undecided{fmt::format("more than {} entities can be spawned, the last a `{}`", kMostEntities, type.name),
                    type.location};
  }

  out_.write(state.quit, state.stage.reached, entities);
  writeStage();
  writeProduction();
  for (const Variable* global : globals_) {
    const std::size_t from = out_.bytes().size();
    writeSlots(module_.types[global->type].slots, &state.globals[global->slot]);
    count(global, from, global->name, global->location);
  }
  for (const ScriptId script : module_.scripts.ids()) {
    if (state.tasks.runs[script] && !invisible_.has(script)) writeRun(state.tasks.runs[script]);
  }
  out_.write(ScriptId());
  for (const u32 row : state.entities.order) {
    if (row != 0) writeEntity(state.entities.rows[row]);
  }
  if (slice_.tracks(summary_.fieldAt({}, kNameSlot))) {
    for (const ClassId id : module_.classes.ids()) {
      const std::size_t from = out_.bytes().size();
      out_.write(state.entities.classes[id].spawned);
      count(&module_.classes[id], from, module_.classes[id].name + "'s Name", module_.classes[id].location);
    }
  }
  out_.number(state.tasks.choices.size());
  for (const TaskId choice : state.tasks.choices) out_.write(taskNumbers_[choice.index]);
  out_.number(state.answers.size());
  for (const Value& answer : state.answers) out_.write(answer.integer);
  writeTimers();
  shape_.bytes = out_.take();
  return std::move(shape_);
}

void Encoder::count(const void* owner, std::size_t from, std::string_view name, Location location) {
  if (!counts_) return;
  const std::string_view bytes = std::string_view(out_.bytes()).substr(from);
  std::unordered_set<u64>& seen = seen_[owner];
  const u64 hash = std::hash<std::string_view>()(bytes);
  if (seen.contains(hash)) return;
  constexpr std::size_t kSmallValue = 32;
  if (seen.size() >= (bytes.size() > kSmallValue ? std::min(mostValues_, kMostCountedValues) : mostValues_) ||
      (bytes.size() > kLargestValue && !seen.empty())) {
    throw tooManyValues(name, location, static_cast<u32>(seen.size()));
  }
  seen.insert(hash);
}

void Encoder::writeStage() {
  const Stage& stage = runtime_->state.stage;
  out_.write(stage.room, module_.player ? stage.things[module_.player].room : RoomId());
  if (!timed_ || !(summary_.uses(Builtin::WalkToPos) || summary_.uses(Builtin::WalkToObj) ||
                   summary_.uses(Builtin::ThingPosition)))
    return;
  for (const ThingId id : module_.things.ids()) {
    const ThingState& thing = stage.things[id];
    if (thing.walk || thing.position == module_.things[id].position) continue;
    const std::size_t from = out_.bytes().size();
    out_.write(id, thing.position);
    count(&module_.things[id], from, module_.things[id].name + ".position", module_.things[id].location);
  }
  out_.write(ThingId());
}

void Encoder::writeProduction() {
  const ProductionState& production = runtime_->state.production;
  out_.write(production.scene);
  const auto writeIfTracked = [&](CellKind kind, const auto& changes, std::string_view name) {
    const CellId cell = summary_.cell(kind);
    if (!slice_.varies(cell)) return;
    const std::size_t from = out_.bytes().size();
    out_.number(changes.size());
    for (const auto& [key, value] : changes) out_.write(std::string_view(key), value);
    count(&summary_[cell], from, name, summary_.flow().location(summary_[cell].stores.front()));
  };
  writeIfTracked(CellKind::UndeclaredSprites, production.visible, "isVisible");
  writeIfTracked(CellKind::SpritePositions, production.positions, "getPosition");
  writeIfTracked(CellKind::Texts, production.texts, "getText");
}

void Encoder::writeRun(TaskId root) {
  const Tasks& tasks = runtime_->state.tasks;
  out_.write(tasks.rows[root].script, tasks.rows[root].nouns);
  const u32 first = tasks_;
  for (std::vector<TaskId> pending{root}; !pending.empty();) {
    const TaskId id = pending.back();
    pending.pop_back();
    const Task& task = tasks.rows[id];
    out_.write(task.function, task.pc, task.branch, task.background);
    writeWait(id);
    const std::size_t siblings = pending.size();
    for (TaskId child = task.lastChild; child && !invisible_.hasBranchesOf(task); child = tasks.rows[child].previous) {
      pending.push_back(child);
    }
    out_.number(pending.size() - siblings);
  }
  if (counts_ && tasks_ - first > kMostTasksInARun) {
    const Script& script = module_.scripts[tasks.rows[root].script];
    throw Undecided{
        fmt::format("more than {} branches of the script `{}` can wait at once", kMostTasksInARun, script.name),
        script.location};
  }
}

void Encoder::writeWait(TaskId id) {
  const State& state = runtime_->state;
  const Task& task = state.tasks.rows[id];
  taskNumbers_[id.index] = tasks_++;
  out_.write(task.wait, task.done);
  if (task.timed) shape_.pending.push_back({task.order, {task.due, task.order, id}});
  switch (task.wait) {
    case Wait::Branches: return out_.write(task.pending, task.winner, task.failed);
    case Wait::Event: return out_.write(std::string_view(task.event));
    case Wait::Native: return out_.write(task.native);
    case Wait::Choice:
      out_.number(task.options.size());
      for (const Option& option : task.options) out_.write(option.pc);
      return;
    case Wait::Walk:
      out_.write(task.thing);
      if (timed_) out_.write(task.path, state.now - task.began);
      return;
    case Wait::EntityWalk: {
      const EntityWalk& walk = state.entities.walks.at(task.walker);
      writeHandle(task.walker);
      // One that has no speed stays as it is, however long it has tried.
      if (timed_) out_.write(walk.from, walk.to, walk.last, walk.speed, walk.speed > 0 ? state.now - walk.began : 0);
      if (slice_.isLoose())
        shape_.pending.push_back({kEntityWalk | u64{task.generation} << 24 | id.index, {.task = id}});
      return;
    }
    default: return;
  }
}

void Encoder::writeEntity(const Entity& entity) {
  const State& state = runtime_->state;
  const Class& type = module_.classes[entity.type];
  out_.write(entity.type, entity.state, summary_.uses(Op::GoBack) ? entity.previousState : kNone, entity.phase);
  const Slot* fields = state.heap.arena().data() + entity.fields;
  for (const Variable& field : type.variables) {
    if (!slice_.tracks(summary_.fieldAt(entity.type, field.slot))) continue;
    const std::size_t from = out_.bytes().size();
    writeSlots(module_.types[field.type].slots, fields + field.slot);
    count(&field, from, type.name + '.' + field.name, field.slot < kBuiltinFieldSlots ? type.location : field.location);
  }
  const Task* task = entity.task ? &state.tasks.rows[entity.task] : nullptr;
  const FunctionId code = task != nullptr         ? task->frames.front().function
                          : entity.state != kNone ? type.states[entity.state].loop
                                                  : FunctionId();
  const bool hasCode = code && !invisible_.has(code);
  const bool awake = state.entities.awake.contains(entity.rank) && (hasCode || !slice_.isLoose());
  out_.write(awake, hasCode && task != nullptr);
  if (awake && !shape_.turn) shape_.turn = hasCode ? module_.functions[code].location : type.location;
  if (!hasCode || task == nullptr) return;
  writeWait(entity.task);
  writeFrames(*task);
}

const std::vector<u32>& Encoder::neededRegisters(const Frame& frame) {
  const auto [known, fresh] = registers_.try_emplace({frame.function, frame.pc});
  if (fresh) {
    for (const u32 reg : Liveness(module_, module_.functions[frame.function]).across(frame.pc - 1)) {
      const NodeId value = summary_.flow().valueIn(frame.function, frame.pc - 1, reg);
      if (value && slice_.needs(value)) known->second.push_back(reg);
    }
    // `self` also says whose code a `goto` ends, and who sends a message.
    if (module_.functions[frame.function].owner) known->second.push_back(0);
  }
  return known->second;
}

void Encoder::writeFrames(const Task& task) {
  out_.number(task.frames.size());
  for (const Frame& frame : task.frames) {
    const Function& function = module_.functions[frame.function];
    out_.write(frame.function, frame.pc);
    for (const u32 reg : neededRegisters(frame)) {
      const std::size_t from = out_.bytes().size();
      writeSlots({&function.registers[reg], 1}, &task.slots[frame.base + reg]);
      const auto local = std::ranges::find_if(function.locals, [&](const Local& one) {
        return one.first == reg && one.begin < frame.pc && frame.pc <= one.end;
      });
      count(&function.registers[reg], from, local != function.locals.end() ? local->name : function.name,
            function.locations[frame.pc - 1]);
    }
  }
}

void Encoder::writeHandle(Slot handle) {
  const auto row = static_cast<u32>(handle);
  out_.number(runtime_->state.entities.rows[row].generation == handle >> 32 ? entityNumbers_[row] : 0);
}

void Encoder::writeSlots(std::span<const TypeId> types, const Slot* slots, int depth) {
  const Heap& heap = runtime_->state.heap;
  if (depth > kDeepestValue || out_.bytes().size() > 16 * kLargestValue)
    throw Undecided{"an array that can matter grows too large", {}};
  for (const TypeId id : types) {
    const Type& type = module_.types[id];
    const Slot slot = *slots++;
    if (type.kind == TypeKind::String) {
      out_.write(heap.text(slot));
    } else if (type.kind == TypeKind::Entity) {
      writeHandle(slot);
    } else if (type.kind == TypeKind::Array) {
      const std::vector<TypeId>& element = module_.types[TypeId(type.of)].slots;
      out_.number(heap.size(slot));
      for (u32 at = 0; at < heap.size(slot); ++at)
        writeSlots(element, heap.slots(slot) + at * element.size(), depth + 1);
    } else if (type.kind == TypeKind::Reference) {
      out_.number(heap.size(slot));
      for (u32 at = 0; at < heap.size(slot); ++at) {
        const bool ofEntity = heap.slots(slot)[ReferenceLayout::kRoot] == static_cast<Slot>(Place::Root::Field);
        ofEntity&& at == ReferenceLayout::kBase ? writeHandle(heap.slots(slot)[at]) : out_.number(heap.slots(slot)[at]);
      }
    } else {
      out_.number(slot);
    }
  }
}

void Encoder::writeTimers() {
  const State& state = runtime_->state;
  const std::vector<Timer> timers = state.tasks.timers.inOrder();
  std::vector<Timer> triggers;
  for (const Timer& timer : timers) {
    if (!timer.task && !invisible_.has(timer.script)) triggers.push_back(timer);
  }
  std::ranges::sort(triggers, {}, [](const Timer& timer) { return std::pair(timer.script, timer.trigger); });
  out_.number(triggers.size());
  for (const Timer& timer : triggers) {
    out_.write(timer.script, timer.trigger);
    shape_.pending.push_back({timer.order, timer});
  }
  if (!timed_) return;
  for (const Timer& timer : timers) {
    out_.write(timer.due - state.now, timer.task ? taskNumbers_[timer.task.index] : kNone);
    if (!timer.task) out_.write(timer.script, timer.trigger);
  }
  if (usesFrames_) out_.write(state.now % runtime_->options.frame);
}

}  // namespace fabula::explore
