#include "vm/debug/timeline.hpp"

#include <algorithm>
#include <tuple>

#include "vm/events/footprint.hpp"
#include "vm/internals/internals.hpp"

namespace fabula::debug {
namespace {

constexpr u64 kNever = ~u64{0};
/// A stretch of so many steps replays in a few milliseconds.
constexpr u64 kLeastSpacing = 30'000;
/// And one of so many in some tens.
constexpr u64 kQuickSpacing = 150'000;

}  // namespace

Timeline::Timeline(Machine& machine, u64 maxBytes) : machine_(machine), maxBytes_(maxBytes) {}
Timeline::~Timeline() { machine_.observe(nullptr, false); }

bool Timeline::pass(Moment moment) {
  ++ticks_;
  if (review_ != nullptr) (*review_)(moment);
  // The moment that a search starts from is no reason to stop, and mustn't hide a change that it is the first to show.
  const Moment* seen = searching_ && ticks_ >= foundBelow_ ? nullptr : &moment;
  const std::optional<u64> cause = judge_ != nullptr ? judge_->judge(seen, ticks_) : std::nullopt;
  if (cause && searching_ && *cause < foundBelow_) found_ = std::max(*cause, found_.value_or(0));
  stopped_ = cause && !searching_;
  if (!stopped_ && ticks_ < until_) return false;
  moment_ = std::move(moment);
  return true;
}

bool Timeline::timeMoved() {
  const Stretch& stretch = stretches_[current_];
  const State& state = machine_.state();
  frameWork_ += 1 + (state.entities.awake.empty() ? 0 : state.entities.order.size()) + state.economy.entries.size();
  timeIsUp_ = stretch.end == Stretch::End::Open
                  ? frameWork_ >= spacing()
                  : stretch.end == Stretch::End::Time && state.now >= static_cast<Micros>(stretch.endValue);
  return timeIsUp_;
}

// Copying the state must stay a small part of running, and a replay quick; for a huge state the first matters more.
u64 Timeline::spacing() const {
  const u64 bytes = stretches_.back().bytes;
  return std::max(std::clamp(bytes / 2, kLeastSpacing, kQuickSpacing), bytes / 8);
}

void Timeline::push(std::size_t inputs, std::size_t commits) {
  stretches_.push_back({machine_.state(), moment_, inputs, commits, estimatedBytes(machine_.state())});
  bytes_ += stretches_.back().bytes;
  if (bytes_ > maxBytes_) thin();
  current_ = stretches_.size() - 1;
  ticks_ = frameWork_ = 0;
  counted_ = true;
  timeIsUp_ = false;
}

void Timeline::thin() {
  const auto runsOn = [](const Stretch& stretch) {
    return stretch.end == Stretch::End::Steps || stretch.end == Stretch::End::Time;
  };
  // Of the older three quarters, every other checkpoint that no input or stop depends on.
  std::deque<Stretch> kept;
  const std::size_t older = stretches_.size() * 3 / 4;
  bool merged = false;
  for (std::size_t at = 0; at < stretches_.size(); ++at) {
    Stretch& stretch = stretches_[at];
    merged = !merged && at > 0 && at < older && runsOn(kept.back()) &&
             (runsOn(stretch) || stretch.end == Stretch::End::Rest);
    if (merged) {
      kept.back().end = stretch.end;
      kept.back().endValue = stretch.endValue;
      bytes_ -= stretch.bytes;
    } else {
      kept.push_back(std::move(stretch));
    }
  }
  stretches_ = std::move(kept);
  for (; bytes_ > maxBytes_ / 4 * 3 && stretches_.size() > 2; stretches_.pop_front()) {
    bytes_ -= stretches_.front().bytes;
    forgotten_ = stretches_.front().inputs;
  }
}

void Timeline::close(Stretch::End end, u64 value) {
  stretches_.back().end = end;
  stretches_.back().endValue = value;
}

void Timeline::enter(std::size_t stretch) {
  machine_.restore(stretches_[stretch].start);
  moment_ = stretches_[stretch].moment;
  current_ = stretch;
  ticks_ = frameWork_ = 0;
  counted_ = true;
  timeIsUp_ = false;
}

void Timeline::prepare() {
  if (stretches_.empty()) return;
  const bool ended = hasEnded();
  for (; isReplaying(); stretches_.pop_back()) bytes_ -= stretches_.back().bytes;
  if (!ended) close(Stretch::End::Ticks, ticks_);
}

void Timeline::commit(std::size_t inputs) {
  if (!stretches_.empty() && stretches_.back().end != Stretch::End::Ticks) moment_.reset();
  push(inputs, commits() + 1);
}

bool Timeline::hasEnded() const {
  const Stretch& stretch = stretches_[current_];
  switch (stretch.end) {
    case Stretch::End::Ticks: return ticks_ >= stretch.endValue;
    case Stretch::End::Steps: return machine_.state().steps.total() >= stretch.endValue;
    case Stretch::End::Time: return timeIsUp_;
    default: return false;
  }
}

Status Timeline::runStretch(Judge* judge, u64 until) {
  const Stretch& stretch = stretches_[current_];
  judge_ = judge;
  until_ = stretch.end == Stretch::End::Ticks ? std::min(until, stretch.endValue) : until;
  stopped_ = false;
  if (hasEnded() || ticks_ >= until_) return Status::Paused;
  const u64 total = machine_.state().steps.total();
  const u64 due = stretch.end == Stretch::End::Open    ? stretch.start.steps.total() + spacing()
                  : stretch.end == Stretch::End::Steps ? stretch.endValue
                                                       : kNever;
  machine_.pauseAfter(due > total ? due - total - 1 : 0);
  const bool stepping = judge != nullptr || until_ != kNever;
  counted_ &= stepping;
  machine_.observe(this, stepping);
  moment_.reset();
  const Status status = machine_.run();
  machine_.observe(nullptr, false);
  machine_.pauseAfter(kNever);
  return status;
}

Timeline::Halt Timeline::forward(Judge& judge, bool oneInput, const std::function<bool()>& interrupted) {
  Judge* watching = judge.isWatchful() ? &judge : nullptr;
  const std::size_t input = inputs();
  searching_ = false;
  judge.begin(moment(), ticks_);
  while (true) {
    if (isReplaying() && oneInput && machine_.atRest() && stretches_[current_ + 1].inputs != input && hasEnded())
      return Halt::Idle;
    // Unwatched, the future needn't be played again.
    const bool skips = isReplaying() && watching == nullptr;
    const Status status = skips ? Status::Paused : runStretch(watching, kNever);
    if (!skips && stopped_) {
      passChanges();
      return Halt::Stopped;
    }
    if (isReplaying()) {
      if (oneInput && stretches_[current_ + 1].inputs != input) return Halt::Idle;
      const bool hit = watching != nullptr && judge.judge(nullptr, ticks_ + 1);
      enter(current_ + 1);
      if (hit) return Halt::Stopped;
      if (watching != nullptr) judge.begin(moment(), 0);
    } else if (status == Status::Paused) {
      close(timeIsUp_ ? Stretch::End::Time : Stretch::End::Steps,
            timeIsUp_ ? machine_.now() : machine_.state().steps.total());
      push();
    } else {
      // The fast engine may have left a failed frame's dead variables unwritten, so that stretch is played again.
      const bool again = status == Status::Failed && !counted_;
      close(Stretch::End::Rest, 0);
      if (again) {
        stretches_.emplace_back();
        replayTo(current_, kNever - 1);
        stretches_.pop_back();
      }
      push();
      if (status != Status::Idle) return status == Status::Failed ? Halt::Failed : Halt::Quit;
      return watching != nullptr && judge.judge(nullptr, 1) ? Halt::Stopped : Halt::Idle;
    }
    if (interrupted()) return Halt::Interrupted;
    // Whoever was asked may have set or removed breakpoints.
    if (watching == nullptr && judge.isWatchful()) judge.begin(moment(), ticks_);
    watching = judge.isWatchful() ? &judge : nullptr;
  }
}

void Timeline::passChanges() {
  while (isReplaying() && stretches_[current_ + 1].moment && hasEnded()) enter(current_ + 1);
}

void Timeline::replayTo(std::size_t stretch, u64 tick) {
  enter(stretch);
  searching_ = false;
  runStretch(nullptr, tick);
}

bool Timeline::review(const std::function<void(const Moment&)>& see) {
  if (forgotten_ == inputs()) return false;
  std::size_t first = current_;
  while (first > 0 && stretches_[first - 1].inputs == inputs()) --first;
  const std::size_t last = current_;
  const u64 ticks = ticks_;
  const auto cursor = [this] { return std::tie(current_, ticks_, frameWork_, counted_, timeIsUp_, moment_); };
  const auto here = std::apply([](const auto&... parts) { return std::tuple(parts...); }, cursor());
  // Moved, so that what points into the state is good afterwards.
  State state = std::move(Internals::of(machine_).state);
  review_ = &see;
  for (std::size_t stretch = first; stretch <= last; ++stretch) replayTo(stretch, stretch < last ? kNever - 1 : ticks);
  review_ = nullptr;
  machine_.restore(std::move(state));
  cursor() = here;
  return true;
}

bool Timeline::backward(Judge& judge, const std::function<bool()>& interrupted) {
  if (stretches_.empty()) return false;
  if (!isReplaying() && ticks_ > 0) {
    close(Stretch::End::Ticks, ticks_);
    push();
  }
  // A stretch that starts at a moment shares it with the one before, and it is looked for there.
  std::size_t stretch = current_;
  u64 last = ticks_;
  while (moment_ && last == 0 && stretch > 0) last = stretches_[--stretch].endValue;
  u64 below = moment_ ? last : last + 1;
  bool inherited = false;  // The cause of a change lies before the checkpoint from which the change was seen.
  while (true) {
    enter(stretch);
    searching_ = true;
    found_.reset();
    foundBelow_ = below;
    judge.begin(moment(), 0);
    runStretch(&judge, last);
    if (ticks_ < last || hasEnded()) {
      const std::optional<u64> cause = judge.judge(nullptr, ticks_ + 1);
      if (cause && *cause < below) found_ = std::max(*cause, found_.value_or(0));
    }
    if (inherited && ticks_ > 0 && below > 1) found_ = std::min(ticks_, below - 1);
    if (found_.value_or(0) > 0) {
      replayTo(stretch, found_.value_or(0));
      passChanges();
      return true;
    }
    inherited |= found_.has_value();
    if (stretch == 0 || interrupted()) {
      enter(stretch);
      return false;
    }
    --stretch;
    last = below = kNever - 1;
  }
}

}  // namespace fabula::debug
