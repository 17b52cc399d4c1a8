#include "vm/explore/graph.hpp"

#include <algorithm>

#include "vm/explore/components.hpp"

namespace fabula::explore {

Graph::Graph(Model& model, std::function<bool(u32)> allowed)
    : model_(model),
      allowed_(std::move(allowed)),
      budget_(model.stepper().budget()),
      memory_(budget_),
      sets_(model.stepper().variables().size(), budget_),
      spotlight_(model.stepper().variables(), sets_, budget_),
      phase_(spotlight_.isOn() ? Phase::Dropping : Phase::Spotting),
      places_(1),
      awake_(model.stepper().variables().size()),
      sleepersIn_(awake_.size()) {}

void Graph::seed(u32 situation, Set set) {
  places_.resize(model_.situationCount());
  for (u32 variable = 0; variable < awake_.size() && situation != 0; ++variable) {
    if (!awake_[variable] && sets_.valuesOf(set, variable) != std::vector<u32>{0}) awaken(variable);
  }
  grow(situation, set, kNone);
}

void Graph::explore() {
  if (time_ == 0) seed(0, sets_.single(model_.start().values));
  while (work(spotlight_.isOn() ? Urgency::Long : Urgency::Errand)) continue;
  advance(Phase::Fetching);
}

bool Graph::mayWin() {
  phase_ = Phase::Spotting;
  while (!won_ && work(Urgency::Errand)) continue;
  return won_;
}

void Graph::spot() {
  for (u32 situation = 0; situation < unsketched_.size(); ++situation)
    places_[situation].reached = unsketched_[situation];
  unsketched_.clear();
  advance(Phase::Spotting);
}

void Graph::sketch(const std::vector<Set>& sets) {
  for (u32 situation = 0; situation < size(); ++situation)
    unsketched_.push_back(std::exchange(places_[situation].reached, sets[situation]));
}

void Graph::advance(Phase phase) {
  if (phase <= phase_) return;
  const Phase before = std::exchange(phase_, phase);
  phasesAt_.push_back(time_);
  for (u32 id = 0; id < arcs_.size(); ++id) {
    const Arc& arc = arcs_[id];
    if (exitOf(arc).at(before) != exitOf(arc).at(phase) && !isNeedless(arc)) work_.add(2 * id, arc.turn);
  }
  while (work(Urgency::Errand)) continue;
}

Graph::Phase Graph::phaseAt(u32 time) const {
  return static_cast<Phase>(static_cast<int>(phase_) -
                            std::ranges::count_if(phasesAt_, [&](u32 began) { return time < began; }));
}

/// Does the next piece that is at least so urgent, if there is one.
bool Graph::work(Urgency until) {
  budget_.pause();
  const std::optional<u32> next = work_.take(until);
  if (!next) return false;
  if (work_.urgency() == Urgency::Light && std::exchange(scattered_, false)) gather();
  *next % 2 == 0 ? follow(*next / 2) : visit(*next / 2);
  return true;
}

bool Graph::contains(Set set, std::span<const Spotlight::View> views) const {
  return std::ranges::any_of(
      views, [&](const Spotlight::View& view) { return sets_.contains(set, view.values, view.others); });
}

/// Runs on the VM whatever the set's members need and the trees lack.
void Graph::learn(u32 situation) {
  const u32 control = model_.controlOf(situation);
  const Set set = places_[situation].reached;
  model_.ways(situation);
  if (control >= learned_.size()) learned_.resize(control + 1);
  Learned& learned = learned_[control];
  if (!allowed_ && (std::exchange(learned.set, set) != set || learned.edition != model_.editionOf(control))) {
    model_.learnAll(control, {[&] { return spotlight_.realValues(sets_.anyMember(set), {}); },
                              [&](u32 variable) { return sets_.valuesOf(set, variable); }});
  }
  if (std::exchange(learned.edition, model_.editionOf(control)) == model_.editionOf(control) && stale_.empty()) return;
  for (const u32 tree : model_.treesAt(control)) takeInRules(tree);
}

void Graph::listArcs(u32 situation) {
  Place& place = places_[situation];
  const std::span<const Model::Way> ways = model_.knownWays(situation);
  const auto elapses = [&](const Model::Way& way) { return model_.moveOf(way).kind == Move::Kind::Elapse; };
  place.lean = model_.precision().isBrief() && model_.zone(situation).hasSlack() && std::ranges::any_of(ways, elapses);
  place.exitsSeen.resize(ways.size());
  for (u32 way = 0; way < ways.size(); ++way) {
    if (place.lean && isHasty(model_, situation, model_.moveOf(ways[way]))) continue;
    const u32 tree = ways[way].tree;
    for (u32& exit = place.exitsSeen[way]; exit < relations_[tree].exits.size(); ++exit) {
      place.out.push_back(static_cast<u32>(arcs_.size()));
      memory_.reserve(arcs_, 1);
      arcs_.push_back({situation, way, exit, tree, model_.tree(tree).move});
    }
  }
  for (const u32 id : place.out) {
    Arc& arc = arcs_[id];
    const Urgency urgency = urgencyOf(arc);
    arc.turn = {urgency, urgency == Urgency::Astray  ? exitOf(arc).astray
                         : urgency == Urgency::Light ? situation
                                                     : arc.move};
  }
}

void Graph::visit(u32 situation) {
  learn(situation);
  const u32 edition = model_.editionOf(model_.controlOf(situation)) + awakened_;
  if (std::exchange(places_[situation].edition, edition) != edition) listArcs(situation);
  for (const u32 id : places_[situation].out) {
    Arc& arc = arcs_[id];
    if (arc.turn.urgency == Urgency::Plain && arc.to != kNone && places_[arc.to].endsLight && exitOf(arc).light)
      arc.turn = {Urgency::Light, situation};
    if (!isNeedless(arc)) work_.add(2 * id, arc.turn);
  }
}

/// In a lean situation, what fetches or drops something. What hurries a walk there has no arc at all.
bool Graph::isNeedless(const Arc& arc) const {
  return isLean(arc.from) && model_.move(arc.move).isInput() && exitOf(arc).astray != kNone;
}

Urgency Graph::urgencyOf(const Arc& arc) const {
  const Model::Way& way = wayOf(arc);
  const Move& move = model_.moveOf(way);
  const bool background = isOfBackground(model_, arc.from, move), slack = model_.zone(arc.from).hasSlack();
  if (way.awaited || (slack && (background || move.isInput()))) return Urgency::Slack;
  // The story must not wait there for all the rest.
  if (slack) return Urgency::Midway;
  if (isHasty(model_, arc.from, move)) return Urgency::Hasty;
  if (isLucky(model_, arc.from, move) ||
      (background && model_.zone(arc.from).isFresh() && model_.control(arc.from).settled))
    return Urgency::Lucky;
  if (background && model_.isPosition(arc.from) && exitOf(arc).light) return Urgency::Ambient;
  if (exitOf(arc).astray != kNone && !background) return spotlight_.isOn() ? Urgency::Handling : Urgency::Astray;
  if (!model_.isPosition(arc.from)) return Urgency::Midway;
  if (model_.control(arc.from).choosing) return Urgency::Inner;
  const Control& target = model_.stepper().control(model_.tree(way.tree).exits[arc.exit].first);
  if (target.kind == Control::Kind::Cut) return Urgency::Long;
  return exitOf(arc).light && arc.to != kNone && places_[arc.to].endsLight ? Urgency::Light : Urgency::Plain;
}

/// For each situation that only an item astray leads to, the place of that item; for the others, none.
std::vector<u32> Graph::errands() const {
  constexpr u32 kUnseen = kNone - 1;
  std::vector<u32> errands(size(), kUnseen), open;
  for (u32 situation = 0; situation < size(); ++situation) {
    if (!places_[situation].in.empty()) continue;
    errands[situation] = kNone;
    open.push_back(situation);
  }
  for (const bool astray : {false, true}) {
    for (std::size_t next = 0; next < open.size(); ++next) {
      for (const u32 id : places_[open[next]].out) {
        const Arc& arc = arcs_[id];
        if (arc.to == kNone || errands[arc.to] != kUnseen || (exitOf(arc).astray != kNone && !astray)) continue;
        errands[arc.to] = exitOf(arc).astray != kNone ? exitOf(arc).astray : errands[arc.from];
        open.push_back(arc.to);
      }
    }
  }
  return errands;
}

std::vector<Turn> Graph::turnsBackwards() const {
  const std::vector<u32> errand = errands();
  std::vector<Turn> turns(arcs_.size());
  for (u32 id = 0; id < arcs_.size(); ++id) {
    const Arc& arc = arcs_[id];
    if (arc.to == kNone) continue;
    const u32 item = exitOf(arc).astray != kNone ? exitOf(arc).astray : errand[arc.from];
    const bool fetches = errand[arc.to] == kNone && item != kNone && arc.turn.urgency != Urgency::Hasty;
    turns[id] = fetches ? Turn{Urgency::Errand, item} : Turn{urgencyBackwards(arc), arc.move};
    if (fetches && spotlight_.isOn())
      turns[id] = {arc.turn.urgency < Urgency::Hasty ? Urgency::Handling : Urgency::Slack, arc.move};
    if (turns[id].urgency == Urgency::Light) turns[id].kind = arc.to;
  }
  return turns;
}

Urgency Graph::urgencyBackwards(const Arc& arc) const {
  if (arc.turn.urgency >= Urgency::Hasty) return arc.turn.urgency;
  if (model_.zone(arc.from).hasSlack()) return Urgency::Slack;
  const Control& target = model_.control(arc.to);
  if (target.isPosition() && !target.choosing && !exitOf(arc).light) return Urgency::Plain;
  if (isOfBackground(model_, arc.from, model_.move(arc.move)) && target.isPosition() && !target.choosing)
    return Urgency::Ambient;
  if (!model_.isPosition(arc.to)) return Urgency::Midway;
  if (target.choosing) return Urgency::Inner;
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

void Graph::grow(u32 situation, Set set, u32 arc) {
  Place& place = places_[situation];
  place.reached = set;
  memory_.reserve(place.history, 1);
  place.history.push_back({set, arc, time_++});
  // The way into a situation with slack is mostly Slack itself, and then its visit can wait as well.
  const bool slack = model_.zone(situation).hasSlack(),
             atRest = model_.isPosition(situation) && !model_.control(situation).choosing;
  const bool waits = slack && work_.urgency() == Urgency::Slack;
  work_.add(2 * situation + 1, {waits ? Urgency::Slack : atRest ? Urgency::Visit : Urgency::Midway});
  for (const u32 id : place.out) {
    if (arcs_[id].turn.urgency == Urgency::Light) work_.add(2 * id, arcs_[id].turn);
  }
}

/// Whether the same relation has taken a larger set into what the arc's target has. So it is with most hasty moves.
bool Graph::isImplied(const Arc& arc) {
  const auto known = covered_.find(exitOf(arc).at(phase_));
  if (known == covered_.end() || arc.to == kNone) return false;
  const auto [from, to] = known->second;
  return sets_.unite(from, reached(arc.from)) == from && sets_.unite(to, reached(arc.to)) == reached(arc.to);
}

/// Situations that lead to each other without a change have one set in the end. To give it to them at once saves the
/// many different sets that would otherwise spread among them, after an item has been left in each room.
void Graph::gather() {
  if (const u32 edition = taken_ + awakened_; std::exchange(twinsAt_, edition) != edition) {
    twins_ = groupsBy(
        [&](const Arc& arc) { return arc.turn.urgency <= Urgency::Plain && exitOf(arc).any == Diagrams::kStay; });
    std::erase_if(twins_, [](const std::vector<u32>& group) { return group.size() == 1; });
  }
  for (const std::vector<u32>& group : twins_) {
    std::set<Set> parts;
    for (const u32 situation : group) parts.insert(reached(situation));
    Set all = Diagrams::kEmpty;
    for (const Set part : parts) all = sets_.unite(all, part);
    for (const u32 situation : group) {
      if (reached(situation) != all) grow(situation, all, kGathered);
    }
  }
}

std::vector<std::vector<u32>> Graph::groupsBy(const std::function<bool(const Arc&)>& joins) const {
  std::vector<std::vector<u32>> next(size());
  for (const Arc& arc : arcs_) {
    if (arc.to != kNone && joins(arc)) next[arc.from].push_back(arc.to);
  }
  std::vector<std::vector<u32>> groups = componentsOf(std::move(next));
  std::erase_if(groups, [&](const std::vector<u32>& group) { return reached(group.front()) == Diagrams::kEmpty; });
  return groups;
}

void Graph::follow(u32 id) {
  Arc& arc = arcs_[id];
  budget_.spend(5);
  if (arc.turn.urgency >= Urgency::Hasty && isImplied(arc)) return;
  const Set all = sets_.image(places_[arc.from].reached, exitOf(arc).at(phase_), reached(arc.to));
  const bool astray = arc.turn.urgency == Urgency::Astray || arc.turn.urgency == Urgency::Handling;
  if (astray && all != Diagrams::kEmpty) covered_[exitOf(arc).at(phase_)] = {reached(arc.from), all};
  if (all == reached(arc.to)) return;
  scattered_ |= astray;
  if (arc.to != kNone) return grow(arc.to, all, id);
  arc.to = model_.target(model_.ways(arc.from)[arc.way], arc.exit);
  places_.resize(model_.situationCount());
  places_[arc.to].in.push_back(id);
  ++taken_;
  won_ |= model_.control(arc.to).won;
  markLightMoves(arc);
  if (const Set wider = sets_.unite(reached(arc.to), all); wider != reached(arc.to)) grow(arc.to, wider, id);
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

}  // namespace fabula::explore
