#pragma once

#include <span>

#include "compiler/ir/ir.hpp"
#include "compiler/project/project.hpp"
#include "compiler/syntax/ast.hpp"

namespace fabula::check {

/// Resolves and types a whole game. The first `libraryCount` files are its libraries'. The program is as complete as
/// the game's mistakes allow.
/// The module's files get no text.
ir::Program checkGame(const Project& project, std::span<const ast::File> files, std::size_t libraryCount,
                      Diagnostics& diagnostics);

}  // namespace fabula::check
