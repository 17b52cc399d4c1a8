#pragma once

#include <algorithm>
#include <array>

#include "vm/events/transitions.hpp"
#include "vm/heap/ascii.hpp"
#include "vm/tune/tuned_program.hpp"

namespace fabula::tune {

/// A handler's arguments.
struct Cursor {
  const Operation* at = nullptr;
  Slot* r = nullptr;  ///< The registers.
  Context* context = nullptr;
  i64 fuel = 0;          ///< As in Steps.
  Slot* self = nullptr;  ///< In a class's code, the fields of `self`, which lives. Always in the arena.
  double last = 0;
};

/// What one engine knows while tuned code runs. None of it outlives a stop.
///
/// Only the frame at which the engine entered is in Work::frames. Calls from there are noted here.
struct Context {
  static constexpr u32 kMaxFrames = 256;
  enum class Stop : u8 {
    Running,
    Exit,      ///< At `cursor`, for the plain interpreter.
    Waits,     ///< At `cursor`.
    Returned,  ///< From the frame that the engine entered.
    Idle,      ///< No frame is left.
  };

  Slot* memory = nullptr;  ///< The arena.
  Slot* globals = nullptr;
  Entity* entities = nullptr;
  const TunedProgram::Class* classes = nullptr;
  const Routine* routines = nullptr;
  Slot letters = 0;                     ///< The heap's.
  const Operation** call = nullptr;     ///< In `calls`: the one that the running code returns to.
  const Operation** deepest = nullptr;  ///< How far that may go.
  Slot* stackEnd = nullptr;
  Runtime* runtime = nullptr;
  Heap* heap = nullptr;

  Cursor cursor;  ///< Set at a stop, and before anything that can throw.
  Stop stop = Stop::Running;
  const Routine* entered = nullptr;
  /// Set while the entered frame is one of a frame's turns, and has no counted registers.
  Entities* turns = nullptr;
  Activation* activation = nullptr;  ///< Its activation, then.
  u32 framesBelow = 0;               ///< From Activation::origin up to the frame that the engine entered.
  u64 reactionKey = ~u64{0};         ///< The class and state that `reaction` was last looked up for.
  TunedProgram::Reaction reaction;
  Census* census = nullptr;
  u32 recentKinds = 0;
  const Operation* expected = nullptr;

  std::array<Operation, 2> bottom;  ///< A call that stands for the engine, then a Finish.
  std::array<Slot, kMaxResultSlots> results{};
  /// For each scratch register, a count of the last letter that it was given and that the heap doesn't keep.
  std::array<Slot, kScratchSlots> lent{};
  bool lends = false;
  /// Both are by frame, from the one that the engine entered. Inlined frames leave gaps.
  std::array<const Operation*, kMaxFrames> calls{};
  std::array<Slot*, kMaxFrames> referred{};  ///< The registers, of those that a reference leads to.

  /// The routine's frame, which has these registers and lies above so many others, is now the entered one.
  void focus(const Routine& routine, Slot* registers, u64 below) {
    cursor.r = referred[0] = registers;
    deepest = calls.data() + std::min<u64>(runtime->options.maxDepth - below - 1 - kMaxInlineDepth,
                                           kMaxFrames - 2 * kMaxInlineDepth - 2);
    entered = &routine;
    turns = nullptr;
    bottom[0].b = routine.size;
  }

  Heap::Header& header(Slot object) const { return *reinterpret_cast<Heap::Header*>(memory + object); }
  Slot* contents(Slot object) const { return memory + object + Heap::kHeaderSlots; }
  const u8* bytes(Slot string) const { return reinterpret_cast<const u8*>(contents(string)); }
  u8 firstByte(Slot string) const { return *bytes(string); }
  void retain(Slot object) const {
    if (object != 0) ++header(object).count;
  }
  Entity* find(Slot handle) const {
    Entity& entity = entities[static_cast<u32>(handle)];
    return entity.generation == handle >> 32 ? &entity : nullptr;
  }
};

inline Slot* addressIn(Slot slot) { return reinterpret_cast<Slot*>(static_cast<std::uintptr_t>(slot)); }

/// Runs from `context.cursor` until it stops.
void execute(Context& context);

/// The handler for this operation and as many as can be of those that usually follow it.
Handler handlerFor(const Operation& operation);
Handler handlerFor(Kind alone);
Handler countingHandler();

/// The out-of-line work of an operation. False if it can't be done, and nothing has changed. May move the arena, and
/// may throw ScriptError.
template <Kind>
bool assist(Context& context, const Operation& operation, Slot* r);

/// What the scheduler would do when the entered frame has returned, or meets a `goto` or a wait, as far as that is
/// quick. Each leaves the cursor at the code to go on with, or sets Context::stop.
void finish(Context& context);
void switchState(Context& context);
void suspend(Context& context);

}  // namespace fabula::tune
