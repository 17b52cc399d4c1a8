#pragma once

#include "vm/debug/timeline.hpp"

/// What a debugger shows of a stopped game.
namespace fabula::debug {

struct Call {
  std::string routine;
  Location location;
  FunctionId function;
  u32 pc = 0;                       ///< The instruction that runs, calls or waits.
  u32 frame = kNone;                ///< In Work::frames, if it is running.
  const Slot* registers = nullptr;  ///< Until the game next runs. None for a script that only waits or calls `run`.
};

/// A script or an entity that waits.
struct Waiter {
  std::string name;
  std::string reason;
  TaskId task;
};

struct Named {
  std::string name;
  Value value;
  TypeId type;
};

Location locationOf(const Runtime& runtime, const Moment& moment);

/// Innermost first, with the scripts whose `run` led there.
std::vector<Call> runningCalls(const Runtime& runtime, const Moment* moment);
std::vector<Call> waitingCalls(const Runtime& runtime, TaskId task);
/// Whether it stands in a `wait until`, whose condition it tests at each turn.
bool polls(const Runtime& runtime, const Task& task);
/// Scripts in source order, then entities in creation order.
std::vector<Waiter> waiters(const Runtime& runtime);

/// A `var` parameter has the type Reference and no value: it is read by evaluating its name.
std::vector<Named> localsOf(const Runtime& runtime, const Call& call);
std::vector<Named> globalsOf(const Runtime& runtime);
/// Of an entity or an REA entity, as its type says: for the former, with its current state's variables.
std::vector<Named> fieldsOf(const Runtime& runtime, TypeId type, Slot entity);

}  // namespace fabula::debug
