// A graph's rules as relations on its sets.

#include <algorithm>

#include "vm/explore/graph.hpp"

namespace fabula::explore {

void Graph::awaken(u32 variable) {
  if (awake_[variable]) return;
  awake_[variable] = true;
  ++awakened_;
  for (const u32 tree : std::exchange(sleepersIn_[variable], {})) stale_.push_back(tree);
}

void Graph::takeInRules(u32 id) {
  relations_.resize(model_.treeCount());
  const auto catchUp = [&](u32 tree) {
    const std::vector<u32>& rules = model_.tree(tree).rules;
    relations_[tree].exits.resize(model_.tree(tree).exits.size());
    Additions additions;
    for (u32& seen = relations_[tree].rulesSeen; seen < rules.size(); ++seen) {
      if (!allowed_ || allowed_(rules[seen])) takeInRule(model_.rules()[rules[seen]], tree, additions);
    }
    for (const auto& [to, more] : additions) *to = sets_.either(*to, sets_.anyOf(more));
  };
  catchUp(id);
  while (!stale_.empty()) {
    const u32 tree = stale_.back();
    stale_.pop_back();
    relations_[tree] = {};
    catchUp(tree);
  }
}

void Graph::takeInRule(const Rule& rule, u32 tree, Additions& additions) {
  const auto add = [&](Relation& to, Relation more) {
    if (more != Diagrams::kNever) additions[&to].push_back(more);
  };
  const auto isAsleep = [&](const Fact& fact) {
    if (!awake_[fact.variable]) sleepersIn_[fact.variable].insert(tree);
    return !awake_[fact.variable];
  };
  if (std::ranges::any_of(rule.guard, [&](const Fact& fact) { return fact.value != 0 && isAsleep(fact); })) return;
  const auto putsDown = [&](const Fact& fact) { return rule.from != 0 && spotlight_.isPlace(fact); };
  for (const Outcome& outcome : rule.outcomes) {
    for (const Fact& fact : outcome.writes) {
      if (fact.value != 0 || putsDown(fact)) awaken(fact.variable);
    }
  }
  Facts guard = rule.guard;
  std::erase_if(guard, isAsleep);
  Relations& relations = relations_[tree];
  const Move& move = model_.move(rule.move);
  const std::array<u32, 2> objects = objectsOf(move);
  const auto isAstray = [&](const Fact& fact) { return model_.stepper().variables().isAstray(fact); };
  if (!move.isInput() || spotlight_.isOn()) {
    const Spotlight::Readings applies = spotlight_.read(guard, {}, objects);
    if (!move.isInput()) add(relations.domain, applies.any);
    add(relations.guessing, applies.guessed);
  }
  if (rule.outcomes.size() > 1) relations.split.emplace_back();
  for (std::size_t at = 0; at < rule.outcomes.size(); ++at) {
    Facts writes = rule.outcomes[at].writes;
    std::erase_if(writes, isAsleep);
    const Spotlight::Readings change = spotlight_.read(guard, writes, objects, rule.from == 0);
    Relations::Exit& exit = relations.exits[rule.exits[at]];
    const bool first = exit.any == Diagrams::kNever && !additions.contains(&exit.any);
    for (const auto part : Spotlight::kReadings) add(exit.*part, change.*part);
    exit.light &= writes.empty() || writes.back().variable < model_.stepper().variables().ambient();
    auto astray = std::ranges::find_if(writes, putsDown);
    if (astray == writes.end()) {
      writes.insert(writes.end(), guard.begin(), guard.end());
      astray = std::ranges::find_if(writes, isAstray);
    }
    if (first || astray == writes.end()) exit.astray = astray != writes.end() ? astray->variable : kNone;
    if (rule.outcomes.size() == 1) add(exit.sure, change.exact);
    if (rule.outcomes.size() > 1) relations.split.back().emplace_back(rule.exits[at], change.exact);
  }
}

std::vector<bool> Graph::applicableRules(const std::function<bool(u32)>& asked) {
  std::vector<bool> applicable(model_.rules().size());
  for (u32 situation = 0; situation < size(); ++situation) {
    for (const Model::Way& way :
         reached(situation) != Diagrams::kEmpty ? model_.knownWays(situation) : std::span<const Model::Way>()) {
      for (const u32 id : model_.tree(way.tree).rules) {
        if (applicable[id] || (allowed_ && !allowed_(id)) || !asked(id)) continue;
        const Rule& rule = model_.rules()[id];
        const Relation guard = spotlight_.read(rule.guard, {}, objectsOf(model_.move(rule.move))).at(phase_);
        applicable[id] = sets_.meets(reached(situation), guard);
      }
    }
  }
  return applicable;
}

std::array<u32, 2> Graph::objectsOf(const Move& move) const {
  const Stepper& stepper = model_.stepper();
  const auto placeOf = [&](ThingId id) {
    const u32 place =
        id ? stepper.variables().ofCell(stepper.study().summary.cell(CellKind::Whereabouts, id.index)) : kNone;
    return place != kNone && stepper.variables().isPortable(place) ? place : kNone;
  };
  const auto [first, second] = move.reachesFor();
  return {placeOf(first), placeOf(second)};
}

Graph::Relation Graph::refusalsOf(u32 tree) {
  if (const auto known = refusals_.find(tree); known != refusals_.end()) return known->second;
  const std::array<u32, 2> objects = objectsOf(model_.move(model_.tree(tree).move));
  Relation all = Diagrams::kNever;
  for (const u32 place : objects) {
    if (place != kNone) all = sets_.either(all, spotlight_.somewhere(place));
  }
  for (const Facts& guard : model_.refusalsOf(tree))
    all = sets_.either(all, spotlight_.read(guard, {}, objects).guessed);
  return refusals_[tree] = all;
}

}  // namespace fabula::explore
