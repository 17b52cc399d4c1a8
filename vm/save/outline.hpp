#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vm/bytecode/module.hpp"

namespace fabula::save {

/// A value that a suspended frame keeps.
struct Kept {
  std::string name;  ///< Empty for a temporary, which is one slot.
  TypeId type;
  FABULA_FIELDS(name, type)

  u32 first = 0;  ///< Its first register.
  bool parameter = false;
  /// What the code before the wait leaves in its registers, for a save from before the local was added: each a
  /// Constant, a Text, or a Clear where it isn't known.
  std::vector<Instruction> start;
};

/// One step of a routine. Only what is listed in FABULA_FIELDS is saved; the rest tells where it is in today's module.
struct Mark {
  /// A Statement is only a landmark. A Branch is a child of a Fork, and the parent of what is in it.
  enum class Kind : u8 { Statement, Wait, Call, Fork, Branch, Run, Choose, Option, Counter };
  Kind kind = Kind::Statement;
  std::string what;                ///< A built-in's or a fork's name, or the like. A mark never changes this,
  std::vector<std::string> names;  ///< nor, without a declared rename, the names that say what it is about.
  std::string detail;              ///< Its texts and numbers, which may change.
  u32 parent = kNone;
  bool counts = false;  ///< It has a hidden variable.
  std::vector<Kept> locals, temporaries;
  FABULA_FIELDS(kind, what, names, detail, parent, counts, locals, temporaries)

  u32 pc = 0;                       ///< Its instruction; for an Option or a Branch, the first of its code.
  u32 branch = 0;                   ///< Which of its fork's a Branch is.
  u32 choose = kNone;               ///< An Option's Choose.
  std::optional<std::string> text;  ///< An Option's, if it is a literal.
  GlobalId counter;
  Location location;

  bool suspends() const {
    return kind != Kind::Statement && kind != Kind::Branch && kind != Kind::Option && kind != Kind::Counter;
  }
};

/// A routine's steps in the order of its code, without the code: enough to find a place again after an edit.
using Outline = std::vector<Mark>;

/// Derives outlines from one module's bytecode.
class Outliner {
 public:
  explicit Outliner(const Module& module);
  Outline outline(FunctionId function) const;

 private:
  const Module& module_;
  std::vector<std::vector<GlobalId>> counters_;  ///< For each function.
};

/// The index of the mark of this kind, or that suspends, at an instruction; or kNone.
u32 suspendingMarkAt(const Outline& outline, u32 pc);
u32 optionMarkAt(const Outline& outline, u32 pc);

/// `waitEvent Bell`, `the call of Bake`: for messages.
std::string describe(const Mark& mark);

/// The variable that holds a slot, among some that lie end to end.
u32 variableAt(const std::vector<Variable>& variables, u32 slot);

}  // namespace fabula::save
