#pragma once

#include "vm/explore/judge.hpp"

namespace fabula::explore {

/// The endings that aren't final in a game that has one that is, and whose tests can't fail. Play goes on after them
/// as before, so only their walkthroughs need them.
std::set<ConditionId> sideEndingsOf(const Study& study);

/// Takes the walkthroughs of a long search as it comes to the endings, while its sets are small. A side ending doubles
/// the situations, so the search then starts again without it.
class EarlyPlays {
 public:
  /// Unless it is `eager`, it leaves a short search alone.
  EarlyPlays(const Study& study, Budget& budget, bool eager);

  /// Between the tasks of a search. Throws Restart and Stop.
  void consider(Attempt& search, Report& report, Refinements& refinements);

 private:
  Budget& budget_;
  bool eager_;
  std::set<ConditionId> sideEndings_, tried_;
  i64 due_;
};

}  // namespace fabula::explore
