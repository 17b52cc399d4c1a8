#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/source/span.hpp"
#include "vm/support/point.hpp"

namespace fabula {
enum class Language : u8;
}

/// One syntax tree for all four languages. Expressions, statements and types lie in flat arrays of their File.
///
/// No tree is deeper than about kMaxNesting levels of statements and brackets, so it may be walked by recursion.
///
/// Whatever is marked `Error` or `broken` has been reported already, and nothing more is to be said about it or about
/// its uses.
namespace fabula::ast {

using TextId = Id<struct SyntaxTextTag>;
using ExprId = Id<struct SyntaxExprTag>;
using StmtId = Id<struct SyntaxStmtTag>;
using TypeId = Id<struct SyntaxTypeTag>;
using LocalId = Id<struct SyntaxLocalTag>;

/// A run of one of File's pools; `file[list]` gives its items.
template <class Item>
struct List {
  u32 first = 0;
  u32 count = 0;
};

/// A name in NFC, or a string's contents. False where an optional one is left out.
struct Name {
  TextId text;
  Span span;

  explicit operator bool() const { return static_cast<bool>(text); }
};

// ---- Expressions

enum class Op : u8 {
  None,
  Or,
  And,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Is,
  In,
  Add,
  Subtract,
  Multiply,
  Divide,     // `/`, whose meaning for ints depends on the language
  IntDivide,  // `div`
  Modulo,     // `%` and `mod`
  Not,
  Negate,
};

/// One step of a Chain.
struct Link {
  Op op = Op::None;
  ExprId operand;
  Span span;  // of the operator
};

enum class ExprKind : u8 {
  Error,
  Int,            // integer; a minus sign before a number is part of it
  Real,           // real
  Bool,           // boolean
  String,         // text
  Template,       // items: the expression of each placeholder; its span has the rest
  None,           // `none` in Scriptarin and REA
  Name,           // text; also `self`, `sender`, `result`, `room`, `time`, `noun1`, `dt`, `this` and directions
  Unary,          // op left
  Chain,          // left, then each of links, grouped to the left; all its operators have the same precedence
  Call,           // left(items); left is a Name, a Member or an Inherited
  Member,         // left.right; right is a Name
  Index,          // left[right]
  Point,          // CARL's <left, right>; (left, right) in REA and the adventure language
  Array,          // [items]; the right side of `in` may hold Ranges
  Range,          // left..right, in a case label or after `in`
  Conditional,    // if items[0] then items[1] else if items[2] then items[3] ... else items[last]
  Dictionary,     // {items[0]: items[1], ...}
  Comprehension,  // [items[0] for right in left if items[1]]; right is a Name, and items[1] may be missing
  Spawn,          // spawn left; left is a Name. With arguments it is the `left` of a Call
  Inherited,      // inherited left; left is a Name. Always the `left` of a Call
};

/// Parentheses leave no node, and are not part of the span of what they hold.
struct Expr {
  ExprKind kind = ExprKind::Error;
  Op op = Op::None;
  Span span;
  ExprId left;
  ExprId right;
  union {
    i64 integer = 0;
    double real;
    bool boolean;
    TextId text;
    List<ExprId> items;
    List<Link> links;
  };
};

// ---- Types and variables

enum class TypeKind : u8 {
  Error,
  Named,       // name, built-in types included
  Array,       // `array of element`; REA's `List element`
  Ref,         // REA's `Ref name`
  Dictionary,  // `dictionary of key to element`
};

/// REA's `Var` and `Rule` leave no trace.
struct TypeRef {
  TypeKind kind = TypeKind::Error;
  Span span;
  Name name;
  TypeId element;
  TypeId key;
};

/// A global, constant, field, parameter or local. `var A, B: T := V` gives two, which share their type and value.
struct Variable {
  Name name;
  TypeId type;   // none if it follows from the value
  ExprId value;  // may be none
  bool constant = false;
  bool native = false;
  bool byReference = false;  // a `var` parameter
  bool broken = false;       // its type is unknown
};

// ---- Statements

/// One branch of an If, a Case or a Choose.
struct Arm {
  Span span;            // its head, without the body
  ExprId condition;     // If; Choose, where it may be none
  List<ExprId> labels;  // Case: values and Ranges
  ExprId text;          // Choose
  StmtId body;
  bool once = false;  // Choose
  Name element;       // Choose: `for (element in list)`, if there is one
  ExprId list;
};

enum class StmtKind : u8 {
  Error,     // may have done anything, such as return, wait or name a variable
  Block,     // children: `{ }`, `begin end`, `Seq`; without any, the empty statement
  Declare,   // local; a `var` of several names gives several Declares in the same Block
  Evaluate,  // value: a Call or a Spawn; in Scriptarin also a Name or Member, called without parentheses. Every
             // adventure effect, `run`, `goto` and `who: "line"` included, is a Call
  Assign,    // target := value, with op None, Add or Subtract; `++` and `--` have an Int 1 as their value
  If,        // arms, then otherwise (may be none); a whole `else if` chain is one If
  While,     // while value do body
  Repeat,    // repeat body until value; body is a Block
  For,       // for target := value to limit do body; op is Add, or Subtract for `downto`; target is a Name
  ForEach,   // for target in value do body; target is a Name
  Case,      // case value of arms else otherwise (may be none)
  Break,
  Continue,
  Return,  // value (may be none)

  // Scriptarin
  Goto,  // target: a Name, or None
  GoBack,
  Wait,       // value, in seconds
  WaitUntil,  // value
  Send,       // value: a Call of a Member, whose left is the receiver and whose right is the message
  Destroy,    // value
  Accept,
  Reject,

  // The adventure language; all but Choose have children
  All,
  Any,
  Race,
  Loop,
  Cutscene,
  Once,
  Cycle,
  Stopping,
  Shuffle,
  Choose,  // arms, then otherwise (may be none)
};

struct Stmt {
  StmtKind kind = StmtKind::Error;
  Op op = Op::None;
  Span span;
  ExprId target;
  ExprId value;
  ExprId limit;
  LocalId local;
  StmtId body;
  StmtId otherwise;
  List<StmtId> children;
  List<Arm> arms;
};

// ---- Routines and classes

enum class RoutineKind : u8 {
  Action,  // CARL
  Function,
  Procedure,
  Operator,  // its name is the operator as written
  Event,     // its name is as written, with the `On`
  Gateway,   // likewise
  Message,   // a declaration without a body
};

struct Routine {
  RoutineKind kind = RoutineKind::Function;
  Op op = Op::None;  // of an Operator; a `-` with one parameter is Negate
  Name name;
  Span span;
  std::vector<Variable> parameters;
  TypeId result;  // none if there is none
  StmtId body;    // a Block; none for a Message and a native
  bool native = false;
  bool latent = false;
  bool broken = false;   // its parameters and result are unknown
  bool damaged = false;  // its body had a syntax error, so what paths it has is unknown
};

struct State {
  Name name;
  Span span;
  bool initial = false;
  std::vector<Variable>
      variables;                  // those declared before `init:`; the others are Declares among the sections' children
  std::vector<Routine> routines;  // events and gateways
  StmtId init;                    // Blocks, each of which may be none
  StmtId loop;
  StmtId exit;
  bool damaged = false;
};

struct Class {
  Name name;  // of an implicit class: the file's name without its extension, with an empty span
  Span span;
  Name base;
  bool implicit = false;
  bool abstract = false;
  bool spawned = false;
  bool native = false;
  bool broken = false;              // its base is unknown, so it may have any member
  std::vector<Variable> variables;  // fields and constants
  std::vector<Routine> routines;
  std::vector<State> states;
};

struct Enum {
  Name name;
  std::vector<Name> values;
  bool broken = false;
};

/// Another name for a type, or a routine type.
struct Alias {
  Name name;
  TypeId type;  // a routine's result, which may be none
  bool routine = false;
  std::vector<Variable> parameters;
  bool broken = false;
};

/// A Scriptarin record or an REA entity type.
struct Record {
  Name name;
  Span span;
  std::vector<Variable> fields;
  bool broken = false;  // it may have more fields
};

// ---- The adventure language

struct Item {
  Name name;
  Name description;
};

struct Polygon {
  Span span;
  std::vector<Point> corners;
};

enum class ThingKind : u8 { Object, Character, Player, Exit, Floor };

struct Thing {
  ThingKind kind = ThingKind::Object;
  Name name;
  Name description;
  Span span;
  std::optional<Point> at;
  std::optional<Point> walkspot;
  std::optional<double> speed;
  Span atSpan;
  Span walkspotSpan;
  Span speedSpan;
  bool hidden = false;
  Name destination;  // of an exit
  std::optional<Point> arrival;
  Span arrivalSpan;
  std::vector<Name> carries;
  Polygon floor;  // of a named `walkable`
  bool broken = false;
};

struct Room {
  Name name;
  Name description;
  Span span;
  std::vector<Polygon> walkable;
  std::vector<Polygon> holes;
  std::vector<Thing> things;
};

enum class TriggerKind : u8 { Error, Sentence, Event, Timer, Start, Enter, Leave, AnySentence };

struct Trigger {
  TriggerKind kind = TriggerKind::Error;
  Span span;                  // without the guard
  Name name;                  // the verb, the event or the room
  std::vector<Name> objects;  // at most two, each `name` or `room.name`; a `*` is false, but has a span
  double milliseconds = 0;
  bool repeat = false;
  bool alone = false;
  ExprId guard;               // may be none
  std::vector<Name> earlier;  // the events of a chain before its last, which is `name`
};

struct Script {
  Name name;
  Span span;
  std::vector<Trigger> triggers;
  StmtId body;  // a Block
  bool damaged = false;
  std::vector<Variable> parameters;
  bool broken = false;  // its parameters are unknown
};

/// An `ending` or a `never`.
struct Goal {
  Name name;
  Span span;
  ExprId condition;
  bool final = false;
};

// ---- REA

/// `TRANSFER [CONSTANT] field op value [* factor]`, or an OUTPUT.
struct Transfer {
  Span span;
  bool constant = false;
  Name field;
  Op op = Op::None;  // Add, Subtract, or None for `:=`
  ExprId value;      // a Name or a literal: Int, Real, Bool, String, None, or a Point of numbers
  ExprId factor;     // likewise; may be none
};

struct Insert {
  Span span;
  Name field;  // may be `this`
  Name list;
};

struct Threshold {
  Span span;
  Name field;
  ExprId value;  // as a Transfer's
};

/// A clause with a syntax error is left out, and sets `broken`.
struct Action {
  Name name;
  Span span;
  std::vector<Name> targets;         // may hold `Self`
  std::vector<ExprId> restrictions;  // And, Or and Not over Chains of one comparison of two values like a Transfer's
  ExprId radius;                     // as a Transfer's value; may be none
  std::vector<Transfer> transfers;
  std::vector<Insert> inserts;
  std::vector<Threshold> thresholds;
  std::vector<Transfer> outputs;
  bool broken = false;
};

struct FieldValue {
  Name field;
  ExprId value;
};

/// `[name =] Type { field = value; ... }`, in WORLD or SPAWN.
struct Instance {
  Name name;
  Name type;  // false if broken
  Span span;
  std::vector<FieldValue> fields;
  bool broken = false;
};

enum class RuleKind : u8 {
  Set,     // RULE type.field := value
  Spawn,   // SPAWN instance FROM type [WHEN condition]
  Remove,  // REMOVE type [WHEN condition]
  Fire,    // FIRE event [(arguments)] FROM type [WHEN condition]
};

/// One with a syntax error is left out.
struct Rule {
  RuleKind kind = RuleKind::Set;
  Span span;
  Name type;
  Name field;
  Name event;
  ExprId value;
  ExprId condition;  // may be none
  Instance instance;
  std::vector<ExprId> arguments;
};

// ---- A file

/// A word in text that couldn't be read. That may have declared it, so it is no `unknown-name` within the scope.
struct UnparsedName {
  TextId name;
  Span scope;  // nowhere stands for the whole game
};

/// `#angry`.
struct Tag {
  Span span;
  u32 after = 0;  // the end of the token that it follows
};

/// Each list of declarations is in source order.
struct File {
  SourceId source;
  Language language{};

  std::vector<Variable> globals;  // variables and constants
  std::vector<Routine> routines;
  std::vector<Class> classes;
  std::vector<Enum> enums;      // those declared within a class too
  std::vector<Record> records;  // likewise
  std::vector<Alias> aliases;   // likewise

  std::vector<Name> verbs;
  std::vector<Item> items;
  std::vector<Room> rooms;
  std::vector<Name> startRooms;
  std::vector<Name> exitVerbs;
  std::vector<Script> scripts;
  std::vector<Goal> endings;
  std::vector<Goal> nevers;
  StmtId startup;  // a Block of the statements outside any script, or none

  std::vector<Action> actions;
  std::vector<Rule> rules;
  std::vector<Instance> world;

  std::vector<Tag> tags;
  std::vector<UnparsedName> unparsed;
  /// It had a syntax error.
  bool damaged = false;
  /// Some of it wasn't read at all, so it may declare any name.
  bool incomplete = false;

  Table<TextId, std::string> texts;  // each different text once
  Table<ExprId, Expr> exprs;
  Table<StmtId, Stmt> stmts;
  Table<TypeId, TypeRef> types;
  Table<LocalId, Variable> locals;
  std::vector<ExprId> exprPool;
  std::vector<StmtId> stmtPool;
  std::vector<Link> linkPool;
  std::vector<Arm> armPool;

  std::string_view operator[](TextId id) const { return texts[id]; }
  std::string_view operator[](const Name& name) const { return name ? (*this)[name.text] : std::string_view(); }
  const Expr& operator[](ExprId id) const { return exprs[id]; }
  const Stmt& operator[](StmtId id) const { return stmts[id]; }
  const TypeRef& operator[](TypeId id) const { return types[id]; }
  const Variable& operator[](LocalId id) const { return locals[id]; }
  std::span<const ExprId> operator[](List<ExprId> list) const { return {exprPool.data() + list.first, list.count}; }
  std::span<const StmtId> operator[](List<StmtId> list) const { return {stmtPool.data() + list.first, list.count}; }
  std::span<const Link> operator[](List<Link> list) const { return {linkPool.data() + list.first, list.count}; }
  std::span<const Arm> operator[](List<Arm> list) const { return {armPool.data() + list.first, list.count}; }

  /// Of a Name or a String.
  Name nameOf(ExprId id) const { return {exprs[id].text, exprs[id].span}; }
};

}  // namespace fabula::ast
