#pragma once

#include "vm/events/runtime.hpp"
#include "vm/events/waits.hpp"

/// How turns, waits, deliveries and state switches change the state. The scheduler and the tuned engine both go by
/// these, and differ only in how they start and end frames. Each has its own tables of states and reactions, hence the
/// templates.
namespace fabula {

// ---- Turns

inline bool turnsAreNext(const Work& work) {
  return !work.agenda.empty() && work.agenda.back().kind == Job::Kind::Turns;
}
/// The rank whose turn is next, if it is below Entities::turnEnd.
inline u32 nextTurn(const Entities& entities) { return entities.awake.from(entities.turn); }
/// Whether its turn starts its state's `loop` afresh.
inline bool startsLoop(const Entity& entity) { return !entity.task && entity.phase == Entity::Phase::Looping; }
/// Whether Entity::running names such an activation.
inline bool isStateCode(Activation::Kind kind) {
  return kind == Activation::Kind::Init || kind == Activation::Kind::Loop;
}

// ---- Waits

/// The task has its entity's frames, and the last of them stands after the wait.
inline void beginWaiting(Entities& entities, Entity& entity, Slot handle, TaskId id, Task& task, Wait wait) {
  task.wait = wait;
  task.background = true;
  task.entity = handle;
  task.function = task.frames.back().function;
  task.pc = task.frames.back().pc;
  entity.task = id;
  entity.running = kNone;
  entities.awake.erase(entity.rank);
}

/// The frames of its task go on, as the only activation.
inline void endWaiting(Entity& entity, const Task& task, Activation& activation) {
  activation.kind = entity.phase == Entity::Phase::Entering ? Activation::Kind::Init : Activation::Kind::Loop;
  activation.entity = task.entity;
  entity.running = 0;
  entity.task = {};
}

/// For one that is in no index and no tree, and holds no more than its frames.
[[gnu::always_inline]] inline void retireTask(Runtime& runtime, TaskId id, Task& task) {
  runtime.state.heap.arena().refund(sizeof(Task) + framesBytes(task));
  ++task.generation;
  task.wait = Wait::Unused;
  task.background = task.done = false;
  task.pc = 0;
  task.entity = 0;
  task.frames.clear();
  task.slots.clear();
  runtime.state.tasks.unused.push_back(id);
}

// ---- Deliveries

/// The first slot of an entry in Work::queue.
inline Slot headOfEntry(QueueEntry kind, u32 id) { return Slot{id} << 8 | static_cast<u8>(kind); }
inline QueueEntry kindOfEntry(Slot head) { return static_cast<QueueEntry>(head & 0xFF); }
inline u32 idOfEntry(Slot head) { return static_cast<u32>(head >> 8); }
/// The slots of a message's entry after its head.
inline constexpr u32 kTargetSlot = 1, kSenderSlot = 2, kArgumentSlots = 3;

/// It costs a step too, which each engine counts in its own way.
inline void noteDelivery(Work& work, Slot head) { work.recent[work.deliveries++ % work.recent.size()] = head; }

template <class Row>
const Row* reactionIn(const std::vector<Row>& reactions, MessageId message) {
  if (reactions.empty()) return nullptr;
  const Row* found = reactions.data();
  for (std::size_t count = reactions.size(); count > 1; count -= count / 2) {
    if (found[count / 2].message <= message) found += count / 2;
  }
  return found->message == message ? found : nullptr;
}

/// The state's gateway and handler, each before the class's.
template <class Row>
Row chooseReaction(const std::vector<Row>& ofClass, const std::vector<Row>* ofState, MessageId message) {
  const Row* global = reactionIn(ofClass, message);
  Row chosen = global != nullptr ? *global : Row{message};
  if (const Row* own = ofState != nullptr ? reactionIn(*ofState, message) : nullptr) {
    if (own->gateway) chosen.gateway = own->gateway;
    if (own->handler) chosen.handler = own->handler;
  }
  return chosen;
}

/// Keeps a second count of the arguments for the handler, while the gateway decides.
inline void holdDelivery(Runtime& runtime, MessageId message, Slot target, std::span<const Slot> arguments) {
  Work& work = runtime.state.work;
  work.delivered = message;
  work.delivery.clear();
  work.delivery.push_back(target);
  for (const Slot argument : arguments) work.delivery.push_back(argument);
  const Program::MessageInfo& info = runtime.program.messages[message];
  if (info.counted) runtime.state.heap.retainAll(arguments.data(), info.slots);
}

/// No handler takes them over.
inline void dropArguments(Runtime& runtime, MessageId message, const Slot* arguments) {
  const Program::MessageInfo& info = runtime.program.messages[message];
  if (info.counted) runtime.state.heap.releaseAll(arguments, info.slots);
}

// ---- States

inline bool runsExit(const Entity& entity) {
  return entity.phase == Entity::Phase::Leaving || entity.phase == Entity::Phase::Dying;
}

/// After any `exit` and before any `init`. The variables of both states start afresh.
template <class Row>
void changeState(Runtime& runtime, Entity& entity, u32 index, const Row* left, const Row* entered) {
  for (const Row* state : {left, entered}) {
    for (u32 at = 0; state != nullptr && at < state->slotCount; ++at) {
      const u32 slot = state->firstSlot + at;
      runtime.state.heap.assign(runtime.fieldsOf(entity)[slot], 0, runtime.program.classes[entity.type].slots[slot]);
    }
  }
  entity.previousState = std::exchange(entity.state, index);
  entity.phase = Entity::Phase::Entering;
}

/// After any `init`: it takes turns only if its state has a `loop`.
inline void beginLooping(Entities& entities, Entity& entity, bool hasLoop) {
  entity.phase = Entity::Phase::Looping;
  hasLoop ? entities.awake.insert(entity.rank) : entities.awake.erase(entity.rank);
}

}  // namespace fabula
