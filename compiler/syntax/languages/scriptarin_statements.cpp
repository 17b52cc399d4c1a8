#include "compiler/syntax/languages/scriptarin_statements.hpp"

#include <fmt/core.h>

#include "compiler/source/names.hpp"

namespace fabula::syntax {
namespace {

using namespace ast;

/// A statement that is written like a call, so that its word needn't be reserved.
struct Command {
  std::string_view word;
  StmtKind kind;
  std::string_view argument;  // what its one argument is, if it has one
};

constexpr Command kCommands[] = {{"break", StmtKind::Break},
                                 {"continue", StmtKind::Continue},
                                 {"goback", StmtKind::GoBack},
                                 {"accept", StmtKind::Accept},
                                 {"reject", StmtKind::Reject},
                                 {"wait", StmtKind::Wait, "a time in seconds"},
                                 {"destroy", StmtKind::Destroy, "an entity"}};

/// An expression that no statement holds would keep its page of a huge tree from being let go.
void dropIfLast(File& file, ExprId id) {
  if (id.index + 1 == file.exprs.size()) file.exprs.pop_back();
}

}  // namespace

void ScriptarinStatements::variables(const Node& node, std::vector<Variable>& list) {
  Cursor cursor = children(node);
  Variable shared{
      .constant = node.rule == Phrase::Constant, .byReference = cursor.kind() == Tok::Var, .broken = damaged(node)};
  std::vector<Name> names;
  while (const Node* part = cursor.next()) {
    if (part->rule == Phrase::Name) {
      names.push_back(node.rule == Phrase::Field ? name(*part) : declaredName(*part));
    } else if (part->rule == Phrase::Type) {
      shared.type = shared.broken ? errorType(span(*part)) : type(*part);
    } else {
      shared.value = shared.broken ? add(Expr{.span = span(*part)}) : expression(*part);
    }
  }
  if (shared.broken) abandon(node);
  for (const Name& each : names) {
    shared.name = each;
    list.push_back(shared);
  }
}

void ScriptarinStatements::locals(const Node& node) {
  std::vector<Variable> declared;
  for (Cursor cursor = children(node); const Node* group = cursor.next();) variables(*group, declared);
  for (const Variable& variable : declared) pendingStatements_.push_back(declaration(variable, span(node)));
}

void ScriptarinStatements::statement(const Node& node) {
  // A guessed `var` may have been an assignment to a variable that exists.
  if (node.rule == Phrase::Local && !(firstToken(node).invented && firstToken(node).damaged)) {
    locals(node);
  } else {
    pendingStatements_.push_back(convert(node));
  }
}

StmtId ScriptarinStatements::convert(const Node& node) {
  Cursor cursor = children(node);
  switch (node.rule) {
    case Phrase::Block: return group(StmtKind::Block, cursor, span(node));
    case Phrase::IfStatement: return ifStatement(node);
    case Phrase::ForStatement: return forStatement(node);
    case Phrase::CaseStatement: return caseStatement(node);
    case Phrase::RepeatStatement: return repeatStatement(node);
    case Phrase::WhileStatement:
      return add(Stmt{.kind = StmtKind::While,
                      .span = span(node),
                      .value = expression(*cursor.next()),
                      .body = body(cursor.next(), span(node).after())});
    default: break;
  }
  if (damaged(node)) return errorStatement(node);
  Stmt result = simpleStatement(node);
  result.span = span(node);
  return add(result);
}

StmtId ScriptarinStatements::forStatement(const Node& node) {
  Cursor cursor = children(node);
  Stmt result{.kind = StmtKind::ForEach, .span = span(node), .target = nameExpression(*cursor.next())};
  const bool counts = cursor.take(Tok::Becomes);
  result.value = expression(*cursor.next());
  if (counts) {
    result.kind = StmtKind::For;
    result.op = cursor.token().kind == Tok::Downto ? Op::Subtract : Op::Add;
    result.limit = expression(cursor.node());
  }
  if (damaged(node.firstToken, cursor.position())) {
    abandon({Phrase::ForStatement, node.firstToken, cursor.position()});
    declaredName(*children(node).next());
    result = {.kind = StmtKind::ForEach,
              .span = result.span,
              .target = result.target,
              .value = add(Expr{.span = result.span})};
  }
  result.body = body(cursor.next(), result.span.after());
  return add(result);
}

StmtId ScriptarinStatements::caseStatement(const Node& node) {
  Cursor cursor = children(node);
  Stmt result{.kind = StmtKind::Case, .span = span(node), .value = expression(*cursor.next())};
  std::size_t arms = pendingArms_.size();
  cursor.take(Tok::Of);
  for (; const Node* next = cursor.take(Phrase::CaseArm); cursor.take(Tok::Semicolon)) {
    Cursor parts = children(*next);
    std::size_t labels = pendingExprs_.size();
    do {
      ExprId label = element(parts);
      pendingExprs_.push_back(label);
    } while (parts.take(Tok::Comma));
    Arm arm{.span = span(next->firstToken, parts.position()), .labels = commit(file_.exprPool, pendingExprs_, labels)};
    arm.body = body(parts.next(), span(*next).after());
    pendingArms_.push_back(arm);
  }
  result.arms = commit(file_.armPool, pendingArms_, arms);
  if (cursor.kind() == Tok::Else)
    result.otherwise = group(StmtKind::Block, cursor, span(cursor.position(), node.endToken));
  return add(result);
}

StmtId ScriptarinStatements::repeatStatement(const Node& node) {
  Cursor cursor = children(node);
  std::size_t from = pendingStatements_.size();
  const Node* child = cursor.next();
  for (; child->rule != Phrase::Expression; child = cursor.next()) nestedStatement(*child);
  StmtId block = add(
      Stmt{.kind = StmtKind::Block, .span = span(node), .children = commit(file_.stmtPool, pendingStatements_, from)});
  return add(Stmt{.kind = StmtKind::Repeat, .span = span(node), .value = expression(*child), .body = block});
}

Stmt ScriptarinStatements::simpleStatement(const Node& node) {
  const Node* operand = children(node).next();
  switch (node.rule) {
    case Phrase::ReturnStatement:
      return {.kind = StmtKind::Return, .value = operand != nullptr ? expression(*operand) : ExprId()};
    case Phrase::GotoStatement:
      return {.kind = StmtKind::Goto,
              .target = operand != nullptr
                            ? nameExpression(*operand)
                            : add(Expr{.kind = ExprKind::None, .span = span(node.firstToken + 1, node.endToken)})};
    case Phrase::WaitUntil: return {.kind = StmtKind::WaitUntil, .value = expression(*operand)};
    case Phrase::DestroyStatement: return {.kind = StmtKind::Destroy, .value = expression(*operand)};
    case Phrase::SendStatement: return send(*operand);
    default: return assignment(node);
  }
}

Stmt ScriptarinStatements::send(const Node& node) {
  ExprId value = expression(node);
  if (file_[value].kind == ExprKind::Member)
    value = add(Expr{.kind = ExprKind::Call, .span = span(node), .left = value, .items = {}});
  if (file_[value].kind == ExprKind::Error) return {};
  if (file_[value].kind != ExprKind::Call || file_[file_[value].left].kind != ExprKind::Member) {
    report(Code::Syntax, span(node), "'send' needs both a receiver and a message")
        .suggest("write: send Receiver.Message(arguments), with 'self' to send to this entity");
    return {};
  }
  return {.kind = StmtKind::Send, .value = value};
}

Stmt ScriptarinStatements::assignment(const Node& node) {
  Cursor cursor = children(node);
  ExprId target = expression(cursor.node());
  if (cursor.done()) return command(target);
  const Token& sign = cursor.token();
  Stmt result{.kind = StmtKind::Assign, .target = target};
  if (sign.kind != Tok::Becomes)
    result.op = sign.kind == Tok::PlusBecomes || sign.kind == Tok::PlusPlus ? Op::Add : Op::Subtract;
  result.value = cursor.done() ? add(Expr{.kind = ExprKind::Int, .span = input_.span(sign), .integer = 1})
                               : expression(cursor.node());
  return result;
}

Stmt ScriptarinStatements::command(ExprId value) {
  const Expr whole = file_[value];
  if (whole.kind == ExprKind::Error) return {};
  if (whole.kind == ExprKind::Index) {
    report(Code::Syntax, whole.span, "this element is named, but nothing is done with it")
        .suggest("assign to it with ':='");
    return {};
  }
  const bool isCall = whole.kind == ExprKind::Call;
  const Expr& callee = isCall ? file_[whole.left] : whole;
  std::span<const ExprId> arguments = isCall ? file_[whole.items] : std::span<const ExprId>();
  for (const Command& command : kCommands) {
    if (callee.kind != ExprKind::Name || !equalIgnoringCase(file_[callee.text], command.word)) continue;
    if (command.argument.empty() && !isCall) {
      dropIfLast(file_, value);
      return {.kind = command.kind};
    }
    if (!command.argument.empty() && arguments.size() == 1) {
      // The argument takes the place of the word.
      file_.exprs[whole.left] = file_[arguments[0]];
      dropIfLast(file_, value);
      dropIfLast(file_, arguments[0]);
      return {.kind = command.kind, .value = whole.left};
    }
    if (command.kind != StmtKind::Wait) break;
    report(Code::WrongArguments, whole.span,
           fmt::format("'wait' takes one argument, {}, but is given {}", command.argument, arguments.size()))
        .suggest("write 'wait(1.5)' or 'wait until CONDITION'");
    return {};
  }
  return {.kind = StmtKind::Evaluate, .value = value};
}

}  // namespace fabula::syntax
