#pragma once

#include <map>
#include <unordered_set>

#include "vm/explore/sequels.hpp"
#include "vm/explore/variables.hpp"
#include "vm/support/bytes.hpp"

namespace fabula::explore {

/// A timer, an entity's `WalkTo` or a turn to come, of code that isn't invisible.
struct Pending {
  ClockId clock = 0;
  u64 order = 0;  ///< Stays the same for as long as it is pending, and grows with the time of its making.
  Timer timer;
  u32 lane = kNone;
  bool foreground = false;
  bool turn = false;
  u32 rank = kNone;  ///< Of the entity whose turn it is, unless the whole frame is meant.
};

/// All of a game that can matter and is no plain variable.
struct Shape {
  std::string bytes;  ///< Equal for games that go on alike, given equal variables, options and clocks.
  std::string options;
  std::vector<std::string> lanes;
  std::vector<Pending> pending;
};

/// Writes shapes. Tasks and entities go by their order and not their rows, deadlines count from now, and a frame gives
/// only the registers that will be needed. It takes each struct of the state apart whole, so that a new member doesn't
/// compile until it is written or said not to matter.
class Encoder {
 public:
  struct Clock {
    u32 lane = kNone;
    Location location;  ///< Of the first wait that it was seen in.
  };

  /// With `separateTurns`, each entity's turn has a clock of its own.
  Encoder(const Slice& slice, const Sequels& sequels, const InvisibleCode& invisible, const Lanes& lanes,
          const Variables& variables, u32 mostValues, bool separateTurns);

  /// When it `counts`, throws Undecided if something has taken too many values by now.
  Shape encode(const Runtime& runtime, bool counts);
  /// Whether a step can be cut here.
  static bool canCut(const State& state);

  /// Those seen so far.
  const std::vector<Clock>& clocks() const { return clocks_; }
  Location placeOf(const State& state, const Pending& pending) const;

 private:
  static constexpr std::size_t kLargestValue = 1 << 20;

  void writeStage();
  void writeProduction();
  void writeTasks();
  void writeRun(TaskId root);
  void writeTask(TaskId id, std::vector<u32> clock);
  void writeVariable(const Variable& global, const Slot* slots);
  void writeLocals(TaskId keeper);
  bool isSpentLocal(const Variable& global) const;
  void writeEntities();
  void writeEntity(u32 row);
  void writeFrames(std::span<const Frame> frames, const Slot* slots, bool running);
  void writeWork();
  void writeJobs(const std::vector<Job>& jobs);
  void writeSlots(std::span<const TypeId> types, const Slot* slots, int depth = 0);
  void writeHandle(Slot handle);
  void writeEntries(TypeId entry, Slot entries, int depth);
  void writeTimers();
  template <class Write>
  void inLane(u32 lane, const Write& write);
  void addPending(Pending pending, std::vector<u32> clock);
  void count(const void* owner, std::size_t from, std::string_view name, Location location, TypeId type = kInt);
  const std::vector<u32>& neededRegisters(const Frame& frame, bool atCut);

  const Slice& slice_;
  const Summary& summary_;
  const Module& module_;
  const Sequels& sequels_;
  const InvisibleCode& invisible_;
  const Lanes& lanes_;
  const Variables& variables_;
  u32 mostValues_;
  bool separateTurns_, usesFrames_ = false;
  std::set<GlobalId> optionLists_;
  std::vector<const Variable*> globals_;
  std::map<std::tuple<FunctionId, u32, bool>, std::vector<u32>> registers_;
  std::unordered_map<const void*, std::unordered_set<u64>> seen_;
  std::map<std::vector<u32>, ClockId> clockIds_;
  std::vector<Clock> clocks_;

  const Runtime* runtime_ = nullptr;
  bool counts_ = false, timed_ = false;
  u32 lane_ = kNone;
  ByteWriter out_;
  Shape shape_;
  std::vector<u32> taskNumbers_, entityNumbers_;
  bool keysEntities_ = hasEntityKeys(module_.types);
  std::map<Slot, u64> gone_;  ///< If so, a number for each entity that is gone but still held.
  u32 tasks_ = 0;
};

}  // namespace fabula::explore
