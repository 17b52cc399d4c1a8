#pragma once

#include "compiler/ir/analysis.hpp"

/// Lines' ids, and `text/lines.json`, which records them.
namespace fabula::lines {

/// Whether it can be an id, and so a recording's name.
bool isLineId(std::string_view id);

/// Gives each line that has no id the one that the project's record has for it, or else a new one.
void assignIds(Analysis& analysis, Diagnostics& diagnostics);

/// The record of the game's lines as they are now.
std::string writeRecord(const ir::Program& program);

}  // namespace fabula::lines
