#pragma once

#include "vm/explore/encoder.hpp"

namespace fabula::explore {

/// Under loose timing, where the game's own clock stands still: what is known of when each pending timer strikes.
class Clocks {
 public:
  /// What can happen next: the index of a pending timer, or one of these.
  using Event = u32;
  static constexpr Event kFrame = kNone - 1, kRest = kNone;

  struct Span {
    Micros least = 0, most = 0;
  };

  /// The player waits for this, however often the rest strike first.
  void await(Event event, Micros frame);
  /// Any time may have passed, and the player may stand anywhere.
  void letTimePass();

  std::vector<Event> nextEvents(const Shape& shape) const;
  /// Whether the move itself brings this about, and not the chance of its timing.
  bool isOwn(Event event) const;
  void strike(Event event);
  /// After code has run: forgets the timers that are gone, and takes in the new with their durations.
  void update(const Runtime& runtime, const Shape& shape, const std::function<Span(const Pending&)>& durationOf);
  /// At the end of a move. Rounds what is left of each timer down, keeping more of it the higher the precision.
  void rest(int precision);

  /// An upper bound on how long the game has been settling.
  Micros elapsed() const { return elapsed_; }
  void write(ByteWriter& out) const;
  /// Whether a real game at rest, of the same shape, is one of those that these clocks stand for.
  bool admit(const Runtime& runtime, const Shape& shape) const;

  std::optional<Point> player;       ///< Where the player stands, if that is known.
  std::optional<Point> destination;  ///< Where the player's walk ends, if there is one and that is known.

 private:
  struct Clock {
    enum class Kind : u8 {
      Exact,       ///< Strikes before the game settles, in the order of `left` among its kind.
      Loose,       ///< Likewise, but at any moment up to `left`.
      Background,  ///< Doesn't strike until `left` after all that settling waits for has ended.
    };
    Kind kind;
    u64 id;
    Micros left;
  };
  static constexpr u64 kNothing = ~u64{0}, kNextFrame = kNothing - 1;

  void charge(Micros duration);

  std::vector<Clock> clocks_;  ///< In the order of Shape::pending.
  u64 awaited_ = kNothing;
  Micros awaitedWithin_ = 0;
  bool timePasses_ = false;
  bool exactInstant_ = true;  ///< The Exact clocks count from this very moment.
  Micros elapsed_ = 0;
};

}  // namespace fabula::explore
