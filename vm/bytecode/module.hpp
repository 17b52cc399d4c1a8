#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vm/bytecode/classes.hpp"
#include "vm/bytecode/function.hpp"
#include "vm/bytecode/maps.hpp"
#include "vm/bytecode/production.hpp"
#include "vm/bytecode/rea.hpp"
#include "vm/bytecode/story.hpp"
#include "vm/bytecode/types.hpp"

namespace fabula {

struct ModuleFile {
  std::string path;
  /// As the compiler read it: UTF-8 with LF. Tools quote it; nothing runs from it, and a shipped module lacks it.
  std::string text;
  bool library = false;  ///< What it declares is hidden by the game's namesakes.
  u64 checksum = 0;      ///< In a module that was read: the `sourceChecksum` of the text, kept or not.
  FABULA_FIELDS(path, text, library, checksum)
};

/// Tells whether a file on disk is still the one that was compiled.
u64 sourceChecksum(std::string_view text);

/// An event that an action or a handler takes, or that a literal names. Others may be fired and waited for all the
/// same.
struct Event {
  std::string name;
  FunctionId action;
  MessageId message;  ///< Parameterless.
  FABULA_FIELDS(name, action, message)
};

/// A compiled game: plain data, in source order, with all that is needed to check an expression against it.
struct Module {
  std::vector<ModuleFile> files;
  Types types = basicTypes();
  std::vector<std::string> texts;
  Table<FunctionId, Function> functions;
  Table<GlobalId, Variable> globals;  ///< End to end.
  std::vector<GlobalId> initialized;  ///< Those with an initializer, each after those that it needs.
  std::vector<Event> events;
  Table<MessageId, Message> messages;
  Table<ClassId, Class> classes;

  Table<VerbId, Verb> verbs;
  Table<RoomId, Room> rooms;
  Table<ThingId, Thing> things;
  ThingId player;
  RoomId startRoom;
  Table<ScriptId, Script> scripts;
  Table<ConditionId, Condition> conditions;
  std::optional<Production> production;
  std::vector<Button> buttons;

  Table<ReaTypeId, ReaType> reaTypes;
  Table<ReaActionId, ReaAction> reaActions;
  std::vector<ReaRule> reaRules;
  std::vector<ReaSeed> reaWorld;

  std::vector<GridMap> maps;
  WorldSettings world;
  std::vector<Binding> renames;
  std::vector<TypeId> indexTypes;  ///< The enums whose members index an array that a save may hold.
  Wording wording;

  FABULA_FIELDS(files, types, texts, functions, globals, initialized, events, messages, classes, verbs, rooms, things,
                player, startRoom, scripts, conditions, production, reaTypes, reaActions, reaRules, reaWorld, maps,
                world, renames, wording, buttons, indexTypes)

  u32 version = 0;  ///< That of the file that it was read from, if any.
};

/// Those that the game declares.
inline std::span<const Verb> declaredVerbs(const Module& module) {
  const bool implied = !module.verbs.empty() && module.verbs.back().implied;
  return {module.verbs.data(), module.verbs.size() - (implied ? 1 : 0)};
}

/// Whether any of its code can hand control to another character.
bool switchesPlayer(const Module& module);

/// Whether `child` is `ancestor` or expands it.
bool expands(const Module& module, ClassId child, ClassId ancestor);

/// Whether a slot of the type `from` may be copied as it is to one of `to`: the same type, an entity of a subclass, or
/// an array of such.
bool isAssignable(const Module& module, TypeId from, TypeId to);
/// For the verifier, which knows ancestors in constant time and counts each array that it looks into.
bool isAssignable(const Types& types, TypeId from, TypeId to, auto expands, auto looksInto) {
  for (; from != to && types[from].kind == TypeKind::Array && types[to].kind == TypeKind::Array; looksInto()) {
    from = TypeId(types[from].of);
    to = TypeId(types[to].of);
  }
  return from == to || (types[from].kind == TypeKind::Entity && types[to].kind == TypeKind::Entity &&
                        (types[to].of == kNone || expands(ClassId(types[from].of), ClassId(types[to].of))));
}

/// Whether a value of the routine type can be this function: one that is no method, doesn't wait, and takes and gives
/// what the type says.
bool canHold(const Module& module, TypeId routine, const Function& function);
bool canHold(const Type& routine, const Function& function, auto assignable) {
  bool fits = !function.owner && !function.latent &&
              (function.kind == Function::Kind::Routine || function.kind == Function::Kind::Action) &&
              function.parameters.size() == routine.members.size() && assignable(function.result, TypeId(routine.of));
  for (std::size_t at = 0; fits && at < routine.members.size(); ++at)
    fits = assignable(routine.members[at].type, function.parameters[at]);
  return fits;
}
/// `function(integer, var string): boolean`.
std::string signatureName(const Module& module, const std::vector<TypeId>& parameters, TypeId result);
/// As `signatureType`, but it knows the module's own arrays too.
TypeId signatureType(const Module& module, char letter);

/// The scalar type of each slot of these variables, or of these parameters.
std::vector<TypeId> slotTypes(const Module& module, const std::vector<Variable>& variables);
std::vector<TypeId> slotTypes(const Module& module, const std::vector<TypeId>& parameters);

/// The global slots of a script's locals, end to end: the order in which a run keeps their values.
std::vector<u32> localSlots(const Module& module, const Function& script);

/// As the language spells it: `int` or `integer`, `array of Guard`, `List Ref Player`.
std::string typeName(const Module& module, TypeId type, Language language = Language::Carl);

/// `twice`, `Guard.Greet`, `Guard.Patrol.loop`.
std::string qualifiedName(const Module& module, const Function& function);

/// `file:line:column`.
std::string describe(const Module& module, Location location);

/// The line's text without its end, or nothing if the module lacks it.
std::string_view sourceLine(const Module& module, Location location);

std::string_view sourceText(const Module& module, const Statement& statement);

}  // namespace fabula
