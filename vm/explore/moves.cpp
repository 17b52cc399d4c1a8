#include <algorithm>

#include "vm/events/production.hpp"
#include "vm/explore/buttons.hpp"
#include "vm/explore/stepper.hpp"

namespace fabula::explore {
namespace {

bool say(Machine& machine, const Move& move) {
  const Module& module = machine.module();
  switch (move.part) {
    case Move::Part::Whole: return !machine.sentence(move.verb, move.first, move.second);
    case Move::Part::Start:
      return !machine.click(module.verbs[move.verb].name) && !machine.click(module.things[move.first].name);
    default: return machine.state().stage.object == move.first && !machine.click(module.things[move.second].name);
  }
}

}  // namespace

bool giveInput(Machine& machine, const Move& move) {
  switch (move.kind) {
    case Move::Kind::Sentence: return say(machine, move);
    case Move::Kind::Click: return !machine.click(move.text);
    case Move::Kind::Key: return !machine.key(move.text);
    case Move::Kind::Button: return press(machine, buttonOf(machine.module(), move));
    case Move::Kind::Unlisted: return false;
    default: return !machine.answer(Value::ofInt(move.number));
  }
}

TaskId walkOfPlayer(const Runtime& runtime) {
  return runtime.state.stage.player ? runtime.state.stage.things[runtime.state.stage.player].walk : TaskId();
}

bool mayGive(const Machine& machine, Move::Kind input) {
  const State& state = machine.state();
  if (state.stage.over) return false;
  if (input == Move::Kind::Option || input == Move::Kind::Aside) return !state.tasks.choices.empty();
  if (input == Move::Kind::Answer)
    return state.tasks.choices.empty() && state.answers.size() < state.tasks.askers.size();
  return state.tasks.foreground == 0 || (state.tasks.cutscenes == 0 && !machine.busy());
}

bool mayAct(const Machine& machine) {
  return mayGive(machine, Move::Kind::Sentence) || mayGive(machine, Move::Kind::Option) ||
         mayGive(machine, Move::Kind::Answer);
}

Micros timeLeft(const Runtime& runtime, const Pending& pending) {
  const State& state = runtime.state;
  const bool inFrames = pending.turn || (pending.timer.task && !state.tasks.rows[pending.timer.task].timed);
  return inFrames ? runtime.options.frame - state.now % runtime.options.frame : pending.timer.due - state.now;
}

Move Stepper::strikeOf(ClockId clock) const {
  return {.kind = Move::Kind::Strike, .number = clock, .location = encoder_.clocks()[clock].location};
}

Move Stepper::optionAt(FunctionId script, u32 pc) const {
  return {.kind = Move::Kind::Option,
          .number = pc,
          .text = menus_.labelOf(script, pc),
          .location = runtime_.module.functions[script].locations[pc]};
}

/// One without a guard if there is any.
const Aside* Stepper::asideOf(TaskId choice) const {
  const Task& task = runtime_.state.tasks.rows[choice];
  const Aside* found = nullptr;
  for (const Aside& aside : slice_.asides()) {
    if (study_.summary.flow()[aside.offer].function == task.function && aside.choose + 1 == task.pc &&
        (found == nullptr || aside.always))
      found = &aside;
  }
  return found;
}

/// While an aside's lines run its choice is closed. That is of no account only if the player can do nothing meanwhile.
void Stepper::checkAsides() const {
  const Tasks& tasks = runtime_.state.tasks;
  for (const TaskId choice : tasks.choices) {
    if (asideOf(choice) == nullptr || (!tasks.rows[choice].background && tasks.choices.size() == 1)) continue;
    refinements_.withoutAsides.insert(tasks.rows[choice].function);
    throw Restart();
  }
}

std::vector<Move> Stepper::inputsIn(u32 id) {
  machine_.restore(*controls_[id].state);
  const State& state = machine_.state();
  const Module& module = machine_.module();
  std::vector<Move> moves;
  if (!state.tasks.choices.empty()) {
    const FunctionId script = state.tasks.rows[state.tasks.choices.back()].function;
    for (std::size_t at = 0; at < machine_.options().size(); ++at) {
      if (const u32 pc = machine_.options()[at].pc; slice_.asideAt(script, pc) == nullptr)
        moves.emplace_back(optionAt(script, pc)).number = menus_.numberOf(runtime_, at);
    }
    checkAsides();
    // It takes time, in which a clock may strike.
    const bool unhurried = controls_[id].pending.empty() && lanes_.size() == 0;
    if (const Aside* aside = asideOf(state.tasks.choices.back()))
      moves.push_back({.kind = Move::Kind::Aside,
                       .number = aside->always && unhurried,
                       .location = study_.summary.flow().location(aside->offer)});
  } else if (mayGive(machine_, Move::Kind::Answer)) {
    const Task& asker = state.tasks.rows[*state.tasks.askers.begin()];
    const Location asked = module.functions[asker.function].locations[asker.pc - 1];
    for (const i64 answer : answers_.distinct)
      moves.push_back({.kind = Move::Kind::Answer, .number = answer, .location = asked});
    if (answers_.more) {
      moves.push_back({.kind = Move::Kind::Unlisted,
                       .text = "the player's answer is used here in a way that can tell any two numbers apart: "
                               "compare it with constants",
                       .location = *answers_.more});
    }
  }
  if (!mayGive(machine_, Move::Kind::Sentence)) return moves;
  addSentencesAndClicks(state, moves);
  std::ranges::copy_if(slice_.buttons(), std::back_inserter(moves),
                       [&](const Move& move) { return canPress(machine_, buttonOf(module, move)); });
  if (study_.walkBounds.playerWalks() && !machine_.whyNoSentence()) moves.push_back({.kind = Move::Kind::Floor});
  return moves;
}

void Stepper::addSentencesAndClicks(const State& state, std::vector<Move>& moves) {
  const auto mayBeInReach = [&](ThingId id) {
    if (!id) return true;
    const auto varies = [&](CellKind kind) { return variables_.ofCell(study_.summary.cell(kind, id.index)) != kNone; };
    const ThingState& thing = state.stage.things[id];
    return varies(CellKind::Held) || thing.holder == state.stage.player ||
           ((varies(CellKind::Hidden) || !thing.hidden) &&
            (varies(CellKind::Whereabouts) || thing.room == state.stage.room));
  };
  if (!machine_.whyNoSentence()) {
    const auto offer = [&](const Move& move) {
      if (std::ranges::all_of(move.reachesFor(), mayBeInReach)) moves.push_back(move);
    };
    std::vector<ThingId> things;
    for (const ThingId id : machine_.module().things.ids()) {
      if (mayBeInReach(id) || id == state.stage.object) things.push_back(id);
    }
    const std::vector<Move> sentences = slice_.sentencesAmong(things);
    budget_.spend(20 * std::ssize(sentences));
    std::ranges::for_each(sentences, offer);
    for (const Slice::Start& start : slice_.starts()) {
      const auto goesOn = [&](const Move& whole) {
        return whole.verb == start.move.verb && whole.first == start.move.first && whole.second;
      };
      study_.pausesMatter |=
          start.onlyInReach ? std::ranges::any_of(sentences, goesOn) : mayBeInReach(start.move.first);
      if (study_.pauses) offer(start.move);
    }
    for (Move rest : state.stage.object ? sentences : std::vector<Move>()) {
      rest.part = state.stage.taken ? Move::Part::RestOfTaken : Move::Part::Rest;
      if (rest.verb == state.stage.verb && rest.first == state.stage.object && rest.second) offer(rest);
    }
  }
  if (const Scene* scene = currentScene(runtime_)) {
    const std::vector<Move>& inputs =
        slice_.inputsOf(static_cast<std::size_t>(scene - machine_.module().production->scenes.data()));
    moves.insert(moves.end(), inputs.begin(), inputs.end());
  }
}

/// Reads as little as settles it, so that one run answers for more positions.
bool Stepper::isInReach(const Known& known, std::span<const u32> values, ThingId id) {
  const Stage& stage = known.state->stage;
  const auto bits = [&](CellKind kind, Slot constant) {
    const u32 variable = variables_.ofCell(study_.summary.cell(kind, id.index));
    tracer_.read(variable);
    return variable == kNone ? constant : variables_.bits({variable, values[variable]});
  };
  const ThingState& thing = stage.things[id];
  if (bits(CellKind::Held, variables_.holderBits(thing.holder)) == variables_.holderBits(stage.player)) return true;
  if (runtime_.module.things[id].scenery && id != stage.player) return false;
  const u32 place = variables_.ofCell(study_.summary.cell(CellKind::Whereabouts, id.index));
  const bool portable = place != kNone && variables_.isPortable(place);
  // Where a portable thing lies is forgotten while it is hidden away.
  if (!stage.room || (portable && bits(CellKind::Hidden, thing.hidden) != 0)) return false;
  if (RoomId(bits(CellKind::Whereabouts, thing.room.index)) == stage.room)
    return bits(CellKind::Hidden, thing.hidden) == 0;
  if (portable) needed_ = {place, variables_.valueFor(place, stage.room)};
  return false;
}

bool Stepper::isPossible(const Known& known, std::span<const u32> values, const Move& move) {
  if (move.kind == Move::Kind::Sentence)
    return std::ranges::all_of(move.reachesFor(), [&](ThingId id) { return !id || isInReach(known, values, id); });
  if (move.kind != Move::Kind::Click) return true;
  machine_.restore(*known.state);
  for (const Sprite& sprite : currentScene(runtime_)->sprites) {
    if (answersTo(sprite, move.text)) tracer_.read(variables_.ofSprite(*findSprite(runtime_, sprite.name)));
  }
  return true;
}

}  // namespace fabula::explore
