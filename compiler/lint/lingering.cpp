// any-lingers

#include <fmt/core.h>

#include <algorithm>

#include "compiler/ir/walk.hpp"
#include "compiler/lint/linter.hpp"

namespace fabula::linting {
namespace {

using ir::StmtKind;

struct Course {
  bool completes = true;
  bool leaves = false;  ///< Every path ends in a `return`, which cancels whatever lingers.
  Span stall;           ///< Where it can wait for ever.
};

class Lingering {
 public:
  Lingering(Linter& linter, const ir::Body& body, const Table<FunctionId, Course>& scripts)
      : linter_(linter), body_(body), scripts_(scripts) {
    for (const ir::Expr& expr : body.exprs) {
      if (isBuiltin(expr, Builtin::FireEvent)) fired_.add(linter.module, body, argument(body, expr, 0));
    }
  }

  Course lint(const Script& script, bool restarts) {
    Course course = walk(body_.root);
    if (!course.completes || !restarts) found_.clear();
    for (const auto& [any, stall] : found_) {
      const Span where = linter_.keyword(body_, *any);
      linter_
          .warn(Code::AnyLingers, where,
                fmt::format("a branch that loses this 'Any' may wait for ever, and until it ends {} can't start again",
                            quoted(script.name)))
          .suggest("use 'Race', which cancels the branches that lose")
          .replace(where, "Race")
          .note(stall, "it may wait here");
    }
    return {course.completes || returns_, false, course.stall};
  }

 private:
  Course walk(ir::StmtId id) {
    const ir::Stmt& stmt = body_[id];
    switch (stmt.kind) {
      case StmtKind::Evaluate: return {.stall = stalls(body_[stmt.value]) ? body_.span(stmt.extent) : Span{}};
      case StmtKind::Run: return scripts_[FunctionId(stmt.index)];
      case StmtKind::Return: returns_ = true; return {false, true};
      case StmtKind::Break: breaks_ = true; return {false};
      case StmtKind::Block:
      case StmtKind::Cutscene: return sequence(stmt);
      case StmtKind::Once: return {.stall = sequence(stmt).stall};
      case StmtKind::Loop: return loop(stmt);
      default: return branches(stmt);
    }
  }

  /// An event that the script fires itself is taken to be its way of ending the wait.
  bool stalls(const ir::Expr& call) const {
    if (!isBuiltin(call, Builtin::WaitEvent)) return false;
    const std::optional<std::string> event = constantText(linter_.module, body_, argument(body_, call, 0));
    return !event || !fired_.mayBe(*event);
  }

  Course sequence(const ir::Stmt& stmt) {
    const std::size_t before = found_.size();
    Course whole;
    for (const ir::StmtId child : body_[stmt.children]) {
      if (!whole.completes) break;
      const Course step = walk(child);
      whole = {step.completes, step.leaves, whole.stall ? whole.stall : step.stall};
    }
    if (whole.leaves) found_.resize(before);
    return whole;
  }

  /// What lingers in a Loop lasts no longer than the Loop.
  Course loop(const ir::Stmt& stmt) {
    const std::size_t before = found_.size();
    const bool outer = std::exchange(breaks_, false);
    const bool returned = std::exchange(returns_, false);
    const Span inner = sequence(stmt).stall;
    found_.resize(before);
    const bool ends = breaks_ || returns_;
    returns_ |= returned;
    return {std::exchange(breaks_, outer), false, ends ? inner : linter_.keyword(body_, stmt)};
  }

  Course branches(const ir::Stmt& stmt) {
    std::vector<Course> courses;
    forEachChild(body_, stmt, [&](ir::StmtId child) { courses.push_back(walk(child)); });
    if (courses.empty()) return {};
    const auto completing = std::ranges::count(courses, true, &Course::completes);
    const auto stalling = [](const Course& course) { return static_cast<bool>(course.stall); };
    const auto first = std::ranges::find_if(courses, stalling);
    Course whole{completing > 0, false, first != courses.end() ? first->stall : Span{}};
    if (stmt.kind == StmtKind::All) whole.completes = completing == std::ssize(courses);
    if (stmt.kind == StmtKind::If && !stmt.otherwise) whole.completes = true;
    if (stmt.kind == StmtKind::Choose) whole = {true, false, linter_.keyword(body_, stmt)};
    if (stmt.kind != StmtKind::Any && stmt.kind != StmtKind::Race) return whole;

    if (!std::ranges::all_of(courses, stalling)) whole.stall = {};
    const auto loser = std::ranges::find_if(
        courses, [&](const Course& course) { return course.stall && completing > (course.completes ? 1 : 0); });
    if (stmt.kind == StmtKind::Any && loser != courses.end()) found_.emplace_back(&stmt, loser->stall);
    return whole;
  }

  Linter& linter_;
  const ir::Body& body_;
  const Table<FunctionId, Course>& scripts_;
  NamePatterns fired_;
  std::vector<std::pair<const ir::Stmt*, Span>> found_;
  bool breaks_ = false, returns_ = false;
};

bool happensOnce(const Trigger& trigger) {
  return trigger.kind == Trigger::Kind::Timer ? !trigger.repeats
                                              : trigger.kind == Trigger::Kind::Event && trigger.event == "start";
}

}  // namespace

void lintLingering(Linter& linter) {
  const RunOrder order(linter);
  std::vector<bool> restarts(linter.module.functions.size());
  for (const Script& script : linter.module.scripts) {
    restarts[script.body.index] = script.triggers.size() > 1 || !std::ranges::all_of(script.triggers, happensOnce);
  }
  spread(order.runs, restarts);
  Table<FunctionId, Course> courses(linter.module.functions.size());
  for (const Script* script : order.innerFirst) {
    const ir::Body& body = linter.program.bodies[script->body];
    courses[script->body] =
        Lingering(linter, body, courses).lint(*script, restarts[script->body.index] && !body.damaged);
  }
}

}  // namespace fabula::linting
