#pragma once

#include <string>

#include "compiler/source/diagnostic.hpp"

namespace fabula {

/// As renderText, but without the code: for what goes wrong while a game is played, which `lint` has no code for.
std::string renderUncoded(const Diagnostic& diagnostic, const SourceSet& sources, bool colour = false);

/// The text as one line, without what would garble it.
std::string printable(std::string_view text);

enum class Style { Bold, Faint, Red, Green, Yellow, Cyan };

/// The text between marks that forTerminal turns into this style. No author's text or file's name can hold such a mark.
std::string styled(std::string_view text, Style style);

/// What a terminal may be sent: of the control codes only line feeds, tabs and those that marks stand for.
std::string forTerminal(std::string_view text);

}  // namespace fabula
