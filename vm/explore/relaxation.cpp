#include "vm/explore/relaxation.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace fabula::explore {

Relaxation::Relaxation(const Model& model) : model_(model), controls_(model.stepper().controlCount()) {
  const Variables& variables = model.stepper().variables();
  Goal goals = model.stepper().controlCount();
  for (u32 variable = 0; variable < variables.size(); ++variable) {
    firstValue_.push_back(std::exchange(goals, goals + variables.valueCount(variable)));
  }
  awaiting_.resize(goals);
  for (u32 rule = 0; rule < model.rules().size(); ++rule) {
    awaiting_[goalOf(model.rules()[rule].from)].push_back(rule);
    for (const Fact& fact : model.rules()[rule].guard) awaiting_[goalOf(fact)].push_back(rule);
  }
}

Relaxation::Outlook Relaxation::from(const Position& position, const std::function<bool(u32)>& forbidden,
                                     bool recalls) const {
  const std::deque<Rule>& rules = model_.rules();
  model_.stepper().budget().spend(std::ssize(rules));
  Outlook outlook{std::vector<u32>(rules.size(), kNone), std::vector<u32>(awaiting_.size(), kNone)};
  std::vector<Goal> reached;
  const auto reach = [&](Goal goal, u32 source) {
    if (outlook.reaches(goal)) return;
    outlook.source[goal] = source;
    reached.push_back(goal);
  };
  for (u32 variable = 0; variable < position.values.size(); ++variable)
    reach(goalOf({variable, position.values[variable]}), kGiven);
  reach(goalOf(model_.controlOf(position.situation)), kGiven);
  std::vector<u32> met(rules.size());
  u32 applied = 0;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const u32 rule : awaiting_[reached[next]]) {
      if (met[rule]++ < rules[rule].guard.size() || (forbidden && forbidden(rule))) continue;
      outlook.order[rule] = applied++;
      for (const Outcome& outcome : rules[rule].outcomes) {
        reach(goalOf(outcome.control), rule);
        for (const Fact& fact : outcome.writes) {
          const bool all = recalls && model_.stepper().variables().standsForAll(fact);
          for (u32 value = all ? 0 : fact.value; value <= fact.value; ++value)
            reach(goalOf({fact.variable, value}), rule);
        }
      }
    }
  }
  return outlook;
}

bool Relaxation::isHopeless(const Position& position) const {
  const Outlook outlook = from(position, nullptr, true);
  for (u32 id = 0; id < controls_; ++id) {
    const Control& control = model_.stepper().control(id);
    if (control.won && control.forgotten == kNone && outlook.reaches(goalOf(id))) return false;
  }
  return true;
}

std::vector<u32> Relaxation::wayToAnEnding(const Outlook& outlook) const {
  std::map<ConditionId, std::pair<u32, Goal>> soonest;
  for (u32 control = 0; control < controls_; ++control) {
    const Control& there = model_.stepper().control(control);
    if (!there.won || !outlook.reaches(goalOf(control)) || outlook.source[control] == kGiven) continue;
    const std::pair arrival(outlook.order[outlook.source[goalOf(control)]], goalOf(control));
    for (const ConditionId id : there.endings) {
      if (!model_.stepper().study().wins(id)) continue;
      const auto known = soonest.try_emplace(id, arrival).first;
      known->second = std::min(known->second, arrival);
    }
  }
  const auto furthest = std::ranges::max_element(soonest, {}, [](const auto& one) { return one.second; });
  std::vector<Goal> open;
  if (furthest != soonest.end()) open.push_back(furthest->second.second);
  std::set<u32> used;
  while (!open.empty()) {
    const u32 rule = outlook.source[open.back()];
    open.pop_back();
    if (rule == kGiven || !used.insert(rule).second) continue;
    open.push_back(goalOf(model_.rules()[rule].from));
    for (const Fact& fact : model_.rules()[rule].guard) open.push_back(goalOf(fact));
  }
  std::vector<u32> way(used.begin(), used.end());
  std::ranges::sort(way, {}, [&](u32 rule) { return outlook.order[rule]; });
  return way;
}

}  // namespace fabula::explore
