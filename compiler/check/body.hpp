#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "compiler/check/context.hpp"

namespace fabula::check {

/// What a value is needed for, which a message about its type tells. Cheap to make: words are joined only on an error.
struct Purpose {
  std::string_view role;  ///< "the condition", or before a name: "the field"
  std::string_view name;  ///< Quoted after the role, if there is one.
  u32 argument = 0;       ///< If set, the role is "argument N of".
};

struct Scopes;

/// Checks the expressions and statements of one function, and builds its IR.
///
/// Whatever has a mistake is reported once and gives a node of the type kError, which every check lets pass in silence.
class BodyChecker {
 public:
  /// `function` gives the result type, and the class and state whose names are in scope. It is none for a snippet
  /// without a frame, and for an expression that is only to be folded. Parameters are added with `addLocal`.
  BodyChecker(Context& context, const ast::File& file, FunctionId function = {});
  virtual ~BodyChecker();

  /// Makes `root`, wrapped in a Block if it is none, the function's body. The checker is spent afterwards.
  void finish(ir::StmtId root);
  /// Likewise for a body that only returns `value`: a guard, an ending or a rule.
  void finishWithResult(ir::ExprId value);
  /// For a checker made without a function, once it turns out to need one.
  void finishAs(FunctionId function, ir::StmtId root) {
    function_ = function;
    finish(root);
  }

  // ---- Checking

  /// A value of any type. The hint decides between a thing and a room of one name, and types `[]` and `none`.
  ir::ExprId expression(ast::ExprId id, TypeId hint = {});
  /// A value converted to `wanted`.
  ir::ExprId expression(ast::ExprId id, TypeId wanted, const Purpose& purpose);
  ir::ExprId condition(ast::ExprId id);
  ir::ExprId convert(ir::ExprId value, TypeId wanted, const Purpose& purpose);
  bool converts(TypeId from, TypeId to) const;
  ir::ExprId toText(ir::ExprId value);
  /// The value of a constant expression, or nothing, without a report.
  std::optional<Value> fold(ir::ExprId value) const;

  /// Any statement of CARL or Scriptarin; and of the adventure language Error, Block, If and Evaluate, which covers
  /// every effect but `run`. Nested statements come through here too, so an override can add the rest.
  virtual ir::StmtId statement(ast::StmtId id);
  ir::List<ir::StmtId> statements(ast::List<ast::StmtId> list);

  // ---- Building

  ir::ExprId add(const ir::Expr& expr) { return body_.exprs.add(expr); }
  ir::StmtId add(const ir::Stmt& stmt) { return body_.stmts.add(stmt); }
  ir::List<ir::ExprId> list(std::span<const ir::ExprId> items);
  ir::List<ir::StmtId> list(std::span<const ir::StmtId> items);
  ir::List<ir::Arm> list(std::span<const ir::Arm> items);
  ir::ExprId node(ir::ExprKind kind, TypeId type, Span span, ir::ExprId left = {}, u32 index = kNone);
  ir::ExprId error(Span span);
  ir::ExprId constant(TypeId type, u64 bits, Span span);
  ir::ExprId text(std::string_view text, Span span);
  /// The arguments must have the signature's types already.
  ir::ExprId builtin(Builtin id, std::span<const ir::ExprId> arguments, Span span);
  /// Brings a parameter or local into scope. With an empty name, only its id reaches it.
  ir::LocalId addLocal(std::string_view name, TypeId type, Span span);
  ir::ExprId local(ir::LocalId id, Span span);

  Context& context() const { return context_; }
  const Module& module() const { return context_.module(); }
  const ast::File& file() const { return *file_; }
  Language language() const { return file_->language; }
  const Dialect& dialect() const { return dialectOf(language()); }
  FunctionId function() const { return function_; }
  ir::Body& body() { return body_; }
  TypeId typeOf(ir::ExprId id) const { return body_[id].type; }
  TypeKind kindOf(ir::ExprId id) const { return context_.kindOf(typeOf(id)); }
  Span spanOf(ir::ExprId id) const { return body_.span(body_[id].extent); }
  std::string describe(TypeId type) const { return context_.describe(type, language()); }
  Diagnostic& report(Code code, Span span, std::string message) {
    return context_.report(code, span, std::move(message));
  }

  /// In an REA rule with a source: its type. The entity is then the first local.
  ReaTypeId ruleSource;
  /// Whether `noun1` and `noun2` may be named: in scripts and guards.
  bool hasNouns = false;
  /// Whether a verb's name, where nothing else has it, stands for its text: under `on *`.
  bool namesVerbs = false;

  /// The locals in scope and the like, which only the checker's own files see.
  Scopes& scopes() const { return *scopes_; }
  /// For a snippet whose parts were parsed apart.
  void switchTo(const ast::File& file) { file_ = &file; }

  std::vector<TypeId> ordinals;  ///< The enum of each `Ord` so far, for an index that is made of one.

 private:
  Context& context_;
  const ast::File* file_;
  FunctionId function_;
  ir::Body body_;
  std::unique_ptr<Scopes> scopes_;
  std::size_t errorsBefore_;
};

}  // namespace fabula::check
