#pragma once

#include <string>
#include <vector>

#include "vm/bytecode/ids.hpp"
#include "vm/support/value.hpp"

namespace fabula {

/// A global, a constant or a field.
struct Variable {
  enum class Kind : u8 {
    Plain,
    Constant,  ///< Not saved: a load gives it the new module's value.
    Once,      ///< The hidden bool of a `Once` or of a `once` option.
    Cycle,     ///< The hidden int of a `Cycle`: which of its statements is next.
    Stopping,  ///< Likewise, of a `Stopping`.
    Shuffle,   ///< The hidden bool of one statement of a `Shuffle`: it has run in this round.
    Visits,    ///< The hidden int that `visits` reads.
    Local,     ///< Holds a script's local or parameter while that script's code runs, and is zero otherwise.
  };
  std::string name;
  Kind kind = Kind::Plain;
  TypeId type;
  u32 slot = 0;  ///< Its first, among the globals or in the entity. A class's constants are globals.
  Location location;
  Value initial;           ///< None for zero.
  FunctionId initializer;  ///< Runs after `initial` is in place, where the first value isn't a constant.
  bool native = false;
  ClassId owner;      ///< The class that declares it.
  u32 state = kNone;  ///< The state that it belongs to, among the owner's.
  FunctionId script;  ///< For the kinds from Once to Visits: the function, and any statement in it that counts.
  u32 statement = kNone;
  FABULA_FIELDS(name, kind, type, slot, location, initial, initializer, native, owner, state, script, statement)

  bool isHidden() const { return kind >= Kind::Once; }
};

/// Every class's fields start with Name, Position and Speed.
inline constexpr u32 kNameSlot = 0, kPositionSlot = 1, kSpeedSlot = 3, kBuiltinFieldSlots = 4;

struct Message {
  std::string name;  ///< Without `On`.
  std::vector<TypeId> parameters;
  Location location;
  FABULA_FIELDS(name, parameters, location)
};

/// Both take `self`, then the message's parameters. Either may be missing.
struct Reaction {
  MessageId message;
  FunctionId gateway;
  FunctionId handler;
  FABULA_FIELDS(message, gateway, handler)
};

struct ClassState {
  std::string name;
  Location location;
  FunctionId init, loop, exit;       ///< None where the section is missing or empty.
  std::vector<Reaction> reactions;   ///< Its own, sorted by message.
  u32 firstSlot = 0, slotCount = 0;  ///< Its variables, which are zeroed on each entry.
  FABULA_FIELDS(name, location, init, loop, exit, reactions, firstSlot, slotCount)
};

/// Inheritance is worked out: the fields, methods and states start with the parent's at the same indexes, a namesake
/// having replaced a method or state, and the reactions include the inherited ones. A parent may come after its child.
struct Class {
  enum class Kind : u8 { Single, Spawned, Abstract };
  std::string name;
  Kind kind = Kind::Single;
  bool native = false;
  Location location;
  ClassId parent;
  std::vector<Variable>
      variables;  ///< End to end. Name, Position and Speed come first; states' variables are here too.
  std::vector<FunctionId> methods;
  std::vector<ClassState> states;
  u32 firstState = kNone;
  std::vector<Reaction> reactions;  ///< Sorted by message.
  FunctionId constructor;           ///< Calls the fields' initializers in order, if there are any.
  FABULA_FIELDS(name, kind, native, location, parent, variables, methods, states, firstState, reactions, constructor)
};

}  // namespace fabula
