// interruptible-change

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "compiler/ir/walk.hpp"
#include "compiler/lint/linter.hpp"

namespace fabula::linting {
namespace {

using ir::StmtKind;

/// The worst that lies ahead of a point in a script.
struct Ahead {
  enum Level : u8 { Nothing, Change, WalkThenChange };
  Level level = Nothing;
  Span walk;
};

Ahead worse(const Ahead& one, const Ahead& other) { return other.level > one.level ? other : one; }

/// For a script: what lies ahead of its start, outside and inside a Cutscene, for each level that lies ahead of its
/// end.
using Summary = std::array<std::array<Ahead, 3>, 2>;
/// What lies ahead of its end in the scripts that run it, outside and inside a Cutscene.
using Callers = std::array<std::optional<Ahead>, 2>;

bool changes(const ir::Expr& expr) {
  if (expr.kind != ir::ExprKind::Builtin) return false;
  const BuiltinInfo& info = infoOf(expr.builtin());
  return info.is(kWrites) && !info.is(kWaits) && info.id != Builtin::Random && info.id != Builtin::SetDirection &&
         info.id != Builtin::TurnPlayer && info.id != Builtin::LoopSound && info.id != Builtin::StopSound;
}

bool changes(const ir::Body& body, const ir::Stmt& stmt) {
  return stmt.kind == StmtKind::Assign && body[stmt.target].kind != ir::ExprKind::Local;
}

struct Findings {
  std::vector<bool> changers;
  Table<FunctionId, Summary> summaries;
  Table<FunctionId, Callers> callers;
};

/// Reads a script backwards.
class Lookahead {
 public:
  /// Without `reports`, it only answers.
  Lookahead(Linter& linter, const ir::Body& body, Findings& findings, bool reports)
      : linter_(linter), body_(body), findings_(findings), reports_(reports) {}

  Ahead fromStart(const Ahead& end, bool locked) {
    end_ = end;
    return before(body_.root, end, locked);
  }

 private:
  Ahead before(ir::StmtId id, Ahead after, bool locked) {
    const ir::Stmt& stmt = body_[id];
    switch (stmt.kind) {
      case StmtKind::Block: return sequence(stmt, after, locked);
      case StmtKind::Cutscene: return sequence(stmt, after, true);
      case StmtKind::Once: return worse(after, sequence(stmt, after, locked));
      case StmtKind::Loop: {
        const Ahead outer = std::exchange(afterLoop_, after);
        after = sequence(stmt, {}, locked);
        afterLoop_ = outer;
        return after;
      }
      case StmtKind::Break: return afterLoop_;
      case StmtKind::Return: return end_;
      case StmtKind::Run: return run(FunctionId(stmt.index), after, locked);
      case StmtKind::Assign: return worse(after, {Ahead::Change});
      case StmtKind::Evaluate: return effect(body_[stmt.value], after, locked);
      default: {
        Ahead worst = stmt.kind == StmtKind::If && stmt.otherwise ? Ahead() : after;
        forEachChild(body_, stmt, [&](ir::StmtId child) { worst = worse(worst, before(child, after, locked)); });
        return worst;
      }
    }
  }

  Ahead sequence(const ir::Stmt& stmt, Ahead after, bool locked) {
    const std::span<const ir::StmtId> children = body_[stmt.children];
    for (auto child = children.rbegin(); child != children.rend(); ++child) after = before(*child, after, locked);
    return after;
  }

  Ahead run(FunctionId script, const Ahead& after, bool locked) {
    std::optional<Ahead>& known = findings_.callers[script][locked];
    if (reports_) known = worse(known.value_or(after), after);
    Ahead ahead = findings_.summaries[script][locked][after.level];
    if (!ahead.walk) ahead.walk = after.walk;
    return ahead;
  }

  Ahead effect(const ir::Expr& call, const Ahead& after, bool locked) {
    if (isBuiltin(call, Builtin::WalkToPos) || isBuiltin(call, Builtin::WalkToObj)) {
      const ThingId walker(namedRow(body_[argument(body_, call, 0)]));
      const bool exposed = !locked && walker && walker == linter_.module.player && after.level != Ahead::Nothing;
      return exposed ? Ahead{Ahead::WalkThenChange, body_.span(call.extent)} : after;
    }
    const bool removes = isBuiltin(call, Builtin::InventoryRemove);
    if (reports_ && after.level == Ahead::WalkThenChange && (removes || isBuiltin(call, Builtin::HideThing))) {
      const std::string_view thing = linter_.project.sources.text(body_.span(body_[argument(body_, call, 0)].extent));
      linter_
          .warn(
              Code::InterruptibleChange, body_.span(call.extent),
              fmt::format("{} is {} before a walk that the player can interrupt, which would drop the changes after it",
                          quoted(thing), removes ? "taken away" : "hidden"))
          .suggest("walk first, or put the walk in a 'Cutscene'")
          .note(after.walk, "a click during this walk ends the script");
    }
    const bool changing = changes(call) || (call.kind == ir::ExprKind::Call && findings_.changers[call.index]);
    return changing ? worse(after, {Ahead::Change}) : after;
  }

  Linter& linter_;
  const ir::Body& body_;
  Findings& findings_;
  bool reports_;
  Ahead end_, afterLoop_;
};

}  // namespace

void lintInterruptions(Linter& linter) {
  if (!linter.module.player) return;
  const RunOrder order(linter);
  const std::size_t count = linter.module.functions.size();
  Findings findings{linter.findHolders(changes, changes), Table<FunctionId, Summary>(count),
                    Table<FunctionId, Callers>(count)};
  for (const Script* script : order.innerFirst) {
    if (linter.callers()[script->body.index].empty()) continue;
    Lookahead lookahead(linter, linter.program.bodies[script->body], findings, false);
    for (const bool locked : {false, true}) {
      for (const Ahead::Level level : {Ahead::Nothing, Ahead::Change, Ahead::WalkThenChange}) {
        findings.summaries[script->body][locked][level] = lookahead.fromStart({level}, locked);
      }
    }
  }
  for (auto each = order.innerFirst.rbegin(); each != order.innerFirst.rend(); ++each) {
    const Script& script = **each;
    const ir::Body& body = linter.program.bodies[script.body];
    Callers callers = findings.callers[script.body];
    if (!script.triggers.empty()) callers[0] = callers[0].value_or(Ahead());
    for (const bool locked : {false, true}) {
      if (callers[locked] && !body.damaged) Lookahead(linter, body, findings, true).fromStart(*callers[locked], locked);
    }
  }
}

}  // namespace fabula::linting
