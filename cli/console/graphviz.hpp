#pragma once

#include <string>
#include <string_view>

namespace fabula::cli {

/// With its quotes. In a string Graphviz reads backslashes, and also HTML's entities.
std::string dotString(std::string_view text);

/// The kind of picture that a file's name asks for, such as `svg` or `png`; empty for any other name.
std::string pictureFormatOf(std::string_view path);

/// Lays out DOT text with Graphviz's `dot`, found on PATH. Throws CommandError if it is missing or fails.
std::string runGraphviz(std::string_view dot, std::string_view format);

}  // namespace fabula::cli
