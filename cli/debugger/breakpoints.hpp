#pragma once

#include <map>

#include "cli/debugger/expressions.hpp"
#include "cli/debugger/passes.hpp"
#include "vm/debug/blame.hpp"

namespace fabula::cli {

struct Breakpoint {
  enum class Kind : u8 { Line, State, Event, Routine, Watch };
  Kind kind = Kind::Line;
  std::string subject;  ///< A file, `Class.State`, an event, a routine, or an expression.
  u32 line = 0;         ///< After it has moved to one with code.
  std::string condition;
  std::string passes;   ///< Which passes stop, of those where the condition holds: see Passes.
  std::string message;  ///< If set, it logs this in place of stopping, with the value of each `{expression}`.
  u32 number = 0;       ///< Left as 0, it gets the next.

  bool operator==(const Breakpoint&) const = default;

  /// `game.carl:7 if n > 2`, `state Guard.Rest`.
  std::string describe() const;
};

/// Breakpoints and watches: the reasons to stop that hold forwards and backwards. Throws DebugError.
class Breakpoints {
 public:
  /// Why the game stopped, and at which tick the cause lies.
  struct Hit {
    u64 tick = 0;
    u32 number = 0;
    bool watch = false;
    std::string note;
    Location written;  ///< For a watch.
  };

  Breakpoints(Player& player, Expressions& expressions) : player_(player), expressions_(expressions) {}

  /// A watch is bound to `call` if it names anything of that frame.
  Breakpoint add(Breakpoint wanted, const debug::Call* call);
  bool remove(u32 number);
  /// Whether it is a watch that holds in one frame alone.
  bool isFramed(u32 number) const;
  std::vector<Breakpoint> all() const;
  bool empty() const { return entries_.empty(); }
  /// After a reload. Returns a line for each that no longer fits, and has been deleted.
  std::vector<std::string> resolveAgain();

  /// As for debug::Judge. What happens `again` is neither counted nor logged.
  void begin(const debug::Moment* moment, u64 tick);
  std::optional<Hit> hit(const debug::Moment* moment, u64 tick, bool again);

  /// The index of the one file that this path or name stands for.
  u32 findFile(std::string_view name) const;
  /// Whether the name is a state's, an event's or a routine's.
  Breakpoint::Kind kindOf(std::string_view name) const;

  std::function<void(const std::string&)> log;  ///< Takes the breakpoints' messages.

 private:
  struct Site {
    u32 statement = 0;
    std::optional<Expression> condition;
    std::vector<std::pair<std::string, std::optional<Expression>>> message;  ///< Each value, after the text before it.
  };
  struct Entry {
    Breakpoint breakpoint;
    std::map<FunctionId, Site> sites;
    std::map<u32, Site> actions;
    Site own;  ///< For a state, an event or a watch.
    Passes passes;
    ClassId type;
    u32 state = kNone;
    Expression watched;
    debug::Call frame;  ///< Where a framed watch was set; for a state, a routine of its class.
    Slot self = 0;
    std::optional<Value> last;
  };
  /// The latest statement at one depth of calls.
  using Recent = debug::EconomyBlame::Writer;

  debug::Inspector inspector() const { return debug::Inspector(player_.machine()); }
  void resolve(Entry& entry, const debug::Call* call) const;
  void resolveLine(Entry& entry) const;
  void resolveState(Entry& entry) const;
  void resolveWatch(Entry& entry, const debug::Call* call) const;
  void resolveRoutine(Entry& entry) const;
  Site compileSite(const Breakpoint& breakpoint, const debug::Call* call, u32 statement = 0) const;
  Site compileSite(const Breakpoint& breakpoint, FunctionId function, u32 statement) const;
  /// Null unless the moment is at the breakpoint.
  const Site* siteAt(const Entry& entry, const debug::Moment& moment) const;
  /// Tests the condition, counts the pass and logs.
  bool stops(Entry& entry, const Site& site, const debug::Call& call, bool again, std::string& note);
  std::string messageOf(const Site& site, const debug::Call& call);
  std::optional<Value> watchedValue(const Entry& entry);
  Recent writer(const Entry& entry);
  void remember(const debug::Moment& moment, u64 tick);

  Player& player_;
  Expressions& expressions_;
  std::vector<Entry> entries_;
  u32 nextNumber_ = 1;
  std::vector<Recent> recent_;
  debug::EconomyBlame economy_;
};

}  // namespace fabula::cli
