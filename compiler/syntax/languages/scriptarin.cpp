#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "compiler/source/names.hpp"
#include "compiler/syntax/languages/scriptarin_statements.hpp"

namespace fabula::syntax {
namespace {

using namespace ast;

class ScriptarinBuilder final : public ScriptarinStatements {
 public:
  using ScriptarinStatements::ScriptarinStatements;

  /// A file with states or handlers but no `class` line is one class, named after the file.
  void finish() override {
    if (!firstMember_) return;
    if (!file_.classes.empty()) {
      if (file_.damaged) return;
      report(Code::Misplaced, firstMember_, "this stands before the file's first class, so it belongs to none")
          .suggest("move it below a 'class Name;' line");
      return;
    }
    std::string_view path = input_.source.path();
    path.remove_prefix(path.rfind('/') + 1);
    unit_.name = {intern(normalize(path.substr(0, path.rfind('.')))), input_.source.span(0, 0)};
    unit_.span = span(0, static_cast<u32>(input_.tokens.size() - 1));
    unit_.implicit = true;
    unit_.variables = std::exchange(file_.globals, {});
    for (Routine& routine : std::exchange(file_.routines, {})) {
      (routine.kind == RoutineKind::Operator ? file_.routines : unit_.routines).push_back(std::move(routine));
    }
    std::sort(unit_.routines.begin(), unit_.routines.end(),
              [](const Routine& a, const Routine& b) { return a.span < b.span; });
    file_.classes.push_back(std::move(unit_));
  }

  /// A class goes on to the next, and `finish` must know whether there is any.
  bool canHandOver(const Node& node) const override {
    return node.rule == Phrase::ClassHead && !file_.classes.empty() && !firstMember_;
  }

 private:
  void declare(const Node& node) override {
    Cursor cursor = children(node);
    switch (node.rule) {
      case Phrase::ClassHead: classHead(node); break;
      case Phrase::Variables:
      case Phrase::Constants:
      case Phrase::NativeVariables: {
        std::vector<Variable>& list = file_.classes.empty() ? file_.globals : file_.classes.back().variables;
        std::size_t first = list.size();
        while (const Node* group = cursor.next()) variables(*group, list);
        for (; first < list.size(); ++first) list[first].native = node.rule == Phrase::NativeVariables;
        break;
      }
      case Phrase::Types:
        while (const Node* declaration = cursor.next()) typeDeclaration(*declaration);
        break;
      case Phrase::State: owner(node).states.push_back(state(node)); break;
      default: place(routine(node), node);
    }
    if (!file_.classes.empty()) file_.classes.back().span.end = span(node).end;
  }

  /// The class of a state or a handler.
  Class& owner(const Node& member) {
    if (!file_.classes.empty()) return file_.classes.back();
    if (!firstMember_) firstMember_ = span(member.firstToken, member.firstToken + 2);
    return unit_;
  }

  void place(Routine routine, const Node& node) {
    if (routine.kind == RoutineKind::Event || routine.kind == RoutineKind::Gateway) {
      owner(node).routines.push_back(std::move(routine));
    } else if (file_.classes.empty() || routine.kind == RoutineKind::Operator) {
      file_.routines.push_back(std::move(routine));
    } else {
      file_.classes.back().routines.push_back(std::move(routine));
    }
  }

  void classHead(const Node& node) {
    Cursor cursor = children(node);
    Class result{.name = declaredName(*cursor.next()), .span = span(node), .broken = damaged(node)};
    if (cursor.take(Tok::Expands)) result.base = name(cursor.node());
    if (result.broken) {
      result.base = {};
      abandon(node);
    }
    while (!cursor.done()) {
      Tok mark = cursor.token().kind;
      result.abstract = result.abstract || mark == Tok::Abstract;
      result.spawned = result.spawned || mark == Tok::Spawned;
      result.native = result.native || mark == Tok::Native;
    }
    file_.classes.push_back(std::move(result));
  }

  void typeDeclaration(const Node& node) {
    Cursor cursor = children(node);
    Name declared = declaredName(cursor.node());
    cursor.token();
    if (cursor.take(Tok::Record)) {
      Record record{.name = declared, .span = span(node), .broken = damaged(node)};
      while (const Node* field = cursor.next()) variables(*field, record.fields);
      file_.records.push_back(std::move(record));
    } else if (cursor.rule() == Phrase::Type) {
      file_.aliases.push_back({.name = declared, .type = type(cursor.node()), .broken = damaged(node)});
    } else if (cursor.rule() == Phrase::RoutineType) {
      Alias alias{.name = declared, .routine = true, .broken = damaged(node)};
      Cursor parts = children(cursor.node());
      parts.token();
      signature(parts, alias.parameters, alias.type);
      file_.aliases.push_back(std::move(alias));
    } else {
      Enum enumeration{.name = declared, .broken = damaged(node)};
      while (const Node* value = cursor.next()) enumeration.values.push_back(declaredName(*value));
      file_.enums.push_back(std::move(enumeration));
    }
  }

  Routine routine(const Node& node) {
    const u32 errors = errors_;
    Cursor cursor = children(node);
    Routine result{.span = span(node)};
    while (cursor.kind() == Tok::Native || cursor.kind() == Tok::Latent) {
      (cursor.token().kind == Tok::Native ? result.native : result.latent) = true;
    }
    const Node& written = node.rule == Phrase::Message ? node : cursor.node();
    head(written, result);
    result.broken = damaged(node.firstToken, written.endToken);
    if (result.broken) abandon({Phrase::Signature, node.firstToken, written.endToken});
    if (node.rule != Phrase::Message && !cursor.done()) result.body = routineBody(cursor.node());
    result.damaged = mended(node) || errors_ > errors;
    return result;
  }

  static RoutineKind routineKind(Tok word) {
    switch (word) {
      case Tok::Procedure: return RoutineKind::Procedure;
      case Tok::Operator: return RoutineKind::Operator;
      case Tok::Event: return RoutineKind::Event;
      case Tok::Gateway: return RoutineKind::Gateway;
      case Tok::Message: return RoutineKind::Message;
      default: return RoutineKind::Function;
    }
  }

  void signature(Cursor& cursor, std::vector<Variable>& parameters, ast::TypeId& result) {
    if (const Node* given = cursor.take(Phrase::Parameters)) {
      for (Cursor list = children(*given); const Node* group = list.next();) variables(*group, parameters);
    }
    if (const Node* given = cursor.next()) result = type(*given);
  }

  void head(const Node& node, Routine& routine) {
    Cursor cursor = children(node);
    routine.kind = routineKind(cursor.token().kind);
    if (routine.kind == RoutineKind::Operator) {
      const Token& sign = cursor.token();
      routine.name = name(sign);
      routine.op = sign.kind == Tok::Not ? Op::Not : binaryOperator(sign.kind);
    } else {
      routine.name = declaredName(cursor.node());
    }
    signature(cursor, routine.parameters, routine.result);
    if (routine.op == Op::Subtract && routine.parameters.size() == 1) routine.op = Op::Negate;
  }

  /// Variables declared before `begin`, as in Delphi, become the block's first statements.
  StmtId routineBody(const Node& node) {
    Cursor cursor = children(node);
    std::size_t from = pendingStatements_.size();
    const Node* part = cursor.next();
    for (; part->rule != Phrase::Block; part = cursor.next()) locals(*part);
    Cursor block = children(*part);
    nestedStatements(block);
    return add(Stmt{
        .kind = StmtKind::Block, .span = span(*part), .children = commit(file_.stmtPool, pendingStatements_, from)});
  }

  State state(const Node& node) {
    const u32 errors = errors_;
    Cursor cursor = children(node);
    State result{.name = declaredName(*cursor.next()), .span = span(node)};
    cursor.token();
    result.initial = cursor.take(Tok::Initial);
    while (const Node* part = cursor.next()) {
      if (part->rule == Phrase::Handler) {
        result.routines.push_back(routine(*part));
      } else if (part->rule == Phrase::Local) {
        variables(*children(*part).next(), result.variables);
      } else {
        section(*part, result);
      }
    }
    result.damaged = mended(node) || errors_ > errors;
    return result;
  }

  void section(const Node& node, State& state) {
    Cursor cursor = children(node);
    const Token& word = cursor.token();
    if (word.invented && word.damaged) return abandon(node);
    StmtId& slot = word.kind == Tok::Init ? state.init : word.kind == Tok::Loop ? state.loop : state.exit;
    if (!slot) {
      slot = group(StmtKind::Block, cursor, span(node));
      return;
    }
    abandon(node);
    if (mended(node)) return;
    Span first = file_[slot].span;
    report(Code::DuplicateName, input_.span(word),
           fmt::format("the state {} has a second '{}:'", quoted(file_[state.name]), spelling(word.kind)))
        .note({first.file, first.begin, first.begin + (word.end - word.begin)}, "the first is here");
  }

  /// The states and handlers that stand before any class.
  Class unit_;
  Span firstMember_;
};

}  // namespace

std::unique_ptr<Builder> newScriptarinBuilder(const Input& input, File& file, Diagnostics& diagnostics) {
  return std::make_unique<ScriptarinBuilder>(input, file, diagnostics);
}

}  // namespace fabula::syntax
