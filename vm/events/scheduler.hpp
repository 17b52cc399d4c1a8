#pragma once

#include "vm/events/runtime.hpp"

/// What the scheduler does when an instant comes, for a search that chooses their order itself. Both only put work on
/// the agenda.
namespace fabula {

/// One of Tasks::timers. Throws ScriptError if it repeats without a period.
void fireTimer(Runtime& runtime, Timer timer);
void beginFrame(Runtime& runtime);

}  // namespace fabula
