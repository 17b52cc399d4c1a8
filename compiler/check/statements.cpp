#include <fmt/core.h>

#include <algorithm>

#include "compiler/check/expressions.hpp"
#include "compiler/check/library.hpp"
#include "compiler/ir/calls.hpp"

namespace fabula::check {
namespace {

using ir::ExprId;
using ir::ExprKind;
using ir::StmtId;
using ir::StmtKind;

class StatementChecker {
 public:
  StatementChecker(BodyChecker& checker, const ast::Stmt& stmt)
      : checker_(checker), context_(checker.context()), file_(checker.file()), scopes_(checker.scopes()), stmt_(stmt) {}

  StmtId check() {
    switch (stmt_.kind) {
      case ast::StmtKind::Block: {
        const BlockScope scope(scopes_);
        return add(StmtKind::Block, {.children = checker_.statements(stmt_.children)});
      }
      case ast::StmtKind::Declare: return declare();
      case ast::StmtKind::Evaluate: return evaluate();
      case ast::StmtKind::Assign: return assign();
      case ast::StmtKind::If: return branch();
      case ast::StmtKind::While:
        return add(StmtKind::While, {.value = checker_.condition(stmt_.value), .body = loopBody()});
      case ast::StmtKind::Repeat: return repeat();
      case ast::StmtKind::For: return count();
      case ast::StmtKind::ForEach: return forEach();
      case ast::StmtKind::Case: return select();
      case ast::StmtKind::Break: return leaveLoop(StmtKind::Break, "break");
      case ast::StmtKind::Continue: return leaveLoop(StmtKind::Continue, "continue");
      case ast::StmtKind::Return: return leave();
      case ast::StmtKind::Goto:
      case ast::StmtKind::GoBack: return switchState();
      case ast::StmtKind::Wait: return wait();
      case ast::StmtKind::WaitUntil:
        noteWait(checker_, "wait until", stmt_.span);
        return add(StmtKind::WaitUntil, {.value = checker_.condition(stmt_.value)});
      case ast::StmtKind::Send: return checkSend(checker_, stmt_.value, stmt_.span);
      case ast::StmtKind::Destroy: return destroy();
      case ast::StmtKind::Accept:
      case ast::StmtKind::Reject: return decide();
      default: return failed();
    }
  }

 private:
  StmtId add(StmtKind kind, ir::Stmt stmt = {}) {
    stmt.kind = kind;
    stmt.extent = stmt_.span;
    return checker_.add(stmt);
  }

  StmtId failed() {
    checker_.body().damaged = true;
    return add(StmtKind::Error);
  }

  StmtId misplaced(std::string message, std::string suggestion = {}) {
    checker_.report(Code::Misplaced, stmt_.span, std::move(message)).suggest(std::move(suggestion));
    return failed();
  }

  /// A lone `var` under an `if` or a loop ends with it.
  StmtId nested(ast::StmtId id) {
    if (!id) return {};
    if (file_[id].kind != ast::StmtKind::Declare) return checker_.statement(id);
    const BlockScope scope(scopes_);
    const StmtId inner = checker_.statement(id);
    return checker_.add(
        {.kind = StmtKind::Block, .extent = file_[id].span, .children = checker_.list(std::span(&inner, 1))});
  }

  StmtId loopBody() {
    ++scopes_.loops;
    const StmtId body = nested(stmt_.body);
    --scopes_.loops;
    return body ? body : failed();
  }

  StmtId declare() {
    const ast::Variable& variable = file_[stmt_.local];
    const std::string_view name = file_[variable.name];
    TypeId type = variable.type ? context_.resolveType(file_, variable.type, scopes_.owner) : TypeId();
    if (variable.broken || (!type && !variable.value)) type = kError;
    ExprId value;
    if (variable.value) {
      value = checker_.expression(variable.value, type);
      const bool staysWhole = checker_.typeOf(value) == kInt && file_[variable.value].kind != ast::ExprKind::Int;
      if (!type) type = staysWhole ? kInt : inferredType(checker_, value);
      value = checker_.convert(value, type, {"the value of", name});
    }
    const ir::LocalId local = checker_.addLocal(name, type, variable.name.span);
    if (variable.constant) scopes_.constants.insert(local.index);
    return add(StmtKind::Declare, {.index = local.index, .value = value});
  }

  StmtId destroy() {
    const ExprId given = checker_.expression(stmt_.value, kEntity);
    return add(StmtKind::Destroy, {.value = checker_.kindOf(given) == TypeKind::ReaEntity
                                                ? given
                                                : checker_.convert(given, kEntity, {"what is destroyed"})});
  }

  StmtId evaluate() {
    const ast::Expr& expr = file_[stmt_.value];
    if (expr.kind == ast::ExprKind::Call && file_[expr.left].kind == ast::ExprKind::Name) {
      const CallSite site{file_.nameOf(expr.left), file_[expr.items], stmt_.span};
      if (const auto lowered = checkBuiltinStatement(checker_, site)) return *lowered;
    }
    const bool bare = expr.kind == ast::ExprKind::Name;
    const ExprId value = bare ? checkNamedCall(checker_, {file_.nameOf(stmt_.value), {}, expr.span, false})
                              : checkValueOrCall(checker_, stmt_.value);
    const ir::Expr& checked = checker_.body()[value];
    if (checked.kind == ExprKind::Library && checked.type == kVoid) return changeStatement(checker_, value, stmt_.span);
    if (!bare && expr.kind != ast::ExprKind::Call && checker_.kindOf(value) == TypeKind::Routine &&
        !ir::namedFunction(checker_.module(), checked)) {
      return add(StmtKind::Evaluate, {.value = callValue(checker_, value, {{}, {}, expr.span, false})});
    }
    const bool calls = checked.kind == ExprKind::Call || checked.kind == ExprKind::CallMethod;
    if (expr.kind == ast::ExprKind::Member && !calls && checked.type != kError) {
      return misplaced(fmt::format("{} is a value, and does nothing by itself", mention(checker_, value)),
                       "assign to it with ':='");
    }
    // A gateway that only passes the question on decides as the inherited one does.
    const bool defers = calls && checker_.module().functions[FunctionId(checked.index)].kind == Function::Kind::Gateway;
    return add(defers ? StmtKind::Return : StmtKind::Evaluate, {.value = value});
  }

  StmtId assign() {
    ExprId target = assignsRoutine() ? checker_.error(file_[stmt_.target].span) : checker_.expression(stmt_.target);
    if (!requirePlace(checker_, target, "assigned to")) target = checker_.error(checker_.spanOf(target));
    if (stmt_.op == ast::Op::None) return checkAssignment(checker_, target, stmt_.value, stmt_.span);
    return checkUpdate(checker_, target, stmt_.op, stmt_.value, stmt_.span);
  }

  /// Reports a routine's name as the target, which is how old Pascal gives a function its result.
  bool assignsRoutine() {
    if (file_[stmt_.target].kind != ast::ExprKind::Name) return false;
    const ast::Name name = file_.nameOf(stmt_.target);
    if (scopes_.find(file_[name]) || equalIgnoringCase(file_[name], "result")) return false;
    const Meaning meaning = lookUp(checker_, name, Seek::Value);
    if (!meaning.isRoutine()) return false;
    Diagnostic& diagnostic = checker_.report(
        Code::TypeMismatch, name.span, fmt::format("{} is a routine, so it can't be assigned to", quoted(file_[name])));
    if (meaning.index != checker_.function().index || scopes_.resultType == kVoid) return true;
    diagnostic.suggest("give it its result with 'return'");
    if (checker_.dialect().hasClasses) diagnostic.didYouMean("result");
    scopes_.namesResult = true;
    return true;
  }

  StmtId branch() {
    std::vector<ir::Arm> arms;
    for (const ast::Arm& arm : file_[stmt_.arms]) {
      arms.push_back({.head = arm.span, .condition = checker_.condition(arm.condition), .body = armBody(arm)});
    }
    return add(StmtKind::If, {.otherwise = nested(stmt_.otherwise), .arms = checker_.list(arms)});
  }

  StmtId armBody(const ast::Arm& arm) { return arm.body ? nested(arm.body) : failed(); }

  StmtId repeat() {
    const BlockScope scope(scopes_);
    ++scopes_.loops;
    const ir::List<StmtId> children = checker_.statements(file_[stmt_.body].children);
    --scopes_.loops;
    const StmtId body = checker_.add({.kind = StmtKind::Block, .extent = file_[stmt_.body].span, .children = children});
    return add(StmtKind::Repeat, {.value = checker_.condition(stmt_.value), .body = body});
  }

  /// A loop over `loop.target`, which is the variable of that name if there is a fitting one, and else a new local.
  StmtId withVariable(StmtKind kind, ir::Stmt loop, TypeId type) {
    const BlockScope scope(scopes_);
    const ast::Name name = file_.nameOf(stmt_.target);
    const Meaning meaning = lookUp(checker_, name, Seek::Value);
    const TypeId known = variableType(checker_, meaning);
    const bool fits = known && (kind == StmtKind::For ? type == known : checker_.converts(type, known));
    const bool constant = meaning.kind == Meaning::Kind::Global &&
                          checker_.module().globals[GlobalId(meaning.index)].kind == Variable::Kind::Constant;
    const bool foreign = meaning.library && !scopes_.from.library;
    if (meaning.kind == Meaning::Kind::Local || (fits && !constant && !foreign)) {
      loop.target = valueOf(checker_, meaning, name);
      if (requirePlace(checker_, loop.target, "a loop's variable") && !fits && type != kError) {
        reportMismatch(checker_, loop.target, checker_.describe(type), {"the loop's variable"});
      }
      loop.body = loopBody();
      return add(kind, loop);
    }
    const ir::LocalId local = checker_.addLocal(file_[name], type, name.span);
    ++checker_.body().locals[local].uses;
    loop.target = checker_.local(local, name.span);
    loop.body = loopBody();
    const std::array children{add(StmtKind::Declare, {.implicit = true, .index = local.index}), add(kind, loop)};
    return add(StmtKind::Block, {.children = checker_.list(children)});
  }

  StmtId count() {
    ExprId first = checker_.expression(stmt_.value);
    TypeId type = checker_.kindOf(first) == TypeKind::Enum ? checker_.typeOf(first) : kInt;
    first = checker_.convert(first, type, {"where a 'for' starts"});
    if (checker_.typeOf(first) == kError) type = kError;
    const ExprId last = checker_.expression(stmt_.limit, type, {"where a 'for' ends"});
    const ir::Operation step = stmt_.op == ast::Op::Add ? ir::Operation::Add : ir::Operation::Subtract;
    return withVariable(StmtKind::For, {.operation = step, .value = first, .limit = last}, type);
  }

  StmtId forEach() {
    const ExprId sequence = checkSequence(checker_, stmt_.value);
    return withVariable(StmtKind::ForEach, {.value = sequence}, elementOfSequence(checker_, sequence));
  }

  bool namesEveryMember(TypeId type, std::span<const ir::Arm> arms) const {
    const ir::Body& body = checker_.body();
    std::vector<bool> named(checker_.module().types[type].members.size());
    for (const ir::Arm& arm : arms) {
      for (const ExprId id : body[arm.labels]) {
        const ir::Expr& low = body[body[id].kind == ExprKind::Range ? body[id].left : id];
        const ir::Expr& high = body[body[id].kind == ExprKind::Range ? body[id].right : id];
        if (low.type == kError || high.type == kError) return true;
        if (low.kind != ExprKind::Constant || high.kind != ExprKind::Constant) continue;
        for (u64 at = low.bits; at <= high.bits && at < named.size(); ++at) named[at] = true;
      }
    }
    return std::ranges::find(named, false) == named.end();
  }

  StmtId select() {
    const ExprId subject = checker_.expression(stmt_.value);
    TypeId type = checker_.typeOf(subject);
    const bool isEnum = context_.kindOf(type) == TypeKind::Enum;
    if (!isEnum && type != kInt && type != kString && type != kThing && type != kRoom && type != kDirection) {
      if (Diagnostic* diagnostic =
              reportMismatch(checker_, subject, "an integer, a string or an enum", {"what a 'case' looks at"})) {
        suggestConversion(checker_, *diagnostic, subject, kInt);
      }
      type = kError;
    }
    std::vector<ir::Arm> arms;
    for (const ast::Arm& arm : file_[stmt_.arms]) {
      std::vector<ExprId> labels;
      for (const ast::ExprId label : file_[arm.labels]) {
        labels.push_back(checkLabel(checker_, label, type, {"a label of this 'case'"}));
      }
      arms.push_back({.head = arm.span, .labels = checker_.list(labels), .body = armBody(arm)});
    }
    return add(StmtKind::Case, {.exhaustive = type == kError || (isEnum && namesEveryMember(type, arms)),
                                .value = subject,
                                .otherwise = nested(stmt_.otherwise),
                                .arms = checker_.list(arms)});
  }

  StmtId leaveLoop(StmtKind kind, std::string_view word) {
    if (scopes_.loops > 0) return add(kind);
    return misplaced(fmt::format("'{}' stands outside any loop", word),
                     scopes_.kind == Function::Kind::StateLoop
                         ? "'return' ends this turn's 'loop', and 'goto' leaves the state"
                         : "to leave the routine, write 'return'");
  }

  StmtId leave() {
    const bool gateway = scopes_.kind == Function::Kind::Gateway;
    if (!stmt_.value) {
      if (scopes_.resultType == kVoid) return add(StmtKind::Return);
      if (!scopes_.emptyReturn) scopes_.emptyReturn = stmt_.span;
      return add(StmtKind::Return, {.value = resultValue(checker_, stmt_.span)});
    }
    if (gateway) return misplaced("a gateway doesn't return a value", "write 'accept' or 'reject'");
    const Function& function = checker_.module().functions[checker_.function()];
    if (scopes_.resultType != kVoid) {
      return add(StmtKind::Return,
                 {.value = checker_.expression(stmt_.value, scopes_.resultType, {"the result of", function.name})});
    }
    const ExprId value = checker_.expression(stmt_.value, kError);
    if (checker_.typeOf(value) == kError) return add(StmtKind::Return);
    Diagnostic& diagnostic =
        checker_.report(Code::TypeMismatch, checker_.spanOf(value),
                        fmt::format("{} has no result, so it can't return {}", quoted(function.name),
                                    checker_.describe(checker_.typeOf(value))));
    if (scopes_.kind == Function::Kind::Routine) {
      const std::string type = typeName(checker_.module(), checker_.typeOf(value), file_.language);
      diagnostic.suggest(fmt::format(fmt::runtime(checker_.dialect().resultAdvice), fmt::arg("name", function.name),
                                     fmt::arg("type", type)));
    }
    return add(StmtKind::Return);
  }

  StmtId switchState() {
    const bool back = stmt_.kind == ast::StmtKind::GoBack;
    const std::string_view word = back ? "goback" : "goto";
    if (!scopes_.owner) {
      return misplaced(fmt::format("'{}' switches an entity's state, and this code stands outside any class", word),
                       "make this routine a method of the class");
    }
    if (scopes_.kind == Function::Kind::StateExit) {
      return misplaced(
          fmt::format("'{}' can't stand in 'exit', which runs while the state is being switched already", word),
          "choose the next state where this one is left");
    }
    if (scopes_.kind == Function::Kind::Gateway) {
      return misplaced(fmt::format("'{}' can't stand in a gateway, which only accepts or rejects", word),
                       "accept the message, and switch in its handler");
    }
    if (back) return add(StmtKind::GoBack);
    if (file_[stmt_.target].kind == ast::ExprKind::None) return add(StmtKind::Goto);
    if (file_[stmt_.target].kind != ast::ExprKind::Name) return failed();
    const ast::Name name = file_.nameOf(stmt_.target);
    if (const auto match = context_.findState(scopes_.owner, file_[name], true)) {
      context_.refer(name.span, match.entry->span);
      return add(StmtKind::Goto, {.index = match->index});
    }
    if (context_.mayHaveAnyMember(scopes_.owner)) return failed();
    const Class& owner = checker_.module().classes[scopes_.owner];
    context_.reportUnknown(file_[name], name.span,
                           fmt::format("the class {} has no state {}", quoted(owner.name), quoted(file_[name])),
                           [&](NearestName& nearest) {
                             for (const ClassState& state : owner.states) nearest.consider(state.name);
                           });
    return failed();
  }

  StmtId wait() {
    noteWait(checker_, "wait", stmt_.span);
    const ExprId given = checker_.expression(stmt_.value, kReal);
    if (checker_.typeOf(given) == kBool) {
      reportMismatch(checker_, given, "a number of seconds", {"the argument of", "wait"})
          ->suggest("to wait for a condition, write 'wait until'");
      return add(StmtKind::WaitUntil, {.value = given});
    }
    const ExprId seconds = checker_.convert(given, kReal, {"the argument of", "wait"});
    return add(StmtKind::Evaluate,
               {.value = checker_.builtin(Builtin::WaitSeconds, std::span(&seconds, 1), stmt_.span)});
  }

  StmtId decide() {
    const bool accept = stmt_.kind == ast::StmtKind::Accept;
    if (scopes_.kind == Function::Kind::Gateway)
      return add(StmtKind::Return, {.value = checker_.constant(kBool, accept, stmt_.span)});
    return misplaced(fmt::format("'{}' can stand only in a gateway", accept ? "accept" : "reject"),
                     "to leave this code, write 'return'");
  }

  BodyChecker& checker_;
  Context& context_;
  const ast::File& file_;
  Scopes& scopes_;
  const ast::Stmt& stmt_;
};

ExprId checkReceiver(BodyChecker& checker, ast::ExprId written) {
  Context& context = checker.context();
  if (const ClassId all = namedClass(checker, written)) {
    return checker.node(ExprKind::AllOfClass, context.arrayOf(context.entityType(all)), checker.file()[written].span,
                        {}, all.index);
  }
  const ExprId receiver = checker.expression(written);
  const TypeId type = checker.typeOf(receiver);
  if (type == kNothing) return checker.convert(receiver, kEntity, {});
  if (context.kindOf(context.kindOf(type) == TypeKind::Array ? context.innerType(type) : type) != TypeKind::Entity) {
    reportMismatch(checker, receiver, "an entity, an array of entities or a class", {"a message's receiver"});
  }
  return receiver;
}

MessageId findMessage(BodyChecker& checker, ast::Name name) {
  Context& context = checker.context();
  const Viewpoint from = checker.scopes().from;
  const std::string_view written = checker.file()[name];
  auto match = context.find(Space::Message, written, from);
  if (!match) match = context.find(Space::Message, withoutParameters(written), from);
  if (match) {
    context.refer(name.span, match.entry->span);
    return MessageId(match->index);
  }
  if (context.mayBeInBrokenText("On" + std::string(written))) return {};
  Diagnostic& diagnostic =
      context.reportUnknown(written, name.span, fmt::format("there is no message called {}", quoted(written)),
                            [&](NearestName& nearest) { context.showNames(Space::Message, from, nearest); });
  const bool prefixed = written.size() > 2 && equalIgnoringCase(written.substr(0, 2), "on");
  if (prefixed) match = context.find(Space::Message, written.substr(2), from);
  if (match) {
    diagnostic.didYouMean(match.entry->name)
        .suggest(fmt::format("only its handler has the 'On': send {}", quoted(match.entry->name)));
  } else if (diagnostic.suggestion.empty()) {
    diagnostic.suggest(fmt::format("give a class the handler {}", quoted("event On" + std::string(written))));
  }
  return {};
}

}  // namespace

TypeId inferredType(const BodyChecker& checker, ExprId value) {
  const TypeId type = checker.typeOf(value);
  if (type == kInt && checker.dialect().countsInReals) return kReal;
  return type == kNothing ? kEntity : type;
}

StmtId checkAssignment(BodyChecker& checker, ExprId target, ast::ExprId value, Span span) {
  const std::string_view name =
      checker.typeOf(target) == kError ? "" : checker.context().sources().text(checker.spanOf(target));
  const ExprId checked = checker.expression(value, checker.typeOf(target), {"the value of", name});
  return checker.add({.kind = StmtKind::Assign, .extent = span, .target = target, .value = checked});
}

StmtId checkSend(BodyChecker& checker, ast::ExprId call, Span span) {
  const ast::File& file = checker.file();
  const auto failed = [&] {
    return checker.add({.kind = StmtKind::Evaluate, .extent = span, .value = checker.error(span)});
  };
  if (file[call].kind != ast::ExprKind::Call || file[file[call].left].kind != ast::ExprKind::Member) return failed();
  const ast::Expr& member = file[file[call].left];
  const CallSite site{file.nameOf(member.right), file[file[call].items], file[call].span};
  const ExprId receiver = checkReceiver(checker, member.left);
  const MessageId id = findMessage(checker, site.name);
  if (!id || checker.context().brokenMessages.contains(id.index)) {
    abandon(checker, site);
    return failed();
  }
  const Message& message = checker.module().messages[id];
  std::vector<ExprId> arguments;
  if (!checkArguments(checker, message.parameters, site, message.location, arguments)) return failed();
  return checker.add({.kind = StmtKind::Send,
                      .extent = span,
                      .index = id.index,
                      .target = receiver,
                      .arguments = checker.list(arguments)});
}

StmtId BodyChecker::statement(ast::StmtId id) { return StatementChecker(*this, file()[id]).check(); }

ir::List<StmtId> BodyChecker::statements(ast::List<ast::StmtId> children) {
  std::vector<StmtId> checked;
  checked.reserve(children.count);
  for (const ast::StmtId child : file()[children]) checked.push_back(statement(child));
  return list(checked);
}

}  // namespace fabula::check
