#pragma once

#include <list>
#include <map>
#include <set>

#include "vm/bytecode/builtins.hpp"
#include "vm/save/align.hpp"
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

/// What an entity that is in a state gets for the variables that the state has gained.
struct StateStart {
  std::vector<std::pair<u32, Instruction>> slots;
  std::vector<Hazard> hazards;  ///< With any, it can't stay where it is.
};

struct ClassTarget : Target {
  Targets variables, states;
  std::vector<u32> newVariables;
  std::vector<StateStart> idle;  ///< For each state, where none of its code is waiting.
  std::vector<Hazard> lineage;   ///< It no longer expands what it did.
  std::vector<Hazard> entities;  ///< It can have none any more.
};

struct ScriptTarget : Target {
  Targets timers;  ///< Indexes of triggers.
  std::vector<Hazard> visits;
};

struct MarkTarget : Target {
  std::vector<u32> kept;  ///< For each value that the old mark keeps, the new mark's, or kNone.
  StateStart state;
  Target counter;          ///< A GlobalId. One that is simply gone has no hazard.
  std::vector<u32> steps;  ///< As in Placing.
};

/// For the entities of one REA type that WORLD made.
struct SeedsTarget {
  std::vector<Value> values;  ///< Those of the new fields of the unnamed ones.
  std::vector<Hazard> hazards;
};

struct TextTarget {
  std::string text;
  std::vector<Hazard> hazards;
};

/// A step that changes the game, and that only the old routine or only the new one has.
struct Stray {
  const Mark* mark;
  u32 index;
  bool gained;
};

struct RoutineTarget : Target {
  const Outline* outline = nullptr;
  std::vector<MarkTarget> marks;
  std::vector<Stray> strays;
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
  std::vector<SeedsTarget> seeds;                           ///< For each old REA type.
  std::vector<u32> newSeeds;                                ///< The entities that WORLD has gained.
  std::map<std::string, TextTarget, std::less<>> mapNames;  ///< Those that are no longer as they were.
  std::vector<Hazard> arrays;                               ///< For a save that holds any.
  Renames renames;

  /// What an entity of WORLD is called now.
  std::string seedName(const std::string& name) const;

  /// What a sprite, scene or the like is called now.
  std::string resourceName(Resource kind, const std::string& name) const;
  /// The FunctionId of the routine that a variable of the new routine type held by this name.
  Target heldRoutine(const std::string& name, TypeId type) const;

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
  void matchThings();
  void matchScripts();
  void doubtVisits();
  /// A script that is gone has become the new one that has most of its lines.
  void followLines(Targets& matched);

  // mapping_code.cpp
  void matchRoutines();
  FunctionId findRoutine(const Routine& routine, NameIndex& plain) const;
  const Outline& outlineOf(FunctionId function);
  std::vector<Placing> placeMarks(const Routine& routine, RoutineTarget& target);
  void matchMarks(const Routine& routine, RoutineTarget& target);
  void followCounters(const Routine& routine, RoutineTarget& target);

  // mapping_changes.cpp
  void matchChanges();
  void matchChangesInCalls(u32 routine);
  void matchCarriers(u32 routine, const std::set<std::string>& newVariables);
  void matchChangesAcross(u32 caller, const Stray& outer, u32 callee, const Stray& inner);
  void refuseCrossed(u32 routine, const std::function<bool(u32 place)>& isCrossed, const Stray& stray);
  bool leadsTo(FunctionId from, FunctionId to) const;

  // mapping_kept.cpp
  /// Whether the steps that name a variable differ, among some of an old routine and some of a new.
  bool usesDiffer(const std::string& name, std::span<const Mark> before, std::span<const Mark> after) const;
  bool sameOrigin(const Terms& before, const Terms& after, bool literals) const;
  void matchKept(const Routine& routine, u32 place, const Outline& outline, MarkTarget& target) const;
  void matchTemporaries(const Routine& routine, const Mark& before, const Mark& after, std::vector<u32>& kept,
                        std::vector<bool>& filled) const;
  /// For these of the new class's variables: at a mark of the state's `init` or `loop`, or else with nothing waiting.
  StateStart startOfState(u32 type, u32 state, const std::vector<u32>& variables, const Mark* mark = nullptr) const;
  /// Those of the old class's that belong to this state code's state, and whose uses in it have changed.
  std::vector<u32> reworkedVariables(const Routine& routine, const Outline& outline) const;
  void matchStateVariables(const Routine& routine, u32 place, const Outline& outline, const std::vector<u32>& reworked,
                           MarkTarget& target) const;

  // mapping_world.cpp
  void matchSeeds();
  struct OldSeeds {
    std::multiset<u32> unnamed;  ///< Their digests.
    u32 lostNames = 0;
  };
  void matchSeedsOf(u32 type, OldSeeds before, const std::vector<u32>& candidates,
                    const std::set<std::string>& declared);
  void matchMaps();

  /// A `Once`, a `Cycle` or a `once` option of the new game.
  struct Counter {
    ScriptId script;
    GlobalId variable;
    Node node;
  };
  const std::vector<Counter>& allCounters(bool flat);

  const Outliner outliner_;
  std::map<FunctionId, Outline> outlines_;
  std::list<Outline> spliced_;
  std::map<bool, std::vector<Counter>> counters_;
  std::map<std::string, std::string> seedNames_;
  mutable std::multimap<std::string, FunctionId> routinesByName_;  ///< In lower case, once any is asked for.
};

/// What loading anyway does about a place that is lost.
std::string remedyFor(const Routine& routine);

/// The problem of a place that a change to the game has crossed.
std::string crossedBy(const Module& module, Location change);

std::string lacksValue(const Schema& old, const Routine& routine, const Mark& place, std::string_view variable);

/// Whether a frame of `callee` can stand on a call of `called`: it is that, or the same method of another class.
bool canBeCalled(const Module& module, FunctionId called, FunctionId callee);
/// For a call that is still there, but leads elsewhere.
Hazard otherCallee(const Schema& old, const Routine& routine, const Mark& before, const Mark& after);

/// Why the new game can't hold this resource, if it can't.
std::optional<Hazard> checkResource(const Module& module, Resource kind, const std::string& name);

}  // namespace fabula::save
