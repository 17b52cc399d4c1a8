#pragma once

#include <string>
#include <string_view>

namespace fabula::cli {

/// With its quotes. In a string Graphviz reads backslashes, and also HTML's entities.
std::string dotString(std::string_view text);

/// Lays out DOT text with Graphviz's `dot`, found on PATH. Throws CommandError if it is missing or fails.
std::string runGraphviz(std::string_view dot, std::string_view format = "svg");

}  // namespace fabula::cli
