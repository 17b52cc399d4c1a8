#include "vm/explore/shortcut.hpp"

#include <algorithm>

#include "vm/explore/early_plays.hpp"

namespace fabula::explore {
namespace {

constexpr u32 kManyValuesOfANumber = 10;
constexpr i64 kPatience = 1500 * kMillisecondOfWork;
constexpr std::size_t kMostSpared = 3;

}  // namespace

std::vector<ConditionId> unwalkedEndings(const Module& module, const Report& report) {
  std::vector<ConditionId> endings;
  for (const ConditionId id : module.conditions.ids()) {
    if (module.conditions[id].kind != Condition::Kind::Never &&
        std::ranges::count(report.walkthroughs, id, &Report::Walkthrough::ending) == 0)
      endings.push_back(id);
  }
  return endings;
}

Shortcut::Shortcut(const Study& study, Budget& budget, bool eager, SecondOpinion second)
    : study_(study),
      budget_(budget),
      second_(std::move(second)),
      fewestValues_(eager ? 0 : kManyValuesOfANumber),
      due_(eager ? 0 : kPatience) {}

void Shortcut::consider(Attempt& search, const Precision& precision, const Report& found) {
  if (finished_ || budget_.worked() < due_) return;
  const i64 began = budget_.worked();
  if (!answer_) tryNext(search, precision, found);
  // The search gets half as much as a guess that has failed.
  due_ = budget_.worked() + std::max(answer_ ? 0 : (budget_.worked() - began) / 2, 100 * kMillisecondOfWork);
  if (!answer_) return;
  const auto isReached = [&](ConditionId ending) {
    for (u32 situation = 0; situation < search.model().situationCount(); ++situation) {
      const Control& control = search.model().control(situation);
      if (control.isPosition() && search.search().reached(situation) &&
          std::ranges::count(control.endings, ending) != 0)
        return true;
    }
    return false;
  };
  if (!answer_->problems.empty() || std::ranges::all_of(unwalkedEndings(study_.summary.module(), *answer_), isReached))
    throw Stop{Stop::Cause::Needless, "the numbers don't matter"};
}

bool Shortcut::tryAll(Attempt& search, const Precision& precision, const Report& found) {
  while (!finished_ && !answer_ && tryNext(search, precision, found)) continue;
  return answer_.has_value();
}

Report Shortcut::finish() {
  finished_ = true;
  return std::exchange(answer_, std::nullopt).value_or(Report());
}

bool Shortcut::canIgnore(const std::set<CellId>& numbers, std::set<ConditionId> leftOut) const {
  const Slice slice(study_.real->program(), study_.summary, study_.walkBounds, Timing::Loose, study_.seeds,
                    {.changingScenery = refinements_.changingScenery, .leftOut = std::move(leftOut)}, numbers);
  return std::ranges::none_of(numbers, [&](CellId cell) { return slice.tracks(cell); });
}

/// Those that only decide comparisons, the smallest first.
std::vector<CellId> Shortcut::largeNumbersIn(const Stepper& stepper) {
  const Variables& variables = stepper.variables();
  std::multimap<u32, CellId> bySize;
  for (u32 variable = stepper.lanes().size(); variable < variables.size(); ++variable) {
    const CellId cell = variables.cellOf(variable);
    const Variable* declared = study_.summary[cell].variable;
    if (declared == nullptr || (declared->type != kInt && declared->type != kReal) ||
        variables.ofCell(cell) != variable || variables.valueCount(variable) < fewestValues_)
      continue;
    const auto [known, fresh] = ignorable_.try_emplace(cell);
    if (fresh) known->second = canIgnore({cell}, sideEndingsOf(study_));
    if (known->second) bySize.emplace(variables.valueCount(variable), cell);
  }
  std::vector<CellId> cells;
  for (const auto& [size, cell] : bySize) cells.push_back(cell);
  return cells;
}

/// False if there is no guess left.
bool Shortcut::tryNext(Attempt& search, const Precision& precision, const Report& found) {
  const std::vector<CellId> numbers = largeNumbersIn(search.model().stepper());
  if (numbers.empty()) return false;
  const Variables& variables = search.model().stepper().variables();
  const std::set<CellId> all(numbers.begin(), numbers.end());
  std::vector<Guess> guesses{{all, precision}};
  for (std::size_t at = 0; at < std::min(numbers.size(), kMostSpared) && numbers.size() > 1; ++at) {
    guesses.push_back({all, precision});
    guesses.back().ignored.erase(numbers[at]);
  }
  // Finer timing costs about as much as a number of twenty values.
  const bool sparesFirst = guesses.size() > 1 && variables.valueCount(variables.ofCell(numbers[0])) <= 20;
  if (search.model().isTimed() && precision.isBrief())
    guesses.insert(guesses.begin() + (sparesFirst ? 2 : 1), {all, kPrecisions[2]});
  for (const Guess& guess : guesses) {
    if (!tried_.insert(guess).second) continue;
    answer_ = answerFor(guess, found);
    return true;
  }
  return false;
}

std::optional<Report> Shortcut::answerFor(const Guess& guess, const Report& found) {
  constexpr i64 kLeastAllowed = 10'000 * kMillisecondOfWork;
  const i64 limit = budget_.worked() + std::max(budget_.worked(), kLeastAllowed);
  AttemptOptions options = coarsest();
  options.stepper.spots = true;
  options.stepper.ignored = guess.ignored;
  options.precision = guess.precision;
  options.betweenTasks = [&](Attempt&) {
    if (budget_.worked() > limit) throw Stop{Stop::Cause::TooLarge, "the guess takes too long"};
  };
  // It may as well look for the walkthroughs that are missing, where that needs none of the numbers.
  refinements_.leftOut = sideEndingsOf(study_);
  for (const ConditionId id : unwalkedEndings(study_.summary.module(), found)) {
    std::set<ConditionId> others = refinements_.leftOut;
    if (others.erase(id) != 0 && canIgnore(guess.ignored, others)) refinements_.leftOut = std::move(others);
  }
  Report report{.walkthroughs = found.walkthroughs};
  for (;;) {
    try {
      Attempt attempt(study_, options, refinements_, budget_);
      if (attempt.stop() || !judgeRoughly(attempt, report, second_)) return std::nullopt;
      for (const CellId cell : guess.ignored) report.ignored.push_back(study_.summary[cell].variable->name);
      return report;
    } catch (const Restart&) {
      continue;
    } catch (const Stop&) {
      return std::nullopt;
    }
  }
}

}  // namespace fabula::explore
