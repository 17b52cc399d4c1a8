#pragma once

#include <map>

#include "vm/save/renames.hpp"
#include "vm/save/save.hpp"
#include "vm/save/schema.hpp"

namespace fabula::save {

/// Where something old is in the new module, and what is wrong with that. Whatever holds it meets these hazards.
struct Target {
  u32 index = kNone;
  std::vector<Hazard> hazards;

  explicit operator bool() const { return index != kNone; }
};
using Targets = std::vector<Target>;

struct TypeTarget {
  TypeId type;
  Targets members;         ///< Of an enum or a record.
  std::vector<u32> slots;  ///< For each old slot, the new one or kNone.
  bool whole = true;       ///< No member, however deep in the value's own slots, has a hazard.
};

struct ClassTarget : Target {
  Targets variables, states;
  std::vector<Hazard> lineage;  ///< It no longer expands what it did.
};

struct ScriptTarget : Target {
  Targets timers;  ///< Indexes of triggers.
};

struct MarkTarget : Target {
  Targets locals;  ///< In the new mark's. Its own hazards include theirs.
  Target counter;  ///< A GlobalId. One that is simply gone has no hazard.
};

struct RoutineTarget : Target {
  const Outline* outline = nullptr;
  std::vector<MarkTarget> marks;
};

/// The one comparison of what an old game declared with a new module, which loading and `compat` share: a load meets
/// the hazards of what its save holds, and `compat` lists those of all that a save could hold.
class Mapping {
 public:
  Mapping(const Schema& old, const Module& module);

  const Schema& old;
  const Types oldTypes;
  const Module& module;
  const Schema now;

  Targets verbs, rooms, things, conditions;
  Targets globals;  ///< GlobalIds.
  std::vector<ClassTarget> classes, reaTypes;
  std::vector<TypeTarget> types;
  std::vector<ScriptTarget> scripts;
  std::vector<RoutineTarget> routines;
  const Renames renames;

  /// What a sprite, scene or the like is called now.
  std::string resourceName(std::string_view kind, const std::string& name) const;

 private:
  template <class Rows>
  Targets matchNames(const Rows& before, const Rows& after, const std::vector<std::string>& scopes,
                     std::string_view noun, std::string_view remedy) const;
  Targets matchFields(const std::vector<Field>& before, const std::vector<Field>& after, const SavedClass* owner,
                      const SavedClass* newOwner, const Targets& states) const;
  void checkType(Target& target, std::string_view what, TypeId before, TypeId after, Location location) const;
  void matchClasses();
  void matchTypes();
  void matchMembers(u32 type);
  void layOutType(u32 type);
  void matchScripts();
  void matchRoutines();
  FunctionId findRoutine(const Routine& routine, NameIndex& plain) const;
  void matchMarks(const Routine& routine, RoutineTarget& target) const;
  void matchKept(const Routine& routine, const Mark& before, const Mark& after, MarkTarget& target) const;

  std::map<FunctionId, Outline> outlines_;
};

/// Whether a frame of `callee` can stand on a call of `called`: it is that, or the same method of another class.
bool canBeCalled(const Module& module, FunctionId called, FunctionId callee);
/// For a call that is still there, but leads elsewhere.
Hazard otherCallee(const Schema& old, const Routine& routine, const Mark& before, const Mark& after);

/// Why the new game can't hold this resource, if it can't.
std::optional<Hazard> checkResource(const Module& module, std::string_view kind, const std::string& name);

}  // namespace fabula::save
