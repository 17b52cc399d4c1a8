#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "vm/machine/machine.hpp"

/// A second opinion on `verify`, by brute force. It makes every move that a player can make at every tick of a clock,
/// reads no code, and tells states apart by their saves.
namespace fabula::proofs {

/// For every machine, since some games have an endless loop.
inline constexpr u64 kMaxSteps = 20'000;

struct Grid {
  Micros tick = 0;
  std::vector<Point> floor;  ///< Where the player clicks.
  std::size_t maxStates = 0;
  std::string goal;     ///< If it is given, only this ending finishes the game.
  bool pauses = false;  ///< The player may also click a sentence together, and take time over its second object.
};

/// What a player must do to come upon any of a game's problems.
enum class Mischief : u8 { Anything, Interrupting, ActingBetweenTimers, PlayingOn };

/// Every play in it is real. But a dead end may have a way out that lies off the grid, as may an unreachable ending.
struct Survey {
  bool complete = false;  ///< Otherwise it has passed the grid's limit, and holds what was certain by then.
  /// The rules leave its verdict open: the game can go on without ever settling, or end and fail in one move.
  bool moot = false;
  std::size_t states = 0;
  std::map<std::string, std::string> endings;   ///< A play for each that was reached.
  std::map<std::string, std::string> problems;  ///< A play for each kind.
  Mischief mischief = Mischief::Anything;
};

Survey survey(const std::shared_ptr<const Game>& game, const Grid& grid);

enum class Answer : u8 { No, Yes, Unknown };
/// Whether a `final` ending, or any in a game without one, has been reached or still can be.
Answer canFinish(const std::shared_ptr<const Game>& game, const State& from, const Grid& grid);

/// Whether a trigger takes a sentence of this start before it is finished, and another takes a longer one.
bool takesStartAndWhole(const Module& module, VerbId verb, ThingId first);

/// Whether nothing is pending outside the background.
inline bool isSettled(const Machine& machine) { return machine.state().tasks.foreground == 0; }
/// As a report names it.
inline std::string kindOf(const Failure& failure) { return failure.never ? "never-violated" : "runtime-error"; }

}  // namespace fabula::proofs
