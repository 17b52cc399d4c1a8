#include "vm/explore/graph.hpp"

#include <algorithm>

namespace fabula::explore {

Graph::Graph(Model& model, std::function<bool(u32)> allowed)
    : model_(model),
      allowed_(std::move(allowed)),
      budget_(model.stepper().budget()),
      memory_(budget_),
      sets_(model.stepper().variables().size(), budget_),
      places_(1),
      awake_(model.stepper().variables().size()),
      sleepersIn_(awake_.size()) {}

void Graph::seed(u32 situation, Set set) {
  places_.resize(model_.situationCount());
  places_[situation].reached = set;
  for (u32 variable = 0; variable < awake_.size() && situation != 0; ++variable) {
    if (!awake_[variable] && sets_.valuesOf(set, variable) != std::vector<u32>{0}) awaken(variable);
  }
  seeded_ = true;
  noteGrowth(situation);
}

void Graph::explore() {
  if (!seeded_) seed(0, sets_.single(model_.start().values));
  while (const auto next = work_.take()) *next % 2 == 0 ? follow(*next / 2) : visit(*next / 2);
}

void Graph::awaken(u32 variable) {
  if (awake_[variable]) return;
  awake_[variable] = true;
  for (const u32 tree : std::exchange(sleepersIn_[variable], {})) stale_.push_back(tree);
}

void Graph::takeInRules(u32 id) {
  relations_.resize(model_.treeCount());
  const auto catchUp = [&](u32 tree) {
    const std::vector<u32>& rules = model_.tree(tree).rules;
    relations_[tree].exits.resize(model_.tree(tree).exits.size());
    for (u32& seen = relations_[tree].rulesSeen; seen < rules.size(); ++seen) {
      if (!allowed_ || allowed_(rules[seen])) takeInRule(model_.rules()[rules[seen]], tree);
    }
  };
  catchUp(id);
  while (!stale_.empty()) {
    const u32 tree = stale_.back();
    stale_.pop_back();
    relations_[tree] = {};
    catchUp(tree);
  }
}

void Graph::takeInRule(const Rule& rule, u32 tree) {
  const auto isAsleep = [&](const Fact& fact) {
    if (!awake_[fact.variable]) sleepersIn_[fact.variable].insert(tree);
    return !awake_[fact.variable];
  };
  if (std::ranges::any_of(rule.guard, [&](const Fact& fact) { return fact.value != 0 && isAsleep(fact); })) return;
  for (const Outcome& outcome : rule.outcomes) {
    for (const Fact& fact : outcome.writes) {
      if (fact.value != 0) awaken(fact.variable);
    }
  }
  Facts guard = rule.guard;
  std::erase_if(guard, isAsleep);
  Relations& relations = relations_[tree];
  if (!model_.move(rule.move).isInput()) relations.domain = sets_.either(relations.domain, sets_.change(guard, {}));
  if (rule.outcomes.size() > 1) relations.split.emplace_back();
  for (std::size_t at = 0; at < rule.outcomes.size(); ++at) {
    Facts writes = rule.outcomes[at].writes;
    std::erase_if(writes, isAsleep);
    const Relation change = sets_.change(guard, writes);
    Relations::Exit& exit = relations.exits[rule.exits[at]];
    exit.any = sets_.either(exit.any, change);
    exit.light &= writes.empty() || writes.back().variable < model_.stepper().variables().ambient();
    if (rule.outcomes.size() == 1) exit.sure = sets_.either(exit.sure, change);
    if (rule.outcomes.size() > 1) relations.split.back().emplace_back(rule.exits[at], change);
  }
}

/// Runs on the VM whatever the set's members need and the trees lack.
void Graph::learn(u32 situation) {
  const u32 control = model_.controlOf(situation);
  const Set set = places_[situation].reached;
  model_.ways(situation);
  if (control >= learnedFor_.size()) learnedFor_.resize(control + 1);
  const std::span<const u32> trees = model_.treesAt(control);
  const bool known = allowed_ || std::exchange(learnedFor_[control], set) == set;
  std::vector<u32> values;
  std::map<u32, std::vector<u32>> occurring;
  const Model::ValuesOf valuesOf = [&](u32 variable) -> const std::vector<u32>& {
    const auto [found, fresh] = occurring.try_emplace(variable);
    return fresh ? found->second = sets_.valuesOf(set, variable) : found->second;
  };
  for (const u32 tree : trees) {
    if (model_.tree(tree).root == Model::kUnlearned || (!known && !model_.isComplete(tree))) {
      if (values.empty()) values = sets_.anyMember(set);
      model_.learnAll(tree, values, valuesOf);
    }
    takeInRules(tree);
  }
}

void Graph::visit(u32 situation) {
  learn(situation);
  Place& place = places_[situation];
  place.exitsSeen.resize(model_.knownWays(situation).size());
  for (u32 way = 0; way < place.exitsSeen.size(); ++way) {
    const std::size_t exits = relations_[model_.knownWays(situation)[way].tree].exits.size();
    for (u32& exit = place.exitsSeen[way]; exit < exits; ++exit) {
      place.out.push_back(static_cast<u32>(arcs_.size()));
      arcs_.push_back({situation, way, exit});
      memory_.take(2 * sizeof(Arc));
    }
  }
  for (const u32 id : place.out) work_.add(2 * id, arcs_[id].urgency = urgencyOf(arcs_[id]), moveOf(arcs_[id]));
}

Urgency Graph::urgencyOf(const Arc& arc) const {
  const Model::Way& way = wayOf(arc);
  if (way.awaited || model_.zone(arc.from).hasSlack()) return Urgency::Slack;
  if (isHasty(model_, arc.from, model_.moveOf(way))) return Urgency::Hasty;
  if (!model_.isPosition(arc.from)) return Urgency::Midway;
  if (model_.control(arc.from).choosing) return Urgency::Inner;
  const Control& target = model_.stepper().control(model_.tree(way.tree).exits[arc.exit].first);
  if (target.kind == Control::Kind::Cut) return Urgency::Long;
  return exitOf(arc).light && arc.to != kNone && places_[arc.to].endsLight ? Urgency::Light : Urgency::Plain;
}

Urgency Graph::urgencyBackwards(u32 id) const {
  const Arc& arc = arcs_[id];
  if (arc.urgency > Urgency::Long) return arc.urgency;
  if (!model_.isPosition(arc.to)) return Urgency::Midway;
  if (model_.control(arc.to).choosing) return Urgency::Inner;
  if (model_.control(arc.from).kind == Control::Kind::Cut && arc.from != 0) return Urgency::Long;
  return exitOf(arc).light && places_[arc.from].startsLight ? Urgency::Light : Urgency::Plain;
}

bool Graph::isPatientAndLight(const Arc& arc) const {
  return arc.to != kNone && exitOf(arc).light && !isHasty(model_, arc.from, model_.moveOf(wayOf(arc)));
}

/// For an arc that has just been taken for the first time.
void Graph::markLightMoves(const Arc& first) {
  if (model_.isPosition(first.to)) places_[first.to].endsLight = places_[first.to].startsLight = true;
  for (std::vector<const Arc*> open{&first}; !open.empty();) {
    const Arc& arc = *open.back();
    open.pop_back();
    if (!isPatientAndLight(arc)) continue;
    if (places_[arc.to].endsLight && !std::exchange(places_[arc.from].endsLight, true)) {
      for (const u32 id : places_[arc.from].in) open.push_back(&arcs_[id]);
    }
    if (places_[arc.from].startsLight && !std::exchange(places_[arc.to].startsLight, true)) {
      for (const u32 id : places_[arc.to].out) open.push_back(&arcs_[id]);
    }
  }
}

void Graph::noteGrowth(u32 situation) {
  const bool slack = model_.zone(situation).hasSlack(),
             atRest = model_.isPosition(situation) && !model_.control(situation).choosing;
  work_.add(2 * situation + 1, slack ? Urgency::Slack : atRest ? Urgency::Visit : Urgency::Midway);
  for (const u32 id : places_[situation].out) {
    if (arcs_[id].urgency == Urgency::Light) work_.add(2 * id, Urgency::Light);
  }
}

void Graph::follow(u32 id) {
  Arc& arc = arcs_[id];
  budget_.spend(5);
  const Set more = sets_.image(places_[arc.from].reached, exitOf(arc).any);
  if (more == Diagrams::kEmpty) return;
  if (arc.to == kNone) {
    arc.to = model_.target(model_.ways(arc.from)[arc.way], arc.exit);
    places_.resize(model_.situationCount());
    places_[arc.to].in.push_back(id);
    markLightMoves(arc);
  }
  const Set all = sets_.unite(places_[arc.to].reached, more);
  if (std::exchange(places_[arc.to].reached, all) != all) noteGrowth(arc.to);
}

std::vector<bool> Graph::patientPart(bool awaits) const {
  std::vector<bool> part(size());
  std::vector<u32> open;
  for (u32 situation = 0; situation < size(); ++situation) {
    part[situation] = places_[situation].in.empty();
    if (part[situation]) open.push_back(situation);
  }
  for (std::size_t next = 0; next < open.size(); ++next) {
    for (const u32 id : places_[open[next]].out) {
      const Arc& arc = arcs_[id];
      if (arc.to == kNone || part[arc.to] || isHasty(model_, arc.from, model_.moveOf(wayOf(arc))) ||
          (!awaits && wayOf(arc).awaited))
        continue;
      part[arc.to] = true;
      open.push_back(arc.to);
    }
  }
  return part;
}

std::vector<bool> Graph::applicableRules() {
  std::map<u32, Set> byTree;
  for (u32 situation = 0; situation < size(); ++situation) {
    for (const Model::Way& way : model_.knownWays(situation))
      byTree[way.tree] = sets_.unite(byTree[way.tree], reached(situation));
  }
  std::vector<bool> applicable(model_.rules().size());
  for (const auto& [tree, set] : byTree) {
    for (const u32 rule : model_.tree(tree).rules) {
      applicable[rule] = set != Diagrams::kEmpty && (!allowed_ || allowed_(rule)) &&
                         sets_.image(set, sets_.change(model_.rules()[rule].guard, {})) != Diagrams::kEmpty;
    }
  }
  return applicable;
}

bool Layers::widen(u32 situation, Set more, u32 move) {
  const Set wider = graph_.sets().unite(all(situation), more);
  if (wider == all(situation)) return false;
  memory_->take(2 * sizeof(Layer));
  bySituation_[situation].push_back({wider, {count_++, move}});
  return true;
}

std::optional<u32> Layers::firstLeftOut() const {
  for (u32 situation = 1; situation < graph_.size(); ++situation) {
    if (graph_.model().isPosition(situation) && !isFull(situation)) return situation;
  }
  return std::nullopt;
}

void Layers::addAllPossible() {
  const std::vector<bool> patient = graph_.patientPart(false);
  const Model& model = graph_.model();
  addPossible(
      [&](const Graph::Arc& arc) {
        return patient[arc.from] && !isHasty(model, arc.from, model.move(graph_.moveOf(arc)));
      },
      false);
  addPossible([](const Graph::Arc&) { return true; }, false);
}

void Layers::aimAt(const ControlTest& target) {
  for (u32 situation = 0; situation < graph_.size(); ++situation) {
    if (target(graph_.model().control(situation))) widen(situation, graph_.reached(situation), kNone);
  }
}

std::optional<Hint> Layers::hint(const Position& position) const {
  if (position.situation >= bySituation_.size()) return std::nullopt;
  const std::vector<Layer>& layers = bySituation_[position.situation];
  // A failure has no values.
  if (graph_.model().control(position.situation).kind == Control::Kind::Failed && !layers.empty())
    return layers[0].hint;
  const auto found =
      std::ranges::partition_point(layers, [&](const Layer& layer) { return !graph_.contains(layer.set, position); });
  return found == layers.end() ? std::nullopt : std::optional(found->hint);
}

void Layers::addPossible(const std::function<bool(const Graph::Arc&)>& passes, bool untilStart, const Layers* except) {
  Agendas work;
  const auto noteGrowth = [&](u32 situation) {
    for (const u32 id : graph_.arcsInto(situation))
      work.add(id, graph_.urgencyBackwards(id), graph_.moveOf(graph_.arc(id)));
  };
  for (u32 situation = 0; situation < graph_.size(); ++situation) {
    if (all(situation) != Diagrams::kEmpty) noteGrowth(situation);
  }
  for (auto next = work.take(); next && !(untilStart && isFull(0)); next = work.take()) {
    const Graph::Arc& arc = graph_.arc(*next);
    graph_.budget().spend(5);
    if (isFull(arc.from) || !passes(arc)) continue;
    Set sources = graph_.sets().preimage(graph_.reached(arc.from), all(arc.to), graph_.exitOf(arc).any);
    if (except != nullptr) sources = graph_.sets().subtract(sources, except->all(arc.from));
    if (widen(arc.from, sources, graph_.moveOf(arc))) noteGrowth(arc.from);
  }
}

}  // namespace fabula::explore
