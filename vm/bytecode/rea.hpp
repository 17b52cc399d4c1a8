#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vm/bytecode/ids.hpp"
#include "vm/support/value.hpp"

namespace fabula {

struct ReaField {
  std::string name;
  TypeId type;
  u32 slot = 0;  ///< Its first. A type's fields lie end to end, and each slot is a column.
  Location location;
  FABULA_FIELDS(name, type, slot, location)
};

struct ReaType {
  std::string name;
  Location location;
  std::vector<ReaField> columns;
  std::vector<ReaActionId> actions;  ///< Those that its entities are sources of, each once.
  FABULA_FIELDS(name, location, columns, actions)
};

/// A field, or else a literal. Clauses name fields, since one action may have several types on either side.
struct ReaOperand {
  std::string field;
  Value literal;
  FABULA_FIELDS(field, literal)
};

/// One node of a restriction in postfix order.
struct ReaTest {
  enum class Kind : u8 { Equal, NotEqual, Less, AtMost, Greater, AtLeast, And, Or, Not };
  Kind kind = Kind::Equal;
  std::string sourceField;
  ReaOperand target;
  FABULA_FIELDS(kind, sourceField, target)
};

/// A TRANSFER or an OUTPUT.
struct ReaTransfer {
  enum class Kind : u8 { Add, Subtract, Set };
  Kind kind = Kind::Add;
  bool constant = false;
  std::string field;
  ReaOperand amount;
  double factor = 1;
  Location location;
  FABULA_FIELDS(kind, constant, field, amount, factor, location)
};

struct ReaInsert {
  std::string field;  ///< Empty for `this`.
  std::string list;
  Location location;
  FABULA_FIELDS(field, list, location)
};

struct ReaThreshold {
  std::string field;
  ReaOperand level;
  Location location;
  FABULA_FIELDS(field, level, location)
};

struct ReaAction {
  std::string name;
  Location location;
  bool targetsSelf = false;
  std::vector<ReaTypeId> targets;
  std::vector<ReaTest> restriction;
  std::optional<ReaOperand> radius;
  std::vector<ReaTransfer> transfers;
  std::vector<ReaInsert> inserts;
  std::vector<ReaThreshold> thresholds;
  std::vector<ReaTransfer> outputs;
  FABULA_FIELDS(name, location, targetsSelf, targets, restriction, radius, transfers, inserts, thresholds, outputs)
};

/// Its expressions are functions of the kind Rule.
struct ReaRule {
  enum class Kind : u8 { Assign, Spawn, Remove, Fire };
  struct Write {
    u32 field = 0;  ///< In `source` for Assign, and in `spawned` for Spawn.
    FunctionId value;
    FABULA_FIELDS(field, value)
  };
  Kind kind = Kind::Assign;
  Location location;
  ReaTypeId source;  ///< It runs for each entity of this type, or once a frame without one.
  FunctionId when;   ///< None for always.
  ReaTypeId spawned;
  std::vector<Write> writes;
  std::string event;
  MessageId message;  ///< Whose handlers get the event with these arguments, if it has any.
  std::vector<FunctionId> arguments;
  FABULA_FIELDS(kind, location, source, when, spawned, writes, event, message, arguments)
};

/// An entity of `WORLD` or of a world file.
struct ReaSeed {
  std::string name;  ///< May be empty.
  ReaTypeId type;
  std::vector<Value> values;  ///< One for each field: None for zero, a Name for a reference.
  Location location;
  FABULA_FIELDS(name, type, values, location)
};

}  // namespace fabula
