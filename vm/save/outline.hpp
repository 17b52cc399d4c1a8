#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "vm/save/tracker.hpp"

namespace fabula::save {

/// A value that a suspended frame keeps.
struct Kept {
  std::string name;  ///< Empty for a temporary, which is one slot.
  TypeId type;
  bool live = true;  ///< The code after the wait may read it.
  Terms origin;      ///< How it was computed.
  FABULA_FIELDS(name, type, live, origin)

  u32 first = 0;  ///< Its first register, or for a script its place among `localSlots`.
  bool parameter = false;
  Constants start;  ///< What the code before the wait leaves in each of its registers, where that is certain.
};

/// One step of a routine. Only what is listed in FABULA_FIELDS is saved; the rest tells where it is in today's module.
struct Mark {
  /// A Statement is only a landmark. A Fork's children are Branches, a Choose's are Options, and those of a Test (an
  /// `if`, a `case` or a loop) or of a Counter (a `Once`, `Cycle`, `Stopping` or `Shuffle`) are Arms. Those hold steps
  /// again.
  enum class Kind : u8 { Statement, Wait, Call, Fork, Branch, Run, Choose, Option, Counter, Test, Arm };
  Kind kind = Kind::Statement;
  std::string what;                ///< A built-in's or a fork's name, or the like. A mark never changes this,
  std::vector<std::string> names;  ///< nor, without a declared rename, the names that say what it is about.
  std::string detail;              ///< Its texts and numbers, which may change.
  u32 parent = kNone;
  bool counts = false;  ///< It has a hidden variable.
  std::vector<Kept> locals, temporaries;
  /// Whatever else tells it from others. For an Arm, the comparisons that lead into it, and for an Option those of its
  /// guard, each ending in kHolds or kFails.
  Terms terms;
  bool changes = false;  ///< It matters whether it runs once, twice or never.
  std::string line;      ///< The id of the line that it shows, if that outlasts edits.
  FABULA_FIELDS(kind, what, names, detail, parent, counts, locals, temporaries, terms, changes, line)

  FunctionId function;
  u32 via = kNone;                  ///< Where a callee's marks stand among its caller's, the mark of the call.
  bool spliced = false;             ///< It is such a call, and so no step itself.
  u32 pc = 0;                       ///< Its instruction; for an Option, a Branch or an Arm, the first of its code.
  u32 ordinal = 0;                  ///< Which of its parent's a Branch, an Option or an Arm is.
  std::optional<std::string> text;  ///< An Option's, if it is a literal.
  LineId shows;
  GlobalId counter;
  Constants stateSlots;  ///< What the code before a wait in a state's own code leaves in the state's variables.
  Location location;

  bool suspends() const {
    return kind == Kind::Wait || kind == Kind::Call || kind == Kind::Fork || kind == Kind::Run || kind == Kind::Choose;
  }
  bool isCycle() const { return kind == Kind::Counter && (what == "Cycle" || what == "Stopping"); }

  /// The locals, then the temporaries.
  u32 keptCount() const { return static_cast<u32>(locals.size() + temporaries.size()); }
  const Kept& kept(u32 index) const {
    return index < locals.size() ? locals[index] : temporaries[index - locals.size()];
  }
};

/// A routine's steps as a tree, in the order of its code and without the code: enough to find a place again after an
/// edit.
using Outline = std::vector<Mark>;

/// Derives outlines from one module's bytecode.
class Outliner {
 public:
  explicit Outliner(const Module& module);
  Outline outline(FunctionId function) const;

  /// Whether an instruction changes the game in more than looks, or calls something that may.
  bool changes(const Function& function, const Instruction& instruction, u32 depth = 0) const;

 private:
  const Module& module_;
  std::vector<std::vector<GlobalId>> counters_;  ///< For each function.
  mutable std::map<FunctionId, bool> changing_;
};

/// The index of the mark of this kind, or that suspends, at an instruction; or kNone.
u32 suspendingMarkAt(const Outline& outline, u32 pc);
u32 optionMarkAt(const Outline& outline, u32 pc);

/// `waitEvent Bell`, `the call of Bake`: for messages.
std::string describe(const Mark& mark);

}  // namespace fabula::save
