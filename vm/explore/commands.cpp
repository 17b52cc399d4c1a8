// Moves and plays in words.

#include <fmt/core.h>

#include <algorithm>

#include "vm/explore/buttons.hpp"
#include "vm/explore/replay.hpp"

namespace fabula::explore {
namespace {

std::string word(std::string_view name) {
  const bool plain = !name.empty() && name.find_first_of(" \t\n\"#&\\") == std::string_view::npos;
  return plain ? std::string(name) : jsonString(name);
}

std::string sentenceOf(const Module& module, const Move& move) {
  return module.verbs[move.verb].name + (move.first ? ' ' + module.things[move.first].name : "") +
         (move.second ? ' ' + module.things[move.second].name : "");
}

}  // namespace

std::string waitCommand(Micros duration) {
  if (duration % 1'000'000 == 0) return fmt::format("wait {}s", duration / 1'000'000);
  if (duration % 1000 == 0) return fmt::format("wait {}ms", duration / 1000);
  return fmt::format("wait {}.{:03}ms", duration / 1000, duration % 1000);
}

std::string commandFor(const Module& module, const Move& move) {
  switch (move.kind) {
    case Move::Kind::Sentence:
      if (move.part == Move::Part::Whole)
        return (module.verbs[move.verb].implied ? "" : "do ") + sentenceOf(module, move);
      return "click " + module.things[move.part == Move::Part::Start ? move.first : move.second].name;
    case Move::Kind::Click: return "click " + word(move.text);
    case Move::Kind::Key: return "key " + word(move.text);
    case Move::Kind::Button: {
      const Button& button = buttonOf(module, move);
      return button.target.empty() ? "fire " + word(button.name)
                                   : fmt::format("send {}.{}()", button.target, button.name);
    }
    default: return fmt::format("answer {}", move.number);
  }
}

std::string commandFor(std::span<const Option> options, i64 number) {
  const std::string& text = options[static_cast<std::size_t>(number - 1)].text;
  const bool named = !text.empty() && std::ranges::count(options, text, &Option::text) == 1;
  return named ? "answer " + jsonString(text) : fmt::format("answer {}", number);
}

std::string labelOf(const Module& module, const Move& move) {
  switch (move.kind) {
    case Move::Kind::Start: return "start";
    case Move::Kind::Sentence: return sentenceOf(module, move);
    case Move::Kind::Option: return move.text;
    case Move::Kind::Floor: return "walk";
    default: return move.isInput() ? commandFor(module, move) : "wait";
  }
}

std::string describe(const Module& module, const Move& move) {
  switch (move.kind) {
    case Move::Kind::Start: return "the start";
    case Move::Kind::Option: return "the answer " + jsonString(move.text);
    case Move::Kind::Floor: return "a click on the floor";
    default:
      return move.isInput()      ? '`' + labelOf(module, move) + '`'
             : move.text.empty() ? "waiting"
                                 : fmt::format("`{}`", move.text);
  }
}

std::vector<std::string> commandsTo(const Module& module, const Moment& last, bool fromSave) {
  std::vector<const Moment*> moments;
  for (const Moment* at = &last; at->previous != nullptr; at = at->previous) moments.push_back(at);
  std::ranges::reverse(moments);
  std::vector<std::string> commands;
  const auto isOver = [](const Moment& moment) { return moment.isSettled() || moment.state.failure; };
  const auto addRolls = [&](std::size_t from, std::size_t to) {
    for (; from < to; ++from) {
      for (const i64 roll : moments[from]->rolls) commands.push_back(fmt::format("roll {}", roll));
    }
  };
  for (std::size_t input = 0, next = 0; input < moments.size(); input = next) {
    for (++next; next < moments.size() && !moments[next]->move.isInput();) ++next;
    // A command lets the game settle, unless the next comes sooner.
    std::size_t settled = input;
    while (settled < next && !isOver(*moments[settled])) ++settled;
    // To settle would also end what takes no time in the background.
    const State& after = moments[input]->state;
    const bool due = !after.failure && !after.tasks.timers.empty() && after.tasks.timers.first().due <= after.now;
    const bool hasty = settled == next || (settled == input && due) || (input == 0 && fromSave);
    const std::size_t rest = hasty ? input + 1 : settled + 1;
    if (const Move& move = moments[input]->move; move.part == Move::Part::Start)
      commands.push_back(fmt::format("click {} &", module.verbs[move.verb].name));
    addRolls(input, rest);
    if (input > 0 || (hasty && !fromSave)) commands.push_back(moments[input]->command + (hasty ? " &" : ""));
    // A load tests no ending and no `never`, but any event does.
    if (input == 0 && fromSave && (after.failure || after.stage.reached != moments[0]->previous->state.stage.reached))
      commands.emplace_back("fire Settle &");
    addRolls(rest, next);
    Micros waited = 0;
    for (std::size_t at = input + 1; at < next; ++at) waited += at >= rest ? moments[at]->waited : 0;
    if (hasty) waited += moments[input]->waited;
    // A `wait` doesn't settle, so only a command that does can show that the game never settles from here.
    const State& end = moments[next - 1]->state;
    const bool unsettled = rest < next && end.failure && end.goal.kind == Goal::Kind::Settle;
    if (unsettled) waited -= end.now - moments[next - 1]->settlingSince;
    // A walk to where the walker stands is over in no time, but only once time may pass.
    if (waited > 0 || (rest < next && !unsettled)) commands.push_back(waitCommand(waited));
    if (unsettled) commands.emplace_back("fire Settle");
  }
  return commands;
}

}  // namespace fabula::explore
