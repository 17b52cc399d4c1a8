#pragma once

#include "cli/console/output.hpp"

namespace fabula::cli {

/// Speaks the Language Server Protocol on standard input and output. False if the editor left without a `shutdown`.
bool serveLanguage(Console& console);

}  // namespace fabula::cli
