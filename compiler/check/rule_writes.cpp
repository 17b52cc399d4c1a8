// A rule reads the variables as the frame found them, so nothing that a rule calls may change one that a rule names.

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "compiler/check/library.hpp"
#include "compiler/ir/calls.hpp"
#include "compiler/ir/walk.hpp"

namespace fabula::check {
namespace {

class RuleWrites {
 public:
  explicit RuleWrites(Context& context) : context_(context), program_(context.program()), module_(program_.module) {}

  void check() {
    for (const FunctionId id : module_.functions.ids()) {
      if (module_.functions[id].kind != Function::Kind::Rule) continue;
      rules_.push_back(id);
      for (const ir::Expr& expr : program_.bodies[id].exprs) {
        if (const Variable* variable = variableOf(program_.bodies[id], expr)) named_.insert(keyOf(*variable));
      }
    }
    if (named_.empty()) return;
    const ir::CallGraph graph(program_);
    findWriters(graph);
    for (const FunctionId rule : rules_) checkRule(program_.bodies[rule], graph);
  }

 private:
  /// A field is the same one in each class that inherits it.
  using Key = std::pair<Location, std::string_view>;
  static Key keyOf(const Variable& variable) {
    return {variable.slot < kBuiltinFieldSlots && !variable.owner ? Location() : variable.location, variable.name};
  }

  const Variable* variableOf(const ir::Body& body, const ir::Expr& expr) const {
    if (expr.kind == ir::ExprKind::Global) return &module_.globals[GlobalId(expr.index)];
    const ClassId owner(expr.kind == ir::ExprKind::Field ? module_.types[body[expr.left].type].of : kNone);
    if (!owner) return nullptr;
    const std::vector<Variable>& fields = module_.classes[owner].variables;
    const auto found = std::ranges::lower_bound(fields, expr.index, {}, &Variable::slot);
    return found != fields.end() ? &*found : nullptr;
  }

  const Variable* namedAt(const ir::Body& body, ir::ExprId place) const {
    const Variable* variable = variableOf(body, ir::rootOf(body, place));
    return variable != nullptr && named_.contains(keyOf(*variable)) ? variable : nullptr;
  }

  /// One that the call hands to a routine which assigns to a `var` parameter.
  const Variable* lentBy(const ir::Body& body, const ir::Expr& call, u32 callee) const {
    if (!writesReference_[callee]) return nullptr;
    for (const ir::ExprId item : body[call.items]) {
      if (const Variable* variable = body[item].kind == ir::ExprKind::Refer ? namedAt(body, body[item].left) : nullptr)
        return variable;
    }
    return nullptr;
  }

  void findWriters(const ir::CallGraph& graph) {
    written_.resize(graph.callers.size());
    writesReference_.resize(graph.callers.size());
    for (const FunctionId id : module_.functions.ids()) {
      const ir::Body& body = program_.bodies[id];
      for (const ir::Stmt& stmt : body.stmts) {
        if (!stmt.target || stmt.kind == ir::StmtKind::Send) continue;
        if (const Variable* variable = namedAt(body, stmt.target)) written_[id.index] = variable;
        const ir::Expr& root = ir::rootOf(body, stmt.target);
        if (root.kind == ir::ExprKind::Local &&
            context_.kindOf(body[ir::LocalId(root.index)].type) == TypeKind::Reference)
          writesReference_[id.index] = true;
      }
    }
    spread(graph.callers, writesReference_);
    std::vector<u32> open;
    for (const FunctionId id : module_.functions.ids()) {
      for (const ir::Expr& expr : program_.bodies[id].exprs) {
        const u32 callee = graph.calleeOf(program_.bodies[id], expr);
        if (callee != kNone && written_[id.index] == nullptr)
          written_[id.index] = lentBy(program_.bodies[id], expr, callee);
      }
      if (written_[id.index] != nullptr) open.push_back(id.index);
    }
    while (!open.empty()) {
      const u32 callee = open.back();
      open.pop_back();
      for (const u32 caller : graph.callers[callee]) {
        if (written_[caller] != nullptr) continue;
        written_[caller] = written_[callee];
        open.push_back(caller);
      }
    }
  }

  void report(Span call, const Variable* variable) {
    if (variable == nullptr) return;
    context_
        .report(Code::Misplaced, call,
                fmt::format(
                    "this call changes {}, which a rule reads, so the result would depend on the order of the entities",
                    quoted(variable->name)))
        .suggest("FIRE an event, and change it in the handler");
  }

  void checkRule(const ir::Body& body, const ir::CallGraph& graph) {
    for (const ir::Expr& expr : body.exprs) {
      const u32 callee = graph.calleeOf(body, expr);
      if (callee != kNone)
        report(body.span(expr.extent), written_[callee] != nullptr ? written_[callee] : lentBy(body, expr, callee));
    }
    for (const ir::Link& link : body.linkPool) {
      if (link.function) report({body.file, link.at, link.at + 1}, written_[link.function.index]);
    }
  }

  Context& context_;
  const ir::Program& program_;
  const Module& module_;
  std::vector<FunctionId> rules_;
  std::set<Key> named_;
  std::vector<const Variable*> written_;  ///< By the call graph's node: one of `named_` that calling it may change.
  std::vector<bool> writesReference_;
};

}  // namespace

void checkRuleWrites(Context& context) { RuleWrites(context).check(); }

}  // namespace fabula::check
