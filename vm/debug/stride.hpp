#pragma once

#include "vm/debug/timeline.hpp"

namespace fabula::debug {

/// How far one `step`, `next` or `finish` goes. The last two stay with the script or entity that they began in, for as
/// long as it has anything left to run.
class Stride {
 public:
  enum class Kind : u8 { Step, Next, Finish };

  /// Begins in the running code, or else in a task that waits.
  Stride(Kind kind, const Machine& machine, TaskId waiting = {});

  bool endsAt(const Moment& moment) const;
  /// How much time must pass for the code that it follows to go on; nothing if that waits for something else.
  std::optional<Micros> timeToGoOn() const;
  /// With nothing left to run: whether it is to end in what a later command runs.
  bool outlastsInput() const;

 private:
  /// Where the running code is.
  struct Position {
    ScriptId script;
    TaskId task;
    u32 generation = 0;
    Slot entity = 0;  ///< For state code.
    u32 depth = 0;    ///< Of calls, counting each `run`.
    std::size_t activations = 0;
    std::array<u64, 4> occasion{};  ///< Differs between two pieces of code that the scheduler started.
  };
  Position position() const;
  Position positionOf(TaskId waiting) const;
  void placeInScript(Position& position, TaskId task) const;
  /// Its own task, while that waits.
  const Task* waitingTask() const;

  const Runtime& runtime_;
  Kind kind_;
  Position from_;
};

}  // namespace fabula::debug
