#include <fmt/core.h>

#include <algorithm>

#include "vm/analysis/economy_risks.hpp"
#include "vm/explore/judge.hpp"

namespace fabula::explore {

std::vector<FunctionId> codeOf(const ReaRule& rule) {
  std::vector<FunctionId> code = rule.arguments;
  code.push_back(rule.when);
  for (const ReaRule::Write& write : rule.writes) code.push_back(write.value);
  std::erase(code, FunctionId());
  return code;
}

std::vector<Report::Gap> economyGaps(const Slice& slice) {
  const Summary& summary = slice.summary();
  std::vector<Report::Gap> gaps;
  for (const EconomyRisk& risk : economyRisks(summary.module())) gaps.push_back({risk.message, risk.location});
  for (const ReaRule& rule : summary.module().reaRules) {
    if (std::ranges::any_of(codeOf(rule), [&](FunctionId id) { return slice.matters(id); })) {
      gaps.push_back({"this rule could fail or change the story, and the economy can't be searched", rule.location});
    }
    if (rule.kind != ReaRule::Kind::Fire) continue;
    bool heard = false;
    for (const FunctionId id : summary.listeners(rule.event, heard)) {
      heard |= slice.matters(id) || slice.pauses(summary.flow().resultOf(id));
    }
    if (heard) {
      gaps.push_back({fmt::format("the event {} can matter, and the economy that fires it can't be searched: {}",
                                  jsonString(rule.event), kEconomyAdvice),
                      rule.location});
    }
  }
  return gaps;
}

std::vector<Report::Gap> omissionsOf(const Stepper& stepper) {
  std::vector<Report::Gap> gaps = economyGaps(stepper.slice());
  if (const std::optional<Location>& place = stepper.skippedMoments()) {
    gaps.push_back(
        {"just when or where the player acts may matter here, and with exact positions only some moments can be "
         "searched",
         *place});
  }
  return gaps;
}

}  // namespace fabula::explore
