#include <algorithm>

#include "vm/explore/layers.hpp"

namespace fabula::explore {
namespace {

/// Finds what the player can force, whatever the timing does.
///
/// An input is the player's to make. To wait for a clock is as good: it does strike in the end, unless it is stopped or
/// set again, but meanwhile the others may strike any number of times. So such a wait wins from the greatest set in
/// which the awaited strike wins, and each other wins or stays. Only a cycle can be stayed in for ever, so that set is
/// found for one strongly connected group of situations at a time.
class Strategist {
 public:
  using Set = Diagrams::Set;

  Strategist(Graph& graph, Layers& won, Ratchets* ratchets)
      : graph_(graph), model_(graph.model()), sets_(graph.sets()), won_(won), ratchets_(ratchets) {
    findGroups();
    sortClocks();
  }

  /// First for a patient player, which mostly does.
  void run(bool untilStart) {
    for (const bool patient : {true, false}) {
      listTasks(patient);
      for (u32 situation = 0; situation < graph_.size(); ++situation) {
        if (won_.all(situation) != Diagrams::kEmpty) wake(situation);
      }
      for (auto next = work_.take(); next && !(untilStart && won_.isFull(0)); next = work_.take()) perform(*next);
      if (untilStart ? won_.isFull(0) : !won_.firstLeftOut()) return;
    }
  }

 private:
  /// Besides a clock, a wait can be for the end of an instant.
  static constexpr ClockId kRest = kNone - 1;

  struct Task {
    u32 situation = 0, way = kNone;  ///< A way that is taken at will, or with none a look at other views,
    u32 group = kNone;               ///< or else a wait in a group.
    ClockId clock = 0;
    u32 kind = 0;         ///< For the agendas.
    bool recurs = false;  ///< The clock can be ended or set again within the group, so one wait can build on another.
  };

  /// A way that the game takes by itself.
  struct Incident {
    const Model::Way* way;
    const Move* move;
    Set spared;  ///< The positions in which it can't.
  };

  Diagrams::Relation turning(u32 tree) const {
    return ratchets_ != nullptr ? ratchets_->turnedBy(tree).exact : Diagrams::kNever;
  }

  /// Whether it can come about while the player waits.
  bool isIncidental(const Model::Way& way) const {
    const Move& move = model_.moveOf(way);
    return !move.isInput() && move.kind != Move::Kind::Elapse && !way.awaited;
  }
  static bool ends(const Move& move, ClockId clock) {
    return clock == kRest ? move.kind == Move::Kind::Rest : move.kind == Move::Kind::Strike && move.number == clock;
  }

  void findGroups() {
    groups_ = graph_.groupsBy([&](const Graph::Arc& arc) { return isIncidental(graph_.wayOf(arc)); });
    groupOf_.assign(graph_.size(), kNone);
    for (u32 group = 0; group < groups_.size(); ++group) {
      for (const u32 situation : groups_[group]) groupOf_[situation] = group;
    }
  }

  void sortClocks() {
    std::set<ClockId> quick;
    for (u32 tree = 0; tree < model_.treeCount(); ++tree) {
      for (const auto& [control, change] : model_.tree(tree).exits) {
        for (const ClockChange::Start& start : model_.stepper().change(change).started) {
          if (start.kind >= ClockChange::Start::Kind::Turn) turns_.insert(start.clock);
          (start.least > model_.stepper().study().options.frame ? slow_ : quick).insert(start.clock);
        }
      }
    }
    for (const ClockId clock : quick) slow_.erase(clock);
  }
  bool isSlow(const Move& move) const {
    return move.kind == Move::Kind::Strike && slow_.contains(static_cast<ClockId>(move.number));
  }

  void listTasks(bool patient) {
    const std::vector<bool> part = patient ? graph_.patientPart(true) : std::vector<bool>(graph_.size(), true);
    const std::vector<Turn> turns = graph_.turnsBackwards();
    tasks_.clear();
    std::vector<std::vector<u32>> waitsIn(groups_.size());
    for (u32 group = 0; group < groups_.size(); ++group) {
      std::set<ClockId> clocks;
      for (const u32 situation : groups_[group]) {
        if (!part[situation]) continue;
        const Control& control = model_.control(situation);
        if (!control.settled && !control.foreground.empty()) clocks.insert(control.foreground.front());
        if (model_.zone(situation).isFresh() && control.kind != Control::Kind::Cut && (control.settled || !patient))
          clocks.insert(kRest);
        for (const u32 tree :
             control.isPosition() ? model_.treesAt(model_.controlOf(situation)) : std::span<const u32>()) {
          const Move& move = model_.move(model_.tree(tree).move);
          if (move.kind == Move::Kind::Strike) clocks.insert(static_cast<ClockId>(move.number));
        }
      }
      for (const ClockId clock : clocks) {
        waitsIn[group].push_back(static_cast<u32>(tasks_.size()));
        tasks_.push_back(
            {.group = group, .clock = clock, .kind = model_.moveCount() + (clock == kRest ? 0 : clock + 1)});
      }
    }
    wakes_.assign(graph_.size(), {});
    std::map<std::pair<u32, u32>, u32> ofWay;
    for (u32 to = 0; to < graph_.size(); ++to) {
      for (const u32 id : graph_.arcsInto(to)) {
        const Graph::Arc& arc = graph_.arc(id);
        const Move& move = model_.moveOf(graph_.wayOf(arc));
        if (patient && move.isInput() && (!part[arc.from] || isHasty(model_, arc.from, move))) continue;
        const auto addWake = [&](u32 task) {
          // All at once, so that what leads there is worked out only once.
          if (turning(arc.tree) != Diagrams::kNever) work_.add(task, {Urgency::Midway});
          wakes_[to].emplace_back(task, turns[id].urgency == Urgency::Plain || turns[id].urgency == Urgency::Inner
                                            ? Turn{turns[id].urgency, tasks_[task].kind}
                                            : turns[id]);
        };
        if ((move.isInput() && !move.isUnsure()) || move.kind == Move::Kind::Continue || !model_.stepper().isLoose()) {
          const auto [task, fresh] = ofWay.try_emplace({arc.from, arc.way}, static_cast<u32>(tasks_.size()));
          if (fresh) tasks_.push_back({.situation = arc.from, .way = arc.way, .kind = arc.move});
          addWake(task->second);
        }
        if (move.isInput() || move.kind == Move::Kind::Elapse || !model_.stepper().isLoose()) continue;
        for (const u32 task : waitsIn[groupOf_[arc.from]]) {
          const ClockId clock = tasks_[task].clock;
          if (!graph_.wayOf(arc).awaited || ends(move, clock)) addWake(task);
          if (groupOf_[to] == groupOf_[arc.from])
            tasks_[task].recurs |= ends(move, clock) || resets(graph_.wayOf(arc), arc.exit, clock);
        }
      }
      std::ranges::sort(wakes_[to]);
      wakes_[to].erase(std::unique(wakes_[to].begin(), wakes_[to].end()), wakes_[to].end());
    }
    if (graph_.spotlight().isOn() && graph_.hasAllViews()) listLooks(part);
    staying_.resize(graph_.size());
    incidents_.resize(graph_.size());
  }

  /// Where a clock has slack the player can wait for it, and look then.
  void listLooks(const std::vector<bool>& part) {
    for (u32 situation = 1; situation < graph_.size(); ++situation) {
      const auto rests = [&](u32 tree) { return model_.move(model_.tree(tree).move).kind == Move::Kind::Elapse; };
      if (!part[situation] || !model_.isPosition(situation) || model_.zone(situation).hasSlack()) continue;
      const std::span<const u32> trees = model_.treesAt(model_.controlOf(situation));
      const auto rest = std::ranges::find_if(trees, rests);
      if (rest == trees.end()) continue;
      wakes_[situation].emplace_back(static_cast<u32>(tasks_.size()), Turn{Urgency::Handling});
      tasks_.push_back({.situation = situation, .kind = model_.tree(*rest).move});
    }
  }

  void wake(u32 situation, u32 except = kNone) {
    const bool postponed = graph_.isPostponed(situation);
    for (const auto& [task, turn] : wakes_[situation]) {
      if (task != except) work_.add(task, ratchets_ ? withoutPlot(turn) : postponed ? Turn{Urgency::Errand} : turn);
    }
  }
  /// What is left of the story are mostly doors, which are cheaper to pass than items are to fetch.
  static Turn withoutPlot(Turn turn) {
    if (turn.urgency == Urgency::Plain) return {Urgency::Plain};
    return turn.urgency == Urgency::Handling ? Turn{Urgency::Astray} : turn;
  }

  void perform(u32 id) {
    graph_.budget().pause();
    const Task& task = tasks_[id];
    if (task.group != kNone) {
      // A countdown is followed to its end here, before the other rooms hear of it.
      while (await(id) && task.recurs) continue;
      return;
    }
    if (won_.isFull(task.situation)) return;
    if (task.way == kNone) {
      const Set wider = graph_.spotlight().withOtherViews(graph_.reached(task.situation), won_.all(task.situation));
      if (won_.grow(task.situation, wider, task.kind)) wake(task.situation);
      return;
    }
    const Model::Way& way = model_.knownWays(task.situation)[task.way];
    const Set wider = forced(task.situation, way, graph_.reached(task.situation), won_.all(task.situation),
                             [&](u32 to, u32) { return won_.all(to); });
    if (won_.grow(task.situation, wider, model_.tree(way.tree).move)) wake(task.situation);
  }

  /// What is `known`, and the members of `within` from which, with some rolls, each outcome of the way is in its goal.
  template <class GoalOf>
  Set forced(u32 situation, const Model::Way& way, Set within, Set known, const GoalOf& goalOf) {
    const Graph::Relations& relations = graph_.relations(way.tree);
    graph_.budget().spend(5);
    const auto goal = [&](u32 exit) {
      return exit < way.targets.size() && way.targets[exit] != kNone ? goalOf(way.targets[exit], exit)
                                                                     : Diagrams::kEmpty;
    };
    known = sets_.image(within, turning(way.tree), known);
    for (u32 exit = 0; exit < relations.exits.size(); ++exit)
      known = sets_.preimage(within, goal(exit), relations.exits[exit].sure, known);
    for (const auto& outcomes : relations.split) {
      Set all = within;
      for (const auto& [exit, relation] : outcomes) all = sets_.preimage(all, goal(exit), relation, known);
      known = all;
    }
    if (relations.guessing == Diagrams::kNever || (graph_.isLean(situation) && model_.moveOf(way).isInput()))
      return known;
    // Where it looks for what lies somewhere, each guess must do, with any rolls.
    Set good = sets_.subtract(sets_.image(within, relations.guessing), known);
    if (good != Diagrams::kEmpty) good = sets_.subtract(good, sets_.image(good, graph_.refusalsOf(way.tree)));
    for (u32 exit = 0; exit < std::min(relations.exits.size(), way.targets.size()) && good != Diagrams::kEmpty;
         ++exit) {
      const Set missed = sets_.subtract(graph_.reached(way.targets[exit]), goal(exit));
      good = sets_.subtract(good, sets_.preimage(good, missed, relations.exits[exit].guessed));
    }
    return sets_.unite(known, good);
  }

  const std::vector<Incident>& incidentsAt(u32 situation) {
    std::vector<Incident>& incidents = incidents_[situation];
    if (!incidents.empty()) return incidents;
    const Set reached = graph_.reached(situation);
    for (const Model::Way& way : model_.knownWays(situation)) {
      if (!isIncidental(way) && !way.awaited) continue;
      const Set able = sets_.image(reached, graph_.relations(way.tree).domain);
      incidents.push_back({&way, &model_.moveOf(way), sets_.subtract(reached, able)});
    }
    return incidents;
  }

  /// The tree of what is awaited, and the positions in which that is pending.
  std::pair<u32, Set> pending(u32 situation, ClockId clock) {
    if (model_.control(situation).kind == Control::Kind::Cut) return {kNone, graph_.reached(situation)};
    if (clock == kRest && !model_.zone(situation).isFresh()) return {kNone, Diagrams::kEmpty};
    const auto [known, fresh] = pending_.try_emplace(u64{situation} << 32 | clock, kNone, Diagrams::kEmpty);
    for (const u32 tree : fresh ? model_.treesAt(model_.controlOf(situation)) : std::span<const u32>()) {
      if (ends(model_.move(model_.tree(tree).move), clock) && model_.tree(tree).root != Model::kUnlearned)
        return known->second = {tree, sets_.image(graph_.reached(situation), graph_.relations(tree).domain)};
    }
    return known->second;
  }

  bool resets(const Model::Way& way, u32 exit, ClockId clock) const {
    const ClockChange& change = model_.stepper().change(model_.tree(way.tree).exits[exit].second);
    return std::ranges::count(change.stopped, clock) != 0;
  }

  /// Takes from `staying_` what the awaited strike can lead astray, or else what one of the situation's other ways can.
  /// With `afterSlow`, that says what may stay once a slow clock has struck; if it is empty, none can strike.
  bool narrow(u32 situation, ClockId clock, bool last, const std::map<u32, Set>* afterSlow = nullptr) {
    const Set won = won_.all(situation);
    Set good = staying_[situation];
    const std::vector<Incident>& incidents = incidentsAt(situation);
    for (std::size_t at = 0; at < incidents.size() && good != won; ++at) {
      const Model::Way& way = *incidents[at].way;
      const bool outdone = last && at + 1 < incidents.size() && incidents[at + 1].way->awaited;
      if (ends(*incidents[at].move, clock) != last || outdone || (!last && way.awaited)) continue;
      const bool counted = afterSlow != nullptr && isSlow(*incidents[at].move);
      if (counted && afterSlow->empty()) continue;
      const auto goalOf = [&](u32 to, u32 exit) {
        const bool stays = !last && groupOf_[to] == groupOf_[situation] && !resets(way, exit, clock);
        return !stays ? won_.all(to) : counted ? afterSlow->at(to) : staying_[to];
      };
      good = forced(situation, way, good, sets_.preimage(good, incidents[at].spared, Diagrams::kStay, won), goalOf);
    }
    return std::exchange(staying_[situation], good) != good;
  }

  /// Whether that takes anything.
  bool narrowAll(const std::vector<u32>& group, ClockId clock, const std::map<u32, Set>* afterSlow = nullptr) {
    bool narrowed = false;
    for (bool again = true; std::exchange(again, false); narrowed |= again) {
      for (const u32 situation : group) again |= narrow(situation, clock, false, afterSlow);
    }
    return narrowed;
  }

  /// An entity's turn comes within a frame, and in that time no slow clock strikes twice.
  void narrowWithinAFrame(const std::vector<u32>& group, ClockId turn) {
    std::set<i64> slow;
    for (const u32 situation : group) {
      for (const Incident& incident : incidentsAt(situation)) {
        if (isSlow(*incident.move)) slow.insert(incident.move->number);
      }
    }
    std::map<u32, Set> afterSlow;
    for (std::size_t strikes = 0; strikes <= slow.size(); ++strikes) {
      if (!narrowAll(group, turn, &afterSlow) && strikes > 0) return;
      for (const u32 situation : group) afterSlow[situation] = staying_[situation];
    }
  }

  /// Whether that wins more.
  bool await(u32 task) {
    const std::vector<u32>& group = groups_[tasks_[task].group];
    const ClockId clock = tasks_[task].clock;
    if (std::ranges::all_of(group, [&](u32 situation) { return won_.isFull(situation); })) return false;
    for (const u32 situation : group) {
      const Set positions = pending(situation, clock).second;
      staying_[situation] =
          positions == graph_.reached(situation) ? positions : sets_.unite(won_.all(situation), positions);
      narrow(situation, clock, true);
    }
    turns_.contains(clock) ? narrowWithinAFrame(group, clock) : void(narrowAll(group, clock));
    bool grown = false;
    for (const u32 situation : group) {
      if (staying_[situation] == won_.all(situation)) continue;
      const u32 tree = pending(situation, clock).first;
      if (tree == kNone || !won_.grow(situation, staying_[situation], model_.tree(tree).move)) continue;
      wake(situation, task);
      grown = true;
    }
    return grown;
  }

  Graph& graph_;
  Model& model_;
  Diagrams& sets_;
  Layers& won_;
  Ratchets* ratchets_;
  std::vector<std::vector<u32>> groups_;
  std::vector<u32> groupOf_;
  std::set<ClockId> turns_, slow_;  ///< A slow one is always set for longer than a frame.
  std::vector<Task> tasks_;
  std::vector<std::vector<std::pair<u32, Turn>>> wakes_;  ///< For each situation, the tasks that lead there.
  std::vector<Set> staying_;
  std::vector<std::vector<Incident>> incidents_;
  std::unordered_map<u64, std::pair<u32, Set>> pending_;  ///< By situation and clock.
  Agendas work_;
};

}  // namespace

void Layers::addSure(bool untilStart, Ratchets* ratchets) { Strategist(graph_, *this, ratchets).run(untilStart); }

}  // namespace fabula::explore
