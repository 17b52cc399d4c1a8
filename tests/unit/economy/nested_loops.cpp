#include <cmath>
#include <limits>
#include <map>
#include <set>

#include "worlds.hpp"

namespace fabula::testing {
namespace {

using Kind = Value::Kind;
using Change = ReaTransfer::Kind;

Value scaled(const Value& value, double factor) {
  return value.kind == Kind::Point ? Value::ofPoint(value.point * factor) : Value::ofReal(value.number() * factor);
}

/// Reals and points both keep their numbers in `point`.
void addTo(Value& total, const Value& amount) { total.point = total.point + amount.point; }

std::partial_ordering order(const Value& a, const Value& b) {
  if (a.kind == Kind::Int && b.kind == Kind::Int) return a.integer <=> b.integer;
  if (a.isNumber()) return a.number() <=> b.number();
  if (a.kind == Kind::String) return a.text <=> b.text;
  const bool same = a.kind == b.kind && a.integer == b.integer && a.point == b.point && a.text == b.text;
  return same ? std::partial_ordering::equivalent : std::partial_ordering::unordered;
}

class Frame {
 public:
  Frame(const Module& module, const World& world, double seconds) : module_(module), world_(world), seconds_(seconds) {
    for (const ReaType& type : module.reaTypes) {
      std::map<std::string, std::size_t>& indexes = fields_.emplace_back();
      for (const ReaField& field : type.columns) indexes.emplace(field.name, indexes.size());
    }
  }

  World run() {
    std::vector<std::set<std::size_t>> tested(module_.reaActions.size());
    for (const ReaActionId id : module_.reaActions.ids()) {
      for (std::size_t source = 0; source < world_.size(); ++source) {
        if (std::ranges::count(module_.reaTypes[world_[source].type].actions, id) > 0)
          act(module_.reaActions[id], source, tested[id.index]);
      }
    }
    for (const auto& [field, set] : sets_) *field = set.value;
    for (const auto& [field, amount] : adds_) addTo(*field, amount);
    for (const auto& [field, elements] : lists_) {
      field->items.clear();
      for (const auto& [target, element] : elements) field->items.push_back(element);
    }
    for (const ReaActionId id : module_.reaActions.ids()) {
      std::erase_if(tested[id.index], [&](std::size_t entity) { return !reached(module_.reaActions[id], entity); });
    }
    for (const ReaActionId id : module_.reaActions.ids()) {
      for (const std::size_t entity : tested[id.index]) {
        for (const ReaTransfer& clause : module_.reaActions[id].outputs) output(clause, entity);
      }
    }
    return world_;
  }

 private:
  struct Set {
    Value value;
    std::size_t source = 0;
  };

  Value& at(std::size_t entity, const std::string& field) {
    return world_[entity].values[fields_[world_[entity].type.index].at(field)];
  }
  const Value& read(std::size_t entity, const ReaOperand& operand) {
    return operand.field.empty() ? operand.literal : at(entity, operand.field);
  }

  bool allowed(const ReaAction& action, std::size_t source, std::size_t target) {
    u64 stack = 1;
    for (const ReaTest& test : action.restriction) {
      if (test.kind == ReaTest::Kind::Not) {
        stack ^= 1;
      } else if (test.kind == ReaTest::Kind::And) {
        stack = stack >> 1 & (~u64{1} | stack);
      } else if (test.kind == ReaTest::Kind::Or) {
        stack = stack >> 1 | (stack & 1);
      } else {
        const std::partial_ordering is = order(at(source, test.sourceField), read(target, test.target));
        const bool byKind[] = {std::is_eq(is),   std::is_neq(is), std::is_lt(is),
                               std::is_lteq(is), std::is_gt(is),  std::is_gteq(is)};
        stack = stack << 1 | byKind[static_cast<u8>(test.kind)];
      }
    }
    return (stack & 1) != 0;
  }

  std::vector<std::size_t> targetsOf(const ReaAction& action, std::size_t source) {
    const double radius = action.radius ? read(source, *action.radius).number() : 0;
    const std::string position = "Position";
    const Point from = at(source, position).point;
    std::vector<std::size_t> targets;
    for (std::size_t target = 0; target < world_.size(); ++target) {
      if (target == source ? !action.targetsSelf : std::ranges::count(action.targets, world_[target].type) == 0)
        continue;
      const Point gap = from - at(target, position).point;
      const double square = gap.x * gap.x + gap.y * gap.y;
      if (action.radius && !(radius >= 0 && std::isfinite(square) && square <= radius * radius)) continue;
      if (allowed(action, source, target)) targets.push_back(target);
    }
    return targets;
  }

  void act(const ReaAction& action, std::size_t source, std::set<std::size_t>& tested) {
    const std::vector<std::size_t> targets = targetsOf(action, source);
    for (const ReaTransfer& clause : action.transfers) transfer(clause, source, targets);
    for (const ReaInsert& insert : action.inserts) {
      std::multimap<std::size_t, Value>& list = lists_[&at(source, insert.list)];
      for (const std::size_t target : targets) {
        const Value element = insert.field.empty() ? Value::ofName(world_[target].name) : at(target, insert.field);
        list.emplace(target, element.isNumber() ? scaled(element, 1) : element);
      }
    }
    if (action.outputs.empty() || fields_[world_[source].type.index].contains(action.outputs[0].field)) {
      tested.insert(source);
    } else {
      tested.insert(targets.begin(), targets.end());
    }
  }

  void transfer(const ReaTransfer& clause, std::size_t source, const std::vector<std::size_t>& targets) {
    const Value& amount = read(source, clause.amount);
    const bool draws = !clause.constant && !clause.amount.field.empty();
    const i64 shares = draws ? std::ssize(targets) : 1;
    const double rate = clause.factor * (clause.kind == Change::Add ? seconds_ : -seconds_);
    for (const std::size_t target : targets) {
      Value* field = &at(target, clause.field);
      if (clause.kind != Change::Set) {
        addTo(adds_[field], scaled(amount, rate / static_cast<double>(shares)));
        continue;
      }
      Set& set = sets_.try_emplace(field, Set{{.kind = field->kind}}).first->second;
      if (field->kind == Kind::Int) {
        set.value.integer += amount.integer * static_cast<i64>(clause.factor) / shares;
      } else if (field->kind == Kind::Real) {
        addTo(set.value, scaled(amount, clause.factor / static_cast<double>(shares)));
      } else if (source >= set.source) {
        set = {field->kind == Kind::Point ? scaled(amount, clause.factor) : amount, source};
      }
    }
    if (draws && clause.kind != Change::Set && !targets.empty())
      addTo(adds_[&at(source, clause.amount.field)], scaled(amount, -rate));
  }

  bool reached(const ReaAction& action, std::size_t entity) {
    return std::ranges::all_of(action.thresholds, [&](const ReaThreshold& threshold) {
      const std::partial_ordering is = order(at(entity, threshold.field), read(entity, threshold.level));
      return at(entity, threshold.field).isNumber() ? std::is_gteq(is) : std::is_eq(is);
    });
  }

  void output(const ReaTransfer& clause, std::size_t entity) {
    const Value amount = read(entity, clause.amount);
    Value& field = at(entity, clause.field);
    const double rate = clause.factor * (clause.kind == Change::Add ? seconds_ : -seconds_);
    if (clause.kind != Change::Set) {
      addTo(field, scaled(amount, rate));
      if (!clause.constant && !clause.amount.field.empty())
        addTo(at(entity, clause.amount.field), scaled(amount, -rate));
    } else if (field.kind == Kind::Int) {
      field.integer = amount.integer * static_cast<i64>(clause.factor);
    } else {
      field = field.kind == Kind::Real || field.kind == Kind::Point ? scaled(amount, clause.factor) : amount;
    }
  }

  const Module& module_;
  World world_;
  double seconds_;
  std::vector<std::map<std::string, std::size_t>> fields_;
  std::map<Value*, Set> sets_;
  std::map<Value*, Value> adds_;
  std::map<Value*, std::multimap<std::size_t, Value>> lists_;
};

}  // namespace

World runByNestedLoops(const Module& module, const World& world, double seconds) {
  return Frame(module, world, seconds).run();
}

}  // namespace fabula::testing
