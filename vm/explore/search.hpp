#pragma once

#include <algorithm>
#include <memory>
#include <optional>

#include "vm/explore/model.hpp"

namespace fabula::explore {

/// How far a position is from a target, and how to get nearer.
struct Hint {
  u32 rank = 0;
  u32 move = kNone;  ///< None at the target.
};
/// Gives nothing for a position from which it knows no way.
using Guide = std::function<std::optional<Hint>(const Position&)>;
using ControlTest = std::function<bool(const Control&)>;

/// Which ways to a target a guide knows.
enum class Ways : u8 {
  First,  ///< The one by which the search first came there, if it has kept that.
  Calm,   ///< Those on which nothing but what must comes between a command and the game's settling.
  Sure,   ///< Those that work whatever the timing, as far as the search can tell.
  Any,
};

/// One way of going through all positions of a model.
class Search {
 public:
  virtual ~Search() = default;

  /// Finds the positions. If it throws Stop, `reached`, `positions` and `toward` still tell of those found so far.
  virtual void explore() = 0;
  virtual bool reached(u32 situation) const = 0;
  /// Those that differ only in their zones count as one.
  virtual double positions() = 0;
  virtual Guide toward(const ControlTest& target, Ways ways) = 0;
  /// It knows a way from each position that isn't dead.
  virtual Guide towardWinning() = 0;

  /// Whether it was reached, and leads neither to an ending nor to the unknown, whatever the timing.
  virtual bool isDead(const Position& position) = 0;
  /// Whether a search from there alone, which knows just where this item lies, finds no ending. It needs only `explore`
  /// to have finished, and the position to be a real game's.
  virtual bool isDeadWithout(const Position&, u32 /*place*/) { return false; }
  /// Only after `unproven`.
  virtual bool isSurelyAlive(const Position& position) = 0;
  /// The moves that can lead from a position that isn't dead to one that settles in a dead one.
  virtual std::vector<u32> fatalMoves() = 0;
  virtual Guide towardDeadEnd(u32 fatalMove, Ways ways) = 0;
  /// The way back from this ending is worked on first. The others are then mostly not needed.
  virtual void favour(ConditionId /*ending*/) {}
  /// A situation with a position that has no sure way to an ending or to the unknown, if there is one.
  virtual std::optional<u32> unproven() = 0;
};

/// Visits positions one by one, and guides by the fewest commands. Stops as TooLarge at more than `most`.
std::unique_ptr<Search> searchOneByOne(Model& model, u64 most);

/// Moves whole sets of positions at a time.
std::unique_ptr<Search> searchBySets(Model& model);

/// Whether the player acts there before the game has settled.
inline bool isHasty(const Model& model, u32 situation, const Move& move) {
  return move.isInput() && !model.control(situation).settled;
}
inline bool isOfBackground(const Model& model, u32 situation, const Move& move) {
  return move.kind == Move::Kind::Strike && std::ranges::count(model.control(situation).foreground, move.number) == 0;
}
/// Whether it is a clock of the background, which strikes as the game settles and needn't.
inline bool isLucky(const Model& model, u32 situation, const Move& move) {
  const Control& control = model.control(situation);
  const auto isForeground = [&](const Move& one) {
    return one.kind == Move::Kind::Strike && std::ranges::count(control.foreground, one.number) != 0;
  };
  // The inputs are many, and come first.
  const std::span<const Model::Way> ways = model.knownWays(situation);
  return move.kind == Move::Kind::Strike && !control.settled && !isForeground(move) &&
         std::any_of(ways.rbegin(), ways.rend(), [&](const Model::Way& way) {
           return isForeground(model.moveOf(way)) || model.moveOf(way).kind == Move::Kind::Rest;
         });
}
/// Whether the step comes about by itself as the game settles.
inline bool isSettling(const Model& model, u32 situation, const Move& move) {
  return !model.isPosition(situation) && !move.isInput() && move.kind != Move::Kind::Elapse;
}

}  // namespace fabula::explore
