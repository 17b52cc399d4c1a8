#include "vm/explore/stepper.hpp"

#include <algorithm>
#include <set>

#include "vm/events/scheduler.hpp"
#include "vm/events/waits.hpp"
#include "vm/events/walks.hpp"
#include "vm/explore/buttons.hpp"
#include "vm/explore/loose_timing.hpp"
#include "vm/internals/internals.hpp"

namespace fabula::explore {
namespace {

constexpr u32 kMostRolls = 300'000, kMostRuns = 50'000;

/// Without its economy. Where time stands still, the way that a walk takes is of no account either.
std::shared_ptr<const Game> simplified(const std::shared_ptr<const Game>& game, Timing timing) {
  const auto hasFloor = [](const Room& room) { return !room.walkable.empty() || !room.holes.empty(); };
  const bool flattens = timing == Timing::Loose && std::ranges::any_of(game->module().rooms, hasFloor);
  if (game->module().reaTypes.empty() && game->module().reaRules.empty() && !flattens) return game;
  Module module = game->module();
  module.reaRules.clear();
  module.reaActions.clear();
  module.reaWorld.clear();
  for (ReaType& type : module.reaTypes) type.actions.clear();
  for (Room& room : module.rooms) {
    if (flattens) room.walkable = room.holes = {};
  }
  return std::make_shared<const Game>(std::move(module));
}

const Runtime& started(Machine& machine) {
  machine.start();
  return Internals::of(machine);
}

/// Nothing follows such a walk, and it holds nothing back: all that is left of it is where the player may be.
void dropFloorWalk(Runtime& runtime) {
  if (const TaskId walk = walkOfPlayer(runtime); walk && runtime.state.tasks.rows[walk].isFloorWalk())
    freeTask(runtime, walk);
}

}  // namespace

u64 bytesOf(const State& state) {
  constexpr u64 kContainers = 2048;
  return kContainers + state.heap.arena().extentBytes() + state.globals.size() * sizeof(Slot) +
         state.tasks.rows.size() * (sizeof(Task) + 64) + state.tasks.runs.size() * sizeof(TaskId) +
         state.stage.things.size() * sizeof(ThingState) + state.entities.rows.size() * sizeof(Entity) +
         state.work.stack.size() * sizeof(Slot);
}

Stepper::Stepper(const Study& study, const StepperOptions& options, Refinements& refinements, Budget& budget)
    : study_(study),
      options_(options),
      refinements_(refinements),
      budget_(budget),
      memory_(budget),
      slice_(study.real->program(), study.summary, study.walkBounds, options.timing, study.seeds, refinements,
             options.ignored),
      sequels_(slice_, study.walkBounds, study.seeds),
      patrols_(slice_, study.walkBounds),
      invisible_(slice_, study.walkBounds),
      lanes_(slice_, invisible_, options.lanes),
      counters_(slice_, options.counterRoom, refinements),
      answers_(findAnswers(slice_, study.seeds)),
      rolls_(slice_, study.seeds),
      machine_(simplified(study.real, options.timing), nobody_, study.options),
      runtime_(Internals::of(machine_)),
      keys_(slice_, refinements, started(machine_), study.saved),
      variables_(slice_, lanes_, counters_, keys_,
                 options.forgets ? findScratch(slice_, refinements) : std::vector<Scratch>(), runtime_,
                 options.mostValues, options.spots),
      menus_(slice_, variables_, refinements, options.factored),
      encoder_(slice_, sequels_, invisible_, lanes_, variables_, options.mostValues,
               options.lanes == Lanes::Scope::ScriptsAndEntities),
      tracer_({slice_, invisible_, study.walkBounds, lanes_, counters_, rolls_, keys_, variables_, menus_, refinements,
               budget},
              options.factored) {
  if (isLoose()) requireLooseTiming(slice_);
  runtime_.host = &tracer_;
  number(ClockChange());
  auto first = std::make_unique<State>(
      study.saved != nullptr ? *study.saved : Machine(machine_.game(), nobody_, study.options).state());
  first->heap.arena().setLimit(study.options.maxMemory);
  controls_.push_back({.control = {.kind = Control::Kind::Cut, .room = machine_.module().startRoom},
                       .state = std::move(first),
                       .values = std::vector<u32>(variables_.size())});
}

Stepper::Result Stepper::play(u32 control, std::span<const u32> values, const Move& move) {
  const auto unknown = [&](std::string message, Location location, bool overflow = false, u32 forgotten = kNone) {
    return Outcome{stopAt({.kind = Control::Kind::Unknown,
                           .message = std::move(message),
                           .location = location,
                           .overflow = overflow,
                           .forgotten = forgotten})};
  };
  if (move.kind == Move::Kind::Rest || move.kind == Move::Kind::Elapse) return {.rolls = {{{control}}}};
  if (move.kind == Move::Kind::Unlisted) return {.rolls = {{unknown(move.text, move.location)}}};
  tracer_.beginMove(values, move.kind == Move::Kind::Start);
  std::set<std::vector<Outcome>> distinct;
  Odometer rolls;
  try {
    if (!isPossible(controls_[control], values, move)) return {tracer_.takeReads(), {}, std::exchange(needed_, {})};
  } catch (const Undecided& doubt) {
    return {tracer_.takeReads(), {{unknown(doubt.message, doubt.location, doubt.overflow, doubt.forgotten)}}};
  }
  for (u32 tried = 1;; ++tried) {
    std::set<Outcome> outcomes;
    Odometer choices;
    u32 runs = 0;
    do {
      if (++runs > kMostRuns) unsuited("one move can go in too many ways");
      ++budget_.progress.movesRun;
      budget_.spend(1000);
      try {
        tracer_.beginRun(controls_[control].carry, rolls, choices);
        if (std::optional<Outcome> outcome = step(control, values, move)) outcomes.insert(std::move(*outcome));
      } catch (const Undecided& doubt) {
        outcomes.insert(unknown(doubt.message, doubt.location, doubt.overflow, doubt.forgotten));
      }
    } while (choices.advance());
    if (!outcomes.empty()) distinct.emplace(outcomes.begin(), outcomes.end());
    if (tried == kMostRolls)
      distinct.insert({unknown("the random draws of this move can fall in too many ways", move.location)});
    if (tried == kMostRolls || tracer_.drewTooOften() || !rolls.advance()) break;
  }
  return {tracer_.takeReads(), {distinct.begin(), distinct.end()}};
}

/// Puts the machine at the control, with these values. False if a lane differs from the control's own state.
bool Stepper::load(const Known& known, std::span<const u32> values) {
  machine_.restore(*known.state);
  bool same = true;
  for (u32 variable = 0; variable < variables_.size() && &known != &controls_.front(); ++variable) {
    if (values[variable] == known.values[variable] && !variables_.isVague(variable)) continue;
    variables_.store(runtime_, {variable, values[variable]});
    same &= !variables_.isLane(variable);
  }
  return same;
}

std::optional<Outcome> Stepper::step(u32 control, std::span<const u32> values, const Move& move) {
  const Known& known = controls_[control];
  std::vector<Pending> pending = load(known, values) ? known.pending : encoder_.encode(runtime_, false).pending;
  Tracer::Trail& trail = tracer_.trail();
  if (move.kind != Move::Kind::Continue) runtime_.beginInstant();
  machine_.drain();
  const TaskId walk = walkOfPlayer(runtime_);
  const ScriptId walking = walk ? runtime_.state.tasks.rows[walk].script : ScriptId();
  // Where a guess refuses the move, the player can't count on it.
  if (!give(move, pending)) return trail.guessed ? std::optional(Outcome{control}) : std::nullopt;
  run(runtime_, tracer_);
  if (move.kind == Move::Kind::Sentence && move.part != Move::Part::Start && hasStuttered(*known.state, walking))
    return std::nullopt;
  if (isLoose() || move.kind == Move::Kind::Floor) dropFloorWalk(runtime_);
  if (!isLoose()) noteSkippedMoments(known, move, pending);
  if (!isLoose() && !runWhileBusy()) return Outcome{unsettled()};
  study_.checkMemory(runtime_.state, budget_);
  if (const std::optional<Failure>& failure = machine_.failure())
    return Outcome{stopAt({.kind = Control::Kind::Failed, .never = failure->never, .location = failure->location})};
  if (!trail.cut) testWhatMayNeverBeChosen();

  Shape shape = encoder_.encode(runtime_, true);
  noteLaneClocks(shape);
  // An interrupted run may have come to rest in its lane without running.
  for (u32 lane = 0; lane < lanes_.size(); ++lane) {
    if (variables_.find(runtime_, shape.lanes, lane) != values[lane]) tracer_.touch(lane);
  }
  Outcome outcome;
  std::vector<u32> next(values.begin(), values.end());
  forgetWhatIsSpent();
  std::ranges::sort(trail.writes);
  for (const u32 variable : trail.writes) {
    next[variable] = trail.spent.contains(variable) ? variables_.forgotten()[variable]
                                                    : variables_.number(runtime_, shape.lanes, variable);
    outcome.writes.push_back({variable, next[variable]});
  }
  ClockChange change = changeOf(move, pending, shape);
  const bool changed = !std::ranges::equal(next, values);
  outcome.control = number(std::move(shape), std::move(next));
  // To track a turn that changes nothing would only let the clocks drift apart frame by frame.
  if (outcome.control == control && !changed && move.kind == Move::Kind::Strike)
    std::erase_if(change.started,
                  [](const ClockChange::Start& one) { return one.kind >= ClockChange::Start::Kind::Turn; });
  outcome.change = isLoose() ? number(std::move(change)) : 0;
  return outcome;
}

/// Whether a sentence has turned out to be a stutter, as a refusal mostly is. It may have dropped the run that was
/// `walking`, as a click on the floor does.
bool Stepper::hasStuttered(const State& before, ScriptId walking) const {
  const Tracer::Trail& trail = tracer_.trail();
  if (trail.mattered || trail.guessed || trail.cut || !trail.writes.empty() || trail.scripts.empty() ||
      !slice_.hasPureConditions() || runtime_.state.failure)
    return false;
  // A run that it drops may be a lane's, or leave one behind.
  if (walking && lanes_.of(walking) != kNone) return false;
  return std::ranges::all_of(trail.scripts, [&](ScriptId script) {
    return (script == walking || !before.tasks.runs[script]) && sequels_.isStutter(runtime_.state, script);
  });
}

void Stepper::noteLaneClocks(const Shape& shape) {
  for (const Pending& one : shape.pending) {
    if (one.lane != kNone && std::ranges::count(laneClocks_, one.clock) == 0) laneClocks_.push_back(one.clock);
  }
}

void Stepper::forgetWhatIsSpent() {
  Tracer::Trail& trail = tracer_.trail();
  const State& state = runtime_.state;
  for (const ScriptId script : trail.scripts) {
    if (!state.tasks.runs[script])
      trail.spent.insert(variables_.spentBy(script).begin(), variables_.spentBy(script).end());
  }
  for (const u32 variable : trail.writes) {
    if (variables_.isLane(variable)) continue;
    const Summary::Cell& cell = study_.summary[variables_.cellOf(variable)];
    if (cell.kind != CellKind::Held && cell.kind != CellKind::Hidden) continue;
    const auto variableOf = [&](CellKind kind) { return variables_.ofCell(study_.summary.cell(kind, cell.index)); };
    const u32 place = variableOf(CellKind::Whereabouts);
    const ThingState& thing = state.stage.things[ThingId(cell.index)];
    if (place == kNone || variables_.forgotten()[place] == kNone ||
        !(cell.kind == CellKind::Held ? thing.holder.has_value() : thing.hidden))
      continue;
    // One that was handed over, and so never hidden, is back in its place when it is given away.
    tracer_.read(variableOf(CellKind::Held));
    tracer_.read(variableOf(CellKind::Hidden));
    if (thing.holder && (thing.hidden || variableOf(CellKind::Hidden) == kNone)) trail.spent.insert(place);
  }
  for (const u32 variable : trail.spent) tracer_.write(variable);
}

bool Stepper::give(const Move& move, std::vector<Pending>& pending) {
  Tracer::Trail& trail = tracer_.trail();
  const ThingId player = runtime_.state.stage.player;
  if (move.isInput()) trail.carry.settling = 0;
  switch (move.kind) {
    case Move::Kind::Continue: return true;
    case Move::Kind::Strike: return strike(static_cast<ClockId>(move.number), pending);
    case Move::Kind::Option: return choose(move.number);
    case Move::Kind::Aside: {
      const u32 loop = asideOf(runtime_.state.tasks.choices.back())->loop;
      runtime_.state.tasks.rows[runtime_.state.tasks.choices.back()].options.push_back({{}, loop});
      return choose(loop);
    }
    case Move::Kind::Floor: return !machine_.walk(positionOf(runtime_.state, player));
    case Move::Kind::Start:
      if (const Point at = player ? positionOf(runtime_.state, player) : Point(); study_.walkBounds.covers(at))
        trail.placed = player && walkOfPlayer(runtime_) ? study_.walkBounds.furthestStand() : Stand::at(at);
      study_.saved != nullptr ? checkCounters() : machine_.start();
      machine_.noteChange();
      return true;
    default:
      if (move.kind == Move::Kind::Sentence) tracer_.touch(lanes_.hearing(move));
      if (move.kind == Move::Kind::Button) tracer_.touch(lanes_.hearing(buttonOf(runtime_.module, move)));
      return giveInput(machine_, move);
  }
}

bool Stepper::choose(i64 option) {
  const TaskId task = runtime_.state.tasks.choices.back();
  const std::size_t at = menus_.placeOf(runtime_, option);
  if (machine_.options()[at].text == Menus::kUntested && !tracer_.test(runtime_, task, at)) return false;
  return !machine_.answer(Value::ofInt(static_cast<i64>(at) + 1));
}

bool Stepper::strike(ClockId clock, std::vector<Pending>& pending) {
  State& state = runtime_.state;
  if (!isLoose()) {
    const Micros time = nextInstant(runtime_).value_or(state.now) - state.now;
    tracer_.trail().carry.settling += state.tasks.foreground > 0 ? time : 0;
    machine_.advance(time);
    return true;
  }
  tracer_.touch(encoder_.clocks()[clock].lane);
  const auto found = std::ranges::find(pending, clock, &Pending::clock);
  if (found == pending.end()) return false;
  const Pending struck = *found;
  pending.erase(found);
  if (!struck.turn) {
    if (const Task* task = struck.timer.task ? &state.tasks.rows[struck.timer.task] : nullptr) {
      const std::optional<ValueFlow::Range>& range =
          study_.summary[study_.summary.flow().at(task->function, task->pc - 1)].duration;
      tracer_.trail().carry.instant =
          task->background && (task->wait == Wait::Walk || (range ? range->least < 1 : task->due == state.now));
    }
    fireTimer(runtime_, struck.timer);
  } else if (struck.rank == kNone) {
    beginFrame(runtime_);
  } else {
    state.entities.turn = struck.rank;
    state.entities.turnEnd = struck.rank + 1;
    state.work.agenda.push_back({Job::Kind::Turns});
  }
  return true;
}

/// False if it takes too long.
bool Stepper::runWhileBusy() {
  const State& state = runtime_.state;
  Micros& settling = tracer_.trail().carry.settling;
  while (!state.failure && !state.quit && state.tasks.foreground > 0 && !mayAct(machine_) &&
         settling <= runtime_.options.maxSettle) {
    std::vector<Pending> none;
    budget_.spend(50);
    strike(0, none);
    run(runtime_, tracer_);
  }
  if (settling > runtime_.options.maxSettle) return state.failure.has_value();
  if (state.tasks.foreground == 0) settling = 0;
  return true;
}

/// A guard that fails does so when its choice opens.
void Stepper::testWhatMayNeverBeChosen() {
  const State& state = runtime_.state;
  const bool answerable = mayAct(machine_) && !state.quit;
  tracer_.testOpen(runtime_, [&](TaskId task, const Menus::Entry& entry) {
    return entry.mayFail && (!answerable || task != state.tasks.choices.back());
  });
}

u32 Stepper::number(Shape shape, std::vector<u32> values) {
  const State& state = runtime_.state;
  const bool cut = tracer_.trail().cut;
  const Carry carry = cut ? tracer_.trail().carry : Carry{.settling = tracer_.trail().carry.settling};
  ByteWriter key;
  key.write(true, std::string_view(shape.bytes), std::string_view(shape.options), carry.laps, carry.settling,
            carry.instant, carry.loaded, std::vector(carry.watches.begin(), carry.watches.end()),
            std::vector(carry.touched.begin(), carry.touched.end()));
  const auto [found, fresh] = numbers_.try_emplace(key.take(), controlCount());
  if (!fresh) return found->second;

  using enum Control::Kind;
  Control control{.kind = state.quit         ? Quit
                          : cut              ? Cut
                          : state.stage.over ? Over
                                             : Open,
                  .room = state.stage.room,
                  .player = state.stage.player};
  for (const ConditionId id : runtime_.module.conditions.ids()) {
    if (state.stage.reached[id] != 0 && !slice_.leavesOut(id)) control.endings.push_back(id);
  }
  for (const Pending& pending : shape.pending) {
    if (pending.lane == kNone) (pending.foreground ? control.foreground : control.background).push_back(pending.clock);
  }
  control.won = std::ranges::any_of(control.endings, [&](ConditionId id) { return study_.wins(id); });
  control.lost = state.stage.over && !control.won;
  control.settled = state.quit || control.foreground.empty();
  control.choosing = !state.tasks.choices.empty();
  control.mayAct = control.kind == Open && mayAct(machine_);
  if (!cut) byShape_.emplace(std::move(shape.bytes), found->second);
  controls_.push_back(
      {std::move(control), std::make_unique<State>(state), std::move(values), std::move(shape.pending), carry});
  memory_.take(sizeof(Known) + 3 * found->first.size() + bytesOf(state) + variables_.size() * sizeof(u32));
  if (controlCount() > options_.mostControls) throw Stop{Stop::Cause::TooLarge, "the code can wait in too many ways"};
  return found->second;
}

u32 Stepper::number(ClockChange change) {
  const auto [found, fresh] = changeNumbers_.try_emplace(std::move(change), static_cast<u32>(changes_.size()));
  if (fresh) changes_.push_back(&found->first);
  return found->second;
}

u32 Stepper::stopAt(Control control) {
  ByteWriter key;
  key.write(false, control.kind, control.location, control.never, control.forgotten, std::string_view(control.message));
  const auto [found, fresh] = numbers_.try_emplace(key.take(), controlCount());
  control.won |= control.kind == Control::Kind::Unknown;
  if (fresh) controls_.push_back({std::move(control)});
  return found->second;
}

void Stepper::confirm(u32 control) {
  const u32 variable = controls_[control].control.forgotten;
  if (variable == kNone) return;
  refinements_.remembered.insert(variables_.cellOf(variable));
  throw Restart();
}

/// Loose timing only knows that it may take too long, so no dead end may rest on it.
u32 Stepper::unsettled() { return stopAt({.kind = Control::Kind::Failed, .message = "settling", .won = isLoose()}); }

Machine& Stepper::machineAt(u32 control, std::span<const u32> values) {
  load(controls_[control], values);
  return machine_;
}

std::vector<u32> Stepper::valuesInMachine() {
  const Shape shape = encoder_.encode(runtime_, true);
  noteLaneClocks(shape);
  std::vector<u32> values;
  checkCounters();
  for (u32 variable = 0; variable < variables_.size(); ++variable)
    values.push_back(variables_.number(runtime_, shape.lanes, variable));
  return values;
}

/// A save may give one a value that the game's own steps can't.
void Stepper::checkCounters() const {
  for (u32 variable = 0; variable < variables_.size(); ++variable) {
    if (variables_.counterOf(variable) != nullptr)
      counters_.checkValue(variables_.cellOf(variable), variables_.numberIn(runtime_, variable));
  }
}

u32 Stepper::adoptMachine(std::vector<u32> values) {
  machine_.noteChange();
  memory_.take(sizeof(Known) + bytesOf(runtime_.state) + values.size() * sizeof(u32));
  controls_.push_back({.control = {.kind = Control::Kind::Cut, .room = runtime_.state.stage.room},
                       .state = std::make_unique<State>(runtime_.state),
                       .values = std::move(values),
                       .carry = {.loaded = true}});
  return controlCount() - 1;
}

std::vector<u32> Stepper::controlsFor(const Runtime& runtime, const Shape& shape, std::span<const u32> values) {
  if (const std::optional<Failure>& failure = runtime.state.failure) {
    if (!failure->never && runtime.state.work.frames.empty() && runtime.state.goal.kind == Goal::Kind::Settle)
      return {unsettled()};
    return {stopAt({.kind = Control::Kind::Failed, .never = failure->never, .location = failure->location})};
  }
  std::vector<u32> found;
  for (auto [at, end] = byShape_.equal_range(shape.bytes); at != end; ++at) {
    if (shape.options.empty() || mayOffer(at->second, values, shape.options)) found.push_back(at->second);
  }
  std::ranges::sort(found);
  return found;
}

bool Stepper::mayOffer(u32 control, std::span<const u32> values, std::string_view options) {
  Odometer rolls, choices;
  tracer_.beginMove(values, false);
  do {
    budget_.spend(1000);
    tracer_.beginRun({}, rolls, choices);
    load(controls_[control], values);
    try {
      tracer_.testOpen(runtime_, [](TaskId, const Menus::Entry&) { return true; });
    } catch (const Restart&) {
      return false;
    }
    if (encoder_.encode(runtime_, false).options == options) return true;
  } while (choices.advance());
  return false;
}

}  // namespace fabula::explore
