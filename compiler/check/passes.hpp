#pragma once

#include <optional>

#include "compiler/check/body.hpp"

/// A game is checked in passes, each over all files, so that the order of declarations doesn't matter:
///
///  1. declareAdventure and declareEconomy.
///  2. Classes, enums and records; the signatures of routines and messages; the names of globals and fields.
///  3. The types and first values of globals (an adventure `var` too), constants and fields.
///  4. The bodies of CARL's and Scriptarin's routines, and state code.
///  5. checkAdventure and checkEconomy.
///  6. The production, the events, the globals' slots and the order of their initializers.
///
/// Tables grow during every pass, so hold ids rather than references into them.
namespace fabula::check {

// ---- adventure*.cpp

/// Fills Module::verbs, rooms, things, player and startRoom, and declares their names and those of scripts and endings.
/// It checks no expression.
void declareAdventure(Context& context);

/// Completes Module::scripts and conditions: triggers, guards, bodies and the hidden variables of Once and Cycle.
void checkAdventure(Context& context);

// ---- economy*.cpp

/// Fills Module::reaTypes with their columns, and declares the names of types, actions and WORLD's entities. A type
/// that may have more fields than were read goes into Context::brokenTypes, by its reaEntityType. It checks no
/// expression.
void declareEconomy(Context& context);

/// Fills Module::reaActions, reaRules and reaWorld.
void checkEconomy(Context& context);

// The rest are called from expressions, those of snippets too, so they may look only at the Module and its names.

/// Asked first about each bare name in an .rea file: a field of the rule's source, `this` or `dt`.
std::optional<ir::ExprId> ruleName(BodyChecker& checker, ast::Name name);

/// Asked last about a bare name in any language: an entity that WORLD or the running game names.
std::optional<ir::ExprId> economyEntity(BodyChecker& checker, ast::Name name);

/// `entity.field`, for a value of the kind ReaEntity. Reports a field that its type lacks.
ir::ExprId economyField(BodyChecker& checker, ir::ExprId entity, ast::Name field, Span whole);

/// Asked about a call of a name that is neither a routine nor a built-in: `count`, `sum` or `first`, of an REA type or
/// of any array. Nothing for any other name. `count(Class)` doesn't come here.
std::optional<ir::ExprId> economyCall(BodyChecker& checker, const ast::Expr& call);

}  // namespace fabula::check
