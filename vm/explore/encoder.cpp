#include "vm/explore/encoder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "vm/events/locals.hpp"
#include "vm/explore/menus.hpp"

namespace fabula::explore {
namespace {

constexpr u32 kMostTasksInARun = 256, kMostEntities = 256;
constexpr u64 kEntityWalk = u64{1} << 62;

/// What a clock's name starts with.
enum ClockOwner : u32 { kOfRun, kOfTrigger, kOfEntity, kOfTurn };

/// There is none if only a save changes it.
Location placeOfStore(const Summary& summary, CellId cell) {
  return summary[cell].stores.empty() ? Location() : summary.flow().location(summary[cell].stores.front());
}

}  // namespace

Encoder::Encoder(const Slice& slice, const Sequels& sequels, const InvisibleCode& invisible, const Lanes& lanes,
                 const Variables& variables, u32 mostValues, bool separateTurns)
    : slice_(slice),
      summary_(slice.summary()),
      module_(summary_.module()),
      sequels_(sequels),
      invisible_(invisible),
      lanes_(lanes),
      variables_(variables),
      mostValues_(mostValues),
      separateTurns_(separateTurns) {
  for (const Variable& global : module_.globals) {
    const CellId cell = summary_.globalAt(global.slot);
    if (slice.varies(cell) && variables.ofCell(cell) == kNone) globals_.push_back(&global);
  }
  for (const NodeId id : summary_.flow().nodes().ids()) {
    if (const GlobalId list = listOfOffer(summary_, id)) optionLists_.insert(list);
  }
  for (const FunctionId id : module_.functions.ids()) {
    const Function& function = module_.functions[id];
    const auto waits = [&](const Instruction& in) { return isWaitPoint(module_, in); };
    usesFrames_ |= function.kind == Function::Kind::StateLoop ||
                   (function.kind == Function::Kind::StateInit && std::ranges::any_of(function.code, waits));
  }
}

Shape Encoder::encode(const Runtime& runtime, bool counts) {
  // The heap is reached through the rest. Nothing that matters reads the economy, a generated map or the time, a draw
  // takes no notice of the generator, and a failure is a control of its own.
  const auto& [heap, globals, entities, tasks, stage, production, economy, generatedMaps, now, random, rolls, answers,
               work, goal, steps, started, quit, failure] = runtime.state;
  runtime_ = &runtime;
  counts_ = counts;
  timed_ = !slice_.isLoose() && !quit;
  out_ = {};
  shape_ = {.lanes = std::vector<std::string>(lanes_.size())};
  tasks_ = 0;
  taskNumbers_.assign(tasks.rows.size(), kNone);
  entityNumbers_.assign(entities.rows.size(), 0);
  gone_.clear();
  u32 living = 0;
  for (const u32 row : entities.order) {
    if (row != 0) entityNumbers_[row] = ++living;
  }
  if (counts && living > module_.classes.size() + kMostEntities) {
    const auto newest = std::ranges::max_element(entityNumbers_) - entityNumbers_.begin();
    const Class& type = module_.classes[entities.rows[newest].type];
    throw Undecided{fmt::format("more than {} entities can be spawned, the last a `{}`", kMostEntities, type.name),
                    type.location};
  }

  out_.write(quit, living);
  writeStage();
  writeProduction();
  for (const Variable* global : globals_) {
    if (isSpentLocal(*global)) continue;
    const std::size_t from = out_.bytes().size();
    writeVariable(*global, &globals[global->slot]);
    count(global, from, global->name, global->location, global->type);
  }
  writeTasks();
  writeEntities();
  out_.number(answers.size());
  for (const Value& answer : answers) out_.write(answer.integer);
  out_.number(rolls.size());
  for (const i64 roll : rolls) out_.write(roll);
  writeTimers();
  if (!work.frames.empty() && !quit) writeWork();
  shape_.bytes = out_.take();
  return std::move(shape_);
}

template <class Write>
void Encoder::inLane(u32 lane, const Write& write) {
  if (lane == kNone) return write();
  ByteWriter outer = std::exchange(out_, {});
  const u32 tasks = tasks_;
  lane_ = lane;
  write();
  shape_.lanes[lane] += std::exchange(out_, std::move(outer)).bytes();
  lane_ = kNone;
  tasks_ = tasks;
}

void Encoder::addPending(Pending pending, std::vector<u32> clock) {
  pending.lane = lane_;
  // What lingers from several turns of a loop waits in one place.
  for (clock.push_back(0);; ++clock.back()) {
    pending.clock = clockIds_.try_emplace(clock, static_cast<ClockId>(clocks_.size())).first->second;
    if (std::ranges::count(shape_.pending, pending.clock, &Pending::clock) == 0) break;
  }
  if (pending.clock == clocks_.size()) clocks_.push_back({lane_, placeOf(runtime_->state, pending)});
  if (lane_ != kNone) clocks_[pending.clock].lane = lane_;
  shape_.pending.push_back(pending);
}

Location Encoder::placeOf(const State& state, const Pending& pending) const {
  TaskId id = pending.timer.task;
  if (pending.turn) {
    const u32 rank = pending.rank != kNone ? pending.rank : state.entities.awake.from(0);
    const Entity& entity = state.entities.rows[state.entities.order[rank]];
    if (id = entity.task; !id) {
      const Class& type = module_.classes[entity.type];
      const FunctionId loop = entity.state != kNone ? type.states[entity.state].loop : FunctionId();
      return loop ? module_.functions[loop].location : type.location;
    }
  }
  if (!id) return module_.scripts[pending.timer.script].triggers[pending.timer.trigger].location;
  const Task& task = state.tasks.rows[id];
  return module_.functions[task.function].locations[task.pc - 1];
}

void Encoder::count(const void* owner, std::size_t from, std::string_view name, Location location, TypeId type) {
  if (!counts_) return;
  const std::string_view bytes = std::string_view(out_.bytes()).substr(from);
  std::unordered_set<u64>& seen = seen_[owner];
  const u64 hash = std::hash<std::string_view>()(bytes);
  if (seen.contains(hash)) return;
  if (bytes.size() > kLargestValue && !seen.empty()) throw tooLong(name, location);
  if (seen.size() >= (bytes.size() > kShortValue ? std::min(mostValues_, kMostCountedValues) : mostValues_))
    throw tooManyValues(name, type, location, static_cast<u32>(seen.size()));
  seen.insert(hash);
}

void Encoder::writeStage() {
  // No script reads an animation. At rest, a verb by itself adds nothing to what the player can say.
  const auto& [room, things, animations, verb, object, taken, reached, over, chains, player, descriptions,
               roomDescriptions] = runtime_->state.stage;
  out_.write(room, player, player && !summary_.switchesPlayer() ? things[player].room : RoomId(), over);
  for (const ConditionId id : module_.conditions.ids()) out_.write(reached[id] != 0 && !slice_.leavesOut(id));
  if (const CellId cell = summary_.cell(CellKind::Descriptions); slice_.varies(cell)) {
    const std::size_t from = out_.bytes().size();
    for (const auto& [id, set] : descriptions) out_.write(id, std::string_view(set.text));
    out_.write(ThingId());
    for (const auto& [id, set] : roomDescriptions) out_.write(id, std::string_view(set.text));
    out_.write(RoomId());
    count(&summary_[cell], from, "description", placeOfStore(summary_, cell));
  }
  out_.write(object);
  if (object || !runtime_->state.work.frames.empty()) out_.write(verb, taken);
  for (const auto& [script, trigger, heard] : chains) out_.write(script, trigger, heard);
  out_.write(ScriptId());
  if (!timed_ || !(summary_.uses(Builtin::WalkToPos) || summary_.uses(Builtin::WalkToObj) ||
                   summary_.uses(Builtin::ThingPosition)))
    return;
  for (const ThingId id : module_.things.ids()) {
    // No script reads a direction, and the rest are variables.
    const auto& [whereabouts, position, walk, hidden, holder, direction] = things[id];
    if (walk || position == module_.things[id].position) continue;
    const std::size_t from = out_.bytes().size();
    out_.write(id, position);
    count(&module_.things[id], from, module_.things[id].name + ".position", module_.things[id].location);
  }
  out_.write(ThingId());
}

void Encoder::writeProduction() {
  // No script reads an image or a sound.
  const auto& [scene, visible, positions, images, texts, overlays, loops] = runtime_->state.production;
  out_.write(scene);
  const auto writeIfTracked = [&](CellKind kind, const auto& changes, std::string_view name) {
    const CellId cell = summary_.cell(kind);
    if (!slice_.varies(cell)) return;
    const std::size_t from = out_.bytes().size();
    out_.number(changes.size());
    for (const auto& [key, value] : changes) out_.write(std::string_view(key), value);
    count(&summary_[cell], from, name, placeOfStore(summary_, cell));
  };
  writeIfTracked(CellKind::UndeclaredSprites, visible, "isVisible");
  writeIfTracked(CellKind::SpritePositions, positions, "getPosition");
  writeIfTracked(CellKind::Texts, texts, "getText");
  if (!slice_.varies(summary_.cell(CellKind::Overlays))) return;
  out_.number(overlays.size());
  for (const std::string& overlay : overlays) out_.write(std::string_view(overlay));
}

void Encoder::writeTasks() {
  // The indexes and counts follow from the tasks, and the search's hosts take no request.
  const auto& [rows, unused, runs, waiters, askers, requests, choices, timers, nextOrder, foreground, cutscenes] =
      runtime_->state.tasks;
  for (const ScriptId script : module_.scripts.ids()) {
    if (!runs[script] || invisible_.has(script)) continue;
    inLane(lanes_.holds(runtime_->state, script) ? lanes_.of(script) : kNone,
           [this, root = runs[script]] { writeRun(root); });
  }
  out_.write(ScriptId());
  out_.number(choices.size());
  for (const TaskId choice : choices) out_.write(taskNumbers_[choice.index]);
}

void Encoder::writeRun(TaskId root) {
  const Tasks& tasks = runtime_->state.tasks;
  const ScriptId script = tasks.rows[root].script;
  out_.write(script, sequels_.usesNouns(runtime_->state, root) ? tasks.rows[root].nouns : Nouns());
  const u32 first = tasks_;
  // A task's clock goes by the later branches that it is in, so that code which runs in a row has one.
  for (std::vector<std::pair<TaskId, std::vector<u32>>> open{{root, {kOfRun, script.index}}}; !open.empty();) {
    auto [id, clock] = std::move(open.back());
    open.pop_back();
    const Task& task = tasks.rows[id];
    if (task.branch != 0) clock.insert(clock.end(), {task.depth, task.branch});
    const std::size_t siblings = open.size();
    for (TaskId child = task.lastChild; child && !invisible_.hasBranchesOf(task); child = tasks.rows[child].previous)
      open.emplace_back(child, clock);
    out_.number(open.size() - siblings);
    writeTask(id, std::move(clock));
  }
  if (counts_ && tasks_ - first > kMostTasksInARun) {
    throw Undecided{fmt::format("more than {} branches of the script `{}` can wait at once", kMostTasksInARun,
                                module_.scripts[script].name),
                    module_.scripts[script].location};
  }
}

void Encoder::writeTask(TaskId id, std::vector<u32> clock) {
  const State& state = runtime_->state;
  // Its place in a run or an entity is written by those, and its deadline with the timers. The last three are a host's.
  const auto& [wait, background, done, timed, timer, entity, frames, slots, generation, function, pc, due, order,
               script, nouns, parent, firstChild, lastChild, previous, next, branch, depth, pending, winner, failed,
               starting, began, event, previousWaiter, nextWaiter, thing, path, aim, walker, options, request, native,
               arguments, outcome, locals, chosen] = state.tasks.rows[id];
  taskNumbers_[id.index] = tasks_++;
  out_.write(wait, done, function, pc, branch, background, chosen);
  if (locals.body) writeLocals(id);
  if (timed) addPending({.order = order, .timer = {due, order, id}, .foreground = !background}, std::move(clock));
  if (entity != 0) writeFrames(frames, slots.data(), false);
  for (const Option& option : options) {
    if (slice_.asideAt(function, option.pc) != nullptr) continue;
    shape_.options +=
        fmt::format("{}{}{},", taskNumbers_[id.index], option.text == Menus::kUntested ? '?' : ':', option.pc);
  }
  switch (wait) {
    case Wait::Branches: return out_.write(pending, winner, failed, starting);
    case Wait::Event: return out_.write(std::string_view(event));
    case Wait::Native: return out_.write(native);
    case Wait::Walk:
      out_.write(thing);
      if (timed_) out_.write(path, aim, state.now - began);
      return;
    case Wait::EntityWalk: {
      const auto& [task, from, to, last, since, speed] = state.entities.walks.at(walker);
      writeHandle(walker);
      // One that has no speed stays as it is, however long it has tried.
      if (timed_) out_.write(from, to, last, speed, speed > 0 ? state.now - since : 0);
      return addPending({.order = kEntityWalk | u64{generation} << 24 | id.index, .timer = {.task = id}},
                        {kOfEntity, entityNumbers_[static_cast<u32>(entity)]});
    }
    default: return;
  }
}

void Encoder::writeVariable(const Variable& global, const Slot* slots) {
  if (global.type != kInt && global.type != kReal) return writeSlots(module_.types[global.type].slots, slots);
  out_.number(variables_.clampedLocal(summary_.globalAt(global.slot), *slots));
}

/// Those of the body that runs are in their globals instead.
void Encoder::writeLocals(TaskId keeper) {
  const BodyLocals& locals = runtime_->state.tasks.rows[keeper].locals;
  out_.write(locals.body);
  const Slot* slots = locals.slots.data();
  for (const ScriptLocal& local : module_.functions[locals.body].scriptLocals) {
    const Variable& variable = module_.globals[local.variable];
    const std::vector<TypeId>& types = module_.types[variable.type].slots;
    if (slice_.varies(summary_.globalAt(variable.slot)) && !sequels_.isSpent(runtime_->state, keeper, local)) {
      // It goes with the options, of which a real game may have fewer.
      const bool lists = optionLists_.contains(local.variable) && lane_ == kNone;
      ByteWriter outer = lists ? std::exchange(out_, {}) : ByteWriter();
      const std::size_t from = out_.bytes().size();
      writeVariable(variable, slots);
      if (!lists) count(&variable, from, variable.name, variable.location, variable.type);
      if (lists) shape_.options += std::exchange(out_, std::move(outer)).bytes();
    }
    slots += types.size();
  }
}

bool Encoder::isSpentLocal(const Variable& global) const {
  const State& state = runtime_->state;
  for (const Activation& activation : state.work.activations) {
    if (activation.kind != Activation::Kind::Script) continue;
    const TaskId task(activation.detail);
    for (const ScriptLocal& local : module_.functions[state.tasks.rows[task].function].scriptLocals) {
      if (&module_.globals[local.variable] == &global) return sequels_.isSpent(state, keeperOf(*runtime_, task), local);
    }
  }
  return false;
}

void Encoder::writeEntities() {
  // A walk is written with its task, and `awake` with each entity.
  const auto& [rows, unused, order, gone, awake, classes, turn, turnEnd, walks] = runtime_->state.entities;
  for (const u32 row : order) {
    if (row != 0) writeEntity(row);
  }
  if (!runtime_->state.work.frames.empty()) out_.write(turn, turnEnd, order);
  if (!slice_.tracks(summary_.fieldAt({}, kNameSlot))) return;
  for (const ClassId id : module_.classes.ids()) {
    const std::size_t from = out_.bytes().size();
    out_.write(classes[id].spawned);
    count(&module_.classes[id], from, module_.classes[id].name + "'s Name", module_.classes[id].location);
  }
}

void Encoder::writeEntity(u32 row) {
  const State& game = runtime_->state;
  const Entity& entity = game.entities.rows[row];
  const auto& [generation, fields, classId, state, previousState, phase, task, running, rank, previous, next] = entity;
  const Class& type = module_.classes[classId];
  out_.write(classId, running);
  for (const Variable& field : type.variables) {
    if (!slice_.tracks(summary_.fieldAt(classId, field.slot)) || variables_.ofField(classId, field.slot) != kNone)
      continue;
    const std::size_t from = out_.bytes().size();
    writeSlots(module_.types[field.type].slots, game.heap.arena().data() + fields + field.slot);
    count(&field, from, type.name + '.' + field.name, field.slot < kBuiltinFieldSlots ? type.location : field.location,
          field.type);
  }
  const FunctionId code = task             ? game.tasks.rows[task].frames.front().function
                          : state != kNone ? type.states[state].loop
                                           : FunctionId();
  const bool hasCode = code && !invisible_.has(code);
  const bool awake = game.entities.awake.contains(rank) && (hasCode || !slice_.isLoose());
  inLane(lanes_.holds(entity) ? lanes_.of(classId) : kNone, [&] {
    out_.write(entity.state, slice_.needsPreviousStates() ? entity.previousState : kNone, entity.phase, awake,
               hasCode && entity.task);
    if (awake && separateTurns_) {
      addPending({.turn = true, .rank = entity.rank}, {kOfTurn, entityNumbers_[row]});
    } else if (awake && std::ranges::none_of(shape_.pending, &Pending::turn)) {
      addPending({.turn = true}, {kOfTurn});
    }
    if (hasCode && entity.task) writeTask(entity.task, {kOfEntity, entityNumbers_[row]});
  });
}

void Encoder::writeTimers() {
  const State& state = runtime_->state;
  const std::vector<Timer> timers = state.tasks.timers.inOrder();
  std::vector<Timer> triggers;
  for (const Timer& timer : timers) {
    if (!timer.task && !invisible_.has(timer.script)) triggers.push_back(timer);
  }
  std::ranges::sort(triggers, {}, [](const Timer& timer) { return std::pair(timer.script, timer.trigger); });
  for (const Timer& timer : triggers) {
    inLane(lanes_.of(timer.script), [&] {
      out_.write(timer.script, timer.trigger);
      addPending({.order = timer.order, .timer = timer}, {kOfTrigger, timer.script.index, timer.trigger});
    });
  }
  out_.write(ScriptId());
  if (!timed_) return;
  for (const Timer& timer : timers) {
    out_.write(timer.due - state.now, timer.task ? taskNumbers_[timer.task.index] : kNone);
    if (!timer.task) out_.write(timer.script, timer.trigger);
  }
  if (usesFrames_) out_.write(state.now % runtime_->options.frame);
}

}  // namespace fabula::explore
