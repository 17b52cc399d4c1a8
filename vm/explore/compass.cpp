#include "vm/explore/compass.hpp"

#include <algorithm>
#include <queue>

namespace fabula::explore {

Compass::Compass(Model& model, ConditionId ending)
    : model_(model),
      stepper_(model.stepper()),
      memory_(stepper_.budget()),
      ending_(ending),
      firstValue_{stepper_.controlCount()} {
  for (u32 variable = 0; variable < stepper_.variables().size(); ++variable)
    firstValue_.push_back(firstValue_.back() + stepper_.variables().valueCount(variable));
  std::set<Step> distinct;
  for (const Rule& rule : model.rules()) {
    stepper_.budget().spend(100);
    if (distinct.insert(stepOf(rule)).second) memory_.take(4 * sizeof(Step) + 16 * rule.guard.size());
  }
  steps_.assign(distinct.begin(), distinct.end());
  awaiting_.resize(arrival() + 1);
  for (u32 step = 0; step < steps_.size(); ++step) {
    for (const Goal need : steps_[step].needs) awaiting_[need].push_back(step);
  }
}

Compass::Step Compass::stepOf(const Rule& rule) const {
  const Variables& variables = stepper_.variables();
  const Move& move = model_.move(rule.move);
  const bool waits = move.kind == Move::Kind::Strike && stepper_.control(rule.from).settled;
  const auto drifts = [&](Fact fact) { return std::ranges::count(variables.paced(), fact.variable) != 0; };
  Step step{.needs = {rule.from}, .move = rule.move, .cost = move.isInput() || waits ? 1U : 0U};
  for (const Fact fact : rule.guard) {
    // An input only looks whether a lane is in its way.
    if (!drifts(fact) && !(variables.isLane(fact.variable) && move.isInput())) step.needs.push_back(goalOf(fact));
  }
  std::set<Goal> gives;
  for (const Outcome& outcome : rule.outcomes) {
    gives.insert(outcome.control);
    if (std::ranges::count(stepper_.control(outcome.control).endings, ending_) != 0) gives.insert(arrival());
    for (const Fact fact : outcome.writes) {
      if (!drifts(fact)) gives.insert(goalOf(fact));
    }
  }
  step.gives.assign(gives.begin(), gives.end());
  return step;
}

std::optional<Compass::Bearing> Compass::read(const Runtime& runtime, Budget& budget) {
  const Variables& variables = stepper_.variables();
  budget.spend(2 * std::ssize(steps_));
  Shape shape;
  try {
    shape = stepper_.encoder().encode(runtime, false);
  } catch (const Undecided&) {
    return std::nullopt;
  }
  // Whichever options are on offer.
  shape.options.clear();
  std::vector<u32> values;
  std::vector<Goal> given;
  for (u32 variable = 0; variable < variables.size(); ++variable) {
    const u32 found = variables.find(runtime, shape.lanes, variable);
    const Fact fact{variable, values.emplace_back(found != kNone ? found : variables.forgotten()[variable])};
    if (fact.value >= firstValue_[variable + 1] - firstValue_[variable]) return std::nullopt;
    given.push_back(goalOf(fact));
  }
  const std::vector<u32> controls = stepper_.controlsFor(runtime, shape, values);
  if (controls.empty() || controls.back() >= firstValue_.front()) return std::nullopt;
  given.insert(given.end(), controls.begin(), controls.end());
  spreadFrom(given);
  Bearing found = bearing();
  for (Move& move : found.onward) {
    if (move.kind == Move::Kind::Option)
      move = {.kind = move.kind, .number = static_cast<i64>(stepper_.menus().placeOf(runtime, move.number)) + 1};
  }
  return found;
}

/// A step costs what all of its needs do together.
void Compass::spreadFrom(const std::vector<Goal>& given) {
  constexpr u32 kDearest = 1 << 20;
  costs_.assign(awaiting_.size(), kOutOfReach);
  sources_.assign(awaiting_.size(), kNone);
  std::vector<std::pair<u32, u32>> met(steps_.size());  // How many needs, and at what cost.
  std::priority_queue<std::pair<u32, Goal>, std::vector<std::pair<u32, Goal>>, std::greater<>> open;
  for (const Goal goal : given) open.emplace(costs_[goal] = 0, goal);
  while (!open.empty()) {
    const auto [cost, goal] = open.top();
    open.pop();
    if (cost != costs_[goal]) continue;
    for (const u32 id : awaiting_[goal]) {
      auto& [count, sum] = met[id];
      sum = std::min(sum + cost, kDearest);
      if (++count < steps_[id].needs.size()) continue;
      for (const Goal next : steps_[id].gives) {
        if (sum + steps_[id].cost >= costs_[next]) continue;
        open.emplace(costs_[next] = sum + steps_[id].cost, next);
        sources_[next] = id;
      }
    }
  }
}

Compass::Bearing Compass::bearing() const {
  if (costs_[arrival()] == kOutOfReach) return {kOutOfReach};
  Bearing bearing{.spent = static_cast<u32>(std::count(costs_.begin() + firstValue_[stepper_.variables().ambient()],
                                                       costs_.end(), kOutOfReach))};
  std::set<u32> taken{kNone};
  for (std::vector<Goal> open{arrival()}; !open.empty();) {
    const u32 id = sources_[open.back()];
    open.pop_back();
    if (!taken.insert(id).second) continue;
    const Step& step = steps_[id];
    open.insert(open.end(), step.needs.begin(), step.needs.end());
    bearing.distance += step.cost;
    const Move& move = model_.move(step.move);
    if (std::ranges::any_of(step.needs, [&](Goal need) { return costs_[need] != 0; })) continue;
    if (move.isInput()) bearing.onward.push_back(move);
    bearing.waits |= step.cost != 0 && !move.isInput();
  }
  return bearing;
}

}  // namespace fabula::explore
