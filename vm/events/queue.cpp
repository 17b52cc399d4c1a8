#include "vm/events/queue.hpp"

#include <algorithm>

#include "vm/events/entities.hpp"
#include "vm/events/frames.hpp"
#include "vm/events/queue_entry.hpp"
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
  Work& work = runtime.state.work;
  work.recent[work.deliveries++ % work.recent.size()] = entry;
  runtime.countStep();
}

const Reaction* reactionIn(const std::vector<Reaction>& reactions, MessageId message) {
  const auto found = std::ranges::lower_bound(reactions, message, {}, &Reaction::message);
  return found != reactions.end() && found->message == message ? &*found : nullptr;
}

/// The state's gateway and handler, each before the class's.
Reaction reactionOf(const Runtime& runtime, const Entity& entity, MessageId message) {
  const Class& type = runtime.module.classes[entity.type];
  const Reaction* global = reactionIn(type.reactions, message);
  Reaction chosen = global != nullptr ? *global : Reaction{};
  if (entity.state == kNone) return chosen;
  if (const Reaction* own = reactionIn(type.states[entity.state].reactions, message)) {
    if (own->gateway) chosen.gateway = own->gateway;
    if (own->handler) chosen.handler = own->handler;
  }
  return chosen;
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
  queueEvent(runtime, text);
  runtime.state.heap.release(text);
}

void queueRoomChange(Runtime& runtime, QueueEntry direction, RoomId room) {
  const Program::RoomInfo& info = runtime.program.rooms[room];
  if ((direction == QueueEntry::Enter ? info.enter : info.leave).empty()) return;
  *extend(runtime, 1) = headOfEntry(direction, room.index);
}

void queueMessage(Runtime& runtime, MessageId message, Slot target, Slot sender, const Slot* arguments) {
  const Program::MessageInfo& info = runtime.program.messages[message];
  Slot* entry = extend(runtime, 3 + info.slots.size());
  entry[0] = headOfEntry(QueueEntry::Message, message.index);
  entry[1] = target;
  entry[2] = sender;
  std::copy_n(arguments, info.slots.size(), entry + 3);
  if (info.counted) runtime.state.heap.retainAll(arguments, info.slots);
}

void takeFromQueue(Runtime& runtime) {
  Work& work = runtime.state.work;
  const Slot* entry = work.queue.data() + work.queueHead;
  const u32 id = idOfEntry(entry[0]);
  switch (kindOfEntry(entry[0])) {
    case QueueEntry::Event: work.queueHead += 2; return takeEvent(runtime, entry[1]);
    case QueueEntry::Message:
      work.queueHead += 3 + runtime.program.messages[MessageId(id)].slots.size();
      return deliver(runtime, MessageId(id), entry[1], entry[2], entry + 3);
    default: {
      ++work.queueHead;
      countDelivery(runtime, entry[0]);
      const Program::RoomInfo& room = runtime.program.rooms[RoomId(id)];
      return triggerScripts(runtime, kindOfEntry(entry[0]) == QueueEntry::Enter ? room.enter : room.leave, false);
    }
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
  countDelivery(runtime, headOfEntry(QueueEntry::Message, message.index));
  const Program::MessageInfo& info = runtime.program.messages[message];
  const std::span<const Slot> given(arguments, info.slots.size());
  const Entity* entity = runtime.find(target);
  const Reaction reaction = entity != nullptr ? reactionOf(runtime, *entity, message) : Reaction{};
  if (!reaction.handler) {
    if (info.counted) runtime.state.heap.releaseAll(arguments, info.slots);
  } else if (!reaction.gateway) {
    startReaction(runtime, Activation::Kind::Plain, reaction.handler, target, sender, given);
  } else {
    Work& work = runtime.state.work;
    work.delivered = message;
    work.delivery.assign(1, target);
    work.delivery.insert(work.delivery.end(), given.begin(), given.end());
    if (info.counted) runtime.state.heap.retainAll(arguments, info.slots);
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
    runtime.state.heap.releaseAll(arguments.data(), runtime.program.messages[work.delivered].slots);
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
