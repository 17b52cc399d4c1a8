#pragma once

#include <functional>
#include <memory>

#include "vm/explore/model.hpp"

namespace fabula::explore {

/// A play of the whole game with nothing left out, side by side with the positions that stand for it.
class Replay {
 public:
  using Test = std::function<bool(const Position&)>;

  explicit Replay(Model& model);

  /// Makes the rule's move, with rolls that lead to an outcome that passes the test. False, with nothing changed, if
  /// the real game has no such outcome.
  bool step(const Rule& rule, const Test& test);

  const Position& position() const { return position_; }
  const Position& previous() const { return previous_; }
  u32 lastMove() const { return lastMove_; }
  const std::optional<Failure>& failure() const { return state_.failure; }
  /// As a play file has them.
  std::vector<std::string> commands() const;

 private:
  struct Player;
  struct Step {
    std::vector<i64> rolls;
    std::string command;
    Micros waited = 0;
  };

  bool perform(const Move& move, Step& step);
  void wait(const Move& move, Step& step);

  Model* model_;
  std::shared_ptr<Player> player_;
  State state_;
  Position position_, previous_;
  u32 lastMove_ = 0;
  std::vector<Step> steps_;
};

/// As a play file has it, for a move that is one command.
std::string commandFor(const Module& module, const Move& move);
/// A short name: `Go slide`, an option's text, `wait`.
std::string labelOf(const Module& module, const Move& move);
/// For people: `Go slide`, the answer "Never", waiting.
std::string describe(const Module& module, const Move& move);

}  // namespace fabula::explore
