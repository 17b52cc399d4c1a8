#include "compiler/syntax/builder.hpp"

namespace fabula::syntax {
namespace {

using namespace ast;

class CarlBuilder final : public Builder {
 public:
  using Builder::Builder;

 private:
  void declare(const Node& node) override {
    if (node.rule == Phrase::Variable) {
      file_.globals.push_back(variable(node));
    } else {
      file_.routines.push_back(routine(node));
    }
  }

  Variable variable(const Node& node) {
    Cursor cursor = children(node);
    Variable result{.name = declaredName(cursor.node()), .broken = damaged(node)};
    const Node& written = *cursor.next();
    result.type = result.broken ? errorType(span(written)) : type(written);
    if (result.broken) abandon(node);
    return result;
  }

  Routine routine(const Node& node) {
    const u32 errors = errors_;
    Cursor cursor = children(node);
    Routine result{.kind = cursor.token().kind == Tok::Action ? RoutineKind::Action : RoutineKind::Function,
                   .span = span(node)};
    result.name = declaredName(cursor.node());
    if (const Node* parameters = cursor.take(Phrase::Parameters)) {
      Cursor list = children(*parameters);
      while (const Node* parameter = list.next()) result.parameters.push_back(variable(*parameter));
    }
    if (const Node* returns = cursor.take(Phrase::Result)) {
      const Node* written = children(*returns).next();
      if (written != nullptr && firstToken(*written).kind != Tok::Nothing) result.result = type(*written);
    }
    result.broken = damaged(node.firstToken, cursor.position());
    if (result.broken) result.result = errorType(result.name.span);
    result.body = body(&cursor.node());
    result.damaged = mended(node) || errors_ > errors;
    return result;
  }

  void statement(const Node& node) override { pendingStatements_.push_back(convert(node)); }

  StmtId convert(const Node& node) {
    Cursor cursor = children(node);
    Stmt result{.span = span(node)};
    switch (node.rule) {
      case Phrase::Block: return group(StmtKind::Block, cursor, result.span);
      case Phrase::IfStatement: return ifStatement(node);
      case Phrase::Variable: return declaration(variable(node), result.span);
      case Phrase::WhileStatement:
        result.kind = StmtKind::While;
        result.value = expression(*cursor.next());
        result.body = body(cursor.next());
        return add(result);
      default: return damaged(node) ? errorStatement(node) : command(node);
    }
  }

  StmtId command(const Node& node) {
    Cursor cursor = children(node);
    Stmt result{.span = span(node)};
    if (node.rule == Phrase::ReturnStatement) {
      result.kind = StmtKind::Return;
      if (const Node* value = cursor.next()) result.value = expression(*value);
    } else if (node.rule == Phrase::Assignment) {
      result.kind = StmtKind::Assign;
      result.target = nameExpression(cursor.node());
      result.value = expression(*cursor.next());
    } else {
      result.kind = StmtKind::Evaluate;
      ExprId callee = nameExpression(cursor.node());
      result.value = call(callee, cursor, span(node.firstToken, node.endToken - 1));
    }
    return add(result);
  }
};

}  // namespace

std::unique_ptr<Builder> newCarlBuilder(const Input& input, File& file, Diagnostics& diagnostics) {
  return std::make_unique<CarlBuilder>(input, file, diagnostics);
}

}  // namespace fabula::syntax
