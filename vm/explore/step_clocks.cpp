// What a step does to the clocks.

#include <algorithm>

#include "vm/events/waits.hpp"
#include "vm/explore/stepper.hpp"

namespace fabula::explore {
namespace {

/// Of a script that only a repeating timer starts: how much of the period is surely left when a run ends.
Micros spareTimeOf(const Summary& summary, const Script& script) {
  constexpr Micros kRounding = 1000;
  const Module& module = summary.module();
  if (script.triggers.size() != 1 || !script.triggers[0].repeats || !summary.callers(script.body).empty()) return 0;
  double longest = 0;
  for (const FunctionId function : withCallees(summary, script.body)) {
    for (const NodeId id : instructionsOf(summary, function)) {
      const Instruction& in = *summary.flow().instruction(id);
      const bool own = function == script.body;
      if (own && (in.op == Op::Loop || in.op == Op::GotoScript)) return 0;
      if (in.op == Op::Fork || in.op == Op::Run || !isWaitPoint(module, in)) continue;
      if (!own || !summary[id].duration) return 0;
      longest += summary[id].duration->most + kRounding;
    }
  }
  return longest > 0 ? script.triggers[0].period - toDuration(longest) : 0;
}

}  // namespace

ClockChange Stepper::changeOf(const Move& move, const std::vector<Pending>& before, const Shape& shape) const {
  using Kind = ClockChange::Start::Kind;
  ClockChange change{.placed = tracer_.trail().placed, .handedOver = tracer_.trail().handedOver};
  if (move.kind == Move::Kind::Floor)
    change.strayed = study_.walkBounds.afterClick(runtime_.state.stage.things[runtime_.state.stage.player].room);
  const auto isIn = [](const std::vector<Pending>& all, const Pending& one) {
    return std::ranges::any_of(
        all, [&](const Pending& other) { return other.clock == one.clock && other.order == one.order; });
  };
  for (const Pending& pending : before) {
    if (!isIn(shape.pending, pending)) change.stopped.push_back(pending.clock);
  }
  std::vector<Pending> after = shape.pending;
  std::ranges::stable_sort(after, {}, &Pending::order);
  for (const Pending& pending : after) {
    const bool kept = isIn(before, pending);
    if (pending.turn && (!kept || pending.lane == kNone)) {
      const bool follows = move.kind == Move::Kind::Strike && move.number == pending.clock;
      const Micros frame = runtime_.options.frame;
      change.started.push_back({pending.clock, kept ? Kind::Poll : Kind::Turn, follows ? frame : 0, frame});
    } else if (!kept) {
      change.started.push_back(startOf(
          pending, !tracer_.trail().carry.loaded && std::ranges::count(before, pending.order, &Pending::order) == 0,
          change));
      change.started.back().idle = pending.lane != kNone && lanes_[pending.lane].idle;
    } else if (const ScriptId script = pending.timer.script;
               !pending.turn && !pending.timer.task && tracer_.trail().scripts.contains(script) &&
               !runtime_.state.tasks.runs[script] && study_.saved == nullptr && !study_.seeds.patched) {
      // A zone that has forgotten the timer for the run's own waits hears of it again.
      const Micros spare = spareTimeOf(study_.summary, runtime_.module.scripts[script]);
      if (spare > 0) change.started.push_back({pending.clock, Kind::Background, spare, kEndOfTime});
    }
  }
  return change;
}

/// Unless it is `fresh`, the timer ran under another clock, and some of its time may be gone.
ClockChange::Start Stepper::startOf(const Pending& pending, bool fresh, ClockChange& change) const {
  using Kind = ClockChange::Start::Kind;
  const State& state = runtime_.state;
  const Micros left = pending.timer.due - state.now;
  ClockChange::Start start{pending.clock, pending.foreground ? Kind::Foreground : Kind::Background, left, left};
  const Task* task = pending.timer.task ? &state.tasks.rows[pending.timer.task] : nullptr;
  const bool loaded = study_.saved != nullptr && controls_.size() == 1 && pending.order < study_.saved->tasks.nextOrder;
  const WalkBounds& bounds = study_.walkBounds;
  if (!fresh) start.least = 0;
  if (task == nullptr) return start;
  if (task->wait == Wait::EntityWalk) return {pending.clock, Kind::Background, 0, kEndOfTime};
  if (task->wait == Wait::Walk) {
    start.walk = task->thing == runtime_.state.stage.player;
    if (start.walk) {
      change.target = tracer_.trail().aimed && fresh && !loaded  ? Stand::at(task->path.back())
                      : bounds.othersStray() || loaded || !fresh ? bounds.furthestStand()
                                                                 : Stand{Stand::Kind::Near};
    }
    if (loaded) return start;
    start.least = 0;
    start.most = bounds.longestWalk(task->thing, state.stage.things[task->thing].room);
    start.unbounded = !start.walk && bounds.mayStray(task->thing);
    // A save may be of a game in which it walked elsewhere.
    if (study_.saved != nullptr || study_.seeds.patched) return start;
    const NodeId site = study_.summary.flow().at(task->function, task->pc - 1);
    if (const auto known = patrols_.durationOf(site, state.stage.things[task->thing].room))
      return {start.clock, start.kind, fresh ? known->least : 0, known->most};
    return start;
  }
  const std::optional<ValueFlow::Range>& range =
      study_.summary[study_.summary.flow().at(task->function, task->pc - 1)].duration;
  if (range && !loaded)
    std::tie(start.least, start.most) = std::pair(toDuration(range->least), toDuration(range->most));
  if (!fresh) std::tie(start.least, start.most) = std::pair(0, std::max(start.most, left));
  return start;
}

/// Strict timing lets the player act only at instants, and never on the floor. That covers all moments and places if
/// nothing that they decide meets another clock.
void Stepper::noteSkippedMoments(const Known& from, const Move& move, const std::vector<Pending>& before) {
  if (skippedMoments_) return;
  const Summary& summary = study_.summary;
  const State& state = runtime_.state;
  const std::vector<Timer> timers = state.tasks.timers.inOrder();
  const auto isNew = [&](const Timer& timer) { return timer.order >= from.state->tasks.nextOrder; };
  const bool amid = move.isInput() && move.kind != Move::Kind::Start;
  // While some entity is awake each frame is an instant, so it is only the first that can wake at any time.
  const bool wakes = from.state->entities.awake.empty() && !state.entities.awake.empty();
  const bool races = amid && (std::ranges::any_of(timers, isNew) ? !before.empty() || !runtime_.module.classes.empty()
                                                                 : wakes && !before.empty());
  const bool looks = amid && move.kind != Move::Kind::Answer && !from.state->entities.walks.empty();
  const bool strolls =
      study_.walkBounds.playerWalks() &&
      (timers.size() > 1 || (!timers.empty() && !walkOfPlayer(runtime_)) || !runtime_.module.classes.empty());
  bool halts = false;
  for (const ThingId id : runtime_.module.things.ids())
    halts |= amid && id != state.stage.player && from.state->stage.things[id].walk && !state.stage.things[id].walk;
  if (races || looks || strolls || halts) skippedMoments_ = move.location;
  // Any input has the endings tested, even one that does nothing.
  const auto isWalking = [](const ThingState& thing) { return static_cast<bool>(thing.walk); };
  if (slice_.watchedPosition() && (!state.entities.walks.empty() || std::ranges::any_of(state.stage.things, isWalking)))
    skippedMoments_ = summary.flow().location(slice_.watchedPosition());
  const CellId positions = summary.cell(CellKind::ThingPositions);
  for (const NodeId load : slice_.tracks(positions) ? summary[positions].loads : std::vector<NodeId>()) {
    const std::optional<u64> thing = summary.flow().constant(summary.flow()[load].inputs[0]);
    if ((amid && !before.empty()) || !thing || summary.mayPlay(asId<ThingId>(*thing)))
      skippedMoments_ = summary.flow().location(load);
  }
}

}  // namespace fabula::explore
