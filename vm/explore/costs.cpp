#include <fmt/core.h>

#include <algorithm>

#include "vm/explore/causes.hpp"
#include "vm/explore/judge.hpp"
#include "vm/explore/replay.hpp"

namespace fabula::explore {
namespace {

/// Whether most situations lie in the middle of a step. It then names the line at which most do.
bool nameCostlyReads(const Model& model, std::vector<Report::Gap>& gaps) {
  constexpr u32 kNotableCuts = 1000;
  const Module& module = model.stepper().study().summary.module();
  std::map<Location, u32> cuts;
  u32 all = 0;
  for (u32 situation = 1; situation < model.situationCount(); ++situation) {
    if (model.control(situation).kind != Control::Kind::Cut) continue;
    const std::vector<Frame>& frames = model.stepper().exampleOf(model.controlOf(situation)).work.frames;
    for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
      const Location place = module.functions[frame->function].locations[frame->pc];
      if (place.file == kNone || module.files[place.file].library) continue;
      ++cuts[place];
      ++all;
      break;
    }
  }
  if (all < std::max(kNotableCuts, model.situationCount() / 2)) return false;
  gaps.push_back(
      {"this goes through many variables at once, which cost most: keep what it works out, such as how many "
       "items are held, in a variable",
       std::ranges::max_element(cuts, {}, [](const auto& cut) { return cut.second; })->first});
  return true;
}

}  // namespace

void nameCosts(const Model& model, std::vector<Report::Gap>& gaps) {
  constexpr u32 kNotableValues = 30, kNotableRules = 2000;
  const Stepper& stepper = model.stepper();
  const Variables& variables = stepper.variables();
  const Summary& summary = stepper.study().summary;
  u32 largest = kNone;
  for (u32 variable = 0; variable < variables.size(); ++variable) {
    const bool declared = !variables.isLane(variable) && summary[variables.cellOf(variable)].variable != nullptr;
    if (declared &&
        variables.valueCount(variable) >= (largest == kNone ? kNotableValues : variables.valueCount(largest)))
      largest = variable;
  }
  if (largest != kNone) {
    const Variable& declared = *summary[variables.cellOf(largest)].variable;
    gaps.push_back(
        {fmt::format("`{}` had taken {} values by then: {}", variables.nameOf(largest), variables.valueCount(largest),
                     variables.counterOf(largest) != nullptr
                         ? "fewer, larger steps up to what it is compared with would cost less"
                         : "only step it and compare it with constants, or keep it within a small range"),
         declared.location});
  }
  if (nameCostlyReads(model, gaps)) return;
  std::map<u32, u64> costs;
  for (u32 tree = 0; tree < model.treeCount(); ++tree) costs[model.tree(tree).move] += model.tree(tree).rules.size();
  std::erase_if(costs, [&](const auto& cost) { return model.move(cost.first).location.file == kNone; });
  const auto worst = std::ranges::max_element(costs, {}, [](const auto& cost) { return cost.second; });
  if (worst == costs.end() || worst->second < (largest != kNone ? kNotableRules : kNotableRules / 10)) return;
  const auto rule = std::ranges::find(model.rules(), worst->first, &Rule::move);
  const Move cause = causeOf(model, *rule);
  gaps.push_back(
      {fmt::format("{} cost most, with {} cases: let it depend on fewer variables, or change fewer",
                   cause.isInput() || cause.text.empty() ? describe(summary.module(), cause) : '`' + cause.text + '`',
                   worst->second),
       model.move(worst->first).location});
}

void nameHostInputs(const Summary& summary, std::vector<Report::Gap>& gaps) {
  const Module& module = summary.module();
  const auto isSentence = [](const Trigger& trigger) {
    return trigger.kind == Trigger::Kind::Sentence || trigger.kind == Trigger::Kind::AnySentence;
  };
  const auto takesSentences = [&](const Script& script) { return std::ranges::any_of(script.triggers, isSentence); };
  if (std::ranges::any_of(module.scripts, takesSentences) || summary.uses(Op::Offer) ||
      summary.uses(Builtin::GetPlayerInput) || !module.buttons.empty() ||
      (module.production && !module.production->scenes.empty()))
    return;
  std::set<u32> sent;
  for (const Function& function : module.functions) {
    for (const Instruction& in : function.code) {
      if (infoOf(in.op).a == Role::Message) sent.insert(in.a);
    }
  }
  for (const MessageId id : module.messages.ids()) {
    // One without parameters may be an event too.
    const Message& message = module.messages[id];
    if (sent.contains(id.index) || message.parameters.empty() || message.location.file == kNone ||
        module.files[message.location.file].library)
      continue;
    return gaps.push_back({fmt::format("the player has no move: only a host sends messages such as `{}`, and no search "
                                       "tries those. Play files can, with `send`",
                                       message.name),
                           message.location});
  }
}

}  // namespace fabula::explore
