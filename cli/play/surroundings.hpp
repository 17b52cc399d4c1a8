#pragma once

#include <string>
#include <vector>

#include "vm/machine/machine.hpp"

/// What is here and what can be done: for `look`, the terminal and its completion.
namespace fabula::cli {

template <class Rows>
std::vector<std::string> namesOf(const Rows& rows) {
  std::vector<std::string> names;
  for (const auto& row : rows) names.emplace_back(row.name);
  return names;
}

/// Visible in the current room, without the player.
std::vector<ThingId> thingsHere(const Machine& machine);
/// The current scene's visible sprites and their hotspots, if they have an action.
std::vector<std::string> clickable(const Machine& machine);
std::vector<std::string> boundKeys(const Machine& machine);

/// "a, b, c", and of a long list only its start.
std::string listed(const std::vector<std::string>& items);
/// "key (A rusty key)".
std::string labelOf(const Machine& machine, ThingId thing);

/// The production's scene and overlays, a line for each kind of thing in them.
std::vector<std::string> describeScene(const Machine& machine);
std::string describeInventory(const Machine& machine);
/// Entities with their states, and REA's counts.
std::vector<std::string> describeCast(const Machine& machine);
/// The room and its things, all of the above, the verbs and the options on offer.
std::vector<std::string> describeAll(const Machine& machine);

}  // namespace fabula::cli
