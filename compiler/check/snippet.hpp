#pragma once

#include "compiler/check/body.hpp"

namespace fabula::check {

/// Checks one expression or command against a finished module.
class SnippetChecker : public BodyChecker {
 public:
  /// The frame's locals that are in scope at `pc` can be named. It may be none.
  SnippetChecker(Context& context, const ast::File& file, FunctionId frame, u32 pc);

  /// Each of these completes `body()`, and gives the type of its result.
  TypeId evaluate(ast::ExprId id);
  TypeId test(ast::ExprId id);
  TypeId assign(ast::ExprId target, const ast::File& valueFile, ast::ExprId value);
  TypeId send(ast::ExprId call);
};

}  // namespace fabula::check
