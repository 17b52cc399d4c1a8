#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "vm/bytecode/builtins.hpp"
#include "vm/save/history.hpp"
#include "vm/save/mapping.hpp"

namespace fabula {
namespace {

using namespace save;

/// With every routine that a save could have a place or a counter in.
Schema fullSchema(const Module& module) {
  Schema schema = schemaOf(module);
  const Outliner outliner(module);
  const auto add = [&](FunctionId id, ScriptId script, ClassId entityClass) {
    if (!id || module.functions[id].native || (!script && !module.functions[id].latent)) return;
    Routine routine = routineOf(module, id, script, entityClass);
    routine.outline = outliner.outline(id);
    const auto held = [](const Mark& mark) { return mark.suspends() || mark.counts; };
    if (std::ranges::any_of(routine.outline, held)) schema.routines.push_back(std::move(routine));
  };
  for (const ScriptId id : module.scripts.ids()) add(module.scripts[id].body, id, {});
  for (const ClassId id : module.classes.ids()) {
    if (module.classes[id].kind == Class::Kind::Abstract) continue;
    for (const ClassState& state : module.classes[id].states) {
      add(state.init, {}, id);
      add(state.loop, {}, id);
    }
  }
  for (const FunctionId id : module.functions.ids()) {
    if (module.functions[id].kind == Function::Kind::Routine) add(id, {}, {});
  }
  return schema;
}

/// A fork or a `run` holds a save only if something inside it waits.
class Restings {
 public:
  Restings(const Module& module, const Schema& schema) : module_(module), schema_(schema) {
    for (u32 at = 0; at < schema.routines.size(); ++at) {
      rests_.emplace_back(schema.routines[at].outline.size());
      indexOf_[schema.routines[at].function] = at;
    }
    // Each round settles one more level of `run`; a routine that is done is not looked at again.
    std::vector<u32> open(schema.routines.size());
    for (u32 at = 0; at < open.size(); ++at) open[at] = at;
    while (!open.empty()) {
      const u32 at = open.back();
      open.pop_back();
      if (update(at)) open.insert(open.end(), callers_[at].begin(), callers_[at].end());
    }
  }

  bool rests(u32 routine, u32 mark) const { return rests_[routine][mark]; }

 private:
  /// Whether the routine has newly turned out to wait.
  bool update(u32 at) {
    const Routine& routine = schema_.routines[at];
    for (auto index = static_cast<u32>(routine.outline.size()); index-- > 0;) {
      const Mark& mark = routine.outline[index];
      if (mark.kind == Mark::Kind::Run) {
        const auto callee = indexOf_.find(FunctionId(module_.functions[routine.function].code[mark.pc].a));
        if (callee != indexOf_.end()) callers_[callee->second].insert(at);
        rests_[at][index] = callee != indexOf_.end() && waiting_.contains(callee->second);
      } else if (mark.suspends() && mark.kind != Mark::Kind::Fork) {
        rests_[at][index] = true;
      }
      if (rests_[at][index] && mark.parent != kNone) rests_[at][mark.parent] = true;
    }
    return std::ranges::count(rests_[at], true) > 0 && waiting_.insert(at).second;
  }

  const Module& module_;
  const Schema& schema_;
  std::vector<std::vector<bool>> rests_;
  std::map<FunctionId, u32> indexOf_;
  std::map<u32, std::set<u32>> callers_;
  std::set<u32> waiting_;
};

class Lister {
 public:
  Lister(const Module& before, Schema schema, const Module& after)
      : before_(before), schema_(std::move(schema)), mapping_(schema_, after), typeSeen_(schema_.types.size()) {}

  std::vector<Hazard> run() {
    for (const Targets* targets : {&mapping_.verbs, &mapping_.rooms, &mapping_.things}) add(*targets);
    for (const ConditionId id : before_.conditions.ids()) {
      if (before_.conditions[id].kind != Condition::Kind::Never) add(mapping_.conditions[id.index].hazards);
    }
    fields(schema_.globals, mapping_.globals);
    classes(schema_.classes, mapping_.classes);
    classes(schema_.reaTypes, mapping_.reaTypes);
    for (const ScriptTarget& script : mapping_.scripts) {
      add(script.timers);
      add(script.visits);
    }
    for (const SeedsTarget& seeds : mapping_.seeds) add(seeds.hazards);
    for (const auto& [name, map] : mapping_.mapNames) add(map.hazards);
    routines();
    production();
    return std::move(found_);
  }

 private:
  void add(const std::vector<Hazard>& hazards) {
    for (const Hazard& hazard : hazards) {
      if (listed_.emplace(hazard.message, hazard.location).second) found_.push_back(hazard);
    }
  }
  void add(const Targets& targets) {
    for (const Target& target : targets) add(target.hazards);
  }

  /// Those that the old game names as values of the type.
  void heldRoutines(TypeId type) {
    const TypeId now = mapping_.types[type.index].type;
    for (const Function& function : before_.functions) {
      for (const Instruction& in : function.code) {
        if (!now || in.op != Op::Constant || function.registers[in.a] != type || in.b == 0) continue;
        std::vector<Hazard> hazards = mapping_.heldRoutine(heldName(before_, FunctionId(in.b - 1)), now).hazards;
        for (Hazard& hazard : hazards) {
          if (hazard.location.file == kNone) hazard.location = before_.functions[FunctionId(in.b - 1)].location;
        }
        add(hazards);
      }
    }
  }

  /// The members of a type that a save can hold, and of the types inside it.
  void type(TypeId first) {
    for (std::vector<TypeId> open{first}; !open.empty();) {
      const TypeId id = open.back();
      open.pop_back();
      if (typeSeen_[id.index]) continue;
      typeSeen_[id.index] = true;
      add(mapping_.types[id.index].members);
      const SavedType& saved = schema_.types[id.index];
      if (before_.types[id].isCollection() || saved.kind == TypeKind::Reference) open.emplace_back(saved.of);
      if (saved.kind == TypeKind::Array) add(mapping_.arrays);
      if (saved.kind == TypeKind::Routine) heldRoutines(id);
      if (saved.kind != TypeKind::Record) continue;
      for (const Member& member : saved.members) open.push_back(member.type);
    }
  }

  void fields(const std::vector<Field>& declared, const Targets& targets) {
    add(targets);
    for (u32 at = 0; at < targets.size(); ++at) {
      if (targets[at]) type(declared[at].type);
    }
  }

  void classes(const std::vector<SavedClass>& declared, const std::vector<ClassTarget>& targets) {
    for (u32 at = 0; at < targets.size(); ++at) {
      add(targets[at].lineage);
      if (declared[at].abstract) continue;
      add(targets[at].hazards);
      add(targets[at].entities);
      add(targets[at].states);
      for (const StateStart& idle : targets[at].idle) add(idle.hazards);
      fields(declared[at].variables, targets[at].variables);
    }
  }

  /// One that is lost with its class or its state needn't be named too.
  bool lostWithItsOwner(const Routine& routine) const {
    if (routine.kind != Routine::Kind::Init && routine.kind != Routine::Kind::Loop) return false;
    return !mapping_.classes[routine.owner] || !mapping_.classes[routine.owner].states[routine.state];
  }

  void routines() {
    const Restings restings(before_, schema_);
    for (u32 at = 0; at < schema_.routines.size(); ++at) {
      const Routine& routine = schema_.routines[at];
      if (lostWithItsOwner(routine)) continue;
      std::vector<bool> lost(routine.outline.size());
      for (u32 index = 0; index < routine.outline.size(); ++index) {
        const Mark& mark = routine.outline[index];
        const MarkTarget& target = mapping_.routines[at].marks[index];
        if (mark.counts) add(target.counter.hazards);
        const bool rests = (mark.suspends() && restings.rests(at, index)) || mark.kind == Mark::Kind::Option;
        lost[index] = mark.parent != kNone && lost[mark.parent];
        if (!rests || lost[index]) continue;
        lost[index] = !target;
        add(target.hazards);
        for (u32 kept = 0; kept < mark.keptCount(); ++kept) type(mark.kept(kept).type);
        if (target && (mark.kind == Mark::Kind::Call || mark.kind == Mark::Kind::Run))
          callee(routine, mark, at, target);
      }
    }
  }

  /// A call that is found again must still lead to the routine that the save is inside.
  void callee(const Routine& routine, const Mark& mark, u32 at, const Target& target) {
    const Module& after = mapping_.module;
    const Mark& moved = (*mapping_.routines[at].outline)[target.index];
    const FunctionId was(before_.functions[routine.function].code[mark.pc].a);
    const FunctionId is(after.functions[moved.function].code[moved.pc].a);
    if (calleeIndex_.empty()) {
      for (u32 each = 0; each < schema_.routines.size(); ++each) calleeIndex_[schema_.routines[each].function] = each;
    }
    const auto known = calleeIndex_.find(was);
    if (known == calleeIndex_.end() || !mapping_.routines[known->second]) return;
    if (canBeCalled(after, is, FunctionId(mapping_.routines[known->second].index))) return;
    add({otherCallee(schema_, routine, mark, moved)});
  }

  void resource(Resource kind, const std::string& name) {
    if (const std::optional<Hazard> hazard = checkResource(mapping_.module, kind, mapping_.resourceName(kind, name)))
      add({*hazard});
  }

  void production() {
    if (!before_.production) return undeclaredResources();
    const Production& production = *before_.production;
    for (const std::string& image : production.images) resource(Resource::Image, image);
    for (const std::string& sound : production.sounds) resource(Resource::Sound, sound);
    for (const Overlay& overlay : production.overlays) {
      resource(Resource::Overlay, overlay.name);
      for (const Binding& text : overlay.texts) resource(Resource::Text, text.name);
    }
    std::set<std::string> sprites;
    for (const Scene& scene : production.scenes) {
      resource(Resource::Scene, scene.name);
      for (const Sprite& sprite : scene.sprites) {
        resource(Resource::Sprite, sprites.insert(sprite.name).second ? sprite.name : scene.name + '/' + sprite.name);
      }
    }
  }

  /// Without a production any name was good, so a save may hold any.
  void undeclaredResources() {
    if (!mapping_.module.production) return;
    for (const Function& function : before_.functions) {
      for (u32 pc = 0; pc < function.code.size(); ++pc) {
        const Instruction& instruction = function.code[pc];
        if (instruction.op != Op::Builtin) continue;
        const BuiltinInfo& info = infoOf(static_cast<Builtin>(instruction.a));
        if (info.names[0] == Resource::None || !info.is(kWrites) || info.is(kForgets)) continue;
        return add({Hazard{"the game has gained a production, which may lack names that saves hold",
                           "what the scripts did with those is dropped", function.locations[pc], true}});
      }
    }
  }

  const Module& before_;
  const Schema schema_;
  const Mapping mapping_;
  std::vector<bool> typeSeen_;
  std::map<FunctionId, u32> calleeIndex_;
  std::set<std::pair<std::string, Location>> listed_;
  std::vector<Hazard> found_;
};

}  // namespace

/// For each script, the variable that `visits` reads, if it has one.
static std::vector<GlobalId> visitCounters(const Module& module) {
  Table<FunctionId, GlobalId> byBody(module.functions.size());
  for (const GlobalId id : module.globals.ids()) {
    const Variable& global = module.globals[id];
    if (global.kind == Variable::Kind::Visits && global.script) byBody[global.script] = id;
  }
  std::vector<GlobalId> counters;
  for (const Script& script : module.scripts) counters.push_back(byBody[script.body]);
  return counters;
}

Counterparts findCounterparts(const Module& before, const Module& after) {
  const Schema schema = fullSchema(before);
  const Mapping mapping(schema, after);
  Counterparts counterparts{.globals = std::vector<u32>(before.globals.size(), kNone),
                            .renames = !after.renames.empty()};
  const std::vector<GlobalId> saved = savedGlobals(before);
  for (std::size_t at = 0; at < saved.size(); ++at) counterparts.globals[saved[at].index] = mapping.globals[at].index;
  for (const Target& thing : mapping.things) counterparts.things.push_back(thing.index);
  for (const Target& script : mapping.scripts) counterparts.scripts.push_back(script.index);
  const std::vector<GlobalId> visitsBefore = visitCounters(before), visitsAfter = visitCounters(after);
  for (std::size_t at = 0; at < visitsBefore.size(); ++at) {
    if (visitsBefore[at] && mapping.scripts[at])
      counterparts.globals[visitsBefore[at].index] = visitsAfter[mapping.scripts[at].index].index;
  }
  return counterparts;
}

std::vector<Hazard> findHazards(const Module& before, const Module& after) {
  Schema schema = fullSchema(before);
  std::vector<Hazard> found = Lister(before, schema, after).run();
  if (before.version != 1) return found;
  SaveVersion1::forget(schema);
  std::set<std::pair<std::string, Location>> listed;
  for (const Hazard& hazard : found) listed.emplace(hazard.message, hazard.location);
  for (Hazard& hazard : Lister(before, std::move(schema), after).run()) {
    if (!listed.contains({hazard.message, hazard.location})) found.push_back(std::move(hazard));
  }
  const auto unnamed = [](const Module& game) { return std::ranges::count(game.reaWorld, "", &ReaSeed::name); };
  if (unnamed(after) > unnamed(before)) {
    found.push_back({"WORLD has gained an unnamed entity, and a save of the first release can't tell which",
                     "it isn't created", after.reaWorld.back().location});
  }
  return found;
}

}  // namespace fabula
