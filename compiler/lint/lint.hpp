#pragma once

#include "compiler/ir/ir.hpp"
#include "compiler/project/project.hpp"

namespace fabula {

/// Reports what deserves a warning. The program may have errors, which `diagnostics` then holds: no warning is given
/// that one of them might explain. `mapMentions` are the names of maps in the maps' own files.
void lint(const ir::Program& program, const Project& project, std::span<const manifest::Text> mapMentions,
          Diagnostics& diagnostics);

}  // namespace fabula
