#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fabula {

/// A BCP 47 tag in its usual spelling, so `pt-BR` for `pt_br`. Nothing if it isn't well formed.
std::optional<std::string> languageTag(std::string_view written);

/// For a text that `languageTag` refuses.
std::string whyNoLanguageTag(std::string_view written);

/// Without its last subtag. Empty for a language alone.
inline std::string_view parentTag(std::string_view tag) {
  const std::size_t dash = tag.rfind('-');
  return tag.substr(0, dash == std::string_view::npos ? 0 : dash);
}

}  // namespace fabula
