#include "vm/explore/relaxation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "vm/explore/causes.hpp"
#include "vm/explore/replay.hpp"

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
  std::vector<Goal> open;
  for (u32 control = 0; control < controls_; ++control) {
    const Control& there = model_.stepper().control(control);
    if (!there.won || there.endings.empty() || !outlook.reaches(goalOf(control)) || outlook.source[control] == kGiven)
      continue;
    if (open.empty() || outlook.order[outlook.source[goalOf(control)]] < outlook.order[outlook.source[open[0]]])
      open = {goalOf(control)};
  }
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

namespace {

/// Compares a way to win from before the fatal move with what can be done after it.
class Inquest {
 public:
  Inquest(const Model& model, const Relaxation& relaxation, const Move& move, const Position& before,
          const Position& after)
      : model_(model),
        relaxation_(relaxation),
        summary_(model.stepper().study().summary),
        variables_(model.stepper().variables()),
        move_(move),
        before_(before),
        after_(after),
        then_(relaxation.from(before)),
        now_(relaxation.from(after)) {
    for (u32 control = 1; control < relaxation.controls(); ++control) {
      if (now_.reaches(Relaxation::goalOf(control))) rooms_.insert(model.stepper().control(control).room);
    }
  }

  std::string verdict() const {
    if (model_.control(after_.situation).kind == Control::Kind::Quit) return "quits the game before any ending";
    std::vector<u32> lost = relaxation_.wayToAnEnding(then_);
    std::erase_if(lost, [&](u32 rule) {
      return now_.applies(rule) || causeOf(model_, model_.rules()[rule]).location == move_.location;
    });
    if (!relaxation_.wayToAnEnding(now_).empty()) lost.clear();
    // Code that only looks at a variable, and does its work either way, doesn't need it.
    std::set<std::pair<u32, u32>> working;
    for (u32 id = 0; id < model_.rules().size(); ++id) {
      const Rule& rule = model_.rules()[id];
      if (now_.applies(id) && !rule.outcomes.front().writes.empty()) working.emplace(rule.from, rule.move);
    }
    std::vector<u32> suspects = lost;
    std::stable_partition(suspects.begin(), suspects.end(), [&](u32 id) {
      return !working.contains({model_.rules()[id].from, model_.rules()[id].move});
    });
    for (const u32 id : suspects) {
      const Rule& rule = model_.rules()[id];
      if (!rooms_.contains(roomOf(rule))) continue;
      for (const Fact& fact : rule.guard) {
        if (!variables_.isLane(fact.variable) && variables_.forgotten()[fact.variable] == kNone &&
            !now_.reaches(relaxation_.goalOf(fact)))
          return lossOf(fact, rule);
      }
    }
    if (lost.empty()) return changes();
    const Rule& last = model_.rules()[lost.back()];
    if (!rooms_.contains(roomOf(last))) {
      return fmt::format("leaves no way to `{}`, where {} is still to be done",
                         summary_.module().rooms[roomOf(last)].name, nameOf(last));
    }
    return fmt::format("leaves no way for {} to lead to an ending", nameOf(last));
  }

 private:
  RoomId roomOf(const Rule& rule) const { return model_.stepper().control(rule.from).room; }
  std::string nameOf(const Rule& rule) const { return describe(summary_.module(), causeOf(model_, rule)); }
  const Summary::Cell& cellOf(u32 variable) const { return summary_[variables_.cellOf(variable)]; }

  std::string change(u32 variable) const {
    const Summary::Cell& cell = cellOf(variable);
    const Fact now{variable, after_.values[variable]};
    const bool set = variables_.bits(now) != 0;
    switch (cell.kind) {
      case CellKind::Held:
        if (set && summary_.sharesItems()) return fmt::format("gives `{}` to `{}`", cell.name, variables_.text(now));
        return fmt::format("{} `{}`", set ? "picks up" : "uses up", cell.name);
      case CellKind::Hidden: return fmt::format("{} `{}`", set ? "hides" : "shows", cell.name);
      case CellKind::Sprite: return fmt::format("{} `{}`", set ? "shows" : "hides", cell.name);
      case CellKind::Whereabouts: return fmt::format("moves `{}` to `{}`", cell.name, variables_.text(now));
      default: break;
    }
    if (cell.variable->kind == Variable::Kind::Plain || cell.variable->kind == Variable::Kind::Visits)
      return fmt::format("sets `{}` to {}", cell.name, variables_.text(now));
    if (cell.variable->kind == Variable::Kind::Shuffle)
      return fmt::format("{} the shuffled statement at line {}", set ? "draws" : "puts back",
                         cell.variable->location.line);
    if (cell.variable->kind == Variable::Kind::Stopping)
      return fmt::format("moves the `Stopping` at line {} on", cell.variable->location.line);
    if (cell.variable->kind == Variable::Kind::Cycle)
      return fmt::format("moves the `Cycle` at line {} on", cell.variable->location.line);
    return fmt::format("uses up the only chance at line {}", cell.variable->location.line);
  }

  std::string lossOf(Fact fact, const Rule& rule) const {
    const Summary::Cell& cell = cellOf(fact.variable);
    if (before_.values[fact.variable] == fact.value) {
      if (cell.kind == CellKind::Global && cell.variable->kind == Variable::Kind::Plain) {
        return fmt::format("{} for good, but {} needs it to be {}", change(fact.variable), nameOf(rule),
                           variables_.text(fact));
      }
      return fmt::format("{}, which {} needs", change(fact.variable), nameOf(rule));
    }
    const Rule& source = model_.rules()[then_.source[relaxation_.goalOf(fact)]];
    if (cell.kind == CellKind::Held && variables_.bits(fact) != 0) {
      return fmt::format("{} `{}` {}, which {} needs", rooms_.contains(roomOf(source)) ? "puts" : "leaves", cell.name,
                         rooms_.contains(roomOf(source)) ? "out of reach" : "behind", nameOf(rule));
    }
    if (move_.kind == Move::Kind::Floor && !model_.control(before_.situation).settled)
      return fmt::format("cuts {} short, which {} needs and which can't be done again", nameOf(source), nameOf(rule));
    return fmt::format("comes before {}, which {} needs and which can't be done afterwards", nameOf(source),
                       nameOf(rule));
  }

  std::string changes() const {
    constexpr std::size_t kMostNamed = 3;
    std::set<std::string> named;
    std::string text;
    for (u32 variable = 0; variable < variables_.size() && named.size() < kMostNamed; ++variable) {
      if (variables_.isLane(variable) || before_.values[variable] == after_.values[variable]) continue;
      const auto [phrase, fresh] = named.insert(change(variable));
      if (fresh) text += (text.empty() ? "" : " and ") + *phrase;
    }
    return text.empty() ? "leaves no way to an ending" : text + ", and then no ending can be reached";
  }

  const Model& model_;
  const Relaxation& relaxation_;
  const Summary& summary_;
  const Variables& variables_;
  const Move& move_;
  const Position &before_, &after_;
  Relaxation::Outlook then_, now_;
  std::set<RoomId> rooms_;  ///< Those that can still be reached.
};

}  // namespace

std::string explainLoss(const Model& model, const Relaxation& relaxation, const Move& move, const Position& before,
                        const Position& after) {
  return describe(model.stepper().study().summary.module(), move) + ' ' +
         Inquest(model, relaxation, move, before, after).verdict();
}

}  // namespace fabula::explore
