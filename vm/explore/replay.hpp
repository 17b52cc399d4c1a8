#pragma once

#include <deque>

#include "vm/explore/search.hpp"

namespace fabula::explore {

/// The real game, with nothing left out, after some steps.
struct Moment {
  const Moment* previous = nullptr;
  /// The step that led here: an input, or a Strike for time that has passed.
  Move move;
  std::string command;
  Micros waited = 0;
  std::vector<i64> rolls;

  State state;
  Micros settlingSince = 0;
  std::vector<Position> positions;  ///< Those that stand for it.
  std::optional<Hint> hint;         ///< The best of theirs.

  bool isSettled() const { return state.tasks.foreground == 0 || state.quit; }
};

/// Plays the real game along a guide. The guide knows what may happen; where the real timing doesn't oblige, this
/// tries other moments and places to act at.
class Replay {
 public:
  explicit Replay(Model& model);

  /// The last moment of a play to the guide's target, good for as long as this lives; or null.
  const Moment* follow(const Guide& guide, const Moment* from = nullptr);
  /// Gives one input, and lets the game settle. Null if it is refused, or leads where the search hasn't been.
  const Moment* make(const Moment& from, const Move& input);

 private:
  /// Decides the draws that matter by an odometer, and the others as 0.
  struct Dice final : Host {
    std::optional<i64> draw(i64 range) override;
    void working() override { stepper->budget().spend(kMillisecondOfWork); }
    const Stepper* stepper = nullptr;
    const Machine* machine = nullptr;
    Odometer odometer;
    std::vector<i64> rolls;
  };
  struct Action {
    Move move;
    Micros wait = 0;  ///< For an Elapse.
    Point point;      ///< For a click on the floor.
  };

  const Moment* act(const Moment& from, const Action& action, const Guide& guide);
  const Moment* settle(const Moment& from, const Guide& guide);
  bool perform(const Moment& from, const Action& action, Moment& next);
  bool give(const Action& action, Moment& next);
  bool awaitChange(Moment& next);
  void run();
  void advance(Micros duration, Moment& next);
  Shape shape() { return stepper_.encoder().encode(runtime_, false); }
  std::vector<u32> valuesOf(const Shape& shape) const;
  void place(Moment& moment, const Guide& guide);

  bool hasArrived(const Moment& moment) const;
  std::vector<const Moment*> rollOut(const Moment& from, const Guide& guide);
  std::vector<Action> alternatives(const Moment& at, const std::vector<const Moment*>& sequel, const Guide& guide);

  Model& model_;
  Stepper& stepper_;
  Account memory_;
  Dice dice_;
  Machine machine_;
  Runtime& runtime_;
  std::deque<Moment> moments_;
};

/// Until the next line, walk or delay ends outside the background; or the end of time.
Micros untilForeground(const State& state);

/// The play that leads there, as a play file has it.
std::vector<std::string> commandsTo(const Module& module, const Moment& last, bool fromSave);

std::string waitCommand(Micros duration);
/// For an input that a word or a number names.
std::string commandFor(const Module& module, const Move& move);
/// For the option with this number: by its text, unless that is ambiguous.
std::string commandFor(std::span<const Option> options, i64 number);
/// A short name: `Go slide`, an option's text, `wait`.
std::string labelOf(const Module& module, const Move& move);
/// For people: `Go slide`, the answer "Never", waiting.
std::string describe(const Module& module, const Move& move);

}  // namespace fabula::explore
