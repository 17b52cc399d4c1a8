#pragma once

#include <functional>

#include "vm/machine/machine.hpp"

/// Where a game's time goes.
namespace fabula::profile {

/// Times are in nanoseconds.
struct Profile {
  struct Row {
    std::string_view kind;  ///< routine, native, script, state, rule, action, line or runtime.
    std::string name;
    Location location;
    u64 calls = 0, own = 0, total = 0;
  };
  /// One chain of calls, outermost first, with the time spent at its end. A recursion comes back to its first call.
  struct Stack {
    std::vector<u32> rows;
    u64 own = 0;
  };
  std::vector<Row> rows, lines;  ///< Only what ran, by its own time, dearest first.
  std::vector<Stack> stacks;
};

/// A machine that it drives runs on the plain interpreter, with a look at the clock at each statement and call.
class Profiler : public Driver {
 public:
  virtual Profile result() const = 0;
};

/// For machines of this game. The clock gives nanoseconds.
std::unique_ptr<Profiler> makeProfiler(std::shared_ptr<const Game> game, std::function<i64()> clock);

/// With at most so many rows, and as many lines.
std::string tableOf(const Module& module, const Profile& profile, std::size_t most);
/// A sampled profile in speedscope's own format.
std::string speedscopeOf(const Module& module, const Profile& profile);

}  // namespace fabula::profile
