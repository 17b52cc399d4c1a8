#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "vm/machine/machine.hpp"
#include "vm/support/bytes.hpp"

/// Saves: the whole running state by name, so that it outlives changes to the scripts. docs/saves.md has the rules.
namespace fabula {

/// Something that a save holds, or may hold, and that has no certain place in the game that is to load it.
struct Hazard {
  std::string message;
  std::string remedy;  ///< What loading anyway does about it.
  Location location;   ///< None where only the save knew the place.
  bool inOld = false;  ///< The location is in the old module, since the new one has nothing to point at.
};

/// Why the machine can't be saved now: it is in the middle of running something, or has failed.
Refusal whyNoSave(const Machine& machine);

/// The same state gives the same bytes. Throws ScriptError where whyNoSave has a reason.
std::string saveGame(const Machine& machine);

struct LoadOutcome {
  bool loaded = false;
  std::vector<Hazard> hazards;
  bool reloaded = false;
  std::vector<Slot> strangers;  ///< The native entities that the host doesn't know.
};

/// The handles and requests that a host holds, which a reload keeps. Its lists are in the order of a save.
struct Identities {
  std::vector<u32> generations;  ///< By row.
  std::vector<u32> rows;         ///< By entity.
  std::vector<u8> natives;       ///< Likewise: whether the host has been told of it.
  std::vector<u64> requests;     ///< Of each entity's task, then of the other tasks.
  FABULA_FIELDS(generations, rows, natives, requests)
};

/// Also gives what a load needs to be a reload.
std::string saveGame(const Machine& machine, Identities& identities);

/// Replaces the machine's state, unless there are hazards and `anyway` is false. Throws FormatError for bytes that are
/// no whole save, and ScriptError for one that passes the machine's limits. Unless it is loaded, the machine is
/// untouched.
///
/// Whatever is new in the game has its initializers and first `init` on the agenda afterwards: `drain` and `run`.
LoadOutcome loadGame(Machine& machine, std::string_view bytes, bool anyway = false);

/// Its two halves, between which a host can take leave of the old state. Only the second calls the host: it announces
/// the native entities, and asks again for the lines, walks and latent calls that the host doesn't hold.
LoadOutcome restoreGame(Machine& machine, std::string_view bytes, bool anyway, const Identities* kept = nullptr);
void introduceGame(Machine& machine, const LoadOutcome& outcome);

/// Every hazard that any save of `before` can meet in `after`. For a module of an earlier release, the saves that it
/// made are among them.
std::vector<Hazard> findHazards(const Module& before, const Module& after);

/// For each of an old game's declarations, the new game's index of what a load makes of it, or kNone.
struct Counterparts {
  std::vector<u32> globals, things, scripts;
  bool renames = false;  ///< The new game declares some.
};
Counterparts findCounterparts(const Module& before, const Module& after);

}  // namespace fabula
