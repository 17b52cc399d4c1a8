#include <algorithm>
#include <cmath>

#include "vm/events/costs.hpp"
#include "vm/events/frames.hpp"
#include "vm/events/queue.hpp"
#include "vm/tune/run/context.hpp"

// Turns, waits, messages and state switches are short and many, so one goes straight on to the next: the only frame and
// its activation are used again, in place. What happens to the state is in vm/events/transitions.hpp, and any rarer
// case is left to the scheduler.
namespace fabula::tune {
namespace {

using Phase = Entity::Phase;
using Cause = Activation::Kind;

class Relay {
 public:
  explicit Relay(Context& context)
      : context_(context),
        runtime_(*context.runtime),
        work_(runtime_.state.work),
        r_(context.cursor.r),
        activation_(work_.activations.back()) {}

  void finish() {
    if (work_.frames.size() != 1) return decline(Context::Stop::Returned);
    switch (activation_.kind) {
      case Cause::Loop: context_.entities[static_cast<u32>(activation_.entity)].running = kNone; break;
      case Cause::Init: finishInit(context_.entities[static_cast<u32>(activation_.entity)]); break;
      case Cause::Plain:
        if (context_.entered->result != kVoid) return decline(Context::Stop::Returned);
        break;
      case Cause::Gateway: return finishGateway();
      case Cause::Exit: return finishExit();
      default: return decline(Context::Stop::Returned);
    }
    releaseRegisters();
    next();
  }

  void switchState(const Operation& op) {
    if (work_.frames.size() != 1 || context_.call != context_.calls.data() || context_.cursor.fuel <= kSwitchSteps ||
        activation_.entity != r_[0] || (!isStateCode(activation_.kind) && activation_.kind != Cause::Plain)) {
      return decline(Context::Stop::Exit);
    }
    Entity& entity = *context_.find(r_[0]);
    const u32 target = op.d != 0 ? entity.previousState : static_cast<u32>(op.k);
    const Routine* exit = stateOf(entity, entity.state).exit;
    if (entity.task || runsExit(entity) || !(exit != nullptr ? canRun(*exit) : canEnter(entity, target))) {
      return decline(Context::Stop::Exit);
    }
    context_.cursor.fuel -= 1 + kSwitchSteps;
    releaseRegisters();
    entity.running = kNone;
    if (exit == nullptr) return enter(entity, target);
    entity.phase = Phase::Leaving;
    start(Cause::Exit, *exit, entity, r_[0]);
    activation_.detail = target;
  }

  void suspend(const Operation& op) {
    Tasks& tasks = runtime_.state.tasks;
    Entities& entities = runtime_.state.entities;
    Entity* entity = context_.find(activation_.entity);
    Slot* const stack = work_.stack.data();
    const std::span<const Slot> slots(stack, r_ + context_.entered->size);
    const u64 bytes = sizeof(Task) + slots.size_bytes() + work_.frames.size() * sizeof(Frame);
    const double seconds = op.d != 0 ? 0 : asReal(r_[op.b]);
    if (context_.call != context_.calls.data() || op.exit->repairs != nullptr || activation_.firstFrame != 0 ||
        !isStateCode(activation_.kind) || entity == nullptr || tasks.unused.empty() || std::isnan(seconds) ||
        !context_.heap->arena().fits(bytes)) {
      return decline(Context::Stop::Waits);
    }
    context_.heap->arena().overdraw(bytes);
    const TaskId id = tasks.unused.back();
    tasks.unused.pop_back();
    Task& task = tasks.rows[id];
    work_.frames.back().function = context_.entered->function;
    work_.frames.back().pc = op.exit->pc + 1;
    exchangeFrames(task);
    task.slots.assign(slots.begin(), slots.end());
    beginWaiting(entities, *entity, activation_.entity, id, task, op.d != 0 ? Wait::Turn : Wait::Seconds);
    if (op.d != 0) {
      task.done = true;
      entities.awake.insert(entity->rank);
    } else {
      setTimer(runtime_, id, later(runtime_.state.now, toDuration(seconds * 1e6)));
    }
    r_ = stack;
    if (turnsAreNext(work_) && takeTurn()) return;
    work_.activations.pop_back();
    context_.stop = Context::Stop::Idle;
  }

 private:
  /// The two trade buffers, but no task gets the large one of a deep recursion.
  void exchangeFrames(Task& task) {
    constexpr std::size_t kFewFrames = 16;
    if (work_.frames.capacity() > kFewFrames) [[unlikely]]
      work_.frames = std::vector(work_.frames);
    work_.frames.swap(task.frames);
  }

  /// A turn of an entity whose `wait` is over.
  bool resume(Entity& entity) {
    const TaskId id = entity.task;
    Task& task = runtime_.state.tasks.rows[id];
    if (!task.done || task.wait != Wait::Turn) return false;
    const Frame& top = task.frames.back();
    const Routine& routine = context_.routines[top.function.index];
    const u64 below = task.frames.size() - 1;
    if (routine.room.load(std::memory_order_acquire) > context_.stackEnd - r_ - top.base ||
        routine.entries[top.pc] == nullptr || below + 1 + kMaxInlineDepth > runtime_.options.maxDepth) {
      return false;
    }
    const Entity* self = routine.hasSelf ? context_.find(task.slots[top.base]) : &entity;
    if (self == nullptr) return false;
    std::ranges::copy(task.slots, r_);
    context_.focus(routine, r_ + top.base, below);
    context_.framesBelow = static_cast<u32>(below);
    context_.cursor.at = routine.entries[top.pc];
    context_.cursor.self = context_.memory + self->fields;
    activation_.sender = 0;
    endWaiting(entity, task, activation_);
    context_.heap->arena().refund(task.frames.size() * sizeof(Frame));
    work_.frames.clear();
    exchangeFrames(task);
    retireTask(runtime_, id, task);
    return true;
  }

  void decline(Context::Stop stop) { context_.stop = stop; }

  const TunedProgram::State& stateOf(const Entity& entity, u32 state) const {
    return context_.classes[entity.type.index].states[state + 1];
  }
  bool canRun(const Routine& routine) const {
    return routine.room.load(std::memory_order_acquire) <= context_.stackEnd - r_;
  }
  bool canEnter(const Entity& entity, u32 state) const {
    const Routine* init = stateOf(entity, state).init;
    return !runtime_.traces(Options::Trace::Everything) && (init == nullptr || canRun(*init));
  }

  void releaseRegisters() {
    for (const u32 index : context_.entered->counted) context_.heap->release(r_[index]);
  }

  [[gnu::always_inline]] void start(Cause cause, const Routine& routine, const Entity& entity, Slot handle,
                                    Slot sender = 0) {
    activation_.kind = cause;
    activation_.entity = handle;
    activation_.sender = sender;
    for (const u32 index : routine.counted) r_[index] = 0;
    r_[0] = handle;
    context_.entered = &routine;
    context_.turns = nullptr;
    context_.bottom[0].b = routine.size;
    context_.cursor.at = routine.fresh;
    context_.cursor.self = context_.memory + entity.fields;
  }

  void startReaction(Cause cause, const Routine& routine, const Entity& entity, Slot handle, Slot sender,
                     const Slot* arguments) {
    start(cause, routine, entity, handle, sender);
    for (u32 slot = 1; slot < routine.parameterSlots; ++slot) r_[slot] = arguments[slot - 1];
  }

  [[gnu::always_inline]] void next() {
    if (work_.agenda.empty() ? takeMessage() : turnsAreNext(work_) && takeTurn()) return;
    work_.frames.pop_back();
    work_.activations.pop_back();
    context_.stop = Context::Stop::Idle;
  }

  [[gnu::always_inline]] bool takeTurn() {
    Entities& entities = runtime_.state.entities;
    const u32 rank = nextTurn(entities);
    if (rank >= entities.turnEnd) return false;
    const u32 row = entities.order[rank];
    Entity& entity = context_.entities[row];
    if (entity.task) {
      if (!resume(entity)) return false;
      entities.turn = rank + 1;
      return work_.changed = true;
    }
    const Routine* loop = stateOf(entity, entity.state).loop;
    if (!startsLoop(entity) || loop == nullptr || !canRun(*loop)) return false;
    entities.turn = rank + 1;
    entity.running = 0;
    work_.changed = true;
    if (work_.frames.empty()) {  // The turn before has ended in a wait.
      work_.frames.emplace_back();
      context_.focus(*loop, r_, 0);
      context_.framesBelow = 0;
    }
    start(Cause::Loop, *loop, entity, Slot{entity.generation} << 32 | row);
    context_.turns = loop->counted.empty() ? &entities : nullptr;
    context_.activation = &activation_;
    return true;
  }

  const TunedProgram::Reaction& reactionOf(const Entity& entity, MessageId message) {
    const u64 key = u64{entity.type.index} << 32 | entity.state;
    if (key != context_.reactionKey || message != context_.reaction.message) {
      context_.reactionKey = key;
      context_.reaction = chooseReaction(context_.classes[entity.type.index].reactions,
                                         &stateOf(entity, entity.state).reactions, message);
    }
    return context_.reaction;
  }

  bool takeMessage() {
    if (queueIsEmpty(work_) || context_.cursor.fuel <= 0) return false;
    const Slot* entry = work_.queue.data() + work_.queueHead;
    if (kindOfEntry(entry[0]) != QueueEntry::Message) return false;
    const MessageId message(idOfEntry(entry[0]));
    const Slot target = entry[kTargetSlot];
    const Entity* entity = context_.find(target);
    if (entity == nullptr) return false;
    const auto [unused, gateway, handler] = reactionOf(*entity, message);
    if (handler == nullptr || !canRun(gateway != nullptr ? *gateway : *handler)) return false;

    const Slot* arguments = entry + kArgumentSlots;
    const u32 count = handler->parameterSlots - 1;
    work_.queueHead += kArgumentSlots + count;
    work_.changed = true;
    noteDelivery(work_, entry[0]);
    --context_.cursor.fuel;
    if (gateway == nullptr) {
      startReaction(Cause::Plain, *handler, *entity, target, entry[kSenderSlot], arguments);
      return true;
    }
    holdDelivery(runtime_, message, target, {arguments, count});
    startReaction(Cause::Gateway, *gateway, *entity, target, entry[kSenderSlot], arguments);
    return true;
  }

  void finishGateway() {
    const Entity& entity = *context_.find(activation_.entity);
    const Routine* handler = r_[context_.entered->size] != 0 ? reactionOf(entity, work_.delivered).handler : nullptr;
    if (handler != nullptr && !canRun(*handler)) return decline(Context::Stop::Returned);
    releaseRegisters();
    const Slot* arguments = work_.delivery.data() + 1;
    if (handler != nullptr) {
      startReaction(Cause::Plain, *handler, entity, activation_.entity, activation_.sender, arguments);
    } else {
      dropArguments(runtime_, work_.delivered, arguments);
    }
    work_.delivery.clear();
    if (handler == nullptr) next();
  }

  void finishExit() {
    Entity& entity = *context_.find(activation_.entity);
    if (entity.phase != Phase::Leaving || !canEnter(entity, activation_.detail))
      return decline(Context::Stop::Returned);
    releaseRegisters();
    enter(entity, std::exchange(activation_.detail, 0));
  }

  void enter(Entity& entity, u32 target) {
    const TunedProgram::State& state = stateOf(entity, target);
    changeState(runtime_, entity, target, &stateOf(entity, entity.state), &state);
    if (state.init != nullptr) {
      entity.running = 0;
      return start(Cause::Init, *state.init, entity, activation_.entity);
    }
    finishInit(entity);
    next();
  }

  void finishInit(Entity& entity) {
    entity.running = kNone;
    beginLooping(runtime_.state.entities, entity, stateOf(entity, entity.state).loop != nullptr);
  }

  Context& context_;
  Runtime& runtime_;
  Work& work_;
  Slot* r_;
  Activation& activation_;
};

[[gnu::flatten, gnu::noinline]] void finishAndRelay(Context& context) { Relay(context).finish(); }

}  // namespace

void finish(Context& context) {
  Work& work = context.runtime->state.work;
  if (work.activations.back().kind != Cause::HostCall) return finishAndRelay(context);
  const Routine& routine = *context.entered;
  context.stop = Context::Stop::Returned;
  if (work.frames.size() != 1 || !routine.counted.empty() ||
      !returnPlainly(work, routine.result, context.cursor.r[routine.size])) {
    return;
  }
  work.frames.pop_back();
  work.activations.pop_back();
  context.stop = Context::Stop::Idle;
}

[[gnu::flatten]] void suspend(Context& context) { Relay(context).suspend(*context.cursor.at); }
[[gnu::flatten]] void switchState(Context& context) { Relay(context).switchState(*context.cursor.at); }

}  // namespace fabula::tune
