#pragma once

#include <string>

#include "compiler/source/diagnostic.hpp"

namespace fabula {

/// As renderText, but without the code: for what goes wrong while a game is played, which `lint` has no code for.
std::string renderUncoded(const Diagnostic& diagnostic, const SourceSet& sources, bool colour = false);

/// The text without what would garble a terminal.
std::string printable(std::string_view text);

}  // namespace fabula
