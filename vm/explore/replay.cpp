#include "vm/explore/replay.hpp"
#include "vm/internals/internals.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace fabula::explore {
namespace {

std::string word(std::string_view name) {
  const bool plain = !name.empty() && name.find_first_of(" \t\n\"#&\\") == std::string_view::npos;
  return plain ? std::string(name) : jsonString(name);
}

std::string sentenceOf(const Module& module, const Move& move) {
  return module.verbs[move.verb].name + ' ' + module.things[move.first].name +
         (move.second ? ' ' + module.things[move.second].name : "");
}

std::string waitCommand(Micros duration) {
  if (duration % 1'000'000 == 0) return fmt::format("wait {}s", duration / 1'000'000);
  if (duration % 1000 == 0) return fmt::format("wait {}ms", duration / 1000);
  return fmt::format("wait {}.{:03}ms", duration / 1000, duration % 1000);
}

}  // namespace

std::string commandFor(const Module& module, const Move& move) {
  switch (move.kind) {
    case Move::Kind::Sentence: return "do " + sentenceOf(module, move);
    case Move::Kind::Click: return "click " + word(move.text);
    case Move::Kind::Key: return "key " + word(move.text);
    case Move::Kind::Option:
    case Move::Kind::Answer: return fmt::format("answer {}", move.number);
    default: return {};
  }
}

std::string labelOf(const Module& module, const Move& move) {
  switch (move.kind) {
    case Move::Kind::Start: return "start";
    case Move::Kind::Sentence: return sentenceOf(module, move);
    case Move::Kind::Option: return move.text;
    case Move::Kind::Wait:
    case Move::Kind::Elapse: return "wait";
    default: return commandFor(module, move);
  }
}

std::string describe(const Module& module, const Move& move) {
  switch (move.kind) {
    case Move::Kind::Start: return "the start";
    case Move::Kind::Option: return "the answer " + jsonString(move.text);
    case Move::Kind::Wait:
    case Move::Kind::Elapse: return "waiting";
    default: return '`' + labelOf(module, move) + '`';
  }
}

/// Gives each draw the result that was planned for its place in the code, or else 0.
struct Replay::Player final : Host {
  explicit Player(const Study& study) : machine(study.real, *this, study.options) {}

  std::optional<i64> draw(i64 range) override {
    const Frame& frame = machine.state().work.frames.back();
    const auto next = std::ranges::find_if(
        planned, [&](const Draw& one) { return one.function == frame.function && one.pc == frame.pc; });
    rolls.push_back(0);
    if (next != planned.end() && range > 1) {
      rolls.back() = next->result % range;
      planned.erase(next);
    }
    return rolls.back();
  }

  Machine machine;
  std::vector<Draw> planned;
  std::vector<i64> rolls;
};

Replay::Replay(Model& model)
    : model_(&model),
      player_(std::make_shared<Player>(model.stepper().study())),
      state_(player_->machine.state()),
      position_(model.start()),
      previous_(position_) {}

bool Replay::step(const Rule& rule, const Test& test) {
  Stepper& stepper = model_->stepper();
  std::vector<std::pair<Position, const Outcome*>> wanted;
  for (const Outcome& outcome : rule.outcomes) {
    Position next = after(position_, outcome);
    if (model_->situation(next.situation).kind != Situation::Kind::Unknown && test(next))
      wanted.emplace_back(std::move(next), &outcome);
  }
  Machine& machine = player_->machine;
  for (std::size_t attempt = 0; attempt < wanted.size(); ++attempt) {
    const std::vector<Draw>& draws = wanted[attempt].second->draws;
    if (attempt > 0 && draws.empty() && wanted[0].second->draws.empty()) continue;
    machine.restore(state_);
    player_->planned = draws;
    player_->rolls.clear();
    Step step;
    if (!perform(model_->move(rule.move), step)) return false;
    const Shape shape = machine.failure() ? Shape() : stepper.shapeOf(Internals::of(machine));
    for (auto& [next, outcome] : wanted) {
      if (!stepper.describes(next, Internals::of(machine), shape)) continue;
      step.rolls = std::move(player_->rolls);
      steps_.push_back(std::move(step));
      state_ = machine.state();
      previous_ = std::exchange(position_, std::move(next));
      lastMove_ = rule.move;
      return true;
    }
  }
  return false;
}

bool Replay::perform(const Move& move, Step& step) {
  Machine& machine = player_->machine;
  if (!giveInput(machine, move)) return false;
  step.command = commandFor(machine.module(), move);
  if (move.kind == Move::Kind::Wait) {
    wait(move, step);
  } else if (move.kind != Move::Kind::Elapse) {
    machine.settle();
    machine.run();
  }
  return true;
}

/// From one instant to the next: once, or under loose timing until the awaited clock has struck.
void Replay::wait(const Move& move, Step& step) {
  Machine& machine = player_->machine;
  Stepper& stepper = model_->stepper();
  const Micros began = machine.now(), frame = Internals::of(machine).options.frame;
  const bool forTimer = stepper.isLoose() && move.number != Clocks::kFrame;
  const u64 awaited =
      forTimer ? stepper.shapeOf(Internals::of(machine)).pending[static_cast<std::size_t>(move.number)].id : 0;
  const auto goesOn = [&] {
    const State& state = machine.state();
    if (!stepper.isLoose() || state.failure || state.quit || std::ranges::count(state.stage.reached, 1) != 0)
      return false;
    const Shape shape = stepper.shapeOf(Internals::of(machine));
    return forTimer ? std::ranges::count(shape.pending, awaited, &Pending::id) != 0
                    : shape.turn && machine.now() / frame == began / frame;
  };
  do {
    stepper.budget().spend(200);
    machine.advance(untilNextInstant(Internals::of(machine)));
    machine.run();
    const Micros instant = machine.now();
    const bool fine = !machine.failure();
    machine.settle();
    machine.run();
    // A `wait` doesn't settle, so only a command that does can show that the game never settles from here.
    const bool unsettled = fine && machine.failure() && machine.state().work.frames.empty() &&
                           !machine.failure()->never &&
                           untilNextInstant(Internals::of(machine)) > machine.state().goal.until - machine.now();
    step.waited = (unsettled ? instant : machine.now()) - began;
    if (unsettled) step.command = "fire Settle";
  } while (goesOn());
}

std::vector<std::string> Replay::commands() const {
  std::vector<std::string> commands;
  Micros waited = 0;
  const auto endWait = [&] {
    if (waited > 0) commands.push_back(waitCommand(std::exchange(waited, 0)));
  };
  for (const Step& step : steps_) {
    if (step.waited == 0 && !step.command.empty()) endWait();
    for (const i64 roll : step.rolls) commands.push_back(fmt::format("roll {}", roll));
    waited += step.waited;
    if (step.command.empty()) continue;
    endWait();
    commands.push_back(step.command);
  }
  endWait();
  return commands;
}

}  // namespace fabula::explore
