#pragma once

#include <functional>
#include <set>

#include "vm/events/runtime.hpp"
#include "vm/save/mapping.hpp"
#include "vm/save/snapshot.hpp"

namespace fabula::save {

/// Builds a state from a checked snapshot, in a runtime that has not started. Entities with a `row` get that one of the
/// runtime's, which has none in use. Where it meets a hazard it notes it, and
/// does what the hazard's remedy says. Throws FormatError where the snapshot's parts contradict one another.
class Restorer {
 public:
  Restorer(const Snapshot& saved, Runtime& runtime);

  std::vector<Hazard> run();

 private:
  /// A waiting frame's place in the new module.
  struct Placed {
    FunctionId function;
    const Mark* mark = nullptr;
    const MarkTarget* target = nullptr;
    const Instruction* instruction = nullptr;
    const Mark* call = nullptr;  ///< If the place has moved into a routine of its own, the call that leads there.

    /// The routine that the saved frame's has become.
    FunctionId routine() const { return call != nullptr ? call->function : function; }
  };
  struct PendingTimer {
    u32 order;
    Micros due;
    TaskId task;
    TriggerRef trigger;
  };
  struct UnfilledArray {
    const Object* saved;
    Slot array;
  };

  void meet(const std::vector<Hazard>& hazards);
  /// Meets its hazards, and gives its index.
  u32 reach(const Target& target);
  static void require(bool holds);

  // restore_values.cpp
  Slot scalar(TypeId type, u64 value);
  Slot entity(TypeId newType, u64 number);
  Slot object(u64 number);
  Slot constant(const Instruction& instruction);
  void meetMembers(TypeId type);
  /// Over the new value's slots, which may lie in the arena.
  void assign(TypeId type, const u64* from, const std::function<Slot&(u32)>& to);
  void fillArrays();
  Slot reference(u64 number, const SavedTask& task, const std::vector<Placed>& frames, std::size_t holder);

  // restore.cpp
  void createEntities();
  void restartFailedScripts();
  void restoreEntity(const SavedEntity& saved, Slot handle);
  void startState(const StateStart& start, Slot handle);
  void restoreGlobals();
  void restoreStage();
  void restoreResources();
  void scheduleNew();

  // restore_economy.cpp
  void createReaEntities();
  void noticeUnlistedSeeds();
  void restoreTables();

  // restore_tasks.cpp
  std::optional<Placed> place(const SavedFrame& frame);
  bool leadsTo(const SavedFrame& caller, const Placed& call, const Placed& callee);
  bool restoreStateCode(const SavedTask& saved, Slot handle);
  void restoreRegisters(const SavedTask& saved, const std::vector<Placed>& frames, std::size_t index, Slot* registers);
  void restoreRuns();
  bool restoreTask(u32 index, std::vector<TaskId>& made, std::vector<Placed>& places);
  TaskId addTask(TaskId parent, const Mark* branch, const Mark& at, bool lingering);
  u32 heardOf(TriggerRef chain) const;
  void restoreLocals(const SavedTask& saved, const Placed& at, TaskId id);
  bool hasJumped(const SavedFrame& caller, const SavedFrame& callee) const;
  bool restoreWait(const SavedTask& saved, const Placed& at, TaskId id);
  bool restoreOptions(const SavedTask& saved, const Placed& at, TaskId id);
  bool restoreStageWait(const SavedTask& saved, Wait wait, TaskId id);
  void restoreFloorWalk(const SavedTask& saved);
  void restoreTimers();

  const Snapshot& saved_;
  Runtime& runtime_;
  const Module& module_;
  State& state_;
  const Mapping mapping_;

  std::vector<Hazard> met_;
  std::set<std::string> metMessages_;
  std::vector<bool> membersMet_;
  std::vector<Slot> entities_, reaEntities_;  ///< By their saved numbers; none for those dropped.
  std::vector<std::optional<Slot>> objects_;
  std::vector<UnfilledArray> unfilled_;
  std::map<FunctionId, u32> visitSlots_;
  std::vector<PendingTimer> timers_;
  std::vector<std::pair<u32, TaskId>> choices_;
  std::vector<Job> globalJobs_, fieldJobs_, stateJobs_;  ///< What is new, in the order in which it is to run.
};

}  // namespace fabula::save
