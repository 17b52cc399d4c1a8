#pragma once

#include "vm/explore/budget.hpp"
#include "vm/explore/dice.hpp"
#include "vm/explore/encoder.hpp"
#include "vm/explore/menus.hpp"
#include "vm/interpreter/probed.hpp"

namespace fabula::explore {

/// Goes through all the ways in which a run can answer its own questions, one run after another.
class Odometer {
 public:
  /// The answer to the next question of this run, which has `range` of them.
  u32 answer(u32 range) {
    if (asked_ == digits_.size()) digits_.emplace_back();
    Digit& digit = digits_[asked_++];
    digit.range = std::max(digit.range, range);
    return digit.value % range;
  }
  u32 asked() const { return asked_; }
  /// For another run with the same answers.
  void rewind() { asked_ = 0; }
  /// False once all have been tried.
  bool advance() {
    rewind();
    while (!digits_.empty() && ++digits_.back().value >= digits_.back().range) digits_.pop_back();
    return !digits_.empty();
  }

 private:
  struct Digit {
    u32 value = 0, range = 0;
  };
  std::vector<Digit> digits_;
  u32 asked_ = 0;
};

/// The outcomes of one `random` that are searched.
inline constexpr u32 kMostOutcomes = 128;

/// What the rest of a step must know of the part before a cut.
struct Carry {
  std::set<u32> watches, touched;
  u32 laps = 0;          ///< Cuts that may be in a cycle.
  Micros settling = 0;   ///< Under strict timing, since the player's last input.
  bool loaded = false;   ///< It follows a load, so any condition may hold.
  bool instant = false;  ///< The step follows a wait in the background that may have taken no time.
};

/// Runs the VM, notes which variables it reads and writes, and makes the choices that the slice leaves open.
class Tracer final : public ProbedEngine, public Host {
 public:
  struct Parts {
    const Slice& slice;
    const InvisibleCode& invisible;
    const WalkBounds& walkBounds;
    const Lanes& lanes;
    const Counters& counters;
    const TellingRolls& rolls;
    Keys& keys;
    const Variables& variables;
    const Menus& menus;
    Refinements& refinements;
    Budget& budget;
  };
  /// What one run has done.
  struct Trail {
    std::vector<u32> writes;
    Carry carry;
    std::set<u32> spent;         ///< Variables that have been read for the last time.
    std::set<ScriptId> scripts;  ///< Whose runs have begun or gone on.
    std::optional<Stand> placed;
    bool handedOver = false;
    bool aimed = false;  ///< The player's newest walk goes to the point that it has in the real game.
    bool cut = false;
    bool guessed = false;   ///< It is one of several outcomes.
    bool mattered = false;  ///< It has done something that matters, or moved a thing otherwise than by a player's walk.
  };

  Tracer(const Parts& parts, bool cuts);

  void beginMove(std::span<const u32> values, bool isStart);
  Facts takeReads() { return std::move(reads_); }
  /// The player's luck decides the `rolls`, and what is left out of the position the `choices`.
  void beginRun(const Carry& carry, Odometer& rolls, Odometer& choices);
  Trail& trail() { return trail_; }
  const Trail& trail() const { return trail_; }

  /// Notes that the move depends on the variable, unless that is none, or was written before.
  void read(u32 variable);
  void write(u32 variable);
  /// Both, and again after each cut: for a lane, or what else may change later in the step without an instruction.
  void touch(u32 variable);
  void touch(const std::vector<u32>& lanes);
  /// Finds out whether an untested option is on offer, and takes it away if it isn't.
  bool test(Runtime& runtime, TaskId task, std::size_t option);
  /// Likewise for all of the open choices' that pass.
  void testOpen(Runtime& runtime, const std::function<bool(TaskId, const Menus::Entry&)>& which);

  /// Whether some run has drawn so often that its outcomes can't be gone through.
  bool drewTooOften() const { return drewTooOften_; }

  bool before(Runtime& runtime, Frame& frame, const Instruction& instruction) override;
  std::optional<i64> draw(i64 range) override;
  void working() override { parts_.budget.spend(kMillisecondOfWork); }

 private:
  static constexpr u32 kMostChoices = 4096;

  /// An ending or a `never` that depends on the room and variables alone.
  struct Watch {
    bool readsRoom = false;
  };
  /// A guard that runs out of its place.
  struct Probe {
    std::size_t depth = 0;
    u32 end = 0;
    bool offered = false;
  };

  /// Counters that are beyond a limit, and whether above.
  using Beyond = std::vector<std::pair<CellId, bool>>;

  static std::array<Slot, 3> firstArguments(const Runtime& runtime, const Frame& frame, const Instruction& call);

  void indexConditions();
  bool steer(Runtime& runtime, Frame& frame, const Instruction& instruction);
  bool prepare(Runtime& runtime, const Instruction& instruction);
  bool cutsHere(Runtime& runtime, bool rollsMultiply = false);
  void findAccesses(const Runtime& runtime, const Frame& frame, const Instruction& instruction);
  void findAccesses(const Runtime& runtime, const Frame& frame, const Place& place, bool loads);
  void findAccesses(const Runtime& runtime, Builtin builtin, const Slot* arguments);
  void findEntry(const Runtime& runtime, const Frame& frame, const Instruction& instruction, CellId dictionary);
  void touchStateVariables(const Runtime& runtime, const Instruction& jump);
  void observe(Runtime& runtime, const Frame& frame, const Instruction& instruction);
  void observe(Runtime& runtime, Builtin builtin, const Slot* arguments);
  CellId counterAt(const Instruction& instruction) const;
  double clampLocal(Runtime& runtime, CellId local) const;
  void count(Runtime& runtime, const Frame& frame, const Instruction& instruction);
  Beyond beyondIn(NodeId value) const;
  void movement(const Runtime& runtime, Builtin builtin, const Slot* arguments);
  u32 choose(u32 range);
  bool isFresh(u32 variable) const { return writtenIn_[variable] != run_ && seenIn_[variable] != run_; }
  void findFloors(const Runtime& runtime, bool switches);
  u32 ofThing(CellKind kind, Slot thing) const;
  u32 changed(CellKind kind, Slot thing);
  [[noreturn]] void admitChangingScenery(CellKind kind, ThingId thing);
  [[noreturn]] void doubtOutside(const Runtime& runtime, const Instruction& instruction) const;

  Parts parts_;
  const Slice& slice_;
  const Summary& summary_;
  const Variables& variables_;
  bool cuts_;
  std::vector<Watch> watches_;
  Table<FunctionId, u32> watchOf_;
  std::vector<std::vector<u32>> watchers_;  ///< For each variable.

  std::span<const u32> values_;
  bool isStart_ = false, drewTooOften_ = false;
  Facts reads_;
  u64 move_ = 0, run_ = 0;
  std::vector<u64> readIn_, seenIn_, writtenIn_;  ///< For each variable, the last move, run and run.

  Trail trail_;
  Odometer *rolls_ = nullptr, *choices_ = nullptr;
  std::optional<Probe> probe_;
  std::map<CellId, bool> beyond_;  ///< The counters that this run has found beyond a limit, and whether above.
  u32 freshReads_ = 0, readingStatements_ = 0;
  double breadth_ = 1, rolled_ = 1;  ///< In how many ways those reads, and the draws, could have gone.
  bool statementRead_ = false, mayCycle_ = false;
  /// For each instruction, the dictionary of variables that it uses or copies, if there are any such.
  std::vector<CellId> dictionaries_;
  bool holdsEntry_ = false;           ///< A register may hold such a copy, or a position in it.
  NodeId node_;                       ///< The instruction that runs.
  std::vector<u32> loaded_, stored_;  ///< By it.
};

}  // namespace fabula::explore
