// unreachable-code and busy-loop

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "compiler/ir/calls.hpp"
#include "compiler/ir/walk.hpp"
#include "compiler/lint/linter.hpp"

namespace fabula::linting {
namespace {

using ir::ExprKind;
using ir::StmtKind;

bool waits(const ir::Expr& expr) { return expr.kind == ExprKind::Builtin && infoOf(expr.builtin()).is(kWaits); }

bool waits(const ir::Body&, const ir::Stmt& stmt) {
  return stmt.kind == StmtKind::WaitUntil || stmt.kind == StmtKind::Choose;
}

/// Whether it can end the code that it is called from.
bool ends(const ir::Expr& expr) {
  return expr.kind == ExprKind::Error || expr.kind == ExprKind::CallValue || ir::stopsAll(expr) ||
         isBuiltin(expr, Builtin::Assert) || isBuiltin(expr, Builtin::AssertThat);
}

bool ends(const ir::Body&, const ir::Stmt& stmt) {
  return stmt.kind == StmtKind::Error || stmt.kind == StmtKind::Goto || stmt.kind == StmtKind::GoBack ||
         stmt.kind == StmtKind::Destroy;
}

/// For each function, whether calling or running it can do that.
struct Callees {
  std::vector<bool> wait, end;
};

/// Reads a body in order. Each thing that could end a loop is stamped with a clock, so that whether a loop holds one is
/// a comparison with the time at which the loop began.
class Flow {
 public:
  Flow(Linter& linter, const ir::Body& body, const Callees& callees)
      : linter_(linter), body_(body), callees_(callees) {}

  /// Whether some path reaches the statement's end.
  bool walk(ir::StmtId id) {
    const ir::Stmt& stmt = body_[id];
    if (waits(body_, stmt)) waited_ = ++clock_;
    if (ends(body_, stmt)) ended_ = ++clock_;
    switch (stmt.kind) {
      case StmtKind::Block:
      case StmtKind::Cutscene: return sequence(stmt);
      case StmtKind::Once: sequence(stmt); return true;
      case StmtKind::While:
      case StmtKind::Repeat:
      case StmtKind::For:
      case StmtKind::ForEach:
      case StmtKind::Loop: return loop(stmt);
      case StmtKind::If:
      case StmtKind::Case:
      case StmtKind::Choose:
      case StmtKind::All:
      case StmtKind::Any:
      case StmtKind::Race:
      case StmtKind::Cycle: return branches(stmt);
      default: return simple(stmt);
    }
  }

 private:
  struct Loop {
    bool breaks = false, continues = false;
  };
  /// The last Any or Race whose waits didn't count.
  struct Outrun {
    u32 time = 0;
    Span where;
  };

  bool isQuit(const ir::Stmt& stmt) const { return stmt.kind == StmtKind::Evaluate && ir::stopsAll(body_[stmt.value]); }

  bool simple(const ir::Stmt& stmt) {
    scanOwn(stmt);
    switch (stmt.kind) {
      case StmtKind::Break:
      case StmtKind::Continue:
        if (!loops_.empty()) (stmt.kind == StmtKind::Break ? loops_.back().breaks : loops_.back().continues) = true;
        return false;
      case StmtKind::Return: ended_ = ++clock_; return false;
      case StmtKind::Goto:
      case StmtKind::GoBack: return false;
      case StmtKind::Run: noteCall(stmt.index); return true;
      default: return !isQuit(stmt);
    }
  }

  bool sequence(const ir::Stmt& stmt) {
    const ir::Stmt* stopper = nullptr;
    bool reported = body_.damaged;
    for (const ir::StmtId id : body_[stmt.children]) {
      const ir::Stmt& child = body_[id];
      const bool silent = child.kind == StmtKind::Block ? child.children.count == 0 : child.implicit;
      // The checker asks for a `return` even after `quit`.
      if (stopper != nullptr && !reported && !silent && !(isQuit(*stopper) && child.kind == StmtKind::Return)) {
        linter_.warn(Code::UnreachableCode, body_.span(child.extent), "this can never run")
            .note(linter_.keyword(body_, *stopper), "nothing gets past this");
        reported = true;
      }
      if (!walk(id) && stopper == nullptr) stopper = &child;
    }
    return stopper == nullptr;
  }

  bool branches(const ir::Stmt& stmt) {
    scanOwn(stmt);
    const u32 waitedBefore = waited_;
    std::size_t count = 0, completing = 0;
    bool oneIsInstant = false;
    forEachChild(body_, stmt, [&](ir::StmtId child) {
      const u32 began = ++clock_;
      const bool completes = walk(child);
      ++count;
      completing += completes ? 1 : 0;
      oneIsInstant |= completes && waited_ < began;
    });
    // Such a branch always wins, so what the others wait for holds nothing up.
    if (oneIsInstant && (stmt.kind == StmtKind::Any || stmt.kind == StmtKind::Race)) {
      if (waited_ != waitedBefore) outrun_ = {++clock_, linter_.keyword(body_, stmt)};
      waited_ = waitedBefore;
    }
    if (stmt.kind == StmtKind::All) return completing == count;
    if (completing > 0 || count == 0) return true;
    if (stmt.kind != StmtKind::Choose) return ir::hasArms(stmt.kind) && !stmt.otherwise;
    return !stmt.otherwise && std::ranges::all_of(body_[stmt.arms], &ir::Arm::mayBeWithheld);
  }

  bool loop(const ir::Stmt& stmt) {
    const u32 began = ++clock_;
    scanOwn(stmt);
    loops_.emplace_back();
    const bool completes = stmt.kind == StmtKind::Loop ? sequence(stmt) : walk(stmt.body);
    const Loop exits = loops_.back();
    loops_.pop_back();
    if (exits.breaks || stmt.kind == StmtKind::For || stmt.kind == StmtKind::ForEach) return true;

    const bool repeats = completes || exits.continues;
    const bool tested = stmt.kind != StmtKind::Loop;
    const bool fixed = tested && body_[stmt.value].kind == ExprKind::Constant;
    const bool endless = !tested || (fixed && (body_[stmt.value].bits != 0) == (stmt.kind == StmtKind::While));
    if (repeats && waited_ < began && ended_ < began && !body_.damaged) reportBusy(stmt, endless, began);
    // A named constant is a switch that may be turned, so what follows isn't dead.
    return (!endless || (tested && body_[stmt.value].named)) && (repeats || stmt.kind == StmtKind::While);
  }

  void reportBusy(const ir::Stmt& stmt, bool endless, u32 began) {
    const std::optional<Value> test = endless ? std::nullopt : ir::evaluate(linter_.module, body_, stmt.value);
    const Span where = linter_.keyword(body_, stmt);
    if (endless || (test && (test->integer != 0) == (stmt.kind == StmtKind::While))) {
      Diagnostic& warning =
          linter_.warn(Code::BusyLoop, where, "this loop can neither end nor wait, so the game would hang in it")
              .suggest(stmt.kind == StmtKind::Loop
                           ? "add a 'break', or something that waits, such as 'delay' or 'waitEvent'"
                           : "give it a way out, such as 'return'");
      if (outrun_.time > began) warning.note(outrun_.where, "one of these branches never waits, so it wins at once");
    } else if (!test && !changedSince(stmt.value, began)) {
      linter_.faultedConditions.insert(body_.span(body_[stmt.value].extent));
      linter_
          .warn(Code::BusyLoop, where, "nothing in this loop changes what it tests, so once it repeats it never ends")
          .note(body_.span(body_[stmt.value].extent), "this stays as it is");
    }
  }

  bool changedSince(ir::ExprId id, u32 time) const {
    const ir::Expr& expr = body_[id];
    switch (expr.kind) {
      case ExprKind::Local:
        if (isReference(expr) && shared_ > time) return true;
        return written_.contains(expr.index) && written_.at(expr.index) > time;
      case ExprKind::Builtin:
        if (!infoOf(expr.builtin()).is(kPure) && shared_ > time) return true;
        break;
      case ExprKind::Global:
      case ExprKind::Field:
        if (expr.native || shared_ > time) return true;
        break;
      case ExprKind::Call:
      case ExprKind::CallValue:
      case ExprKind::CallMethod: return true;
      default:
        if ((expr.kind >= ExprKind::Spawn || expr.type == kEntity) && shared_ > time) return true;
    }
    bool changed = false;
    forEachOperand(body_, expr, [&](ir::ExprId operand) { changed = changed || changedSince(operand, time); });
    return changed;
  }

  bool isReference(const ir::Expr& local) const {
    return linter_.module.types[body_[ir::LocalId(local.index)].type].kind == TypeKind::Reference;
  }

  void noteCall(u32 function) {
    shared_ = ++clock_;
    const Function& callee = linter_.module.functions[FunctionId(function)];
    if (callees_.wait[function] || (callee.latent && callee.native)) waited_ = clock_;
    if (callees_.end[function]) ended_ = clock_;
  }

  void noteWrite(ir::ExprId place) {
    while (body_[place].kind == ExprKind::Member || body_[place].kind == ExprKind::Element) place = body_[place].left;
    const ir::Expr& root = body_[place];
    if (root.kind == ExprKind::Local) written_[root.index] = ++clock_;
    if (root.kind != ExprKind::Local || isReference(root)) shared_ = ++clock_;
  }

  void scanOwn(const ir::Stmt& stmt) {
    if (stmt.kind == StmtKind::Declare) written_[stmt.index] = ++clock_;
    if (stmt.target && stmt.kind != StmtKind::Send) noteWrite(stmt.target);
    if (stmt.kind == StmtKind::Assign && stmt.operation == ir::Operation::Call) noteCall(stmt.index);
    forEachExpression(body_, stmt, [&](ir::ExprId id) { scan(id); });
  }

  void scan(ir::ExprId id) {
    const ir::Expr& expr = body_[id];
    if (waits(expr)) waited_ = ++clock_;
    if (ends(expr)) ended_ = ++clock_;
    if (const FunctionId named = ir::namedFunction(linter_.module, expr)) noteCall(named.index);
    if (expr.kind == ExprKind::Refer) noteWrite(expr.left);
    if (expr.kind == ExprKind::Spawn || expr.kind == ExprKind::ReaSpawn || expr.kind == ExprKind::CallValue ||
        (expr.kind == ExprKind::Builtin && infoOf(expr.builtin()).is(kWrites))) {
      shared_ = ++clock_;
    }
    if (expr.kind == ExprKind::Chain) {
      for (const ir::Link& link : body_[expr.links]) {
        if (link.function) noteCall(link.function.index);
      }
    }
    forEachOperand(body_, expr, [&](ir::ExprId operand) { scan(operand); });
  }

  Linter& linter_;
  const ir::Body& body_;
  const Callees& callees_;
  std::vector<Loop> loops_;
  u32 clock_ = 0;
  u32 waited_ = 0, ended_ = 0;
  Outrun outrun_;
  u32 shared_ = 0;                        ///< When anything but a local may last have changed.
  std::unordered_map<u32, u32> written_;  ///< By local.
};

}  // namespace

void lintFlow(Linter& linter) {
  const Callees callees{linter.findHolders(waits, waits), linter.findHolders(ends, ends)};
  for (const ir::Body& body : linter.program.bodies) {
    if (body.root) Flow(linter, body, callees).walk(body.root);
  }
}

}  // namespace fabula::linting
