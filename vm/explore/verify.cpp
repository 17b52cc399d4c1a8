#include "vm/explore/verify.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "vm/explore/attempt.hpp"
#include "vm/explore/early_plays.hpp"
#include "vm/explore/judge.hpp"
#include "vm/explore/scout.hpp"
#include "vm/explore/shortcut.hpp"

namespace fabula::explore {
namespace {

constexpr u32 kFewPositions = 20'000, kFewControls = 1500;
constexpr u32 kManyValues = 100'000, kManyPositions = 2'000'000, kManySituations = 300'000;
constexpr i64 kScoutsAfter = 4000 * kMillisecondOfWork;
constexpr std::size_t kFinestSpotted = 3;  ///< Of the precisions.

/// Tries one kind of search after another, the cheaper first, until one has the answer.
class Verifier {
 public:
  Verifier(const Study& study, Budget& budget, VerifyOptions::Method method, Report known = {})
      : budget_(budget),
        study_(study),
        method_(method),
        shortcut_(study_, budget_, method_ == VerifyOptions::Method::GuessesFirst, second_),
        earlyPlays_(study_, budget_, method_ == VerifyOptions::Method::GuessesFirst),
        report_(std::move(known)),
        small_(method_ <= VerifyOptions::Method::EveryPosition) {}

  Report verify() {
    climb();
    const Module& module = study_.summary.module();
    const auto endings =
        std::ssize(module.conditions) - std::ranges::count(module.conditions, Condition::Kind::Never, &Condition::kind);
    if (!report_.gaps.empty() && std::ssize(report_.walkthroughs) < endings) addPlaysOf(scouted());
    const auto isStillDoubted = [&](const Report::Walkthrough& one) {
      return std::ranges::count(report_.gaps, module.conditions[one.ending].location, &Report::Gap::location) != 0;
    };
    if (!exhausted_ && std::ranges::any_of(report_.walkthroughs, isStillDoubted)) climb();
    if (exhausted_ && !report_.gaps.empty() && study_.saved == nullptr) nameUnwalkedEndings();
    if (isDoomedSave()) report_.problems.push_back({Problem::Kind::DeadEnd, "load", "this save can't be finished"});
    if (endings == 0) {
      report_.problems.push_back(
          {Problem::Kind::EndingUnreachable, "",
           "the game has no ending to reach: declare one in an .adv file, such as `ending won when room = garden`"});
    }
    if (!report_.gaps.empty() && report_.walkthroughs.empty()) nameHostInputs(study_.summary, report_.gaps);
    std::ranges::stable_sort(report_.walkthroughs, {}, &Report::Walkthrough::ending);
    std::ranges::stable_sort(report_.problems, {},
                             [](const Problem& one) { return std::pair(one.kind, one.location); });
    return std::move(report_);
  }

 private:
  enum class Result : u8 {
    Final,     ///< Or nothing more can be tried.
    Doubtful,  ///< It has finished, but the timing or a counter leaves something open.
    TooLarge,
    Unsuited,
  };

  /// From the coarsest timing to the finest.
  void climb() {
    Result result = Result::Doubtful;
    const std::size_t first = study_.hasBackground() ? 1 : 0;
    for (std::size_t level = first; level < kPrecisions.size() && result == Result::Doubtful;) {
      result = attempt(Timing::Loose, level++);
      // What finer timing leaves open may be for want of knowing where things lie.
      if (!spotted_ || (level <= kFinestSpotted && !report_.exact)) continue;
      spots_ = spotted_ = false;
      level = first;
    }
    if (result != Result::Final && (!judged_ || !report_.gaps.empty())) {
      // What loose timing has left open says more than that strict timing skips moments.
      const std::optional<Report> loose = judged_ ? std::optional(report_) : std::nullopt;
      attempt(Timing::Strict, 0);
      if (loose && !report_.gaps.empty()) {
        const Report::Gap last = report_.gaps.back();
        report_.gaps = loose->gaps;
        if (exhausted_) report_.gaps.push_back(last);
        report_.positions = loose->positions;
      }
    }
  }

  const Report& scouted() { return scouted_ ? *scouted_ : scouted_.emplace(scout(study_, budget_)); }

  /// A number may keep a search from a short way to an ending until no time is left to look for it.
  void scoutIfAstray(const Model& model) {
    if (budget_.worked() < kScoutsAfter || std::exchange(checkedCourse_, true) || !report_.walkthroughs.empty()) return;
    for (u32 situation = 0; situation < model.situationCount(); ++situation) {
      if (!model.control(situation).endings.empty()) return;
    }
    scouted();
  }

  /// A small game's own search gives better plays, however fine it has to get.
  const Play* secondOpinion(ConditionId ending) {
    if (small_) return nullptr;
    const auto found = std::ranges::find(scouted().walkthroughs, ending, &Report::Walkthrough::ending);
    return found != scouted().walkthroughs.end() ? &found->play : nullptr;
  }

  void addPlaysOf(const Report& other) {
    for (const Report::Walkthrough& one : other.walkthroughs) {
      if (std::ranges::count(report_.walkthroughs, one.ending, &Report::Walkthrough::ending) == 0)
        report_.walkthroughs.push_back(one);
    }
    for (const Problem& problem : other.problems) add(report_, problem);
  }

  void nameUnwalkedEndings() {
    for (const ConditionId id : unwalkedEndings(study_.summary.module(), report_)) {
      const Condition& ending = study_.summary.module().conditions[id];
      if (std::ranges::count(report_.gaps, ending.location, &Report::Gap::location) == 0 &&
          std::ranges::count(report_.problems, ending.location, &Problem::location) == 0)
        report_.gaps.push_back(
            {fmt::format("no play to the ending `{}` was found by then", ending.name), ending.location});
    }
  }

  /// A small game is gone through one by one, which gives the shortest plays.
  Result attempt(Timing timing, std::size_t level) {
    const bool reduces = method_ != VerifyOptions::Method::EveryPosition;
    AttemptOptions options{.stepper = {.timing = timing, .counterRoom = reduces ? std::pow(3.0, attempts_++) : 0},
                           .precision = kPrecisions[level],
                           .mostSituations = judged_ ? kManySituations : kNone};
    if (judged_ && timing == Timing::Strict) options.stepper.mostControls = kFewPositions;
    if (!reduces) return widening(options);
    if (small_) {
      AttemptOptions few = options;
      few.stepper.mostControls = kFewControls;
      few.mostPositions = kFewPositions;
      if (const Result result = widening(few); result != Result::TooLarge) return result;
      small_ = false;
    }
    options.bySets = true;
    if (timing == Timing::Loose) {
      options.stepper.factored = true;
      options.stepper.spots = spots_;
      options.betweenTasks = [this, precision = options.precision](Attempt& search) {
        shortcut_.consider(search, precision, report_);
        scoutIfAstray(search.model());
        if (!shortcut_.hasAnswer()) earlyPlays_.consider(search, report_, refinements_);
      };
      options.stepper.lanes = options.precision.grain != 0 ? Lanes::Scope::Scripts : Lanes::Scope::ScriptsAndEntities;
    }
    return widening(options);
  }

  Result widening(AttemptOptions options) {
    bool overflowed = false;
    const Result result = run(options, overflowed);
    if (result != Result::Final || !overflowed || exhausted_) return result;
    options.stepper.mostValues = kManyValues;
    options.stepper.mostControls = options.mostSituations = 2 * kManyValues;
    options.bySets = false;
    options.mostPositions = kManyPositions;
    return run(options, overflowed) == Result::Doubtful ? Result::Doubtful : result;
  }

  Result run(const AttemptOptions& options, bool& overflowed) {
    const Report earlier = judged_ ? report_ : Report();
    std::optional<Result> result;
    while (!result) result = runOnce(options, earlier, overflowed);
    return *result;
  }

  /// Nothing if the judge has had to learn more, and that has shown a guess to be wrong.
  std::optional<Result> runOnce(const AttemptOptions& options, const Report& earlier, bool& overflowed) {
    Attempt attempt(study_, options, refinements_, budget_);
    std::optional<Stop> stop = attempt.stop();
    spotted_ |= attempt.began() && attempt.model().stepper().variables().spot() != kNone;
    const auto giveUp = [&] {
      if (!judged_) report_.gaps = {{stop->reason}};
      return stop->cause == Stop::Cause::TooLarge ? Result::TooLarge : Result::Unsuited;
    };
    if (stop && stop->cause == Stop::Cause::Needless) return takeShortcut(attempt);
    if (stop && stop->cause != Stop::Cause::Exhausted) return giveUp();
    Judgement judgement;
    try {
      if (stop) budget_.allowOvertime();
      if (attempt.began()) judge(attempt, report_, judgement, second_);
    } catch (const Restart&) {
      if (!stop) return std::nullopt;
    } catch (const Stop& late) {
      if (!stop) stop = late;
    }
    overflowed = judgement.overflowed;
    const bool mayIgnore = !stop && overflowed && options.stepper.timing == Timing::Loose &&
                           method_ != VerifyOptions::Method::EveryPosition;
    if ((stop && stop->cause == Stop::Cause::Needless) ||
        (mayIgnore && shortcut_.tryAll(attempt, options.precision, report_))) {
      overflowed = false;
      return takeShortcut(attempt);
    }
    if (!stop) {
      judged_ = true;
      return judgement.doubtful || (judgement.blunt && (small_ || attempts_ == 1)) ? Result::Doubtful : Result::Final;
    }
    if (judged_) {
      report_.gaps = earlier.gaps;
      report_.positions = earlier.positions;
    }
    if (stop->cause != Stop::Cause::Exhausted) return giveUp();
    exhausted_ = true;
    if (shortcut_.hasAnswer()) {
      adopt(shortcut_.finish());
      if (report_.problems.empty() && !isWalked()) report_.gaps = {{stop->reason}};
      return Result::Final;
    }
    if (!judged_ || !earlier.gaps.empty()) report_.gaps.push_back({stop->reason});
    if (attempt.began() && !judged_) nameCosts(attempt.model(), report_.gaps);
    return Result::Final;
  }

  /// One that is lost before the player has a move has no position to be a dead end.
  bool isDoomedSave() const {
    const auto wins = [&](const Report::Walkthrough& one) { return study_.wins(one.ending); };
    return study_.saved != nullptr && report_.verdict() == Report::Verdict::Ok && report_.ignored.empty() &&
           std::ranges::none_of(report_.walkthroughs, wins);
  }

  bool isWalked() const { return study_.saved != nullptr || unwalkedEndings(study_.summary.module(), report_).empty(); }

  void adopt(Report answer) {
    std::swap(report_, answer);
    addPlaysOf(answer);
  }

  /// Nothing if some ending has no walkthrough even so: then the numbers matter after all.
  std::optional<Result> takeShortcut(Attempt& stopped) {
    Report answer = shortcut_.finish();
    addPlays(stopped, report_, second_);
    addPlaysOf(answer);
    if (report_.problems.empty() && !isWalked()) return std::nullopt;
    adopt(std::move(answer));
    judged_ = true;
    return Result::Final;
  }

  Budget& budget_;
  const Study& study_;
  VerifyOptions::Method method_;
  SecondOpinion second_ = [this](ConditionId id) { return secondOpinion(id); };
  Shortcut shortcut_;
  EarlyPlays earlyPlays_;
  Refinements refinements_;
  Report report_;
  std::optional<Report> scouted_;
  int attempts_ = 0;
  bool small_, exhausted_ = false, judged_ = false, checkedCourse_ = false;
  bool spots_ = true, spotted_ = false;  ///< Whether a search may have a Spotlight, and whether one has had.
};

}  // namespace

std::string_view nameOf(Problem::Kind kind) {
  constexpr std::array<std::string_view, 4> kNames = {"dead-end", "ending-unreachable", "never-violated",
                                                      "runtime-error"};
  return kNames[static_cast<u8>(kind)];
}

Report verify(const std::shared_ptr<const Game>& game, const VerifyOptions& options) {
  Budget budget(options.limits.proceed, options.limits.maxBytes);
  Study study(game, options.limits.maxSteps, budget, {.saved = options.saved, .goals = options.goals});
  Report report = Verifier(study, budget, options.method).verify();
  if (report.verdict() != Report::Verdict::Ok || !study.pausesMatter) return report;
  // Not every host lets the player pause, so whole sentences come first, and have to do by themselves.
  study.pauses = true;
  Report paused = Verifier(study, budget, options.method, {.walkthroughs = report.walkthroughs}).verify();
  for (Problem& problem : paused.problems)
    problem.message += "; it needs a pause before a second object, which `alone` on the shorter trigger makes harmless";
  return paused.verdict() == Report::Verdict::Ok ? report : paused;
}

}  // namespace fabula::explore
