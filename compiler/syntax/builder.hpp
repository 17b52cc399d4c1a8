#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "compiler/syntax/ast.hpp"
#include "compiler/syntax/grammar.hpp"
#include "compiler/syntax/lexer.hpp"
#include "compiler/syntax/tree.hpp"
#include "vm/support/text.hpp"

namespace fabula::syntax {

/// Turns parse trees into the syntax tree. It has what the languages share; each adds its declarations and statements.
class Builder {
 public:
  Builder(const Input& input, ast::File& file, Diagnostics& diagnostics);
  virtual ~Builder() = default;

  /// Adds one top-level node.
  void build(const Node& node);
  /// Called after the last.
  virtual void finish() {}
  /// Whether a new builder would make the same of this top-level node, and of all after it.
  virtual bool canHandOver(const Node&) const { return true; }

  /// Of an expression that stands alone.
  ast::ExprId lone(const Node& node);
  /// Notes the words that recovery has left out.
  void noteDropped();

 protected:
  virtual void declare(const Node& node) = 0;

  /// An Error if recovery had to guess within it.
  ast::ExprId expression(const Node& node);

  /// One more level of nesting, while it lives. False past the limit, which is reported once for all that lies beyond.
  class Level {
   public:
    Level(Builder& builder, u32& depth, Span span);
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --depth_; }
    explicit operator bool() const { return depth_ <= kMaxNesting; }

   private:
    u32& depth_;
  };

  Cursor children(const Node& node) const { return {node, input_.tokens}; }
  const Token& firstToken(const Node& node) const { return input_.tokens[node.firstToken]; }
  Span span(u32 firstToken, u32 endToken) const;
  Span span(const Node& node) const { return span(node.firstToken, node.endToken); }
  Diagnostic& report(Code code, Span span, std::string message);

  bool damaged(u32 firstToken, u32 endToken) const;
  bool damaged(const Node& node) const { return damaged(node.firstToken, node.endToken); }
  /// Whether it holds any syntax error, even one whose repair is certain.
  bool mended(const Node& node) const;
  /// Notes that a word may have been declared by text that couldn't be read.
  void noteUnparsed(const Token& token);
  /// Notes every word of a phrase that is left out.
  void abandon(const Node& node);

  ast::TextId intern(std::string_view text);
  ast::Name name(const Token& token);
  ast::Name name(const Node& node) { return name(firstToken(node)); }
  /// As `name`, but one that the author left out could have been any.
  ast::Name declaredName(const Node& node);
  ast::Name string(const Token& token);
  double number(const Node& node);

  ast::ExprId add(const ast::Expr& expr) { return file_.exprs.add(expr); }
  ast::StmtId add(const ast::Stmt& stmt) { return file_.stmts.add(stmt); }
  ast::ExprId nameExpression(const Node& node);
  /// `callee` applied to the remaining nodes of `arguments`.
  ast::ExprId call(ast::ExprId callee, Cursor arguments, Span span);
  /// An expression, or a range of two, as in a case label.
  ast::ExprId element(Cursor& cursor);
  ast::TypeId type(const Node& node);
  ast::TypeId errorType(Span span) { return file_.types.add({.span = span}); }
  ast::StmtId errorStatement(const Node& node);
  ast::StmtId declaration(const ast::Variable& variable, Span span);

  /// The language's own statements. The result is appended to `pendingStatements_`.
  virtual void statement(const Node&) {}
  /// A statement of `kind` whose children are the nodes that `cursor` has left.
  ast::StmtId group(ast::StmtKind kind, Cursor& cursor, Span span);
  /// What an `if` or a loop governs; null for the empty statement. A block here is no further level of nesting.
  ast::StmtId body(const Node* node, Span empty = {});
  /// An `if` whose arms are Branch nodes.
  ast::StmtId ifStatement(const Node& node);
  /// Appends `statement(node)`, or an Error past the nesting limit.
  void nestedStatement(const Node& node);
  /// Likewise for each node that `cursor` has left. They mustn't be read again.
  void nestedStatements(Cursor& cursor);

  /// Moves what was appended to `pending` since it had `from` items into one of the file's pools.
  template <class Item>
  static ast::List<Item> commit(std::vector<Item>& pool, std::vector<Item>& pending, std::size_t from) {
    ast::List<Item> list{static_cast<u32>(pool.size()), static_cast<u32>(pending.size() - from)};
    pool.insert(pool.end(), pending.data() + from, pending.data() + pending.size());
    pending.resize(from);
    return list;
  }

  static ast::Op binaryOperator(Tok kind);

  const Input& input_;
  ast::File& file_;
  std::vector<ast::StmtId> pendingStatements_;
  std::vector<ast::Arm> pendingArms_;
  std::vector<ast::ExprId> pendingExprs_;
  /// How many errors the builder itself has reported.
  u32 errors_ = 0;

 private:
  void findDamage(const Node& top);
  ast::ExprId subexpression(const Node& node);
  ast::ExprId chain(Cursor& cursor, int loosest);
  ast::ExprId prefixed(Cursor& cursor);
  ast::ExprId suffixed(Cursor& cursor);
  ast::ExprId literal(const Token& token, bool negative, Span span);
  ast::ExprId templateLiteral(const Token& token);
  ast::ExprId placeholder(Span where);
  ast::ExprId primary(const Node& node);
  ast::ExprId list(ast::ExprKind kind, const Node& node);
  ast::ExprId comparison(const Node& node);
  ast::ExprId arrayOrComprehension(const Node& node);
  ast::TypeId dictionaryType(const Node& node);
  std::optional<u64> digits(const Token& token) const;
  double real(const Token& token);
  void tooDeep(Span span);

  Diagnostics& diagnostics_;
  Builder* outer_ = nullptr;  ///< That of the template whose placeholder this one reads.
  std::unique_ptr<Parser> innerParser_;
  std::vector<ast::Link> pendingLinks_;
  std::unordered_map<std::string, ast::TextId, TextHash, std::equal_to<>> texts_;
  /// Indexes of the top-level node's tokens, in order.
  std::vector<u32> damaged_;
  std::vector<u32> mended_;
  u32 statementDepth_ = 0;
  u32 expressionDepth_ = 0;
  /// Too deep a nest is reported once in a top-level declaration.
  bool reportedDepth_ = false;
};

/// For the input's language.
std::unique_ptr<Builder> newBuilder(const Input& input, ast::File& file, Diagnostics& diagnostics);
std::unique_ptr<Builder> newAdventureBuilder(const Input& input, ast::File& file, Diagnostics& diagnostics);
std::unique_ptr<Builder> newCarlBuilder(const Input& input, ast::File& file, Diagnostics& diagnostics);
std::unique_ptr<Builder> newScriptarinBuilder(const Input& input, ast::File& file, Diagnostics& diagnostics);
std::unique_ptr<Builder> newReaBuilder(const Input& input, ast::File& file, Diagnostics& diagnostics);

}  // namespace fabula::syntax
