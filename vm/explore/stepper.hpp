#pragma once

#include <deque>
#include <unordered_map>

#include "vm/explore/answers.hpp"
#include "vm/explore/tracer.hpp"
#include "vm/machine/machine.hpp"

namespace fabula::explore {

/// A game, and what is known of it before any search.
struct Study {
  Study(std::shared_ptr<const Game> game, u64 maxSteps);

  Options options;  ///< For every machine that plays it.
  std::shared_ptr<const Game> real;
  std::shared_ptr<const Game> searched;  ///< Without its economy.
  Summary summary;                       ///< Of the real one.
  WalkBounds walkBounds;
};

struct StepperOptions {
  SliceOptions slice;
  u32 mostValues = 1024;
  u32 mostSituations = kNone;
  int precision = 0;  ///< See Clocks::rest.
};

/// Makes moves on the real VM, and numbers the situations that they lead to.
class Stepper {
 public:
  struct Result {
    Facts reads;                              ///< In the order of their reading.
    std::vector<std::vector<Outcome>> rolls;  ///< For each way that the draws can fall.
  };

  /// Throws Stop if the game is unsuited to the timing.
  Stepper(const Study& study, const StepperOptions& options, Budget& budget);

  const Study& study() const { return study_; }
  Budget& budget() const { return budget_; }
  const Slice& slice() const { return slice_; }
  const Variables& variables() const { return variables_; }
  bool isLoose() const { return slice_.isLoose(); }
  u32 situationCount() const { return static_cast<u32>(situations_.size()); }
  const Situation& situation(u32 id) const { return situations_[id].situation; }

  /// Those that may be possible, depending on the variables.
  std::vector<Move> movesIn(u32 situation);
  /// Throws Stop and StuttersMatter.
  Result play(const Position& position, const Move& move);

  /// Of a game that is played for real.
  Shape shapeOf(const Runtime& runtime) { return encoder_.encode(runtime, false); }
  /// Whether the position stands for that game.
  bool describes(const Position& position, const Runtime& runtime, const Shape& shape) const;

 private:
  /// The first game that was found to be in a situation. Its variables are of no account.
  struct Known {
    Situation situation;
    Shape shape;
    Clocks clocks;
    std::optional<State> state;
  };
  /// A moment within a move, under loose timing, at which there is a choice of what strikes next.
  struct Moment {
    State state;
    Shape shape;
    Trail trail;
  };
  struct Branching;

  void refuseIfUnsuited() const;
  bool isPossible(const Position& position, const Move& move);
  bool isInReach(const Position& position, ThingId thing);
  void addInputs(const State& state, std::vector<Move>& moves);
  void addWaits(const Known& known, std::vector<Move>& moves) const;

  std::vector<Outcome> outcomesOf(const Position& position, const Move& move, Odometer& rolls);
  bool begin(const Position& position, const Move& move, Trail& trail);
  void strike(const Moment& moment, Clocks::Event event, Trail& trail);
  void finishStep(Trail& trail, Branching& branching);
  Outcome rest(Shape shape, Trail trail);
  u32 stopAt(Situation situation);
  void checkStutters(const Shape& shape);

  const Study& study_;
  StepperOptions options_;
  Budget& budget_;
  Account memory_;
  Slice slice_;
  InvisibleCode invisible_;
  Answers answers_;
  Host nobody_;
  Machine machine_;
  Variables variables_;
  Encoder encoder_;
  Tracer tracer_;
  std::deque<Known> situations_;
  std::unordered_map<std::string, u32> numbers_;
};

/// Gives the input that a move stands for, unless that is a wait. False if it is refused.
bool giveInput(Machine& machine, const Move& move);
/// How long it is to the next timer or turn. Frames in which only the economy works don't count.
Micros untilNextInstant(const Runtime& runtime);
}  // namespace fabula::explore
