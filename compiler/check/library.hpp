#pragma once

#include "compiler/check/expressions.hpp"

/// Collections, routines as values, and the built-ins whose types follow from their arguments'.
namespace fabula::check {

// ---- library_calls.cpp

/// What a built-in's argument is wanted as, given the type of the first. None if anything goes.
TypeId libraryHint(BodyChecker& checker, Builtin builtin, std::size_t at, TypeId first);
/// For a lowered row whose letters the arguments fit. One without a result gives a Library node of the type kVoid.
ir::ExprId lowerLibraryCall(BodyChecker& checker, const BuiltinInfo& builtin, std::vector<ir::ExprId> arguments,
                            const CallSite& site);
/// The statement that such a node stands for.
ir::StmtId changeStatement(BodyChecker& checker, ir::ExprId call, Span span);
/// An enum's member as an int, or an int as a member.
ir::ExprId converted(BodyChecker& checker, ir::ExprId value, TypeId type, Span span);

// ---- collections.cpp

ir::ExprId checkIndex(BodyChecker& checker, const ast::Expr& expr);
ir::ExprId checkDictionary(BodyChecker& checker, const ast::Expr& expr, TypeId hint);
ir::ExprId checkComprehension(BodyChecker& checker, const ast::Expr& expr, TypeId hint);
/// What a `for` goes over: a class, an REA type, an array, a dictionary or a text.
ir::ExprId checkSequence(BodyChecker& checker, ast::ExprId id);
/// What it yields. kError after reporting.
TypeId elementOfSequence(BodyChecker& checker, ir::ExprId sequence);
/// The array of all entities of the REA type that a name stands for, if nothing else has the name.
ir::ExprId allUnits(BodyChecker& checker, ast::Name name);
/// `spawn Name`, and with `site` its form with parentheses.
ir::ExprId checkSpawn(BodyChecker& checker, const ast::Expr& spawn, const CallSite* site = nullptr);

// ---- routine_values.cpp

/// A routine's name where one of this type is wanted. None if it is rather a call that gives one.
ir::ExprId routineValue(BodyChecker& checker, FunctionId id, ast::Name name, TypeId wanted);
ir::ExprId callValue(BodyChecker& checker, ir::ExprId routine, const CallSite& site);
/// A call of the variable that has the site's name, if that holds a routine.
ir::ExprId callVariable(BodyChecker& checker, const CallSite& site);

// ---- operators.cpp

/// The declared `<` for two of this type, if it gives a bool.
FunctionId declaredOrder(BodyChecker& checker, TypeId type);

// ---- rule_writes.cpp

/// Reports each call in a rule that changes a variable which a rule names.
void checkRuleWrites(Context& context);

}  // namespace fabula::check
