#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "compiler/check/body.hpp"

/// What the parts of BodyChecker share.
namespace fabula::check {

struct Scopes {
  struct Binding {
    std::string key;
    ir::LocalId local;
    u32 shadowed = kNone;  ///< The binding of the same name that it hides.
  };
  std::vector<Binding> bindings;
  std::unordered_map<std::string, u32, TextHash, std::equal_to<>> innermost;
  std::size_t blockStart = 0;
  std::unordered_set<u32> constants;  ///< LocalIds.

  Viewpoint from;
  bool caselessLocals = false;
  Function::Kind kind = Function::Kind::Initializer;
  ClassId owner;
  u32 state = kNone;
  ir::LocalId self;  ///< None in the value of a class's constant.

  TypeId resultType = kVoid;
  ir::LocalId result;  ///< Made when it is first needed.
  bool namesResult = false;
  bool misspellsEnd = false;  ///< An unknown routine is probably `return`, `accept` or `reject`.
  Span emptyReturn;           ///< A `return` without a value, where one is needed.

  u32 loops = 0;
  bool mayWait = false;
  bool waits = false;

  ir::LocalId find(std::string_view name) const;
};

/// The locals that are declared while it lives end with it.
class BlockScope {
 public:
  explicit BlockScope(Scopes& scopes);
  BlockScope(const BlockScope&) = delete;
  BlockScope& operator=(const BlockScope&) = delete;
  ~BlockScope();

 private:
  Scopes& scopes_;
  std::size_t outerStart_;
};

/// What a name stands for where it is written.
struct Meaning {
  /// Failed has been reported.
  enum class Kind : u8 { Unknown, Failed, Local, Global, Field, Function, Method, EnumMember, Class, Thing, Room };
  Kind kind = Kind::Unknown;
  u32 index = kNone;
  u32 ordinal = 0;
  bool exact = true;  ///< It is spelt as it was declared.
  bool library = false;

  bool isVariable() const { return kind == Kind::Local || kind == Kind::Global || kind == Kind::Field; }
  bool isRoutine() const { return kind == Kind::Function || kind == Kind::Method; }
};

/// A variable doesn't hide a routine that is being called, nor a number the class whose field is being read.
enum class Seek : u8 { Value, Routine, Owner };

using Arguments = std::span<const ast::ExprId>;

/// A name that is being called, or that might be.
struct CallSite {
  ast::Name name;
  Arguments arguments;
  Span whole;
  bool parenthesised = true;
};

// ---- lookup.cpp

Meaning lookUp(BodyChecker& checker, ast::Name name, Seek seek);
Meaning meaningOf(BodyChecker& checker, NameTable::Match match, ast::Name name);
/// Name, Position or Speed.
Meaning builtinField(std::string_view name);
/// The type of a variable, or none for anything else.
TypeId variableType(BodyChecker& checker, const Meaning& meaning);
ir::ExprId valueOf(BodyChecker& checker, const Meaning& meaning, ast::Name name);
ir::ExprId checkName(BodyChecker& checker, ast::Name name, TypeId hint, Seek seek = Seek::Value);
ir::ExprId selfValue(BodyChecker& checker, ast::Name named);
ir::ExprId resultValue(BodyChecker& checker, Span span);
/// The variable `index` of the class of `entity`.
ir::ExprId fieldValue(BodyChecker& checker, ir::ExprId entity, u32 index, Span span);
/// The class that the expression merely names, if any.
ClassId namedClass(BodyChecker& checker, ast::ExprId id);

// ---- unknown.cpp

void reportUnknownValue(BodyChecker& checker, ast::Name name, TypeId hint, Seek seek);
void reportUnknownRoutine(BodyChecker& checker, ast::Name name);
void showMembers(Context& context, ClassId id, NearestName& nearest);

// ---- members.cpp

ir::ExprId checkMember(BodyChecker& checker, ast::ExprId owner, const CallSite& site);

// ---- expressions.cpp

/// Unlike BodyChecker::expression, lets a call without a result pass.
ir::ExprId checkValueOrCall(BodyChecker& checker, ast::ExprId id, TypeId hint = {});
ir::ExprId nodeWithItems(BodyChecker& checker, ir::ExprKind kind, TypeId type, Span span,
                         std::span<const ir::ExprId> items, u32 index = kNone);
/// Converts the values to the one type that fits them all, which it gives.
TypeId unify(BodyChecker& checker, std::span<ir::ExprId* const> values, std::string_view role);
/// A value or a Range, converted to `type`.
ir::ExprId checkLabel(BodyChecker& checker, ast::ExprId id, TypeId type, const Purpose& purpose);
/// Whether it can be assigned to. If not, reports that "it can't be `deed`".
bool requirePlace(BodyChecker& checker, ir::ExprId id, std::string_view deed);

// ---- templates.cpp

ir::ExprId checkTemplate(BodyChecker& checker, const ast::Expr& expr);

// ---- conversions.cpp

/// The narrowest type that both widen to, or none.
TypeId commonType(BodyChecker& checker, TypeId a, TypeId b);
/// The expression's text in quotes, or "this" if it is long.
std::string mention(BodyChecker& checker, ir::ExprId id);
/// Reports "PURPOSE must be WANTED, but 'x' is ...", unless the value is an error already.
Diagnostic* reportMismatch(BodyChecker& checker, ir::ExprId value, std::string_view wanted, const Purpose& purpose);
void suggestConversion(BodyChecker& checker, Diagnostic& diagnostic, ir::ExprId value, TypeId wanted);
inline bool isNumber(TypeId type) { return type == kInt || type == kReal; }

// ---- operators.cpp

std::string_view operatorName(ast::Op op);
bool isOperatorName(std::string_view name);
ir::ExprId checkUnary(BodyChecker& checker, const ast::Expr& expr);
ir::ExprId checkChain(BodyChecker& checker, const ast::Expr& expr);
/// `target += value` or `target -= value`, for a target that is a place.
ir::StmtId checkUpdate(BodyChecker& checker, ir::ExprId target, ast::Op op, ast::ExprId value, Span span);

// ---- calls.cpp

ir::ExprId checkCall(BodyChecker& checker, const ast::Expr& call);
ir::ExprId checkNamedCall(BodyChecker& checker, const CallSite& site);
/// `self` is none for a routine outside any class.
ir::ExprId callRoutine(BodyChecker& checker, ir::ExprKind kind, FunctionId id, ir::ExprId self, const CallSite& site);
/// One for each parameter, after those that `into` holds. False after reporting a wrong count.
bool checkArguments(BodyChecker& checker, std::span<const TypeId> parameters, const CallSite& site, Location declared,
                    std::vector<ir::ExprId>& into);
/// Looks for mistakes in the arguments of a call that has failed, and gives an error.
ir::ExprId abandon(BodyChecker& checker, const CallSite& site);
void reportCount(BodyChecker& checker, const CallSite& site, std::string_view wanted, std::string usage,
                 Location declared);
void countUse(BodyChecker& checker, FunctionId id);
/// Reports `what` as misplaced unless the function may wait.
void noteWait(BodyChecker& checker, std::string_view what, Span span);

// ---- builtin_calls.cpp

using Overloads = std::vector<const BuiltinInfo*>;
bool isVisible(const BodyChecker& checker, const BuiltinInfo& builtin);
Overloads findBuiltins(const BodyChecker& checker, std::string_view name);
/// A built-in's name as the language usually writes it: with a capital in Scriptarin.
std::string spelling(const BodyChecker& checker, std::string_view name);
bool anyTakes(const Overloads& overloads, std::size_t count);
std::vector<ir::ExprId> checkBuiltinArguments(BodyChecker& checker, const Overloads& overloads, const CallSite& site);
ir::ExprId callBuiltin(BodyChecker& checker, const Overloads& overloads, const CallSite& site);
ir::ExprId callBuiltin(BodyChecker& checker, const Overloads& overloads, const CallSite& site,
                       std::vector<ir::ExprId> arguments);
/// varSet, varIncr, SetLength and Append, which are statements. Nothing for any other call.
std::optional<ir::StmtId> checkBuiltinStatement(BodyChecker& checker, const CallSite& site);

// ---- adventure_calls.cpp

/// The script that a call's first argument names. None after reporting.
ScriptId namedScript(BodyChecker& checker, const CallSite& site);
/// The hidden variable that counts a script's visits. None in a module that was compiled without.
GlobalId visitCounter(Context& context, ScriptId script);
/// `visits(NAME)`. Nothing for any other call.
std::optional<ir::ExprId> countVisits(BodyChecker& checker, const CallSite& site);

// ---- statements.cpp

ir::StmtId checkAssignment(BodyChecker& checker, ir::ExprId target, ast::ExprId value, Span span);
ir::StmtId checkSend(BodyChecker& checker, ast::ExprId call, Span span);
/// The type of a variable that is declared with this value alone.
TypeId inferredType(const BodyChecker& checker, ir::ExprId value);

}  // namespace fabula::check
