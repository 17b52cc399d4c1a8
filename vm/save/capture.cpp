#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <unordered_map>

#include "vm/events/entities.hpp"
#include "vm/events/lines.hpp"
#include "vm/events/locals.hpp"
#include "vm/events/places.hpp"
#include "vm/heap/dictionary.hpp"
#include "vm/save/snapshot.hpp"

namespace fabula::save {
namespace {

/// Takes each struct of the state apart whole, as Restorer does, so that a new member doesn't compile until both have
/// said what becomes of it.
class Capturer {
 public:
  explicit Capturer(const Runtime& runtime)
      : runtime_(runtime),
        module_(runtime.module),
        program_(runtime.program),
        state_(runtime.state),
        heap_(state_.heap),
        outliner_(module_) {}

  Snapshot run(Schema schema) {
    // The heap is saved as values reach it. What follows `answers` is spent at rest, or is the machine's own.
    const auto& [heap, globals, entities, tasks, stage, production, economy, maps, now, random, rolls, answers, work,
                 goal, steps, started, quit, failure] = state_;
    out_.schema = std::move(schema);
    for (const Routine& known : out_.schema.routines) {
      const ClassId entityClass = known.state != kNone ? ClassId(known.owner) : ClassId();
      routines_.try_emplace({known.function, entityClass}, routines_.size());
    }
    out_.now = now;
    out_.random = random;
    out_.rolls.assign(rolls.begin(), rolls.end());
    for (const Value& answer : answers) out_.answers.push_back(portable(answer));
    number();
    saveGlobals(globals);
    save(entities);
    save(tasks);
    save(stage);
    save(production);
    save(economy);
    for (const ScriptId script : work.outside.failedScripts) out_.failedScripts.push_back(script.index);
    for (const auto& [name, map] : maps) out_.maps.push_back(*map);
    return std::move(out_);
  }

 private:
  /// Without the handles that names carry as hints, which differ between equal games.
  static Value portable(Value value) {
    if (value.kind == Value::Kind::Name) value.integer = 0;
    for (Value& item : value.items) item = portable(std::move(item));
    return value;
  }

  void number() {
    entityNumbers_.resize(state_.entities.rows.size());
    u32 count = 0;
    for (const u32 row : state_.entities.order) entityNumbers_[row] = row == 0 ? 0 : ++count;
    u64 before = 0;
    for (const EntityTable& table : state_.economy.tables)
      tableStarts_.push_back(std::exchange(before, before + table.size()));
    for (const Timer& timer : state_.tasks.timers.inOrder()) timerOrders_.push_back(timer.order);
    std::ranges::sort(timerOrders_);
    for (const ScriptId id : module_.scripts.ids()) scriptOf_[module_.scripts[id].body] = id;
    globalIds_ = savedGlobals(module_);
  }

  u32 timerRank(u64 order) const {
    return static_cast<u32>(std::ranges::lower_bound(timerOrders_, order) - timerOrders_.begin());
  }
  u64 entityNumber(Slot handle) const {
    return findEntity(state_, handle) != nullptr ? entityNumbers_[static_cast<u32>(handle)] : 0;
  }

  u64 goneNumber(std::map<Slot, u64>& gone, Slot handle, u64 living) const {
    return handle == 0 || !keysEntities_ ? 0 : living + gone.try_emplace(handle, gone.size() + 1).first->second;
  }

  u64 routineName(Slot routine) {
    if (routine == 0) return 0;
    u64& known = routineNames_[routine];
    if (known == 0) known = add({kString, heldName(module_, asId<FunctionId>(routine))});
    return known;
  }

  u64 slot(TypeId scalar, Slot value) {
    switch (module_.types[scalar].kind) {
      case TypeKind::String:
      case TypeKind::Dictionary:
      case TypeKind::Array: return object(scalar, value);
      // Processors differ in the sign that they give a NaN, which nothing observes.
      case TypeKind::Real:
        return std::isnan(asReal(value)) ? realSlot(std::numeric_limits<double>::quiet_NaN()) : value;
      case TypeKind::Routine: return routineName(value);
      case TypeKind::Entity:
        return findEntity(state_, value) != nullptr
                   ? entityNumber(value)
                   : goneNumber(gone_, value, state_.entities.order.size() - state_.entities.gone);
      case TypeKind::ReaEntity: {
        const HandleEntry* entry = state_.economy.find(value);
        return entry == nullptr
                   ? goneNumber(goneUnits_, value, tableStarts_.back() + state_.economy.tables.back().size())
                   : tableStarts_[entry->type.index] + entry->row + 1;
      }
      default: return value;
    }
  }

  void append(Slots& out, TypeId type, const Slot* values) {
    for (const TypeId scalar : module_.types[type].slots) out.push_back(slot(scalar, *values++));
  }

  u64 add(Object made) {
    out_.objects.push_back(std::move(made));
    return out_.objects.size();
  }

  static u64 keyOf(TypeId type, Slot value) { return u64{type.index} << 32 | value; }

  /// Equal texts are saved once whether or not they were shared, which depends on how the code was optimised.
  u64 text(Slot value) {
    if (value == 0) return 0;
    u64& known = objects_[keyOf(kString, value)];
    if (known != 0) return known;
    u64& same = texts_[heap_.text(value)];
    if (same == 0) same = add({kString, std::string(heap_.text(value))});
    return known = same;
  }

  // With a stack of its own: records may hold arrays of themselves to any depth.
  u64 object(TypeId type, Slot value) {
    if (module_.types[type].kind == TypeKind::String) return text(value);
    if (value == 0) return 0;
    if (const auto known = objects_.find(keyOf(type, value)); known != objects_.end()) return known->second;
    struct Open {
      Slot array;
      Object made;
      u64 next = 0;
    };
    std::vector<Open> open{{value, {type}}};
    while (true) {
      auto& [array, made, next] = open.back();
      const Type& element = module_.types[TypeId(module_.types[made.type].of)];
      const std::vector<TypeId>& layout = element.slots;
      if (next == u64{heap_.size(array)} * layout.size()) {
        const u64 key = keyOf(made.type, array);
        objects_[key] = add(std::move(made));
        open.pop_back();
        if (open.empty()) return objects_[key];
        continue;
      }
      const TypeId scalar = layout[next % layout.size()];
      const Slot inner = heap_.slots(array)[next];
      if (next % layout.size() == 0 && element.isEntry()) {
        if (inner != 0) made.slots.push_back(0);
        next += inner != 0 ? 1 : layout.size();
      } else if (module_.types[scalar].isCollection() && inner != 0 && !objects_.contains(keyOf(scalar, inner))) {
        open.push_back({inner, {scalar}});
      } else {
        made.slots.push_back(slot(scalar, inner));
        ++next;
      }
    }
  }

  /// Adds the members that lead from a value of `type` to its slot `offset`, until the type is `wanted` or a scalar.
  TypeId descend(Slots& path, TypeId type, u64 offset, TypeId wanted) const {
    while (type != wanted && (type == kPoint || module_.types[type].kind == TypeKind::Record)) {
      if (type == kPoint) {
        path.push_back(offset);
        return kReal;
      }
      const std::vector<Member>& members = module_.types[type].members;
      u64 index = 0;
      for (; offset >= slotCount(module_.types, members[index].type); ++index)
        offset -= slotCount(module_.types, members[index].type);
      path.push_back(index);
      type = members[index].type;
    }
    return type;
  }

  /// One whose entity is gone is saved as none: using it fails all the same.
  u64 reference(TypeId type, Slot value, const std::vector<SavedFrame>& frames) {
    if (value == 0) return 0;
    using Layout = ReferenceLayout;
    const std::span<const Slot> parts(heap_.slots(value), heap_.size(value));
    const auto root = static_cast<Place::Root>(parts[Layout::kRoot]);
    auto offset = static_cast<u32>(parts[Layout::kOffset]);
    Slots path{parts[Layout::kRoot], parts[Layout::kBase], 0};
    TypeId held;
    if (root == Place::Root::Register) {
      const SavedFrame& frame = frames[parts[Layout::kBase]];
      const std::vector<Kept>& locals = out_.schema.routines[frame.routine].outline[frame.mark].locals;
      const auto local = std::ranges::find_if(
          locals, [&](const Kept& kept) { return offset - kept.first < slotCount(module_.types, kept.type); });
      if (local == locals.end()) return 0;
      path[2] = local - locals.begin();
      offset -= local->first;
      held = local->type;
    } else {
      const Entity* entity = root == Place::Root::Field ? findEntity(state_, parts[Layout::kBase]) : nullptr;
      if (root == Place::Root::Field && entity == nullptr) return 0;
      const std::vector<Variable>& variables =
          entity != nullptr ? module_.classes[entity->type].variables : module_.globals;
      const u32 index = variableAt(variables, offset);
      if (entity == nullptr && variables[index].kind != Variable::Kind::Plain) return 0;
      path[1] = entity != nullptr ? entityNumber(parts[Layout::kBase]) : 0;
      path[2] = entity != nullptr ? index : std::ranges::lower_bound(globalIds_, GlobalId(index)) - globalIds_.begin();
      offset -= variables[index].slot;
      held = variables[index].type;
    }
    u64 within = offset;
    for (u32 at = Layout::kSteps; at < parts.size(); at += 2) {
      const TypeId collection = descend(path, held, within, {});
      held = TypeId(module_.types[collection].of);
      path.push_back((parts[at + 1] & Heap::kKeyStep) != 0 ? object(collection, parts[at]) : parts[at]);
      within = parts[at + 1] & ~Heap::kKeyStep;
    }
    descend(path, held, within, TypeId(module_.types[type].of));
    return add({type, "", std::move(path)});
  }

  u32 routine(FunctionId function, ClassId entityClass = {}) {
    const bool stateCode =
        module_.functions[function].state != kNone && module_.functions[function].kind != Function::Kind::Routine;
    const auto [entry, added] =
        routines_.try_emplace({function, stateCode ? entityClass : ClassId()}, out_.schema.routines.size());
    if (added) {
      const auto script = scriptOf_.find(function);
      out_.schema.routines.push_back(
          routineOf(module_, function, script != scriptOf_.end() ? script->second : ScriptId(), entityClass));
      out_.schema.routines.back().outline = outliner_.outline(function);
    }
    return entry->second;
  }

  SavedFrame placeOf(FunctionId function, u32 pc, ClassId entityClass = {}) {
    const u32 index = routine(function, entityClass);
    const u32 mark = suspendingMarkAt(out_.schema.routines[index].outline, pc - 1);
    if (mark == kNone) throw ScriptError("some code waits at a place that can't be saved");
    return {index, mark};
  }

  void saveGlobals(const std::vector<Slot>& slots) {
    for (const Variable& global : module_.globals) {
      const Slot* values = &slots[global.slot];
      if (global.kind == Variable::Kind::Plain) append(out_.globals, global.type, values);
      if (!global.script || *values == 0) continue;
      if (global.kind == Variable::Kind::Visits) {
        out_.visits.resize(module_.scripts.size());
        if (scriptOf_.contains(global.script)) out_.visits[scriptOf_[global.script].index] = asInt(*values);
        continue;
      }
      const u32 index = routine(global.script);
      const Outline& outline = out_.schema.routines[index].outline;
      const auto mark = std::ranges::find(outline, GlobalId(&global - module_.globals.data()), &Mark::counter);
      if (mark != outline.end())
        out_.counters.push_back({index, static_cast<u32>(mark - outline.begin()), asInt(*values)});
    }
  }

  SavedTask waitOf(TaskId id) {
    // Its frames and its place in a tree are the callers' to save. The rest follows from where it waits, or is an
    // index.
    const auto& [wait, background, done, timed, timer, entity, frames, slots, generation, function, pc, due, order,
                 script, nouns, parent, firstChild, lastChild, previous, next, branch, depth, pending, winner, failed,
                 starting, began, event, previousWaiter, nextWaiter, thing, path, aim, walker, options, request, native,
                 arguments, outcome, locals, chosen] = state_.tasks.rows[id];
    SavedTask saved{
        .lingering = wait == Wait::Lingering, .done = done && wait != Wait::Answer, .event = event, .request = request};
    if (timed) saved.timer = timerRank(order);
    const bool onStage = wait == Wait::Line || wait == Wait::Walk;
    if (timed || onStage) saved.due = due;
    if (onStage) {
      saved.began = began;
      saved.thing = idSlot(thing);
      saved.path = path;
      if (!path.empty() && aim != path.back()) saved.aim = aim;
    }
    if (wait == Wait::EntityWalk) {
      const auto& [task, from, to, last, since, speed] = state_.entities.walks.at(walker);
      saved.walker = entityNumber(walker);
      saved.began = since;
      saved.path = {from, to, last, {speed, 0}};
    }
    for (const Value& each : arguments) saved.arguments.push_back(portable(each));
    if (wait == Wait::Line && arguments.size() > kSpokenText) {
      std::string& text = saved.arguments[kSpokenText].text;
      text = wordsOf(runtime_, spokenLineOf(runtime_, state_.tasks.rows[id]), program_.source).value_or(text);
    }
    for (const Value& each : outcome) saved.outcome.push_back(portable(each));
    return saved;
  }

  SavedTask stateCode(const Entity& entity) {
    const Task& task = state_.tasks.rows[entity.task];
    SavedTask saved = waitOf(entity.task);
    for (const auto& [function, pc, base, resume] : task.frames) {
      SavedFrame& place = saved.frames.emplace_back(placeOf(function, pc, entity.type));
      const Slot* registers = task.slots.data() + base;
      if (module_.functions[function].owner) place.self = entityNumber(registers[0]);
      const Mark& mark = out_.schema.routines[place.routine].outline[place.mark];
      for (const std::vector<Kept>* list : {&mark.locals, &mark.temporaries}) {
        for (const Kept& kept : *list) {
          if (module_.types[kept.type].kind == TypeKind::Reference) {
            place.slots.push_back(reference(kept.type, registers[kept.first], saved.frames));
          } else {
            append(place.slots, kept.type, registers + kept.first);
          }
        }
      }
    }
    return saved;
  }

  /// Rows, ranks and phases, and who is awake, follow from the order, the states and the tasks.
  void save(const Entities& entities) {
    const auto& [rows, unused, order, gone, awake, classes, turn, turnEnd, walks] = entities;
    for (const auto& [first, last, spawned, live] : classes) out_.spawned.push_back(spawned);
    for (const u32 row : order) {
      if (row == 0) continue;
      const auto& [generation, fields, type, state, previousState, phase, task, running, rank, previous, next] =
          rows[row];
      SavedEntity& saved = out_.entities.emplace_back(SavedEntity{type.index, state, previousState});
      saved.failed = phase == Entity::Phase::FailedInInit;
      saved.row = row;
      const Slot* field = heap_.arena().data() + fields;
      for (const TypeId scalar : program_.classes[type].slots) saved.slots.push_back(slot(scalar, *field++));
      if (task) saved.task = stateCode(rows[row]);
    }
  }

  SavedTask scriptTask(TaskId id, u32 parent) {
    const Task& task = state_.tasks.rows[id];
    if (parent == kNone) {
      return {.script = task.script.index,
              .nouns = {idSlot(task.nouns[0]), idSlot(task.nouns[1])},
              .background = task.background};
    }
    SavedTask saved = waitOf(id);
    saved.frames = {placeOf(task.function, task.pc)};
    SavedFrame& frame = saved.frames[0];
    for (const Kept& kept : out_.schema.routines[frame.routine].outline[frame.mark].locals) {
      const BodyLocals& locals = state_.tasks.rows[keeperOf(runtime_, id)].locals;
      append(frame.slots, kept.type, locals.slots.data() + kept.first);
    }
    saved.parent = parent;
    saved.failed = task.failed;
    if (task.wait != Wait::Choice) return saved;
    const std::vector<TaskId>& choices = state_.tasks.choices;
    saved.choice = static_cast<u32>(std::ranges::find(choices, id) - choices.begin());
    for (const auto& [words, pc, shown] : task.options) {
      const u32 mark = optionMarkAt(out_.schema.routines[saved.frames[0].routine].outline, pc);
      if (mark == kNone) throw ScriptError("an option is on offer that can't be saved");
      saved.options.push_back({wordsOf(runtime_, shown, program_.source).value_or(words), mark, shown.fillings});
    }
    return saved;
  }

  /// The indexes and the counts follow from the tasks.
  void save(const Tasks& tasks) {
    const auto& [rows, unused, runs, waiters, askers, requests, choices, timers, nextOrder, foreground, cutscenes] =
        tasks;
    for (const TaskId root : runs) {
      std::vector<std::pair<TaskId, u32>> open;
      if (root) open.emplace_back(root, kNone);
      while (!open.empty()) {
        const auto [id, parent] = open.back();
        open.pop_back();
        out_.tasks.push_back(scriptTask(id, parent));
        for (TaskId child = rows[id].lastChild; child; child = rows[child].previous) {
          open.emplace_back(child, out_.tasks.size() - 1);
        }
      }
    }
    for (const ThingState& thing : state_.stage.things) {
      if (thing.walk && rows[thing.walk].isFloorWalk()) out_.tasks.push_back(waitOf(thing.walk));
    }
    for (const auto& [due, order, task, script, trigger, place] : timers.inOrder()) {
      if (task) continue;
      const auto earlier = std::span(module_.scripts[script].triggers).first(trigger);
      const auto ordinal = static_cast<u32>(std::ranges::count(earlier, Trigger::Kind::Timer, &Trigger::kind));
      out_.timers.push_back({script.index, ordinal, due, timerRank(order)});
    }
  }

  void save(const Stage& stage) {
    const auto& [room, things, animations, verb, object, taken, reached, over, chains, player, descriptions,
                 roomDescriptions] = stage;
    for (const auto& [script, trigger, heard] : chains) {
      const std::vector<std::string>& events = module_.scripts[script].triggers[trigger].earlier;
      out_.chains.push_back({script.index, {events.begin(), events.begin() + heard}});
    }
    out_.room = idSlot(room);
    for (const auto& [where, position, walk, hidden, holder, direction] : things) {
      out_.things.push_back({idSlot(where), position, hidden, holder.has_value(), direction});
      if (holder && holder != player) out_.things.back().holder = idSlot(*holder);
    }
    if (runtime_.program.switchesPlayer) out_.player = idSlot(player);
    const auto described = [&](const Description& set) {
      const auto& [text, shown] = set;
      return SavedDescription{text, shown.line ? module_.wording.lines[shown.line].id : "", shown.fillings};
    };
    for (const auto& [thing, set] : descriptions) out_.things[thing.index].description = described(set);
    for (const auto& [id, set] : roomDescriptions) out_.descriptions.push_back({id.index, described(set)});
    for (const auto& [thing, animation] : animations) out_.things[thing.index].animation = animation;
    out_.verb = verb.index;
    out_.object = idSlot(object);
    out_.taken = taken;
    for (const ConditionId id : reached.ids()) {
      if (reached[id] != 0) out_.endings.push_back(id.index);
    }
    out_.over = over;
  }

  void save(const ProductionState& production) {
    using enum SavedResource::Kind;
    const auto& [scene, visible, positions, images, texts, overlays, loops] = production;
    std::vector<SavedResource>& out = out_.resources;
    const std::optional<Production>& declared = module_.production;
    // The scene is saved even where it is still the first, which a patch may change.
    if (scene) {
      out.push_back({Scene, *scene});
    } else if (declared && !declared->scenes.empty()) {
      out.push_back({Scene, declared->start.empty() ? declared->scenes[0].name : declared->start});
    }
    for (const auto& [name, shown] : visible) out.push_back({Visible, name, Value::ofBool(shown)});
    for (const auto& [name, at] : positions) out.push_back({Position, name, Value::ofPoint(at)});
    for (const auto& [name, image] : images) out.push_back({Image, name, Value::ofString(image)});
    for (const auto& [name, words] : texts) out.push_back({Text, name, Value::ofString(words)});
    for (const std::string& name : overlays) out.push_back({Overlay, name});
    for (const std::string& name : loops) out.push_back({Loop, name});
  }

  /// Handles and the index by name are made anew, and no frame is under way.
  void save(const EconomyState& economy) {
    const auto& [tables, entries, firstFree, created, byName, namesUsed, frame, sums, hasRemoved] = economy;
    out_.created = created;
    for (const ReaTypeId id : module_.reaTypes.ids()) {
      const auto& [handles, serials, names, columns, removed, firstLive] = tables[id];
      SavedTable& saved = out_.tables.emplace_back(SavedTable{.serials = serials});
      for (const Slot name : names) saved.names.push_back(text(name));
      for (const ReaField& field : module_.reaTypes[id].columns) {
        for (const TypeId scalar : module_.types[field.type].slots) {
          Slots column = columns[saved.columns.size()];
          for (u64& value : column) value = slot(scalar, value);
          saved.columns.push_back(std::move(column));
        }
      }
    }
  }

  const Runtime& runtime_;
  const Module& module_;
  const Program& program_;
  const State& state_;
  const Heap& heap_;
  Outliner outliner_;
  Snapshot out_;
  std::vector<u32> entityNumbers_;
  std::vector<u64> tableStarts_, timerOrders_;
  const bool keysEntities_ = hasEntityKeys(module_.types);
  std::map<Slot, u64> gone_, goneUnits_, routineNames_;
  std::vector<GlobalId> globalIds_;
  std::map<FunctionId, ScriptId> scriptOf_;
  std::map<std::pair<FunctionId, ClassId>, u32> routines_;
  std::unordered_map<u64, u64> objects_;
  std::unordered_map<std::string_view, u64> texts_;
};

}  // namespace

Snapshot capture(const Runtime& runtime) { return capture(runtime, schemaOf(runtime.module)); }
Snapshot capture(const Runtime& runtime, Schema earlier) { return Capturer(runtime).run(std::move(earlier)); }

}  // namespace fabula::save
