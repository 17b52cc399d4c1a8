#pragma once

#include <vector>

#include "compiler/source/diagnostic.hpp"
#include "compiler/source/source.hpp"
#include "vm/bytecode/module.hpp"

namespace fabula {

/// Reads `{"entities": [{"type", "name", "fields"}]}` into seeds for a module's REA types. References may name the
/// module's WORLD, or any entity of the file. The seeds are of use only if no error was reported.
std::vector<ReaSeed> readWorldFile(const SourceFile& file, const Module& module, Diagnostics& diagnostics);

}  // namespace fabula
