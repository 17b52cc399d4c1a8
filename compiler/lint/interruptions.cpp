// interruptible-change

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "compiler/ir/walk.hpp"
#include "compiler/lint/closings.hpp"
#include "compiler/lint/linter.hpp"
#include "compiler/lint/players.hpp"

namespace fabula::linting {
namespace {

using ir::StmtKind;

/// Offsets past any in a file, for what follows a script's end in the one that runs it.
constexpr u32 kLaterChange = kNone - 2, kLaterDropped = kNone - 1;
/// Only the innermost count, so that a long row of tests takes no quadratic time.
constexpr std::size_t kMostGuards = 32;

/// What lies ahead of a point in a script, by the offsets at which it stands.
struct Ahead {
  u32 change = kNone;   ///< The nearest.
  u32 dropped = kNone;  ///< The nearest change that follows a walk which the player can interrupt.
  Span walk;
};

Ahead worse(const Ahead& one, const Ahead& other) {
  const Ahead& sooner = other.dropped < one.dropped ? other : one;
  return {std::min(one.change, other.change), sooner.dropped, sooner.walk};
}

/// Once it has closed, a second try doesn't get to the code before the offset `end`.
struct Guard {
  Gate gate;
  u32 end = kNone;
};

/// What is known of a script. The arrays are for outside and inside a Cutscene.
struct Setting {
  std::array<Ahead, 2> fromStart;
  std::array<std::optional<Ahead>, 2> afterEnd;  ///< In the scripts that run it.
  std::vector<Guard> guards;                     ///< Likewise.
};

bool changes(const ir::Expr& expr) {
  if (expr.kind != ir::ExprKind::Builtin) return false;
  const BuiltinInfo& info = infoOf(expr.builtin());
  return !info.is(kWaits) && !info.writesOnly(GamePart::Generator | GamePart::Directions | GamePart::Sounds);
}

bool changes(const ir::Body& body, const ir::Stmt& stmt) {
  return stmt.kind == StmtKind::Assign && body[stmt.target].kind != ir::ExprKind::Local;
}

struct Findings {
  std::vector<bool> changers;
  Table<FunctionId, Setting> scripts;
  Players players;
};

/// Reads a script backwards.
class Lookahead {
 public:
  /// Without `reports`, it only answers.
  Lookahead(Linter& linter, const ir::Body& body, Findings& findings, bool reports)
      : linter_(linter), body_(body), findings_(findings), reports_(reports) {}

  Ahead fromStart(const Ahead& end, bool locked, std::vector<Guard> guards = {}) {
    end_ = end;
    guards_ = std::move(guards);
    return before(body_.root, end, locked);
  }

 private:
  Ahead before(ir::StmtId id, Ahead after, bool locked) {
    const ir::Stmt& stmt = body_[id];
    switch (stmt.kind) {
      case StmtKind::Block: return sequence(stmt, after, locked);
      case StmtKind::Cutscene: return sequence(stmt, after, true);
      case StmtKind::Once: {
        const Ahead inside = sequence(stmt, after, locked);
        if (inside.dropped < stmt.extent.end) report(linter_.keyword(body_, stmt), "this 'Once' is used up", inside);
        return worse(after, inside);
      }
      case StmtKind::Loop: {
        const Ahead outer = std::exchange(afterLoop_, after);
        after = sequence(stmt, stmt.foreground ? after : Ahead(), locked);
        afterLoop_ = outer;
        return after;
      }
      case StmtKind::If:
      case StmtKind::Choose: return arms(stmt, after, locked);
      case StmtKind::Break: return afterLoop_;
      case StmtKind::Return: return end_;
      case StmtKind::Run: return run(stmt, after, locked);
      case StmtKind::Assign: return assignment(stmt, after);
      case StmtKind::Evaluate: return effect(body_[stmt.value], after, locked);
      default: {
        Ahead worst = after;
        forEachChild(body_, stmt, [&](ir::StmtId child) { worst = worse(worst, before(child, after, locked)); });
        return worst;
      }
    }
  }

  /// The condition of an `if` that leaves, and so guards what follows it. Otherwise none.
  ir::ExprId exitTest(const ir::Stmt& stmt) const {
    if (!reports_ || stmt.kind != StmtKind::If || stmt.arms.count != 1) return {};
    const ir::Arm& arm = body_[stmt.arms][0];
    return ir::canComplete(body_, arm.body) ? ir::ExprId() : arm.condition;
  }

  Ahead sequence(const ir::Stmt& stmt, Ahead after, bool locked) {
    const std::span<const ir::StmtId> children = body_[stmt.children];
    for (const ir::StmtId child : children) {
      if (const ir::ExprId test = exitTest(body_[child])) guards_.push_back({{&body_, test, false}, stmt.extent.end});
    }
    for (auto child = children.rbegin(); child != children.rend(); ++child) {
      if (exitTest(body_[*child])) guards_.pop_back();
      after = before(*child, after, locked);
    }
    return after;
  }

  Ahead arms(const ir::Stmt& stmt, const Ahead& after, bool locked) {
    const std::size_t outer = guards_.size();
    Ahead worst = stmt.otherwise ? Ahead() : after;
    for (const ir::Arm& arm : body_[stmt.arms]) {
      const u32 end = body_[arm.body].extent.end;
      if (arm.condition) guards_.push_back({{&body_, arm.condition}, end});
      const Ahead inside = before(arm.body, after, locked);
      if (arm.once && inside.dropped < end) report(body_.span(arm.head), "this 'once' option is used up", inside);
      worst = worse(worst, inside);
      if (arm.condition) guards_.pop_back();
      if (stmt.kind == StmtKind::If) guards_.push_back({{&body_, arm.condition, false}, stmt.extent.end});
    }
    if (stmt.otherwise) worst = worse(worst, before(stmt.otherwise, after, locked));
    guards_.resize(outer);
    return worst;
  }

  std::span<const Guard> innermostGuards() const {
    return std::span(guards_).last(std::min(guards_.size(), kMostGuards));
  }

  Ahead run(const ir::Stmt& stmt, const Ahead& after, bool locked) {
    Setting& script = findings_.scripts[FunctionId(stmt.index)];
    if (reports_) {
      const Ahead later{after.change == kNone ? kNone : kLaterChange, after.dropped == kNone ? kNone : kLaterDropped,
                        after.walk};
      script.afterEnd[locked] = worse(script.afterEnd[locked].value_or(later), later);
      for (const Guard& guard : innermostGuards()) {
        if (script.guards.size() < kMostGuards)
          script.guards.push_back({guard.gate, guard.end == kNone ? kNone : kLaterChange});
      }
    }
    const auto here = [&](u32 offset) {
      return offset < kLaterChange ? stmt.extent.begin
                                   : std::array{after.change, after.dropped, kNone}[offset - kLaterChange];
    };
    const Ahead& inside = script.fromStart[locked];
    return {here(inside.change), here(inside.dropped), inside.walk ? inside.walk : after.walk};
  }

  Ahead assignment(const ir::Stmt& stmt, const Ahead& after) {
    const ir::Expr& target = body_[stmt.target];
    if (!changes(body_, stmt)) return after;
    const auto closes = [&](const Guard& guard) {
      return after.dropped < guard.end && mayClose(linter_.program, guard.gate, body_, stmt);
    };
    if (reports_ && target.kind == ir::ExprKind::Global && std::ranges::any_of(innermostGuards(), closes)) {
      const std::string& name = linter_.module.globals[GlobalId(target.index)].name;
      report(body_.span(stmt.extent), fmt::format("{}, which guards this code, is set", quoted(name)), after);
    }
    return worse(after, {stmt.extent.begin});
  }

  Ahead effect(const ir::Expr& call, const Ahead& after, bool locked) {
    if (call.kind == ir::ExprKind::Builtin && infoOf(call.builtin()).wait == Wait::Walk) {
      const bool exposed =
          !locked && findings_.players.mayBePlayer(body_[argument(body_, call, 0)]) && after.change != kNone;
      return exposed ? Ahead{after.change, after.change, body_.span(call.extent)} : after;
    }
    const bool removes = isBuiltin(call, Builtin::InventoryRemove) || isBuiltin(call, Builtin::InventoryRemoveFrom);
    if (after.dropped != kNone && (removes || isBuiltin(call, Builtin::HideThing))) {
      const ir::Expr& named = body_[argument(body_, call, call.items.count - 1)];
      const std::string_view thing = linter_.project.sources.text(body_.span(named.extent));
      report(body_.span(call.extent), fmt::format("{} is {}", quoted(thing), removes ? "taken away" : "hidden"), after);
    }
    const bool changing = changes(call) || (call.kind == ir::ExprKind::Call && findings_.changers[call.index]);
    return changing ? worse(after, {call.extent.begin}) : after;
  }

  void report(Span span, const std::string& change, const Ahead& ahead) {
    if (!reports_) return;
    linter_
        .warn(Code::InterruptibleChange, span,
              change + " before a walk that the player can interrupt, which would drop the changes after it")
        .suggest("walk first, or put the walk in a 'Cutscene'")
        .note(ahead.walk, "a click during this walk ends the script");
  }

  Linter& linter_;
  const ir::Body& body_;
  Findings& findings_;
  bool reports_;
  Ahead end_, afterLoop_;
  std::vector<Guard> guards_;  ///< Around the statement at hand, the innermost last.
};

/// None if the script can be started without passing any.
std::vector<Guard> triggerGuards(const ir::Program& program, const Script& script) {
  std::vector<Guard> guards;
  for (const Trigger& trigger : script.triggers) {
    if (!trigger.guard) return {};
    const ir::Body& body = program.bodies[trigger.guard];
    for (const ir::Stmt& stmt : body.stmts) {
      if (stmt.kind == StmtKind::Return && stmt.value) guards.push_back({{&body, stmt.value}});
    }
  }
  return guards;
}

}  // namespace

void lintInterruptions(Linter& linter) {
  if (!linter.module.player) return;
  const RunOrder order(linter);
  Findings findings{linter.findHolders(changes, changes), Table<FunctionId, Setting>(linter.module.functions.size()),
                    Players(linter)};
  for (const Script* script : order.innerFirst) {
    if (linter.callers()[script->body.index].empty()) continue;
    Lookahead lookahead(linter, linter.program.bodies[script->body], findings, false);
    for (const bool locked : {false, true})
      findings.scripts[script->body].fromStart[locked] = lookahead.fromStart({kLaterChange, kLaterDropped}, locked);
  }
  for (auto each = order.innerFirst.rbegin(); each != order.innerFirst.rend(); ++each) {
    const Script& script = **each;
    const ir::Body& body = linter.program.bodies[script.body];
    Setting setting = findings.scripts[script.body];
    if (!script.triggers.empty()) setting.afterEnd[0] = setting.afterEnd[0].value_or(Ahead());
    for (const Guard& guard : triggerGuards(linter.program, script)) setting.guards.push_back(guard);
    for (const bool locked : {false, true}) {
      const std::optional<Ahead>& end = setting.afterEnd[locked];
      if (end && !body.damaged) Lookahead(linter, body, findings, true).fromStart(*end, locked, setting.guards);
    }
  }
}

}  // namespace fabula::linting
