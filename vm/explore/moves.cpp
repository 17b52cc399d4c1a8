#include <algorithm>

#include "vm/events/production.hpp"
#include "vm/events/waits.hpp"
#include "vm/explore/stepper.hpp"
#include "vm/internals/internals.hpp"

namespace fabula::explore {
namespace {

Location placeOf(const Module& module, const Task& task) {
  return module.functions[task.function].locations[task.pc - 1];
}

Location placeOf(const Module& module, const State& state, const Timer& timer) {
  return timer.task ? placeOf(module, state.tasks.rows[timer.task])
                    : module.scripts[timer.script].triggers[timer.trigger].location;
}

}  // namespace

bool giveInput(Machine& machine, const Move& move) {
  switch (move.kind) {
    case Move::Kind::Start: machine.start(); return true;
    case Move::Kind::Sentence: return !machine.sentence(move.verb, move.first, move.second);
    case Move::Kind::Click: return !machine.click(move.text);
    case Move::Kind::Key: return !machine.key(move.text);
    case Move::Kind::Option:
    case Move::Kind::Answer: return !machine.answer(Value::ofInt(move.number));
    default: return true;
  }
}

Micros untilNextInstant(const Runtime& runtime) {
  const State& state = runtime.state;
  const Micros timer = state.tasks.timers.empty() ? kEndOfTime : state.tasks.timers.first().due - state.now;
  if (state.entities.awake.empty() && state.entities.walks.empty()) return timer;
  return std::min(timer, runtime.options.frame - state.now % runtime.options.frame);
}

std::vector<Move> Stepper::movesIn(u32 id) {
  if (id == 0) return {Move()};
  const Known& known = situations_[id];
  if (!known.state) return {};
  machine_.restore(*known.state);
  const State& state = machine_.state();
  const Module& module = machine_.module();
  std::vector<Move> moves;
  if (!state.tasks.choices.empty()) {
    const Function& script = module.functions[state.tasks.rows[state.tasks.choices.back()].function];
    for (const Option& option : machine_.options()) {
      moves.push_back({.kind = Move::Kind::Option,
                       .number = std::ssize(moves) + 1,
                       .text = option.text,
                       .location = script.locations[option.pc]});
    }
  } else if (state.answers.size() < state.tasks.askers.size()) {
    const Location asked = placeOf(module, state.tasks.rows[*state.tasks.askers.begin()]);
    for (const i64 answer : answers_.distinct)
      moves.push_back({.kind = Move::Kind::Answer, .number = answer, .location = asked});
    if (answers_.more) moves.push_back({.kind = Move::Kind::OtherAnswer, .location = *answers_.more});
  }
  addInputs(state, moves);
  if (known.situation.timed) addWaits(known, moves);
  return moves;
}

void Stepper::addInputs(const State& state, std::vector<Move>& moves) {
  const auto mayBeInReach = [&](ThingId id) {
    if (!id) return true;
    const auto varies = [&](CellKind kind) { return variables_.ofCell(study_.summary.cell(kind, id.index)) != kNone; };
    const ThingState& thing = state.stage.things[id];
    return varies(CellKind::Held) || ((varies(CellKind::Hidden) || !thing.hidden) &&
                                      (varies(CellKind::Whereabouts) || thing.room == state.stage.room));
  };
  if (!machine_.whyNoSentence()) {
    for (const Move& sentence : slice_.sentences()) {
      if (mayBeInReach(sentence.first) && mayBeInReach(sentence.second)) moves.push_back(sentence);
    }
  }
  if (const Scene* scene = currentScene(Internals::of(machine_))) {
    const std::vector<Move>& inputs =
        slice_.inputsOf(static_cast<std::size_t>(scene - machine_.module().production->scenes.data()));
    moves.insert(moves.end(), inputs.begin(), inputs.end());
  }
}

void Stepper::addWaits(const Known& known, std::vector<Move>& moves) const {
  const Module& module = machine_.module();
  const State& state = *known.state;
  if (!isLoose()) {
    const bool timerIsNext = !state.tasks.timers.empty() &&
                             state.tasks.timers.first().due - state.now == untilNextInstant(Internals::of(machine_));
    moves.push_back({.kind = Move::Kind::Wait,
                     .location = timerIsNext ? placeOf(module, state, state.tasks.timers.first())
                                             : known.shape.turn.value_or(Location())});
    return;
  }
  for (std::size_t at = 0; at < known.shape.pending.size(); ++at) {
    moves.push_back({.kind = Move::Kind::Wait,
                     .number = static_cast<i64>(at),
                     .location = placeOf(module, state, known.shape.pending[at].timer)});
  }
  if (known.shape.turn)
    moves.push_back({.kind = Move::Kind::Wait, .number = Clocks::kFrame, .location = *known.shape.turn});
  moves.push_back({.kind = Move::Kind::Elapse});
}

/// Reads as little as settles it, so that one run answers for more positions.
bool Stepper::isInReach(const Position& position, ThingId id) {
  const Stage& stage = situations_[position.situation].state->stage;
  const auto bits = [&](CellKind kind, Slot constant) {
    const u32 variable = variables_.ofCell(study_.summary.cell(kind, id.index));
    tracer_.read(variable);
    return variable == kNone ? constant : variables_.bits({variable, position.values[variable]});
  };
  const ThingState& thing = stage.things[id];
  return bits(CellKind::Held, 0) != 0 ||
         (stage.room && RoomId(bits(CellKind::Whereabouts, thing.room.index)) == stage.room &&
          bits(CellKind::Hidden, thing.hidden) == 0);
}

bool Stepper::isPossible(const Position& position, const Move& move) {
  if (move.kind == Move::Kind::Sentence)
    return isInReach(position, move.first) && (!move.second || isInReach(position, move.second));
  if (move.kind != Move::Kind::Click) return true;
  machine_.restore(*situations_[position.situation].state);
  for (const Sprite& sprite : currentScene(Internals::of(machine_))->sprites) {
    if (answersTo(sprite, move.text))
      tracer_.read(variables_.ofSprite(*findSprite(Internals::of(machine_), sprite.name)));
  }
  return true;
}

}  // namespace fabula::explore
