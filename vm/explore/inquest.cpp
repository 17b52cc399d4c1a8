#include "vm/explore/inquest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "vm/explore/causes.hpp"
#include "vm/explore/replay.hpp"

namespace fabula::explore {
namespace {

/// Compares a way to win from before the fatal move with what can be done after it.
class Inquest {
 public:
  Inquest(const Model& model, const Relaxation& relaxation, const Move& move, const Position& before,
          const Position& after, const Guide& toWin)
      : model_(model),
        relaxation_(relaxation),
        summary_(model.stepper().study().summary),
        variables_(model.stepper().variables()),
        move_(move),
        before_(before),
        after_(after),
        toWin_(toWin),
        then_(relaxation.from(before)),
        now_(relaxation.from(after)) {
    for (u32 control = 1; control < relaxation.controls(); ++control) {
      if (!now_.reaches(Relaxation::goalOf(control))) continue;
      const Control& there = model.stepper().control(control);
      rooms_.insert(there.room);
      trapped_ &= there.choosing || !there.isPosition();
    }
  }

  std::string verdict() const {
    if (model_.control(after_.situation).kind == Control::Kind::Quit) return "quits the game before any ending";
    if (trapped_) return "leaves the player in a choice that no option on offer leads out of";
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
    // What is known of a place that can't be reached any more is about the values that it used to be reached with.
    std::stable_partition(suspects.begin(), suspects.end(),
                          [&](u32 id) { return now_.reaches(Relaxation::goalOf(model_.rules()[id].from)); });
    const auto isLeft = [&](Fact fact) { return now_.reaches(relaxation_.goalOf(fact)); };
    for (const u32 id : suspects) {
      const Rule& rule = model_.rules()[id];
      if (!rooms_.contains(roomOf(rule))) continue;
      for (const Fact& fact : rule.guard) {
        if (!variables_.isLane(fact.variable) && variables_.forgotten()[fact.variable] == kNone && !isLeft(fact) &&
            !doesWithout(fact, rule, isLeft))
          return lossOf(fact, rule) + stuckNumberBehind(fact);
      }
    }
    if (lost.empty()) return changes();
    const Rule& last = model_.rules()[lost.back()];
    if (rooms_.contains(roomOf(last))) return fmt::format("leaves no way for {} to lead to an ending", nameOf(last));
    const std::string errand =
        causeOf(model_, last).isInput() ? nameOf(last) + " is still to be done" : "an ending lies";
    return fmt::format("leaves no way to `{}`, where {}", summary_.module().rooms[roomOf(last)].name, errand);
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
      return fmt::format("sets `{}` to {}", variables_.nameOf(variable), variables_.text(now));
    if (cell.variable->kind == Variable::Kind::Shuffle)
      return fmt::format("{} the shuffled statement at line {}", set ? "draws" : "puts back",
                         cell.variable->location.line);
    if (cell.variable->kind == Variable::Kind::Stopping)
      return fmt::format("moves the `Stopping` at line {} on", cell.variable->location.line);
    if (cell.variable->kind == Variable::Kind::Cycle)
      return fmt::format("moves the `Cycle` at line {} on", cell.variable->location.line);
    return fmt::format("uses up the only chance at line {}", cell.variable->location.line);
  }

  static bool writes(const Rule& rule, Fact fact) {
    return std::ranges::any_of(rule.outcomes,
                               [&](const Outcome& outcome) { return std::ranges::count(outcome.writes, fact) != 0; });
  }
  bool isNumber(u32 variable) const {
    const Variable* declared = variables_.isLane(variable) ? nullptr : cellOf(variable).variable;
    return declared != nullptr && declared->kind == Variable::Kind::Plain &&
           (variables_.typeOf(variable) == kInt || variables_.typeOf(variable) == kReal);
  }
  double numberOf(Fact fact) const {
    const Slot bits = variables_.bits(fact);
    return variables_.typeOf(fact.variable) == kReal ? asReal(bits) : static_cast<double>(asInt(bits));
  }

  /// Names the background script that has made a change while the move went on, unless the move can make it itself.
  std::string byWhom(u32 variable) const {
    std::set<std::string> scripts;
    for (const Rule& rule : model_.rules()) {
      if (rule.from == 0 || !writes(rule, {variable, after_.values[variable]})) continue;
      const Move cause = causeOf(model_, rule);
      if (!move_.isInput() || cause.kind != Move::Kind::Strike || !isOfLane(rule)) return "";
      scripts.insert(cause.text);
    }
    return scripts.size() == 1 ? fmt::format("takes so long that `{}` ", *scripts.begin()) : "";
  }
  bool isOfLane(const Rule& rule) const {
    const Move& move = model_.move(rule.move);
    return move.kind == Move::Kind::Strike &&
           std::ranges::count(model_.stepper().control(rule.from).foreground, move.number) == 0;
  }

  /// A rule stands for one value, where its code may do the same with many. Whether it does with one that passes.
  bool doesWithout(Fact fact, const Rule& rule, const std::function<bool(Fact)>& passes) const {
    const auto others = [&](Facts facts) {
      std::erase_if(facts, [&](Fact one) { return one.variable == fact.variable; });
      return facts;
    };
    return std::ranges::any_of(model_.rules(), [&](const Rule& other) {
      if (other.from != rule.from || other.move != rule.move) return false;
      const auto read = std::ranges::find(other.guard, fact.variable, &Fact::variable);
      const Outcome &theirs = other.outcomes.front(), &ours = rule.outcomes.front();
      return read != other.guard.end() && *read != fact && passes(*read) && others(other.guard) == others(rule.guard) &&
             others(theirs.writes) == others(ours.writes) &&
             (theirs.control == ours.control || !others(ours.writes).empty());
    });
  }

  std::string whatIsNeeded(Fact fact, const Rule& rule) const {
    if (!doesWithout(fact, rule, [](Fact) { return true; })) return variables_.text(fact);
    const Counter* counter = variables_.counterOf(fact.variable);
    if (!isNumber(fact.variable) || (counter != nullptr && counter->period != 0)) return "something else";
    return numberOf(fact) > numberOf({fact.variable, after_.values[fact.variable]}) ? "higher" : "lower";
  }

  /// What is lost could mostly be had again, but for a purse that can no longer change.
  std::string stuckNumberBehind(Fact lost) const {
    constexpr std::size_t kMostFollowed = 12;
    const auto isStuck = [&](u32 variable) {
      for (u32 value = 0; value < variables_.valueCount(variable); ++value) {
        if (value != after_.values[variable] && now_.reaches(relaxation_.goalOf({variable, value}))) return false;
      }
      return true;
    };
    Facts open{lost};
    for (std::size_t next = 0; next < std::min(open.size(), kMostFollowed) && !isNumber(lost.variable); ++next) {
      for (const Rule& rule : model_.rules()) {
        if (rule.from == 0 || !writes(rule, open[next])) continue;
        for (const Fact& fact : rule.guard) {
          if (variables_.isLane(fact.variable) || now_.reaches(relaxation_.goalOf(fact))) continue;
          const auto isMet = [&](Fact other) { return other == fact || now_.reaches(relaxation_.goalOf(other)); };
          if (isNumber(fact.variable) && isStuck(fact.variable) && std::ranges::all_of(rule.guard, isMet) &&
              now_.reaches(Relaxation::goalOf(rule.from))) {
            return fmt::format("; `{}` stays at {}, which rules out {}", variables_.nameOf(fact.variable),
                               variables_.text({fact.variable, after_.values[fact.variable]}), nameOf(rule));
          }
          if (std::ranges::count(open, fact) == 0) open.push_back(fact);
        }
      }
    }
    return "";
  }

  std::string lossOf(Fact fact, const Rule& rule) const {
    const Summary::Cell& cell = cellOf(fact.variable);
    if (before_.values[fact.variable] == fact.value) {
      const std::string deed = byWhom(fact.variable) + change(fact.variable);
      if (cell.kind == CellKind::Global && cell.variable->kind == Variable::Kind::Plain)
        return fmt::format("{} for good, but {} needs it to be {}", deed, nameOf(rule), whatIsNeeded(fact, rule));
      const bool set = variables_.bits({fact.variable, after_.values[fact.variable]}) != 0;
      const bool hinders = cell.kind == CellKind::Whereabouts || (cell.kind == CellKind::Hidden && !set) ||
                           (cell.kind == CellKind::Held && variables_.bits(fact) == 0);
      return hinders ? fmt::format("{} for good, and that stands in the way of {}", deed, nameOf(rule))
                     : fmt::format("{}, which {} needs", deed, nameOf(rule));
    }
    const Rule& source = model_.rules()[then_.source[relaxation_.goalOf(fact)]];
    if (cell.kind == CellKind::Held && variables_.bits(fact) != 0) {
      return fmt::format("{} `{}` {}, which {} needs", rooms_.contains(roomOf(source)) ? "puts" : "leaves", cell.name,
                         rooms_.contains(roomOf(source)) ? "out of reach" : "behind", nameOf(rule));
    }
    if (move_.kind == Move::Kind::Floor && !model_.control(before_.situation).settled)
      return fmt::format("cuts {} short, which {} needs and which can't be done again", nameOf(source), nameOf(rule));
    if (isNumber(fact.variable)) {
      return fmt::format("leaves `{}` at {}, but {} needs it to be {}", variables_.nameOf(fact.variable),
                         variables_.text({fact.variable, after_.values[fact.variable]}), nameOf(rule),
                         whatIsNeeded(fact, rule));
    }
    if (nameOf(source) == nameOf(rule)) return fmt::format("leaves no way for {} to lead to an ending", nameOf(rule));
    return fmt::format("rules out {}, which {} needs", nameOf(source), nameOf(rule));
  }

  std::string changes() const {
    constexpr std::size_t kMostNamed = 3;
    std::vector<u32> changed;
    for (u32 variable = 0; variable < variables_.size(); ++variable) {
      if (!variables_.isLane(variable) && before_.values[variable] != after_.values[variable])
        changed.push_back(variable);
    }
    const auto isHarmless = [&](u32 variable) {
      Position without = after_;
      without.values[variable] = before_.values[variable];
      return !toWin_ || !toWin_(without);
    };
    const auto isUndeclared = [&](u32 variable) {
      return cellOf(variable).variable != nullptr && cellOf(variable).variable->kind != Variable::Kind::Plain;
    };
    if (!std::ranges::all_of(changed, isHarmless)) std::erase_if(changed, isHarmless);
    if (!std::ranges::all_of(changed, isUndeclared)) std::erase_if(changed, isUndeclared);
    std::set<std::string> named;
    std::string text;
    for (const u32 variable : changed) {
      if (named.size() == kMostNamed) break;
      const auto [phrase, fresh] = named.insert(change(variable));
      if (fresh) text += (text.empty() ? "" : " and ") + *phrase;
    }
    const Study& study = model_.stepper().study();
    if (text.empty()) return "leaves no way to " + study.aim();
    return fmt::format("{}, and then {}", text, study.noWayToWin());
  }

  const Model& model_;
  const Relaxation& relaxation_;
  const Summary& summary_;
  const Variables& variables_;
  const Move& move_;
  const Position &before_, &after_;
  const Guide& toWin_;
  Relaxation::Outlook then_, now_;
  std::set<RoomId> rooms_;  ///< Those that can still be reached.
  bool trapped_ = model_.control(after_.situation).choosing;
};

}  // namespace

std::string explainLoss(const Model& model, const Relaxation& relaxation, const Move& move, const Position& before,
                        const Position& after, const Guide& toWin) {
  return describe(model.stepper().study().summary.module(), move) + ' ' +
         Inquest(model, relaxation, move, before, after, toWin).verdict();
}

}  // namespace fabula::explore
