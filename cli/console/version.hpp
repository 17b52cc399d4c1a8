#pragma once

#include <string_view>

namespace fabula::cli {

/// `1.2.3`.
std::string_view version();

}  // namespace fabula::cli
