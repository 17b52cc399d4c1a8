#include "vm/explore/early_plays.hpp"

#include <algorithm>

namespace fabula::explore {
namespace {

constexpr i64 kShortSearch = 400 * kMillisecondOfWork, kLongSearch = 3000 * kMillisecondOfWork;

}  // namespace

std::set<ConditionId> sideEndingsOf(const Study& study) {
  const Summary& summary = study.summary;
  const auto onlyLooks = [&](FunctionId function) {
    return std::ranges::all_of(instructionsOf(summary, function), [&](NodeId id) {
      return summary[id].nature != Summary::Nature::Effect && summary[id].stores.empty();
    });
  };
  std::set<ConditionId> endings;
  for (const ConditionId id : summary.module().conditions.ids()) {
    const Condition& ending = summary.module().conditions[id];
    if (ending.kind == Condition::Kind::Ending && !study.wins(id) &&
        std::ranges::all_of(withCallees(summary, ending.test), onlyLooks))
      endings.insert(id);
  }
  return endings;
}

EarlyPlays::EarlyPlays(const Study& study, Budget& budget, bool eager)
    : budget_(budget), eager_(eager), sideEndings_(sideEndingsOf(study)), due_(eager ? 0 : kShortSearch) {}

void EarlyPlays::consider(Attempt& search, Report& report, Refinements& refinements) {
  if (budget_.worked() < due_ || search.isFinished()) return;
  due_ = eager_ ? 0 : budget_.worked() + budget_.worked() / 8;
  const Model& model = search.model();
  std::map<ConditionId, u32> after;
  u32 all = 0;
  for (u32 situation = 0; situation < model.situationCount(); ++situation) {
    if (!model.isPosition(situation)) continue;
    ++all;
    for (const ConditionId id : model.control(situation).endings) ++after[id];
  }
  const auto isWalked = [&](ConditionId id) {
    return std::ranges::count(report.walkthroughs, id, &Report::Walkthrough::ending) != 0;
  };
  const auto isCostly = [&](ConditionId id) { return sideEndings_.contains(id) && (eager_ || after[id] > all / 4); };
  bool restarts = false;
  for (const auto& [id, count] : after) {
    if ((isCostly(id) || budget_.worked() > kLongSearch) && tried_.insert(id).second) addRoute(search, id, report);
    restarts |= isCostly(id) && isWalked(id);
  }
  if (!restarts) return;
  std::ranges::copy_if(sideEndings_, std::inserter(refinements.leftOut, refinements.leftOut.end()), isWalked);
  throw Restart();
}

}  // namespace fabula::explore
