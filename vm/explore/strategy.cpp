#include <algorithm>

#include "vm/explore/graph.hpp"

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

  Strategist(Graph& graph, Layers& won) : graph_(graph), model_(graph.model()), sets_(graph.sets()), won_(won) {
    findGroups();
    listTasks();
  }

  /// First for a patient player, which mostly does.
  void run(bool untilStart) {
    const std::vector<bool> patient = graph_.patientPart(true);
    for (const bool all : {false, true}) {
      for (u32 situation = 0; situation < graph_.size(); ++situation) {
        if (won_.all(situation) != Diagrams::kEmpty) wake(situation);
      }
      for (auto next = work_.take(); next && !(untilStart && won_.isFull(0)); next = work_.take()) {
        const Task& task = tasks_[*next];
        const auto isPatient = [&](u32 situation) { return patient[situation]; };
        if (all || (task.group != kNone ? std::ranges::any_of(groups_[task.group], isPatient)
                                        : patient[task.situation] &&
                                              !isHasty(model_, task.situation,
                                                       model_.moveOf(model_.knownWays(task.situation)[task.way]))))
          perform(task);
      }
      if (won_.isFull(0) && !won_.firstLeftOut()) return;
    }
  }

 private:
  /// Besides a clock, a wait can be for the end of an instant.
  static constexpr ClockId kRest = kNone - 1;

  struct Task {
    u32 situation = 0, way = kNone;  ///< A way that is taken at will,
    u32 group = kNone;               ///< or else a wait in a group.
    ClockId clock = 0;
    u32 kind = 0;  ///< For the agendas.
  };

  /// Whether it can come about while the player waits.
  bool isIncidental(const Model::Way& way) const {
    const Move& move = model_.moveOf(way);
    return !move.isInput() && move.kind != Move::Kind::Elapse && !way.awaited;
  }
  static bool ends(const Move& move, ClockId clock) {
    return clock == kRest ? move.kind == Move::Kind::Rest : move.kind == Move::Kind::Strike && move.number == clock;
  }

  void findGroups() {
    std::vector<std::vector<u32>> next(graph_.size());
    for (u32 to = 0; to < graph_.size(); ++to) {
      for (const u32 id : graph_.arcsInto(to)) {
        const Graph::Arc& arc = graph_.arc(id);
        if (isIncidental(graph_.wayOf(arc))) next[arc.from].push_back(to);
      }
    }
    std::vector<u32> finished;
    std::vector<bool> seen(graph_.size());
    for (u32 root = 0; root < graph_.size(); ++root) {
      for (std::vector<u32> path(seen[root] ? 0 : 1, root); !path.empty();) {
        const u32 at = path.back();
        seen[at] = true;
        while (!next[at].empty() && seen[next[at].back()]) next[at].pop_back();
        (next[at].empty() ? finished : path).push_back(next[at].empty() ? at : next[at].back());
        if (next[at].empty()) path.pop_back();
      }
    }
    groupOf_.assign(graph_.size(), kNone);
    for (auto root = finished.rbegin(); root != finished.rend(); ++root) {
      if (groupOf_[*root] != kNone || graph_.reached(*root) == Diagrams::kEmpty) continue;
      groupOf_[*root] = static_cast<u32>(groups_.size());
      std::vector<u32>& group = groups_.emplace_back(1, *root);
      for (std::size_t at = 0; at < group.size(); ++at) {
        for (const u32 id : graph_.arcsInto(group[at])) {
          const Graph::Arc& arc = graph_.arc(id);
          if (groupOf_[arc.from] != kNone || !isIncidental(graph_.wayOf(arc))) continue;
          groupOf_[arc.from] = groupOf_[*root];
          group.push_back(arc.from);
        }
      }
    }
  }

  void listTasks() {
    std::vector<std::vector<u32>> waitsIn(groups_.size());
    for (u32 group = 0; group < groups_.size(); ++group) {
      std::set<ClockId> clocks;
      for (const u32 situation : groups_[group]) {
        const Control& control = model_.control(situation);
        if (!control.settled && !control.foreground.empty()) clocks.insert(control.foreground.front());
        if (model_.zone(situation).isFresh() && control.kind != Control::Kind::Cut) clocks.insert(kRest);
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
    wakes_.resize(graph_.size());
    std::map<std::pair<u32, u32>, u32> ofWay;
    for (u32 to = 0; to < graph_.size(); ++to) {
      for (const u32 id : graph_.arcsInto(to)) {
        const Graph::Arc& arc = graph_.arc(id);
        const Move& move = model_.moveOf(graph_.wayOf(arc));
        const Urgency urgency = graph_.urgencyBackwards(id);
        if ((move.isInput() && !move.isUnsure()) || move.kind == Move::Kind::Continue || !model_.stepper().isLoose()) {
          const auto [task, fresh] = ofWay.try_emplace({arc.from, arc.way}, static_cast<u32>(tasks_.size()));
          if (fresh) tasks_.push_back({.situation = arc.from, .way = arc.way, .kind = graph_.moveOf(arc)});
          wakes_[to].emplace_back(task->second, urgency);
        }
        if (move.isInput() || move.kind == Move::Kind::Elapse || !model_.stepper().isLoose()) continue;
        for (const u32 task : waitsIn[groupOf_[arc.from]]) {
          if (!graph_.wayOf(arc).awaited || ends(move, tasks_[task].clock)) wakes_[to].emplace_back(task, urgency);
        }
      }
      std::ranges::sort(wakes_[to]);
      wakes_[to].erase(std::unique(wakes_[to].begin(), wakes_[to].end()), wakes_[to].end());
    }
    staying_.resize(graph_.size());
  }

  void wake(u32 situation) {
    for (const auto& [task, urgency] : wakes_[situation]) work_.add(task, urgency, tasks_[task].kind);
  }

  void perform(const Task& task) {
    if (task.group != kNone) return await(groups_[task.group], task.clock);
    if (won_.isFull(task.situation)) return;
    const Model::Way& way = model_.knownWays(task.situation)[task.way];
    const Set sources = forced(way, graph_.reached(task.situation), [&](u32 to, u32) { return won_.all(to); });
    if (won_.widen(task.situation, sources, model_.tree(way.tree).move)) wake(task.situation);
  }

  /// The members of `within` from which, with some rolls, each outcome of the way is in its goal.
  template <class GoalOf>
  Set forced(const Model::Way& way, Set within, const GoalOf& goalOf) {
    const Graph::Relations& relations = graph_.relations(way.tree);
    graph_.budget().spend(5);
    const auto sources = [&](Set from, u32 exit, Diagrams::Relation relation) {
      return exit < way.targets.size() && way.targets[exit] != kNone
                 ? sets_.preimage(from, goalOf(way.targets[exit], exit), relation)
                 : Diagrams::kEmpty;
    };
    Set found = Diagrams::kEmpty;
    for (u32 exit = 0; exit < relations.exits.size(); ++exit)
      found = sets_.unite(found, sources(within, exit, relations.exits[exit].sure));
    for (const auto& outcomes : relations.split) {
      Set all = within;
      for (const auto& [exit, relation] : outcomes) all = sources(all, exit, relation);
      found = sets_.unite(found, all);
    }
    return found;
  }

  /// The tree of what is awaited, and the positions in which that is pending.
  std::pair<u32, Set> pending(u32 situation, ClockId clock) {
    if (model_.control(situation).kind == Control::Kind::Cut) return {kNone, graph_.reached(situation)};
    if (clock == kRest && !model_.zone(situation).isFresh()) return {kNone, Diagrams::kEmpty};
    for (const u32 tree : model_.treesAt(model_.controlOf(situation))) {
      if (ends(model_.move(model_.tree(tree).move), clock) && model_.tree(tree).root != Model::kUnlearned)
        return {tree, sets_.image(graph_.reached(situation), graph_.relations(tree).domain)};
    }
    return {kNone, Diagrams::kEmpty};
  }

  bool resets(const Model::Way& way, u32 exit, ClockId clock) const {
    const ClockChange& change = model_.stepper().change(model_.tree(way.tree).exits[exit].second);
    return std::ranges::count(change.stopped, clock) != 0;
  }

  /// Takes from `staying_` what one of the situation's ways can lead astray.
  Set narrowed(u32 situation, ClockId clock) {
    const std::span<const Model::Way> ways = model_.knownWays(situation);
    Set good = staying_[situation];
    if (good == won_.all(situation)) return good;
    for (std::size_t at = 0; at < ways.size() && good != Diagrams::kEmpty; ++at) {
      const Model::Way& way = ways[at];
      const bool last = ends(model_.moveOf(way), clock);
      const bool outdone = last && at + 1 < ways.size() && ways[at + 1].awaited;
      if (outdone || (!last && !isIncidental(way))) continue;
      const auto goalOf = [&](u32 to, u32 exit) {
        const bool stays =
            !last && to < graph_.size() && groupOf_[to] == groupOf_[situation] && !resets(way, exit, clock);
        return stays ? staying_[to] : won_.all(to);
      };
      const Set reached = graph_.reached(situation);
      const Set spared = sets_.subtract(reached, sets_.image(reached, graph_.relations(way.tree).domain));
      good = sets_.intersect(good, sets_.unite(spared, forced(way, reached, goalOf)));
    }
    return sets_.unite(won_.all(situation), good);
  }

  void await(const std::vector<u32>& group, ClockId clock) {
    if (std::ranges::all_of(group, [&](u32 situation) { return won_.isFull(situation); })) return;
    std::vector<u32> trees;
    for (const u32 situation : group) {
      const auto [tree, positions] = pending(situation, clock);
      trees.push_back(tree);
      staying_[situation] = sets_.unite(won_.all(situation), positions);
    }
    for (bool again = true; std::exchange(again, false);) {
      for (const u32 situation : group) {
        const Set good = narrowed(situation, clock);
        again |= std::exchange(staying_[situation], good) != good;
      }
    }
    for (std::size_t at = 0; at < group.size(); ++at) {
      if (trees[at] != kNone && won_.widen(group[at], staying_[group[at]], model_.tree(trees[at]).move))
        wake(group[at]);
    }
  }

  Graph& graph_;
  Model& model_;
  Diagrams& sets_;
  Layers& won_;
  std::vector<std::vector<u32>> groups_;
  std::vector<u32> groupOf_;
  std::vector<Task> tasks_;
  std::vector<std::vector<std::pair<u32, Urgency>>> wakes_;  ///< For each situation, the tasks that lead there.
  std::vector<Set> staying_;
  Agendas work_;
};

}  // namespace

void Layers::addSure(bool untilStart) { Strategist(graph_, *this).run(untilStart); }

}  // namespace fabula::explore
