#pragma once

#include <optional>
#include <set>
#include <span>
#include <string_view>

#include "vm/bytecode/classes.hpp"
#include "vm/heap/arena.hpp"

namespace fabula {

/// What a host is told about a line, beside its text.
struct LineLabel {
  std::string_view id;  ///< Empty for text that is no line.
  std::span<const std::string> tags;

  /// As hosts get them: a string or none, and a list.
  Value idValue() const { return id.empty() ? Value() : Value::ofString(std::string(id)); }
  Value tagsValue() const {
    Value list = Value::ofList({});
    for (const std::string& tag : tags) list.items.push_back(Value::ofString(tag));
    return list;
  }
};

/// Something that the player would notice: a line of the trace.
struct Effect {
  Micros time = 0;
  std::string_view name;
  std::vector<Value> arguments;
  std::vector<LineLabel> labels;  ///< One for a `sayLine`, and one for each of `options`.
};

/// Whoever runs a game: an engine, the command line, the debugger, the search. The defaults are a host that isn't
/// there. A callback may read the machine, and may throw ScriptError to fail the script; it may not run the machine.
class Host {
 public:
  enum class Native : u8 { Unbound, Done, Pending };

  virtual ~Host() = default;

  virtual void effect(const Effect&) {}

  /// Whether the host will end this line or walk itself, with a Finish. Asked only under Options::offerRequests.
  virtual bool takeOver(u64 /*request*/, const Effect&) { return false; }
  /// A request that the host had taken is void: its walk was interrupted, or its code cancelled.
  virtual void cancel(u64 /*request*/) {}

  /// The arguments are lent. The result starts as zeros, and owns what is put in it; a call that throws leaves it so.
  /// Only a latent function has a request, and only it may be left Pending, until a Finish. One that is Unbound may be
  /// asked for twice.
  virtual Native callNative(FunctionId, std::span<const Slot> /*arguments*/, std::span<Slot> /*result*/,
                            u64 /*request*/) {
    return Native::Unbound;
  }
  /// A native field is about to be read, or has been written. `entity` is 0 for a global.
  virtual void fetchNative(Slot /*entity*/, const Variable&) {}
  virtual void flushNative(Slot /*entity*/, const Variable&) {}
  /// For entities of a native class, or of one that expands it.
  virtual void nativeCreated(Slot /*entity*/) {}
  virtual void nativeDestroyed(Slot /*entity*/) {}

  /// The result of a random draw from 0 to `range` - 1, if the host wants to choose it. Queued rolls come first.
  virtual std::optional<i64> draw(i64 /*range*/) { return std::nullopt; }

  /// Called about once a millisecond during a long path search, which no pause can interrupt. Any exception stops the
  /// search; one that isn't a ScriptError leaves `run`, and the machine must then be restored or dropped.
  virtual void working() {}
};

/// For debuggers and coverage. Each returns whether to pause; the machine then goes on from just after that call.
class Observer {
 public:
  virtual ~Observer() = default;

  /// Before the statement runs. Only while stepping.
  virtual bool statement(FunctionId, u32 /*statement*/) { return false; }
  /// After the entry is traced, before `init`. Only while stepping.
  virtual bool stateEntered(Slot /*entity*/, u32 /*state*/) { return false; }
  /// Its turn has come, and nothing has handled it yet. Only while stepping.
  virtual bool eventTaken(std::string_view /*name*/) { return false; }
  virtual bool messageTaken(MessageId, Slot /*target*/) { return false; }
  /// Before an REA action runs. Only while stepping.
  virtual bool action(ReaActionId) { return false; }
  /// Time has moved, and nothing has run at the new instant.
  virtual bool timeMoved() { return false; }
};

struct Options {
  /// Speech is log, sayLine, options, ending and quit.
  enum class Trace : u8 { Nothing, Speech, Everything };

  Micros frame = 20'000;
  u64 seed = 0;
  u64 maxSteps = 100'000'000;
  u64 maxMemory = u64{1} << 30;
  u32 maxDepth = 10'000;
  Micros maxSettle = 600'000'000;
  u32 threads = 1;  ///< For REA. 0 is as many as the machine has.
  Trace trace = Trace::Everything;
  std::optional<std::set<std::string, std::less<>>> effects;  ///< If set, only those of these names are traced.
  Allocator allocator;
  std::string language;  ///< As `languageTag` spells it. Empty for the source's.
  bool offerRequests = false;
  bool optimize = true;  ///< Off, the plain interpreter runs everything.
  /// How often the plain interpreter goes on with a function before that is tuned: most code runs too little to repay
  /// it. Debug builds tune at once, so that the tests' short scripts reach the tuned engine.
#ifdef NDEBUG
  u32 warmUp = 1000;
#else
  u32 warmUp = 0;
#endif
};

}  // namespace fabula
