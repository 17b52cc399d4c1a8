#include "vm/explore/route.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace fabula::explore {
namespace {

using Set = Diagrams::Set;

/// A step that changes the story, with no more of its values than the rest of the way reads. So a play that is ahead of
/// the way skips what it doesn't need.
struct Milestone {
  u32 control = 0;
  u32 move = kNone;  ///< None at the end, where the targets take over.
  Facts guard, writes;
  Facts story;           ///< What is needed from the milestone before on.
  bool atLarge = false;  ///< That way leaves the player free, so it can be joined from elsewhere.
};

/// The background keeps its own time in a real game. So only the milestones are taken from the search, and the way to
/// the next one is looked for afresh from wherever a play is.
class Route {
 public:
  Route(Graph& graph, std::shared_ptr<const Layers> targets)
      : graph_(graph), model_(graph.model()), variables_(model_.stepper().variables()), targets_(std::move(targets)) {
    const Graph::Growth* first = nullptr;
    u32 end = 0;
    for (u32 situation = 0; situation < graph.size(); ++situation) {
      const Graph::Growth* growth = firstWith(situation, targets_->all(situation));
      if (growth == nullptr || (first != nullptr && first->time < growth->time)) continue;
      first = growth;
      end = situation;
    }
    if (first != nullptr) mark({end, graph.sets().anyMember(graph.sets().intersect(first->set, targets_->all(end)))});
  }

  std::optional<Hint> operator()(const Position& position) {
    if (const std::optional<Hint> hint = targets_->hint(position)) return hint;
    if (const auto known = hints_.find(keyOf(position)); known != hints_.end()) return known->second;
    if (lost_.contains(position)) return std::nullopt;
    for (u32 at = 0, tried = 0; at < milestones_.size() && tried < kMostTried; ++at) {
      const Milestone& next = milestones_[at];
      if (!holds(next.story, position) || (!next.writes.empty() && holds(next.writes, position)) ||
          (!next.atLarge && !mayBeAmid(next, position)))
        continue;
      std::vector<u32> story{at};
      for (const u32 variable : told_) story.push_back(position.values[variable]);
      if (outOfReach_.contains(story)) continue;
      if (approach(position, at, false) || (model_.isTimed() && approach(position, at, true))) break;
      if (next.atLarge && isAtLarge(model_.control(position.situation))) outOfReach_.insert(std::move(story));
      ++tried;
    }
    if (const auto known = hints_.find(keyOf(position)); known != hints_.end()) return known->second;
    lost_.insert(position);
    return std::nullopt;
  }

 private:
  static constexpr u32 kMostTried = 8, kMostVisits = 4000;

  struct Step {
    const Rule* rule = nullptr;
    const Outcome* outcome = nullptr;
  };
  struct Visit {
    Position position;
    u32 previous = kNone, move = kNone;
  };

  /// A way that is found in one zone is as good a guess in the others.
  Position keyOf(Position position) const { return {model_.controlOf(position.situation), std::move(position.values)}; }

  static bool holds(const Facts& facts, const Position& position) {
    return std::ranges::all_of(facts, [&](const Fact& fact) { return position.values[fact.variable] == fact.value; });
  }

  static bool isAtLarge(const Control& control) { return control.isPosition() && !control.choosing; }

  /// Remarks may have taken the play to another line of the same conversation.
  bool mayBeAmid(const Milestone& milestone, const Position& position) const {
    const Control &here = model_.control(position.situation), &there = model_.stepper().control(milestone.control);
    return !isAtLarge(here) && here.room == there.room && (milestone.control == 0) == (position.situation == 0);
  }

  bool isStory(const Fact& fact) const {
    return told_.contains(fact.variable) && fact.value != variables_.forgotten()[fact.variable];
  }

  /// The other variables drift as they will.
  void findStory(const std::vector<Step>& steps) {
    bool background = true;
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
      const Move& move = model_.move(step->rule->move);
      const std::vector<ClockId>& foreground = model_.stepper().control(step->rule->from).foreground;
      if (move.kind != Move::Kind::Continue) {
        background = move.kind == Move::Kind::Start ||
                     (move.kind == Move::Kind::Strike && std::ranges::count(foreground, move.number) == 0);
      }
      for (const Fact& fact : step->outcome->writes) {
        if (!background && fact.variable >= variables_.ambient()) told_.insert(fact.variable);
      }
    }
  }

  /// The calm steps from there that leave the story alone. Only if it `waits` does the background take any.
  template <class Take>
  void forEachStep(const Position& from, bool waits, const Take& take) const {
    for (const Model::Way& way : model_.knownWays(from.situation)) {
      if (way.targets.empty() || way.awaited) continue;
      const Move& move = model_.moveOf(way);
      if (move.kind == Move::Kind::Floor || isHasty(model_, from.situation, move) ||
          (isOfBackground(model_, from.situation, move) && (!waits || isLucky(model_, from.situation, move))))
        continue;
      const bool drifting =
          isOfBackground(model_, from.situation, move) || (waits && move.kind == Move::Kind::Continue);
      const Model::Node& leaf = model_.knownLeaf(way.tree, from.values);
      for (u32 id = leaf.firstRule; id < leaf.endRule; ++id) {
        const Rule& rule = model_.rules()[id];
        for (std::size_t at = 0; at < rule.outcomes.size(); ++at) {
          const Facts& writes = rule.outcomes[at].writes;
          const auto tells = [&](const Fact& fact) {
            const bool drifts = fact.variable < variables_.ambient() || (drifting && !isStory(fact));
            return !drifts && fact.value != variables_.forgotten()[fact.variable] &&
                   from.values[fact.variable] != fact.value;
          };
          if (rule.exits[at] >= way.targets.size() || way.targets[rule.exits[at]] == kNone ||
              std::ranges::any_of(writes, tells))
            continue;
          take(way.targets[rule.exits[at]], writes, rule.move);
        }
      }
    }
  }

  /// Breadth first, through the positions that are the first at their situation with some value.
  bool approach(const Position& from, u32 index, bool waits) {
    const Milestone& milestone = milestones_[index];
    std::deque<Visit> visits{{from}};
    std::unordered_map<u32, Facts> seen;  // By situation.
    Facts changed, next;
    for (u32 at = 0; at < std::min<std::size_t>(visits.size(), kMostVisits); ++at) {
      const Position& here = visits[at].position;
      graph_.budget().spend(100);
      if (index == 0 ? targets_->hint(here).has_value()
                     : model_.controlOf(here.situation) == milestone.control && holds(milestone.guard, here)) {
        u32 rank = targets_->count() + index * kMostVisits;
        for (u32 move = milestone.move; at != kNone; move = visits[at].move, at = visits[at].previous)
          hints_.try_emplace(keyOf(std::move(visits[at].position)), Hint{rank++, move});
        return true;
      }
      if (!milestone.atLarge && isAtLarge(model_.control(here.situation))) continue;
      changed.clear();
      for (u32 variable = 0; variable < here.values.size(); ++variable) {
        if (here.values[variable] != from.values[variable]) changed.push_back({variable, here.values[variable]});
      }
      forEachStep(here, waits, [&](u32 situation, const Facts& writes, u32 move) {
        next = changed;
        for (const Fact& fact : writes) {
          // A real game forgets nothing, and should find itself among these.
          if (fact.value == variables_.forgotten()[fact.variable]) continue;
          std::erase_if(next, [&](const Fact& old) { return old.variable == fact.variable; });
          if (fact.value != from.values[fact.variable]) next.push_back(fact);
        }
        const auto [known, first] = seen.try_emplace(situation);
        const std::size_t before = known->second.size();
        for (const Fact& fact : next) {
          if (std::ranges::find(known->second, fact) == known->second.end()) known->second.push_back(fact);
        }
        if (!first && known->second.size() == before) return;
        visits.push_back({{situation, from.values}, at, move});
        for (const Fact& fact : next) visits.back().position.values[fact.variable] = fact.value;
      });
    }
    return false;
  }

  const Graph::Growth* firstWith(u32 situation, Set wanted) const {
    const std::vector<Graph::Growth>& history = graph_.historyOf(situation);
    const auto found = std::ranges::partition_point(history, [&](const Graph::Growth& growth) {
      return graph_.sets().intersect(growth.set, wanted) == Diagrams::kEmpty;
    });
    return found != history.end() ? &*found : nullptr;
  }

  Step stepBetween(const Graph::Arc& arc, const std::vector<u32>& member, const std::vector<u32>& after) const {
    const std::vector<u32> before = graph_.spotlight().realValues(member, model_.control(arc.from).room);
    const Model::Node& leaf = model_.knownLeaf(arc.tree, before);
    for (u32 id = leaf.firstRule; id < leaf.endRule; ++id) {
      const Rule& rule = model_.rules()[id];
      for (std::size_t at = 0; at < rule.outcomes.size(); ++at) {
        std::vector<u32> values = before;
        for (const Fact& fact : rule.outcomes[at].writes) values[fact.variable] = fact.value;
        if (rule.exits[at] == arc.exit && graph_.spotlight().resembles(after, values))
          return {&rule, &rule.outcomes[at]};
      }
    }
    return {};
  }

  /// Moves the position to where its values were first, among the situations that lead to it without a change.
  const Graph::Growth* origin(Position& position) const {
    const Set values = graph_.sets().single(position.values);
    const Graph::Growth* first = firstWith(position.situation, values);
    std::set<u32> seen{position.situation};
    for (std::vector<u32> open{position.situation}; !open.empty();) {
      const u32 to = open.back();
      open.pop_back();
      for (const u32 id : graph_.arcsInto(to)) {
        const Graph::Arc& arc = graph_.arc(id);
        if (graph_.exitOf(arc).any != Diagrams::kStay || !seen.insert(arc.from).second) continue;
        open.push_back(arc.from);
        const Graph::Growth* growth = firstWith(arc.from, values);
        if (growth != nullptr && growth->time < first->time)
          std::tie(first, position.situation) = std::pair(growth, arc.from);
      }
    }
    return first;
  }

  /// From the end back to the start.
  std::vector<Step> stepsTo(Position position) const {
    Diagrams& sets = graph_.sets();
    std::vector<Step> steps;
    for (const Graph::Growth* growth = firstWith(position.situation, sets.single(position.values));
         growth->arc != kNone;) {
      graph_.budget().spend(100);
      if (growth->arc == Graph::kGathered) {
        // A variable that has woken up since may have closed that way.
        if (growth = origin(position); growth->arc == Graph::kGathered) return {};
        continue;
      }
      const Graph::Arc& arc = graph_.arc(growth->arc);
      const Set sources = sets.preimage(graph_.reached(arc.from), sets.single(position.values),
                                        graph_.exitOf(arc).at(graph_.phaseAt(growth->time)));
      // A Stop may have left the relation half made.
      if (growth = firstWith(arc.from, sources); growth == nullptr) return {};
      const std::vector<u32> after =
          std::exchange(position, {arc.from, sets.anyMember(sets.intersect(growth->set, sources))}).values;
      if (steps.emplace_back(stepBetween(arc, position.values, after)).rule == nullptr) return {};
    }
    return steps;
  }

  Milestone milestoneOf(const Rule& rule, const Outcome& outcome) const {
    Milestone milestone{rule.from, rule.move};
    // An input only looks whether a lane is in its way.
    std::ranges::copy_if(rule.guard, std::back_inserter(milestone.guard), [&](const Fact& fact) {
      return !variables_.isLane(fact.variable) || model_.move(rule.move).kind == Move::Kind::Strike;
    });
    std::ranges::copy_if(outcome.writes, std::back_inserter(milestone.writes),
                         [&](const Fact& fact) { return isStory(fact) && rule.from != 0; });
    return milestone;
  }

  void mark(const Position& end) {
    const std::vector<Step> steps = stepsTo(end);
    findStory(steps);
    std::map<u32, u32> needs;
    const std::vector<u32> real = graph_.spotlight().realValues(end.values, {});
    for (u32 variable = 0; variable < end.values.size() && !targets_->isFull(end.situation); ++variable) {
      if (isStory({variable, real[variable]}) && (real[variable] != 0 || !Spotlight::isVague(end.values[variable])))
        needs[variable] = real[variable];
    }
    const auto pass = [&](u32 control) { milestones_.back().atLarge |= isAtLarge(model_.stepper().control(control)); };
    const auto close = [&] {
      for (const auto& [variable, value] : needs) {
        if (isStory({variable, value})) milestones_.back().story.push_back({variable, value});
      }
    };
    milestones_.push_back({model_.controlOf(end.situation)});
    pass(milestones_.back().control);
    for (const auto& [rule, outcome] : steps) {
      const auto isNeeded = [&](const Fact& fact) { return needs.contains(fact.variable); };
      if (outcome->control == rule->from && std::ranges::none_of(outcome->writes, isNeeded)) continue;
      if (std::ranges::any_of(outcome->writes, [&](const Fact& fact) { return isStory(fact); }) || rule->from == 0) {
        close();
        milestones_.push_back(milestoneOf(*rule, *outcome));
      }
      for (const Fact& fact : outcome->writes) needs.erase(fact.variable);
      for (const Fact& fact : rule->guard) needs[fact.variable] = fact.value;
      pass(rule->from);
    }
    close();
  }

  Graph& graph_;
  Model& model_;
  const Variables& variables_;
  std::shared_ptr<const Layers> targets_;
  std::set<u32> told_;                 ///< The variables of the story that the player changes on the way.
  std::vector<Milestone> milestones_;  ///< The last on the way first.
  std::map<Position, Hint> hints_;
  std::set<Position> lost_;
  std::set<std::vector<u32>> outOfReach_;  ///< A milestone, and the values of the story with which it is.
};

}  // namespace

Guide retrace(Graph& graph, std::shared_ptr<const Layers> targets) { return Route(graph, std::move(targets)); }

}  // namespace fabula::explore
