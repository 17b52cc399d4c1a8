#include "vm/explore/tracer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "vm/bytecode/traits.hpp"
#include "vm/events/frames.hpp"
#include "vm/events/production.hpp"
#include "vm/events/waits.hpp"

namespace fabula::explore {
namespace {

constexpr u32 kMostOutcomes = 64, kMostDraws = 64;

bool onlyComputes(const Summary& summary, NodeId id) {
  const Instruction& in = *summary.flow().instruction(id);
  if (summary[id].outside) return false;
  if (in.op == Op::Builtin) {
    const BuiltinInfo& info = infoOf(static_cast<Builtin>(in.a));
    return info.is(kPure) || info.id == Builtin::CurrentRoom ||
           (info.is(kReads) && info.readsOnly(GamePart::Held | GamePart::Hidden));
  }
  if (in.op == Op::Load) return summary[id].loads.size() == 1 && summary[summary[id].loads[0]].kind == CellKind::Global;
  return hasTrait(in.op, kInRegisters) || hasTrait(in.op, kSteers) || in.op == Op::Call;
}

}  // namespace

Tracer::Tracer(const Slice& slice, const InvisibleCode& invisible, const WalkBounds& walkBounds, Variables& variables,
               Budget& budget)
    : slice_(slice),
      summary_(slice.summary()),
      invisible_(invisible),
      walkBounds_(walkBounds),
      variables_(variables),
      budget_(budget),
      watchOf_(summary_.module().functions.size(), kNone),
      watchers_(variables.size()),
      readIn_(variables.size()),
      writtenIn_(variables.size()) {
  if (slice.hasPureConditions()) indexConditions();
}

/// No condition holds where a move begins, so one whose inputs the move hasn't changed adds nothing to what it reads.
void Tracer::indexConditions() {
  for (const Condition& condition : summary_.module().conditions) {
    Watch watch;
    std::set<CellId> cells;
    bool simple = true;
    for (const FunctionId function : withCallees(summary_, condition.test)) {
      for (const NodeId id : instructionsOf(summary_, function)) {
        simple &= onlyComputes(summary_, id);
        watch.readsRoom |= summary_.isCallOf(id, Builtin::CurrentRoom);
        cells.insert(summary_[id].loads.begin(), summary_[id].loads.end());
      }
    }
    const auto isUnseen = [&](CellId cell) { return slice_.varies(cell) && variables_.ofCell(cell) == kNone; };
    if (!simple || std::ranges::any_of(cells, isUnseen)) continue;
    watchOf_[condition.test] = static_cast<u32>(watches_.size());
    for (const CellId cell : cells) {
      for (u32 variable = variables_.ofCell(cell); variable < variables_.size() && variables_.cellOf(variable) == cell;
           ++variable) {
        watchers_[variable].push_back(watchOf_[condition.test]);
      }
    }
    watches_.push_back(watch);
  }
}

void Tracer::beginMove(const Position& position, RoomId room, bool isStart) {
  position_ = &position;
  room_ = room;
  isStart_ = isStart;
  drewTooOften_ = false;
  reads_.clear();
  ++move_;
  ++step_;
}

void Tracer::beginStep(Trail& trail, Odometer& choices, Odometer* rolls, bool afterUnknownWalk) {
  ++step_;
  trail_ = &trail;
  choices_ = &choices;
  rolls_ = rolls;
  choicesMade_ = 0;
  afterUnknownWalk_ = afterUnknownWalk;
  exactWalk_ = false;
  for (const Fact& fact : std::exchange(trail.writes, {})) write(fact.variable);
}

void Tracer::endStep(const Runtime& runtime) {
  for (Fact& fact : trail_->writes) fact.value = variables_.number(runtime, fact.variable);
  std::sort(trail_->writes.begin(), trail_->writes.end());
  const ThingId player = runtime.module.player;
  if (const TaskId walk = player ? runtime.state.stage.things[player].walk : TaskId();
      walk && trail_->clocks.destination) {
    trail_->clocks.destination = runtime.state.tasks.rows[walk].path.back();
  }
}

void Tracer::read(u32 variable) {
  if (variable == kNone || writtenIn_[variable] == step_ || std::exchange(readIn_[variable], move_) == move_) return;
  reads_.push_back({variable, position_->values[variable]});
}

void Tracer::load(const Runtime& runtime, u32 variable) {
  if (variable == kNone || !slice_.needs(node_)) return;
  if (const u32 index = watchOf_[runtime.state.work.frames.front().function]; index != kNone && !isStart_) {
    const Watch& watch = watches_[index];
    if (watch.touchedIn != step_ && !(watch.readsRoom && runtime.state.stage.room != room_)) return;
  }
  read(variable);
}

void Tracer::write(u32 variable) {
  if (variable == kNone || std::exchange(writtenIn_[variable], step_) == step_) return;
  trail_->writes.push_back({variable});
  for (const u32 watch : watchers_[variable]) watches_[watch].touchedIn = step_;
}

bool Tracer::before(Runtime& runtime, Frame& frame, const Instruction& instruction) {
  constexpr u32 kMostChoices = 4096;
  budget_.spend(1);
  node_ = summary_.flow().at(frame.function, frame.pc - 1);
  if (!slice_.isFree(node_)) {
    observe(runtime, frame, instruction);
    return true;
  }
  if (choicesMade_ == kMostChoices) unsuited("too many remarks are chosen at once");
  if (choices_->answer(choicesMade_++, 2) != 0) frame.pc = instruction.a;
  return false;
}

void Tracer::observe(Runtime& runtime, const Frame& frame, const Instruction& instruction) {
  if (slice_.needs(node_) && summary_[node_].outside) doubtOutside(instruction);
  switch (instruction.op) {
    case Op::Load:
    case Op::Store: {
      const bool loads = instruction.op == Op::Load;
      const Place& place = runtime.function(frame.function).places[loads ? instruction.b : instruction.a];
      if (place.root != Place::Root::Global) return;
      return loads ? load(runtime, variables_.ofGlobal(place.offset)) : write(variables_.ofGlobal(place.offset));
    }
    case Op::Loop:
      if (afterUnknownWalk_ && runtime.function(frame.function).kind == Function::Kind::Script &&
          !invisible_.lapTakesTime(frame.function, frame.pc - 1)) {
        unsuited("a loop in the background might take no time");
      }
      return;
    case Op::Builtin: return builtin(runtime, frame, instruction);
    default: return;
  }
}

void Tracer::doubtOutside(const Instruction& instruction) const {
  const Summary::Step& step = summary_[node_];
  std::string what = "the economy, whose numbers change in every frame,";
  if (instruction.op == Op::Builtin)
    what = summary_.isCallOf(node_, Builtin::GenerateMap) ? "a generated map" : "the time since the start";
  if (!step.loads.empty()) what = fmt::format("the host's `{}`", summary_[step.loads[0]].name);
  if (!step.callees.empty())
    what = fmt::format("the host's result for `{}`", summary_.module().functions[step.callees[0]].name);
  throw Undecided{what + " can matter here, and can't be searched", summary_.flow().location(node_)};
}

u32 Tracer::ofThing(CellKind kind, Slot thing) const {
  return thing != 0 ? variables_.ofCell(summary_.cell(kind, asId<ThingId>(thing).index)) : kNone;
}

void Tracer::builtin(Runtime& runtime, const Frame& frame, const Instruction& instruction) {
  const auto id = static_cast<Builtin>(instruction.a);
  const std::span<const u32> registers = runtime.function(frame.function).list(instruction.b);
  std::array<Slot, 3> arguments{};
  for (std::size_t at = 0; at < std::min(arguments.size(), registers.size()); ++at)
    arguments[at] = runtime.registers(frame)[registers[at]];
  const BuiltinInfo& info = infoOf(id);
  if (id == Builtin::WalkToObj) read(ofThing(CellKind::Whereabouts, arguments[1]));
  if (id == Builtin::SetLocation && summary_[node_].positional) read(ofThing(CellKind::Whereabouts, arguments[0]));
  for (const auto& [part, kind] : {std::pair(GamePart::Held, CellKind::Held),
                                   {GamePart::Hidden, CellKind::Hidden},
                                   {GamePart::Whereabouts, CellKind::Whereabouts}}) {
    if ((info.reads & part) != 0)
      info.is(kSafe) ? load(runtime, ofThing(kind, arguments[0])) : read(ofThing(kind, arguments[0]));
    if ((info.writes & part) != 0) write(ofThing(kind, arguments[0]));
  }
  if ((info.reads & GamePart::Visibility) != 0) visibility(runtime, runtime.state.heap.text(arguments[0]), false);
  if ((info.writes & GamePart::Visibility) != 0) visibility(runtime, runtime.state.heap.text(arguments[0]), true);
  if (!slice_.isLoose()) return;
  if ((info.writes & GamePart::ThingPositions) != 0) movement(runtime, id, arguments);
  // Wherever it stands, it then has a walk, which may end at once.
  if (Entity* walker = info.wait == Wait::EntityWalk ? runtime.find(currentSelf(runtime)) : nullptr) {
    runtime.fieldsOf(*walker)[kPositionSlot] = realSlot(asReal(arguments[0]) == 0 ? 1 : 0);
    if (!(asReal(runtime.fieldsOf(*walker)[kSpeedSlot]) > 0)) unsuited("an entity may never arrive");
  }
}

void Tracer::visibility(const Runtime& runtime, std::string_view name, bool writes) {
  const auto thing = runtime.program.things.find(name);
  const Program::SpriteInfo* sprite = findSprite(runtime, name);
  for (const u32 variable :
       {thing != runtime.program.things.end() ? ofThing(CellKind::Hidden, idSlot(thing->second)) : kNone,
        sprite != nullptr ? variables_.ofSprite(*sprite) : kNone}) {
    writes ? write(variable) : load(runtime, variable);
  }
}

bool Tracer::knowsTarget() const {
  const ValueFlow& flow = summary_.flow();
  if (summary_[node_].nature == Summary::Nature::Effect) return true;
  return flow.range(flow[node_].inputs[1])->isExact() && flow.range(flow[node_].inputs[2])->isExact();
}

/// Follows where the player stands for as long as that is certain, since it bounds how long walks take.
void Tracer::movement(Runtime& runtime, Builtin builtin, const std::array<Slot, 3>& arguments) {
  const Point point = asPoint(&arguments[1]);
  if (builtin != Builtin::WalkToObj && std::isfinite(point.x + point.y) && !walkBounds_.covers(point)) {
    unsuited("a walk may be of any length");
  }
  const ThingId player = runtime.module.player;
  if (!player || (builtin != Builtin::SetRoomAt && asId<ThingId>(arguments[0]) != player)) return;
  Clocks& clocks = trail_->clocks;
  clocks.destination.reset();
  if (builtin == Builtin::SetPosition || builtin == Builtin::SetRoomAt) {
    clocks.player = knowsTarget() ? std::optional(point) : std::nullopt;
    return;
  }
  const Stage& stage = runtime.state.stage;
  const RoomId room = stage.things[player].room;
  const auto other = asId<ThingId>(arguments[1]);
  if (!room || (builtin == Builtin::WalkToObj && (!other || stage.things[other].room != room))) return;
  const bool known = builtin == Builtin::WalkToObj ? walkBounds_.isFixed(other) : knowsTarget();
  exactWalk_ = known && clocks.player;
  if (exactWalk_ || (known && walkBounds_.isConnected(room))) clocks.destination.emplace();
  clocks.player.reset();
}

Clocks::Span Tracer::durationOf(const Runtime& runtime, const Pending& pending) const {
  const Micros exact = pending.timer.due - runtime.state.now;
  if (!pending.timer.task) return {exact, exact};
  const Task& task = runtime.state.tasks.rows[pending.timer.task];
  if (task.wait == Wait::EntityWalk) return {0, kEndOfTime};
  if (task.wait == Wait::Walk && !(exactWalk_ && task.thing == runtime.module.player)) {
    return {0, walkBounds_.longestWalk(task.thing, runtime.state.stage.things[task.thing].room)};
  }
  const std::optional<ValueFlow::Range>& range = summary_[summary_.flow().at(task.function, task.pc - 1)].duration;
  return range ? Clocks::Span{toDuration(range->least), toDuration(range->most)} : Clocks::Span{exact, exact};
}

std::optional<i64> Tracer::draw(i64 range) {
  if (!slice_.needs(node_) || range == 1) return 0;
  const ValueFlow::Node& site = summary_.flow()[node_];
  if ((rolls_ != nullptr ? trail_->rolls : choicesMade_) >= kMostDraws) {
    drewTooOften_ = true;
    throw Undecided{fmt::format("one move can draw more than {} random numbers that matter", kMostDraws),
                    summary_.flow().location(node_)};
  }
  // Beyond those that are tried, one more outcome stands for the rest.
  const auto tried = static_cast<u32>(std::min<i64>(range, kMostOutcomes + 1));
  const u32 result =
      rolls_ != nullptr ? rolls_->answer(trail_->rolls++, tried) : choices_->answer(choicesMade_++, tried);
  if (result == kMostOutcomes) {
    throw Undecided{
        fmt::format("this `random` has {} outcomes that can matter, and only {} are searched", range, kMostOutcomes),
        summary_.flow().location(node_)};
  }
  trail_->draws.push_back({site.function, site.index + 1, result});
  return result;
}

}  // namespace fabula::explore
