#include "cli/console/version.hpp"

namespace fabula::cli {

std::string_view version() { return FABULA_VERSION; }

}  // namespace fabula::cli
