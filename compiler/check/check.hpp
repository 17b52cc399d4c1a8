#pragma once

#include "compiler/ir/analysis.hpp"

namespace fabula::check {

/// Resolves and types the trees of a whole game: fills in the program, and the references if they are asked for. The
/// module's files get no text.
void checkGame(Analysis& analysis, Diagnostics& diagnostics);

}  // namespace fabula::check
