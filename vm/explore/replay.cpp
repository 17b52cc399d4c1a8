#include "vm/explore/replay.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "vm/events/waits.hpp"
#include "vm/events/walks.hpp"
#include "vm/internals/internals.hpp"

namespace fabula::explore {
namespace {

constexpr Micros kMillisecond = 1000;

}  // namespace

Micros untilForeground(const State& state) {
  Micros least = kEndOfTime;
  for (const Task& task : state.tasks.rows) {
    if (task.timed && !task.background) least = std::min(least, task.due - state.now);
  }
  return least;
}

std::optional<i64> Replay::Dice::draw(i64 range) {
  const Frame& frame = machine->state().work.frames.back();
  const NodeId site = stepper->study().summary.flow().at(frame.function, frame.pc - 1);
  if (const std::vector<i64>* telling = stepper->rolls().of(site))
    return rolls.emplace_back((*telling)[odometer.answer(static_cast<u32>(telling->size()))]);
  const bool matters = stepper->slice().needs(site);
  return rolls.emplace_back(matters ? odometer.answer(static_cast<u32>(std::min<i64>(range, kMostOutcomes))) : 0);
}

Replay::Replay(Model& model)
    : model_(model),
      stepper_(model.stepper()),
      memory_(stepper_.budget()),
      machine_(stepper_.study().real, dice_, stepper_.study().options),
      runtime_(Internals::of(machine_)) {
  dice_.stepper = &stepper_;
  dice_.machine = &machine_;
  const State* saved = stepper_.study().saved;
  moments_.push_back({.state = saved != nullptr ? *saved : machine_.state(), .positions = {model.start()}});
}

std::vector<u32> Replay::valuesOf(const Shape& shape) const {
  std::vector<u32> values;
  for (u32 variable = 0; variable < stepper_.variables().size(); ++variable)
    values.push_back(stepper_.variables().find(runtime_, shape.lanes, variable));
  return values;
}

/// Finds the positions that stand for the machine's game, and the best of their hints.
void Replay::place(Moment& moment, const Guide& guide) {
  const State& state = runtime_.state;
  const Shape now = state.failure ? Shape() : shape();
  const std::vector<u32> values = state.failure ? model_.start().values : valuesOf(now);
  if (std::ranges::count(values, kNone) != 0) return;
  std::vector<Zone::Reading> readings;
  for (const Pending& pending : now.pending) readings.push_back({pending.clock, timeLeft(runtime_, pending)});
  Stand stand, destination;
  if (const ThingId player = state.stage.player) {
    const auto standAt = [&](Point point) {
      return stepper_.study().walkBounds.covers(point) ? Stand::at(point) : Stand();
    };
    const TaskId walk = state.stage.things[player].walk;
    stand = standAt(positionOf(state, player));
    destination = walk ? standAt(state.tasks.rows[walk].path.back()) : stand;
    if (walk) stand = std::min(stand.blurred(), destination.blurred());
  }
  for (const u32 control : stepper_.controlsFor(runtime_, now, values)) {
    for (const u32 situation : model_.situationsAt(control)) {
      stepper_.budget().spend(20);
      if (!state.failure && !model_.zone(situation).admits(readings, stand, destination)) continue;
      const std::optional<Hint> hint = guide(moment.positions.emplace_back(Position{situation, values}));
      if (hint && (!moment.hint || hint->rank < moment.hint->rank)) moment.hint = hint;
    }
  }
}

void Replay::run() {
  runWithin(stepper_.budget(), machine_);
  stepper_.study().checkMemory(runtime_.state, stepper_.budget());
}

void Replay::advance(Micros duration, Moment& next) {
  const Micros before = machine_.now();
  const Micros limit = later(next.settlingSince, runtime_.options.maxSettle);
  if (runtime_.state.tasks.foreground == 0) next.settlingSince = later(before, duration);
  if (runtime_.state.tasks.foreground > 0 && duration > limit - before) {
    runtime_.state.goal = {Goal::Kind::Settle, limit};
  } else {
    machine_.advance(duration);
  }
  stepper_.budget().spend(100);
  run();
  next.waited += machine_.now() - before;
}

/// Up to the next instant at which something happens that the search knows of, or at which the game settles.
bool Replay::awaitChange(Moment& next) {
  constexpr int kMostIdleFrames = 100'000;
  const State& state = runtime_.state;
  const Shape before = shape();
  const std::vector<u32> values = valuesOf(before);
  Micros timer = kEndOfTime, frame = kEndOfTime;
  bool walks = false;
  for (const Pending& pending : before.pending) {
    const bool timed = !pending.turn && pending.timer.order != 0;
    (timed ? timer : frame) = std::min(timed ? timer : frame, timeLeft(runtime_, pending));
    walks |= !timed && !pending.turn;
  }
  timer = std::min(timer, untilForeground(state));
  Location ofTimer;
  next.move.location = {};
  for (const Pending& pending : before.pending) {
    const Micros left = timeLeft(runtime_, pending);
    if (left == std::min(timer, frame)) next.move.location = stepper_.encoder().placeOf(state, pending);
    if (!pending.turn && left == timer) ofTimer = stepper_.encoder().placeOf(state, pending);
  }
  const Micros until = later(state.now, timer);
  for (int frames = 0; frame < until - state.now && frames < (walks ? kMostIdleFrames : 1); ++frames) {
    advance(std::exchange(frame, runtime_.options.frame), next);
    if (state.failure || state.quit || !stepper_.isLoose()) return true;
    const Shape after = shape();
    if (after.bytes != before.bytes || after.options != before.options || valuesOf(after) != values) return true;
  }
  if (timer == kEndOfTime) return next.waited > 0;
  next.move.location = ofTimer;
  advance(until - state.now, next);
  return true;
}

bool Replay::give(const Action& action, Moment& next) {
  const Move& move = action.move;
  if (move.kind == Move::Kind::Start) {
    next.command = "start";
    stepper_.study().saved != nullptr ? machine_.noteChange() : machine_.start();
    return true;
  }
  if (!mayGive(machine_, move.kind)) return false;
  if (move.kind == Move::Kind::Floor) {
    next.command = fmt::format("walk {} {}", formatReal(action.point.x), formatReal(action.point.y));
    return !machine_.walk(action.point);
  }
  if (move.kind != Move::Kind::Option && move.kind != Move::Kind::Aside) {
    next.command = commandFor(runtime_.module, move);
    return giveInput(machine_, move);
  }
  const std::span<const Option> options = machine_.options();
  const auto chosen =
      move.kind == Move::Kind::Option
          ? options.begin() + static_cast<std::ptrdiff_t>(stepper_.menus().placeOf(runtime_, move.number))
          : std::ranges::find_if(options, [&](const Option& option) {
              const FunctionId script = runtime_.state.tasks.rows[runtime_.state.tasks.choices.back()].function;
              return stepper_.slice().asideAt(script, option.pc) != nullptr;
            });
  if (chosen == options.end()) return false;
  const i64 number = chosen - options.begin() + 1;
  next.move.kind = Move::Kind::Option;
  next.move.text = chosen->text;
  next.command = commandFor(options, number);
  return !machine_.answer(Value::ofInt(number));
}

bool Replay::perform(const Moment& from, const Action& action, Moment& next) {
  machine_.restore(from.state);
  next = {.previous = &from, .move = action.move, .settlingSince = from.settlingSince};
  const State& state = runtime_.state;
  if (state.failure || state.quit) return false;
  if (action.move.isInput()) {
    if (!give(action, next)) return false;
    next.settlingSince = state.now;
    machine_.drain();
    run();
  } else {
    next.move = {.kind = Move::Kind::Strike};
    if (action.wait > 0) advance(action.wait, next);
    if (action.wait == 0 && !awaitChange(next)) return false;
  }
  while (!stepper_.isLoose() && !state.failure && !state.quit && state.tasks.foreground > 0 && !mayAct(machine_))
    advance(nextInstant(runtime_).value_or(state.now) - state.now, next);
  return true;
}

/// With the rolls that do best.
const Moment* Replay::act(const Moment& from, const Action& action, const Guide& guide) {
  constexpr int kMostRolls = 5000, kMostIdleRolls = 64;
  std::optional<Moment> best;
  dice_.odometer = {};
  for (int tries = 1;; ++tries) {
    Moment next;
    dice_.rolls.clear();
    stepper_.budget().spend(2000);
    if (!perform(from, action, next)) break;
    place(next, guide);
    if (next.hint && (!best || next.hint->rank < best->hint->rank)) {
      next.rolls = dice_.rolls;
      next.state = runtime_.state;
      best = std::move(next);
    }
    const bool nearer = best && from.hint && best->hint->rank < from.hint->rank;
    if (tries >= (nearer || action.wait > 0 || (best && best->hint->rank == 0) ? kMostIdleRolls : kMostRolls) ||
        !dice_.odometer.advance())
      break;
  }
  if (!best) return nullptr;
  memory_.take(sizeof(Moment) + bytesOf(best->state));
  return &moments_.emplace_back(std::move(*best));
}

const Moment* Replay::make(const Moment& from, const Move& input) {
  const Guide anywhere = [](const Position&) { return Hint(); };
  const Moment* next = act(from, {input}, anywhere);
  return next != nullptr ? settle(*next, anywhere) : nullptr;
}

/// Null if it leaves the guide's ways.
const Moment* Replay::settle(const Moment& from, const Guide& guide) {
  const Moment* at = &from;
  while (at != nullptr && !at->isSettled()) at = act(*at, {{.kind = Move::Kind::Strike}}, guide);
  return at;
}

/// The search knows nothing of a walk that a click on the floor began, but a play lets it end.
bool Replay::hasArrived(const Moment& moment) const {
  return moment.hint->move == kNone &&
         (moment.isSettled() || moment.state.failure || !model_.control(moment.positions.front().situation).settled);
}

/// Does as the guide says, until that gets no nearer.
std::vector<const Moment*> Replay::rollOut(const Moment& from, const Guide& guide) {
  constexpr int kPatience = 200, kMostRepeats = 3;
  std::vector<const Moment*> moments{&from};
  std::map<u32, int> repeats;
  u32 best = from.hint->rank;
  for (int idle = 0; !hasArrived(*moments.back());) {
    const Moment& at = *moments.back();
    const Moment* next =
        act(at, {at.hint->move != kNone ? model_.move(at.hint->move) : Move{.kind = Move::Kind::Strike}}, guide);
    if (next == nullptr) break;
    moments.push_back(next);
    if (next->hint->rank < best) {
      best = next->hint->rank;
      idle = 0;
      repeats.clear();
    }
    // Time that passes while the game settles is bounded already, and waiting gets its chance later.
    if (!next->move.isInput() && !at.isSettled() && at.settlingSince == next->settlingSince && next->waited > 0)
      continue;
    if (++idle > kPatience || (next->move.isInput() && ++repeats[next->hint->rank] > kMostRepeats)) break;
  }
  return moments;
}

/// What else the player could do at this moment. What follows changes only where one of its instants passes a clock's.
std::vector<Replay::Action> Replay::alternatives(const Moment& at, const std::vector<const Moment*>& sequel,
                                                 const Guide& guide) {
  constexpr std::size_t kMostInstants = 8;
  machine_.restore(at.state);
  if (at.state.failure || at.previous == nullptr || !mayAct(machine_)) return {};
  std::vector<Action> actions{{{.kind = Move::Kind::Strike}}};
  std::set<Micros> offsets{0}, waits;
  for (std::size_t next = 0; next < sequel.size() && offsets.size() <= kMostInstants; ++next) {
    for (const Task& task : sequel[next]->state.tasks.rows) {
      if (task.timed && task.order >= at.state.tasks.nextOrder) offsets.insert(task.due - at.state.now);
    }
  }
  // A step ends where the game settles, since that is where its command does.
  const Micros unsettledFor = untilForeground(at.state);
  const Shape now = shape();
  for (const Pending& pending : stepper_.isLoose() ? now.pending : std::vector<Pending>()) {
    const Micros left = timeLeft(runtime_, pending);
    for (const Micros offset : offsets) {
      for (const Micros wait : {left - offset - kMillisecond, left - offset, left - offset + kMillisecond, left / 2}) {
        if (wait > 0 && wait < std::min(left, unsettledFor) && !pending.turn) waits.insert(wait);
      }
    }
  }
  for (const Micros wait : waits) actions.push_back({{.kind = Move::Kind::Elapse}, wait});

  const WalkBounds& bounds = stepper_.study().walkBounds;
  const ThingId player = at.state.stage.player;
  if (stepper_.isLoose() && bounds.playerWalks()) {
    std::vector<Point> points{positionOf(at.state, player)};
    for (const Moment* later : sequel) {
      const TaskId walk = later->state.stage.things[player].walk;
      if (walk && points.size() < 3 && later->state.tasks.rows[walk].path.back() != points.back())
        points.push_back(later->state.tasks.rows[walk].path.back());
    }
    for (const Point corner : bounds.corners()) points.push_back(corner);
    if (bounds.afterClick(at.state.stage.room).kind == Stand::Kind::Anywhere) {
      for (const double seconds : {5, 30, 250})
        points.push_back(bounds.corners()[1] + Point{seconds * runtime_.module.things[player].speed, 0});
    }
    for (const Point point : points) actions.push_back({{.kind = Move::Kind::Floor}, 0, point});
  }
  std::set<u32> moves;
  for (const Position& position : at.positions) {
    const std::optional<Hint> hint = guide(position);
    for (const u32 tree : hint ? model_.treesAt(model_.controlOf(position.situation)) : std::span<const u32>()) {
      const Move& move = model_.move(model_.tree(tree).move);
      if (move.isInput() && move.kind != Move::Kind::Floor && !model_.tree(tree).rules.empty() &&
          moves.insert(model_.tree(tree).move).second)
        actions.push_back({move});
    }
  }
  return actions;
}

const Moment* Replay::follow(const Guide& guide, const Moment* from) {
  constexpr std::size_t kMostDetourSteps = 3000, kMostLookBack = 4;
  Moment& first = moments_.emplace_back(from != nullptr ? *from : moments_.front());
  first.hint.reset();
  for (const Position& position : first.positions) {
    const std::optional<Hint> hint = guide(position);
    if (hint && (!first.hint || hint->rank < first.hint->rank)) first.hint = hint;
  }
  if (!first.hint) return nullptr;

  // Each try is judged by the nearest that it gets, and then by how many detours it has made since it got nearer.
  struct Try {
    const Moment* nearest;
    const Moment* last;
  };
  std::multimap<std::pair<u32, u32>, Try> tries;
  u32 best = kNone;
  std::size_t limit = 0;
  const auto tryFrom = [&](const Moment& start, u32 rank, u32 detours) -> const Moment* {
    const std::vector<const Moment*> moments = rollOut(start, guide);
    if (hasArrived(*moments.back())) return moments.back();
    const Moment* nearest = *std::ranges::min_element(moments, {}, [](const Moment* one) { return one->hint->rank; });
    const u32 reached = nearest->hint->rank;
    tries.emplace(std::pair(reached < rank ? 0 : detours + 1, reached), Try{nearest, moments.back()});
    if (reached < best) {
      best = reached;
      limit = moments_.size() + kMostDetourSteps;
    }
    return nullptr;
  };
  if (const Moment* found = tryFrom(first, kNone, 0)) return found;
  while (!tries.empty() && moments_.size() < limit) {
    const auto [key, attempt] = *tries.begin();
    tries.erase(tries.begin());
    std::vector<const Moment*> sequel;
    const Moment* at = attempt.last;
    for (; at != attempt.nearest; at = at->previous) sequel.insert(sequel.begin(), at);
    for (std::size_t back = 0; back < kMostLookBack && at != nullptr; at = at == &first ? nullptr : at->previous) {
      const std::vector<Action> actions = alternatives(*at, sequel, guide);
      back += actions.empty() ? 0 : 1;
      for (const Action& action : actions) {
        if (moments_.size() >= limit) return nullptr;
        const Moment* next = act(*at, action, guide);
        // A click on the floor is there to get somewhere.
        if (const Moment* found = next != nullptr ? tryFrom(*next, key.second, key.first) : nullptr) return found;
        if (next == nullptr || action.move.kind != Move::Kind::Floor || (next = settle(*next, guide)) == nullptr)
          continue;
        if (const Moment* found = tryFrom(*next, key.second, key.first)) return found;
      }
      sequel.insert(sequel.begin(), at);
    }
  }
  return nullptr;
}

}  // namespace fabula::explore
