#pragma once

#include "vm/explore/judge.hpp"

namespace fabula::explore {

/// Tries, while a search takes long, whether the answer needs its largest numbers at all. A lamp's oil or a purse
/// multiplies the work by its number of values, and yet mostly the game can be finished whatever it holds.
class Shortcut {
 public:
  /// Unless it is `eager`, it leaves a second or two to the search, and small numbers.
  Shortcut(const Study& study, Budget& budget, bool eager, SecondOpinion second);

  /// Between the tasks of a search that has `found` so much. Throws Stop once there is no need for it to go on.
  void consider(Attempt& search, const Precision& precision, const Report& found);
  /// After a search in which some number has had too many values. Whether it has an answer now.
  bool tryAll(Attempt& search, const Precision& precision, const Report& found);

  bool hasAnswer() const { return answer_.has_value(); }
  /// Gives that answer, and tries no more. It may lack some walkthroughs, which the search can give.
  Report finish();

 private:
  struct Guess {
    std::set<CellId> ignored;
    Precision precision;
    friend auto operator<=>(const Guess&, const Guess&) = default;
  };

  bool canIgnore(const std::set<CellId>& numbers, std::set<ConditionId> leftOut) const;
  std::vector<CellId> largeNumbersIn(const Stepper& stepper);
  bool tryNext(Attempt& search, const Precision& precision, const Report& found);
  std::optional<Report> answerFor(const Guess& guess, const Report& found);

  const Study& study_;
  Budget& budget_;
  SecondOpinion second_;
  u32 fewestValues_;
  i64 due_;
  Refinements refinements_;
  std::map<CellId, bool> ignorable_;
  std::set<Guess> tried_;
  std::optional<Report> answer_;
  bool finished_ = false;
};

/// The endings for which it has no walkthrough.
std::vector<ConditionId> unwalkedEndings(const Module& module, const Report& report);

}  // namespace fabula::explore
