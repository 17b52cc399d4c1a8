#include "vm/save/mapping.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace fabula::save {
namespace {

const std::vector<std::string> kNoScope{""};

std::string qualified(std::string_view scope, std::string_view name) {
  return scope.empty() ? std::string(plainName(name)) : fmt::format("{}.{}", plainName(scope), plainName(name));
}

template <class Row>
Location locationOf(const Row& row) {
  if constexpr (requires { row.location; }) return row.location;
  return {};
}

}  // namespace

template <class Rows>
Targets Mapping::matchNames(const Rows& before, const Rows& after, const std::vector<std::string>& scopes,
                            std::string_view noun, std::string_view remedy) const {
  NameIndex index;
  for (u32 at = 0; at < after.size(); ++at) index.add(after[at].name, at);
  Targets targets;
  for (const auto& row : before) targets.push_back({index.take(renames.history(scopes, row.name))});
  for (u32 at = 0; at < before.size(); ++at) {
    if (!targets[at]) targets[at].index = index.takeIgnoringCase(before[at].name);
    if (targets[at]) continue;
    targets[at].hazards = {{fmt::format("the {} '{}' is gone", noun, qualified(scopes[0], before[at].name)),
                            std::string(remedy), locationOf(before[at]), true}};
  }
  return targets;
}

Mapping::Mapping(const Schema& before, const Module& after)
    : old(before),
      oldTypes(layoutsOf(before)),
      module(after),
      now(schemaOf(after)),
      renames(after.renames, before),
      outliner_(after) {
  verbs = matchNames(old.verbs, now.verbs, kNoScope, "verb", "the half-said sentence is forgotten");
  rooms = matchNames(old.rooms, now.rooms, kNoScope, "room", "whatever was in it is back where it starts");
  matchThings();
  conditions = matchNames(old.conditions, now.conditions, kNoScope, "ending", "that it was reached is forgotten");
  for (Target& target : matchNames(old.classes, now.classes, kNoScope, "class", "its entities are dropped")) {
    classes.push_back({std::move(target)});
  }
  for (Target& target : matchNames(old.reaTypes, now.reaTypes, kNoScope, "REA type", "its entities are dropped")) {
    reaTypes.push_back({std::move(target)});
  }
  matchTypes();
  globals = matchFields(old.globals, now.globals, nullptr, nullptr, {});
  const std::vector<GlobalId> ids = savedGlobals(module);
  for (Target& global : globals) global.index = global ? ids[global.index].index : kNone;
  matchClasses();
  matchScripts();
  doubtVisits();
  matchRoutines();
  matchChanges();
  matchSeeds();
  matchMaps();
}

/// A thing's name gains or loses its room's as namesakes come and go, and changes with that room's.
void Mapping::matchThings() {
  things = matchNames(old.things, now.things, kNoScope, "thing", "it is dropped");
  std::vector<bool> taken(now.things.size());
  std::set<std::pair<u32, std::string_view>> present;
  for (u32 at = 0; at < now.things.size(); ++at) present.emplace(now.homes[at], shortName(now.things[at].name));
  for (u32 at = 0; at < things.size(); ++at) {
    const std::string& name = old.things[at].name;
    const u32 home = old.homes[at] != kNone ? rooms[old.homes[at]].index : kNone;
    // A renamed room takes its things along, even if another room gets its name; and so does a short name's rename.
    const std::string own(shortName(name)), latest = renames.history(kNoScope, own).back();
    if (things[at] && own != name && now.things[things[at].index].name == name && home != kNone &&
        (home != now.homes[things[at].index] || (latest != own && present.contains({home, latest})))) {
      things[at] = {
          .hazards = {{fmt::format("the thing '{}' is gone", name), "it is dropped", old.things[at].location, true}}};
    }
    if (things[at]) taken[things[at].index] = true;
  }
  std::vector<NameIndex> byHome(now.rooms.size());
  for (u32 at = 0; at < taken.size(); ++at) {
    if (!taken[at] && now.homes[at] != kNone)
      byHome[now.homes[at]].add(std::string(shortName(now.things[at].name)), at);
  }
  for (u32 at = 0; at < things.size(); ++at) {
    const std::string& name = old.things[at].name;
    if (const u32 home = old.homes[at]; !things[at] && home != kNone && rooms[home]) {
      const std::vector<std::string> scopes{"", old.rooms[home].name, now.rooms[rooms[home].index].name};
      const u32 found = byHome[rooms[home].index].take(renames.history(scopes, std::string(shortName(name))));
      if (found != kNone) things[at] = {found};
    }
    if (!things[at]) continue;
    const std::string& heir = now.things[things[at].index].name;
    if (name != heir && (shortName(name) != name || shortName(heir) != heir)) renames.imply(name, heir);
  }
}

void Mapping::checkType(Target& target, std::string_view what, TypeId before, TypeId after, Location location) const {
  if (types[before.index].type == after) return;
  const std::string from = typeName(old, before), to = typeName(now, after);
  target = {.hazards = {{from == to ? fmt::format("the type of '{}', {}, now means something else", what, from)
                                    : fmt::format("the type of '{}' has changed from {} to {}", what, from, to),
                         "it starts from its initial value", location}}};
}

Targets Mapping::matchFields(const std::vector<Field>& before, const std::vector<Field>& after, const SavedClass* owner,
                             const SavedClass* newOwner, const Targets& states) const {
  const auto key = [](std::string_view state, std::string_view name) { return fmt::format("{} {}", state, name); };
  NameIndex index;
  for (u32 at = 0; at < after.size(); ++at) index.add(key(after[at].state, after[at].name), at);
  const auto newState = [&](const Field& field) {
    if (field.state.empty() || owner == nullptr) return field.state;
    const auto state = std::ranges::find(owner->states, field.state, &Named::name);
    const bool kept = state != owner->states.end() && !states.empty() && states[state - owner->states.begin()];
    return kept ? newOwner->states[states[state - owner->states.begin()].index].name : field.state;
  };
  const auto scopeOf = [](const std::string& type, const Field& field) {
    return field.state.empty() ? type : type + '.' + field.state;
  };

  Targets targets;
  for (const Field& field : before) {
    std::vector<std::string> scopes = owner != nullptr ? renames.scopesOf(owner->name, newOwner->name) : kNoScope;
    if (!field.owner.empty()) scopes.push_back(field.owner);
    for (std::string& scope : scopes) scope = scopeOf(scope, field);
    std::vector<std::string> names = renames.history(scopes, field.name);
    for (std::string& name : names) name = key(newState(field), name);
    targets.push_back({index.take(names)});
  }
  for (u32 at = 0; at < before.size(); ++at) {
    const Field& field = before[at];
    Target& target = targets[at];
    const std::string name =
        qualified(owner == nullptr ? "" : scopeOf(field.owner.empty() ? owner->name : field.owner, field), field.name);
    if (!target) target.index = index.takeIgnoringCase(key(newState(field), field.name));
    if (target) {
      checkType(target, name, field.type, after[target.index].type, after[target.index].location);
    } else {
      const char* noun = owner == nullptr || !field.state.empty() ? "variable" : "field";
      target.hazards = {{fmt::format("the {} '{}' is gone", noun, name), "its value is dropped", field.location, true}};
    }
  }
  return targets;
}

void Mapping::matchClasses() {
  for (u32 at = 0; at < classes.size(); ++at) {
    ClassTarget& target = classes[at];
    if (!target) continue;
    const SavedClass &before = old.classes[at], &after = now.classes[target.index];
    // A rename may name a state by any class that has it.
    std::vector<std::string> scopes = renames.scopesOf(before.name, after.name);
    for (u32 above = before.parent; above != kNone && scopes.size() < old.classes.size() + 2;
         above = old.classes[above].parent) {
      scopes.push_back(old.classes[above].name);
    }
    target.states =
        matchNames(before.states, after.states, scopes, "state", "an entity in it starts over in its first state");
    target.variables = matchFields(before.variables, after.variables, &before, &after, target.states);
    std::vector<bool> kept(after.variables.size());
    for (const Target& variable : target.variables) {
      if (variable) kept[variable.index] = true;
    }
    for (u32 variable = 0; variable < kept.size(); ++variable) {
      if (!kept[variable]) target.newVariables.push_back(variable);
    }
    for (u32 state = 0; state < target.states.size(); ++state)
      target.idle.push_back(target.states[state] ? startOfState(at, state, target.newVariables) : StateStart());
    if (after.abstract) {
      target.entities = {{fmt::format("the class '{}' is now abstract", plainName(after.name)),
                          "its entities are dropped", after.location}};
    }
    if (before.parent != kNone && classes[before.parent] &&
        !expands(module, ClassId(target.index), ClassId(classes[before.parent].index))) {
      target.lineage = {{fmt::format("the class '{}' no longer expands '{}'", plainName(after.name),
                                     plainName(old.classes[before.parent].name)),
                         "a variable that can't hold one of its entities is none", after.location}};
    }
  }
  for (u32 at = 0; at < reaTypes.size(); ++at) {
    if (!reaTypes[at]) continue;
    const SavedClass &before = old.reaTypes[at], &after = now.reaTypes[reaTypes[at].index];
    reaTypes[at].variables = matchFields(before.variables, after.variables, &before, &after, {});
  }
}

void Mapping::matchTypes() {
  NameIndex named;
  std::map<std::pair<TypeKind, u32>, TypeId> derived;
  std::map<std::tuple<TypeKind, u32, std::vector<TypeId>>, TypeId> composite;
  for (u32 at = 0; at < now.types.size(); ++at) {
    const SavedType& type = now.types[at];
    if (const Type& row = module.types[TypeId(at)]; row.isComposite()) {
      composite.try_emplace({row.kind, row.of, parametersOf(row)}, at);
    } else if (type.kind == TypeKind::Enum || type.kind == TypeKind::Record) {
      named.add(type.name, at);
    } else {
      derived.try_emplace({type.kind, type.of}, at);
    }
  }
  const auto find = [&](TypeKind kind, u32 of) {
    return derived.contains({kind, of}) ? derived[{kind, of}] : TypeId();
  };
  const auto wrapping = [&](TypeKind kind, u32 of) { return of == kNone ? TypeId() : find(kind, of); };
  for (const SavedType& type : old.types) {
    if (const Type& row = oldTypes[TypeId(types.size())]; row.isComposite()) {
      std::vector<TypeId> parts = parametersOf(row);
      for (TypeId& part : parts) part = types[part.index].type;
      types.push_back({composite[{row.kind, row.isEntry() ? kNone : types[row.of].type.index, parts}]});
      continue;
    }
    TypeId found;
    switch (type.kind) {
      case TypeKind::Enum:
      case TypeKind::Record: {
        u32 index = named.take(renames.history(kNoScope, type.name));
        if (index == kNone) index = named.takeIgnoringCase(type.name);
        if (index != kNone && now.types[index].kind == type.kind) found = TypeId(index);
        break;
      }
      case TypeKind::Entity: found = type.of == kNone ? kEntity : wrapping(type.kind, classes[type.of].index); break;
      case TypeKind::ReaEntity: found = wrapping(type.kind, reaTypes[type.of].index); break;
      case TypeKind::Dictionary:
      case TypeKind::Array:
      case TypeKind::Reference: found = wrapping(type.kind, types[type.of].type.index); break;
      default: found = find(type.kind, kNone);
    }
    types.push_back({found});
  }
  for (u32 at = 0; at < types.size(); ++at) matchMembers(at);
  for (u32 at = 0; at < types.size(); ++at) layOutType(at);
}

void Mapping::matchMembers(u32 at) {
  const SavedType& before = old.types[at];
  if (!types[at].type || (before.kind != TypeKind::Enum && before.kind != TypeKind::Record)) return;
  const SavedType& after = now.types[types[at].type.index];
  const bool record = before.kind == TypeKind::Record;
  Targets members = matchNames(before.members, after.members, renames.scopesOf(before.name, after.name), "member",
                               record ? "its value is dropped" : "it becomes the first member");
  for (u32 member = 0; member < members.size(); ++member) {
    Target& target = members[member];
    if (!target) target.hazards[0].location = before.location;
    if (target && target.index != member && arrays.empty() &&
        std::ranges::count(module.indexTypes, types[at].type) != 0) {
      arrays = {{fmt::format("the members of '{}' have moved, and they index an array", plainName(after.name)),
                 "its elements stay where they are", after.location}};
    }
    if (!target || !record) continue;
    checkType(target, qualified(before.name, before.members[member].name), before.members[member].type,
              after.members[target.index].type, after.location);
  }
  types[at].members = std::move(members);
}

// With a stack of its own, since a save may claim records nested to any depth.
void Mapping::layOutType(u32 first) {
  for (std::vector<u32> open{first}; !open.empty();) {
    const u32 at = open.back();
    TypeTarget& target = types[at];
    const Type& before = oldTypes[TypeId(at)];
    const auto unlaid = [&](const Member& member) { return types[member.type.index].slots.empty(); };
    if (before.kind == TypeKind::Record && target.slots.empty() && std::ranges::any_of(before.members, unlaid)) {
      open.push_back(std::ranges::find_if(before.members, unlaid)->type.index);
      continue;
    }
    open.pop_back();
    if (!target.slots.empty()) continue;
    if (before.kind != TypeKind::Record || !target.type) {
      target.slots.assign(before.slots.size(), kNone);
      if (target.type) std::iota(target.slots.begin(), target.slots.end(), 0);
      continue;
    }
    std::vector<u32> starts{0};
    for (const Member& member : module.types[target.type].members)
      starts.push_back(starts.back() + slotCount(module.types, member.type));
    for (u32 member = 0; member < before.members.size(); ++member) {
      const TypeTarget& inner = types[before.members[member].type.index];
      const Target& moved = target.members[member];
      target.whole &= moved && inner.whole;
      for (const u32 slot : inner.slots)
        target.slots.push_back(moved && slot != kNone ? starts[moved.index] + slot : kNone);
    }
  }
}

void Mapping::matchScripts() {
  // An exit's script follows its thing.
  std::map<std::string, std::string> exits;
  for (u32 at = 0; at < things.size(); ++at) {
    if (things[at])
      exits[std::string(kExitScript) + old.things[at].name] =
          std::string(kExitScript) + now.things[things[at].index].name;
  }
  std::vector<SavedScript> before = old.scripts;
  for (SavedScript& script : before) {
    if (const auto exit = exits.find(script.name); exit != exits.end()) script.name = exit->second;
  }
  Targets matched = matchNames(before, now.scripts, kNoScope, "script", "its run, timers and counters are dropped");
  followLines(matched);
  // A file's loose statements are named after it. If just one such script has gone and one has come, the file was
  // renamed.
  const auto loose = [](const SavedScript& script) {
    return script.name.find('.') != std::string::npos && !script.name.starts_with(kExitScript);
  };
  std::vector<u32> lost, found;
  std::vector<bool> taken(now.scripts.size());
  for (u32 at = 0; at < matched.size(); ++at) {
    if (matched[at]) taken[matched[at].index] = true;
    if (!matched[at] && loose(old.scripts[at])) lost.push_back(at);
  }
  for (u32 at = 0; at < now.scripts.size(); ++at) {
    if (!taken[at] && loose(now.scripts[at])) found.push_back(at);
  }
  if (lost.size() == 1 && found.size() == 1) matched[lost[0]] = {found[0]};

  for (u32 at = 0; at < matched.size(); ++at) {
    ScriptTarget& target = scripts.emplace_back(ScriptTarget{std::move(matched[at])});
    const std::vector<Micros>& periods = old.scripts[at].timers;
    target.timers.assign(periods.size(), {.hazards = target.hazards});
    if (!target) continue;
    const Script& script = module.scripts[ScriptId(target.index)];
    std::vector<u32> free, changed;
    for (u32 trigger = 0; trigger < script.triggers.size(); ++trigger) {
      if (script.triggers[trigger].kind == Trigger::Kind::Timer) free.push_back(trigger);
    }
    for (u32 timer = 0; timer < periods.size(); ++timer) {
      const auto same =
          std::ranges::find(free, periods[timer], [&](u32 trigger) { return script.triggers[trigger].period; });
      if (same == free.end()) {
        changed.push_back(timer);
      } else {
        target.timers[timer].index = *same;
        free.erase(same);
      }
    }
    for (std::size_t i = 0; i < changed.size(); ++i) {
      if (changed.size() == free.size()) {
        target.timers[changed[i]].index = free[i];
      } else {
        target.timers[changed[i]].hazards = {
            {fmt::format("a timer of the script '{}' is gone, or in doubt", script.name), "it is dropped",
             script.location}};
      }
    }
  }
}

/// A script that is gone may be a new one with its triggers, under another name.
void Mapping::doubtVisits() {
  std::multimap<u32, u32> lost;
  std::vector<bool> known(now.scripts.size());
  for (u32 at = 0; at < scripts.size(); ++at) {
    if (scripts[at]) known[scripts[at].index] = true;
    if (!scripts[at] && at < old.triggers.size()) lost.emplace(old.triggers[at], at);
  }
  if (lost.empty()) return;
  std::map<FunctionId, int> reads;
  for (const Function& function : module.functions) {
    for (const Instruction& in : function.code) {
      const Variable* read = in.op == Op::Load ? variableOf(module, function, function.places[in.b]) : nullptr;
      if (read != nullptr && read->kind == Variable::Kind::Visits) ++reads[read->script];
    }
  }
  for (u32 heir = 0; heir < known.size(); ++heir) {
    const Script& script = module.scripts[ScriptId(heir)];
    // Each script reads its own counter once, to step it.
    if (known[heir] || reads[script.body] < 2) continue;
    for (auto [at, end] = lost.equal_range(now.triggers[heir]); at != end; at = lost.erase(at)) {
      scripts[at->second].visits = {{fmt::format("the script '{}' is gone, and may be '{}', whose visits are counted",
                                                 old.scripts[at->second].name, script.name),
                                     "they start from none", script.location}};
    }
  }
}

std::string Mapping::resourceName(Resource kind, const std::string& name) const {
  std::vector<std::string> names = renames.history(kNoScope, name);
  // One of several sprites of a name goes by its scene too.
  if (const std::size_t slash = name.find('/'); kind == Resource::Sprite && slash != std::string::npos) {
    for (const std::string& scene : renames.history(kNoScope, name.substr(0, slash))) {
      for (const std::string& sprite : renames.history(kNoScope, name.substr(slash + 1)))
        names.push_back(scene + '/' + sprite);
    }
  }
  const auto newest = std::find_if(names.rbegin(), names.rend(),
                                   [&](const std::string& each) { return !checkResource(module, kind, each); });
  return newest != names.rend() ? *newest : name;
}

std::optional<Hazard> checkResource(const Module& module, Resource kind, const std::string& name) {
  if (!module.production) return std::nullopt;
  const Production& production = *module.production;
  const auto hasKey = [&](const Scene& scene) {
    return std::ranges::any_of(scene.sprites, [&](const Sprite& each) { return scene.name + '/' + each.name == name; });
  };
  if (declares(production, kind, name) || (kind == Resource::Sprite && std::ranges::any_of(production.scenes, hasKey)))
    return std::nullopt;
  return Hazard{fmt::format("the production has no {} '{}' any more", nounOf(kind), name),
                "what the scripts did with it is dropped"};
}

}  // namespace fabula::save
