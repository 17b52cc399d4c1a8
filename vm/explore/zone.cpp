#include "vm/explore/zone.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "vm/events/waits.hpp"

namespace fabula::explore {
namespace {

using StartKind = ClockChange::Start::Kind;

constexpr Micros kUnbounded = kEndOfTime / 2;

Micros sum(Micros one, Micros other) {
  return one == kUnbounded || other == kUnbounded ? kUnbounded : std::min(one + other, kUnbounded);
}

Micros roundedDown(Micros time, int digits) {
  constexpr Micros kUnit = 125'000;
  const auto units = static_cast<u64>(time / kUnit);
  const int dropped = std::max(static_cast<int>(std::bit_width(units)) - digits, 0);
  return static_cast<Micros>(units >> dropped << dropped) * kUnit;
}

/// To a multiple of the grain, or to just below one, which stands for a strict bound.
Micros roundedUp(Micros bound, Micros grain) {
  const Micros over = (bound % grain + grain) % grain;
  return over == 0 || bound == kUnbounded ? bound : bound - over + grain - 1;
}

}  // namespace

u32 Zone::find(ClockId clock) const {
  const auto found = std::ranges::find(clocks_, clock, &Clock::id);
  return found != clocks_.end() ? static_cast<u32>(found - clocks_.begin()) + 1 : 0;
}

bool Zone::hasSlack() const {
  for (u32 at = 1; at < size(); ++at) {
    if (clocks_[at - 1].leads || (clocks_[at - 1].isBackground() && bound(0, at) < -1)) return true;
  }
  return false;
}

bool Zone::isOvertaken() const {
  return std::ranges::any_of(clocks_, [](const Clock& one) { return one.spent && one.isForeground(); });
}

bool Zone::limit(u32 one, u32 other, Micros most) {
  if (sum(bound(other, one), most) < 0) return false;
  if (most >= bound(one, other)) return true;
  bound(one, other) = most;
  close();
  return true;
}

void Zone::close() {
  for (u32 via = 0; via < size(); ++via) {
    for (u32 one = 0; one < size(); ++one) {
      for (u32 other = 0; other < size(); ++other)
        bound(one, other) = std::min(bound(one, other), sum(bound(one, via), bound(via, other)));
    }
  }
}

void Zone::letTimePass(Micros leastLeft) {
  for (u32 at = 1; at < size(); ++at) bound(0, at) = -leastLeft;
  close();
}

/// The first of the rows becomes now.
void Zone::keepOnly(const std::vector<u32>& rows) {
  std::vector<Micros> bounds;
  std::vector<Clock> clocks;
  for (const u32 one : rows) {
    for (const u32 other : rows) bounds.push_back(bound(one, other));
    if (one != rows.front()) clocks.push_back(clocks_[one - 1]);
  }
  bounds_ = std::move(bounds);
  clocks_ = std::move(clocks);
}

void Zone::remove(u32 index) {
  if (clocks_[index - 1].walk) destination_ = {};
  std::vector<u32> rows(size());
  std::iota(rows.begin(), rows.end(), 0);
  rows.erase(rows.begin() + index);
  keepOnly(rows);
}

void Zone::add(Clock clock, Micros least) {
  const u32 last = size();
  std::vector<Micros> bounds;
  for (u32 one = 0; one < last; ++one) {
    for (u32 other = 0; other < last; ++other) bounds.push_back(bound(one, other));
    bounds.push_back(sum(bound(one, 0), -least));
  }
  for (u32 other = 0; other < last; ++other) bounds.push_back(sum(clock.longest, bound(0, other)));
  bounds.push_back(0);
  bounds_ = std::move(bounds);
  clocks_.push_back(clock);
}

void Zone::blur(const Setting& setting) {
  const Precision& precision = setting.precision;
  if (precision.grain != 0) {
    for (Micros& one : bounds_) one = roundedUp(one, precision.grain);
    return close();
  }
  const Zone old = *this;
  keepOnly({0});
  for (u32 at = 1; at < old.size(); ++at) {
    Clock clock = old.clocks_[at - 1];
    const int digits = !clock.spent ? precision.digits : precision.memory == Precision::Memory::ThenRoughly ? 2 : 0;
    const Micros least = clock.isBackground() ? roundedDown(-old.bound(0, at), digits) : 0;
    if (clock.isBackground()) clock.longest = kUnbounded;
    if (!clock.isBackground() || least > 0 || (clock.leads && !clock.spent)) add(clock, least);
  }
  if ((precision.memory != Precision::Memory::Always && !hasSlack()) || std::ranges::any_of(clocks_, &Clock::spent))
    stand_ = stand_.blurred();
}

void Zone::act(const Setting& setting) {
  blur(setting);
  for (Clock& clock : clocks_) clock.spent = clock.kind < StartKind::Turn && setting.precision.isBrief();
  elapsed_ = 0;
  tracksNew_ = true;
}

bool Zone::strike(ClockId id, bool awaited, const Setting& setting) {
  // Even a wait of no time counts, so that an endless chain of them comes to the limit.
  constexpr Micros kLeastCount = 100'000, kRoughCount = 30'000'000;
  const u32 struck = find(id);
  const bool atOnce = std::exchange(fresh_, true);
  tracksNew_ = awaited || (struck != 0 && (!clocks_[struck - 1].isBackground() || clocks_[struck - 1].leads));
  // Every clock can be awaited wherever the player has come to stand, which would be many zones.
  if (awaited && setting.precision.isBrief()) stand_ = stand_.blurred();
  if (struck == 0) {
    if (!atOnce) letTimePass(0);
    return true;
  }
  if (atOnce && !limit(struck, 0, 0)) return false;
  const Clock clock = clocks_[struck - 1];
  const auto isTurn = [](const Clock& one) { return one.kind >= StartKind::Turn; };
  std::vector<u32> rows{struck};
  for (u32 other = 1; other < size(); ++other) {
    if (other == struck) continue;
    // At one instant the older timer is first, and the frame last. An entity's walk ends in whichever place.
    const Clock& rival = clocks_[other - 1];
    const bool yields = other < struck && !isTurn(rival) && !isTurn(clock) && rival.longest != kUnbounded &&
                        clock.longest != kUnbounded;
    if (!limit(struck, other, yields ? -1 : 0)) return false;
    rows.push_back(other);
  }
  keepOnly(rows);
  if (clock.isForeground()) elapsed_ = sum(elapsed_, std::max(clock.counts, kLeastCount));
  if (clock.isForeground() && (clock.spent || isOvertaken())) elapsed_ = roundedUp(elapsed_, kRoughCount);
  if (clock.walk) stand_ = std::exchange(destination_, {});
  return true;
}

bool Zone::rest(const Setting& setting) {
  for (u32 at = 1; at < size(); ++at) {
    if (!limit(0, at, -1)) return false;
  }
  fresh_ = false;
  if (std::ranges::none_of(clocks_, &Clock::isForeground)) blur(setting);
  return true;
}

bool Zone::elapse(const Setting& setting) {
  for (u32 at = 1; at < size(); ++at) {
    if (bound(at, 0) < 1) return false;
  }
  letTimePass(1);
  // Rounding would take the rest of their time as well, by a zone for each digit.
  for (u32 at = size() - 1; at > 0 && setting.precision.grain == 0; --at) {
    if (clocks_[at - 1].isBackground()) remove(at);
  }
  blur(setting);
  return true;
}

void Zone::start(ClockChange::Start start, Stand target, const Control& control, const Setting& setting) {
  const Precision& precision = setting.precision;
  if (start.kind >= StartKind::Turn && (precision.grain == 0 || find(start.clock) != 0)) return;
  if (start.kind == StartKind::Background && find(start.clock) != 0) return;
  Clock clock{
      start.clock, std::min(start.kind, StartKind::Turn), start.walk, std::min(start.most, kUnbounded), false, 0};
  if (clock.isForeground()) clock.counts = clock.longest;
  if (start.unbounded) clock.longest = kUnbounded;
  if (start.walk && start.least != start.most) {
    const WalkBounds::Walk walk = setting.walks.walkOf(control.player, control.room, stand_, target);
    start.least = walk.least;
    clock.longest = std::min(walk.most, kUnbounded);
    // Each length of a walk would make other zones of all that follows it.
    constexpr Micros kRoughlyCounted = 60'000'000;
    if (elapsed_ > kRoughlyCounted || clock.counts > kRoughlyCounted) clock.counts = std::min(clock.counts, walk.most);
    target = walk.end;
  }
  if (start.walk) {
    stand_ = {std::min(stand_.blurred().kind, target.kind)};
    destination_ = precision.tracked > 0 ? target : stand_;
  }
  if (clock.isBackground()) {
    if (precision.tracked == 0 || (precision.grain == 0 && (!tracksNew_ || start.idle))) return;
    clock.leads = start.least == 0 && precision.memory == Precision::Memory::ThenRoughly;
    if (std::ranges::count_if(clocks_, &Clock::isBackground) == precision.tracked) {
      // One that may strike at once, as most walks may, would be forgotten at the next move.
      if (start.least == 0 && precision.grain == 0) return;
      remove(static_cast<u32>(std::ranges::find_if(clocks_, &Clock::isBackground) - clocks_.begin()) + 1);
    }
  }
  add(clock, std::min(start.least, kUnbounded - 1));
}

/// A clock of an earlier move is of use only for as long as it surely outlasts what the player waits for.
void Zone::forgetWhatIsOfNoUse(const Setting& setting) {
  const bool settled = std::ranges::none_of(clocks_, &Clock::isForeground);
  for (u32 at = size() - 1; at > 0; --at) {
    const Clock& clock = clocks_[at - 1];
    if (!clock.isBackground() || bound(at, 0) != kUnbounded || clock.leads) continue;
    bool outlasts =
        !settled || (bound(0, at) < -1 && (!clock.spent || setting.precision.memory != Precision::Memory::OneMove));
    for (u32 other = 1; other < size(); ++other)
      outlasts &= !clocks_[other - 1].isForeground() || bound(other, at) <= 0;
    if (!outlasts) remove(at);
  }
  // The orders in which such runs can end would make many zones, and mostly come to the same.
  if (isOvertaken() && std::ranges::all_of(clocks_, &Clock::isForeground)) {
    const std::vector<Clock> clocks = clocks_;
    keepOnly({0});
    for (const Clock& clock : clocks) add(clock, 0);
    stand_ = stand_.blurred();
    destination_ = destination_.blurred();
  }
  // With nothing to race against, one walk is as good as another.
  if (size() != 2 || !clocks_[0].walk || !clocks_[0].isForeground() || bound(1, 0) == 0) return;
  bound(1, 0) = clocks_[0].longest = std::max(clocks_[0].longest, clocks_[0].counts);
  bound(0, 1) = std::max<Micros>(bound(0, 1), -1);
}

void Zone::apply(const ClockChange& change, const Control& control, bool crowded, const Setting& setting) {
  for (const ClockId clock : change.stopped) {
    if (const u32 index = find(clock)) remove(index);
  }
  if (change.handedOver) {
    for (Clock& clock : clocks_) clock.walk = false;
    destination_ = {};
  }
  if (change.strayed) stand_ = std::min(stand_.blurred(), *change.strayed);
  if (change.placed) stand_ = *change.placed;
  if (setting.precision.tracked == 0) stand_ = setting.walks.furthestStand();
  if (!setting.walks.playerWalks()) stand_ = {};
  for (const ClockChange::Start& one : change.started) start(one, change.target, control, setting);
  if (control.kind == Control::Kind::Cut) return;
  tracksNew_ = false;
  fresh_ &= control.mayAct;
  if (setting.precision.isBrief()) forgetWhatIsOfNoUse(setting);
  if (!control.settled) return;
  elapsed_ = 0;
  if (control.kind != Control::Kind::Open) *this = {};
  if (!crowded && control.background.empty()) rest(setting);
}

bool Zone::admits(std::span<const Reading> readings, Stand stand, Stand destination) const {
  const auto covers = [](Stand known, Stand real) {
    return known.kind == Stand::Kind::Exact ? known == real : known.kind <= real.kind;
  };
  std::vector<Micros> left{0};
  for (const Clock& clock : clocks_) {
    const auto reading = std::ranges::find(readings, clock.id, &Reading::clock);
    if (reading == readings.end()) return false;
    left.push_back(std::min(reading->left, kUnbounded - 1));
  }
  for (u32 one = 0; one < size(); ++one) {
    for (u32 other = 0; other < size(); ++other) {
      if (left[one] - left[other] > bound(one, other)) return false;
    }
  }
  return !fresh_ && covers(stand_, stand) && covers(destination_, destination);
}

}  // namespace fabula::explore
