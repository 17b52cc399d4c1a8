// The adventure language's code: triggers, guards, controllers and endings.

#include <fmt/core.h>

#include <cmath>

#include "compiler/check/adventure.hpp"
#include "compiler/check/passes.hpp"
#include "vm/support/graph.hpp"

namespace fabula::check {
namespace {

/// Some 30,000 years, which leaves room in a count of microseconds.
constexpr double kLongestTimer = 1e15;

struct RunSite {
  ScriptId from, to;
  Span span;
};

class ScriptChecker : public BodyChecker {
 public:
  ScriptChecker(Context& context, const ast::File& file, ScriptId script, std::vector<RunSite>& runs)
      : BodyChecker(context, file, context.module().scripts[script].body), script_(script), runs_(runs) {
    hasNouns = true;
  }

  ir::StmtId statement(ast::StmtId id) override {
    const ast::Stmt& stmt = file()[id];
    switch (stmt.kind) {
      case ast::StmtKind::All: return controller(ir::StmtKind::All, stmt);
      case ast::StmtKind::Any: return controller(ir::StmtKind::Any, stmt);
      case ast::StmtKind::Race: return controller(ir::StmtKind::Race, stmt);
      case ast::StmtKind::Cutscene: return controller(ir::StmtKind::Cutscene, stmt);
      case ast::StmtKind::Once:
        return controller(ir::StmtKind::Once, stmt, hidden(Variable::Kind::Once, "Once", stmt.span));
      case ast::StmtKind::Cycle:
        return controller(ir::StmtKind::Cycle, stmt, hidden(Variable::Kind::Cycle, "Cycle", stmt.span));
      case ast::StmtKind::Loop: return loop(stmt);
      case ast::StmtKind::Choose: return choose(stmt);
      case ast::StmtKind::Break: return leaveLoop(stmt);
      case ast::StmtKind::Return: return add({.kind = ir::StmtKind::Return, .extent = stmt.span});
      default: return isRun(stmt) ? run(stmt) : BodyChecker::statement(id);
    }
  }

 private:
  ir::StmtId failed(const ast::Stmt& stmt) { return add({.kind = ir::StmtKind::Error, .extent = stmt.span}); }

  ir::StmtId controller(ir::StmtKind kind, const ast::Stmt& stmt, GlobalId variable = {}) {
    ir::Stmt checked{.kind = kind, .extent = stmt.span, .index = variable.index};
    checked.children = statements(stmt.children);
    return add(checked);
  }

  /// Its name is one that no declaration can have.
  GlobalId hidden(Variable::Kind kind, const std::string& what, Span span) {
    const GlobalId id = context().addGlobal(
        {.name = fmt::format("{}.{}#{}", module().scripts[script_].name, what, ++hiddenCounts_[what]),
         .kind = kind,
         .type = kind == Variable::Kind::Once ? kBool : kInt,
         .script = function()},
        span);
    context().program().globals[id] = {};
    return id;
  }

  ir::StmtId loop(const ast::Stmt& stmt) {
    ++loops_;
    const ir::StmtId checked = controller(ir::StmtKind::Loop, stmt);
    --loops_;
    return checked;
  }

  ir::StmtId leaveLoop(const ast::Stmt& stmt) {
    if (loops_ > 0) return add({.kind = ir::StmtKind::Break, .extent = stmt.span});
    report(Code::Misplaced, stmt.span, "'break' needs a 'Loop' around it in the same script")
        .suggest("use 'return' to end the script");
    return failed(stmt);
  }

  ir::StmtId choose(const ast::Stmt& stmt) {
    std::vector<ir::Arm> options;
    for (const ast::Arm& option : file()[stmt.arms]) {
      ir::Arm& checked = options.emplace_back();
      checked.head = option.span;
      checked.text = toText(expression(option.text));
      if (option.condition) checked.condition = condition(option.condition);
      if (option.once) checked.once = hidden(Variable::Kind::Once, "option", option.span);
      checked.body = statement(option.body);
    }
    ir::Stmt checked{.kind = ir::StmtKind::Choose, .extent = stmt.span};
    checked.arms = list(options);
    return add(checked);
  }

  /// A routine called `run` hides the effect, except where the argument can only be a script.
  bool isRun(const ast::Stmt& stmt) const {
    if (stmt.kind != ast::StmtKind::Evaluate || file()[stmt.value].kind != ast::ExprKind::Call) return false;
    const ast::Expr& call = file()[stmt.value];
    const ast::Expr& callee = file()[call.left];
    if (callee.kind != ast::ExprKind::Name || !equalIgnoringCase(file()[callee.text], "run")) return false;
    const NameTable::Match declared = context().find(Space::Value, file()[callee.text]);
    if (!declared || declared->kind != Symbol::Kind::Function) return true;
    if (call.items.count != 1 || file()[file()[call.items][0]].kind != ast::ExprKind::Name) return false;
    const std::string_view argument = file()[file().nameOf(file()[call.items][0])];
    return context().find(Space::Script, argument) && !context().find(Space::Value, argument);
  }

  ir::StmtId run(const ast::Stmt& stmt) {
    const ast::Expr& call = file()[stmt.value];
    if (call.items.count != 1) {
      report(Code::WrongArguments, call.span,
             fmt::format("'run' takes 1 argument, a script's name, but is given {}", call.items.count));
      return failed(stmt);
    }
    const ast::Expr& argument = file()[file()[call.items][0]];
    if (argument.kind != ast::ExprKind::Name) {
      if (argument.kind == ast::ExprKind::Error) return failed(stmt);
      Diagnostic& mistake = report(Code::TypeMismatch, argument.span, "'run' takes a script's name, without quotes");
      if (argument.kind == ast::ExprKind::String && context().find(Space::Script, file()[argument.text])) {
        mistake.didYouMean(file()[argument.text]);
      }
      return failed(stmt);
    }
    const ScriptId target(context().resolve(Space::Script, file(), {argument.text, argument.span}));
    if (!target) return failed(stmt);
    runs_.push_back({script_, target, call.span});
    return add({.kind = ir::StmtKind::Run, .extent = stmt.span, .index = module().scripts[target].body.index});
  }

  ScriptId script_;
  std::vector<RunSite>& runs_;
  u32 loops_ = 0;
  std::map<std::string, u32> hiddenCounts_;
};

class StoryChecker {
 public:
  explicit StoryChecker(Context& context) : context_(context), module_(context.edit()) {}

  void check() {
    std::vector<std::pair<const ast::File*, const ast::Script*>> scripts;
    std::vector<ScriptList> lists;
    for (const ast::File& file : context_.files()) {
      for (const ast::Script* script : lists.emplace_back(scriptsOf(file)).all) {
        Script& row = module_.scripts[ScriptId(scripts.size())];
        row.body = context_.addFunction(
            {.name = row.name, .kind = Function::Kind::Script, .language = Language::Adventure, .latent = true},
            script->name ? script->name.span : script->span.before());
        scripts.emplace_back(&file, script);
      }
    }
    for (const ScriptId id : module_.scripts.ids())
      checkScript(id, *scripts[id.index].first, *scripts[id.index].second);
    reportCycles();

    ConditionId next(0);
    for (const ast::File& file : context_.files()) {
      for (const GoalDeclaration& each : goalsOf(file)) {
        Condition& row = module_.conditions[next];
        row.test =
            test(file, row.name, each.goal->name ? each.goal->name.span : each.goal->span, each.goal->condition, false);
        ++next.index;
      }
    }
  }

 private:
  void checkScript(ScriptId id, const ast::File& file, const ast::Script& script) {
    for (const ast::Trigger& written : script.triggers) {
      std::optional<Trigger> trigger = resolve(file, written);
      FunctionId guard;
      if (written.guard) {
        guard = test(file, module_.scripts[id].name + " (guard)", file[written.guard].span, written.guard, true);
      }
      context_.program().damaged |= !trigger;
      if (!trigger) continue;
      trigger->guard = guard;
      module_.scripts[id].triggers.push_back(std::move(*trigger));
      context_.program().triggers[id].push_back(written.span);
    }
    if (script.body) {
      ScriptChecker checker(context_, file, id, runs_);
      checker.finish(checker.statement(script.body));
    }
    context_.program().bodies[module_.scripts[id].body].damaged |= script.damaged || !script.body;
  }

  FunctionId test(const ast::File& file, const std::string& name, Span where, ast::ExprId condition, bool hasNouns) {
    const FunctionId id = context_.addFunction(
        {.name = name, .kind = Function::Kind::Test, .language = Language::Adventure, .result = kBool}, where);
    BodyChecker checker(context_, file, id);
    checker.hasNouns = hasNouns;
    checker.finishWithResult(condition ? checker.condition(condition) : checker.error(where));
    return id;
  }

  std::optional<Trigger> resolve(const ast::File& file, const ast::Trigger& written) {
    Trigger trigger{.location = context_.locate(written.span)};
    switch (written.kind) {
      case ast::TriggerKind::Error: return std::nullopt;
      case ast::TriggerKind::Sentence: return sentence(file, written, trigger);
      case ast::TriggerKind::Timer: return timer(written, trigger);
      case ast::TriggerKind::Start: trigger.event = "start"; return trigger;
      case ast::TriggerKind::Event: trigger.event = file[written.name]; return trigger;
      case ast::TriggerKind::Enter: trigger.kind = Trigger::Kind::Enter; break;
      case ast::TriggerKind::Leave: trigger.kind = Trigger::Kind::Leave; break;
    }
    trigger.room = RoomId(context_.resolve(Space::Room, file, written.name));
    return trigger.room ? std::optional(trigger) : std::nullopt;
  }

  std::optional<Trigger> sentence(const ast::File& file, const ast::Trigger& written, Trigger trigger) {
    trigger.kind = Trigger::Kind::Sentence;
    trigger.alone = written.alone;
    trigger.verb = VerbId(context_.resolve(Space::Verb, file, written.name));
    bool known = trigger.verb && !written.objects.empty();
    for (const ast::Name& object : written.objects) {
      trigger.objects.emplace_back(object ? context_.resolve(Space::Thing, file, object) : kNone);
      known &= !object || trigger.objects.back();
    }
    return known ? std::optional(trigger) : std::nullopt;
  }

  std::optional<Trigger> timer(const ast::Trigger& written, Trigger trigger) {
    if (written.milliseconds < 0 || written.milliseconds > kLongestTimer) {
      context_.report(Code::Limit, written.span, "a timer's time must lie between 0 and 1e15 milliseconds");
      return std::nullopt;
    }
    trigger.kind = Trigger::Kind::Timer;
    trigger.period = std::llround(written.milliseconds * 1000);
    trigger.repeats = written.repeat;
    if (trigger.period > 0 || !trigger.repeats) return trigger;
    context_.report(Code::Limit, written.span,
                    "a timer that repeats needs a time above zero, or time would stand still");
    return std::nullopt;
  }

  /// Once for each circle of scripts, at the `run` that closes it.
  void reportCycles() {
    Edges edges(module_.scripts.size());
    for (const RunSite& run : runs_) edges[run.from.index].push_back(run.to.index);
    const std::vector<u32> component = strongComponents(edges);
    std::map<u32, std::vector<const RunSite*>> circles;
    for (const RunSite& run : runs_) {
      if (component[run.from.index] == component[run.to.index]) circles[component[run.from.index]].push_back(&run);
    }
    for (const auto& [number, sites] : circles) {
      const RunSite& last = *sites.back();
      const std::string name = quoted(module_.scripts[last.from].name);
      Diagnostic& mistake = context_.report(
          Code::Misplaced, last.span,
          last.from == last.to
              ? fmt::format("the script {} can't run itself", name)
              : fmt::format("the script {} would run itself, through {}", name, quoted(module_.scripts[last.to].name)));
      mistake.suggest("use a 'Loop' to repeat something");
      for (const RunSite* site : sites) {
        if (site == &last || site->to != last.from) continue;
        mistake.note(site->span, fmt::format("{} is run here", name));
        break;
      }
    }
  }

  Context& context_;
  Module& module_;
  std::vector<RunSite> runs_;
};

}  // namespace

void checkAdventure(Context& context) {
  context.program().triggers.resize(context.module().scripts.size());
  StoryChecker(context).check();
}

}  // namespace fabula::check
