#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/ir/ir.hpp"
#include "compiler/lint/unchecked_words.hpp"
#include "compiler/project/project.hpp"
#include "compiler/source/names.hpp"
#include "vm/support/graph.hpp"

namespace fabula::linting {

using Names = std::set<std::string, std::less<>>;

/// The names that some code may spell out, as literals or by joining texts.
class NamePatterns {
 public:
  void add(const Module& module, const ir::Body& body, ir::ExprId text);
  void add(std::string_view name) { literals_.emplace(name); }
  bool mayBe(std::string_view name) const;
  const Names& literals() const { return literals_; }

 private:
  Names literals_;
  std::map<std::string, Names, std::less<>> ends_;  ///< Of computed names: for each known start, the known ends.
};

/// What every family of warnings works with.
class Linter {
 public:
  Linter(const ir::Program& checked, const Project& sources, Diagnostics& diagnostics);

  const ir::Program& program;
  const Module& module;
  const Project& project;
  /// Conditions that have a warning already.
  std::set<Span> faultedConditions;

  /// Goes nowhere for a span that is nowhere or in a library, which the author can't change.
  Diagnostic& warn(Code code, Span span, std::string message);
  /// Whether text with an error in it may use the name, apart from at `own`.
  bool mayBeInBrokenText(std::string_view name, Span own) const { return unchecked_.cover(name, own); }
  Span nameSpan(Location location, std::string_view name) const;
  /// The word that a statement starts with.
  Span keyword(const ir::Body& body, const ir::Stmt& stmt) const;
  /// Empty if none is near, and in a flood of misspellings.
  std::string nearest(std::string_view name, const Names& among);
  /// Suggests the nearest name for a string, with a fix if it is a literal.
  bool suggestText(Diagnostic& warning, Span literal, std::string_view name, const Names& among);

  /// Calls `visit(function, body, expr)` for each call of a built-in.
  template <class Visit>
  void forEachBuiltin(const Visit& visit) const {
    for (const FunctionId id : program.bodies.ids()) {
      for (const ir::Expr& expr : program.bodies[id].exprs) {
        if (expr.kind == ir::ExprKind::Builtin) visit(id, program.bodies[id], expr);
      }
    }
  }

  /// For each function, those that call or run it. A method leads to the one that it replaces.
  const Edges& callers() const { return callers_; }
  /// For each function, whether it holds such an expression or statement, or calls or runs one that does.
  std::vector<bool> findHolders(bool (*expression)(const ir::Expr&),
                                bool (*statement)(const ir::Body&, const ir::Stmt&)) const;

 private:
  void findCallers();

  Diagnostics& diagnostics_;
  UncheckedWords unchecked_;
  Table<SourceId, u8> isLibrary_;
  Edges callers_;
  std::size_t namesCompared_ = 0;
  Diagnostic discarded_;
};

/// Which scripts run which.
struct RunOrder {
  explicit RunOrder(const Linter& linter);

  Edges runs;                             ///< By function.
  std::vector<const Script*> innerFirst;  ///< Those that could be read, each after those that it runs.
};

inline bool isBuiltin(const ir::Expr& expr, Builtin builtin) {
  return expr.kind == ir::ExprKind::Builtin && expr.builtin() == builtin;
}
inline ir::ExprId argument(const ir::Body& body, const ir::Expr& call, u32 index) { return body[call.items][index]; }

/// The index of the thing or room that an expression names, or kNone if it is worked out.
inline u32 namedRow(const ir::Expr& expr) {
  return expr.kind == ir::ExprKind::Constant && expr.bits != 0 ? static_cast<u32>(expr.bits - 1) : kNone;
}

/// Whether it is a chain of `and` or of `or`.
inline bool isLogic(const ir::Body& body, const ir::Expr& expr) {
  if (expr.kind != ir::ExprKind::Chain || expr.links.count == 0) return false;
  return body[expr.links][0].operation == ir::Operation::And || body[expr.links][0].operation == ir::Operation::Or;
}

/// Calls `visit` with the local, global or field in each place that the body assigns to or passes as a `var` argument.
template <class Visit>
void forEachWritten(const ir::Body& body, const Visit& visit) {
  const auto visitRoot = [&](ir::ExprId place) {
    while (body[place].kind == ir::ExprKind::Member || body[place].kind == ir::ExprKind::Element)
      place = body[place].left;
    visit(body[place]);
  };
  for (const ir::Stmt& stmt : body.stmts) {
    if (stmt.target && stmt.kind != ir::StmtKind::Send) visitRoot(stmt.target);
  }
  for (const ir::Expr& expr : body.exprs) {
    if (expr.kind == ir::ExprKind::Refer) visitRoot(expr.left);
  }
}

bool namesConstant(const ir::Body& body, ir::ExprId id);
std::optional<std::string> constantText(const Module& module, const ir::Body& body, ir::ExprId id);

/// For each class and state: whether it, or a class that expands it, can get there.
Table<ClassId, std::vector<bool>> findReachedStates(const Linter& linter);

// Each file has a family of warnings.
void lintUnused(Linter& linter);
void lintFlow(Linter& linter);
void lintCycles(Linter& linter);
void lintExpressions(Linter& linter);
void lintUnset(Linter& linter);
void lintArguments(Linter& linter);
void lintOptions(Linter& linter);
void lintEvents(Linter& linter);
void lintResources(Linter& linter);
void lintArt(Linter& linter);
void lintStates(Linter& linter);
void lintReach(Linter& linter);
void lintTriggers(Linter& linter);
void lintLingering(Linter& linter);
void lintInterruptions(Linter& linter);
void lintFloors(Linter& linter);
void lintTextInLogic(Linter& linter);
void lintMaps(Linter& linter, std::span<const manifest::Text> mentions);

}  // namespace fabula::linting
