#pragma once

#include "vm/debug/timeline.hpp"

/// What a debugger shows of a stopped game.
namespace fabula::debug {

struct Call {
  std::string routine;
  Location location;
  FunctionId function;
  u32 pc = 0;         ///< The instruction that runs, calls or waits.
  u32 frame = kNone;  ///< In Work::frames, if it is running.
  TaskId task;        ///< If it waits, or is a script that calls `run`.
  u32 level = kNone;  ///< In that task's frames, if it is an entity's.
  Slot self = 0;      ///< With neither frame nor task: the entity for which the routine is imagined to run.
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

/// Reads its machine as it is asked.
class Inspector {
 public:
  explicit Inspector(const Machine& machine);

  Location locationOf(const Moment& moment) const;
  /// Whether the statement's own code changes anything but its frame's registers.
  bool writes(const Moment& statement) const;
  /// The event that is being delivered as this message, if the module names it. Otherwise empty.
  std::string_view eventBehind(MessageId message) const;

  /// The number of frames.
  u32 depth() const { return static_cast<u32>(runtime_.state.work.frames.size()); }
  /// Whether that frame still runs the call's routine, and for this entity if one is given.
  bool stillRuns(const Call& call, Slot self) const;
  /// For a call that doesn't run: whether its task stands where it stood.
  bool stillWaits(const Call& call) const;
  /// The entity whose code the call runs, or none.
  Slot selfOf(const Call& call) const;
  /// Innermost first, with the scripts whose `run` led there.
  std::vector<Call> runningCalls(const Moment* moment) const;
  std::vector<Call> waitingCalls(TaskId task) const;
  /// Scripts in source order, then entities in creation order.
  std::vector<Waiter> waiters() const;

  /// A `var` parameter has the type Reference and no value: it is read by evaluating its name.
  std::vector<Named> localsOf(const Call& call) const;
  /// How many sources it has, and the targets of the first few.
  std::vector<Named> pairsOf(ReaActionId action) const;
  std::vector<Named> globals() const;
  /// Of an entity or an REA entity, as its type says: for the former, with its current state's variables.
  std::vector<Named> fieldsOf(TypeId type, Slot handle) const;

 private:
  /// Null for a call that has none. They move whenever the game runs or evaluates.
  const Slot* registersOf(const Call& call) const;

  const Runtime& runtime_;
};

/// Whether it stands in a `wait until`, whose condition it tests at each turn.
bool polls(const Module& module, const Task& task);
/// Whether the locals of the body in which a script's task stands are the running code's.
bool hasLocalsInGlobals(const Runtime& runtime, TaskId task);
/// Where the statement's code begins.
u32 startOf(const Function& function, u32 statement);

}  // namespace fabula::debug
