#include "vm/events/queue.hpp"

#include <algorithm>

#include "vm/events/entities.hpp"
#include "vm/events/frames.hpp"
#include "vm/events/transitions.hpp"
#include "vm/events/triggers.hpp"

namespace fabula {
namespace {

/// Room for an entry at the queue's end.
Slot* extend(Runtime& runtime, std::size_t slots) {
  Work& work = runtime.state.work;
  if (work.queue.size() + slots > work.queue.capacity()) {
    work.queue.erase(work.queue.begin(), work.queue.begin() + static_cast<std::ptrdiff_t>(work.queueHead));
    work.queueHead = 0;
    const std::size_t wanted = 2 * (work.queue.size() + slots) + 64;
    if (!runtime.state.heap.arena().fits(wanted * sizeof(Slot))) runtime.state.heap.arena().refuse();
    work.queue.reserve(wanted);
  }
  for (std::size_t i = 0; i < slots; ++i) work.queue.push_back(0);
  return work.queue.data() + work.queue.size() - slots;
}

void countDelivery(Runtime& runtime, Slot entry) {
  noteDelivery(runtime.state.work, entry);
  runtime.countStep();
}

Reaction reactionOf(const Runtime& runtime, const Entity& entity, MessageId message) {
  const Class& type = runtime.module.classes[entity.type];
  return chooseReaction(type.reactions, entity.state != kNone ? &type.states[entity.state].reactions : nullptr,
                        message);
}

void startReaction(Runtime& runtime, Activation::Kind kind, FunctionId function, Slot target, Slot sender,
                   std::span<const Slot> arguments) {
  std::ranges::copy(arguments, activate(runtime, kind, function, target) + 1);
  runtime.state.work.activations.back().sender = sender;
}

void takeEvent(Runtime& runtime, Slot text) {
  const Program& program = runtime.program;
  const std::string_view name = runtime.state.heap.text(text);
  const auto known = program.events.find(name);
  const Program::EventInfo* event = known != program.events.end() ? &known->second : nullptr;
  countDelivery(runtime, headOfEntry(QueueEntry::Event, event != nullptr ? event->index : kNone));
  runtime.state.work.queueHead += 2;

  MessageId message = event != nullptr ? event->message : MessageId();
  if (!message && (event == nullptr || event->index == kNone) && !program.parameterlessMessages.empty()) {
    const auto found = program.parameterlessMessages.find(asciiLower(name));
    if (found != program.parameterlessMessages.end()) message = found->second;
  }
  std::vector<Job>& agenda = runtime.state.work.agenda;
  if (message) agenda.push_back({Job::Kind::Broadcast, message.index});
  if (event != nullptr && event->action) agenda.push_back({Job::Kind::RunAction, event->action.index});
  triggerEvent(runtime, name, event != nullptr ? event->triggers : std::span<const TriggerRef>());
  if (runtime.stepping && runtime.observer->eventTaken(std::string(name))) runtime.pauseRequested = true;
  runtime.state.heap.release(text);
}

std::string nameOfEntry(const Module& module, Slot entry) {
  const u32 id = idOfEntry(entry);
  switch (kindOfEntry(entry)) {
    case QueueEntry::Event: return id == kNone ? "(a computed event)" : module.events[id].name;
    case QueueEntry::Message: return module.messages[MessageId(id)].name;
    case QueueEntry::Enter: return "enter " + module.rooms[RoomId(id)].name;
    default: return "leave " + module.rooms[RoomId(id)].name;
  }
}

}  // namespace

void queueEvent(Runtime& runtime, Slot name) {
  Slot* entry = extend(runtime, 2);
  entry[0] = headOfEntry(QueueEntry::Event, 0);
  entry[1] = runtime.state.heap.retain(name);
}

void queueEvent(Runtime& runtime, std::string_view name) {
  const Slot text = runtime.state.heap.makeString(name);
  try {
    queueEvent(runtime, text);
  } catch (const ScriptError&) {
    runtime.state.heap.release(text);
    throw;
  }
  runtime.state.heap.release(text);
}

void queueRoomChange(Runtime& runtime, QueueEntry direction, RoomId room) {
  const Program::RoomInfo& info = runtime.program.rooms[room];
  if ((direction == QueueEntry::Enter ? info.enter : info.leave).empty()) return;
  *extend(runtime, 1) = headOfEntry(direction, room.index);
}

void queueMessage(Runtime& runtime, MessageId message, Slot target, Slot sender, const Slot* arguments) {
  const Program::MessageInfo& info = runtime.program.messages[message];
  Slot* entry = extend(runtime, kArgumentSlots + info.slots.size());
  entry[0] = headOfEntry(QueueEntry::Message, message.index);
  entry[kTargetSlot] = target;
  entry[kSenderSlot] = sender;
  std::copy_n(arguments, info.slots.size(), entry + kArgumentSlots);
  if (info.counted) runtime.state.heap.retainAll(arguments, info.slots);
}

void queueBroadcast(Runtime& runtime, MessageId message, std::span<const Slot> arguments) {
  Slot* entry = extend(runtime, 1 + arguments.size());
  entry[0] = headOfEntry(QueueEntry::Broadcast, message.index);
  std::ranges::copy(arguments, entry + 1);
  runtime.state.heap.retainAll(arguments.data(), runtime.program.messages[message].slots);
}

void takeFromQueue(Runtime& runtime) {
  Work& work = runtime.state.work;
  const Slot* entry = work.queue.data() + work.queueHead;
  const u32 id = idOfEntry(entry[0]);
  switch (kindOfEntry(entry[0])) {
    case QueueEntry::Event: return takeEvent(runtime, entry[1]);
    case QueueEntry::Message:
      work.queueHead += kArgumentSlots + runtime.program.messages[MessageId(id)].slots.size();
      return deliver(runtime, MessageId(id), entry[kTargetSlot], entry[kSenderSlot], entry + kArgumentSlots);
    case QueueEntry::Broadcast:
      work.announced.assign(entry + 1, entry + 1 + runtime.program.messages[MessageId(id)].slots.size());
      work.queueHead += 1 + work.announced.size();
      work.agenda.push_back({Job::Kind::EndBroadcast, id});
      return broadcast(runtime, MessageId(id));
    default: {
      countDelivery(runtime, entry[0]);
      ++work.queueHead;
      const Program::RoomInfo& room = runtime.program.rooms[RoomId(id)];
      return triggerScripts(runtime, kindOfEntry(entry[0]) == QueueEntry::Enter ? room.enter : room.leave, false);
    }
  }
}

void dropQueue(Runtime& runtime) {
  Work& work = runtime.state.work;
  while (!queueIsEmpty(work)) {
    const Slot head = work.queue[work.queueHead];
    const QueueEntry kind = kindOfEntry(head);
    work.queueHead += kind == QueueEntry::Message ? kArgumentSlots : 1;
    if (kind == QueueEntry::Event) runtime.state.heap.release(work.queue[work.queueHead++]);
    if (kind != QueueEntry::Message && kind != QueueEntry::Broadcast) continue;
    dropArguments(runtime, MessageId(idOfEntry(head)), work.queue.data() + work.queueHead);
    work.queueHead += runtime.program.messages[MessageId(idOfEntry(head))].slots.size();
  }
}

void broadcast(Runtime& runtime, MessageId message) {
  const std::vector<ClassId>& listeners = runtime.program.messages[message].listeners;
  const std::vector<Slot> targets = entitiesOfExactly(runtime, listeners);
  runtime.spend(listeners.size() / 32 + targets.size() / 2);
  for (auto target = targets.rbegin(); target != targets.rend(); ++target) {
    runtime.state.work.agenda.push_back({Job::Kind::Deliver, message.index, *target});
  }
}

void deliver(Runtime& runtime, MessageId message, Slot target, Slot sender, const Slot* arguments) {
  try {
    countDelivery(runtime, headOfEntry(QueueEntry::Message, message.index));
  } catch (const ScriptError&) {
    dropArguments(runtime, message, arguments);
    throw;
  }
  const std::span<const Slot> given(arguments, runtime.program.messages[message].slots.size());
  const Entity* entity = runtime.find(target);
  const Reaction reaction = entity != nullptr ? reactionOf(runtime, *entity, message) : Reaction{};
  if (!reaction.handler) {
    dropArguments(runtime, message, arguments);
  } else if (!reaction.gateway) {
    startReaction(runtime, Activation::Kind::Plain, reaction.handler, target, sender, given);
  } else {
    holdDelivery(runtime, message, target, given);
    startReaction(runtime, Activation::Kind::Gateway, reaction.gateway, target, sender, given);
  }
  if (runtime.stepping && runtime.observer->messageTaken(message, target)) runtime.pauseRequested = true;
}

void finishGateway(Runtime& runtime, Slot sender, bool accepted) {
  Work& work = runtime.state.work;
  const Slot target = work.delivery[0];
  const std::span<const Slot> arguments = std::span(work.delivery).subspan(1);
  const Entity* entity = accepted ? runtime.find(target) : nullptr;
  if (const FunctionId handler =
          entity != nullptr ? reactionOf(runtime, *entity, work.delivered).handler : FunctionId()) {
    startReaction(runtime, Activation::Kind::Plain, handler, target, sender, arguments);
  } else {
    dropArguments(runtime, work.delivered, arguments.data());
  }
  work.delivery.clear();
}

std::string recentDeliveries(const Runtime& runtime) {
  const Work& work = runtime.state.work;
  const u64 kept = std::min<u64>(work.deliveries, work.recent.size());
  const auto back = [&](u64 age) { return work.recent[(work.deliveries - 1 - age) % work.recent.size()]; };
  if (kept == 0) return {};
  // The shortest period that explains all that is kept, or else all of it.
  u64 period = 1;
  const auto repeats = [&] {
    for (u64 age = 0; age + period < kept; ++age) {
      if (back(age) != back(age + period)) return false;
    }
    return true;
  };
  while (period + 1 < kept && !repeats()) ++period;
  std::string text;
  for (u64 age = std::min(period, kept - 1) + 1; age-- > 0;) {
    text += nameOfEntry(runtime.module, back(age)) + (age > 0 ? " -> " : "");
  }
  return text;
}

}  // namespace fabula
