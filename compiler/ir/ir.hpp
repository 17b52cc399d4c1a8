#pragma once

#include <bit>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/source/source.hpp"
#include "vm/bytecode/builtins.hpp"
#include "vm/bytecode/module.hpp"

/// A checked game: every name is resolved, every conversion is spelt out, and the source language no longer matters.
///
/// Chains are flat, so no tree is much deeper than kMaxNesting and it may be walked by recursion. Operands and
/// arguments are evaluated from left to right. `Error` nodes and the type kError appear only in a game with errors,
/// which gets warnings but no code.
namespace fabula::ir {

using ExprId = Id<struct ExprTag>;
using StmtId = Id<struct StmtTag>;
using LocalId = Id<struct LocalTag>;

/// A run of one of Body's pools; `body[list]` gives its items.
template <class Item>
struct List {
  u32 first = 0;
  u32 count = 0;
};

/// Bytes of the body's file; `body.span(extent)` adds the file.
struct Extent {
  u32 begin = 0;
  u32 end = 0;

  Extent() = default;
  Extent(Span span) : begin(span.begin), end(span.end) {}
};

/// What a Link does to the value so far, `a`, with its operand, `b`.
enum class Operation : u8 {
  None,
  Widen,      ///< No operand: the int becomes a real.
  ToText,     ///< No operand: the value becomes its text.
  Add,        ///< Two ints, two reals, two points or two arrays.
  Subtract,   ///< Likewise, but no arrays.
  Multiply,   ///< Two ints, two reals, or a point and a real in either order.
  Divide,     ///< Two ints, towards zero; two reals; or a point by a real.
  Remainder,  ///< Two ints or two reals.
  Join,       ///< Two strings.
  And,        ///< Short-circuits. A chain that has one holds nothing else.
  Or,         ///< Likewise.
  Equal,      ///< Any two values, the type of one assignable to the other's; points and records slot by slot.
  NotEqual,
  Less,  ///< These four: two ints, reals, strings or enums.
  AtMost,
  Greater,
  AtLeast,
  In,    ///< b is a Set, an array or a dictionary; a equals one of its elements or keys, or lies in a Range.
  Call,  ///< A declared operator: function(a, b).
};

struct Link {
  Operation operation = Operation::None;
  TypeId type;  ///< Of the value after this step.
  ExprId operand;
  FunctionId function;
  u32 at = 0;  ///< The operator's first byte, for runtime errors.
};

/// Local, Global and Field are places, and so is a Member or an Element of a place; any of these may be assigned to.
/// So may a ReaField, or a part of one.
enum class ExprKind : u8 {
  Error,
  Constant,  ///< bits, as the instruction Constant takes them.
  Text,      ///< Module::texts[index].
  Zero,      ///< The type's zero, false, empty or none.

  Local,     ///< The LocalId `index`. For a `var` parameter this is what it refers to, and has that type.
  Global,    ///< The GlobalId `index`; see `native`.
  Field,     ///< What starts at the slot `index` of the entity `left`; see `native`.
  Member,    ///< What starts at the slot `index` of the record or point `left`, which need not be a place.
  Element,   ///< left[right], by an index or a key; `left` need not be a place.
  ReaField,  ///< What starts at the slot `index` of the REA entity `left`.
  Refer,     ///< A reference to the place `left`: the argument for a `var` parameter.

  Widen,   ///< The int `left` as a real.
  ToText,  ///< `left`, which is no string, as text.
  Narrow,  ///< The entity `left` as one of this type's class. Any other is a runtime error.
  Not,     ///< left
  Negate,  ///< left: an int, a real or a point.

  Chain,        ///< left, then each of `links`.
  Conditional,  ///< items: a condition and its value, any number of times, then the value otherwise.
  Construct,    ///< A point or a record from `items`, one for each member.
  Array,        ///< An array of `items`, or a dictionary of each key and its value.
  Set,          ///< items, each a value or a Range: the right side of In. Its type is that of the values.
  Range,        ///< From left to right, both included: in a Set, or a label of a Case.

  Call,        ///< The FunctionId `index` with `items`, one for each parameter, `self` included.
  CallMethod,  ///< Likewise, but whatever replaces it in the class of the first.
  Builtin,     ///< The Builtin `index`, never a lowered one, with `items` of exactly its signature's types.
  Length,      ///< Of the array or dictionary `left`.
  First,       ///< The first element of the array `left`, or zero if it has none.
  Sum,  ///< Of the array `left`: of its ints, reals or points, or if `index` is set, of that slot of its REA entities.

  Spawn,         ///< The ClassId `index`.
  FirstOfClass,  ///< Likewise.
  AllOfClass,    ///< Likewise.
  IsOfClass,     ///< The entity `left`, and the ClassId `index`.
  ReaCount,      ///< The ReaTypeId `index`.
  ReaSum,        ///< The ReaTypeId `index`, over the int, real or point that starts at the slot `bits`.
  ReaNamed,      ///< The REA entity of this type whose name is Module::texts[index].
  Visits,        ///< The hidden int, the GlobalId `index`, that counts how often a script's body has begun.
  ReaAll,        ///< The array of the entities of the ReaTypeId `index`.
  ReaSpawn,      ///< The ReaTypeId `index`.
  Create,  ///< A new entity of this type's class, whose method `index` is called with `items` before its first `init`.

  CallValue,  ///< The routine that the first of `items` holds, with the rest.
  Convert,    ///< The member `left` as an int, or the int as a member of this type.
  Library,    ///< The lowered Builtin `index`, with `items`.
  Gather,     ///< With the LocalId `index` as each element of `left`: an array of items[0], where any items[1] holds.
  /// A line's text, from `items`: an int, a real or a string for each placeholder. Body::lines has its row, except in a
  /// snippet; until then it is Body::templates[index].
  Line,
};

/// A value of a subclass, or an array of such, stands as it is where the wider type is wanted.
struct Expr {
  ExprKind kind = ExprKind::Error;
  bool native = false;  ///< A Global or a Field that the host holds.
  bool named = false;   ///< It stands for a named constant, whose value has been put in.
  TypeId type = kError;
  Extent extent;
  ExprId left;
  u32 index = kNone;
  union {
    u64 bits = 0;
    ExprId right;
    List<ExprId> items;
    List<Link> links;
  };

  i64 integer() const { return static_cast<i64>(bits); }
  double real() const { return std::bit_cast<double>(bits); }
  Builtin builtin() const { return static_cast<Builtin>(index); }
};

inline bool isDescription(const Expr& expr) {
  return expr.kind == ExprKind::Builtin &&
         (expr.builtin() == Builtin::Description || expr.builtin() == Builtin::RoomDescription);
}

/// One branch of an If, a Case or a Choose.
struct Arm {
  Extent head;
  ExprId condition;     ///< If; Choose, where it may be none.
  List<ExprId> labels;  ///< Case: values and Ranges of the subject's type, which need not be constant.
  ExprId text;          ///< Choose.
  GlobalId once;        ///< Choose: the hidden bool of a `once` option, which is set when it is chosen.
  StmtId body;
  /// Choose: if set, there is an option for each of its elements. Each is the local `element` in turn, and those that
  /// are on offer gather in the local `offered`.
  ExprId list;
  LocalId element, offered;

  bool mayBeWithheld() const { return condition || once || list; }
};

enum class StmtKind : u8 {
  Error,
  Block,     ///< children. The locals that they declare end with it.
  Declare,   ///< The LocalId `index` comes into scope with `value`, or else as zero.
  Evaluate,  ///< value, whose result, if any, is dropped. Waits and effects are Builtins.
  Assign,    ///< target := value. With an operation (Add, Subtract, Join, or Call of the FunctionId `index`):
             ///< target := target OPERATION value, where the place is worked out once.
  Resize,    ///< The array at the place `target` gets the length `value`.
  Append,    ///< It gains the element `value`.
  Change,    ///< The lowered Builtin `index` changes the place `target`; `value` and `limit` are its other arguments.
  If,        ///< arms, then `otherwise`, which may be none.
  While,     ///< while value do body
  Repeat,    ///< repeat body until value. `body` is a Block, whose locals `value` sees.
  For,       ///< The int or enum place `target` goes from `value` to `limit`, both evaluated once, first; upwards for
             ///< Add and downwards for Subtract. It never steps past the limit. A Block around it may declare it.
  ForEach,  ///< The place `target` takes each element, key or letter that `value` has at the start, widened or narrowed
            ///< to its type if need be.
  Case,     ///< The first of `arms` with a label that `value` matches, or else `otherwise`, which may be none.
  Break,    ///< Leaves the innermost While, Repeat, For, ForEach or Loop.
  Continue,
  Return,  ///< With `value` if the function has a result; `accept` returns true. In a script it completes the body.

  Goto,  ///< The state `index` of self's class, or kNone for none.
  GoBack,
  WaitUntil,  ///< value
  Send,       ///< The MessageId `index` with `arguments` to `target`: an entity, an array of them, or an AllOfClass.
  Destroy,    ///< value

  All,  ///< These three: each of `children` is a branch.
  Any,
  Race,
  Loop,      ///< children, one after another, over and over.
  Cutscene,  ///< children, one after another.
  Once,      ///< Likewise, unless the hidden bool, the GlobalId `index`, is set. It is set on the way in.
  Cycle,     ///< The one of `children` that the hidden int, the GlobalId `index`, counts. It moves on before that runs.
  Choose,    ///< arms, or with none on offer `otherwise`, which may be none.
  Run,       ///< The script body with the FunctionId `index`, and `arguments` for its parameters.
};

/// How a Cycle goes on.
enum class Order : u8 {
  Round,
  Stopping,
  Shuffle,  ///< In place of the int, a hidden bool for each child, from the GlobalId `index` on.
};

struct Stmt {
  StmtKind kind = StmtKind::Error;
  Operation operation = Operation::None;
  /// The author wrote no such statement, so nothing stops at it, counts it or warns of it.
  bool implicit = false;
  bool exhaustive = false;  ///< A Case whose labels name every member of an enum.
  bool foreground = false;  ///< A Loop that stands for a `while` or a `for`.
  bool jumps = false;       ///< A Run that takes this body's place: a `goto`. An implicit Return follows it.
  Order order = Order::Round;
  Extent extent;
  u32 index = kNone;
  ExprId target;
  ExprId value;
  ExprId limit;
  StmtId body;
  StmtId otherwise;
  union {
    List<StmtId> children{};
    List<Arm> arms;
    List<ExprId> arguments;
  };
};

struct Local {
  std::string name;
  TypeId type;    ///< A Reference for a `var` parameter.
  Extent extent;  ///< Of its name. Empty for `self` and `result`.
  u32 uses = 0;   ///< How often it is named, to be read or written.
  /// In a snippet: it is the frame's variable that starts at this register.
  u32 frameRegister = kNone;
  GlobalId global;  ///< In a script: where it lies, in place of registers.
  bool scriptParameter = false;
};

struct Template {
  Line line;
  std::string text;  ///< As a translation would write it.
};

/// The code of one function. Where it has a result and the game has no errors, every path ends in a Return.
struct Body {
  SourceId file;
  StmtId root;                   ///< A Block. None for a native function, and for one that couldn't be read.
  bool damaged = false;          ///< It has an error, so it may do more than it shows.
  Table<LocalId, Local> locals;  ///< The function's parameters come first. A snippet has none of those.
  Table<ExprId, Expr> exprs;
  Table<StmtId, Stmt> stmts;
  std::vector<ExprId> exprPool;
  std::vector<StmtId> stmtPool;
  std::vector<Link> linkPool;
  std::vector<Arm> armPool;
  std::vector<Template> templates;
  std::map<ExprId, LineId> lines;  ///< The texts that are lines, or that have tags.

  Span span(Extent extent) const { return {file, extent.begin, extent.end}; }
  const Local& operator[](LocalId id) const { return locals[id]; }
  const Expr& operator[](ExprId id) const { return exprs[id]; }
  const Stmt& operator[](StmtId id) const { return stmts[id]; }
  std::span<const ExprId> operator[](List<ExprId> list) const { return {exprPool.data() + list.first, list.count}; }
  std::span<const StmtId> operator[](List<StmtId> list) const { return {stmtPool.data() + list.first, list.count}; }
  std::span<const Link> operator[](List<Link> list) const { return {linkPool.data() + list.first, list.count}; }
  std::span<const Arm> operator[](List<Arm> list) const { return {armPool.data() + list.first, list.count}; }
};

/// A declaration, and how often something else names it. A constant counts although its value has been put in, a
/// function's calls of itself don't, and a method or field counts with those that it replaces or that replace it.
struct Declared {
  Span name;  ///< Nowhere for what the compiler made up.
  u32 uses = 0;
};

/// Where a thing is put in its room. What isn't written is nowhere.
struct Placement {
  Span name, at, walkspot;
};

/// What translators, and the search for its id, know a line by.
struct LineSource {
  Span span;
  std::string text;  ///< With its placeholders. Empty in a row that is no line.
  std::string script, speaker;
  std::vector<bool> numbers;  ///< Which placeholders are.
  Span idTag;
  std::string formerId;  ///< The one on record, if a tag gives it its id.
};

struct Program {
  /// Complete, except that its functions have no registers, code, locations, places, forks, statements or locals, and
  /// its Once and Cycle variables no `statement`. A declaration's location is that of its name.
  Module module;
  Table<FunctionId, Body> bodies;
  std::vector<SourceId> sources;  ///< Of each of Module::files.

  Table<GlobalId, Declared> globals;
  Table<FunctionId, Declared> functions;
  Table<ClassId, std::vector<Declared>> fields;  ///< Beside Class::variables; inherited ones are nowhere.
  Table<ScriptId, std::vector<Span>> triggers;   ///< Beside Script::triggers, without their guards.
  Table<ThingId, Placement> placements;
  Table<LineId, LineSource> lines;
  std::vector<LineId> story;            ///< Those that are lines, in the order of the sources.
  std::vector<std::string> retiredIds;  ///< Sorted. No line has them any more.
  /// Some text couldn't be read or checked, so the game may name, fire or handle more than this shows.
  bool damaged = false;

  /// The index in Module::files, or kNone.
  u32 fileOf(SourceId source) const;
  /// Where a declaration's name stands.
  Span nameSpan(const SourceSet& set, Location location, std::string_view name) const;
};

/// Which child of a Cycle that doesn't shuffle runs the time after this one.
u32 stepAfter(const Stmt& cycle, u32 step);

/// For arithmetic on ints if `whole`, or else on reals, and for Join.
Op opcodeOf(Operation operation, bool whole);

/// The expression's value, if it follows from constants alone and working it out doesn't fail.
std::optional<Value> evaluate(const Module& module, const Body& body, ExprId id);

/// Whether it is a call of `quit` or `Fail`.
inline bool stopsAll(const Expr& expr) {
  return expr.kind == ExprKind::Builtin && (expr.builtin() == Builtin::Quit || expr.builtin() == Builtin::Fail);
}

/// Whether some path through the statement reaches its end. Only a literal `true` or `false` keeps a loop going.
bool canComplete(const Body& body, StmtId id);

/// What `dump ir` prints.
std::string dump(const Program& program);

}  // namespace fabula::ir
