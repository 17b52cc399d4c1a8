#pragma once

#include "compiler/ir/ir.hpp"
#include "compiler/project/project.hpp"
#include "compiler/syntax/ast.hpp"

namespace fabula {

/// From a use of a name to the name in its declaration. What is built in has none.
struct Reference {
  Span use;
  Span declaration;
};
/// In the order in which the checker met them. Of several for one use, the last holds.
using References = std::vector<Reference>;
/// Leaves one for each use that has a declaration, ordered by place.
const References& settle(References& references);

/// All that the compiler knows of a game before it makes code, as complete as the game's mistakes allow.
struct Analysis {
  const Project& project;
  std::vector<ast::File> trees;  ///< In load order.
  std::size_t libraryCount = 0;  ///< Those come first.
  ir::Program program;
  std::vector<manifest::Text> mapMentions;  ///< The names of maps in the maps' own files.
  std::optional<References> references;     ///< Only on request.
  bool sound = false;                       ///< Checking found no error.
};

}  // namespace fabula
