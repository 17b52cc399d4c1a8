#pragma once

#include <string>
#include <string_view>

namespace fabula::cli {

/// What `dump save` prints. Throws FormatError.
std::string saveAsJson(std::string_view bytes);

}  // namespace fabula::cli
