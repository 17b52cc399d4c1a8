// endless-cycle

#include <fmt/core.h>

#include <algorithm>

#include "compiler/lint/linter.hpp"

namespace fabula::linting {
namespace {

/// Whether it has no branch, no call and no wait, so that all of it runs at once, up to its first `goto`.
bool runsStraight(const ir::Body& body) {
  using enum ir::StmtKind;
  const auto plainStatement = [](const ir::Stmt& stmt) {
    return stmt.kind == Block || stmt.kind == Declare || stmt.kind == Evaluate || stmt.kind == Goto ||
           (stmt.kind == Assign && stmt.operation != ir::Operation::Call);
  };
  const auto plainExpression = [](const ir::Expr& expr) {
    return expr.kind != ir::ExprKind::Call && expr.kind != ir::ExprKind::CallMethod &&
           expr.kind != ir::ExprKind::Spawn && expr.kind != ir::ExprKind::Create &&
           expr.kind != ir::ExprKind::CallValue &&
           (expr.kind != ir::ExprKind::Builtin || !infoOf(expr.builtin()).is(kWaits));
  };
  return body.root && !body.damaged && std::ranges::all_of(body.stmts, plainStatement) &&
         std::ranges::all_of(body.exprs, plainExpression) &&
         std::ranges::none_of(body.linkPool, [](const ir::Link& link) { return bool(link.function); });
}

/// Its nodes are the functions, then the events. An edge is a step that is sure to be taken at the same instant.
class Cycles {
 public:
  explicit Cycles(Linter& linter)
      : linter_(linter),
        module_(linter.module),
        reached_(findReachedStates(linter)),
        edges_(module_.functions.size()) {}

  void lint() {
    for (const Event& event : module_.events) {
      if (event.action && !module_.functions[event.action].owner) listen(event.name, event.action);
    }
    for (const Script& script : module_.scripts) {
      for (const Trigger& trigger : script.triggers) {
        if (trigger.kind == Trigger::Kind::Event && !trigger.guard && trigger.earlier.empty())
          listen(trigger.event, script.body);
      }
    }
    for (const FunctionId id : module_.functions.ids()) {
      if (!runsStraight(linter_.program.bodies[id])) continue;
      module_.functions[id].kind == Function::Kind::StateInit ? addSwitch(id) : addFirings(id);
    }
    if (steps_.empty()) return;
    const std::vector<u32> component = strongComponents(edges_);
    std::set<u32> reported;
    for (const Step& step : steps_) {
      if (component[step.from] != component[step.to] || !reported.insert(component[step.from]).second) continue;
      linter_.warn(Code::EndlessCycle, step.span, step.what + " always leads back here at once, so the game would hang")
          .suggest("give one step of the cycle a condition, or a wait");
    }
  }

 private:
  struct Step {
    u32 from, to;
    Span span;
    std::string what;
  };

  void listen(const std::string& event, FunctionId listener) {
    const auto [node, fresh] = events_.try_emplace(event, static_cast<u32>(edges_.size()));
    if (fresh) edges_.emplace_back();
    edges_[node->second].push_back(listener.index);
  }

  void add(Step step) {
    edges_[step.from].push_back(step.to);
    steps_.push_back(std::move(step));
  }

  void addFirings(FunctionId id) {
    const ir::Body& body = linter_.program.bodies[id];
    for (const ir::Stmt& stmt : body.stmts) {
      if (stmt.kind != ir::StmtKind::Evaluate || !isBuiltin(body[stmt.value], Builtin::FireEvent)) continue;
      const std::optional<std::string> name = constantText(module_, body, argument(body, body[stmt.value], 0));
      const auto event = name ? events_.find(*name) : events_.end();
      if (event == events_.end()) continue;
      add({id.index, event->second, body.span(body[stmt.value].extent), "the event " + quoted(event->first)});
    }
  }

  void addSwitch(FunctionId id) {
    const ir::Body& body = linter_.program.bodies[id];
    const Function& init = module_.functions[id];
    const Class& owner = module_.classes[init.owner];
    const auto jump = std::ranges::find(body.stmts, ir::StmtKind::Goto, &ir::Stmt::kind);
    if (jump == body.stmts.end() || jump->index == kNone || owner.kind == Class::Kind::Abstract) return;
    const ClassState& target = owner.states[jump->index];
    if (!reached_[init.owner][init.state] || !target.init || owner.states[init.state].exit) return;
    add({id.index, target.init.index, body.span(jump->extent), "the state " + quoted(target.name)});
  }

  Linter& linter_;
  const Module& module_;
  Table<ClassId, std::vector<bool>> reached_;
  Edges edges_;
  std::map<std::string, u32, std::less<>> events_;
  std::vector<Step> steps_;
};

}  // namespace

void lintCycles(Linter& linter) {
  // Some other listener may count the turns, and end the game.
  bool mayQuit = linter.program.damaged;
  linter.forEachBuiltin(
      [&](FunctionId, const ir::Body&, const ir::Expr& call) { mayQuit |= call.builtin() == Builtin::Quit; });
  if (!mayQuit) Cycles(linter).lint();
}

}  // namespace fabula::linting
