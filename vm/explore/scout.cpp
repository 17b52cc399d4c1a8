#include "vm/explore/scout.hpp"

#include <algorithm>
#include <unordered_set>

#include "vm/events/production.hpp"
#include "vm/events/scheduler.hpp"
#include "vm/events/stage.hpp"
#include "vm/explore/compass.hpp"
#include "vm/explore/judge.hpp"
#include "vm/explore/replay.hpp"
#include "vm/explore/shortcut.hpp"
#include "vm/explore/sightings.hpp"
#include "vm/internals/internals.hpp"

namespace fabula::explore {
namespace {

constexpr u64 kMostBytes = 256 << 20, kBytesInSet = 48;
constexpr int kMostChecks = 800;                  ///< Of the budget, which come every 2 ms of work.
constexpr u32 kLandmarkWorth = 8, kDullMove = 8;  ///< In staleness.
constexpr Micros kSecond = 1'000'000;

Options quick(Options options) {
  options.optimize = true;
  return options;
}

/// What the economy reads of the story matters too.
Slice::Seeds seedsOf(const Study& study) {
  Slice::Seeds seeds = study.seeds;
  std::vector<FunctionId> code;
  for (const ReaRule& rule : study.summary.module().reaRules) {
    for (const FunctionId root : codeOf(rule))
      std::ranges::copy(withCallees(study.summary, root), std::back_inserter(code));
  }
  for (const FunctionId function : code) {
    for (const NodeId id : instructionsOf(study.summary, function))
      std::ranges::copy(study.summary[id].loads, std::back_inserter(seeds.cells));
  }
  return seeds;
}

/// Goes on from the moment whose play has passed most landmarks, and has least long gone without showing anything new.
/// With a compass, what a play has used up for good takes the place of landmarks, and a moment is the staler the
/// further it is from the ending.
class Scout final : Host {
 public:
  Scout(const Study& study, const Budget& outer, Compass* compass = nullptr)
      : study_(study),
        compass_(compass),
        budget_(
            [&outer, checks = 0](const Progress&) mutable { return ++checks < kMostChecks && outer.hasOvertimeLeft(); },
            std::min(outer.bytesLeft(), kMostBytes)),
        slice_(study.real->program(), study.summary, study.walkBounds, Timing::Loose, seedsOf(study), {}),
        answers_(findAnswers(slice_, study.seeds)),
        machine_(study.real, *this, quick(study.options)),
        runtime_(Internals::of(machine_)) {}

  Report explore() {
    try {
      visits_.push_back({{.state = study_.saved != nullptr ? *study_.saved : machine_.state()}});
      tryOut({&visits_.front()});
      for (u32 turn = 0; !open_.empty() && !isDone(); ++turn) expand(pick(turn));
    } catch (const Stop&) {
      return std::move(report_);
    }
    return std::move(report_);
  }

 private:
  /// How the draws of a move fall.
  enum class Luck : u8 { Least, Most, Mixed, MixedAgain };
  struct Visit {
    Moment moment;
    std::set<u64> landmarks;
    u32 staleness = 0;
    Compass::Bearing bearing;
  };
  /// A move that has been tried. It is made again if it is picked, since most never are.
  struct Lead {
    const Visit* from;
    Move move;
    Luck luck = Luck::Least;
    u32 staleness = 0;
    bool followed = false;
  };

  bool isDone() const {
    const std::vector<ConditionId> missing = unwalkedEndings(runtime_.module, report_);
    return compass_ != nullptr ? std::ranges::count(missing, compass_->ending()) == 0 : missing.empty();
  }

  std::optional<i64> draw(i64 range) override {
    random_ = mixHash(random_, 1);
    const auto mixed = static_cast<i64>((random_ >> 1) % static_cast<u64>(range));
    return rolls_.emplace_back(luck_ == Luck::Least ? 0 : luck_ == Luck::Most ? range - 1 : mixed);
  }
  void working() override { budget_.spend(kMillisecondOfWork); }

  /// The furthest stage may be a trap, and some endings only need a number to grow. So the others get their turns.
  Lead& pick(u32 turn) {
    constexpr u32 kRound = 4;
    if (turn % kRound == 0 && !recordHolders_.empty()) {
      Lead& lead = *recordHolders_.front();
      recordHolders_.pop_front();
      return lead;
    }
    // By a compass, one turn goes to whatever is nearest.
    const i64 worth = compass_ != nullptr && turn % kRound == 2 ? 0 : kLandmarkWorth;
    const auto promise = [worth](const auto& stage) { return worth * stage.first - stage.second.begin()->first; };
    const auto stage = turn % kRound == 1 ? std::next(open_.begin(), static_cast<long>(turn / kRound % open_.size()))
                                          : std::ranges::max_element(open_, {}, promise);
    Lead& lead = *stage->second.extract(stage->second.begin()).mapped();
    if (stage->second.empty()) open_.erase(stage);
    return lead;
  }

  std::vector<Move> inputs() const {
    const State& state = runtime_.state;
    std::vector<Move> moves;
    if (!mayAct(machine_) || state.tasks.foreground > 0) return moves;
    for (std::size_t at = 0; at < machine_.options().size(); ++at)
      moves.push_back({.kind = Move::Kind::Option, .number = static_cast<i64>(at) + 1});
    if (moves.empty() && state.answers.size() < state.tasks.askers.size()) {
      for (const i64 answer : answers_.distinct) moves.push_back({.kind = Move::Kind::Answer, .number = answer});
    }
    if (!machine_.whyNoSentence()) {
      std::vector<ThingId> things;
      for (const ThingId id : runtime_.module.things.ids()) {
        if (isInReach(runtime_.module, state, id)) things.push_back(id);
      }
      std::ranges::copy(slice_.sentencesAmong(things), std::back_inserter(moves));
    }
    if (const Scene* scene = currentScene(runtime_)) {
      const auto index = static_cast<std::size_t>(scene - runtime_.module.production->scenes.data());
      std::ranges::copy(slice_.inputsOf(index), std::back_inserter(moves));
    }
    std::ranges::copy(slice_.buttons(), std::back_inserter(moves));
    return moves;
  }

  void expand(Lead& lead) {
    if (std::exchange(lead.followed, true)) return;
    make(lead);
    Compass::Bearing bearing{lead.from->bearing.distance, lead.from->bearing.spent};
    if (compass_ != nullptr) bearing = compass_->read(runtime_, budget_).value_or(bearing);
    if (bearing.distance == Compass::kOutOfReach) return;
    Visit& visit =
        visits_.emplace_back(Visit{momentAfter(lead), lead.from->landmarks, lead.staleness, std::move(bearing)});
    visit.landmarks.merge(newLandmarks(*lead.from, sightingsIn(slice_, runtime_)));
    memory_.take(sizeof(Visit) + bytesOf(runtime_.state) + kBytesInSet * visit.landmarks.size());
    std::vector<Move> moves = inputs();
    budget_.spend(100 * std::ssize(moves));
    if (const std::optional<Micros> next = nextInstant(runtime_); next || study_.summary.uses(Builtin::Time)) {
      for (const Micros duration : {std::max(next.value_or(0) - machine_.now(), kSecond), 8 * kSecond, 64 * kSecond})
        moves.push_back({.kind = Move::Kind::Strike, .number = duration});
    }
    for (const Move& move : moves) {
      for (const Luck luck : {Luck::Least, Luck::Most, Luck::Mixed, Luck::MixedAgain}) {
        tryOut({&visit, move, luck});
        if (rolls_.empty()) break;
      }
    }
  }

  /// False if it is refused, or the game is still busy after a wait.
  bool make(const Lead& lead) {
    const State& before = lead.from->moment.state;
    const State& state = runtime_.state;
    const Move& move = lead.move;
    machine_.restore(before);
    rolls_.clear();
    luck_ = lead.luck;
    random_ = mixHash(before.steps.total(), static_cast<u64>(luck_));
    if (move.kind == Move::Kind::Start) {
      study_.saved != nullptr ? machine_.noteChange() : machine_.start();
    } else {
      if (move.kind == Move::Kind::Option) option_ = commandFor(machine_.options(), move.number);
      if (move.isInput() && !giveInput(machine_, move)) return false;
    }
    // A play that begins with a load doesn't settle first.
    move.kind == Move::Kind::Start&& study_.saved != nullptr ? machine_.drain() : machine_.settle();
    move.isInput() ? runWithin(budget_, machine_) : wait(move.number);
    study_.checkMemory(state, budget_);
    budget_.spend(static_cast<i64>(bytesOf(state) / 8 + 10 * (state.steps.total() - before.steps.total())));
    return move.isInput() || state.tasks.foreground == 0 || state.failure;
  }

  Moment momentAfter(const Lead& lead) const {
    const Move& move = lead.move;
    return {.previous = &lead.from->moment,
            .move = move,
            .command = move.kind == Move::Kind::Option ? option_ : commandFor(runtime_.module, move),
            .waited = move.isInput() ? 0 : machine_.now() - lead.from->moment.state.now,
            .rolls = rolls_,
            .state = runtime_.state};
  }

  /// And then for what has begun meanwhile, since a play's `wait` doesn't settle.
  void wait(Micros duration) {
    constexpr int kMostWaits = 64;
    const State& state = runtime_.state;
    for (int waits = 0; waits < kMostWaits && duration != kEndOfTime && !state.failure && !state.quit; ++waits) {
      const bool hasFrames = runtime_.economy.hasWork() || !state.entities.awake.empty();
      budget_.spend(hasFrames ? std::min(duration, runtime_.options.maxSettle) / runtime_.options.frame * 10 : 10);
      machine_.advance(duration);
      runWithin(budget_, machine_);
      duration = untilForeground(state);
    }
  }

  void tryOut(Lead lead) {
    if (!make(lead)) return;
    const State& state = runtime_.state;
    const auto play = [&] { return commandsTo(runtime_.module, momentAfter(lead), study_.saved != nullptr); };
    if (const std::optional<Failure>& failure = state.failure) {
      if (std::ranges::count(report_.problems, failure->location, &Problem::location) == 0)
        report_.problems.push_back(problemOf(runtime_.module, *failure, play()));
      return;
    }
    for (const ConditionId id : runtime_.module.conditions.ids()) {
      if (state.stage.reached[id] != 0 &&
          std::ranges::count(report_.walkthroughs, id, &Report::Walkthrough::ending) == 0)
        report_.walkthroughs.push_back({id, play()});
    }
    if (!state.stage.over && !state.quit) keepIfNew(std::move(lead));
  }

  static std::set<u64> newLandmarks(const Visit& from, const std::vector<Sighting>& sightings) {
    std::set<u64> passed;
    for (const Sighting& one : sightings) {
      if (one.kind == Sighting::Kind::Flag && !from.landmarks.contains(one.fact())) passed.insert(one.fact());
    }
    return passed;
  }

  bool isOnward(const Lead& lead) const {
    const Move& move = lead.move;
    if (!move.isInput()) return lead.from->bearing.waits;
    return std::ranges::any_of(lead.from->bearing.onward, [&](const Move& one) {
      const auto words = [](const Move& any) {
        return std::tie(any.kind, any.verb, any.first, any.second, any.number, any.text);
      };
      return words(one) == words(move);
    });
  }

  /// What is new at its stage makes it fresh. Less do another number and an old sight in another place, and least what
  /// is new only as a whole.
  void keepIfNew(Lead lead) {
    const std::vector<Sighting> sightings = sightingsIn(slice_, runtime_);
    budget_.spend(10 * std::ssize(sightings));
    u64 whole = placeIn(runtime_.state);
    for (const Sighting& one : sightings) whole = mixHash(whole, one.fact());
    const std::size_t known = seen_.size();
    if (!seen_.insert(whole).second) return;
    const Compass::Bearing& bearing = lead.from->bearing;
    const std::size_t stage =
        compass_ != nullptr ? bearing.spent : lead.from->landmarks.size() + newLandmarks(*lead.from, sightings).size();
    const u32 distance = bearing.distance + (compass_ == nullptr || isOnward(lead) ? 0 : 1);
    const u64 level = distance == 0 ? stage : mixHash(stage, distance);
    const u64 place = mixHash(level, placeIn(runtime_.state));
    bool fresh = seen_.insert(place).second, record = false;
    for (const Sighting& one : sightings) {
      if (one.kind == Sighting::Kind::Detail || !seen_.insert(mixHash(place, one.fact())).second) continue;
      if (one.kind != Sighting::Kind::Number) {
        fresh |= seen_.insert(mixHash(level, one.fact())).second;
        continue;
      }
      auto& [least, most] = extremes_.try_emplace(one.subject, one.number, one.number).first->second;
      record |= one.number < least || one.number > most;
      std::tie(least, most) = std::pair(std::min(least, one.number), std::max(most, one.number));
    }
    lead.staleness = fresh ? 0 : lead.from->staleness + (seen_.size() > known + 1 ? 1 : kDullMove);
    memory_.take(sizeof(Lead) + kBytesInSet * (1 + seen_.size() - known));
    Lead& kept = leads_.emplace_back(std::move(lead));
    open_[static_cast<i64>(stage)].emplace(kept.staleness + distance, &kept);
    if (record) recordHolders_.push_back(&kept);
  }

  const Study& study_;
  Compass* compass_;
  Budget budget_;
  Account memory_{budget_};
  Slice slice_;
  Answers answers_;
  Machine machine_;
  Runtime& runtime_;
  Report report_;
  Luck luck_ = Luck::Least;
  u64 random_ = 0;
  std::vector<i64> rolls_;
  std::string option_;  ///< The command for the one that was chosen last.
  std::deque<Visit> visits_;
  std::deque<Lead> leads_;
  std::map<i64, std::multimap<u32, Lead*>> open_;  ///< By stage, and then by staleness.
  std::deque<Lead*> recordHolders_;
  std::unordered_set<u64> seen_;
  std::map<u64, std::pair<double, double>> extremes_;
};

}  // namespace

Report scout(const Study& study, const Budget& outer) { return Scout(study, outer).explore(); }

std::optional<Play> scoutFor(ConditionId ending, Model& model) {
  // With more, the readings would take all of the time.
  constexpr std::size_t kMostRules = 100'000;
  if (model.rules().size() > kMostRules) return std::nullopt;
  Compass compass(model, ending);
  Report report = Scout(model.stepper().study(), model.stepper().budget(), &compass).explore();
  for (Report::Walkthrough& one : report.walkthroughs) {
    if (one.ending == ending) return std::move(one.play);
  }
  return std::nullopt;
}

}  // namespace fabula::explore
