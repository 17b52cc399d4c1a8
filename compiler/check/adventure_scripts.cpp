// The adventure language's code: triggers, guards, controllers and endings.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "compiler/check/adventure.hpp"
#include "compiler/check/expressions.hpp"
#include "compiler/check/passes.hpp"
#include "vm/support/graph.hpp"

namespace fabula::check {
namespace {

constexpr std::pair<std::string_view, TypeId> kParameterTypes[] = {
    {"real", kReal}, {"int", kInt}, {"bool", kBool}, {"string", kString}, {"thing", kThing}, {"room", kRoom}};

struct RunSite {
  ScriptId from, to;
  Span span;
  bool jumps = false;
};

struct ScriptSignature {
  std::vector<TypeId> parameters;
  bool broken = false;
};
using ScriptSignatures = Table<ScriptId, ScriptSignature>;

bool takesAnySentence(const ast::Trigger& trigger) { return trigger.kind == ast::TriggerKind::AnySentence; }

/// Under `on *`, `verb` is a local that holds the name of the sentence's verb.
ir::StmtId declareVerb(BodyChecker& checker, Span where) {
  const ir::LocalId id = checker.addLocal("verb", kString, where);
  checker.namesVerbs = true;
  return checker.add({.kind = ir::StmtKind::Declare,
                      .implicit = true,
                      .extent = where,
                      .index = id.index,
                      .value = checker.builtin(Builtin::SentenceVerb, {}, where)});
}

class ScriptChecker : public BodyChecker {
 public:
  ScriptChecker(Context& context, const ast::File& file, ScriptId script, const ScriptSignatures& signatures,
                std::vector<RunSite>& runs)
      : BodyChecker(context, file, context.module().scripts[script].body),
        script_(script),
        signatures_(signatures),
        runs_(runs) {
    hasNouns = true;
  }

  void check(const ast::Script& script) {
    for (std::size_t at = 0; at < script.parameters.size(); ++at) {
      const ast::Name name = script.parameters[at].name;
      const ir::LocalId id = addLocal(file()[name], signatures_[script_].parameters[at], name.span);
      body().locals[id].scriptParameter = true;
    }
    std::vector<ir::StmtId> children;
    if (const auto any = std::ranges::find_if(script.triggers, takesAnySentence); any != script.triggers.end())
      children.push_back(declareVerb(*this, any->span));
    for (const ast::StmtId child : file()[file()[script.body].children]) children.push_back(statement(child));
    const ir::StmtId root =
        add({.kind = ir::StmtKind::Block, .extent = file()[script.body].span, .children = list(children)});
    for (ir::Local& each : body().locals) {
      each.global = context().addGlobal({.name = each.name, .kind = Variable::Kind::Local, .type = each.type},
                                        body().span(each.extent));
    }
    finish(root);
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
      case ast::StmtKind::Stopping:
        return controller(ir::StmtKind::Cycle, stmt, hidden(Variable::Kind::Stopping, "Stopping", stmt.span),
                          ir::Order::Stopping);
      case ast::StmtKind::Shuffle: return shuffle(stmt);
      case ast::StmtKind::Loop: return loop(stmt);
      case ast::StmtKind::While: return whileLoop(stmt);
      case ast::StmtKind::ForEach: return forLoop(stmt);
      case ast::StmtKind::Choose: return choose(stmt);
      case ast::StmtKind::Break: return leaveLoop(stmt);
      case ast::StmtKind::Return: return add({.kind = ir::StmtKind::Return, .extent = stmt.span});
      default: break;
    }
    if (calls(stmt, "run") && (!isRoutine(stmt) || canOnlyRunScript(file()[stmt.value]))) return run(stmt, false);
    if (calls(stmt, "goto") && !isRoutine(stmt)) return run(stmt, true);
    return BodyChecker::statement(id);
  }

 private:
  ir::StmtId failed(const ast::Stmt& stmt) { return add({.kind = ir::StmtKind::Error, .extent = stmt.span}); }

  ir::StmtId block(const ast::Stmt& stmt, std::initializer_list<ir::StmtId> children) {
    return add({.kind = ir::StmtKind::Block, .extent = stmt.span, .children = list(std::span(children))});
  }

  ir::StmtId controller(ir::StmtKind kind, const ast::Stmt& stmt, GlobalId variable = {},
                        ir::Order order = ir::Order::Round) {
    const bool inTurn = kind == ir::StmtKind::Loop || kind == ir::StmtKind::Cutscene || kind == ir::StmtKind::Once;
    for (const ast::StmtId child : file()[stmt.children]) {
      if (inTurn || file()[child].kind != ast::StmtKind::Declare) continue;
      report(Code::Misplaced, file()[child].span,
             "the statements of this block don't run one after another, so none of them can declare a local")
          .suggest("declare it before the block, or put it in braces with the statements that use it");
    }
    const BlockScope scope(scopes());
    ir::Stmt checked{.kind = kind, .order = order, .extent = stmt.span, .index = variable.index};
    checked.children = statements(stmt.children);
    return add(checked);
  }

  /// Its name is one that no declaration can have.
  GlobalId hidden(Variable::Kind kind, const std::string& what, Span span) {
    return context().addGlobal(
        {.name = fmt::format("{}.{}#{}", module().scripts[script_].name, what, ++hiddenCounts_[what]),
         .kind = kind,
         .type = kind == Variable::Kind::Once || kind == Variable::Kind::Shuffle ? kBool : kInt,
         .script = function()},
        span);
  }

  ir::StmtId shuffle(const ast::Stmt& stmt) {
    if (stmt.children.count < 2)
      return controller(ir::StmtKind::Cycle, stmt, hidden(Variable::Kind::Cycle, "Shuffle", stmt.span));
    const GlobalId first(module().globals.size());
    for (const ast::StmtId child : file()[stmt.children])
      hidden(Variable::Kind::Shuffle, "Shuffle", file()[child].span);
    return controller(ir::StmtKind::Cycle, stmt, first, ir::Order::Shuffle);
  }

  ir::StmtId loop(const ast::Stmt& stmt) {
    ++loops_;
    const ir::StmtId checked = controller(ir::StmtKind::Loop, stmt);
    --loops_;
    return checked;
  }

  ir::StmtId loopBody(const ast::Stmt& stmt) {
    ++loops_;
    const ir::StmtId checked = statement(stmt.body);
    --loops_;
    return checked;
  }

  /// A loop's keyword and what stands in parentheses after it.
  Span head(const ast::Stmt& stmt) const {
    Span span = stmt.span;
    span.end = std::max(span.begin, file()[stmt.body].span.begin);
    const std::size_t closing = context().sources().text(span).rfind(')');
    if (closing != std::string_view::npos) span.end = span.begin + static_cast<u32>(closing) + 1;
    return span;
  }

  /// `Loop { if (test) lap else break }`, which a `break` can leave from within a fork.
  ir::StmtId loopWhile(const ast::Stmt& stmt, ir::ExprId test, ir::StmtId lap) {
    const ir::Expr& tested = body()[test];
    if (tested.kind != ir::ExprKind::Constant || tested.named || tested.bits == 0) {
      const ir::Arm arm{.head = head(stmt), .condition = test, .body = lap};
      const ir::StmtId leave = add({.kind = ir::StmtKind::Break, .extent = head(stmt)});
      lap = add({.kind = ir::StmtKind::If, .extent = stmt.span, .otherwise = leave, .arms = list(std::span(&arm, 1))});
    }
    return add(
        {.kind = ir::StmtKind::Loop, .foreground = true, .extent = stmt.span, .children = list(std::span(&lap, 1))});
  }

  ir::StmtId whileLoop(const ast::Stmt& stmt) {
    const ir::ExprId test = condition(stmt.value);
    return loopWhile(stmt, test, loopBody(stmt));
  }

  /// What a `for` goes over, and the type of its elements.
  std::pair<ir::ExprId, TypeId> listed(ast::ExprId written) {
    const ir::ExprId array = expression(written);
    if (kindOf(array) == TypeKind::Array) return {array, context().innerType(typeOf(array))};
    if (Diagnostic* mistake = reportMismatch(*this, array, "an array", {"what a 'for' goes over"})) {
      mistake->suggest(isNumber(typeOf(array)) ? "to count, use a local and 'while'" : "list the values in '[ ]'");
    }
    return {error(spanOf(array)), kError};
  }

  /// One that goes with the variable of a `for`, and that no code can name.
  ir::LocalId companion(ast::Name element, std::string_view role, TypeId type) {
    return body().locals.add(
        {.name = fmt::format("{} ({})", file()[element], role), .type = type, .extent = element.span, .uses = 1});
  }

  ir::ExprId operation(ir::ExprId left, ir::Operation operation, ir::ExprId right, TypeId type) {
    const ir::ExprId chain = node(ir::ExprKind::Chain, type, spanOf(left), left);
    body().exprs[chain].links = {static_cast<u32>(body().linkPool.size()), 1};
    body().linkPool.push_back({.operation = operation, .type = type, .operand = right, .at = spanOf(left).begin});
    return chain;
  }

  ir::StmtId forLoop(const ast::Stmt& stmt) {
    const ast::Name name = file().nameOf(stmt.target);
    const auto [array, type] = listed(stmt.value);
    const Span at = head(stmt);
    const ir::LocalId items = companion(name, "list", typeOf(array)), next = companion(name, "next", kInt);
    const BlockScope scope(scopes());
    const ir::LocalId element = addLocal(file()[name], type, name.span);
    const auto declare = [&](ir::LocalId id, ir::ExprId value, bool implicit) {
      return add(
          {.kind = ir::StmtKind::Declare, .implicit = implicit, .extent = at, .index = id.index, .value = value});
    };
    const ir::ExprId current = node(ir::ExprKind::Element, type, at, local(items, at));
    const ir::ExprId index = local(next, at);
    body().exprs[current].right = index;
    const ir::StmtId step = add({.kind = ir::StmtKind::Assign,
                                 .operation = ir::Operation::Add,
                                 .implicit = true,
                                 .extent = at,
                                 .target = local(next, at),
                                 .value = constant(kInt, 1, at)});
    const ir::StmtId lap = block(stmt, {declare(element, current, true), step, loopBody(stmt)});
    const ir::ExprId length = node(ir::ExprKind::Length, kInt, at, local(items, at));
    const ir::ExprId test = operation(local(next, at), ir::Operation::Less, length, kBool);
    return block(
        stmt, {declare(items, array, false), declare(next, constant(kInt, 0, at), true), loopWhile(stmt, test, lap)});
  }

  ir::StmtId leaveLoop(const ast::Stmt& stmt) {
    if (loops_ > 0) return add({.kind = ir::StmtKind::Break, .extent = stmt.span});
    report(Code::Misplaced, stmt.span, "'break' needs a 'Loop' around it in the same script")
        .suggest("use 'return' to end the script");
    return failed(stmt);
  }

  ir::Arm option(const ast::Arm& written) {
    const BlockScope scope(scopes());
    ir::Arm checked{.head = written.span};
    if (written.list) {
      const auto [array, type] = listed(written.list);
      checked.list = array;
      checked.offered = companion(written.element, "on offer", typeOf(array));
      checked.element = addLocal(file()[written.element], type, written.element.span);
    }
    if (written.list && written.once) {
      report(Code::Misplaced, written.span, "'once' can't tell the options of a list apart")
          .suggest("note in a variable what has been chosen, and test that with 'if'");
    }
    checked.text = toText(expression(written.text));
    if (written.condition) checked.condition = condition(written.condition);
    if (written.once) checked.once = hidden(Variable::Kind::Once, "option", written.span);
    checked.body = statement(written.body);
    return checked;
  }

  ir::StmtId choose(const ast::Stmt& stmt) {
    std::vector<ir::Arm> options;
    for (const ast::Arm& written : file()[stmt.arms]) options.push_back(option(written));
    ir::Stmt checked{.kind = ir::StmtKind::Choose, .extent = stmt.span};
    if (stmt.otherwise) checked.otherwise = statement(stmt.otherwise);
    checked.arms = list(options);
    return add(checked);
  }

  bool calls(const ast::Stmt& stmt, std::string_view word) const {
    if (stmt.kind != ast::StmtKind::Evaluate || file()[stmt.value].kind != ast::ExprKind::Call) return false;
    const ast::Expr& callee = file()[file()[stmt.value].left];
    return callee.kind == ast::ExprKind::Name && equalIgnoringCase(file()[callee.text], word);
  }

  /// A routine called `run` or `goto` hides the effect.
  bool isRoutine(const ast::Stmt& call) const {
    const NameTable::Match declared = context().find(Space::Value, file()[file().nameOf(file()[call.value].left)]);
    return declared && declared->kind == Symbol::Kind::Function;
  }

  bool canOnlyRunScript(const ast::Expr& call) const {
    if (call.items.count == 0 || file()[file()[call.items][0]].kind != ast::ExprKind::Name) return false;
    const std::string_view argument = file()[file().nameOf(file()[call.items][0])];
    const NameTable::Match script = context().find(Space::Script, argument);
    return script && signatures_[ScriptId(script->index)].parameters.size() + 1 == call.items.count &&
           !context().find(Space::Value, argument);
  }

  ir::StmtId run(const ast::Stmt& stmt, bool jumps) {
    const ast::Expr& call = file()[stmt.value];
    const Arguments written = file()[call.items];
    const ScriptId target = namedScript(*this, {file().nameOf(call.left), written, call.span});
    if (!target) return failed(stmt);
    runs_.push_back({script_, target, call.span, jumps});
    const CallSite site{file().nameOf(written[0]), written.subspan(1), call.span};
    std::vector<ir::ExprId> arguments;
    if (signatures_[target].parameters.empty() && !signatures_[target].broken && !site.arguments.empty()) {
      reportCount(*this, site, "no arguments", "give it parameters, as in 'script pay(price: real)'",
                  module().scripts[target].location);
    } else if (signatures_[target].broken) {
      abandon(*this, site);
    } else {
      checkArguments(*this, signatures_[target].parameters, site, module().scripts[target].location, arguments);
    }
    const ir::StmtId runs = add({.kind = ir::StmtKind::Run,
                                 .jumps = jumps,
                                 .extent = stmt.span,
                                 .index = module().scripts[target].body.index,
                                 .arguments = list(arguments)});
    if (!jumps) return runs;
    return block(stmt, {runs, add({.kind = ir::StmtKind::Return, .implicit = true, .extent = stmt.span})});
  }

  ScriptId script_;
  const ScriptSignatures& signatures_;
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
        signatures_.add(signatureOf(file, *script));
        scripts.emplace_back(&file, script);
      }
    }
    for (const ScriptId id : module_.scripts.ids())
      checkScript(id, *scripts[id.index].first, *scripts[id.index].second);
    for (const ScriptId id : module_.scripts.ids()) {
      if (!scripts[id.index].second->name) continue;
      const GlobalId counter = visitCounter(context_, id);
      module_.globals[counter].script = module_.scripts[id].body;
    }
    reportCycles();

    ConditionId next(0);
    for (const ast::File& file : context_.files()) {
      for (const GoalDeclaration& each : goalsOf(file)) {
        Condition& row = module_.conditions[next];
        row.test = test(file, row.name, each.goal->name ? each.goal->name.span : each.goal->span, each.goal->condition);
        ++next.index;
      }
    }
  }

 private:
  ScriptSignature signatureOf(const ast::File& file, const ast::Script& script) {
    ScriptSignature signature{.broken = script.broken};
    for (const ast::Variable& parameter : script.parameters)
      signature.parameters.push_back(parameterType(file, file[parameter.type].name));
    if (script.parameters.empty() || script.triggers.empty() || script.triggers[0].kind == ast::TriggerKind::Error)
      return signature;
    context_
        .report(Code::Misplaced, script.triggers[0].span,
                fmt::format("{} has parameters, and a trigger can't give them values", quoted(file[script.name])))
        .suggest("give the trigger to another script, which runs this one; a sentence's objects are noun1 and noun2");
    return signature;
  }

  TypeId parameterType(const ast::File& file, ast::Name name) {
    for (const auto& [spelling, type] : kParameterTypes) {
      if (spelling == file[name]) return type;
    }
    Diagnostic& mistake = context_.reportUnknown(
        file[name], name.span, fmt::format("a script's parameter can't have the type {}", quoted(file[name])),
        [](NearestName& nearest) {
          for (const auto& each : kParameterTypes) nearest.consider(each.first);
        });
    if (mistake.suggestion.empty()) mistake.suggest("the types are real, int, bool, string, thing and room");
    return kError;
  }

  void checkScript(ScriptId id, const ast::File& file, const ast::Script& script) {
    for (const ast::Trigger& written : script.triggers) {
      std::vector<Trigger> triggers = resolveTrigger(context_, file, written);
      FunctionId guard;
      if (written.guard) {
        guard = test(file, module_.scripts[id].name + " (guard)", file[written.guard].span, written.guard, &written);
      }
      context_.program().damaged |= triggers.empty();
      for (Trigger& trigger : triggers) {
        trigger.guard = guard;
        module_.scripts[id].triggers.push_back(std::move(trigger));
        context_.program().triggers[id].push_back(written.span);
      }
    }
    if (script.body) ScriptChecker(context_, file, id, signatures_, runs_).check(script);
    context_.program().bodies[module_.scripts[id].body].damaged |= script.damaged || !script.body;
  }

  FunctionId test(const ast::File& file, const std::string& name, Span where, ast::ExprId condition,
                  const ast::Trigger* guarded = nullptr) {
    const FunctionId id = context_.addFunction(
        {.name = name, .kind = Function::Kind::Test, .language = Language::Adventure, .result = kBool}, where);
    BodyChecker checker(context_, file, id);
    checker.hasNouns = guarded != nullptr;
    std::vector<ir::StmtId> steps;
    if (guarded != nullptr && takesAnySentence(*guarded)) steps.push_back(declareVerb(checker, guarded->span));
    const ir::ExprId result = condition ? checker.condition(condition) : checker.error(where);
    const ir::Extent extent = checker.body()[result].extent;
    steps.push_back(checker.add({.kind = ir::StmtKind::Return, .extent = extent, .value = result}));
    checker.finish(checker.add({.kind = ir::StmtKind::Block, .extent = extent, .children = checker.list(steps)}));
    return id;
  }

  /// Once for each circle of scripts, at its last `run`. One of nothing but jumps is no mistake.
  void reportCycles() {
    Edges edges(module_.scripts.size());
    for (const RunSite& run : runs_) edges[run.from.index].push_back(run.to.index);
    const std::vector<u32> component = strongComponents(edges);
    std::map<u32, std::vector<const RunSite*>> circles;
    for (const RunSite& run : runs_) {
      if (component[run.from.index] == component[run.to.index]) circles[component[run.from.index]].push_back(&run);
    }
    for (const auto& [number, sites] : circles) {
      const auto found = std::find_if(sites.rbegin(), sites.rend(), [](const RunSite* site) { return !site->jumps; });
      if (found == sites.rend()) continue;
      const RunSite& last = **found;
      const std::string name = quoted(module_.scripts[last.from].name);
      Diagnostic& mistake = context_.report(
          Code::Misplaced, last.span,
          last.from == last.to
              ? fmt::format("the script {} can't run itself", name)
              : fmt::format("the script {} would run itself, through {}", name, quoted(module_.scripts[last.to].name)));
      mistake.suggest(std::ranges::any_of(sites, &RunSite::jumps) ? "use 'goto' here too, which doesn't come back"
                                                                  : "use a 'Loop' to repeat something");
      for (const RunSite* site : sites) {
        if (site == &last || site->to != last.from) continue;
        mistake.note(site->span, fmt::format("{} is {} here", name, site->jumps ? "jumped to" : "run"));
        break;
      }
    }
  }

  Context& context_;
  Module& module_;
  ScriptSignatures signatures_;
  std::vector<RunSite> runs_;
};

}  // namespace

void checkAdventure(Context& context) {
  context.program().triggers.resize(context.module().scripts.size());
  StoryChecker(context).check();
  addExitScripts(context);
}

}  // namespace fabula::check
