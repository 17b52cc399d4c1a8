#include "vm/explore/tracer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "vm/bytecode/traits.hpp"
#include "vm/events/collections.hpp"
#include "vm/events/entities.hpp"
#include "vm/events/frames.hpp"
#include "vm/events/locals.hpp"

namespace fabula::explore {
namespace {

constexpr u32 kMostDraws = 64;
/// A move's tree grows with the product of what its statements read, so a step is cut after so many.
constexpr u32 kMostReadingStatements = 3, kMostFreshReads = 7, kMostBreadth = 48, kMostLaps = 64;
/// Each roll is a run of its own, and is made again for each value of what is read before or after it.
constexpr double kMostRolledBreadth = 200;

bool onlyComputes(const Summary& summary, NodeId id) {
  const Instruction& in = *summary.flow().instruction(id);
  if (summary[id].outside) return false;
  if (in.op == Op::Builtin) {
    const BuiltinInfo& info = infoOf(static_cast<Builtin>(in.a));
    return info.writes == 0 && info.readsOnly(GamePart::Held | GamePart::Hidden | GamePart::Whereabouts |
                                              GamePart::Room | GamePart::Descriptions);
  }
  if (dictionaryAt(summary, id)) return !hasTrait(in.op, kChangesPlace);
  if (in.op == Op::Load) return summary[id].loads.size() == 1 && summary[summary[id].loads[0]].kind == CellKind::Global;
  return hasTrait(in.op, kInRegisters) || hasTrait(in.op, kSteers) || in.op == Op::Call;
}

bool changesRoom(const Instruction& in) {
  return in.op == Op::Builtin && (infoOf(static_cast<Builtin>(in.a)).writes & GamePart::Room) != 0;
}

/// A call matters by what it enters, and a local by what reads it.
bool staysInItsRun(const Summary& summary, NodeId id) {
  const Op op = summary.flow().instruction(id)->op;
  const auto isLocal = [&](CellId cell) {
    return summary[cell].kind == CellKind::Global && summary[cell].variable->kind == Variable::Kind::Local;
  };
  return op == Op::Run || op == Op::Call ||
         (op == Op::Store && !summary[id].stores.empty() && std::ranges::all_of(summary[id].stores, isLocal));
}

bool isUntested(const Option& option) { return option.text == Menus::kUntested; }

}  // namespace

Tracer::Tracer(const Parts& parts, bool cuts)
    : parts_(parts),
      slice_(parts.slice),
      summary_(slice_.summary()),
      variables_(parts.variables),
      cuts_(cuts),
      watchOf_(summary_.module().functions.size(), kNone),
      watchers_(variables_.size()),
      readIn_(variables_.size()),
      seenIn_(variables_.size()),
      writtenIn_(variables_.size()) {
  if (slice_.hasPureConditions()) indexConditions();
  for (const CellId id : summary_.cells().ids()) {
    if (variables_.ofCell(id) == kNone || !isKeyed(slice_, id)) continue;
    dictionaries_.resize(summary_.flow().nodes().size());
    for (const NodeId load : summary_[id].loads) dictionaries_[load.index] = id;
    for (const NodeId access : accessesOf(summary_, id)) dictionaries_[access.index] = id;
  }
}

/// A condition that is still tested didn't hold when the step began, so it needn't be until its inputs change.
void Tracer::indexConditions() {
  for (const Condition& condition : summary_.module().conditions) {
    Watch watch;
    std::set<CellId> cells;
    bool simple = summary_.module().functions[condition.test].code.back().op == Op::Return;
    for (const FunctionId function : withCallees(summary_, condition.test)) {
      for (const NodeId id : instructionsOf(summary_, function)) {
        simple &= onlyComputes(summary_, id);
        watch.readsRoom |= summary_.readsRoom(id);
        cells.insert(summary_[id].loads.begin(), summary_[id].loads.end());
      }
    }
    const auto isUnseen = [&](CellId cell) { return slice_.varies(cell) && variables_.ofCell(cell) == kNone; };
    if (!simple || std::ranges::any_of(cells, isUnseen)) continue;
    watchOf_[condition.test] = static_cast<u32>(watches_.size());
    for (const CellId cell : cells) {
      for (const u32 variable : variables_.allOf(cell)) watchers_[variable].push_back(watchOf_[condition.test]);
    }
    watches_.push_back(watch);
  }
}

void Tracer::beginMove(std::span<const u32> values, bool isStart) {
  values_ = values;
  isStart_ = isStart;
  drewTooOften_ = false;
  reads_.clear();
  ++move_;
  ++run_;
}

void Tracer::beginRun(const Carry& carry, Odometer& rolls, Odometer& choices) {
  ++run_;
  trail_ = {.carry = carry};
  rolls_ = &rolls;
  choices_ = &choices;
  rolls.rewind();
  probe_.reset();
  beyond_.clear();
  freshReads_ = readingStatements_ = 0;
  breadth_ = rolled_ = 1;
  statementRead_ = mayCycle_ = holdsEntry_ = false;
  for (const u32 variable : carry.touched) touch(variable);
  for (u32 variable = 0; isStart_ && variable < variables_.size(); ++variable) write(variable);
}

void Tracer::read(u32 variable) {
  if (variable == kNone || writtenIn_[variable] == run_) return;
  seenIn_[variable] = run_;
  if (std::exchange(readIn_[variable], move_) != move_) reads_.push_back({variable, values_[variable]});
  if (values_[variable] == variables_.forgotten()[variable]) throw Undecided{.forgotten = variable};
}

void Tracer::write(u32 variable) {
  if (variable == kNone || std::exchange(writtenIn_[variable], run_) == run_) return;
  trail_.writes.push_back(variable);
  trail_.carry.watches.insert(watchers_[variable].begin(), watchers_[variable].end());
}

void Tracer::touch(u32 variable) {
  if (variable == kNone) return;
  read(variable);
  write(variable);
  if (!isStart_) trail_.carry.touched.insert(variable);
}

void Tracer::touch(const std::vector<u32>& lanes) {
  for (const u32 lane : lanes) touch(lane);
}

u32 Tracer::choose(u32 range) {
  if (choices_->asked() == kMostChoices) unsuited("too many remarks are chosen at once");
  trail_.guessed = true;
  return choices_->answer(range);
}

bool Tracer::test(Runtime& runtime, TaskId task, std::size_t option) {
  Work& work = runtime.state.work;
  const FunctionId function = runtime.state.tasks.rows[task].function;
  const Menus::Entry& entry = parts_.menus.of(function, runtime.state.tasks.rows[task].options[option].pc);
  // The guard may read its script's arguments, which are in their globals only while that runs.
  const bool waits = std::ranges::none_of(work.activations, [&](const Activation& one) {
    return one.kind == Activation::Kind::Script && keeperOf(runtime, TaskId(one.detail)) == keeperOf(runtime, task);
  });
  if (waits) exchangeLocals(runtime, task);
  std::vector<Slot>& globals = runtime.state.globals;
  const auto slotOf = [&](GlobalId local) { return &globals[runtime.module.globals[local].slot]; };
  const std::span<const Option> all = runtime.state.tasks.rows[task].options;
  const i64 which = std::ranges::count(all.first(option), all[option].pc, &Option::pc);
  // The guard only reads the element, so it can borrow that.
  const Slot inHand =
      entry.listed ? std::exchange(*slotOf(entry.element), runtime.state.heap.slots(*slotOf(entry.listed))[which]) : 0;
  activate(runtime, Activation::Kind::Plain, function);
  work.frames.back().pc = entry.begin;
  probe_ = {work.frames.size(), entry.end};
  statementRead_ = runtime.pauseRequested = false;
  // They are about the registers of the code that the test interrupts.
  const auto held = std::pair(beyond_, holdsEntry_);
  try {
    while (!runtime.pauseRequested) run(runtime);
  } catch (const ScriptError&) {
    parts_.refinements.eagerOptions.insert(entry.offer);
    throw Restart();
  }
  std::tie(beyond_, holdsEntry_) = held;
  runtime.pauseRequested = false;
  popFrame(runtime);
  work.activations.pop_back();
  const bool offered = std::exchange(probe_, std::nullopt).value_or(Probe()).offered;
  if (entry.listed) *slotOf(entry.element) = inHand;
  if (entry.listed && !offered) deleteElements(runtime, SlotAt(slotOf(entry.listed)), which, 1);
  if (waits) exchangeLocals(runtime, task);
  std::vector<Option>& options = runtime.state.tasks.rows[task].options;
  options[option].text.clear();
  if (!offered) options.erase(options.begin() + static_cast<std::ptrdiff_t>(option));
  return offered;
}

void Tracer::testOpen(Runtime& runtime, const std::function<bool(TaskId, const Menus::Entry&)>& which) {
  for (const TaskId id : runtime.state.tasks.choices) {
    for (std::size_t at = runtime.state.tasks.rows[id].options.size(); at-- > 0;) {
      const Task& task = runtime.state.tasks.rows[id];
      if (isUntested(task.options[at]) && which(id, parts_.menus.of(task.function, task.options[at].pc)))
        test(runtime, id, at);
    }
  }
}

bool Tracer::before(Runtime& runtime, Frame& frame, const Instruction& instruction) {
  parts_.budget.spend(2);
  node_ = summary_.flow().at(frame.function, frame.pc - 1);
  if (steer(runtime, frame, instruction)) return false;
  findAccesses(runtime, frame, instruction);
  if (prepare(runtime, instruction)) return false;
  for (const u32 variable : loaded_) {
    if (isFresh(variable)) {
      ++freshReads_;
      breadth_ *= variables_.valueCount(variable);
      readingStatements_ += std::exchange(statementRead_, true) ? 0 : 1;
    }
    read(variable);
    if (variables_.isSpentByReading(variable) && !probe_) trail_.spent.insert(variable);
  }
  count(runtime, frame, instruction);
  for (const u32 variable : stored_) {
    write(variable);
    trail_.spent.erase(variable);
  }
  observe(runtime, frame, instruction);
  return true;
}

/// Takes control elsewhere than the instruction would, if the search has a reason to.
bool Tracer::steer(Runtime& runtime, Frame& frame, const Instruction& instruction) {
  Work& work = runtime.state.work;
  const u32 pc = frame.pc - 1;
  if (probe_ && work.frames.size() == probe_->depth && pc >= probe_->end) {
    probe_->offered = pc == probe_->end;
    return runtime.pauseRequested = true;
  }
  if (const u32 watch = watchOf_[frame.function];
      pc == 0 && watch != kNone && !isStart_ && !trail_.carry.loaded && !trail_.carry.watches.contains(watch)) {
    frame.pc = static_cast<u32>(runtime.function(frame.function).code.size() - 1);
    return true;
  }
  const bool defers = !probe_ && runtime.state.answers.empty();
  if (const Menus::Entry* entry = parts_.menus.startingAt(node_); entry != nullptr && defers) {
    frame.pc = entry->end;
    return true;
  }
  if (instruction.op == Op::Offer && defers && parts_.menus.offeredAt(node_) != nullptr) {
    runtime.state.tasks.rows[TaskId(work.activations.back().detail)].options.push_back(
        {std::string(Menus::kUntested), instruction.a});
    return true;
  }
  if (instruction.op == Op::Offer && !slice_.matters(node_)) return true;
  if (slice_.isGuessed(node_)) {
    runtime.registers(frame)[instruction.a] = choose(2);
    return true;
  }
  if (!slice_.isFree(node_)) return false;
  if (choose(2) != 0) frame.pc = instruction.a;
  return true;
}

/// Cuts the step or tests options first, if need be. Then the instruction is yet to run.
bool Tracer::prepare(Runtime& runtime, const Instruction& instruction) {
  if (probe_) return false;
  State& state = runtime.state;
  const auto again = [&] {
    --state.work.frames.back().pc;
    return true;
  };
  if (instruction.op == Op::Choose) {
    // The choice opens only if something is on offer.
    const TaskId task(state.work.activations.back().detail);
    const std::vector<Option>& options = state.tasks.rows[task].options;
    if (options.empty() || !std::ranges::all_of(options, isUntested)) return false;
    statementRead_ = false;
    if (!cutsHere(runtime)) test(runtime, task, options.size() - 1);
    return again();
  }
  // A cut there would have a control for each value that has been read for the comparison.
  const bool inCondition = watchOf_[state.work.frames.back().function] != kNone;
  const auto isTooBroad = [&](double more) { return breadth_ * rolled_ * more > kMostRolledBreadth; };
  if (const auto fresh = std::ranges::find_if(loaded_, [&](u32 variable) { return isFresh(variable); });
      fresh != loaded_.end() &&
      cutsHere(runtime, rolled_ > 1 && !inCondition && isTooBroad(variables_.valueCount(*fresh))))
    return again();
  // That is the last chance before its entry is read.
  if (!dictionaries_.empty() && dictionaries_[node_.index] && loaded_.empty() && cutsHere(runtime)) return again();
  if (summary_.isCallOf(node_, Builtin::Random) && slice_.needs(node_) && breadth_ * rolled_ > 1 &&
      parts_.rolls.of(node_) == nullptr &&
      isTooBroad(static_cast<double>(asInt(firstArguments(runtime, state.work.frames.back(), instruction)[0]))) &&
      cutsHere(runtime, true))
    return again();
  if (state.tasks.choices.empty() || (stored_.empty() && !changesRoom(instruction))) return false;
  const std::vector<u32> stored = stored_;
  bool tested = false;
  testOpen(runtime, [&](TaskId, const Menus::Entry& entry) {
    const auto isRead = [&](u32 variable) { return std::ranges::binary_search(entry.variables, variable); };
    const bool stale = std::ranges::any_of(stored, isRead) || (entry.readsRoom && changesRoom(instruction));
    tested |= stale;
    return stale;
  });
  return tested && again();
}

bool Tracer::cutsHere(Runtime& runtime, bool rollsMultiply) {
  const bool crowded = rollsMultiply || freshReads_ >= kMostFreshReads ||
                       (!statementRead_ && (readingStatements_ >= kMostReadingStatements || breadth_ >= kMostBreadth));
  if (!cuts_ || !crowded || isStart_ || holdsEntry_ || !beyond_.empty() || trail_.carry.laps == kMostLaps ||
      runtime.state.work.frames.back().pc < 2 || !Encoder::canCut(runtime.state))
    return false;
  trail_.carry.laps += mayCycle_ ? 1 : 0;
  return trail_.cut = runtime.pauseRequested = true;
}

void Tracer::observe(Runtime& runtime, const Frame& frame, const Instruction& instruction) {
  if (slice_.needs(node_) && summary_[node_].outside) doubtOutside(runtime, instruction);
  trail_.mattered |= (slice_.matters(node_) && !staysInItsRun(summary_, node_)) ||
                     (summary_[node_].positional && !isWalkOfPlayer(summary_, node_));
  const Function& function = runtime.function(frame.function);
  const Activation& activation = runtime.state.work.activations.back();
  if (activation.kind == Activation::Kind::Script) {
    const ScriptId script = runtime.state.tasks.rows[TaskId(activation.detail)].script;
    touch(parts_.lanes.of(script));
    trail_.scripts.insert(script);
  }
  mayCycle_ |=
      instruction.op == Op::Loop || instruction.op == Op::GotoScript || (changesGame(instruction) && stored_.empty());
  const auto touchEntity = [&](Slot handle) {
    if (const Entity* entity = findEntity(runtime.state, handle)) touch(parts_.lanes.of(entity->type));
  };
  if (hasTrait(instruction.op, kSwitchesState)) {
    touchEntity(currentSelf(runtime));
    touchStateVariables(runtime, instruction);
  }
  holdsEntry_ |= !dictionaries_.empty() && dictionaries_[node_.index];
  if (instruction.op == Op::Statement || instruction.op == Op::Return) holdsEntry_ = false;
  if (instruction.op == Op::Statement) statementRead_ = false;
  if (instruction.op == Op::Statement && runtime.state.work.frames.size() == 1 && function.locals.empty())
    beyond_.clear();
  if (infoOf(instruction.op).a == Role::Message) touch(parts_.lanes.hearing(MessageId(instruction.a)));
  if (instruction.op == Op::Loop && trail_.carry.instant && function.kind == Function::Kind::Script &&
      !parts_.invisible.lapTakesTime(frame.function, frame.pc - 1)) {
    unsuited("a loop in the background might take no time");
  }
  if (instruction.op == Op::GotoScript && trail_.carry.instant &&
      std::ranges::count(withCallees(summary_, FunctionId(instruction.a)), frame.function) > 0) {
    unsuited("a circle of jumps in the background might take no time");
  }
  if (instruction.op != Op::Builtin) return;
  const auto builtin = static_cast<Builtin>(instruction.a);
  const std::array<Slot, 3> arguments = firstArguments(runtime, frame, instruction);
  if ((infoOf(builtin).reads & GamePart::EntityStates) != 0 && slice_.needs(node_)) touchEntity(arguments[0]);
  observe(runtime, builtin, arguments.data());
}

void Tracer::observe(Runtime& runtime, Builtin builtin, const Slot* arguments) {
  const Lanes& lanes = parts_.lanes;
  if (builtin == Builtin::FireEvent && lanes.size() > 0) touch(lanes.hearing(runtime.state.heap.text(arguments[0])));
  const bool toRoom = (infoOf(builtin).writes & GamePart::Room) != 0;
  const Stage& stage = runtime.state.stage;
  const bool handsOver = builtin == Builtin::SetPlayer && arguments[0] != 0;
  if (toRoom)
    touch(lanes.hearing(stage.room,
                        handsOver ? stage.things[asId<ThingId>(arguments[0])].room : asId<RoomId>(arguments[0])));
  if (handsOver && asId<ThingId>(arguments[0]) != stage.player) {
    trail_.handedOver = true;
    trail_.placed = parts_.walkBounds.furthestStand();
    trail_.aimed = false;
  }
  const ThingId moved = toRoom ? stage.player : asId<ThingId>(arguments[0]);
  if (summary_[node_].positional && moved) touch(lanes.walking(moved));
  if (movesFirstOperand(summary_, node_) && !summary_[node_].moves && moved &&
      slice_.spares(CellKind::ThingPositions, moved))
    admitChangingScenery(CellKind::ThingPositions, moved);
  for (u32 watch = 0; watch < watches_.size(); ++watch) {
    const bool relocates = toRoom || (builtin == Builtin::SetLocation && moved == stage.player);
    if (relocates && watches_[watch].readsRoom) trail_.carry.watches.insert(watch);
  }
  if (!slice_.isLoose()) return;
  if ((infoOf(builtin).writes & GamePart::ThingPositions) != 0) movement(runtime, builtin, arguments);
  // Wherever it stands, it then has a walk, which may end at once.
  if (Entity* walker = builtin == Builtin::WalkTo ? runtime.find(currentSelf(runtime)) : nullptr) {
    runtime.fieldsOf(*walker)[kPositionSlot] = realSlot(asReal(arguments[0]) == 0 ? 1 : 0);
    if (!(asReal(runtime.fieldsOf(*walker)[kSpeedSlot]) > 0)) unsuited("an entity may never arrive");
  }
}

/// Follows where the player goes for as long as that is certain, since it bounds how long walks take.
void Tracer::movement(const Runtime& runtime, Builtin builtin, const Slot* arguments) {
  const Point point = asPoint(arguments + 1);
  if (builtin != Builtin::WalkToObj && std::isfinite(point.x + point.y) && !parts_.walkBounds.covers(point))
    unsuited("a walk may be of any length");
  const ThingId player = runtime.state.stage.player;
  if (!player || (builtin != Builtin::SetRoomAt && asId<ThingId>(arguments[0]) != player)) return;
  if (builtin == Builtin::WalkToObj) {
    const auto goal = asId<ThingId>(arguments[1]);
    trail_.aimed = goal && !parts_.walkBounds.isMovedByName(goal) && slice_.isMovedOnlyByName(goal);
    return;
  }
  const ValueFlow& flow = summary_.flow();
  const auto isExact = [&](std::size_t operand) {
    return flow.range(flow[node_].inputs[operand]).value_or(ValueFlow::Range{0, 1}).isExact();
  };
  const bool known = summary_[node_].nature == Summary::Nature::Effect || (isExact(1) && isExact(2));
  trail_.aimed = known;
  if (builtin != Builtin::WalkToPos) trail_.placed = known ? Stand::at(point) : Stand{Stand::Kind::Near};
}

/// What a library does is shown at the author's call of it.
void Tracer::doubtOutside(const Runtime& runtime, const Instruction& instruction) const {
  const Summary::Step& step = summary_[node_];
  const Module& module = summary_.module();
  std::string what = "the economy, whose numbers change in every frame,";
  std::string_view advice = kEconomyAdvice;
  if (instruction.op == Op::Builtin) {
    const bool map = summary_.isCallOf(node_, Builtin::GenerateMap);
    what = map ? "a generated map" : "the time since the start";
    advice = map ? "use a map from a file" : "let a timer or a wait decide instead";
  }
  if (!step.loads.empty()) what = fmt::format("the host's `{}`", summary_[step.loads[0]].name);
  if (!step.callees.empty()) what = fmt::format("the host's result for `{}`", module.functions[step.callees[0]].name);
  if (!step.loads.empty() || !step.callees.empty()) advice = "let a choice or a `random` stand in for it";
  const std::vector<Frame>& frames = runtime.state.work.frames;
  const auto placeOf = [&](const Frame& frame) {
    return module.functions[frame.function].locations[std::max(frame.pc, 1U) - 1];
  };
  const auto own = std::find_if(frames.rbegin(), frames.rend(), [&](const Frame& frame) {
    return placeOf(frame).file != kNone && !module.files[placeOf(frame).file].library;
  });
  if (own == frames.rbegin() || own == frames.rend())
    throw Undecided{fmt::format("{} can matter here, and can't be searched: {}", what, advice),
                    summary_.flow().location(node_)};
  throw Undecided{
      fmt::format(
          "{} can matter in the library's `{}`, and can't be searched: do without this call, or rely on play files",
          what, module.functions[std::prev(own)->function].name),
      placeOf(*own)};
}

std::optional<i64> Tracer::draw(i64 range) {
  if (!slice_.needs(node_) || range == 1) return 0;
  if (rolls_->asked() >= kMostDraws) {
    drewTooOften_ = true;
    throw Undecided{fmt::format("one move can draw more than {} random numbers that matter", kMostDraws),
                    summary_.flow().location(node_)};
  }
  const std::vector<i64>* telling = parts_.rolls.of(node_);
  rolled_ *= static_cast<double>(telling != nullptr ? std::ssize(*telling) : range);
  if (telling != nullptr) return (*telling)[rolls_->answer(static_cast<u32>(telling->size()))];
  // Beyond those that are tried, one more outcome stands for the rest.
  const u32 result = rolls_->answer(static_cast<u32>(std::min<i64>(range, kMostOutcomes + 1)));
  if (result == kMostOutcomes) {
    throw Undecided{
        fmt::format(
            "this `random` has {} outcomes that can matter, and only {} are searched: compare it with constants", range,
            kMostOutcomes),
        summary_.flow().location(node_)};
  }
  return result;
}

}  // namespace fabula::explore
