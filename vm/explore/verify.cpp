#include "vm/explore/verify.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "vm/explore/attempt.hpp"
#include "vm/explore/relaxation.hpp"

namespace fabula::explore {
namespace {

constexpr std::size_t kMostOfAKind = 20;

/// What the economy may do to the rest of the game, from which it is left out.
std::vector<Report::Gap> economyGaps(const Slice& slice) {
  const Summary& summary = slice.summary();
  std::vector<Report::Gap> gaps;
  for (const ReaRule& rule : summary.module().reaRules) {
    std::vector<FunctionId> code{rule.when};
    for (const ReaRule::Write& write : rule.writes) code.push_back(write.value);
    if (std::ranges::any_of(code, [&](FunctionId id) { return id && slice.matters(id); })) {
      gaps.push_back({"this rule could fail or change the story, and the economy can't be searched", rule.location});
    }
    if (rule.kind != ReaRule::Kind::Fire) continue;
    bool heard = false;
    for (const FunctionId id : summary.listeners(rule.event, heard)) {
      heard |= slice.matters(id) || slice.pauses(summary.flow().resultOf(id));
    }
    if (heard) {
      gaps.push_back({fmt::format("the event {} can matter, and the economy that fires it can't be searched",
                                  jsonString(rule.event)),
                      rule.location});
    }
  }
  return gaps;
}

/// Adds to a report what one attempt has shown. Each play has been played for real, so it stands whatever comes of the
/// attempt; what the attempt leaves open replaces the report's gaps.
class Judge {
 public:
  Judge(Attempt& attempt, Report& report)
      : model_(attempt.model()),
        search_(attempt.search()),
        module_(model_.stepper().study().summary.module()),
        report_(report),
        finished_(!attempt.stop()) {}

  void judge() {
    report_.positions = search_.positions();
    report_.exact = model_.exact();
    report_.gaps = economyGaps(model_.stepper().slice());
    const bool faithful = report_.gaps.empty();
    for (const u32 id : reached([](const Situation& one) { return one.kind == Situation::Kind::Unknown; })) {
      const Situation& unknown = model_.situation(id);
      if (report_.gaps.size() < kMostOfAKind) report_.gaps.push_back({unknown.message, unknown.location});
      overflowed |= unknown.overflow;
    }
    const bool complete = finished_ && report_.gaps.empty();
    for (const ConditionId id : module_.conditions.ids()) {
      if (module_.conditions[id].kind != Condition::Kind::Never) judgeEnding(id, complete);
    }
    judgeFailures();
    if (finished_ && faithful && !report_.walkthroughs.empty()) judgeDeadEnds();
  }

  bool overflowed = false;
  bool timingInDoubt = false;

 private:
  template <class Test>
  std::vector<u32> reached(const Test& test) const {
    std::vector<u32> found;
    for (u32 id = 0; id < model_.stepper().situationCount(); ++id) {
      if (test(model_.situation(id)) && search_.reached(id)) found.push_back(id);
    }
    return found;
  }

  void add(Problem problem) {
    const auto same = [&](const Problem& other) {
      return other.kind == problem.kind && other.name == problem.name && other.location == problem.location;
    };
    if (std::ranges::none_of(report_.problems, same)) report_.problems.push_back(std::move(problem));
  }

  void doubtTiming(std::string what, Location location) {
    timingInDoubt = true;
    report_.gaps.push_back({std::move(what) + " depends on exact timing", location});
  }

  void judgeEnding(ConditionId id, bool complete) {
    const Condition& ending = module_.conditions[id];
    if (std::ranges::count(report_.walkthroughs, id, &Report::Walkthrough::ending) != 0) return;
    const std::vector<u32> there =
        reached([&](const Situation& one) { return std::ranges::count(one.endings, id) != 0; });
    if (there.empty()) {
      if (complete)
        add({Problem::Kind::EndingUnreachable, ending.name, fmt::format("no play reaches the ending `{}`", ending.name),
             ending.location});
    } else if (const std::optional<Replay> play = search_.playTo(there)) {
      report_.walkthroughs.push_back({id, play->commands()});
    } else {
      doubtTiming(fmt::format("whether the ending `{}` can be reached", ending.name), ending.location);
    }
  }

  void judgeFailures() {
    std::size_t errors = 0;
    for (const u32 id : reached([](const Situation& one) { return one.kind == Situation::Kind::Failed; })) {
      const Situation& failed = model_.situation(id);
      if (!failed.never && ++errors > kMostOfAKind) continue;
      const std::optional<Replay> play = search_.playTo({id});
      if (play) addFailure(*play->failure(), play->commands());
      if (!play || play->failure()->never != failed.never) {
        doubtTiming(failed.never ? "whether this `never` can hold" : "whether this can fail", failed.location);
      }
    }
  }

  void addFailure(const Failure& failure, Play play) {
    if (!failure.never) {
      const std::string name = failure.stack.empty() ? "" : failure.stack.front().routine;
      return add({Problem::Kind::RuntimeError, name, failure.message, failure.location, std::move(play)});
    }
    const std::string& name = module_.conditions[failure.never].name;
    add({Problem::Kind::NeverViolated, name, fmt::format("`never {}` can hold", name), failure.location,
         std::move(play)});
  }

  void judgeDeadEnds() {
    const std::optional<u32> unproven = search_.unproven();
    if (!unproven) return;
    const Relaxation relaxation(model_);
    const std::vector<DeadEnd> deadEnds = search_.deadEnds(kMostOfAKind);
    for (const auto& [play, sharp] : deadEnds) {
      const Move& move = model_.move(play.lastMove());
      std::string message = explainLoss(model_, relaxation, play.lastMove(), play.previous(), play.position());
      if (!sharp) message += "; for lack of time, the game may be lost a few moves sooner";
      add({Problem::Kind::DeadEnd, labelOf(module_, move), std::move(message), move.location, play.commands()});
    }
    if (deadEnds.empty()) doubtTiming("whether the player can get stuck", placeOfTiming());
  }

  /// The last timer to be met, which is the likeliest to belong to a puzzle.
  Location placeOfTiming() const {
    Location location;
    for (u32 move = 0; move < model_.moveCount(); ++move) {
      if (model_.move(move).kind == Move::Kind::Wait) location = model_.move(move).location;
    }
    for (const Rule& rule : model_.rules()) {
      if (location.file == kNone && rule.outcomes.size() > 1) location = model_.move(rule.move).location;
    }
    return location;
  }

  Model& model_;
  Search& search_;
  const Module& module_;
  Report& report_;
  bool finished_;
};

/// Tries one kind of search after another, the cheaper first, until one has the answer.
class Verifier {
 public:
  Verifier(std::shared_ptr<const Game> game, const Limits& limits)
      : study_(std::move(game), limits.maxSteps), budget_(limits.proceed, limits.maxBytes) {}

  Report verify(VerifyOptions::Method method) {
    using enum VerifyOptions::Method;
    if (method == Plain) attempt({.stepper = {.slice = {.keepsAll = true}}, .remembers = false});
    if (method == EveryPosition) everyPosition();
    if (method == Best || method == SetsFirst) reduced(method == Best);
    const Module& module = study_.summary.module();
    if (std::ranges::count(module.conditions, Condition::Kind::Never, &Condition::kind) ==
        std::ssize(module.conditions)) {
      report_.problems.push_back(
          {Problem::Kind::EndingUnreachable, "",
           "the game has no ending to reach: declare one in an .adv file, such as `ending won when room = garden`"});
    }
    std::ranges::stable_sort(report_.walkthroughs, {}, &Report::Walkthrough::ending);
    std::ranges::stable_sort(report_.problems, {},
                             [](const Problem& one) { return std::pair(one.kind, one.location); });
    return std::move(report_);
  }

 private:
  static constexpr u32 kFewPositions = 20'000, kFewSituations = 1000;
  static constexpr u32 kManyValues = 100'000, kManyPositions = 2'000'000;

  enum class Result : u8 {
    Final,     ///< Or nothing more can be tried.
    Doubtful,  ///< It has finished, but the timing leaves something open.
    Inexact,   ///< It has met timing, and can't deal with that.
    TooLarge,
    Unsuited,
  };

  static StepperOptions loose(int precision = 0) {
    return {.slice = {.timing = Timing::Loose}, .precision = precision};
  }

  void everyPosition() {
    if (attempt({.stepper = loose()}) != Result::Final) attempt({});
  }

  /// A small game gets the shortest plays, and exact timing.
  void reduced(bool triesSmall) {
    Result result = triesSmall ? attempt({.stepper = loose(), .mostPositions = kFewPositions}) : Result::TooLarge;
    if (result == Result::Final) return;
    if (result != Result::TooLarge) {
      const Result strict =
          attempt({.stepper = {.mostSituations = kFewSituations}, .mostPositions = kFewPositions}, false);
      if (exhausted_ || (strict == Result::Final && report_.gaps.empty())) return;
    }
    for (int precision = 0; precision <= 4 && result != Result::Unsuited; precision += 2) {
      result = attempt({.stepper = loose(precision), .bySets = true});
      if (result == Result::Final) return;
      if (!timed_) break;
    }
    attempt({.bySets = true});
  }

  Result attempt(AttemptOptions options, bool widens = true) {
    bool overflowed = false;
    const Result result = run(options, overflowed);
    if (result == Result::Final && overflowed && widens && !exhausted_) {
      options.stepper.mostValues = kManyValues;
      options.stepper.mostSituations = 2 * kManyValues;
      options.bySets = false;
      options.mostPositions = kManyPositions;
      run(options, overflowed);
    }
    return result;
  }

  Result run(const AttemptOptions& options, bool& overflowed) {
    Attempt attempt(study_, options, budget_);
    std::optional<Stop> stop = attempt.stop();
    if (stop && stop->cause == Stop::Cause::Unsuited) {
      if (report_.gaps.empty()) report_.gaps = {{stop->reason}};
      if (!attempt.began()) return Result::Unsuited;
      if (!attempt.model().exact()) return options.bySets ? Result::Unsuited : Result::Inexact;
      return attempt.search().positions() >= static_cast<double>(options.mostPositions) / 2 ? Result::TooLarge
                                                                                            : Result::Unsuited;
    }
    const std::vector<Report::Gap> earlier = judged_ ? report_.gaps : std::vector<Report::Gap>();
    bool doubtful = false;
    try {
      if (stop) budget_.allowOvertime();
      if (attempt.began()) {
        Judge judge(attempt, report_);
        judged_ = true;
        judge.judge();
        overflowed = judge.overflowed;
        doubtful = judge.timingInDoubt;
        timed_ = isTimed(attempt.model());
      }
    } catch (const Stop& late) {
      if (!stop) stop = late;
    }
    if (!stop) return doubtful ? Result::Doubtful : Result::Final;
    exhausted_ = true;
    if (!earlier.empty()) report_.gaps = earlier;
    report_.gaps.push_back({stop->reason});
    if (attempt.began() && earlier.empty()) nameLargestVariable(attempt.model().stepper().variables());
    return Result::Final;
  }

  static bool isTimed(const Model& model) {
    return std::ranges::any_of(model.rules(), [&](const Rule& rule) { return model.situation(rule.from).timed; });
  }

  void nameLargestVariable(const Variables& variables) {
    constexpr u32 kNotable = 50;
    u32 largest = 0;
    for (u32 variable = 0; variable < variables.size(); ++variable) {
      if (variables.valueCount(variable) > variables.valueCount(largest)) largest = variable;
    }
    if (variables.size() == 0 || variables.valueCount(largest) < kNotable) return;
    if (const Variable* declared = study_.summary[variables.cellOf(largest)].variable) {
      report_.gaps.push_back(
          {fmt::format("`{}` had taken {} values by then", declared->name, variables.valueCount(largest)),
           declared->location});
    }
  }

  Study study_;
  Budget budget_;
  Report report_;
  bool exhausted_ = false, judged_ = false, timed_ = false;
};

}  // namespace

std::string_view nameOf(Problem::Kind kind) {
  constexpr std::array<std::string_view, 4> kNames = {"dead-end", "ending-unreachable", "never-violated",
                                                      "runtime-error"};
  return kNames[static_cast<u8>(kind)];
}

Report verify(std::shared_ptr<const Game> game, const VerifyOptions& options) {
  return Verifier(std::move(game), options.limits).verify(options.method);
}

}  // namespace fabula::explore
