#include "vm/explore/all_rules.hpp"

#include <algorithm>

namespace fabula::explore {
namespace {

class Learner {
 public:
  explicit Learner(Model& model)
      : model_(model), variables_(model.stepper().variables()), anywhere_(variables_.size(), {0}) {
    for (u32 variable = 0; variable < variables_.size(); ++variable) {
      if (variables_.isLane(variable) || variables_.forgotten()[variable] != kNone) byControl_[0][variable] = {0};
    }
  }

  bool learn() {
    for (grown_ = true; std::exchange(grown_, false);) {
      const u32 trees = model_.treeCount();
      for (auto& [control, own] : byControl_) {
        const u32 needed = model_.stepper().control(control).forgotten;
        if (needed != kNone && !variables_.standsForAll({needed, variables_.forgotten()[needed]})) return false;
        learnAt(control, own);
      }
      grown_ |= model_.treeCount() != trees;
    }
    return true;
  }

 private:
  /// The values of lanes and of scratch, which don't go with just any control.
  using Own = std::map<u32, std::set<u32>>;

  std::set<u32>& valuesOf(Own& own, u32 variable) {
    const auto found = own.find(variable);
    return found != own.end() ? found->second : anywhere_[variable];
  }

  void learnAt(u32 control, Own& own) {
    const auto member = [&] {
      std::vector<u32> values(variables_.size());
      for (const auto& [variable, all] : own) values[variable] = *all.begin();
      return values;
    };
    model_.learnAll(control, {member, [&](u32 variable) {
                                return std::vector(valuesOf(own, variable).begin(), valuesOf(own, variable).end());
                              }});
    const auto occurs = [&](const Fact& fact) { return valuesOf(own, fact.variable).contains(fact.value); };
    for (const u32 tree : model_.treesAt(control)) {
      for (const u32 id : model_.tree(tree).rules) {
        const Rule& rule = model_.rules()[id];
        model_.stepper().budget().spend(10);
        if (!std::ranges::all_of(rule.guard, occurs)) continue;
        for (const Outcome& outcome : rule.outcomes) take(own, rule, outcome);
      }
    }
  }

  void take(const Own& own, const Rule& rule, const Outcome& outcome) {
    const auto [entry, fresh] = byControl_.try_emplace(outcome.control);
    grown_ |= fresh;
    for (const auto& [variable, all] : own) {
      std::set<u32>& there = entry->second[variable];
      const std::size_t before = there.size();
      const auto read = std::ranges::find(rule.guard, variable, &Fact::variable);
      if (std::ranges::count(outcome.writes, variable, &Fact::variable) != 0) continue;
      if (read != rule.guard.end()) there.insert(read->value);
      if (read == rule.guard.end() && &there != &all) there.insert(all.begin(), all.end());
      grown_ |= there.size() != before;
    }
    for (const Fact& fact : outcome.writes) {
      for (u32 value = variables_.standsForAll(fact) ? 0 : fact.value; value <= fact.value; ++value)
        grown_ |= valuesOf(entry->second, fact.variable).insert(value).second;
    }
  }

  Model& model_;
  const Variables& variables_;
  std::vector<std::set<u32>> anywhere_;
  std::map<u32, Own> byControl_{{0, Own()}};
  bool grown_ = false;
};

}  // namespace

bool learnAllRules(Model& model) {
  try {
    return Learner(model).learn();
  } catch (const Restart&) {
    return false;
  }
}

}  // namespace fabula::explore
