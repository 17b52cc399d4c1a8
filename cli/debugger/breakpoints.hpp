#pragma once

#include <map>

#include "cli/debugger/expressions.hpp"
#include "vm/debug/blame.hpp"

namespace fabula::cli {

struct Breakpoint {
  enum class Kind : u8 { Line, State, Event, Watch };
  Kind kind = Kind::Line;
  std::string subject;  ///< A file, `Class.State`, an event, or an expression.
  u32 line = 0;         ///< After it has moved to one with code.
  std::string condition;
  u32 number = 0;  ///< Left as 0, it gets the next.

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
  std::vector<Breakpoint> all() const;
  bool empty() const { return entries_.empty(); }
  /// After a reload. Returns a line for each that no longer fits, and has been deleted.
  std::vector<std::string> resolveAgain();

  /// As for debug::Judge.
  void begin(const debug::Moment* moment, u64 tick);
  std::optional<Hit> hit(const debug::Moment* moment, u64 tick);

  /// The index of the one file that this path or name stands for.
  u32 findFile(std::string_view name) const;

 private:
  struct Site {
    u32 statement = 0;
    std::optional<Expression> condition;
  };
  struct Entry {
    Breakpoint breakpoint;
    std::map<FunctionId, Site> sites;
    std::map<u32, Site> actions;
    ClassId type;
    u32 state = kNone;
    Expression watched;
    debug::Call frame;  ///< Where a framed watch was set.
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
  bool matches(Entry& entry, const debug::Moment& moment, std::string& note);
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
