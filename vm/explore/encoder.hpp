#pragma once

#include <unordered_set>

#include "vm/explore/invisible.hpp"
#include "vm/explore/variables.hpp"
#include "vm/support/bytes.hpp"

namespace fabula::explore {

/// A timer, or an entity's `WalkTo`, that is not invisible code.
struct Pending {
  u64 id = 0;  ///< Stays the same for as long as it is pending, and grows with the time of its making.
  Timer timer;
};

/// All of a game at rest that can matter and is no variable.
struct Shape {
  std::string bytes;  ///< Equal for games that go on alike, given equal variables and, under loose timing, clocks.
  std::vector<Pending> pending;  ///< In an order that follows from the bytes.
  std::optional<Location> turn;  ///< Of the first entity that has something to do in the next frame.
};

/// Writes shapes. Tasks and entities go by their order and not their rows, deadlines count from now, and a waiting
/// frame gives only the registers that will be needed.
class Encoder {
 public:
  Encoder(const Slice& slice, const InvisibleCode& invisible, const Variables& variables, u32 mostValues);

  /// When it `counts`, throws Undecided if something has taken too many values by now.
  Shape encode(const Runtime& runtime, bool counts);

 private:
  void writeStage();
  void writeProduction();
  void writeRun(TaskId root);
  void writeWait(TaskId id);
  void writeEntity(const Entity& entity);
  void writeFrames(const Task& task);
  void writeSlots(std::span<const TypeId> types, const Slot* slots, int depth = 0);
  void writeHandle(Slot handle);
  void writeTimers();
  void count(const void* owner, std::size_t from, std::string_view name, Location location);
  const std::vector<u32>& neededRegisters(const Frame& frame);

  const Slice& slice_;
  const Summary& summary_;
  const Module& module_;
  const InvisibleCode& invisible_;
  u32 mostValues_;
  bool usesFrames_ = false;
  std::vector<const Variable*> globals_;
  std::map<std::pair<FunctionId, u32>, std::vector<u32>> registers_;
  std::unordered_map<const void*, std::unordered_set<u64>> seen_;

  const Runtime* runtime_ = nullptr;
  bool counts_ = false, timed_ = false;
  ByteWriter out_;
  Shape shape_;
  std::vector<u32> taskNumbers_, entityNumbers_;
  u32 tasks_ = 0;
};

}  // namespace fabula::explore
