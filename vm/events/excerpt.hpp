#pragma once

#include "vm/bytecode/module.hpp"

namespace fabula {

/// The source line, clipped if it is long, and a line that points at the column. Nothing if the module lacks it.
std::string excerpt(const Module& module, Location location);

}  // namespace fabula
