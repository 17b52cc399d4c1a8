#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fabula {

/// RFC 4648's, with padding.
std::string encodeBase64(std::string_view bytes);
/// Skips white space. Gives nothing if there is a character that is no digit, which is then `stray`.
std::optional<std::string> decodeBase64(std::string_view text, char& stray);

}  // namespace fabula
