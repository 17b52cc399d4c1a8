#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <vector>

#include "vm/events/program.hpp"

/// The tuned form of a function.
///
/// Its frames lie on the stack exactly where the plain interpreter's would, those of inlined calls too, so leaving it
/// only takes writing the values that it has put off writing, and noting the frames. Above a frame's plain registers
/// come the frames of inlined calls and the arguments of the next call, then values hoisted out of the running loops,
/// then scratch.
namespace fabula::tune {

inline constexpr u32 kInlineSlots = 200, kHoistedSlots = 56, kScratchSlots = 16;
inline constexpr u32 kExtraSlots = kInlineSlots + kHoistedSlots + kScratchSlots;
inline constexpr u32 kMaxInlineDepth = 3;
inline constexpr u32 kMaxResultSlots = 32;

enum Trait : u16 {
  kGives = 1,  ///< Its one effect is a new, uncounted value in a.
  kReadsB = 2,
  kReadsC = 4,
  kUnary = kGives | kReadsB,
  kBinary = kUnary | kReadsC,
  kLeavesReal = 8,
  kExits = 16,
  kJumps = 32,
  kUsuallyJumps = 64,
  kEnds = 128,      ///< What follows it is only known as it runs.
  kAssisted = 256,  ///< All or part of its work is out of line.
};

enum class Kind : u8 {
#define FABULA_OPERATION(name, traits) name,
#include "vm/tune/operations.def"
#undef FABULA_OPERATION
};

inline constexpr u16 kTraits[] = {
#define FABULA_OPERATION(name, traits) traits,
#include "vm/tune/operations.def"
#undef FABULA_OPERATION
};

inline constexpr std::size_t kKindCount = std::size(kTraits);
constexpr bool has(Kind kind, Trait trait) { return (kTraits[static_cast<u8>(kind)] & trait) != 0; }

struct Context;
struct ExitPoint;
struct Operation;

/// What a handler needs at once is passed in machine registers. See Cursor.
using Handler = void (*)(const Operation* at, Slot* registers, Context* context, i64 fuel, Slot* self, double last);

struct Operation {
  Handler handler = nullptr;  ///< Runs this operation, and perhaps the few that follow it.
  Kind kind = Kind::Exit;
  u16 d = 0;
  u32 a = 0, b = 0, c = 0;
  u64 k = 0;
  const ExitPoint* exit = nullptr;
};

/// One frame's worth of tuned code: the function itself, or a call inlined in it.
struct Site {
  FunctionId function;
  const Site* caller = nullptr;
  u32 resumeAt = 0;  ///< The caller's pc, past the call.
  u32 base = 0;      ///< From the outermost site's registers.
  u32 depth = 0;
  std::vector<u32> idle;      ///< Counted registers that tuned code never touches, so that they hold anything.
  std::vector<u32> borrowed;  ///< Counted parameters that live on the caller's count.
};

/// How the plain interpreter takes over at an operation.
struct ExitPoint {
  const Site* site = nullptr;
  u32 pc = 0;
  const Operation* repairs = nullptr;  ///< The writes that were put off, up to an Exit; null if there are none.
};

struct Body {
  std::vector<Operation> code, repairs;
  std::vector<ExitPoint> exits;
  std::deque<Site> sites;
  std::vector<const Operation*> entries;  ///< For each plain pc, where a plain frame can go on; mostly null.
};

/// A function, tuned when it is first asked for. After that it never changes.
struct Routine {
  static constexpr u32 kNotReady = 1U << 30;

  /// The slots that a call needs. It is set last, and until then no stack is long enough.
  std::atomic<u32> room{kNotReady};
  FunctionId function;
  const Operation* start = nullptr;           ///< With arguments that are borrowed, and nothing else set.
  const Operation* fresh = nullptr;           ///< With arguments that are counted.
  const Operation* const* entries = nullptr;  ///< The body's.
  std::span<const u32> counted;               ///< As in Program::FunctionInfo.
  u32 size = 0;                               ///< Its plain registers.
  u32 parameterSlots = 0;
  TypeId result;
  bool hasSelf = false;
  bool plainOnly = false;
  std::unique_ptr<const Body> body;
};

/// Whether a result travels in a machine register, rather than through Context::results.
inline bool isLightResult(const Module& module, TypeId result) {
  const std::vector<TypeId>& slots = module.types[result].slots;
  return slots.size() == 1 && !module.types[slots[0]].isCounted();
}

}  // namespace fabula::tune
