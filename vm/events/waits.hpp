#pragma once

#include "vm/events/runtime.hpp"

/// Suspending code, and the indexes by which what it waits for finds it.
namespace fabula {

/// No instant lies beyond this, about 146,000 years in, so that times can be added.
inline constexpr Micros kEndOfTime = Micros{1} << 62;
inline Micros later(Micros time, Micros duration) {
  return duration >= kEndOfTime - time ? kEndOfTime : time + duration;
}
/// Rounded to the nearest; less than none is none.
Micros toDuration(double micros);

/// What an entity's task counts against the limit on memory, beyond its row.
inline u64 framesBytes(const Task& task) {
  return task.slots.size() * sizeof(Slot) + task.frames.size() * sizeof(Frame);
}

/// It never fails: whatever can make tasks without end checks the limit on memory first.
TaskId newTask(Runtime& runtime);
/// Clears its wait too.
void freeTask(Runtime& runtime, TaskId task);

/// Makes a waiting task of the top activation, and ends that activation. None if the code just ends instead, since its
/// entity is gone or has left the state.
TaskId suspend(Runtime& runtime, Wait wait);
/// Likewise, for the waits that only make sense in an entity's turns.
TaskId suspendStateCode(Runtime& runtime, Wait wait);

/// Suspend the top activation, for a time or until its entity's next turn.
void waitFor(Runtime& runtime, Wait wait, double micros);
void waitForTurn(Runtime& runtime);

/// Each enters a suspended task in one index.
void setTimer(Runtime& runtime, TaskId task, Micros due);
void awaitEvent(Runtime& runtime, TaskId task, std::string name);
void awaitAnswer(Runtime& runtime, TaskId task);
/// A line or a walk: the host's to end if it takes it over, else a timer's, at Task::due.
void awaitEffect(Runtime& runtime, TaskId task, std::string_view effect);

/// Whether the host takes a line or a walk over.
bool offerToHost(Runtime& runtime, TaskId task, std::string_view effect);
void clearTimer(Runtime& runtime, TaskId task);

/// Takes it out of every index; a walker stays where it has got to. The host is told if its request is void.
void clearWait(Runtime& runtime, TaskId task);
/// What it waited for has come: a script's task runs next, and an entity's in its next turn.
void endWait(Runtime& runtime, TaskId task);
/// Ends the entities' `wait`s that are due, up to the first timer of another kind. False if there was none.
bool wakeSleepers(Runtime& runtime);

/// In its entity's turn. False if it has to wait on.
bool resumeEntityTask(Runtime& runtime, TaskId task);
void dropEntityTask(Runtime& runtime, TaskId task);

}  // namespace fabula
