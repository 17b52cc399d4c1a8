#pragma once

#include "vm/explore/budget.hpp"
#include "vm/explore/clocks.hpp"
#include "vm/interpreter/probed.hpp"

namespace fabula::explore {

/// Goes through all the ways in which a run can answer its own questions, one run after another.
class Odometer {
 public:
  /// The answer to the question at this place in the run, which has `range` of them.
  u32 answer(u32 place, u32 range) {
    if (place >= digits_.size()) digits_.resize(place + 1);
    digits_[place].range = std::max(digits_[place].range, range);
    return digits_[place].value % range;
  }
  /// False once all have been tried.
  bool advance() {
    while (!digits_.empty() && ++digits_.back().value >= digits_.back().range) digits_.pop_back();
    return !digits_.empty();
  }

 private:
  struct Digit {
    u32 value = 0, range = 0;
  };
  std::vector<Digit> digits_;
};

/// What one way through a move has done so far.
struct Trail {
  Facts writes;
  std::vector<Draw> draws;
  u32 rolls = 0;  ///< Those of the draws that the player's luck decides, and not the timing.
  Clocks clocks;
};

/// Thrown when a sentence that was left out could interrupt a walk in the background.
struct StuttersMatter {};

/// Runs the VM, notes which variables it reads and writes, and makes the choices that the slice leaves open.
class Tracer final : public ProbedEngine, public Host {
 public:
  Tracer(const Slice& slice, const InvisibleCode& invisible, const WalkBounds& walkBounds, Variables& variables,
         Budget& budget);

  void beginMove(const Position& position, RoomId room, bool isStart);
  /// Notes that the move depends on the variable, unless that is none, or was written before.
  void read(u32 variable);
  Facts takeReads() { return std::move(reads_); }

  /// What runs until `endStep` adds to the trail. Its draws come from `rolls`, or without that from `choices`.
  void beginStep(Trail& trail, Odometer& choices, Odometer* rolls, bool afterUnknownWalk);
  /// Throws Undecided.
  void endStep(const Runtime& runtime);
  /// How long a timer that the step has set may take.
  Clocks::Span durationOf(const Runtime& runtime, const Pending& pending) const;
  /// Whether some run has drawn so often that its outcomes can't be gone through.
  bool drewTooOften() const { return drewTooOften_; }

  bool before(Runtime& runtime, Frame& frame, const Instruction& instruction) override;
  std::optional<i64> draw(i64 range) override;

 private:
  void indexConditions();
  void load(const Runtime& runtime, u32 variable);
  void write(u32 variable);
  void observe(Runtime& runtime, const Frame& frame, const Instruction& instruction);
  void builtin(Runtime& runtime, const Frame& frame, const Instruction& instruction);
  void visibility(const Runtime& runtime, std::string_view name, bool writes);
  void movement(Runtime& runtime, Builtin builtin, const std::array<Slot, 3>& arguments);
  bool knowsTarget() const;
  u32 ofThing(CellKind kind, Slot thing) const;
  [[noreturn]] void doubtOutside(const Instruction& instruction) const;

  /// An ending or a `never` that depends on the room and variables alone.
  struct Watch {
    bool readsRoom = false;
    u64 touchedIn = 0;  ///< The last step by which one of its variables had been written.
  };

  const Slice& slice_;
  const Summary& summary_;
  const InvisibleCode& invisible_;
  const WalkBounds& walkBounds_;
  Variables& variables_;
  Budget& budget_;
  std::vector<Watch> watches_;
  Table<FunctionId, u32> watchOf_;
  std::vector<std::vector<u32>> watchers_;  ///< For each variable.

  const Position* position_ = nullptr;
  RoomId room_;
  bool isStart_ = false, drewTooOften_ = false;
  Facts reads_;
  u64 move_ = 0, step_ = 0;
  std::vector<u64> readIn_, writtenIn_;  ///< For each variable, the last move and step.

  Trail* trail_ = nullptr;
  Odometer *choices_ = nullptr, *rolls_ = nullptr;
  u32 choicesMade_ = 0;
  bool afterUnknownWalk_ = false, exactWalk_ = false;
  NodeId node_;  ///< The instruction that runs.
};

}  // namespace fabula::explore
