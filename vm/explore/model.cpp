#include "vm/explore/model.hpp"

#include <algorithm>
#include <numeric>

namespace fabula::explore {

Model::Model(Stepper& stepper, Precision precision, u32 mostSituations)
    : stepper_(stepper),
      budget_(stepper.budget()),
      memory_(budget_),
      setting_{precision, stepper.study().walkBounds},
      mostSituations_(mostSituations) {
  situationOf(0, number(Zone()));
}

u32 Model::number(const Zone& zone) {
  const auto [known, fresh] = zoneIds_.try_emplace(zone, static_cast<u32>(zones_.size()));
  if (fresh) {
    zones_.push_back(&known->first);
    memory_.take(2 * sizeof(Zone) + 256);
  }
  return known->second;
}

u32 Model::situationOf(u32 control, u32 zone) {
  const auto [known, fresh] = situationIds_.try_emplace({control, zone}, situationCount());
  if (!fresh) return known->second;
  situations_.push_back({control, zone});
  if (control >= byControl_.size()) byControl_.resize(control + 1);
  byControl_[control].situations.push_back(known->second);
  memory_.take(sizeof(Situation) + 256);
  if (situationCount() > mostSituations_) throw Stop{Stop::Cause::TooLarge, "the timers can stand in too many ways"};
  return known->second;
}

std::span<const u32> Model::situationsAt(u32 control) const {
  return control < byControl_.size() ? byControl_[control].situations : std::span<const u32>();
}

void Model::addTree(u32 control, const Move& move) {
  const auto [known, fresh] = moveIds_.try_emplace(move, moveCount());
  if (fresh) moves_.push_back(move);
  byControl_[control].trees.push_back(treeCount());
  ++byControl_[control].edition;
  trees_.push_back({control, known->second});
}

void Model::listTrees(u32 id) {
  const Control& control = stepper_.control(id);
  const bool first = !std::exchange(byControl_[id].listed, true);
  if (!first && byControl_[id].laneClocksSeen == stepper_.laneClocks().size()) return;
  if (control.kind == Control::Kind::Cut && first)
    addTree(id, {.kind = id == 0 ? Move::Kind::Start : Move::Kind::Continue});
  if (control.kind != Control::Kind::Open && (control.kind != Control::Kind::Over || control.settled)) return;
  const u32 before = treeCount();
  std::vector<ClockId> own = control.foreground;
  own.insert(own.end(), control.background.begin(), control.background.end());
  if (first) {
    for (const Move& move : control.mayAct ? stepper_.inputsIn(id) : std::vector<Move>()) addTree(id, move);
    if (stepper_.isLoose() && control.mayAct) {
      addTree(id, {.kind = Move::Kind::Rest});
      addTree(id, {.kind = Move::Kind::Elapse});
    }
    if (!stepper_.isLoose() && own.size() > 1) own.resize(1);
    for (const ClockId clock : own) addTree(id, stepper_.strikeOf(clock));
    timed_ |= !control.background.empty();
    determinate_ &= own.size() <= 1 && (control.background.empty() || !stepper_.isLoose());
  }
  for (u32& seen = byControl_[id].laneClocksSeen; seen < stepper_.laneClocks().size(); ++seen) {
    const ClockId clock = stepper_.laneClocks()[seen];
    if (std::ranges::count(own, clock) == 0) addTree(id, stepper_.strikeOf(clock));
    timed_ = true;
    determinate_ = false;
  }
  // A Stop must find the list whole.
  budget_.spend(20 * i64{treeCount() - before});
  memory_.take((treeCount() - before) * sizeof(Tree));
}

std::span<Model::Way> Model::ways(u32 id) {
  Situation& situation = situations_[id];
  const OfControl& listed = byControl_[situation.control];
  listTrees(situation.control);
  while (situation.treesSeen < listed.trees.size()) addWays(id, listed.trees[situation.treesSeen++]);
  return situation.ways;
}

void Model::addWays(u32 id, u32 tree) {
  Situation& situation = situations_[id];
  const Move& move = moves_[trees_[tree].move];
  const auto begin = [&](bool awaited) {
    const Move::Kind kind = move.isInput() ? Move::Kind::Start : move.kind;
    const auto [known, fresh] =
        begun_.try_emplace({situation.zone, kind, kind == Move::Kind::Strike ? move.number : 0, awaited}, kNone);
    if (!fresh) return known->second;
    Zone zone = *zones_[situation.zone];
    bool possible =
        kind == Move::Kind::Strike || kind == Move::Kind::Continue || zone.isFresh() == (kind == Move::Kind::Rest);
    if (possible && kind == Move::Kind::Start) zone.act(setting_);
    if (possible && kind == Move::Kind::Strike)
      possible = zone.strike(static_cast<ClockId>(move.number), awaited, setting_);
    if (possible && kind == Move::Kind::Rest) possible = zone.rest(setting_);
    if (possible && kind == Move::Kind::Elapse) possible = zone.elapse(setting_);
    return known->second = possible ? number(zone) : kNone;
  };
  const u32 zone = stepper_.isLoose() ? begin(false) : 0;
  if (zone == kNone || (move.kind == Move::Kind::Elapse && zone == situation.zone)) return;
  situation.ways.push_back({tree, zone});
  memory_.take(2 * sizeof(Way) + 32);
  budget_.spend(10);
  if (move.kind == Move::Kind::Strike && setting_.precision.tracked > 0 && setting_.precision.grain == 0 &&
      control(id).isPosition() && begin(true) != zone) {
    situation.ways.push_back({tree, begin(true), true});
  }
}

u32 Model::findTarget(Way& way, u32 exit) {
  const Study& study = stepper_.study();
  auto [control, change] = trees_[way.tree].exits[exit];
  stepper_.confirm(control);
  Zone zone = *zones_[way.zone];
  budget_.spend(50);
  if (zone.elapsed() > study.options.maxSettle - kLongestStutter) {
    control = stepper_.unsettled();
    zone = {};
  } else if (stepper_.isLoose()) {
    zone.apply(stepper_.change(change), stepper_.control(control), stepper_.lanes().size() > 0, setting_);
  }
  if (way.targets.size() <= exit) way.targets.resize(exit + 1, kNone);
  return way.targets[exit] = situationOf(control, number(zone));
}

/// Grows the position's path until it has tested all that was read, and returns the new leaf.
u32 Model::extend(Tree& tree, std::span<const u32> values, const Facts& reads, Facts& guard) {
  u32 parent = kUnlearned;
  for (u32 at = tree.root; at != kUnlearned; at = nodes_[at].child(guard.back().value)) {
    guard.push_back({nodes_[at].variable, values[nodes_[at].variable]});
    parent = at;
  }
  const auto attach = [&](u32 variable) {
    const auto id = static_cast<u32>(nodes_.size());
    nodes_.push_back({.variable = variable});
    if (parent == kUnlearned) {
      tree.root = id;
    } else {
      std::vector<u32>& children = nodes_[parent].children;
      if (children.size() <= guard.back().value) {
        memory_.take((guard.back().value + 1 - children.size()) * sizeof(u32));
        children.resize(guard.back().value + 1);
      }
      children[guard.back().value] = id;
    }
    parent = id;
  };
  Facts tested = guard;
  std::sort(tested.begin(), tested.end());
  for (const Fact& read : reads) {
    if (std::binary_search(tested.begin(), tested.end(), read)) continue;
    attach(read.variable);
    guard.push_back(read);
  }
  attach(kNone);
  std::sort(guard.begin(), guard.end());
  return parent;
}

u32 Model::learn(u32 id, std::span<const u32> values) {
  Tree& tree = trees_[id];
  Stepper::Result result = stepper_.play(tree.control, values, moves_[tree.move]);
  memory_.take((result.reads.size() + 1) * (2 * sizeof(Node) + 32));
  Facts guard;
  const u32 leaf = extend(tree, values, result.reads, guard);
  nodes_[leaf].firstRule = static_cast<u32>(rules_.size());
  for (std::vector<Outcome>& outcomes : result.rolls)
    addRule(tree, {tree.control, tree.move, guard, std::move(outcomes)});
  nodes_[leaf].endRule = static_cast<u32>(rules_.size());
  for (u32 at = nodes_[leaf].firstRule; at < rules_.size(); ++at)
    memory_.take(sizeof(Rule) + 128 + guard.size() * sizeof(Fact) + rules_[at].outcomes.size() * 2 * sizeof(Outcome));
  if (result.needed) ruleOutAllBut(*result.needed, leaf, tree, values);
  return leaf;
}

/// Gives an empty leaf to the other values of the variable that is tested just before it.
void Model::ruleOutAllBut(Fact needed, u32 leaf, const Tree& tree, std::span<const u32> values) {
  u32 at = tree.root;
  while (nodes_[at].variable != needed.variable) at = nodes_[at].child(values[nodes_[at].variable]);
  std::vector<u32>& children = nodes_[at].children;
  if (children[values[needed.variable]] != leaf) return;
  const Variables& variables = stepper_.variables();
  children.resize(variables.valueCount(needed.variable));
  memory_.take(children.size() * sizeof(u32));
  for (u32 value = 0; value < children.size(); ++value) {
    if (value != needed.value && value != variables.forgotten()[needed.variable]) children[value] = leaf;
  }
}

/// Whether there are new ones.
bool Model::noteValues(u32 variable, std::vector<u32>& known, const Sample& sample) const {
  const std::size_t before = known.size(), count = stepper_.variables().valueCount(variable);
  if (before == count) return false;
  if (stepper_.variables().isEnumerable(variable)) {
    known.resize(count);
    std::iota(known.begin(), known.end(), 0);
  } else {
    std::vector<u32> all;
    std::ranges::set_union(known, sample.valuesOf(variable), std::back_inserter(all));
    known = std::move(all);
  }
  return known.size() > before;
}

void Model::learnAll(u32 control, const Sample& sample) {
  if (control >= byControl_.size()) byControl_.resize(control + 1);
  listTrees(control);
  OfControl& own = byControl_[control];
  std::vector<u32> grown, values;
  for (auto& [variable, known] : own.occurring) {
    if (noteValues(variable, known, sample)) grown.push_back(variable);
  }
  const u32 learned = std::exchange(own.treesLearned, 0);  // In case of a Stop.
  for (u32 at = grown.empty() ? learned : 0; at < own.trees.size(); ++at) {
    const Tree& tree = trees_[own.trees[at]];
    if (at < learned && std::ranges::find_first_of(tree.tested, grown) == tree.tested.end()) continue;
    if (values.empty()) values = sample.member();
    if (tree.root == kUnlearned) learn(own.trees[at], values);
    learnBelow(own.trees[at], tree.root, values, sample);
  }
  own.treesLearned = static_cast<u32>(own.trees.size());
}

void Model::learnBelow(u32 id, u32 node, std::vector<u32>& values, const Sample& sample) {
  const u32 variable = nodes_[node].variable, given = variable != kNone ? values[variable] : 0;
  if (variable == kNone) return;
  budget_.spend(5);
  Tree& tree = trees_[id];
  if (std::ranges::find(tree.tested, variable) == tree.tested.end()) tree.tested.push_back(variable);
  const auto [occurring, fresh] = byControl_[tree.control].occurring.try_emplace(variable);
  if (fresh) noteValues(variable, occurring->second, sample);
  for (const u32 value : occurring->second) {
    values[variable] = value;
    if (nodes_[node].child(value) == kUnlearned) learn(id, values);
    learnBelow(id, nodes_[node].child(value), values, sample);
  }
  values[variable] = given;
}

std::vector<Facts> Model::refusalsOf(u32 tree) const {
  std::vector<Facts> refusals;
  for (std::vector<std::pair<u32, Facts>> open{{trees_[tree].root, {}}}; !open.empty();) {
    const auto [id, guard] = std::move(open.back());
    open.pop_back();
    const Node& node = nodes_[id];
    budget_.spend(10);
    if (node.variable == kNone && node.firstRule == node.endRule) refusals.push_back(guard);
    for (u32 value = 0; value < node.children.size(); ++value) {
      if (node.children[value] != kUnlearned)
        open.emplace_back(node.children[value], guard).second.push_back({node.variable, value});
    }
  }
  return refusals;
}

void Model::addRule(Tree& tree, Rule rule) {
  for (Outcome& outcome : rule.outcomes) {
    std::erase_if(outcome.writes,
                  [&](const Fact& fact) { return std::binary_search(rule.guard.begin(), rule.guard.end(), fact); });
  }
  std::sort(rule.outcomes.begin(), rule.outcomes.end());
  rule.outcomes.erase(std::unique(rule.outcomes.begin(), rule.outcomes.end()), rule.outcomes.end());
  const Outcome& only = rule.outcomes.front();
  const auto isPoll = [](const ClockChange::Start& start) { return start.kind == ClockChange::Start::Kind::Poll; };
  const ClockChange& change = stepper_.change(only.change);
  if (moves_[rule.move].isInput() && rule.outcomes.size() == 1 && only.control == rule.from && only.writes.empty() &&
      change.stopped.empty() && !change.placed && !change.strayed && std::ranges::all_of(change.started, isPoll))
    return;
  determinate_ &= rule.outcomes.size() == 1 && !moves_[rule.move].isUnsure();
  for (const Outcome& outcome : rule.outcomes) {
    const auto exit = std::ranges::find(tree.exits, std::pair(outcome.control, outcome.change));
    rule.exits.push_back(static_cast<u32>(exit - tree.exits.begin()));
    if (exit == tree.exits.end()) tree.exits.emplace_back(outcome.control, outcome.change);
  }
  ++byControl_[tree.control].edition;
  tree.rules.push_back(static_cast<u32>(rules_.size()));
  rules_.push_back(std::move(rule));
}

}  // namespace fabula::explore
