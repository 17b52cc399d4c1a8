#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/play/player.hpp"

/// Understands what people type at a prompt: `look at the oak door`, `use rusty key on door`.
namespace fabula::cli {

/// `greatHall` and `great_hall` are both "great hall".
std::string spokenName(std::string_view name);

struct Reading {
  /// The play command that was meant, or else empty.
  std::string command;
  /// Why there is none, in whole sentences for the player. It gives away nothing that is out of reach.
  std::string complaint;
};

/// Nothing if the words don't start with one of the game's verbs.
std::optional<Reading> readSentence(Player& player, std::span<const Piece> words);

/// The names of the things that the player can name now.
std::vector<std::string> namesInReach(const Machine& machine);

/// " Did you mean 'NAME'?", or nothing for no name.
std::string perhaps(std::string_view name);

}  // namespace fabula::cli
