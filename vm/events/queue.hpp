#pragma once

#include "vm/events/runtime.hpp"

/// The one queue of events and messages, and their delivery.
namespace fabula {

/// Retains the name.
void queueEvent(Runtime& runtime, Slot name);
void queueEvent(Runtime& runtime, std::string_view name);
void queueRoomChange(Runtime& runtime, QueueEntry direction, RoomId room);
/// Retains the arguments.
void queueMessage(Runtime& runtime, MessageId message, Slot target, Slot sender, const Slot* arguments);

/// For each entity that reacts to the message when its turn comes. Retains the arguments.
void queueBroadcast(Runtime& runtime, MessageId message, std::span<const Slot> arguments);

inline bool queueIsEmpty(const Work& work) { return work.queueHead == work.queue.size(); }
/// Takes the next entry, and starts or puts on the agenda whatever it reaches.
void takeFromQueue(Runtime& runtime);
void dropQueue(Runtime& runtime);

/// Puts a delivery on the agenda for each entity that reacts to the message.
void broadcast(Runtime& runtime, MessageId message);
/// Starts the gateway or the handler, if there is one. Takes over the arguments.
void deliver(Runtime& runtime, MessageId message, Slot target, Slot sender, const Slot* arguments);
void finishGateway(Runtime& runtime, Slot sender, bool accepted);

/// The events and messages that were last taken at this instant, as `Ping -> Pong -> Ping`.
std::string recentDeliveries(const Runtime& runtime);

}  // namespace fabula
