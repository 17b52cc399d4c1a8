#pragma once

#include <span>

#include "vm/explore/position.hpp"
#include "vm/explore/walk_bounds.hpp"

namespace fabula::explore {

/// How much a zone remembers. Whatever it forgets may be anything, so less is never unsound, only cheaper.
struct Precision {
  u32 tracked = 0;   ///< How many clocks of the background; the others may strike at any moment.
  int digits = 0;    ///< How many binary digits it keeps of the least time that each has left.
  Micros grain = 0;  ///< If set, it keeps all bounds to this instead, those between clocks too.
  /// For how long it remembers a clock's time, and where the player stands.
  enum class Memory : u8 {
    OneMove,
    ThenRoughly,  ///< After one move it keeps two digits of the time, and no place. It also looks past a walk.
    WhileTimed,
    Always,
  } memory = Memory::OneMove;

  friend auto operator<=>(const Precision&, const Precision&) = default;
  bool isBrief() const { return memory <= Memory::ThenRoughly; }
};

/// When each pending clock may strike, as bounds on the differences of their remaining times, and where the player
/// stands, since that says how long a walk takes.
class Zone {
 public:
  struct Setting {
    Precision precision;
    const WalkBounds& walks;
  };
  /// What a real game has left of a clock.
  struct Reading {
    ClockId clock;
    Micros left;
  };

  /// Something has just struck, and more may before the player can act.
  bool isFresh() const { return fresh_; }
  /// Whether some clock of the background is known to have time left, or may lead to one that is.
  bool hasSlack() const;
  /// An upper bound on how long the game has been settling.
  Micros elapsed() const { return elapsed_; }

  /// These four come before a step. False if it can't happen.
  void act(const Setting& setting);
  /// An `awaited` clock is worth tracking from now on.
  bool strike(ClockId clock, bool awaited, const Setting& setting);
  bool rest(const Setting& setting);
  bool elapse(const Setting& setting);

  /// After a step that leads to this control. `crowded` says that there may be clocks which it doesn't list.
  void apply(const ClockChange& change, const Control& control, bool crowded, const Setting& setting);

  /// Whether a real game, between two instants, is one of those that it stands for.
  bool admits(std::span<const Reading> readings, Stand stand, Stand destination) const;

  friend auto operator<=>(const Zone&, const Zone&) = default;

 private:
  struct Clock {
    ClockId id;
    ClockChange::Start::Kind kind;
    bool walk;
    Micros longest;      ///< What it had at most when it was set.
    bool spent;          ///< The player has acted since, and the memory is brief.
    Micros counts;       ///< Towards the time to settle.
    bool leads = false;  ///< It may strike at once, and is kept for one move for the sake of the wait that follows.
    friend auto operator<=>(const Clock&, const Clock&) = default;
    bool isBackground() const { return kind == ClockChange::Start::Kind::Background && !walk; }
    bool isForeground() const { return kind == ClockChange::Start::Kind::Foreground; }
  };

  /// Clocks count from 1, oldest first; 0 is now.
  u32 size() const { return static_cast<u32>(clocks_.size()) + 1; }
  u32 find(ClockId clock) const;
  /// Whether the foreground still has a walk during which the player has acted.
  bool isOvertaken() const;
  /// The most by which `one` strikes after `other`.
  Micros& bound(u32 one, u32 other) { return bounds_[one * size() + other]; }
  Micros bound(u32 one, u32 other) const { return bounds_[one * size() + other]; }
  bool limit(u32 one, u32 other, Micros most);
  void close();
  void letTimePass(Micros leastLeft);
  void keepOnly(const std::vector<u32>& rows);
  void remove(u32 index);
  void add(Clock clock, Micros least);
  void start(ClockChange::Start start, Stand target, const Control& control, const Setting& setting);
  void blur(const Setting& setting);
  void forgetWhatIsOfNoUse(const Setting& setting);

  std::vector<Clock> clocks_;
  std::vector<Micros> bounds_{0};
  Stand stand_, destination_;
  Micros elapsed_ = 0;
  bool fresh_ = false;
  bool tracksNew_ = false;  ///< Within a step.
};

}  // namespace fabula::explore
