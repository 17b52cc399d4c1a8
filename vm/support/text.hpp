#pragma once

#include <string>
#include <string_view>

#include "vm/support/id.hpp"

namespace fabula {

bool isValidUtf8(std::string_view text);
std::size_t countCodePoints(std::string_view text);

/// The byte at which the code point `index` starts, or the text's size if it has fewer.
std::size_t codePointOffset(std::string_view text, std::size_t index);

std::string asciiLower(std::string_view text);

/// With its quotes.
std::string jsonString(std::string_view text);

/// For XML text and attributes. Characters that XML 1.0 forbids become U+FFFD.
std::string xmlEscaped(std::string_view text);

/// Lets a map with string keys be searched by a view.
struct TextHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>{}(text); }
};

}  // namespace fabula
