#pragma once

#include "vm/events/runtime.hpp"

/// Dialogue options, and the player's answers.
namespace fabula {

/// The instructions Offer and Choose.
void offer(Runtime& runtime, std::string_view text, u32 pc);
void choose(Runtime& runtime);

/// Answers the newest open choice, or else queues the answer. Returns why it can't.
std::optional<std::string> answer(Runtime& runtime, const Value& value);

}  // namespace fabula
