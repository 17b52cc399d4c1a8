#pragma once

#include <mutex>

#include "vm/events/runtime.hpp"
#include "vm/tune/code.hpp"

namespace fabula::tune {

/// A program's tuned code, which machines on any threads share. Each function is tuned when an engine first asks for
/// it, so starting a game costs nothing for the code that hardly runs.
class TunedProgram {
 public:
  struct Reaction {
    MessageId message;
    const Routine* gateway = nullptr;
    const Routine* handler = nullptr;
  };
  struct State {
    const Routine* init = nullptr;
    const Routine* loop = nullptr;
    const Routine* exit = nullptr;
    u32 firstSlot = 0, slotCount = 0;
    std::vector<Reaction> reactions;
  };
  struct Class {
    std::vector<const Routine*> methods;
    std::vector<State> states;  ///< One up, so that the first stands for no state.
    std::vector<Reaction> reactions;
    /// A new entity's fields, in whole groups. Empty if the host hears of one, or a first value has to be made.
    std::vector<std::array<Slot, Arena::kSmallest>> fresh;
    u32 block = 0;  ///< Their size in the arena.
    bool stateless = false, native = false;
    std::string_view prefix;
    std::span<const u32> counted;
  };

  /// The program outlives this. With `counting`, operations run one by one, and engines count what follows what.
  explicit TunedProgram(const Program& program, bool counting = false);

  const Program& program() const { return program_; }
  bool counting() const { return counting_; }
  const Class* classes() const { return classes_.data(); }
  const Routine* routines() const { return routines_.data(); }

  /// Perhaps not tuned yet.
  const Routine& routine(FunctionId id) const { return routines_[id.index]; }
  /// Null for a function that is left to the plain interpreter.
  const Routine* ready(FunctionId id) const {
    const Routine& found = routines_[id.index];
    if (found.plainOnly) return nullptr;
    if (found.room.load(std::memory_order_acquire) == Routine::kNotReady) tune(id);
    return &found;
  }

  /// Whether a call of this method can reach another function.
  bool isReplaced(FunctionId method) const { return replaced_[method.index]; }

 private:
  void tune(FunctionId id) const;
  const Routine* optional(FunctionId id) const { return id ? &routines_[id.index] : nullptr; }
  std::vector<Reaction> reactionsOf(const std::vector<fabula::Reaction>& reactions) const;
  void indexClass(ClassId id);

  const Program& program_;
  bool counting_;
  mutable std::vector<Routine> routines_;
  mutable std::mutex tuning_;
  std::vector<Class> classes_;
  std::vector<bool> replaced_;
};

/// How often each run of one to four operations came up, by their kinds plus one: a byte each, the last lowest.
using Census = std::unordered_map<u32, u64>;

/// An engine for one machine. The program outlives it, as does `census`, which is filled in if the program is counting.
std::unique_ptr<Engine> makeEngine(const TunedProgram& program, Census* census = nullptr);

std::string_view nameOf(Kind kind);
/// A function's tuned code, for people to read.
std::string listing(const TunedProgram& program, FunctionId function);

}  // namespace fabula::tune
