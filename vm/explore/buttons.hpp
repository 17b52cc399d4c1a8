#pragma once

#include "vm/explore/slice.hpp"
#include "vm/machine/machine.hpp"

/// The art's buttons that fire an event or send a message, as moves.
namespace fabula::explore {

/// One whose arguments or target can't be listed is Unlisted.
std::vector<Move> buttonsThatMatter(const Slice& slice);

inline const Button& buttonOf(const Module& module, const Move& move) {
  return module.buttons[static_cast<std::size_t>(move.number)];
}
/// None if the game has none of that name.
MessageId messageOf(const Module& module, const Button& button);

/// It is on show, and the player could say a sentence.
bool canPress(const Machine& machine, const Button& button);
/// False if it is refused.
bool press(Machine& machine, const Button& button);

}  // namespace fabula::explore
