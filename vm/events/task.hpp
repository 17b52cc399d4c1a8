#pragma once

#include <array>
#include <string>
#include <vector>

#include "vm/bytecode/ids.hpp"
#include "vm/bytecode/wait.hpp"
#include "vm/heap/slot.hpp"
#include "vm/support/value.hpp"
#include "vm/text/wording.hpp"

namespace fabula {

using TaskId = Id<struct TaskTag>;
using Nouns = std::array<ThingId, 2>;

struct Frame {
  /// Its entity has left the state that this code belongs to: it ends when control comes back to it.
  static constexpr u32 kAbandoned = 0;

  FunctionId function;
  u32 pc = 0;          ///< The next instruction: the one before it is the one that runs, calls or waits.
  u32 base = 0;        ///< Where its registers start.
  u32 resume = kNone;  ///< kAbandoned, or an engine's own note of `pc`, or kNone.
};

/// Member by member: copying a struct that was only just written stalls the CPU.
inline void addFrame(std::vector<Frame>& frames, FunctionId function, u32 pc, u32 base) {
  Frame& frame = frames.emplace_back();
  frame.function = function;
  frame.pc = pc;
  frame.base = base;
}

/// Text that stays on show, with what it takes to put it into another language.
struct ShownLine {
  LineId line;  ///< None for text that is no line and has no tags.
  /// A record of its placeholders' values. That of a description is a list: its line's id, and its text.
  Value fillings;
};

struct Option {
  std::string text;
  u32 pc = 0;
  ShownLine shown;
};

/// The locals of one run of a script's body, in the order of `localSlots`. While the body's code runs they change
/// places with their globals, which is where that code finds them.
struct BodyLocals {
  FunctionId body;  ///< None if it has no locals.
  std::vector<Slot> slots;
};

/// Code that waits: a token on a place.
///
/// A script's run is a tree of tasks. The root lingers; a task that forks becomes the parent of its branches; when the
/// fork completes while some of them go on, it stays behind, lingering, and a new sibling runs what follows. A script's
/// task holds no registers: a body's locals are kept by the root or the `run` above it. An entity's task is alone, and
/// holds its frames. A click on the floor has a task too.
struct Task {
  // All that an entity's timed wait touches comes first, so that a crowd's tasks take few cache lines.
  Wait wait = Wait::Unused;
  bool background = false;
  bool done = false;   ///< The wait is over: it goes on in its entity's next turn.
  bool timed = false;  ///< It has a timer, at `due`.
  u32 timer = 0;       ///< That timer's place.
  Slot entity = 0;
  std::vector<Frame> frames;  ///< Outermost first; their bases count from the start of `slots`.
  std::vector<Slot> slots;
  u32 generation = 0;  ///< Grows whenever jobs that name it become void.
  FunctionId function;
  u32 pc = 0;  ///< After the instruction that waits; 0 in a root. For an entity's task, its innermost frame's.
  Micros due = 0;
  u64 order = 0;

  ScriptId script;
  Nouns nouns;
  TaskId parent, firstChild, lastChild, previous, next;
  u32 branch = 0;  ///< Which of its parent's it belongs to.
  u32 depth = 0;
  u32 pending = 0;        ///< Branches that have neither completed nor been interrupted.
  u32 winner = kNone;     ///< The first that completed.
  bool failed = false;    ///< One was interrupted.
  bool starting = false;  ///< Some haven't begun.

  Micros began = 0;
  std::string event;
  TaskId previousWaiter, nextWaiter;
  ThingId thing;            ///< Who speaks or walks.
  std::vector<Point> path;  ///< From where a thing's walk began.
  Point aim;                ///< Where that was to go, on the floor or not.
  Slot walker = 0;          ///< The entity that WalkTo moves.
  std::vector<Option> options;
  u64 request = 0;    ///< Set while the host is to end the wait.
  FunctionId native;  ///< The latent native that was called.
  /// Of the line, walk or native call, to ask a host again after a load. A line's end in its fillings, if it has any.
  std::vector<Value> arguments;
  std::vector<Value> outcome;  ///< The result that the host gave, if it did.
  BodyLocals locals;
  u32 chosen = 0;  ///< Which of the options that share its code was chosen, until that code has asked.

  /// The walk that a click on the floor began: it has no code, so nothing follows it.
  bool isFloorWalk() const { return entity == 0 && !script; }
};

}  // namespace fabula
