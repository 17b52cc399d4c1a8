// Binds each action's clauses, which name fields, to the slots of each pair of types that it joins.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "vm/economy/plan.hpp"

namespace fabula::economy {
namespace {

using Parts = EconomyPlan::Parts;

bool isNumber(TypeId type) { return type == kInt || type == kReal; }

u8 accepted(ReaTest::Kind kind) {
  constexpr u8 kByKind[] = {kEqual, kDiffers, kLess, kLess | kEqual, kGreater, kGreater | kEqual};
  return kByKind[static_cast<u8>(kind)];
}

/// A value of one or two slots.
struct Bound {
  TypeId type;
  std::vector<Operand> slots;
};

void addComparison(Condition& condition, Comparison comparison) {
  const u8 accepts = comparison.right.isLiteral() ? u8{kEqual} : comparison.accepts;
  condition.terms.push_back({.accepts = accepts, .index = static_cast<u32>(condition.comparisons.size())});
  condition.comparisons.push_back(std::move(comparison));
}

/// Makes the terms from `begin` up to `end` one more thing that `into` requires.
void require(Condition& into, const Condition& from, std::size_t begin, std::size_t end) {
  const bool first = into.terms.empty();
  for (const Term& term : std::span(from.terms).subspan(begin, end - begin)) {
    if (term.kind == Term::Kind::Compare) {
      addComparison(into, from.comparisons[term.index]);
    } else {
      into.terms.push_back(term);
    }
  }
  if (!first) into.terms.push_back({.kind = Term::Kind::And});
}

/// The runs of terms that are joined by the outermost ANDs, in the order written.
std::vector<std::pair<std::size_t, std::size_t>> conjuncts(const Condition& condition) {
  std::vector<std::pair<std::size_t, std::size_t>> found;
  for (std::size_t end = condition.terms.size(); end > 0;) {
    if (condition.terms[end - 1].kind == Term::Kind::And) {
      --end;
      continue;
    }
    std::size_t begin = end;
    for (int wanted = 1; wanted > 0;) wanted += condition.terms[--begin].kind == Term::Kind::Compare ? -1 : 1;
    found.emplace_back(begin, end);
    end = begin;
  }
  std::ranges::reverse(found);
  return found;
}

class ActionPlanner {
 public:
  explicit ActionPlanner(Parts& parts) : parts_(parts), module_(parts.module) {
    for (const ReaTypeId type : module_.reaTypes.ids()) {
      for (const ReaField& field : module_.reaTypes[type].columns) fields_.try_emplace({type, field.name}, &field);
    }
  }

  void plan(ReaActionId id, std::span<const ReaTypeId> sources) {
    action_ = &module_.reaActions[id];
    triggers_.clear();
    for (const ReaTypeId source : sources) {
      Binding binding{.action = id, .source = source};
      for (Pairing& pairing : binding.pairings = pairings(id, source)) {
        bindClauses(pairing);
        binding.shares |= std::ranges::any_of(pairing.transfers, &Transfer::draws);
      }
      bindOutputs(binding);
      for (const ReaInsert& insert : action_->inserts) bindInsert(binding, insert);
      parts_.bindings.push_back(std::move(binding));
    }
  }

 private:
  void check(bool holds, std::string_view what) const {
    if (!holds) misfit(module_, action_->location, fmt::format("in '{}', {}", action_->name, what));
  }

  bool has(ReaTypeId type, std::string_view name) const { return name.empty() || fields_.contains({type, name}); }

  Bound field(ReaTypeId type, std::string_view name) const {
    const auto found = fields_.find({type, name});
    check(found != fields_.end(), "a clause names no field");
    Bound bound{.type = found->second->type};
    u32 slot = found->second->slot;
    for (const TypeId scalar : module_.types[bound.type].slots) {
      bound.slots.push_back({.kind = parts_.kindOf(scalar), .slot = slot++});
    }
    return bound;
  }

  /// `other` is the type of what it is compared with or given to.
  Bound literal(const Value& value, TypeId other) const {
    using Kind = Value::Kind;
    const auto real = [](double number) { return Operand{.bits = realSlot(number)}; };
    if (value.kind == Kind::Real) return {kReal, {real(value.point.x)}};
    if (value.kind == Kind::Point) return {kPoint, {real(value.point.x), real(value.point.y)}};
    if (value.kind == Kind::Int) return {kInt, {{.kind = TypeKind::Int, .bits = intSlot(value.integer)}}};
    if (value.kind == Kind::Bool) return {kBool, {{.kind = TypeKind::Bool, .bits = value.integer != 0}}};
    if (value.kind == Kind::String) return {kString, {{.kind = TypeKind::String, .text = value.text}}};
    check(parts_.kindOf(other) == TypeKind::ReaEntity && (value.kind == Kind::None || value.kind == Kind::Name),
          "a literal has the wrong type");
    const ReaTypeId named(module_.types[other].of);
    return {other, {{.kind = TypeKind::ReaEntity, .text = value.kind == Kind::Name ? value.text : "", .named = named}}};
  }

  Bound operand(ReaTypeId type, const ReaOperand& written, TypeId other) const {
    return written.field.empty() ? literal(written.literal, other) : field(type, written.field);
  }

  void compare(Condition& into, const Bound& left, const Bound& right, u8 accepts, bool negated) const {
    const bool numbers = isNumber(left.type) && isNumber(right.type);
    const bool equality = accepts == kEqual || accepts == kDiffers;
    check(numbers || (left.type == right.type && parts_.kindOf(left.type) != TypeKind::Array &&
                      (equality || left.type == kString)),
          "two values can't be compared");
    if (negated) accepts ^= kAnyOutcome;
    for (std::size_t i = 0; i < left.slots.size(); ++i) addComparison(into, {left.slots[i], right.slots[i], accepts});
    if (left.type == kPoint) into.terms.push_back({.kind = accepts == kEqual ? Term::Kind::And : Term::Kind::Or});
  }

  /// For each node of the restriction, whether an odd number of NOTs stands over it.
  std::vector<bool> negations() const {
    const std::vector<ReaTest>& tests = action_->restriction;
    std::vector<bool> negated(tests.size()), pending(tests.empty() ? 0 : 1, false);
    for (std::size_t i = tests.size(); i-- > 0;) {
      check(!pending.empty() && tests[i].kind <= ReaTest::Kind::Not, "the restriction is malformed");
      const bool odd = negated[i] = pending.back();
      pending.pop_back();
      if (tests[i].kind == ReaTest::Kind::Not) pending.push_back(!odd);
      if (tests[i].kind == ReaTest::Kind::And || tests[i].kind == ReaTest::Kind::Or)
        pending.insert(pending.end(), 2, odd);
    }
    check(pending.empty(), "the restriction is malformed");
    return negated;
  }

  Condition restriction(const Pairing& pairing) const {
    const std::vector<bool> negated = negations();
    Condition whole;
    for (std::size_t i = 0; i < negated.size(); ++i) {
      const ReaTest& test = action_->restriction[i];
      if (test.kind < ReaTest::Kind::And) {
        const Bound left = field(pairing.source, test.sourceField);
        compare(whole, left, operand(pairing.target, test.target, left.type), accepted(test.kind), negated[i]);
      } else if (test.kind != ReaTest::Kind::Not) {
        whole.terms.push_back(
            {.kind = (test.kind == ReaTest::Kind::And) != negated[i] ? Term::Kind::And : Term::Kind::Or});
      }
    }
    return whole;
  }

  void bindRestriction(Pairing& pairing) const {
    enum Sort { kOfSource, kEquality, kRequired, kOther };
    const Condition whole = restriction(pairing);
    const auto sortOf = [&](std::size_t begin, std::size_t end) {
      const auto seesTarget = [&](const Term& term) {
        return term.kind == Term::Kind::Compare && !whole.comparisons[term.index].right.isLiteral();
      };
      if (std::ranges::none_of(std::span(whole.terms).subspan(begin, end - begin), seesTarget)) return kOfSource;
      return end - begin > 1 ? kOther : whole.terms[begin].accepts == kEqual ? kEquality : kRequired;
    };
    for (const Sort sort : {kOfSource, kEquality, kRequired, kOther}) {
      for (const auto& [begin, end] : conjuncts(whole)) {
        if (sortOf(begin, end) != sort) continue;
        require(sort == kOfSource ? pairing.ofSource : pairing.ofPair, whole, begin, end);
        pairing.equalities += sort == kEquality;
        pairing.required += sort == kEquality || sort == kRequired;
      }
    }
  }

  void bindTransfer(std::vector<Transfer>& into, const ReaTransfer& written, ReaTypeId from, ReaTypeId to) const {
    const Bound receiver = field(to, written.field);
    const Bound amount = operand(from, written.amount, receiver.type);
    const bool draws = !written.constant && !written.amount.field.empty();
    const bool sets = written.kind == ReaTransfer::Kind::Set;
    const bool scales = receiver.type == kReal || receiver.type == kPoint;
    const bool widens = receiver.type == kReal && amount.type == kInt && (sets || !draws);
    const bool wholeFactor = std::abs(written.factor) < 0x1p53 && written.factor == std::trunc(written.factor);
    check(written.kind <= ReaTransfer::Kind::Set && (sets || scales) && (amount.type == receiver.type || widens) &&
              (scales || (receiver.type == kInt ? wholeFactor : written.factor == 1)),
          "a transfer has the wrong types");
    const bool sums = !sets || isNumber(receiver.type);
    for (std::size_t i = 0; i < receiver.slots.size(); ++i) {
      into.push_back({.kind = written.kind,
                      .draws = draws && sums,
                      .slot = receiver.slots[i].slot,
                      .type = module_.types[receiver.type].slots[i],
                      .amount = amount.slots[i],
                      .factor = written.factor,
                      .sums = sums,
                      .location = written.location});
    }
  }

  std::vector<Pairing> pairings(ReaActionId id, ReaTypeId source) const {
    std::vector<ReaTypeId> targets = action_->targets;
    std::ranges::sort(targets);
    targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
    std::vector<Pairing> found;
    if (action_->targetsSelf && !std::ranges::binary_search(targets, source)) {
      found.push_back({.action = id, .source = source, .target = source, .onlySelf = true});
    }
    for (const ReaTypeId target : targets) {
      check(module_.reaTypes.has(target), "a target is no type");
      const bool skipsSelf = target == source && !action_->targetsSelf;
      found.push_back({.action = id, .source = source, .target = target, .skipsSelf = skipsSelf});
    }
    return found;
  }

  void bindClauses(Pairing& pairing) const {
    bindRestriction(pairing);
    if (action_->radius) {
      const Bound radius = operand(pairing.source, *action_->radius, kReal);
      const Bound from = field(pairing.source, "Position"), to = field(pairing.target, "Position");
      check(isNumber(radius.type) && from.type == kPoint && to.type == kPoint, "the radius has the wrong types");
      pairing.radius = radius.slots[0];
      pairing.sourcePosition = from.slots[0].slot;
      pairing.targetPosition = to.slots[0].slot;
    }
    for (const ReaTransfer& transfer : action_->transfers) {
      bindTransfer(pairing.transfers, transfer, pairing.source, pairing.target);
    }
  }

  bool holdsOutputs(ReaTypeId type) const {
    const auto tested = [&](const ReaThreshold& clause) {
      return has(type, clause.field) && has(type, clause.level.field);
    };
    const auto set = [&](const ReaTransfer& clause) {
      return has(type, clause.field) && has(type, clause.amount.field);
    };
    return std::ranges::all_of(action_->thresholds, tested) && std::ranges::all_of(action_->outputs, set);
  }

  u32 triggerFor(ReaTypeId type) {
    const auto [known, fresh] = triggers_.try_emplace(type, static_cast<u32>(parts_.triggers.size()));
    if (!fresh) return known->second;
    Trigger& trigger =
        parts_.triggers.emplace_back(Trigger{.type = type, .action = ReaActionId(action_ - module_.reaActions.data())});
    for (const ReaThreshold& threshold : action_->thresholds) {
      const Bound tested = field(type, threshold.field);
      Condition reached;
      compare(reached, tested, operand(type, threshold.level, tested.type),
              isNumber(tested.type) ? kGreater | kEqual : kEqual, false);
      require(trigger.condition, reached, 0, reached.terms.size());
    }
    for (const ReaTransfer& output : action_->outputs) bindTransfer(trigger.outputs, output, type, type);
    return known->second;
  }

  void bindOutputs(Binding& binding) {
    if (action_->outputs.empty()) return;
    if (holdsOutputs(binding.source)) {
      const u32 trigger = triggerFor(binding.source);
      parts_.triggers[trigger].everyone = true;
    } else {
      for (Pairing& pairing : binding.pairings) pairing.marks = triggerFor(pairing.target);
    }
  }

  void bindInsert(const Binding& binding, const ReaInsert& insert) {
    const Bound list = field(binding.source, insert.list);
    check(parts_.kindOf(list.type) == TypeKind::Array, "an insert has no list");
    const TypeId element(module_.types[list.type].of);
    Feed feed{.binding = static_cast<u32>(parts_.bindings.size())};
    for (const Pairing& pairing : binding.pairings) {
      if (insert.field.empty()) {
        check(parts_.kindOf(element) == TypeKind::ReaEntity && module_.types[element].of == pairing.target.index,
              "a list can't hold the targets");
        feed.slots.push_back(kNone);
      } else {
        const Bound taken = field(pairing.target, insert.field);
        check(taken.type == element || (taken.type == kInt && element == kReal), "a list can't hold a field");
        feed.slots.push_back(taken.slots[0].slot);
      }
    }
    const u32 slot = list.slots[0].slot;
    const auto [known, fresh] = lists_.try_emplace({binding.source, slot}, parts_.lists.size());
    if (fresh) parts_.lists.push_back({.type = binding.source, .slot = slot, .element = element});
    parts_.lists[known->second].feeds.push_back(std::move(feed));
  }

  Parts& parts_;
  const Module& module_;
  const ReaAction* action_ = nullptr;
  std::map<std::pair<ReaTypeId, std::string_view>, const ReaField*> fields_;
  std::map<std::pair<ReaTypeId, u32>, std::size_t> lists_;
  std::map<ReaTypeId, u32> triggers_;
};

}  // namespace

void planActions(Parts& parts) {
  const Module& module = parts.module;
  Table<ReaActionId, std::vector<ReaTypeId>> sources(module.reaActions.size());
  for (const ReaTypeId type : module.reaTypes.ids()) {
    for (const ReaActionId action : module.reaTypes[type].actions) sources[action].push_back(type);
  }
  ActionPlanner planner(parts);
  for (const ReaActionId action : module.reaActions.ids()) planner.plan(action, sources[action]);
}

}  // namespace fabula::economy
