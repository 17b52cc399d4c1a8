#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "vm/support/id.hpp"

namespace fabula::lines {

/// What a line is known by across edits.
struct Trace {
  std::string_view script, speaker, text;
};

/// Finds the old line that each new one was, in time that is about linear. Both lists are in story order. `origins` has
/// an old line's index or kNone for each new line, and comes with those that are certain.
void traceOrigins(std::span<const Trace> old, std::span<const Trace> now, std::vector<u32>& origins);

}  // namespace fabula::lines
