#pragma once

#include "compiler/syntax/builder.hpp"

namespace fabula::syntax {

/// Scriptarin's statements, with the variables and constants that may stand among them.
class ScriptarinStatements : public Builder {
 public:
  using Builder::Builder;

 protected:
  void statement(const Node& node) override;
  /// Appends each name of a Variable, Constant, Field or Parameter node.
  void variables(const Node& node, std::vector<ast::Variable>& list);
  /// Appends a Declare for each name under a Local, Variables or Constants node.
  void locals(const Node& node);

 private:
  ast::StmtId convert(const Node& node);
  ast::StmtId forStatement(const Node& node);
  ast::StmtId caseStatement(const Node& node);
  ast::StmtId repeatStatement(const Node& node);
  ast::Stmt simpleStatement(const Node& node);
  ast::Stmt send(const Node& node);
  ast::Stmt assignment(const Node& node);
  ast::Stmt command(ast::ExprId value);
};

}  // namespace fabula::syntax
