#include "vm/explore/answers.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "vm/bytecode/traits.hpp"

namespace fabula::explore {
namespace {

/// Of any one `Choose`.
i64 mostOptions(const Module& module) {
  i64 most = 0, offered = 0;
  for (const Function& function : module.functions) {
    for (const Instruction& in : function.code) {
      if (in.op == Op::Offer) most = std::max(most, ++offered);
      if (in.op == Op::Choose) offered = 0;
    }
  }
  return most;
}

bool passesOn(const Summary& summary, NodeId id) {
  const Op op = summary.flow().instruction(id)->op;
  if (op == Op::Call || op == Op::CallMethod) return true;
  return (op == Op::Move || op == Op::Widen || op == Op::Load || op == Op::Store || op == Op::Return) &&
         summary[id].nature == Summary::Nature::Inert;
}

}  // namespace

std::vector<CellId> cellsWithAnswers(const Summary& summary) {
  const std::vector<bool> holds =
      summary.spread(summary.sitesOf(Builtin::GetPlayerInput), [&](NodeId id) { return passesOn(summary, id); });
  std::vector<CellId> cells;
  for (const CellId cell : summary.cells().ids()) {
    if (std::ranges::any_of(summary[cell].stores, [&](NodeId store) { return holds[store.index]; }))
      cells.push_back(cell);
  }
  return cells;
}

Answers findAnswers(const Slice& slice, const Slice::Seeds& seeds) {
  const Summary& summary = slice.summary();
  const ValueFlow& flow = summary.flow();
  Answers answers;
  std::set<i64> landmarks;
  bool ordered = false;
  const auto compares = [&](NodeId id, Op op) {
    for (const NodeId input : flow[id].inputs) {
      const std::optional<ValueFlow::Range> range = flow.range(input);
      if (!range || !range->isExact()) continue;
      landmarks.insert({std::llround(std::floor(range->least)), std::llround(std::ceil(range->least))});
      ordered |= op != Op::EqualBits && op != Op::EqualReal;
      return true;
    }
    return false;
  };
  const auto passes = [&](NodeId id) {
    const Op op = flow.instruction(id)->op;
    if (passesOn(summary, id)) return true;
    const bool counts = slice.needs(id) || slice.matters(id) || slice.pauses(id);
    if (counts && !(hasTrait(op, kCompares) && compares(id, op)) && !answers.more) answers.more = flow.location(id);
    return false;
  };
  std::vector<NodeId> sources = summary.sitesOf(Builtin::GetPlayerInput);
  if (seeds.anyAnswer && !sources.empty()) answers.more = flow.location(sources.front());
  for (const CellId cell : seeds.answered) std::ranges::copy(summary[cell].loads, std::back_inserter(sources));
  summary.spread(sources, passes);

  // A list may offer any number of options, each of which could take the answer.
  if (!answers.more && summary.uses(Builtin::GetPlayerInput) && summary.uses(Builtin::ChosenElement))
    answers.more = flow.location(summary.sitesOf(Builtin::ChosenElement).front());
  std::set<i64> distinct = landmarks;
  distinct.insert(landmarks.empty() ? 1 : *landmarks.rbegin() + 1);
  if (answers.more) distinct.insert({0, 1, 2});
  // A `Choose` that opens before the entity's turn takes the answer instead. It tells its options apart, and fails on
  // any other number, so the gaps on both sides of them need an answer too.
  if (const i64 options = mostOptions(summary.module())) {
    for (i64 number = 0; number <= options; ++number) distinct.insert(number);
    i64 beyond = options + 1;
    while (landmarks.contains(beyond)) ++beyond;
    if (!landmarks.empty()) distinct.insert(beyond);
  }
  for (const i64 landmark : ordered ? landmarks : std::set<i64>()) distinct.insert(landmark - 1);
  distinct.insert(seeds.answers.begin(), seeds.answers.end());
  answers.distinct.assign(distinct.begin(), distinct.end());
  return answers;
}

}  // namespace fabula::explore
