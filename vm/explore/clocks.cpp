#include "vm/explore/clocks.hpp"

#include <algorithm>
#include <bit>

#include "vm/events/waits.hpp"

namespace fabula::explore {

void Clocks::charge(Micros duration) {
  timePasses_ |= duration > 0;
  for (Clock& clock : clocks_) {
    if (clock.kind == Clock::Kind::Background) clock.left = std::max<Micros>(clock.left - duration, 0);
  }
}

void Clocks::await(Event event, Micros frame) {
  awaited_ = event == kFrame ? kNextFrame : clocks_[event].id;
  awaitedWithin_ = event == kFrame ? frame : kEndOfTime;
  charge(awaitedWithin_);
}

void Clocks::letTimePass() {
  charge(kEndOfTime);
  timePasses_ = false;  // What strikes meanwhile is a wait of its own.
  player.reset();
}

std::vector<Clocks::Event> Clocks::nextEvents(const Shape& shape) const {
  std::vector<Event> events;
  Event firstExact = kRest;
  bool settled = awaited_ == kNothing;
  for (Event at = 0; at < clocks_.size(); ++at) {
    const Clock& clock = clocks_[at];
    settled &= clock.kind == Clock::Kind::Background;
    if (clock.kind == Clock::Kind::Exact) {
      const auto order = [](const Clock& one) { return std::pair(one.left, one.id); };
      if (firstExact == kRest || order(clock) < order(clocks_[firstExact])) firstExact = at;
    } else if (clock.kind == Clock::Kind::Loose || (clock.left == 0 && timePasses_)) {
      events.push_back(at);
    }
  }
  if (firstExact != kRest || settled) events.insert(events.begin(), firstExact);
  if (shape.turn && timePasses_) events.push_back(kFrame);
  return events;
}

bool Clocks::isOwn(Event event) const {
  if (event == kFrame) return awaited_ == kNextFrame;
  return clocks_[event].kind != Clock::Kind::Background || clocks_[event].id == awaited_;
}

void Clocks::strike(Event event) {
  // Even a wait of no time counts, so that an endless chain of them comes to the limit.
  constexpr Micros kLeastCount = 100'000;
  if (awaited_ == (event == kFrame ? kNextFrame : clocks_[event].id)) awaited_ = kNothing;
  exactInstant_ = event != kFrame && clocks_[event].kind == Clock::Kind::Exact;
  if (event == kFrame) return;
  const Clock struck = clocks_[event];
  if (struck.kind != Clock::Kind::Background) elapsed_ = later(elapsed_, std::max(struck.left, kLeastCount));
  for (Clock& clock : clocks_) {
    if (exactInstant_ && clock.kind == Clock::Kind::Exact) clock.left -= struck.left;
  }
}

void Clocks::update(const Runtime& runtime, const Shape& shape, const std::function<Span(const Pending&)>& durationOf) {
  const auto isPending = [&](u64 id) { return std::ranges::count(shape.pending, id, &Pending::id) != 0; };
  std::erase_if(clocks_, [&](const Clock& clock) { return !isPending(clock.id); });
  const bool ended = std::ranges::count(runtime.state.stage.reached, 1) != 0;
  if (ended || (awaited_ == kNextFrame ? !shape.turn : !isPending(awaited_))) awaited_ = kNothing;
  const bool comparable = exactInstant_ || std::ranges::count(clocks_, Clock::Kind::Exact, &Clock::kind) == 0;

  std::vector<Clock> fresh;
  Micros longest = 0;
  for (const Pending& pending : shape.pending) {
    if (std::ranges::count(clocks_, pending.id, &Clock::id) != 0) continue;
    const Span span = durationOf(pending);
    if ((!pending.timer.task || runtime.state.tasks.rows[pending.timer.task].background) && span.most > 0) {
      fresh.push_back({Clock::Kind::Background, pending.id, span.least});
      timePasses_ |= span.least == 0;
    } else {
      fresh.push_back(
          {span.least == span.most && comparable ? Clock::Kind::Exact : Clock::Kind::Loose, pending.id, span.most});
      longest = std::max(longest, span.most);
    }
  }
  charge(longest);
  Micros committed = std::max(longest, awaited_ != kNothing ? awaitedWithin_ : 0);
  for (const Clock& clock : clocks_) {
    if (clock.kind != Clock::Kind::Background) committed = std::max(committed, clock.left);
  }
  for (Clock& clock : fresh) {
    if (clock.kind == Clock::Kind::Background) clock.left = std::max<Micros>(clock.left - committed, 0);
  }

  fresh.insert(fresh.end(), clocks_.begin(), clocks_.end());
  clocks_.clear();
  for (const Pending& pending : shape.pending) clocks_.push_back(*std::ranges::find(fresh, pending.id, &Clock::id));
  if (std::ranges::count(clocks_, Clock::Kind::Background, &Clock::kind) == std::ssize(clocks_)) elapsed_ = 0;
  const ThingId walker = runtime.module.player;
  if (!walker || !runtime.state.stage.things[walker].walk) destination.reset();
}

void Clocks::rest(int precision) {
  constexpr Micros kSecond = 1'000'000;
  bool counting = false;
  for (Clock& clock : clocks_) {
    const auto seconds = static_cast<u64>(std::max<Micros>(clock.left / kSecond, 2));
    const Micros grain = static_cast<Micros>(std::bit_floor(seconds)) * kSecond >> precision;
    if (clock.left > 0) clock.left = std::max<Micros>(clock.left - clock.left % grain, 1);
    counting |= clock.left > 1;
  }
  if (!counting) player = destination = std::nullopt;
  timePasses_ = false;
  exactInstant_ = true;
}

void Clocks::write(ByteWriter& out) const {
  for (const Clock& clock : clocks_) {
    out.write(clock.kind, clock.left, clock.id == awaited_);
    if (clock.kind != Clock::Kind::Exact) continue;
    out.number(std::ranges::count_if(
        clocks_, [&](const Clock& other) { return other.kind == clock.kind && other.id < clock.id; }));
  }
  const bool exactPending = std::ranges::count(clocks_, Clock::Kind::Exact, &Clock::kind) != 0;
  out.write(awaited_ == kNextFrame, timePasses_, exactInstant_ && exactPending, player, destination);
}

bool Clocks::admit(const Runtime& runtime, const Shape& shape) const {
  const State& state = runtime.state;
  for (std::size_t at = 0; at < clocks_.size(); ++at) {
    if (clocks_[at].left > std::max<Micros>(shape.pending[at].timer.due - state.now, 0)) return false;
  }
  if (!player && !destination) return true;
  const ThingState& walker = state.stage.things[runtime.module.player];
  return player ? walker.position == *player : walker.walk && state.tasks.rows[walker.walk].path.back() == *destination;
}

}  // namespace fabula::explore
