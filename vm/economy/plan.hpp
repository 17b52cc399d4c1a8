#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vm/economy/economy.hpp"
#include "vm/economy/rule_program.hpp"

/// The plan speaks of slots, not fields: whatever a clause does to a point, it does to each of two reals.
namespace fabula::economy {

/// How one value stands to another. A comparison is the set of these that it accepts.
enum Outcomes : u8 { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8, kAnyOutcome = 15 };
inline constexpr u8 kDiffers = kLess | kGreater | kUnordered;

/// A slot of an entity, or else a literal.
struct Operand {
  TypeKind kind = TypeKind::Real;
  u32 slot = kNone;
  Slot bits = 0;
  std::string text;  ///< A string, or an entity's name.
  ReaTypeId named;   ///< That entity's type.

  bool isLiteral() const { return slot == kNone; }
};

struct Comparison {
  Operand left, right;
  u8 accepts = kEqual;
};

/// One node of a formula in postfix order. Negations have been pushed into the comparisons.
struct Term {
  enum class Kind : u8 { Compare, And, Or };
  Kind kind = Kind::Compare;
  u8 accepts = 0;  ///< Of the comparison's keys. One with a literal has its truth as one key, and true as the other.
  u32 index = 0;   ///< Which comparison.
};

/// True if it has no terms.
struct Condition {
  std::vector<Comparison> comparisons;
  std::vector<Term> terms;
};

struct Transfer {
  ReaTransfer::Kind kind = ReaTransfer::Kind::Add;
  bool draws = false;  ///< The amount is a field, which the targets share, and which `+` and `-` draw from.
  u32 slot = 0;
  TypeId type;  ///< The slot's.
  Operand amount;
  double factor = 1;
  bool sums = true;  ///< The field is no point, bool, string, reference or list that `:=` sets.
  Location location;
};

/// What one action does from the entities of one type to those of another, or of the same.
struct Pairing {
  ReaActionId action;
  ReaTypeId source, target;
  bool onlySelf = false;
  bool skipsSelf = false;
  Condition ofSource;  ///< The parts of the restriction that don't look at the target.
  Condition ofPair;    ///< The rest.
  /// The comparisons of `ofPair` that must hold whatever the others say come first, and equalities first among those.
  u32 equalities = 0, required = 0;
  std::optional<Operand> radius;
  u32 sourcePosition = 0, targetPosition = 0;
  std::vector<Transfer> transfers;
  u32 marks = kNone;  ///< The Trigger that is tested on the targets that this reaches.
};

/// An action's pairings for one type of source.
struct Binding {
  ReaActionId action;
  ReaTypeId source;
  std::vector<Pairing> pairings;
  bool shares = false;  ///< Some transfer needs to know how many targets a source has.
};

/// Where a list's elements come from: for each pairing of a binding, the first slot to take, or kNone for `this`.
struct Feed {
  u32 binding = 0;
  std::vector<u32> slots;
};

struct ListFill {
  ReaTypeId type;
  u32 slot = 0;
  TypeId element;
  std::vector<Feed> feeds;
};

/// One action's thresholds and outputs, on one type.
struct Trigger {
  ReaTypeId type;
  bool everyone = false;  ///< The type is the source's; else only those that the action reached are tested.
  Condition condition;
  std::vector<Transfer> outputs;
  ReaActionId action;
};

struct Layout {
  std::vector<TypeId> slots;
  std::vector<u32> references;  ///< The slots that hold a reference.
  u32 firstColumn = 0;          ///< Among those of all types.
  u64 bytes = 0;                ///< What an entity counts towards the limit.
};

/// A rule's condition, or one of its writes or arguments.
struct RulePart {
  FunctionId function;  ///< None for a condition that always holds.
  u32 slot = 0;         ///< The first that it writes.
  u32 column = 0;       ///< The first of the rule's results that it fills.
  std::optional<RuleProgram> program;
  std::optional<std::vector<u32>> deciding;  ///< See findDecidingSlots.
};

struct RulePlan {
  std::vector<RulePart> parts;
  std::vector<TypeId> columns;
};

}  // namespace fabula::economy

namespace fabula {

struct EconomyPlan::Parts {
  const Module& module;
  Table<ReaTypeId, economy::Layout> layouts;
  u32 columns = 0;
  std::vector<economy::RulePlan> rules;
  std::size_t ruleColumns = 0;             ///< Of all their results.
  std::vector<economy::Binding> bindings;  ///< In the order of their actions.
  std::vector<economy::ListFill> lists;
  std::vector<economy::Trigger> triggers;  ///< Likewise.

  TypeKind kindOf(TypeId type) const { return module.types[type].kind; }
};

namespace economy {

/// Throws the ScriptError for a module that doesn't hold together.
[[noreturn]] void misfit(const Module& module, Location location, std::string_view what);

/// Fills in the bindings, lists and triggers.
void planActions(EconomyPlan::Parts& parts);

}  // namespace economy
}  // namespace fabula
