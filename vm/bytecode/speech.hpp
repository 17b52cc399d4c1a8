#pragma once

#include "vm/bytecode/ids.hpp"

namespace fabula {

/// Of a `sayLine` that gives none.
inline constexpr Micros kLineDuration = 2'500'000;

}  // namespace fabula
