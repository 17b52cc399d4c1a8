#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/play/line.hpp"
#include "cli/play/reader.hpp"
#include "vm/debug/inspect.hpp"

namespace fabula::cli {

/// A `set` or a `roll` that is to happen in the middle of the next command, or of the start, as it did in the debugger:
/// `set coins = 3 @ shop.adv:12 pass 2 frame 1`.
struct Cue {
  std::string assignment;
  std::optional<i64> roll;  ///< In place of the assignment.
  bool inStart = false;
  Location place;           ///< A line. None for before the start has run anything.
  u64 pass = 1;             ///< Which of the moments at that line.
  u32 frame = 0;            ///< Whose names the assignment may use, counted from the innermost call; or none.
  u64 passed = 0;           ///< The moments at that line so far.
  std::optional<u64> seed;  ///< In place of all that: `seed N`, at the head of a file.

  /// Counts the moment if it is at the line.
  void see(const Machine& machine, const debug::Moment& moment);
  bool isDue() const { return place.file == kNone || passed >= pass; }

  /// As a line of play.
  std::string written(const Module& module) const;
  std::string whyMissed(const Module& module) const;
};

/// Nothing for another kind of line. Throws PlayError.
std::optional<Cue> cueIn(const PlayLine& line, const Module& module);

/// The number, if the line is `seed N`.
std::optional<u64> seedIn(const PlayLine& line);

/// What a play says about the game's start.
struct Head {
  std::vector<Cue> cues;
  bool settles = true;
};

/// Moves past the seed, the rolls and the start's cues at the head of a file, and past a `start` that follows them.
Head readHead(PlayReader& input, const Module& module);

}  // namespace fabula::cli
