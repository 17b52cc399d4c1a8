#pragma once

#include <deque>

#include "cli/debugger/breakpoints.hpp"
#include "cli/debugger/replay.hpp"
#include "vm/debug/stride.hpp"

namespace fabula::cli {

using debug::Stride;

/// Why a debugged game isn't running.
struct Stop {
  enum class Kind : u8 { Breakpoint, Watch, Step, Pause, Error, Input, Quit, Oldest, EndOfRecord };
  Kind kind = Kind::Input;
  std::string note;  ///< Whole lines, without the last one's end.
  u32 breakpoint = 0;
  Location written;  ///< For a watch.
};

/// One game under the debugger: what the prompt and the debug adapter share. Throws DebugError for what can't be done,
/// and is none the worse for it.
class Session final : private debug::Judge {
 public:
  struct Setup {
    std::shared_ptr<const Game> game;
    Options options;
    std::vector<ReaSeed> world;
    std::unique_ptr<PlayReader> input;  ///< May be null.
    std::unique_ptr<Replay> replay;     ///< Takes the place of all four.
    Player::Patching patching;
    std::function<bool()> interrupted;  ///< Asked every now and then while it runs. It may change the breakpoints.
  };

  /// The audience sees each effect once, however often the game is replayed.
  Session(Setup setup, Audience& audience, Destinations& files);

  Stop resume();
  /// In the running code, or else in a task that waits.
  Stop stride(Stride::Kind kind, TaskId waiting = {});
  Stop back();
  Stop reverse();
  /// A line of a play file. Nothing if it only looked at the game, which is where it was.
  std::optional<Stop> play(const std::string& line);
  /// Returns a line for each breakpoint that is lost. The past is forgotten.
  std::vector<std::string> reload();

  /// Innermost first.
  std::vector<debug::Call> calls() const { return inspector().runningCalls(timeline_->moment()); }
  debug::Named inspect(std::string_view text, const debug::Call* call);
  Value evaluate(std::string_view text, const debug::Call* call) { return inspect(text, call).value; }
  /// `NAME = EXPR`. The old future is dropped.
  void assign(std::string_view text, const debug::Call* call);
  /// With `var` parameters followed; at an REA action, its sources with their targets.
  std::vector<debug::Named> locals(const debug::Call& call);
  /// What has been played and changed up to here, as a play file. Refused if its replay would differ.
  std::string recording() const;

  /// After an error: whether a record says what followed it, or may yet.
  bool goesOnAfterError() const {
    return setup_.replay &&
           (timeline_->isReplaying() || setup_.replay->playback.live || setup_.replay->playback.hasMore());
  }

  /// An interruption that came while nothing ran is meant for nothing.
  void forgetInterruption() const { setup_.interrupted(); }

  /// A play command has been typed, and the one before it has stopped again.
  bool hasCommandWaiting() const { return !typed_.empty(); }

  Breakpoints& breakpoints() { return breakpoints_; }
  Player& player() { return player_; }
  const Machine& machine() const { return player_.machine(); }
  const Module& module() const { return machine().module(); }
  debug::Inspector inspector() const { return debug::Inspector(machine()); }

 private:
  /// A change in the middle of a command.
  struct Edit {
    Cue cue;
    bool scripted = false;              ///< It came from the input file, and is made again if it has been undone.
    std::optional<std::size_t> commit;  ///< The timeline's, once it has been made.
    bool placed = true;                 ///< The cue names its moment.
  };
  struct Played {
    std::string line;
    u32 number = 0;  ///< Its line in the input file, if it came from there.
    std::vector<Edit> edits;
    bool runsNothing = false;  ///< The game was at rest, and is so but for endings that are yet to be tested.
    bool follows = false;      ///< It came before that test of the line before it.
    std::string saves;         ///< The `save` lines that were typed after it. Going over it again repeats none.
  };

  bool isWatchful() const override { return stride_ || !breakpoints_.empty() || awaitsCue(); }
  void begin(const debug::Moment* moment, u64 tick) override;
  std::optional<u64> judge(const debug::Moment* moment, u64 tick) override;

  Stop run();
  Stop stopFor(debug::Timeline::Halt halt);
  Stop rewind();
  /// Gives the next play command, if there is one.
  bool giveNext();
  void give(Played played, bool loads = false);
  void commit(Played played);
  /// Forgets the inputs that follow this point. The input file's are to be played again.
  void dropLaterInputs();
  Played readNext();
  /// Nothing if there is more of the record to run.
  std::optional<Stop> followRecord();
  void requireOwnGame() const;
  /// The past is forgotten.
  void changeMachine(const std::function<void()>& change);

  // recording.cpp
  bool rests() const;
  /// For a `set`, `roll` or `expect` that is about to be given to a game that rests.
  Played givenAtRest(const std::string& line) const;
  /// Notes a change that has just been made to a game that doesn't rest.
  void noteEdit(Cue cue, bool nameable = true);
  bool awaitsCue() const;
  /// Counts the moment for the input file's cues. True if one is due.
  bool countForCues(const debug::Moment& moment);
  void recountForCues();
  /// True if any was due.
  bool keepCues();
  void failIfCueMissed();

  Setup setup_;

  Player player_;
  Expressions expressions_;
  Breakpoints breakpoints_;
  std::unique_ptr<debug::Timeline> timeline_;
  std::vector<Played> played_;     ///< The first is the start, with the rolls that came before it.
  std::deque<Played> unplayed_;    ///< Lines of the input file from a dropped future.
  std::deque<std::string> typed_;  ///< Commands that wait for an interrupted one to finish.
  std::optional<Stride> stride_;
  bool ignoresBreakpoints_ = false, rewinding_ = false, proofreading_ = false;
  bool stopsForCueAlone_ = false;
  std::optional<Breakpoints::Hit> hit_;  ///< The one with the latest cause.
};

}  // namespace fabula::cli
