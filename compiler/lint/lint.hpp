#pragma once

#include "compiler/ir/analysis.hpp"

namespace fabula {

/// Reports what deserves a warning. The program may have errors, which `diagnostics` then holds: no warning is given
/// that one of them might explain.
void lint(const Analysis& analysis, Diagnostics& diagnostics);

}  // namespace fabula
