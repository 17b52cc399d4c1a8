#include "vm/debug/blame.hpp"

#include <utility>

#include "vm/internals/internals.hpp"

namespace fabula::debug {
namespace {

using Phase = FrameProgress::Phase;

}  // namespace

// Outputs land after all transfers and inserts, so they are the first to go.
EconomyBlame::Variant::Variant(const Module& whole, std::size_t omitted)
    : module{.types = whole.types, .reaTypes = whole.reaTypes, .reaActions = whole.reaActions} {
  const std::size_t count = whole.reaActions.size();
  for (std::size_t gone = 0; gone < omitted; ++gone) {
    ReaAction& action = module.reaActions[ReaActionId(count - 1 - gone % count)];
    action.outputs.clear();
    if (gone < count) continue;
    action.transfers.clear();
    action.inserts.clear();
  }
  plan.emplace(module);
}

void EconomyBlame::forgetUnlessInFrame(const Machine& machine) {
  if (!Internals::of(machine).economy.inFrame()) forget();
}

bool EconomyBlame::isUnderWay(const State& state) const {
  return before_ && before_->now == state.now && before_->economy.frame.phase == state.economy.frame.phase;
}

void EconomyBlame::see(const Machine& machine, const Moment& moment, u64 tick) {
  const State& state = machine.state();
  const FrameProgress& frame = state.economy.frame;
  const Module& module = machine.module();
  const bool rules = frame.phase == Phase::Rules && module.reaRules.size() > 1;
  if (!rules && (moment.kind != Moment::Kind::Action || module.reaActions.size() < 2)) return forget();
  if (!isUnderWay(state)) {
    before_ = state;
    seen_.clear();
  }
  if (!rules) {
    seen_[moment.index] = {tick, moment};
  } else if (moment.function && Internals::of(machine).function(moment.function).kind == Function::Kind::Rule) {
    seen_[frame.item] = {tick, moment};
  }
}

void EconomyBlame::runRules(Machine& copy, u32 firstOmitted) const {
  State& state = Internals::of(copy).state;
  EachMoment omit([&](const Moment&) {
    FrameProgress& frame = state.economy.frame;
    if (frame.phase != Phase::Rules) return true;
    for (u32 rule = firstOmitted; rule < frame.item; ++rule) frame.results[rule].count = 0;
    return false;
  });
  copy.observe(&omit, true);
  copy.drain();
  copy.run();
  copy.observe(nullptr, false);
}

void EconomyBlame::runActions(Machine& copy, std::size_t omitted) {
  Runtime& runtime = Internals::of(copy);
  const Variant& variant = variants_.try_emplace(omitted, runtime.module, omitted).first->second;
  Economy(*variant.plan, runtime.state.economy, runtime.state.heap, {.threads = 1})
      .step({static_cast<double>(runtime.options.frame) / 1e6, runtime.state.globals});
}

std::optional<EconomyBlame::Writer> EconomyBlame::writerOf(const Machine& machine,
                                                           const std::shared_ptr<const Snippet>& watched) {
  if (!before_ || isUnderWay(machine.state())) return std::nullopt;
  if (std::exchange(game_, machine.game()) != machine.game()) variants_.clear();
  const bool rules = before_->economy.frame.phase == Phase::Rules;
  Host nobody;
  Options options = Internals::of(machine).options;
  options.optimize = false;
  Machine copy(game_, nobody, options);
  // As text, since NaN equals nothing.
  const auto outcome = [&](const auto& run) {
    copy.restore(*before_);
    try {
      run();
    } catch (const ScriptError& error) {
      return std::string(error.what());
    }
    return toJson(copy.evaluate(watched).value);
  };

  if (rules) {
    // The last to be worked out lands before it can be left out. If no other matters, it is the writer.
    const std::string actual = outcome([&] { runRules(copy, kNone); });
    for (auto rule = seen_.rbegin(); rule != seen_.rend(); ++rule) {
      if (outcome([&] { runRules(copy, rule->first); }) != actual) return rule->second;
    }
    return std::nullopt;
  }
  const std::size_t count = machine.module().reaActions.size();
  const std::string actual = outcome([&] { runActions(copy, 0); });
  for (std::size_t gone = 0; gone < 2 * count; ++gone) {
    const ReaActionId id(count - 1 - gone % count);
    const ReaAction& action = machine.module().reaActions[id];
    if (gone < count ? action.outputs.empty() : action.transfers.empty() && action.inserts.empty()) continue;
    if (outcome([&] { runActions(copy, gone + 1); }) == actual) continue;
    const auto seen = seen_.find(id.index);
    return seen != seen_.end() ? seen->second : Writer{0, {Moment::Kind::Action, {}, id.index}};
  }
  return std::nullopt;
}

}  // namespace fabula::debug
