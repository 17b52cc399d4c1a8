#include "vm/explore/buttons.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace fabula::explore {
namespace {

std::vector<FunctionId> reactionsTo(const Module& module, MessageId message) {
  std::vector<FunctionId> found;
  const auto add = [&](const std::vector<Reaction>& reactions) {
    for (const Reaction& reaction : reactions) {
      if (reaction.message == message) found.insert(found.end(), {reaction.handler, reaction.gateway});
    }
  };
  for (const Class& type : module.classes) {
    add(type.reactions);
    for (const ClassState& state : type.states) add(state.reactions);
  }
  std::erase(found, FunctionId());
  return found;
}

/// The code that makes it matter, if any does.
std::optional<Location> effectOf(const Slice& slice, const Button& button) {
  const Summary& summary = slice.summary();
  const Module& module = summary.module();
  bool awaited = false;
  for (const FunctionId listener : button.target.empty() ? summary.listeners(button.name, awaited)
                                                         : reactionsTo(module, messageOf(module, button))) {
    if (awaited || slice.matters(listener) || slice.pauses(summary.flow().resultOf(listener)))
      return module.functions[listener].location;
  }
  for (const NodeId wait : summary.sitesOf(Builtin::WaitEvent)) {
    if (awaited && summary.flow().text(summary.flow()[wait].inputs[0]).value_or(button.name) == button.name)
      return summary.flow().location(wait);
  }
  return awaited || !slice.hasPureConditions() ? std::optional(Location()) : std::nullopt;
}

}  // namespace

std::vector<Move> buttonsThatMatter(const Slice& slice) {
  const Module& module = slice.summary().module();
  std::vector<Move> moves;
  for (std::size_t at = 0; at < module.buttons.size(); ++at) {
    const Button& button = module.buttons[at];
    const std::optional<Location> effect =
        button.target.empty() || messageOf(module, button) ? effectOf(slice, button) : std::nullopt;
    if (!effect) continue;
    Move& move =
        moves.emplace_back(Move{.kind = Move::Kind::Button, .number = static_cast<i64>(at), .location = *effect});
    const bool toClass = std::ranges::count(module.classes, button.target, &Class::name) > 0;
    if (button.target.empty() || (toClass && !button.takesArguments)) continue;
    move.kind = Move::Kind::Unlisted;
    move.text = fmt::format("the button that sends `{}.{}` can matter here, and {}", button.target, button.name,
                            toClass ? "what it takes can't be searched: rely on play files" : "names no class");
  }
  return moves;
}

MessageId messageOf(const Module& module, const Button& button) {
  const auto found = std::ranges::find(module.messages, button.name, &Message::name);
  return found != module.messages.end() ? MessageId(found - module.messages.begin()) : MessageId();
}

bool canPress(const Machine& machine, const Button& button) {
  return !machine.whyNoSentence() &&
         (button.overlay.empty() || machine.state().production.overlays.contains(button.overlay));
}

bool press(Machine& machine, const Button& button) {
  if (!canPress(machine, button)) return false;
  if (button.target.empty()) return !machine.give({.kind = Input::Kind::Fire, .text = button.name});
  return !machine.give(
      {.kind = Input::Kind::Send, .id = messageOf(machine.module(), button).index, .text = button.target});
}

}  // namespace fabula::explore
