#pragma once

#include "compiler/ir/analysis.hpp"

namespace fabula {

/// Finds a checked game's lines, and gives them their tags and ids.
void linkLines(Analysis& analysis, Diagnostics& diagnostics);
/// Then compiles the game's PO files into its module.
void linkTranslations(Analysis& analysis, Diagnostics& diagnostics);

}  // namespace fabula
