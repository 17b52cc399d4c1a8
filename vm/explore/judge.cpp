#include "vm/explore/judge.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "vm/explore/all_rules.hpp"
#include "vm/explore/inquest.hpp"
#include "vm/explore/replay.hpp"
#include "vm/explore/scout.hpp"
#include "vm/explore/shortcut.hpp"

namespace fabula::explore {
namespace {

constexpr std::size_t kMostOfAKind = 20;

class Judge {
 public:
  Judge(Attempt& attempt, Report& report, Judgement& judgement, const SecondOpinion& second)
      : model_(attempt.model()),
        stepper_(model_.stepper()),
        search_(attempt.search()),
        module_(stepper_.study().summary.module()),
        report_(report),
        judgement_(judgement),
        second_(second),
        finished_(!attempt.stop()) {}

  void judge() {
    report_.gaps = omissionsOf(stepper_);
    const bool faithful = report_.gaps.empty();
    for (const u32 id : reached([](const Control& one) { return one.kind == Control::Kind::Unknown; })) {
      const Control& unknown = stepper_.control(id);
      if (report_.gaps.size() < kMostOfAKind) report_.gaps.push_back({unknown.message, unknown.location});
      judgement_.overflowed |= unknown.overflow;
    }
    report_.exact = !model_.isTimed();
    report_.positions = search_.positions();
    const bool complete = finished_ && report_.gaps.empty();
    if (!finished_) {
      // In the little time that is left, what costs least comes first.
      hurried_ = true;
      judgeEndingsAndFailures(false);
      if (faithful) judgeFalseSteps();
      scoutAhead();
      hurried_ = false;
    }
    judgeEndingsAndFailures(complete);
    const bool fromSave = stepper_.study().saved != nullptr;
    if (!finished_ || !faithful || (!fromSave && report_.walkthroughs.empty())) return;
    try {
      judgeDeadEnds();
    } catch (const Stop& stop) {
      if (stop.cause == Stop::Cause::Exhausted) judgeInOvertime();
      throw;
    }
  }

  bool judgeRoughly() {
    const auto isUnknown = [](const Control& one) { return one.kind == Control::Kind::Unknown; };
    if (!economyGaps(stepper_.slice()).empty() || !reached(isUnknown).empty()) return false;
    report_.exact = !model_.isTimed();
    report_.positions = search_.positions();
    // Most guesses fail, so the longer ways are left until this one is known to do.
    lastWays_ = Ways::Calm;
    for (const ConditionId id : module_.conditions.ids()) {
      if (easiestWin() == nullptr && isSought(id)) judgeEnding(id, true);
    }
    report_.gaps.clear();
    lastWays_ = Ways::Any;
    judgeFailures();
    if (!report_.gaps.empty()) return !report_.problems.empty();
    const bool mayBeLost = report_.walkthroughs.empty() && stepper_.study().saved == nullptr;
    if (!mayBeLost) judgeDeadEnds();
    if (mayBeLost ? search_.unproven().has_value() : judgement_.blunt || !report_.gaps.empty()) return false;
    try {
      if (report_.problems.empty()) judgeEndings(true);
    } catch (const Stop&) {
      // The proof stands.
    }
    report_.gaps.clear();
    return true;
  }

  void judgeEndingsAndFailures(bool complete) {
    judgeEndings(complete);
    judgeFailures();
  }

  void hurryTo(ConditionId ending) {
    hurried_ = true;
    judgeEnding(ending, false);
  }

 private:
  void judgeEndings(bool complete) {
    for (const ConditionId id : module_.conditions.ids()) {
      if (isSought(id)) judgeEnding(id, complete);
    }
  }
  bool isSought(ConditionId id) const {
    return module_.conditions[id].kind != Condition::Kind::Never && !stepper_.slice().leavesOut(id);
  }

  std::vector<u32> reached(const ControlTest& test) const {
    std::vector<u32> found;
    for (u32 id = 0; id < stepper_.controlCount(); ++id) {
      const auto isReached = [&](u32 situation) { return search_.reached(situation); };
      if (test(stepper_.control(id)) && std::ranges::any_of(model_.situationsAt(id), isReached)) found.push_back(id);
    }
    return found;
  }

  Play playTo(const Moment& last) const { return commandsTo(module_, last, stepper_.study().saved != nullptr); }

  /// By the plainest ways that really lead there. Where a route fails the other ways are costly, so `isOutdone` is
  /// asked.
  template <class MakeGuide>
  const Moment* follow(Replay& replay, const MakeGuide& makeGuide, const std::function<bool()>& isOutdone = nullptr) {
    for (const Ways ways : {Ways::First, Ways::Calm, Ways::Sure, Ways::Any}) {
      const Guide guide = makeGuide(ways);
      const Moment* last = guide ? replay.follow(guide) : nullptr;
      if (last != nullptr || (guide && ways == Ways::First && isOutdone && isOutdone()) || hurried_ ||
          ways == lastWays_)
        return last;
    }
    return nullptr;
  }

  void doubt(std::string what, Location location, bool isRace = false) {
    if (hurried_) return;
    judgement_.doubtful = true;
    const std::string_view cause = model_.isTimed() || !hasCounters() ? "exact timing" : "a counter's exact value";
    const std::string_view places =
        stepper_.variables().spot() != kNone ? ", or on where several items lie at once" : "";
    const std::string_view advice = isRace && model_.isTimed() ? ": leave the player more time to spare" : "";
    report_.gaps.push_back({fmt::format("{} depends on {}{}{}", what, cause, places, advice), location});
  }

  bool hasCounters() const {
    for (u32 variable = 0; variable < stepper_.variables().size(); ++variable) {
      if (stepper_.variables().counterOf(variable) != nullptr) return true;
    }
    return false;
  }

  void judgeEnding(ConditionId id, bool complete) {
    const Condition& ending = module_.conditions[id];
    if (std::ranges::count(report_.walkthroughs, id, &Report::Walkthrough::ending) != 0) return;
    const auto has = [id](const Control& one) {
      return one.kind != Control::Kind::Cut && std::ranges::count(one.endings, id) != 0;
    };
    if (reached(has).empty()) {
      // A player may well have passed the way to some ending by.
      if (complete && stepper_.study().saved == nullptr) {
        add(report_, {Problem::Kind::EndingUnreachable, ending.name,
                      fmt::format("no play reaches the ending `{}`", ending.name), ending.location});
      }
      return;
    }
    std::optional<bool> scouted;
    const auto scouts = [&] {
      return lastWays_ == Ways::Any && (scouted ? *scouted : scouted.emplace(addScoutedPlay(id)));
    };
    for (const bool settles : {true, false}) {
      const auto isTarget = [&](const Control& one) { return has(one) && one.settled == settles; };
      if (reached(isTarget).empty()) continue;
      auto replay = std::make_unique<Replay>(model_);
      const Moment* last = follow(
          *replay, [&](Ways ways) { return search_.toward(isTarget, ways); }, scouts);
      if (scouted.value_or(false)) return;
      if (last == nullptr) continue;
      if (won_ == nullptr && model_.control(last->positions.front().situation).won) {
        won_ = last;
        winner_ = std::move(replay);
      }
      return report_.walkthroughs.push_back({id, playTo(*last)});
    }
    if (const Play* play = hurried_ || lastWays_ != Ways::Any ? nullptr : second_(id))
      return report_.walkthroughs.push_back({id, *play});
    doubt(fmt::format("whether the ending `{}` can be reached", ending.name), ending.location);
  }

  bool addScoutedPlay(ConditionId ending) {
    std::optional<Play> play = scoutFor(ending, model_);
    if (play) report_.walkthroughs.push_back({ending, std::move(*play)});
    return play.has_value();
  }

  /// The rules of a search that is cut short may lead further than it has come.
  void scoutAhead() {
    for (const ConditionId id : unwalkedEndings(module_, report_)) {
      if (isSought(id) && knowsAllRules()) addScoutedPlay(id);
    }
  }
  bool knowsAllRules() { return finished_ || (allRules_ ? *allRules_ : allRules_.emplace(learnAllRules(model_))); }

  void judgeFailures() {
    std::size_t errors = 0;
    for (const u32 id : reached([](const Control& one) { return one.kind == Control::Kind::Failed; })) {
      const Control& failed = stepper_.control(id);
      const auto isKnown = [&](const Problem& one) {
        return one.kind > Problem::Kind::EndingUnreachable && one.location == failed.location;
      };
      if (std::ranges::any_of(report_.problems, isKnown) || (!failed.never && ++errors > kMostOfAKind)) continue;
      Replay replay(model_);
      const auto isTarget = [&](const Control& one) { return &one == &failed; };
      if (const Moment* last = follow(replay, [&](Ways ways) { return search_.toward(isTarget, ways); })) {
        add(report_, problemOf(module_, last->state.failure.value_or(Failure()), playTo(*last)));
      } else {
        doubt(failed.never             ? "whether this `never` can hold"
              : failed.message.empty() ? "whether this can fail"
                                       : "whether the game always settles in time",
              failed.location);
      }
    }
  }

  bool isDead(const Moment& moment) {
    return std::ranges::any_of(moment.positions, [&](const Position& one) { return search_.isDead(one); });
  }

  /// The first step of the command or the wait after which the game is lost.
  const Moment& fatalStep(const Moment& last) {
    const Moment* step = &last;
    while (step->previous->previous != nullptr && isDead(*step->previous)) step = step->previous;
    // What the game does as it settles, or what an entity makes of an input in its next turns, is that input's doing.
    constexpr Micros kAtOnce = 100'000;
    const Moment* cause = step;
    for (Micros waited = 0; !cause->move.isInput(); cause = cause->previous) {
      waited += cause->previous->isSettled() ? cause->waited : 0;
      if (waited > kAtOnce) return *step;
    }
    return cause->move.kind == Move::Kind::Start && step->previous->isSettled() && cause != step ? *step : *cause;
  }

  /// A click on the floor after which all is well until a clock strikes.
  bool onlyWastesTime(const Moment& last) {
    const Moment& fatal = fatalStep(last);
    return fatal.move.kind == Move::Kind::Floor && !isDead(fatal);
  }

  /// It is `blunt` if the game may be lost sooner than the play says.
  void addDeadEnd(Replay& replay, const Moment& last, std::vector<Problem>& found, std::vector<Problem>& blunt) {
    const Moment& fatal = fatalStep(last);
    const Moment* before = fatal.previous;
    while (!fatal.move.isInput() && !before->move.isInput() && before->previous->isSettled()) before = before->previous;
    const auto same = [&](const Problem& other) {
      return other.name == labelOf(module_, fatal.move) && other.location == placeOf(fatal);
    };
    if (std::ranges::any_of(found, same) || std::ranges::any_of(blunt, same)) return;
    if (const std::optional<Location> walk = walkCutShortBy(fatal); walk && !interrupted_.insert(*walk).second) return;
    if (!relaxation_) relaxation_.emplace(model_);
    const auto isSure = [&](const Position& one) { return search_.isSurelyAlive(one); };
    const bool sharp =
        before->previous == nullptr || (model_.isDeterminate() && std::ranges::any_of(before->positions, isSure)) ||
        replay.follow(search_.towardWinning(), before) != nullptr || std::ranges::any_of(before->positions, isSure) ||
        replay.follow(search_.toward([](const Control& one) { return one.won; }, Ways::Calm), before) != nullptr;
    (sharp ? found : blunt).push_back(deadEnd(fatal, last, sharp, search_.towardWinning()));
  }

  Problem deadEnd(const Moment& fatal, const Moment& last, bool sharp, const Guide& toWin = nullptr) const {
    std::string message =
        explainLoss(model_, *relaxation_, fatal.move, fatal.previous->positions.front(), last.positions.front(), toWin);
    const bool answers = fatal.move.kind == Move::Kind::Option || fatal.move.kind == Move::Kind::Answer;
    if (fatal.move.isInput() && !answers && !fatal.previous->isSettled() && fatal.previous->previous != nullptr)
      message += "; it comes during a walk, which a `Cutscene` would prevent";
    for (const ConditionId ending : module_.conditions.ids()) {
      if (last.state.stage.reached[ending] == 0 || !stepper_.study().goals.empty()) continue;
      message += fmt::format("; it comes after the ending `{}`, which may want to be `final`",
                             module_.conditions[ending].name);
    }
    if (!sharp) message += "; for lack of time, the game may be lost a few moves sooner";
    return {Problem::Kind::DeadEnd, labelOf(module_, fatal.move), std::move(message), placeOf(fatal), playTo(last)};
  }

  /// Without a finished search: the inputs that lose the game, by the relaxation, on the way of a play that wins it.
  void judgeFalseSteps() {
    if (won_ == nullptr || !knowsAllRules()) return;
    relaxation_.emplace(model_);
    const Variables& variables = stepper_.variables();
    std::vector<const Moment*> play;
    for (const Moment* at = won_->previous; at->previous != nullptr; at = at->previous) play.insert(play.begin(), at);
    std::set<std::tuple<u32, u32, Facts>> tried;
    std::set<u32> fatal;
    std::map<std::pair<u32, u32>, const Moment*> dropped;  // By the item's place and the control.
    for (const Moment* at : play) {
      for (const Rule* rule : inputsAt(*at)) {
        const Move& move = model_.move(rule->move);
        Facts story = rule->outcomes[0].writes;
        std::erase_if(story, [&](const Fact& fact) { return fact.variable < variables.ambient(); });
        if (at->isSettled() == (move.kind == Move::Kind::Floor) || (at->isSettled() && fatal.contains(rule->move)) ||
            !tried.emplace(rule->move, at->isSettled() ? 0 : rule->from, story).second)
          continue;
        const Moment* last = winner_->make(*at, move);
        if (last == nullptr || last->state.failure || last->state.stage.over) continue;
        const auto astray = std::ranges::find_if(story, [&](const Fact& fact) { return variables.isAstray(fact); });
        if (relaxation_->isHopeless(last->positions.front())) {
          addFalseStep(*at, *last, true);
          fatal.insert(rule->move);
        } else if (astray != story.end()) {
          dropped.try_emplace({astray->variable, rule->from}, last);
        }
        if (report_.problems.size() >= kMostOfAKind) return;
      }
    }
    std::set<u32> lost;
    for (const auto& [key, at] : dropped) {
      if (!lost.contains(key.first) && judgeLeaving(*at, key.first)) lost.insert(key.first);
    }
  }

  /// What has just been put down may be lost by leaving the room. Whether it is.
  bool judgeLeaving(const Moment& at, u32 place) {
    const Variables& variables = stepper_.variables();
    const Summary& summary = stepper_.study().summary;
    const u32 held = variables.ofCell(summary.cell(CellKind::Held, summary[variables.cellOf(place)].index));
    for (const Rule* rule : inputsAt(at)) {
      const Move& move = model_.move(rule->move);
      if (held == kNone || rule->outcomes[0].control == rule->from || move.kind == Move::Kind::Floor) continue;
      const Moment* last = winner_->make(at, move);
      if (last == nullptr || last->state.failure || last->state.stage.over ||
          last->state.stage.room == at.state.stage.room)
        continue;
      const Position& position = last->positions.front();
      const Relaxation::Outlook outlook = relaxation_->from(position, nullptr, true);
      bool retaken = false;
      for (u32 value = 0; value < variables.valueCount(held); ++value)
        retaken |= value != position.values[held] && outlook.reaches(relaxation_->goalOf({held, value}));
      if (retaken) continue;
      if (relaxation_->isHopeless(position) || (finished_ && search_.isDeadWithout(position, place)))
        addFalseStep(at, *last, false);
      return true;
    }
    return false;
  }

  /// A rule for each input that does something then.
  std::vector<const Rule*> inputsAt(const Moment& at) const {
    const Position& position = at.positions.front();
    std::vector<const Rule*> rules;
    for (const u32 tree : model_.treesAt(model_.controlOf(position.situation))) {
      const Model::Node& leaf = model_.knownLeaf(tree, position.values);
      if (model_.move(model_.tree(tree).move).isInput() && leaf.firstRule != leaf.endRule)
        rules.push_back(&model_.rules()[leaf.firstRule]);
    }
    return rules;
  }

  void addFalseStep(const Moment& before, const Moment& last, bool sharp) {
    const Moment* step = &last;
    while (step->previous != &before) step = step->previous;
    add(report_, deadEnd(*step, last, sharp));
  }

  /// The first Stop is the one to tell of.
  void judgeInOvertime() {
    if (std::ranges::count(report_.problems, Problem::Kind::DeadEnd, &Problem::kind) != 0) return;
    stepper_.budget().allowOvertime();
    try {
      judgeFalseSteps();
    } catch (const Stop&) {
      return;
    }
  }

  std::optional<Location> walkCutShortBy(const Moment& step) const {
    const State& before = step.previous->state;
    const ThingId player = before.stage.player;
    const TaskId id = step.move.isInput() && player ? before.stage.things[player].walk : TaskId();
    if (!id || before.tasks.rows[id].isFloorWalk()) return std::nullopt;
    const Task& walk = before.tasks.rows[id];
    const TaskId now = step.state.stage.things[player].walk;
    if (now && step.state.tasks.rows[now].order == walk.order) return std::nullopt;
    return module_.functions[walk.function].locations[walk.pc - 1];
  }

  /// A click on the floor stands at the walk that it cuts short.
  Location placeOf(const Moment& step) const {
    return step.move.kind == Move::Kind::Floor ? walkCutShortBy(step).value_or(Location()) : step.move.location;
  }

  const Report::Walkthrough* easiestWin() const {
    const Report::Walkthrough* easiest = nullptr;
    for (const Report::Walkthrough& one : report_.walkthroughs) {
      if (stepper_.study().wins(one.ending) && (easiest == nullptr || one.play.size() < easiest->play.size()))
        easiest = &one;
    }
    return easiest;
  }

  void judgeDeadEnds() {
    if (const Report::Walkthrough* easiest = easiestWin()) search_.favour(easiest->ending);
    const std::optional<u32> doubted = search_.unproven();
    if (!doubted) return;
    std::vector<Problem> found, blunt;
    std::vector<u32> fatal = search_.fatalMoves();
    // Whatever interrupts a walk does as a click on the floor does, so that is the one to show.
    std::stable_partition(fatal.begin(), fatal.end(),
                          [&](u32 move) { return model_.move(move).kind == Move::Kind::Floor; });
    for (std::size_t at = 0; at < fatal.size() && at < 2 * kMostOfAKind && found.size() < kMostOfAKind; ++at) {
      Replay replay(model_);
      const Moment* last = follow(replay, [&](Ways ways) { return search_.towardDeadEnd(fatal[at], ways); });
      if (last == nullptr) continue;
      // That says nothing that waiting doesn't, so it is the last resort.
      if (onlyWastesTime(*last) && (at + 1 < fatal.size() || !found.empty() || !blunt.empty())) {
        if (at == 0) fatal.push_back(fatal.front());
        continue;
      }
      addDeadEnd(replay, *last, found, blunt);
      // One that may be lost sooner is likely to be a sequel of another.
      keep(found.empty() ? blunt : found);
    }
    if (fatal.empty()) addLostAtStart(found);
    judgement_.blunt = found.empty() && !blunt.empty();
    if (std::ranges::count(report_.problems, Problem::Kind::DeadEnd, &Problem::kind) != 0) return;
    if (fatal.empty()) return doubt("whether the player can get stuck", placeOfTiming(*doubted), true);
    const auto placed = std::ranges::find_if(fatal, [&](u32 move) { return model_.move(move).location.file != kNone; });
    if (placed == fatal.end()) return doubt("whether the player can get stuck", placeOfTiming(*doubted));
    doubt("the player may get stuck here, but no play shows it: that", model_.move(*placed).location);
  }

  /// A more precise search knows better which move is the fatal one.
  void keep(const std::vector<Problem>& deadEnds) {
    if (deadEnds.empty()) return;
    std::erase_if(report_.problems, [](const Problem& one) { return one.kind == Problem::Kind::DeadEnd; });
    report_.problems.insert(report_.problems.end(), deadEnds.begin(), deadEnds.end());
  }

  void addLostAtStart(std::vector<Problem>& found) {
    if (!search_.isDead(model_.start())) return;
    Replay replay(model_);
    const auto isAtRest = [](const Control& one) { return one.isPosition() && !one.lost; };
    const Moment* last = follow(replay, [&](Ways ways) { return search_.toward(isAtRest, ways); });
    if (last == nullptr) return;
    const bool fromSave = stepper_.study().saved != nullptr;
    std::string message = fromSave ? "this save can't be finished" : stepper_.study().noWayToWin() + " from the start";
    found.push_back({Problem::Kind::DeadEnd, fromSave ? "load" : "start", std::move(message), {}, playTo(*last)});
    keep(found);
  }

  /// The newest clock of the background, which is the likeliest to belong to a puzzle.
  Location placeOfTiming(u32 situation) const {
    const Control& control = model_.control(situation);
    if (!control.background.empty()) return stepper_.strikeOf(control.background.back()).location;
    if (!stepper_.laneClocks().empty()) return stepper_.strikeOf(stepper_.laneClocks().back()).location;
    for (const Rule& rule : model_.rules()) {
      if (rule.outcomes.size() > 1) return model_.move(rule.move).location;
    }
    return {};
  }

  Model& model_;
  Stepper& stepper_;
  Search& search_;
  const Module& module_;
  Report& report_;
  Judgement& judgement_;
  const SecondOpinion& second_;
  bool finished_, hurried_ = false;
  std::optional<bool> allRules_;
  Ways lastWays_ = Ways::Any;
  std::unique_ptr<Replay> winner_;
  const Moment* won_ = nullptr;  ///< The end of a play of that.
  std::optional<Relaxation> relaxation_;
  std::set<Location> interrupted_;  ///< The walks for which a dead end has been shown.
};

}  // namespace

void judge(Attempt& attempt, Report& report, Judgement& judgement, const SecondOpinion& second) {
  Judge(attempt, report, judgement, second).judge();
}

bool judgeRoughly(Attempt& attempt, Report& report, const SecondOpinion& second) {
  Judgement judgement;
  return Judge(attempt, report, judgement, second).judgeRoughly();
}

void addPlays(Attempt& attempt, Report& report, const SecondOpinion& second) {
  Judgement judgement;
  const std::vector<Report::Gap> gaps = report.gaps;
  try {
    Judge(attempt, report, judgement, second).judgeEndingsAndFailures(false);
  } catch (const Restart&) {
    // What has been played stands, as it does after a Stop.
  } catch (const Stop&) {
    // The next search hears of it again.
  }
  report.gaps = gaps;
}

void addRoute(Attempt& attempt, ConditionId ending, Report& report) {
  Judgement judgement;
  Judge(attempt, report, judgement, nullptr).hurryTo(ending);
}

Problem problemOf(const Module& module, const Failure& failure, Play play) {
  if (!failure.never) {
    const std::string name = failure.stack.empty() ? "" : failure.stack.front().routine;
    return {Problem::Kind::RuntimeError, name, failure.message, failure.location, std::move(play)};
  }
  const std::string& name = module.conditions[failure.never].name;
  return {Problem::Kind::NeverViolated, name, fmt::format("`never {}` can hold", name), failure.location,
          std::move(play)};
}

void add(Report& report, Problem problem) {
  const auto same = [&](const Problem& other) {
    return other.kind == problem.kind && other.name == problem.name && other.location == problem.location;
  };
  if (std::ranges::none_of(report.problems, same)) report.problems.push_back(std::move(problem));
}

}  // namespace fabula::explore
