#pragma once

#include "compiler/source/pages.hpp"
#include "compiler/syntax/ast.hpp"

namespace fabula::check {

/// Lets go of a huge file's syntax tree as it is checked, so that the tree and the IR are never both whole.
class SpentSyntax {
 public:
  static bool pays(const ast::File& file) { return file.exprs.size() * sizeof(ast::Expr) >= kHugeBytes; }

  explicit SpentSyntax(const ast::File& file)
      : file_(file), exprs_(file.exprs), stmts_(file.stmts), links_(file.linkPool), arms_(file.armPool) {}

  /// Neither it nor anything within it may be read again.
  void add(ast::StmtId id);
  void add(ast::ExprId id);

 private:
  const ast::File& file_;
  SpentRows exprs_, stmts_, links_, arms_;
};

}  // namespace fabula::check
