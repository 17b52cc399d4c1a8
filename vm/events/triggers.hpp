#pragma once

#include "vm/events/runtime.hpp"

/// What starts and wakes scripts. Each of the first three puts a TestTriggers job on the agenda, if it reaches
/// anything.
namespace fabula {

void triggerEvent(Runtime& runtime, std::string_view name, std::span<const TriggerRef> triggers);
void triggerScripts(Runtime& runtime, std::span<const TriggerRef> triggers, bool background);
/// The sentence's next object, or none for one that ends at its verb. Nothing without a verb.
void triggerSentence(Runtime& runtime, ThingId object, bool finished);

/// Runs the next guard, or, after the last, puts the scripts on the agenda in source order. A running script
/// takes a sentence too, and starts again if it was only walking the player.
void testTriggers(Runtime& runtime);

/// Sets the timer of a trigger, counted from now.
void armTimer(Runtime& runtime, TriggerRef trigger);

}  // namespace fabula
