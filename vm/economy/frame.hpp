#pragma once

#include <optional>
#include <span>
#include <vector>

#include "vm/economy/context.hpp"

/// The parts of a frame, in their order.
namespace fabula::economy {

/// Works out rules until one has to be called, which it asks for, or until all are done.
std::optional<FrameStep> evaluateRules(Context& context, const FrameInput& input);
void takeAnswer(Context& context, std::span<const Slot> result);
/// The next event that the rules fire, if any is left.
std::optional<FrameStep> nextEvent(Context& context);
/// Makes all that the rules have worked out take effect.
void commitRules(Context& context);
/// Forgets what the rules have worked out.
void discardRules(Context& context);

/// Transfers and inserts, then thresholds.
void runActions(Context& context, double seconds, FrameMeter* meter);

}  // namespace fabula::economy
