#include "vm/explore/ratchets.hpp"

#include <algorithm>

#include "vm/explore/components.hpp"

namespace fabula::explore {

Ratchets::Ratchets(Graph& graph) : graph_(graph), model_(graph.model()) {
  findStages();
  findPerils();
}

void Ratchets::findPerils() {
  std::vector<u32> open;
  std::vector<bool> seen(graph_.size());
  for (u32 situation = 0; situation < graph_.size(); ++situation) {
    const Control& control = model_.control(situation);
    if ((control.lost || control.kind == Control::Kind::Failed) && graph_.reached(situation) != Diagrams::kEmpty)
      open.push_back(situation);
  }
  while (!open.empty()) {
    const u32 situation = open.back();
    open.pop_back();
    perilous_.insert(model_.controlOf(situation));
    for (const u32 id : graph_.arcsInto(situation)) {
      const u32 from = graph_.arc(id).from;
      if (model_.isPosition(from) || seen[from]) continue;
      seen[from] = true;
      open.push_back(from);
    }
  }
}

void Ratchets::findStages() {
  const Variables& variables = model_.stepper().variables();
  // After its values, each variable has one more node, through which every value leads to those written unread.
  std::vector<std::set<std::pair<u32, u32>>> changes(variables.size());
  for (const Rule& rule : model_.rules()) {
    graph_.budget().spend(10);
    for (const Outcome& outcome : rule.from != 0 ? std::span(rule.outcomes) : std::span<const Outcome>()) {
      for (const Fact& write : outcome.writes) {
        const auto read = std::ranges::find(rule.guard, write.variable, &Fact::variable);
        changes[write.variable].emplace(read != rule.guard.end() ? read->value : variables.valueCount(write.variable),
                                        write.value);
      }
    }
  }
  stages_.resize(variables.size());
  for (u32 variable = 0; variable < variables.size(); ++variable) {
    // The views of one position differ in where things lie.
    if (variables.isPortable(variable) || variables.forgotten()[variable] != kNone) continue;
    const u32 count = variables.valueCount(variable);
    std::vector<std::vector<u32>> next(count, {count});
    next.emplace_back();
    for (const auto& [from, to] : changes[variable]) next[from].push_back(to);
    const std::vector<std::vector<u32>> stages = componentsOf(next);
    stages_[variable].resize(count + 1);
    for (u32 stage = 0; stage < stages.size(); ++stage) {
      for (const u32 value : stages[stage]) stages_[variable][value] = stage;
    }
    stages_[variable].pop_back();
  }
}

Facts Ratchets::earlierThan(Fact write, const Facts& guard) const {
  const std::vector<u32>& stages = stages_[write.variable];
  const auto read = std::ranges::find(guard, write.variable, &Fact::variable);
  Facts earlier;
  for (u32 value = read != guard.end() ? read->value : 0; value < stages.size(); ++value) {
    if (stages[value] != stages[write.value]) earlier.push_back({write.variable, value});
    if (read != guard.end()) break;
  }
  return earlier;
}

const Spotlight::Readings& Ratchets::turnedBy(u32 tree) {
  if (const auto known = byTree_.find(tree); known != byTree_.end()) return known->second;
  const std::array<u32, 2> objects = graph_.objectsOf(model_.move(model_.tree(tree).move));
  std::vector<Diagrams::Relation> any, exact;
  for (const u32 id : model_.tree(tree).rules) {
    const Rule& rule = model_.rules()[id];
    graph_.budget().spend(10);
    if (std::ranges::any_of(rule.outcomes, [&](const Outcome& one) { return perilous_.contains(one.control); }))
      continue;
    for (const Fact& write : rule.from != 0 ? rule.outcomes.front().writes : Facts()) {
      Facts guard = earlierThan(write, rule.guard);
      const auto hasIt = [&](const Outcome& outcome) { return std::ranges::binary_search(outcome.writes, write); };
      if (guard.empty() || !std::ranges::all_of(rule.outcomes, hasIt)) continue;
      std::ranges::copy_if(rule.guard, std::back_inserter(guard),
                           [&](const Fact& fact) { return fact.variable != write.variable; });
      const Spotlight::Readings where = graph_.spotlight().read(guard, {}, objects);
      any.push_back(where.any);
      exact.push_back(where.exact);
    }
  }
  return byTree_[tree] = {.any = graph_.sets().anyOf(any), .exact = graph_.sets().anyOf(exact)};
}

}  // namespace fabula::explore
