#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vm/text/pattern.hpp"

/// Placeholders, as templates and translations write them. Offsets count from the start of the text that is given.
namespace fabula::syntax {

inline constexpr std::size_t kMostPlaceholders = 1000;

struct WrittenPattern {
  struct Placeholder {
    u32 begin = 0, end = 0;  ///< Of its expression.
    bool numeric = false;    ///< Its format takes a number.
  };
  struct Fault {
    u32 begin = 0, end = 0;
    std::string message, suggestion;
    bool limit = false;
  };

  Pattern pattern;
  std::vector<Placeholder> placeholders;  ///< Each that is written, in order; the pattern's parts index this.
  std::string text;                       ///< Of a template: as a translation would write it.
  u32 end = 0;                            ///< Of a template: past its closing quote.
  std::optional<Fault> fault;             ///< With one, the rest means nothing.
};

/// The text starts with `$"`, and may go on after the template.
WrittenPattern readTemplate(std::string_view text);
WrittenPattern readTranslation(std::string_view text);

/// Plain text, as a translation would write it.
std::string escapedForPattern(std::string_view text);
/// The same for two expressions that differ only in the spaces outside their strings.
std::string expressionKey(std::string_view expression);

}  // namespace fabula::syntax
