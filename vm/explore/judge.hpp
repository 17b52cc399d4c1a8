#pragma once

#include "vm/explore/attempt.hpp"
#include "vm/explore/verify.hpp"

namespace fabula::explore {

struct Judgement {
  bool overflowed = false;  ///< Something has too many values.
  bool doubtful = false;    ///< A more precise search may say more.
  bool blunt = false;       ///< It may show a game to be lost sooner.
};

/// A walkthrough that is found otherwise than by the search, or null.
using SecondOpinion = std::function<const Play*(ConditionId ending)>;

/// Adds to a report what one attempt has shown. Each play has been played for real, so it stands whatever comes of the
/// attempt; what the attempt leaves open replaces the report's gaps. Throws Stop.
void judge(Attempt& attempt, Report& report, Judgement& judgement, const SecondOpinion& second);

/// For an attempt that ignores some numbers, and has finished. Whether the report then holds a proof, but perhaps for
/// some walkthroughs, or else a problem. Throws Stop.
bool judgeRoughly(Attempt& attempt, Report& report, const SecondOpinion& second);
/// Adds only the walkthroughs and failures that an attempt has found so far, for as long as it may.
void addPlays(Attempt& attempt, Report& report, const SecondOpinion& second);
/// Likewise for one ending, and only by the way that the search took. Throws Restart and Stop.
void addRoute(Attempt& attempt, ConditionId ending, Report& report);

Problem problemOf(const Module& module, const Failure& failure, Play play);
/// Unless the report has it already.
void add(Report& report, Problem problem);

std::vector<FunctionId> codeOf(const ReaRule& rule);
/// What the economy may do to the rest of the game, from which it is left out.
std::vector<Report::Gap> economyGaps(const Slice& slice);

/// Likewise, and what strict timing has skipped.
std::vector<Report::Gap> omissionsOf(const Stepper& stepper);

/// Says what made a search that didn't finish so large, and what to change.
void nameCosts(const Model& model, std::vector<Report::Gap>& gaps);
/// Says so if the player has no move at all, and the game waits for a host's messages instead.
void nameHostInputs(const Summary& summary, std::vector<Report::Gap>& gaps);

}  // namespace fabula::explore
