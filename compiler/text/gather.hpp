#pragma once

#include "compiler/ir/analysis.hpp"

namespace fabula::lines {

/// Fills in the module's lines with only the ids that tags fix, and the program's sources of them. Each chain that is a
/// line with placeholders becomes a Line expression.
void gather(Analysis& analysis, Diagnostics& diagnostics);

}  // namespace fabula::lines
