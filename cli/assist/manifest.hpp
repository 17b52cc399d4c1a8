#pragma once

#include <optional>

#include "cli/assist/snapshot.hpp"

/// What the strings of a `fabula.json` stand for, in a text that need not be JSON yet.
namespace fabula::assist {

struct JsonString {
  /// The keys that lead to a value, or to the object that has a key, each after a `/`. An array adds nothing.
  std::string path;
  bool isKey = false;
  u32 begin = 0, end = 0;  ///< Without the quotes.
};

/// One that isn't closed ends with its line.
std::vector<JsonString> stringsIn(std::string_view text);

/// The kind of declaration that such a string names, if any.
std::optional<Kind> kindNamedBy(const JsonString& string);

struct Choice {
  std::string_view text, description;
};
/// The keys or the fixed values that may stand there.
std::vector<Choice> choicesFor(const JsonString& string);

}  // namespace fabula::assist
