#include "vm/save/schema.hpp"

#include <fmt/core.h>

#include <numeric>

#include "vm/support/checksum.hpp"

namespace fabula::save {
namespace {

constexpr std::string_view kLibrary = "library:";
constexpr u32 kDeepestType = 1024;

std::string savedName(const Module& module, const std::string& name, Location location) {
  const bool library = location.file < module.files.size() && module.files[location.file].library;
  return library ? std::string(kLibrary) + name : name;
}

std::string className(const Module& module, ClassId id) {
  return id ? savedName(module, module.classes[id].name, module.classes[id].location) : "";
}

template <class Rows>
std::vector<Named> namesOf(const Rows& rows) {
  std::vector<Named> names;
  for (const auto& row : rows) names.push_back({row.name, row.location});
  return names;
}

SavedClass classOf(const Module& module, ClassId id) {
  const Class& type = module.classes[id];
  SavedClass saved{className(module, id), type.kind == Class::Kind::Single, type.parent.index};
  for (const Variable& variable : type.variables) {
    const bool inState = variable.state < type.states.size();
    saved.variables.push_back(
        {savedName(module, variable.name, variable.slot < kBuiltinFieldSlots ? Location() : variable.location),
         className(module, variable.owner), inState ? type.states[variable.state].name : "", variable.type,
         variable.location});
  }
  saved.states = namesOf(type.states);
  saved.location = type.location;
  saved.abstract = type.kind == Class::Kind::Abstract;
  return saved;
}

void require(bool holds) {
  if (!holds) throw FormatError(FormatError::Kind::Damaged, "the save is damaged: its types make no sense");
}

std::vector<std::string> otherNamesOf(const Module& module) {
  std::vector<std::string> names;
  const auto add = [&](const auto& rows) {
    for (const auto& row : rows) names.push_back(row.name);
  };
  add(module.events);
  for (const Function& function : module.functions) {
    const bool own = function.location.file != kNone && !module.files[function.location.file].library;
    if (function.kind == Function::Kind::Routine && own)
      names.push_back((function.owner ? module.classes[function.owner].name + '.' : "") + function.name);
  }
  if (!module.production) return names;
  const Production& production = *module.production;
  for (const auto* plain : {&production.images, &production.sounds})
    names.insert(names.end(), plain->begin(), plain->end());
  add(production.overlays);
  add(production.scenes);
  for (const Overlay& overlay : production.overlays) add(overlay.texts);
  for (const Scene& scene : production.scenes) add(scene.sprites);
  return names;
}

}  // namespace

std::vector<GlobalId> savedGlobals(const Module& module) {
  std::vector<GlobalId> ids;
  for (const GlobalId id : module.globals.ids()) {
    if (module.globals[id].kind == Variable::Kind::Plain) ids.push_back(id);
  }
  return ids;
}

Schema schemaOf(const Module& module) {
  Schema schema;
  for (const Type& type : module.types) {
    const std::string name =
        type.owner ? className(module, type.owner) + '.' + type.name : savedName(module, type.name, type.location);
    schema.types.push_back({type.kind, type.of, name, type.members, type.location});
  }
  for (const GlobalId id : savedGlobals(module)) {
    const Variable& global = module.globals[id];
    schema.globals.push_back({savedName(module, global.name, global.location), "", "", global.type, global.location});
  }
  for (const ClassId id : module.classes.ids()) schema.classes.push_back(classOf(module, id));
  for (const ReaType& type : module.reaTypes) {
    SavedClass& saved = schema.reaTypes.emplace_back(SavedClass{.name = type.name, .location = type.location});
    for (const ReaField& field : type.columns)
      saved.variables.push_back({field.name, "", "", field.type, field.location});
  }
  schema.verbs = namesOf(declaredVerbs(module));
  schema.rooms = namesOf(module.rooms);
  schema.things = namesOf(module.things);
  for (const Thing& thing : module.things) schema.homes.push_back(thing.home().index);
  schema.conditions = namesOf(module.conditions);
  schema.seeds.emplace();
  for (const ReaSeed& seed : module.reaWorld) {
    std::vector<u32> fields(seed.values.size());
    std::iota(fields.begin(), fields.end(), 0);
    schema.seeds->push_back({seed.type.index, !seed.name.empty(), seed.name.empty() ? digestOf(seed, fields) : 0});
    if (!seed.name.empty()) schema.worldNames.push_back(seed.name);
  }
  schema.maps.emplace();
  for (const GridMap& map : module.maps) schema.maps->push_back({map.name});
  for (const Script& script : module.scripts) {
    SavedScript& saved = schema.scripts.emplace_back(SavedScript{.name = script.name, .location = script.location});
    std::string words;
    for (const Trigger& trigger : script.triggers) {
      if (trigger.kind == Trigger::Kind::Timer) saved.timers.push_back(trigger.period);
      words += ',' + trigger.event + (trigger.verb ? module.verbs[trigger.verb].name : "") +
               (trigger.room ? module.rooms[trigger.room].name : "");
      for (const ThingId object : trigger.objects) words += ' ' + (object ? module.things[object].name : "*");
    }
    schema.triggers.push_back(crc32(words));
  }
  schema.otherNames = otherNamesOf(module);
  schema.renames = module.renames;
  return schema;
}

u32 digestOf(const ReaSeed& seed, const std::vector<u32>& fields) {
  ByteWriter values;
  for (const u32 field : fields) values.write(field < seed.values.size() ? seed.values[field] : Value());
  return crc32(values.bytes());
}

Routine routineOf(const Module& module, FunctionId id, ScriptId script, ClassId entityClass) {
  const Function& function = module.functions[id];
  Routine routine{.owner = function.owner.index,
                  .name = savedName(module, function.name, function.owner ? Location() : function.location),
                  .location = function.location,
                  .function = id};
  if (function.kind == Function::Kind::Script) {
    routine.kind = Routine::Kind::Script;
    routine.owner = script.index;
  } else if (function.kind == Function::Kind::StateInit || function.kind == Function::Kind::StateLoop) {
    routine.kind = function.kind == Function::Kind::StateInit ? Routine::Kind::Init : Routine::Kind::Loop;
    routine.owner = entityClass.index;
    routine.state = function.state;
  }
  return routine;
}

std::string heldName(const Module& module, FunctionId routine) {
  return savedName(module, module.functions[routine].name, module.functions[routine].location);
}

Types layoutsOf(const Schema& schema) {
  Types types;
  std::vector<u32> depths;
  for (const SavedType& type : schema.types) {
    require(type.kind <= TypeKind::Routine);
    require(types.size() > kError.index || static_cast<u8>(type.kind) == types.size());
    require(type.kind != TypeKind::Entity || type.of == kNone || type.of < schema.classes.size());
    require(type.kind != TypeKind::ReaEntity || type.of < schema.reaTypes.size());
    require(type.kind != TypeKind::Enum || !type.members.empty());
    const bool wraps =
        type.kind == TypeKind::Array || type.kind == TypeKind::Reference || type.kind == TypeKind::Dictionary;
    require(!wraps || (type.of < types.size() && depths[type.of] < kDeepestType));
    Type row{.kind = type.kind, .of = type.of, .name = type.name, .members = type.members};
    u32 depth = wraps ? depths[type.of] + 1 : 0;
    for (const TypeId part : row.isComposite() ? parametersOf(row) : std::vector<TypeId>()) {
      require(types.has(part));
      if (row.isEntry()) depth = std::max(depth, depths[part.index]);
    }
    require(row.kind != TypeKind::Routine || row.of < types.size());
    require(row.kind != TypeKind::Dictionary || types[TypeId(row.of)].isEntry());
    depths.push_back(depth);
    types.add(std::move(row));
  }
  require(types.size() > kError.index && !layOut(types));
  for (const Type& type : types) {
    const auto storable = [&](TypeId id) { return !types[id].slots.empty() && types[id].kind != TypeKind::Reference; };
    if (type.kind == TypeKind::Array || type.kind == TypeKind::Reference) require(storable(TypeId(type.of)));
    if (type.isEntry()) {
      require(type.members[0].type == kInt);
      for (const TypeId slot : types[keyOfEntry(type)].slots) require(canBeInKey(types[slot].kind));
    }
    if (type.kind != TypeKind::Record) continue;
    for (const Member& member : type.members) require(storable(member.type));
  }
  return types;
}

std::string_view plainName(std::string_view name) {
  return name.substr(name.starts_with(kLibrary) ? kLibrary.size() : 0);
}

std::string typeName(const Schema& schema, TypeId id) {
  constexpr std::array<std::string_view, 9> kBasic = {"nothing", "int",   "real", "bool",     "string",
                                                      "point",   "thing", "room", "direction"};
  const SavedType& type = schema.types[id.index];
  if (static_cast<u8>(type.kind) < kBasic.size()) return std::string(kBasic[static_cast<u8>(type.kind)]);
  switch (type.kind) {
    case TypeKind::Entity: return std::string(type.of == kNone ? "entity" : plainName(schema.classes[type.of].name));
    case TypeKind::ReaEntity: return "Ref " + schema.reaTypes[type.of].name;
    case TypeKind::Array: return "array of " + typeName(schema, TypeId(type.of));
    case TypeKind::Dictionary:
      return fmt::format("dictionary of {} to {}", typeName(schema, schema.types[type.of].members[1].type),
                         typeName(schema, schema.types[type.of].members[2].type));
    case TypeKind::Reference: return "var " + typeName(schema, TypeId(type.of));
    default: return std::string(plainName(type.name));
  }
}

std::string scopeOf(const Schema& schema, const Routine& routine) {
  const std::string phrase = describe(schema, routine);
  const std::size_t quote = phrase.find('\'');
  return phrase.substr(quote + 1, phrase.size() - quote - 2);
}

std::string describe(const Schema& schema, const Routine& routine) {
  if (routine.kind == Routine::Kind::Script) return fmt::format("the script '{}'", schema.scripts[routine.owner].name);
  if (routine.owner == kNone) return fmt::format("'{}'", plainName(routine.name));
  const SavedClass& owner = schema.classes[routine.owner];
  if (routine.kind == Routine::Kind::Plain) return fmt::format("'{}.{}'", plainName(owner.name), routine.name);
  return fmt::format("'{}.{}.{}'", plainName(owner.name), owner.states[routine.state].name, routine.name);
}

}  // namespace fabula::save
