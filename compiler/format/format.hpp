#pragma once

#include <optional>
#include <string>

#include "compiler/source/diagnostic.hpp"
#include "compiler/source/source.hpp"

namespace fabula {

/// The changes, in order, that bring a script into the one style. Each replaces space between tokens and comments.
/// Nothing after reporting a syntax error.
std::optional<std::vector<Fix>> formatScript(const SourceSet& sources, SourceId id, Diagnostics& diagnostics);

/// The text with these changes, which are in order.
std::string applyFixes(std::string_view text, std::span<const Fix> fixes);

/// A source's text in the encoding of `original`, with its byte order mark and its commonest line end.
std::string encodeLike(std::string_view original, std::string_view text);

}  // namespace fabula
