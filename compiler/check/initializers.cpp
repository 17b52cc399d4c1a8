// The order in which first values are worked out: each after those that it reads, and otherwise as written.

#include <fmt/core.h>

#include <algorithm>

#include "compiler/check/declarations.hpp"
#include "compiler/ir/calls.hpp"

namespace fabula::check {
namespace {

/// Walks from variables to all that they need. The variables are the first nodes, and the functions follow them.
class Ordering {
 public:
  Ordering(Context& context, const std::vector<Variable>& variables, bool fields)
      : context_(context), variables_(variables), fields_(fields) {}

  std::vector<u32> order() {
    for (u32 at = 0; at < variables_.size(); ++at) {
      if (variables_[at].initializer && !depths_.contains(at)) walk(at);
    }
    return std::move(order_);
  }

 private:
  struct Visit {
    u32 node;
    std::vector<u32> needs;
    u32 functions;  ///< How many of the visits up to this one are of functions.
  };

  bool isVariable(u32 node) const { return node < variables_.size(); }

  u32 variableNamed(const ir::Body& body, const ir::Expr& expr) const {
    if (!fields_) return expr.kind == ir::ExprKind::Global ? expr.index : kNone;
    if (expr.kind != ir::ExprKind::Field || body[expr.left].kind != ir::ExprKind::Local || body[expr.left].index != 0)
      return kNone;
    const auto found = std::ranges::lower_bound(variables_, expr.index, {}, &Variable::slot);
    return found != variables_.end() && found->slot == expr.index ? static_cast<u32>(found - variables_.begin())
                                                                  : kNone;
  }

  /// In reverse, to be taken from the back.
  std::vector<u32> needsOf(u32 node) const {
    const FunctionId id = isVariable(node) ? variables_[node].initializer : FunctionId(node - variables_.size());
    const ir::Body& body = context_.program().bodies[id];
    std::vector<u32> needs;
    const auto call = [&](u32 function) {
      if (!fields_ || context_.module().functions[FunctionId(function)].owner)
        needs.push_back(static_cast<u32>(variables_.size()) + function);
    };
    // An initializer's last expression is the variable that it stores to.
    for (const ir::Expr& expr :
         std::span(body.exprs).first(body.exprs.size() - (isVariable(node) && !body.exprs.empty()))) {
      if (const FunctionId named = ir::namedFunction(context_.module(), expr)) call(named.index);
      const u32 variable = variableNamed(body, expr);
      if (variable != kNone && variables_[variable].initializer) needs.push_back(variable);
    }
    for (const ir::Link& link : body.linkPool) {
      if (link.function) call(link.function.index);
    }
    std::ranges::reverse(needs);
    return needs;
  }

  void enter(u32 node) {
    depths_[node] = static_cast<u32>(stack_.size());
    stack_.push_back({node, needsOf(node), (stack_.empty() ? 0 : stack_.back().functions) + !isVariable(node)});
  }

  void walk(u32 root) {
    for (enter(root); !stack_.empty();) {
      Visit& visit = stack_.back();
      if (visit.needs.empty()) {
        if (isVariable(visit.node)) order_.push_back(visit.node);
        depths_[visit.node] = kNone;
        stack_.pop_back();
        continue;
      }
      const u32 needed = visit.needs.back();
      visit.needs.pop_back();
      const auto seen = depths_.find(needed);
      if (seen == depths_.end()) {
        enter(needed);
      } else if (seen->second != kNone && isVariable(needed) && stack_[seen->second].functions == visit.functions) {
        // A circle through a function may never be run; one of variables alone always is.
        reportCircle(variables_[visit.node], variables_[needed]);
      }
    }
  }

  void reportCircle(const Variable& variable, const Variable& needed) {
    if (variable.type == kError || needed.type == kError) return;
    const auto nameOf = [&](const Variable& row) {
      return context_.program().nameSpan(context_.sources(), context_.module().functions[row.initializer].location,
                                         row.name);
    };
    Diagnostic& diagnostic = context_.report(Code::TypeMismatch, nameOf(variable),
                                             fmt::format("the value of {} depends on itself", quoted(variable.name)));
    if (&needed != &variable)
      diagnostic.note(nameOf(needed),
                      fmt::format("it needs {}, which needs {}", quoted(needed.name), quoted(variable.name)));
  }

  Context& context_;
  const std::vector<Variable>& variables_;
  bool fields_;
  std::unordered_map<u32, u32> depths_;  ///< Where a node is on the stack, or kNone once it is done.
  std::vector<Visit> stack_;
  std::vector<u32> order_;
};

void addConstructor(Declarations& declarations, ClassId id) {
  Context& context = declarations.context;
  const std::vector<Variable>& fields = context.module().classes[id].variables;
  const std::vector<u32> order = Ordering(context, fields, true).order();
  if (order.empty()) return;
  const auto [file, syntax] = declarations.classes[id];
  const Span span = syntax->name.span;
  const FunctionId constructor = context.addFunction({.name = "fields",
                                                      .kind = Function::Kind::Initializer,
                                                      .language = file->language,
                                                      .owner = id,
                                                      .parameters = {context.entityType(id)}},
                                                     span);
  context.program().functions[constructor] = {};
  BodyChecker checker(context, *file, constructor);
  addSelf(checker, id);
  std::vector<ir::StmtId> calls;
  for (const u32 field : order) {
    const ir::ExprId self = checker.local(checker.scopes().self, span);
    const ir::ExprId call =
        nodeWithItems(checker, ir::ExprKind::Call, kVoid, span, std::span(&self, 1), fields[field].initializer.index);
    calls.push_back(checker.add({.kind = ir::StmtKind::Evaluate, .implicit = true, .extent = span, .value = call}));
  }
  checker.finish(checker.add({.kind = ir::StmtKind::Block, .extent = span, .children = checker.list(calls)}));
  context.edit().classes[id].constructor = constructor;
}

}  // namespace

void orderInitializers(Declarations& declarations) {
  Module& module = declarations.context.edit();
  for (const u32 global : Ordering(declarations.context, module.globals, false).order())
    module.initialized.emplace_back(global);
  for (const ClassId id : module.classes.ids()) addConstructor(declarations, id);
}

}  // namespace fabula::check
