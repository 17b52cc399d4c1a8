#pragma once

#include <set>

#include "vm/analysis/economy_risks.hpp"
#include "vm/analysis/interval.hpp"
#include "vm/analysis/summary.hpp"

/// Interval analysis of REA. One Interval bounds a value of any type: an int or a bool itself, a real by its sign
/// unless it is no number, a text by its bytes, a reference by 0 for none and 1 for an entity, and a list by its
/// elements.
namespace fabula::bounds {

/// No list is longer, and no type has more entities.
inline constexpr i64 kMostItems = i64{1} << 32;

/// What is known of an economy in every frame.
struct World {
  struct Kind {
    std::vector<Interval> slots;
    i64 population = 0;  ///< The most that there are at once.
    bool mortal = false;
    std::set<std::string_view> names;
  };
  Table<ReaTypeId, Kind> kinds;

  Interval named(ReaTypeId type, std::string_view name) const {
    return {kinds[type].names.contains(name) && !kinds[type].mortal ? 1 : 0, 1};
  }
};

Interval anyOf(const Module& module, TypeId type);
Interval zeroOf(const Module& module, TypeId type);
/// For one slot of the type.
Interval boundsOf(const Module& module, TypeId type, const Value& value);
Interval signsOf(Interval numbers);

/// What is known of one slot of a rule's result.
struct Result {
  Interval value;
  /// It is also either the old value of the field that the rule writes plus a `step`, or else one of the `others`.
  Interval step, others;
};

struct Judgement {
  std::vector<Result> results;
  std::optional<EconomyRisk> risk;  ///< The first.
};

/// One expression of a rule, for any entity. `written` is the source's slot that it goes to, or kNone.
Judgement judgeRule(const Summary& summary, const World& world, FunctionId function, u32 written);

}  // namespace fabula::bounds
