#pragma once

#include "vm/save/outline.hpp"

namespace fabula::save {

/// Locations aren't saved, so that moving a declaration changes no save. `compat` points at them.
struct Named {
  std::string name;
  FABULA_FIELDS(name)
  Location location;
};

struct Field {
  std::string name;
  std::string owner, state;  ///< The class that declares it and the state that it belongs to, if any.
  TypeId type;
  FABULA_FIELDS(name, owner, state, type)
  Location location;
};

struct SavedType {
  TypeKind kind = TypeKind::Void;
  u32 of = kNone;
  std::string name;
  std::vector<Member> members;
  FABULA_FIELDS(kind, of, name, members)
  Location location;
};

/// A class, or an REA type.
struct SavedClass {
  std::string name;
  bool single = false;
  u32 parent = kNone;
  std::vector<Field> variables;
  std::vector<Named> states;
  FABULA_FIELDS(name, single, parent, variables, states)
  Location location;
  bool abstract = false;
};

struct SavedScript {
  std::string name;
  std::vector<Micros> timers;  ///< The period of each timer trigger.
  FABULA_FIELDS(name, timers)
  Location location;
};

struct Routine {
  enum class Kind : u8 { Script, Init, Loop, Plain };
  Kind kind = Kind::Plain;
  /// A script's index; for state code, the entity's class; for a method, the class that declares it; else kNone.
  u32 owner = kNone;
  u32 state = kNone;  ///< For state code, among that class's.
  std::string name;
  Outline outline;
  FABULA_FIELDS(kind, owner, state, name, outline)
  Location location;
  FunctionId function;
  bool flat = false;  ///< Its outline has no Tests and Arms, and no terms: see flat.hpp.
};

/// An entity of WORLD. The named ones are those of Schema::worldNames, in order.
struct SavedSeed {
  u32 type = 0;
  bool named = false;
  u32 digest = 0;
  FABULA_FIELDS(type, named, digest)
};

/// What a game declared, by name. A save's data refers to it by index. A library's names start with `library:`.
struct Schema {
  std::vector<SavedType> types;
  std::vector<Field> globals;  ///< Neither constants nor hidden variables.
  std::vector<SavedClass> classes, reaTypes;
  std::vector<Named> verbs, rooms, things, conditions;
  std::vector<std::string> worldNames;  ///< Those of WORLD's entities.
  std::vector<SavedScript> scripts;
  std::vector<Routine> routines;                ///< In a save, only those that it has a place or a counter in.
  std::vector<Binding> renames;                 ///< Those that had been declared already, and so don't apply to it.
  std::optional<std::vector<SavedSeed>> seeds;  ///< These two are missing where they aren't known.
  std::optional<std::vector<Named>> maps;
  std::vector<u32> homes;               ///< For each thing, the room that declares it, or kNone.
  std::vector<u32> triggers;            ///< For each script, a digest of its own; or none at all.
  std::vector<std::string> otherNames;  ///< Of its routines, methods, events and resources, for Renames.
  FABULA_FIELDS(types, globals, classes, reaTypes, verbs, rooms, things, conditions, worldNames, scripts, routines,
                renames, seeds, maps, homes, triggers, otherNames)
};

/// Without routines.
Schema schemaOf(const Module& module);
/// The module's globals that Schema::globals lists.
std::vector<GlobalId> savedGlobals(const Module& module);

/// Of the values of these fields, in this order. One that is kNone counts as zero.
u32 digestOf(const ReaSeed& seed, const std::vector<u32>& fields);

/// A routine's entry, without its outline. `entityClass` is needed for state code.
Routine routineOf(const Module& module, FunctionId function, ScriptId script, ClassId entityClass);

/// What a save calls a routine that a variable holds.
std::string heldName(const Module& module, FunctionId routine);

/// The types with their slots. Throws FormatError if they make no sense.
Types layoutsOf(const Schema& schema);

/// As CARL spells it.
std::string typeName(const Schema& schema, TypeId type);
/// `the script 'toll'`, `'Guard.Patrol.loop'`.
std::string describe(const Schema& schema, const Routine& routine);
/// What a rename calls the routine of a local.
std::string scopeOf(const Schema& schema, const Routine& routine);
/// Without `library:`.
std::string_view plainName(std::string_view name);

}  // namespace fabula::save
