#include "vm/explore/stepper.hpp"

#include <algorithm>
#include <set>

#include "vm/events/scheduler.hpp"
#include "vm/events/waits.hpp"
#include "vm/internals/internals.hpp"

namespace fabula::explore {
namespace {

constexpr u32 kMostRolls = 300'000, kMostSteps = 50'000;

std::shared_ptr<const Game> withoutEconomy(const std::shared_ptr<const Game>& game) {
  if (game->module().reaTypes.empty() && game->module().reaRules.empty()) return game;
  Module module = game->module();
  module.reaRules.clear();
  module.reaActions.clear();
  module.reaWorld.clear();
  for (ReaType& type : module.reaTypes) type.actions.clear();
  return std::make_shared<const Game>(std::move(module));
}

const Runtime& started(Machine& machine) {
  machine.start();
  return Internals::of(machine);
}

u64 bytesOf(const State& state) {
  constexpr u64 kContainers = 2048;
  return kContainers + state.heap.arena().extentBytes() + state.globals.size() * sizeof(Slot) +
         state.tasks.rows.size() * (sizeof(Task) + 64) + state.tasks.runs.size() * sizeof(TaskId) +
         state.stage.things.size() * sizeof(ThingState) + state.entities.rows.size() * sizeof(Entity) +
         state.work.stack.size() * sizeof(Slot);
}

/// Whether it is a wait in the background that may have taken no time.
bool mayBeInstant(const Summary& summary, const Task& task) {
  const std::optional<ValueFlow::Range>& duration = summary[summary.flow().at(task.function, task.pc - 1)].duration;
  return task.background && (task.wait == Wait::Walk || (duration && duration->least < 1));
}

}  // namespace

Study::Study(std::shared_ptr<const Game> game, u64 maxSteps)
    : options{.maxSteps = maxSteps, .trace = Options::Trace::Nothing, .optimize = false},
      real(std::move(game)),
      searched(withoutEconomy(real)),
      summary(real->module()),
      walkBounds(real->program(), summary) {}

/// The ways through one move, with one fall of its draws.
struct Stepper::Branching {
  bool waits = false;
  u32 steps = 0;
  std::vector<Outcome> outcomes;
  std::deque<Moment> moments;
  std::unordered_map<std::string, Micros> seen;  ///< With the longest that it took to get there.
};

Stepper::Stepper(const Study& study, const StepperOptions& options, Budget& budget)
    : study_(study),
      options_(options),
      budget_(budget),
      memory_(budget),
      slice_(study.real->program(), study.summary, study.walkBounds, options.slice),
      invisible_(slice_, study.walkBounds),
      answers_(findAnswers(slice_)),
      machine_(study.searched, nobody_, study.options),
      variables_(slice_, started(machine_), options.mostValues),
      encoder_(slice_, invisible_, variables_, options.mostValues),
      tracer_(slice_, invisible_, study.walkBounds, variables_, budget) {
  if (isLoose()) refuseIfUnsuited();
  Internals::of(machine_).host = &tracer_;
  situations_.push_back({.situation = {.room = machine_.module().startRoom},
                         .state = initialState(study.searched->program(), study.options)});
}

void Stepper::refuseIfUnsuited() const {
  const Summary& summary = study_.summary;
  if (!slice_.hasPureConditions()) unsuited("testing a condition changes the game");
  if (slice_.tracks(summary.cell(CellKind::ThingPositions))) unsuited("where a thing stands matters");
  if (summary.uses(Builtin::WalkTo) &&
      (slice_.tracks(summary.fieldAt({}, kPositionSlot)) || !summary[summary.fieldAt({}, kSpeedSlot)].stores.empty())) {
    unsuited("how far an entity has walked matters");
  }
  for (const Script& script : summary.module().scripts) {
    for (const Trigger& trigger : script.triggers) {
      if (trigger.repeats && trigger.period <= 0) unsuited("a timer has no period");
    }
  }
}

Stepper::Result Stepper::play(const Position& position, const Move& move) {
  tracer_.beginMove(position, situation(position.situation).room, move.kind == Move::Kind::Start);
  Result result;
  if (move.kind == Move::Kind::OtherAnswer) {
    const char* message =
        "the player's answer is used here in a way that can tell any two numbers apart: compare it with constants";
    result.rolls = {{{stopAt({.kind = Situation::Kind::Unknown, .message = message, .location = move.location})}}};
  } else if (isPossible(position, move)) {
    std::set<std::vector<Outcome>> distinct;
    Odometer rolls;
    u32 tried = 0;
    do {
      std::vector<Outcome> outcomes = outcomesOf(position, move, rolls);
      if (distinct.insert(outcomes).second) result.rolls.push_back(std::move(outcomes));
      if (++tried < kMostRolls) continue;
      const char* message = "the random draws of this move can fall in too many ways";
      result.rolls.push_back(
          {{stopAt({.kind = Situation::Kind::Unknown, .message = message, .location = move.location})}});
    } while (tried < kMostRolls && !tracer_.drewTooOften() && rolls.advance());
  }
  result.reads = tracer_.takeReads();
  return result;
}

std::vector<Outcome> Stepper::outcomesOf(const Position& position, const Move& move, Odometer& rolls) {
  ++budget_.progress.movesRun;
  Branching branching{.waits = move.kind == Move::Kind::Wait};
  const auto inEveryWay = [&](const auto& runStep) {
    Odometer choices;
    do {
      if (++branching.steps > kMostSteps) unsuited("one move can go in too many ways");
      budget_.spend(500);
      try {
        Trail trail;
        if (runStep(trail, choices)) finishStep(trail, branching);
      } catch (const Undecided& doubt) {
        branching.outcomes.push_back({stopAt({.kind = Situation::Kind::Unknown,
                                              .message = doubt.message,
                                              .location = doubt.location,
                                              .overflow = doubt.overflow})});
      }
    } while (choices.advance());
  };
  inEveryWay([&](Trail& trail, Odometer& choices) {
    tracer_.beginStep(trail, choices, &rolls, false);
    return begin(position, move, trail);
  });
  for (; !branching.moments.empty(); branching.moments.pop_front()) {
    const Moment& moment = branching.moments.front();
    for (const Clocks::Event event : moment.trail.clocks.nextEvents(moment.shape)) {
      if (event == Clocks::kRest) continue;
      const TaskId task = event != Clocks::kFrame ? moment.shape.pending[event].timer.task : TaskId();
      const bool instant = task && mayBeInstant(study_.summary, moment.state.tasks.rows[task]);
      inEveryWay([&](Trail& trail, Odometer& choices) {
        trail = moment.trail;
        tracer_.beginStep(trail, choices, trail.clocks.isOwn(event) ? &rolls : nullptr, instant);
        strike(moment, event, trail);
        return true;
      });
    }
  }
  return std::move(branching.outcomes);
}

/// Puts the machine in the position, and runs the move up to its first wait or, under strict timing, to its end.
bool Stepper::begin(const Position& position, const Move& move, Trail& trail) {
  Runtime& runtime = Internals::of(machine_);
  const Known& known = situations_[position.situation];
  machine_.restore(*known.state);
  for (u32 variable = 0; variable < variables_.size(); ++variable)
    variables_.store(runtime, {variable, position.values[variable]});
  trail.clocks = known.clocks;
  if (!giveInput(machine_, move)) return false;
  if (!isLoose()) {
    if (move.kind == Move::Kind::Wait) {
      machine_.advance(untilNextInstant(runtime));
      run(runtime, tracer_);
    }
    machine_.settle();
  } else {
    const ThingId player = machine_.module().player;
    if (move.kind == Move::Kind::Start && player) trail.clocks.player = machine_.module().things[player].position;
    if (trail.clocks.player) runtime.state.stage.things[player].position = *trail.clocks.player;
    if (move.kind == Move::Kind::Wait)
      trail.clocks.await(static_cast<Clocks::Event>(move.number), runtime.options.frame);
    if (move.kind == Move::Kind::Elapse) trail.clocks.letTimePass();
    machine_.drain();
  }
  run(runtime, tracer_);
  return true;
}

void Stepper::strike(const Moment& moment, Clocks::Event event, Trail& trail) {
  Runtime& runtime = Internals::of(machine_);
  machine_.restore(moment.state);
  runtime.beginInstant();
  trail.clocks.strike(event);
  if (trail.clocks.elapsed() > runtime.options.maxSettle - kLongestStutter)
    unsuited("a move may take too long to settle");
  if (event == Clocks::kFrame) {
    beginFrame(runtime);
  } else {
    const Timer& timer = moment.shape.pending[event].timer;
    const ThingId player = machine_.module().player;
    const bool arrives = timer.task && player && runtime.state.stage.things[player].walk == timer.task;
    fireTimer(runtime, timer);
    if (arrives) trail.clocks.player = std::exchange(trail.clocks.destination, std::nullopt);
    if (arrives && trail.clocks.player) runtime.state.stage.things[player].position = *trail.clocks.player;
  }
  run(runtime, tracer_);
}

void Stepper::finishStep(Trail& trail, Branching& branching) {
  const Runtime& runtime = Internals::of(machine_);
  if (const std::optional<Failure>& failure = machine_.failure()) {
    const Situation failed{.kind = Situation::Kind::Failed, .never = failure->never, .location = failure->location};
    branching.outcomes.push_back({stopAt(failed), {}, trail.draws});
    return;
  }
  tracer_.endStep(runtime);
  Shape shape = encoder_.encode(runtime, true);
  if (!isLoose() || runtime.state.quit) return branching.outcomes.push_back(rest(std::move(shape), std::move(trail)));

  trail.clocks.update(runtime, shape, [&](const Pending& pending) { return tracer_.durationOf(runtime, pending); });
  const std::vector<Clocks::Event> events = trail.clocks.nextEvents(shape);
  const bool rests = events.front() == Clocks::kRest;
  if (rests || branching.waits) checkStutters(shape);

  ByteWriter key;
  key.raw(shape.bytes);
  trail.clocks.write(key);
  key.write(trail.rolls);
  for (const Fact& fact : trail.writes) key.write(fact.variable, fact.value);
  const auto [known, fresh] = branching.seen.try_emplace(key.take(), trail.clocks.elapsed());
  if (!fresh && known->second >= trail.clocks.elapsed()) return;
  known->second = trail.clocks.elapsed();
  if (rests) branching.outcomes.push_back(rest(shape, trail));
  if (!rests || events.size() > 1) branching.moments.push_back({runtime.state, std::move(shape), std::move(trail)});
}

void Stepper::checkStutters(const Shape& shape) {
  for (const Pending& pending : shape.pending) {
    if (!pending.timer.task) continue;
    const Task& task = machine_.state().tasks.rows[pending.timer.task];
    if (task.wait == Wait::Walk && slice_.isMovedByStutter(task.thing)) throw StuttersMatter();
  }
}

Outcome Stepper::rest(Shape shape, Trail trail) {
  const State& state = machine_.state();
  Situation situation{.kind = state.quit ? Situation::Kind::Quit : Situation::Kind::Open, .room = state.stage.room};
  for (const ConditionId id : machine_.module().conditions.ids()) {
    if (state.stage.reached[id] != 0) situation.endings.push_back(id);
  }
  if (!situation.endings.empty()) situation.kind = Situation::Kind::Ended;
  const bool open = situation.kind == Situation::Kind::Open;
  situation.timed = open && (!shape.pending.empty() || shape.turn || (!isLoose() && !state.entities.walks.empty()));

  if (open) trail.clocks.rest(options_.precision);
  if (!open) trail.clocks = {};
  ByteWriter key;
  key.write(true);
  key.raw(shape.bytes);
  trail.clocks.write(key);
  const auto [known, fresh] = numbers_.try_emplace(key.take(), situationCount());
  if (fresh) {
    situations_.push_back(
        {situation, std::move(shape), std::move(trail.clocks), open ? std::optional(state) : std::nullopt});
    memory_.take(sizeof(Known) + 2 * known->first.size() + (open ? bytesOf(state) : 0));
    if (situationCount() > options_.mostSituations) unsuited("the timers can stand in too many ways");
  }
  return {known->second, std::move(trail.writes), std::move(trail.draws)};
}

u32 Stepper::stopAt(Situation situation) {
  ByteWriter key;
  key.write(false, situation.kind, situation.location, situation.never, std::string_view(situation.message));
  const auto [known, fresh] = numbers_.try_emplace(key.take(), situationCount());
  if (fresh) situations_.push_back({std::move(situation)});
  return known->second;
}

bool Stepper::describes(const Position& position, const Runtime& runtime, const Shape& shape) const {
  const Known& known = situations_[position.situation];
  if (runtime.state.failure) return known.situation.kind == Situation::Kind::Failed;
  if (!known.situation.isPosition() || known.shape.bytes != shape.bytes || !known.clocks.admit(runtime, shape))
    return false;
  for (u32 variable = 0; variable < variables_.size(); ++variable) {
    if (variables_.find(runtime, variable) != position.values[variable]) return false;
  }
  return true;
}

}  // namespace fabula::explore
