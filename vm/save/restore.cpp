#include <algorithm>

#include "vm/events/entities.hpp"
#include "vm/events/lines.hpp"
#include "vm/events/production.hpp"
#include "vm/events/scripts.hpp"
#include "vm/events/stage.hpp"
#include "vm/events/world_builtins.hpp"
#include "vm/save/restorer.hpp"

namespace fabula::save {

/// A line that is still there by its id has today's words.
static Description descriptionFrom(const Runtime& runtime, const SavedDescription& saved) {
  const auto found = runtime.program.descriptions.find(saved.line);
  if (found == runtime.program.descriptions.end()) return {saved.text};
  const ShownLine shown{found->second, saved.fillings};
  return {wordsOf(runtime, shown, runtime.program.source).value_or(saved.text), shown};
}

Restorer::Restorer(const Snapshot& saved, Runtime& runtime)
    : saved_(saved),
      runtime_(runtime),
      module_(runtime.module),
      state_(runtime.state),
      mapping_(saved.schema, runtime.module),
      membersMet_(saved.schema.types.size()),
      objects_(saved.objects.size() + 1) {}

void Restorer::meet(const std::vector<Hazard>& hazards) {
  for (const Hazard& hazard : hazards) {
    if (metMessages_.insert(hazard.message).second) met_.push_back(hazard);
  }
}

u32 Restorer::reach(const Target& target) {
  meet(target.hazards);
  return target.index;
}

void Restorer::require(bool holds) {
  if (!holds) throw FormatError(FormatError::Kind::Damaged, "the save is damaged: its parts contradict one another");
}

std::vector<Hazard> Restorer::run() {
  // Each struct is taken apart whole, as in capture.cpp. What isn't set below stays as it is before the start.
  auto& [heap, globals, entities, tasks, stage, production, economy, maps, now, random, rolls, answers, work, goal,
         steps, started, quit, failure] = state_;
  started = true;
  now = saved_.now;
  random = saved_.random;
  rolls.assign(saved_.rolls.begin(), saved_.rolls.end());
  answers.assign(saved_.answers.begin(), saved_.answers.end());
  for (const GridMap& map : saved_.maps) addGeneratedMap(state_, map);
  assignFirstValues(runtime_);
  createEntities();
  createReaEntities();
  restoreGlobals();
  restoreTables();
  restoreStage();
  restoreResources();
  for (std::size_t at = 0; at < saved_.entities.size(); ++at) {
    if (entities_[at + 1] != 0) restoreEntity(saved_.entities[at], entities_[at + 1]);
  }
  restoreRuns();
  fillArrays();
  for (const std::optional<Slot>& made : objects_) heap.release(made.value_or(0));
  restartFailedScripts();
  scheduleNew();
  heap.arena().require(0);
  return std::move(met_);
}

void Restorer::createEntities() {
  auto& [rows, unused, order, gone, awake, classes, turn, turnEnd, walks] =
      state_.entities;  // createEntity keeps the rest.
  entities_ = {0};
  for (const SavedEntity& saved : saved_.entities) {
    const ClassTarget& target = mapping_.classes[saved.type];
    meet(target.entities);
    const ClassId type(target.entities.empty() ? reach(target) : kNone);
    if (saved.row != 0) require(saved.row < rows.size() && rows[saved.row].phase == Entity::Phase::Gone);
    if (saved.row != 0 && type) unused = {saved.row};
    if (saved.row != 0 && !type) ++rows[saved.row].generation;
    entities_.push_back(type ? createEntity(runtime_, type, module_.classes[type].name) : 0);
  }
  for (u32 row = 1; row < rows.size(); ++row) {
    if (rows[row].phase == Entity::Phase::Gone && rows[row].generation != kNone) unused.push_back(row);
  }
  for (std::size_t at = 0; at < saved_.spawned.size(); ++at) {
    if (!mapping_.classes[at]) continue;
    auto& [first, last, spawned, live] = classes[ClassId(mapping_.classes[at].index)];
    spawned = saved_.spawned[at];
  }
}

void Restorer::restoreEntity(const SavedEntity& saved, Slot handle) {
  const SavedClass& before = saved_.schema.classes[saved.type];
  const ClassTarget& target = mapping_.classes[saved.type];
  const Class& type = module_.classes[ClassId(target.index)];
  std::vector<bool> kept(type.variables.size());
  const u64* from = saved.slots.data();
  for (std::size_t at = 0; at < before.variables.size(); ++at) {
    const Field& field = before.variables[at];
    // Another state's variables hold nothing: they start afresh when it is entered.
    const bool held = field.state.empty() || (saved.state != kNone && before.states[saved.state].name == field.state);
    if (const u32 index = held ? reach(target.variables[at]) : kNone; index != kNone) {
      kept[index] = true;
      const u32 first = type.variables[index].slot;
      assign(field.type, from,
             [&](u32 slot) -> Slot& { return runtime_.fieldsOf(*runtime_.find(handle))[first + slot]; });
    }
    from += slotCount(mapping_.oldTypes, field.type);
  }
  for (std::size_t at = 0; at < kept.size(); ++at) {
    const FunctionId initializer = type.variables[at].initializer;
    if (!kept[at] && initializer) fieldJobs_.push_back({Job::Kind::RunAction, initializer.index, handle});
  }

  const auto stateOf = [&](u32 index) { return index == kNone ? kNone : reach(target.states[index]); };
  // createEntity has placed it, and restoreStateCode gives it its task.
  auto& [generation, fields, ofClass, state, previousState, phase, task, running, rank, previous, next] =
      *runtime_.find(handle);
  previousState = stateOf(saved.previousState);
  state = stateOf(saved.state);
  const bool lost = saved.failed || (saved.state != kNone && state == kNone) || before.states.empty();
  require(!saved.task || saved.state != kNone);
  if (!lost && !saved.task) {
    const StateStart start = state == kNone ? StateStart() : target.idle[saved.state];
    meet(start.hazards);
    startState(start, handle);
    if (start.hazards.empty()) return finishInit(runtime_, handle);
  } else if (!lost && restoreStateCode(*saved.task, handle)) {
    return;
  }
  // Entering a state notes the one that was left as the previous one.
  stateJobs_.push_back({Job::Kind::FirstInit, std::exchange(state, previousState), handle});
  phase = Entity::Phase::Fresh;
}

void Restorer::startState(const StateStart& start, Slot handle) {
  const Entity& entity = *runtime_.find(handle);
  for (const auto& [slot, value] : start.slots) {
    const Slot old = std::exchange(runtime_.fieldsOf(entity)[slot], constant(value));
    if (state_.heap.isCounted(runtime_.program.classes[entity.type].slots[slot])) state_.heap.release(old);
  }
}

void Restorer::restoreGlobals() {
  std::vector<bool> kept(module_.globals.size());
  const u64* from = saved_.globals.data();
  for (std::size_t at = 0; at < mapping_.globals.size(); ++at) {
    const TypeId type = saved_.schema.globals[at].type;
    if (const GlobalId id(reach(mapping_.globals[at])); id) {
      kept[id.index] = true;
      assign(type, from, [&](u32 slot) -> Slot& { return state_.globals[module_.globals[id].slot + slot]; });
    }
    from += slotCount(mapping_.oldTypes, type);
  }
  for (const GlobalId id : module_.initialized) {
    if (!kept[id.index]) globalJobs_.push_back({Job::Kind::RunAction, module_.globals[id].initializer.index});
  }
  for (const SavedCounter& counter : saved_.counters) {
    const MarkTarget& target = mapping_.routines[counter.routine].marks[counter.mark];
    const GlobalId id(reach(target.counter));
    const auto count = static_cast<u64>(counter.value);
    const u64 next = count < target.steps.size() ? target.steps[count] : count;
    if (id) state_.globals[module_.globals[id].slot] = module_.globals[id].type == kInt ? next : 1;
  }
  for (const Variable& global : module_.globals) {
    if (global.kind == Variable::Kind::Visits) visitSlots_[global.script] = global.slot;
  }
  for (std::size_t at = 0; at < saved_.visits.size(); ++at) {
    const ScriptId script(mapping_.scripts[at].index);
    if (saved_.visits[at] != 0) meet(mapping_.scripts[at].visits);
    const auto slot = script ? visitSlots_.find(module_.scripts[script].body) : visitSlots_.end();
    if (slot != visitSlots_.end()) state_.globals[slot->second] = intSlot(saved_.visits[at]);
  }
}

void Restorer::restoreStage() {
  auto& [room, things, animations, verb, object, taken, reached, over, chains, player, descriptions, roomDescriptions] =
      state_.stage;
  if (const RoomId current = asId<RoomId>(scalar(kRoom, saved_.room))) room = current;
  const ThingId played = asId<ThingId>(scalar(kThing, saved_.player));
  if (played && player && module_.things[played].character) player = played;
  for (std::size_t at = 0; at < saved_.things.size(); ++at) {
    const SavedThing& saved = saved_.things[at];
    const ThingId id(reach(mapping_.things[at]));
    if (!id) continue;
    auto& [where, position, walk, hidden, holder, direction] = things[id];  // Its walk comes with its task.
    // What was in no room, or in one that is gone, is where the game now puts it.
    if (const RoomId found = asId<RoomId>(scalar(kRoom, saved.room)); found || !where) {
      where = found;
      position = saved.position;
      hidden = saved.hidden;
    }
    const ThingId carrier = asId<ThingId>(scalar(kThing, saved.holder));
    holder.reset();
    if (saved.held && (carrier || saved.holder == 0)) holder = carrier ? carrier : player;
    if (saved.description) descriptions[id] = descriptionFrom(runtime_, *saved.description);
    direction = saved.direction;
    if (!saved.animation.empty()) animations[id] = saved.animation;
  }
  for (const auto& [described, text] : saved_.descriptions) {
    if (const RoomId id(reach(mapping_.rooms[described])); id) roomDescriptions[id] = descriptionFrom(runtime_, text);
  }
  state_.heap.arena().charge(bytesOf(state_.stage));
  object = asId<ThingId>(scalar(kThing, saved_.object));
  if (saved_.verb != kNone) verb = VerbId(reach(mapping_.verbs[saved_.verb]));
  if (!verb || (saved_.object != 0 && !object)) verb = {}, object = {};
  taken = saved_.taken && object;
  for (const u32 ending : saved_.endings) {
    const ConditionId id(reach(mapping_.conditions[ending]));
    if (id) reached[id] = 1;
    // A patch may go on from an ending that was final.
    over |= saved_.over && (!id || module_.conditions[id].kind == Condition::Kind::FinalEnding);
  }
  for (const TriggerRef ref : runtime_.program.chains) {
    if (const u32 heard = heardOf(ref); heard > 0) chains.push_back({ref.script, ref.trigger, heard});
  }
}

/// A chain goes on from whatever start of it its script had heard.
u32 Restorer::heardOf(TriggerRef chain) const {
  const std::vector<std::string>& events = runtime_.program.trigger(chain).earlier;
  const auto same = [&](const std::string& was, const std::string& is) {
    return mapping_.renames.latest(was) == is || was == is;
  };
  std::size_t most = 0;
  for (const auto& [script, heard] : saved_.chains) {
    if (mapping_.scripts[script].index == chain.script.index && heard.size() <= events.size() &&
        std::equal(heard.begin(), heard.end(), events.begin(), same))
      most = std::max(most, heard.size());
  }
  return static_cast<u32>(most);
}

void Restorer::restoreResources() {
  constexpr Resource kNamed[] = {Resource::Scene, Resource::Sprite,  Resource::Sprite, Resource::Sprite,
                                 Resource::Text,  Resource::Overlay, Resource::Sound};
  const auto current = [&](Resource kind, const std::string& name) -> std::optional<std::string> {
    const std::string renamed = mapping_.resourceName(kind, name);
    const std::optional<Hazard> hazard = checkResource(module_, kind, renamed);
    if (hazard) meet({*hazard});
    return hazard ? std::nullopt : std::optional(renamed);
  };
  auto& [scene, visible, positions, images, texts, overlays, loops] = state_.production;
  for (const SavedResource& resource : saved_.resources) {
    const std::optional<std::string> name = current(kNamed[static_cast<u8>(resource.kind)], resource.name);
    if (!name) continue;
    switch (resource.kind) {
      using enum SavedResource::Kind;
      case Scene:
        if (currentScene(runtime_) == nullptr || currentScene(runtime_)->name != *name) scene = name;
        break;
      case Visible: visible[*name] = resource.value.integer != 0; break;
      case Position: positions[*name] = resource.value.point; break;
      case Image:
        if (const std::optional<std::string> image = current(Resource::Image, resource.value.text))
          images[*name] = *image;
        break;
      case Text: texts[*name] = resource.value.text; break;
      case Overlay: overlays.insert(*name); break;
      case Loop: loops.insert(*name); break;
    }
  }
  state_.heap.arena().charge(bytesOf(state_.production));
}

/// Those that the player or an event began can simply be begun again.
void Restorer::restartFailedScripts() {
  const auto comesOnce = [](const Trigger& trigger) {
    return trigger.kind == Trigger::Kind::Timer ? !trigger.repeats : trigger.event == "start";
  };
  for (const u32 failed : saved_.failedScripts) {
    require(failed < mapping_.scripts.size());
    const ScriptId script(mapping_.scripts[failed].index);
    if (!script || state_.tasks.runs[script]) continue;
    const std::vector<Trigger>& triggers = module_.scripts[script].triggers;
    if (triggers.empty() || !std::ranges::all_of(triggers, comesOnce)) continue;
    makeReady(runtime_, startRun(runtime_, script, {}, triggers[0].kind == Trigger::Kind::Timer));
  }
}

void Restorer::scheduleNew() {
  std::vector<bool> hadEntity(module_.classes.size());
  for (std::size_t at = 0; at < mapping_.classes.size(); ++at) {
    if (mapping_.classes[at] && saved_.schema.classes[at].single) hadEntity[mapping_.classes[at].index] = true;
  }
  for (const ClassId id : module_.classes.ids()) {
    if (module_.classes[id].kind != Class::Kind::Single || hadEntity[id.index]) continue;
    const Slot handle = createEntity(runtime_, id, module_.classes[id].name);
    fieldJobs_.push_back({Job::Kind::Construct, 0, handle});
    stateJobs_.push_back({Job::Kind::FirstInit, kNone, handle});
  }
  // An entity without states has nothing to enter, and a game with nothing new is to be at rest.
  std::erase_if(stateJobs_, [&](const Job& job) {
    const bool stateless = module_.classes[runtime_.find(job.handle)->type].firstState == kNone;
    if (stateless) finishInit(runtime_, job.handle);
    return stateless;
  });
  std::vector<Job>& agenda = state_.work.agenda;
  for (const std::vector<Job>* jobs : {&stateJobs_, &fieldJobs_, &globalJobs_})
    agenda.insert(agenda.end(), jobs->rbegin(), jobs->rend());
}

}  // namespace fabula::save
