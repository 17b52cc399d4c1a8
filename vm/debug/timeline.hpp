#pragma once

#include <deque>
#include <functional>

#include "vm/debug/moment.hpp"
#include "vm/machine/machine.hpp"

namespace fabula::debug {

/// Decides where to stop, forwards and backwards alike.
class Judge {
 public:
  virtual ~Judge() = default;
  /// Whether it has to see every moment. If not, the game runs at full speed.
  virtual bool isWatchful() const = 0;
  /// The game stands just after this tick, at this moment if any, and what came before is to be forgotten.
  virtual void begin(const Moment* moment, u64 tick) = 0;
  /// If this is a reason to stop, the tick that caused it: this one or an earlier one. After the last moment of a
  /// stretch, it is called once more without one.
  virtual std::optional<u64> judge(const Moment* moment, u64 tick) = 0;
};

/// A game's past as checkpoints, between which it is replayed. Its memory is bounded: as it grows, older checkpoints
/// are thinned out, and at last the oldest are forgotten.
class Timeline final : private MomentObserver {
 public:
  enum class Halt : u8 { Stopped, Idle, Failed, Quit, Interrupted };

  explicit Timeline(Machine& machine, u64 maxBytes = u64{96} << 20);
  Timeline(const Timeline&) = delete;
  ~Timeline() override;

  /// Call this before changing the game from outside, and `commit` after: the old future is dropped.
  void prepare();
  /// `inputs` says how many of its inputs the caller has given up to here.
  void commit(std::size_t inputs);
  /// Between those two, if the change has taken the game away from the moment at which it stood.
  void leaveMoment() { moment_.reset(); }

  /// Runs, or replays the future if there is one: with `oneInput`, only to the end of the input that is under way.
  /// `interrupted` is asked every now and then.
  Halt forward(Judge& judge, bool oneInput, const std::function<bool()>& interrupted);
  /// Goes to the latest earlier tick that the judge names. False if there is none, and it is at the oldest checkpoint.
  bool backward(Judge& judge, const std::function<bool()>& interrupted);

  /// Null at rest, after an error, and after an interruption.
  const Moment* moment() const { return moment_ ? &*moment_ : nullptr; }
  /// What happens now has happened before, so its effects have been seen.
  bool isReplaying() const { return review_ != nullptr || current_ + 1 < stretches_.size(); }
  /// The `inputs` of the last commit before this point.
  std::size_t inputs() const { return stretches_.empty() ? 0 : stretches_[current_].inputs; }
  /// How many commits lie before this point.
  std::size_t commits() const { return stretches_.empty() ? 0 : stretches_[current_].commits; }
  /// Shows each moment from the last input up to here, and leaves all as it was. False if some have been forgotten.
  bool review(const std::function<void(const Moment&)>& see);

  /// The earliest state that it can go back to. There is one after the first commit.
  const State& oldest() const { return stretches_.front().start; }
  u64 bytes() const { return bytes_; }

 private:
  /// From one checkpoint to the next. The last is open; the others end as a replay can recognise.
  struct Stretch {
    enum class End : u8 { Open, Ticks, Steps, Time, Rest };
    State start;
    std::optional<Moment> moment;  ///< At its start; then the one before it ends in Ticks.
    std::size_t inputs = 0, commits = 0;
    u64 bytes = 0;
    End end = End::Open;
    u64 endValue = 0;
  };

  bool timeMoved() override;
  bool pass(Moment moment) override;

  void push(std::size_t inputs, std::size_t commits);
  void push() { push(inputs(), commits()); }
  void close(Stretch::End end, u64 value);
  void enter(std::size_t stretch);
  bool hasEnded() const;
  /// Runs within the current stretch, until the judge or the tick `until` stops it, or the stretch ends or is due to.
  Status runStretch(Judge* judge, u64 until);
  /// A moment at which the game was changed from outside is shown with those changes.
  void passChanges();
  void replayTo(std::size_t stretch, u64 tick);
  u64 spacing() const;
  void thin();

  Machine& machine_;
  u64 maxBytes_;
  std::deque<Stretch> stretches_;
  u64 bytes_ = 0;
  std::size_t current_ = 0;
  u64 ticks_ = 0;        ///< Since the current stretch began.
  u64 frameWork_ = 0;    ///< An estimate of the work of its frames, which take no steps.
  bool counted_ = true;  ///< All of its ticks have been seen.
  std::optional<Moment> moment_;

  std::optional<std::size_t> forgotten_;  ///< The `inputs` of the last stretch that has been forgotten.

  const std::function<void(const Moment&)>* review_ = nullptr;
  Judge* judge_ = nullptr;
  u64 until_ = 0;
  bool searching_ = false;
  bool stopped_ = false, timeIsUp_ = false;
  std::optional<u64> found_;
  u64 foundBelow_ = 0;
};

}  // namespace fabula::debug
