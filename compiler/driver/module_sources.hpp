#pragma once

#include <optional>
#include <string>

#include "vm/bytecode/module.hpp"

/// A shipped module knows its sources only by their paths and checksums.
namespace fabula {

/// The text at this path, if that is still the one that was compiled.
std::optional<std::string> readUnchanged(const std::string& path, const ModuleFile& file);

enum class SourcePaths : bool { AsBuilt, AsFound };

/// Gives each file of a module that was read its text, where that can be found unchanged. A path is tried from the
/// working directory, from the module's folder and from each folder above that; then less and less of it in the first
/// two. A library's file is this program's own.
void findSources(Module& module, const std::string& modulePath, SourcePaths paths = SourcePaths::AsBuilt);

}  // namespace fabula
