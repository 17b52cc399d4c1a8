#include "vm/events/runtime.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "vm/bytecode/builtins.hpp"
#include "vm/bytecode/traits.hpp"
#include "vm/events/queue.hpp"
#include "vm/events/triggers.hpp"
#include "vm/events/values.hpp"

namespace fabula {
namespace {

/// With so many deliveries at one instant, they are more likely the fault than whatever code happens to run.
constexpr u64 kManyDeliveries = 64;
constexpr u64 kMostFuel = u64{1} << 62;

/// The innermost loop that the running code is in, unless a recursion lies within that.
std::optional<Location> enclosingLoop(const Runtime& runtime) {
  const std::vector<Frame>& frames = runtime.state.work.frames;
  std::set<FunctionId> seen;
  for (auto frame = frames.rbegin(); frame != frames.rend() && seen.insert(frame->function).second; ++frame) {
    const Function& function = runtime.function(frame->function);
    for (u32 at = frame->pc; at < function.code.size(); ++at) {
      if (function.code[at].op == Op::Loop && function.code[at].a < frame->pc) return function.locations[at];
    }
  }
  return std::nullopt;
}

[[noreturn]] void failStepLimit(const Runtime& runtime) {
  const Work& work = runtime.state.work;
  const u64 limit = runtime.options.maxSteps;
  std::string cause = "calls or state switches that never end";
  if (!work.frames.empty() && work.frames.back().pc > 0) {
    const Op op = runtime.function(work.frames.back().function).code[work.frames.back().pc - 1].op;
    if (!callsRoutine(op) && op != Op::Spawn && op != Op::Create) cause = "the work up to here";
    if (const auto loop = enclosingLoop(runtime); loop && loop->file < runtime.module.files.size()) {
      cause = fmt::format("the loop at {}, which doesn't end or wait", describe(runtime.module, *loop));
    }
    if (op == Op::Loop) cause = "this loop, which doesn't end or wait";
    if (op == Op::GotoScript) cause = "scripts that keep jumping to one another without a wait";
    if (hasTrait(op, kSwitchesState)) cause = "states that keep switching to one another";
  }
  if (work.frames.empty() && work.deliveries == 0) {
    cause = "the work for this input";
  } else if (work.frames.empty() && work.deliveries == 1) {
    cause = "the work before the event " + recentDeliveries(runtime);
  } else if (work.frames.empty() || work.deliveries >= std::max(kManyDeliveries, limit / 10'000)) {
    cause = "events that keep causing one another: " + recentDeliveries(runtime);
  }
  throw StepLimitError(fmt::format("the limit of {} steps at one instant of game time was passed by {}", limit, cause));
}

}  // namespace

Runtime::Runtime(const Program& game, Host& itsHost, const Options& settings)
    : program(game),
      module(game.module),
      host(&itsHost),
      options(settings),
      state(initialState(game, settings)),
      economy(game.economy, state.economy, state.heap, {.threads = settings.threads}) {
  options.frame = std::max<Micros>(options.frame, 1);
  listen();
}

// The engines take their slower way through states only at the level of Everything.
void Runtime::listen() {
  using enum Options::Trace;
  if (options.effects) options.trace = options.effects->contains("state") ? Everything : Speech;
  for (const BuiltinInfo& info : builtins()) {
    tracedBuiltins[static_cast<u8>(info.id)] =
        info.is(kTraced) && traces(info.is(kSpoken) ? Speech : Everything, info.tracedAs);
  }
}

void Runtime::checkSteps() const {
  if (state.steps.spent() > options.maxSteps) failStepLimit(*this);
}

void Runtime::refuel() {
  checkSteps();
  ration();
}

void Runtime::ration() {
  Steps& steps = state.steps;
  const u64 total = steps.total(), spent = steps.spent(), most = std::min(options.maxSteps, budget);
  if (total > pauseAtStep) {
    pauseRequested = true;
    pauseAtStep = ~u64{0};
  }
  if (spent > budget) pauseRequested = true;
  const u64 fuel = std::min({most - std::min(spent, most), pauseAtStep - total, kMostFuel});
  steps.fuel = static_cast<i64>(fuel);
  steps.fuelEnd = total + fuel;
}

void Runtime::useBudget(u64 steps) {
  if (budget == kNoBudget) return;
  budget -= std::min(budget, steps);
  pauseRequested |= state.steps.spent() >= budget;
  ration();
}

void Runtime::beginInstant() {
  Steps& steps = state.steps;
  const u64 spent = steps.spent();
  steps.instantStart = steps.total();
  state.work.deliveries = 0;
  state.work.outside.overran = false;
  if (budget == kNoBudget && pauseAtStep == ~u64{0} &&
      options.maxSteps <= kMostFuel) {  // Each call from a host comes here.
    steps.fuel = static_cast<i64>(options.maxSteps);
    steps.fuelEnd = steps.instantStart + options.maxSteps;
    return;
  }
  if (budget != kNoBudget) budget -= std::min(budget, spent);
  ration();
}

State initialState(const Program& program, const Options& options) {
  const Module& module = program.module;
  State state;
  state.heap = program.heap;
  if (options.allocator.resize != nullptr) state.heap.arena().setAllocator(options.allocator);
  state.heap.arena().setLimit(options.maxMemory);
  state.globals.resize(program.globalSlots.size());
  state.entities.classes.resize(module.classes.size());
  state.tasks.runs.resize(module.scripts.size());
  state.stage.room = module.startRoom;
  state.stage.player = module.player;
  state.stage.reached.resize(module.conditions.size());
  for (const Thing& thing : module.things) {
    state.stage.things.add({.room = thing.room, .position = thing.position, .hidden = thing.hidden});
    if (thing.carrier) state.stage.things.back().holder = thing.carrier;
  }
  if (module.player && module.startRoom) state.stage.things[module.player].room = module.startRoom;
  state.random = options.seed;
  return state;
}

void assignFirstValues(Runtime& runtime) {
  for (const Variable& global : runtime.module.globals) {
    if (global.initial.kind == Value::Kind::None) continue;
    assignValue(runtime, global.type, global.initial, &runtime.state.globals[global.slot]);
  }
}

void start(Runtime& runtime, std::span<const ReaSeed> moreEntities) {
  const Module& module = runtime.module;
  runtime.state.started = true;
  assignFirstValues(runtime);
  runtime.economy.add(module.reaWorld);
  runtime.economy.add(moreEntities);
  for (const ScriptId script : module.scripts.ids()) {
    const std::vector<Trigger>& triggers = module.scripts[script].triggers;
    for (u32 index = 0; index < triggers.size(); ++index) {
      if (triggers[index].kind == Trigger::Kind::Timer) armTimer(runtime, {script, index});
    }
  }
  runtime.state.work.agenda = {{Job::Kind::CreateEntities}, {Job::Kind::InitializeGlobals}};
}

}  // namespace fabula
