#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vm/bytecode/ids.hpp"
#include "vm/text/wording.hpp"

namespace fabula {

enum class Op : u8 {
#define FABULA_OPCODE(name, ...) name,
#include "vm/bytecode/opcodes.def"
#undef FABULA_OPCODE
};

/// What an operand is. opcodes.def explains them.
enum class Role : u8 {
  None,
  Out,
  OutInt,
  OutReal,
  OutBool,
  OutString,
  OutEntity,
  In,
  InInt,
  InReal,
  InBool,
  InString,
  InEntity,
  OutList,
  InList,
  Place,
  Label,
  Fork,
  Statement,
  Text,
  Type,
  Function,
  Class,
  Message,
  ReaType,
  Builtin,
  Number,
  Line,
};

struct OpInfo {
  std::string_view name;
  Role a, b, c;
  std::string_view meaning;
};

std::span<const OpInfo> opcodes();
inline const OpInfo& infoOf(Op op) { return opcodes()[static_cast<u8>(op)]; }

struct Instruction {
  Op op = Op::Return;
  u32 a = 0, b = 0, c = 0;
  FABULA_FIELDS(op, a, b, c)

  u64 constantBits() const { return u64{c} << 32 | b; }
};

/// Where a slot is: a root, then any number of steps into arrays.
struct Place {
  enum class Root : u8 {
    Register,   ///< The register `offset`.
    Global,     ///< The slot `offset` of the globals.
    Field,      ///< The slot `offset` of the entity in the register `base`, which must live.
    Reference,  ///< The slot `offset` of what the register `base` refers to.
  };
  Root root = Root::Register;
  u32 base = 0;
  u32 offset = 0;
  /// A list of pairs: the int register that holds an index, and the slot within that element.
  u32 steps = 0;
  /// The type of the slot; for Refer, FetchNative and FlushNative, of the whole value that starts there.
  TypeId type;
  FABULA_FIELDS(root, base, offset, steps, type)
};

struct Fork {
  /// A Loop and a Cutscene have one branch. A Loop's never ends: a Break completes it.
  enum class Kind : u8 { All, Any, Race, Loop, Cutscene };
  struct Branch {
    u32 start = 0;
    bool background = false;  ///< Settling doesn't wait for it, nor for anything that it starts.
    FABULA_FIELDS(start, background)
  };
  Kind kind = Kind::All;
  std::vector<Branch> branches;  ///< In order. Each runs up to the start of the next, and the last up to `next`.
  u32 next = 0;
  FABULA_FIELDS(kind, branches, next)
};

struct Statement {
  /// A Condition is an `if`, an `elseif`, a loop's test or a `case`. An Option starts the code of a chosen option.
  enum class Kind : u8 { Simple, Condition, Controller, Option };
  Kind kind = Kind::Simple;
  Location location;
  u32 begin = 0, end = 0;  ///< Its bytes in the file's text, without the statements inside it.
  FABULA_FIELDS(kind, location, begin, end)
};

/// A named variable. The parameters come first. No other variable or temporary uses its registers while it is in scope.
struct Local {
  std::string name;
  TypeId type;
  u32 first = 0;           ///< Its first register.
  u32 begin = 0, end = 0;  ///< The instructions over which it is in scope.
  FABULA_FIELDS(name, type, first, begin, end)
};

/// A script's local or parameter. Each run of the body has a value of its own, which all its branches share.
struct ScriptLocal {
  GlobalId variable;
  bool parameter = false;  ///< Whoever starts the body has stored its value.
  u32 begin = 0, end = 0;  ///< The instructions over which it is in scope.
  FABULA_FIELDS(variable, parameter, begin, end)
};

struct Function {
  enum class Kind : u8 {
    Routine,      ///< A function, procedure, operator or method.
    Action,       ///< A routine that the event of its name runs.
    Script,       ///< A script's body. Ends in EndBranch, never Return.
    Test,         ///< A guard, an ending or a `never`: takes nothing and gives a bool.
    Initializer,  ///< Stores the first value of a global, or of fields.
    Handler,
    Gateway,
    StateInit,
    StateLoop,
    StateExit,
    Rule,  ///< One expression of an REA rule: takes the entity, if the rule has a source.
  };
  std::string name;  ///< Without its class or state. `qualifiedName` adds them.
  Kind kind = Kind::Routine;
  Language language = Language::Carl;
  Location location;
  ClassId owner;        ///< If set, the first parameter is `self`, and register 0 is never written.
  u32 state = kNone;    ///< Among the owner's states, for what a state holds.
  u32 method = kNone;   ///< In Class::methods.
  bool latent = false;  ///< May wait. Only a latent function calls one. Scripts and state code that waits are latent.
  bool native = false;  ///< Has no code, and no registers but its parameters'.
  std::vector<TypeId> parameters;
  TypeId result{0};

  /// Each register keeps one scalar type throughout. The parameters' slots come first; the rest start as zero.
  std::vector<TypeId> registers;
  std::vector<Instruction> code;
  std::vector<Location> locations;  ///< One for each instruction.
  std::vector<u32> lists{0};        ///< Each list is its length, then its items. The one at 0 is empty.
  std::vector<Place> places;
  std::vector<Fork> forks;
  std::vector<Statement> statements;
  std::vector<Local> locals;
  std::vector<ScriptLocal> scriptLocals;
  FABULA_FIELDS(name, kind, language, location, owner, state, method, latent, native, parameters, result, registers,
                code, locations, lists, places, forks, statements, locals, scriptLocals)

  std::span<const u32> list(u32 start) const { return {lists.data() + start + 1, lists[start]}; }
};

/// An expression or assignment compiled for a game that is already running.
struct Snippet {
  /// Takes nothing. Its registers start with those of the frame that it was compiled for, if any.
  Function function;
  /// Its own texts, numbered on from the module's. It can add no types.
  std::vector<std::string> texts;
  std::vector<Line> lines;  ///< Its templates, likewise.
};

}  // namespace fabula
