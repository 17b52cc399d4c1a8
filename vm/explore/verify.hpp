#pragma once

#include "vm/explore/budget.hpp"
#include "vm/machine/machine.hpp"

/// Searches every way to play a game. docs/verify.md says what the answers mean.
namespace fabula::explore {

struct Limits {
  /// Asked every few milliseconds. False ends the search.
  std::function<bool(const Progress&)> proceed;
  u64 maxBytes = u64{2} << 30;
  u64 maxSteps = Options().maxSteps;  ///< The game's own limit, past which a play fails.
};

/// The names of the endings that must stay within reach until the game is over. With none, any `final` ending will do.
using Goals = std::vector<std::string>;

struct VerifyOptions {
  enum class Method : u8 {
    Best,
    EveryPosition,  ///< Visits them one by one, and gives shortest plays.
    SetsFirst,      ///< Doesn't first try whether the game is small: for checking the methods against each other.
    GuessesFirst,   ///< Likewise, and tries at once to do without each number.
  };
  Method method = Method::Best;
  Limits limits;
  const State* saved = nullptr;  ///< The game to start from, in place of the start.
  Goals goals;
};

/// The commands of a play file.
using Play = std::vector<std::string>;

struct Problem {
  enum class Kind : u8 { DeadEnd, EndingUnreachable, NeverViolated, RuntimeError };
  Kind kind = Kind::DeadEnd;
  std::string name;  ///< Of the fatal move, the ending, the `never` or the routine.
  std::string message;
  Location location;
  Play play;
};

/// As reports spell it: `dead-end`.
std::string_view nameOf(Problem::Kind kind);

struct Report {
  enum class Verdict : u8 { Ok, Failed, Inconclusive };
  struct Walkthrough {
    ConditionId ending;
    Play play;
  };
  /// Why the search isn't complete.
  struct Gap {
    std::string message;
    Location location;
  };

  double positions = 0;              ///< How many the search has covered.
  bool exact = true;                 ///< Off, each of those stands for many that differ only in their timing.
  std::vector<std::string> ignored;  ///< Or in these variables.
  std::vector<Walkthrough> walkthroughs;
  std::vector<Problem> problems;
  std::vector<Gap> gaps;

  Verdict verdict() const {
    return !problems.empty() ? Verdict::Failed : gaps.empty() ? Verdict::Ok : Verdict::Inconclusive;
  }
};

Report verify(const std::shared_ptr<const Game>& game, const VerifyOptions& options = {});

}  // namespace fabula::explore
