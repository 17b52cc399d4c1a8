#include <fmt/core.h>

#include "compiler/source/names.hpp"
#include "compiler/syntax/builder.hpp"

namespace fabula::syntax {
namespace {

using namespace ast;

class ReaBuilder final : public Builder {
 public:
  using Builder::Builder;

 private:
  void declare(const Node& node) override {
    if (node.rule == Phrase::Record) {
      record(node);
    } else if (node.rule == Phrase::Action) {
      action(node);
    } else if (node.rule == Phrase::World) {
      for (Cursor cursor = children(node); const Node* next = cursor.next();) file_.world.push_back(entity(*next));
    } else if (!damaged(node)) {
      rule(node);
    }
  }

  void record(const Node& node) {
    Cursor cursor = children(node);
    Record result{.name = declaredName(cursor.node()), .span = span(node), .broken = mended(node)};
    while (const Node* field = cursor.next()) {
      Cursor parts = children(*field);
      Variable variable{.name = name(parts.node()), .broken = damaged(*field)};
      const Node& written = *parts.next();
      variable.type = variable.broken ? errorType(span(written)) : type(written);
      if (variable.broken) abandon(*field);
      result.fields.push_back(variable);
    }
    file_.records.push_back(std::move(result));
  }

  void action(const Node& node) {
    Cursor cursor = children(node);
    Action result{.name = declaredName(cursor.node()), .span = span(node), .broken = mended(node)};
    while (const Node* next = cursor.next()) {
      if (!damaged(*next)) clause(*next, result);
    }
    file_.actions.push_back(std::move(result));
  }

  void clause(const Node& node, Action& action) {
    Cursor cursor = children(node);
    cursor.token();
    switch (node.rule) {
      case Phrase::Targets:
        while (const Node* target = cursor.next()) action.targets.push_back(name(*target));
        return;
      case Phrase::Restriction: return action.restrictions.push_back(expression(cursor.node()));
      case Phrase::Radius:
        if (action.radius) {
          report(Code::Syntax, span(node), fmt::format("{} has a RADIUS already", quoted(file_[action.name])))
              .note(file_[action.radius].span, "it is given here");
        }
        action.radius = expression(cursor.node());
        return;
      case Phrase::Insert: return action.inserts.push_back({span(node), name(cursor.node()), name(*cursor.next())});
      case Phrase::Threshold:
        return action.thresholds.push_back({span(node), name(cursor.node()), expression(*cursor.next())});
      default: (node.rule == Phrase::Output ? action.outputs : action.transfers).push_back(transfer(node));
    }
  }

  Transfer transfer(const Node& node) {
    Cursor cursor = children(node);
    cursor.token();
    Transfer result{.span = span(node), .constant = cursor.take(Tok::UpperConstant)};
    Cursor change = children(cursor.node());
    result.field = name(change.node());
    result.op = binaryOperator(change.token().kind);
    result.value = expression(change.node());
    if (const Node* factor = change.next()) result.factor = expression(*factor);
    return result;
  }

  Instance instance(const Node& node) {
    Cursor cursor = children(node);
    Instance result{.type = name(cursor.node()), .span = span(node)};
    while (const Node* field = cursor.next()) {
      Cursor parts = children(*field);
      result.fields.push_back({name(parts.node()), expression(*parts.next())});
    }
    return result;
  }

  Instance entity(const Node& node) {
    Cursor cursor = children(node);
    const Node* given = cursor.take(Phrase::Name);
    Instance result{.span = span(node), .broken = true};
    if (damaged(node)) {
      abandon(node);
    } else {
      result = instance(*cursor.next());
    }
    if (given != nullptr) result.name = declaredName(*given);
    return result;
  }

  void rule(const Node& node) {
    Cursor cursor = children(node);
    cursor.token();
    Rule result{.span = span(node)};
    if (node.rule == Phrase::SpawnRule) {
      result.kind = RuleKind::Spawn;
      result.instance = instance(cursor.node());
    } else if (node.rule == Phrase::FireRule) {
      result.kind = RuleKind::Fire;
      result.event = string(cursor.token());
      if (const Node* given = cursor.take(Phrase::Arguments)) {
        for (Cursor list = children(*given); const Node* argument = list.next();)
          result.arguments.push_back(expression(*argument));
      }
    } else if (node.rule == Phrase::RemoveRule) {
      result.kind = RuleKind::Remove;
    }
    result.type = name(*cursor.next());
    if (node.rule == Phrase::SetRule) {
      result.field = name(*cursor.next());
      result.value = expression(*cursor.next());
    } else if (const Node* condition = cursor.next()) {
      result.condition = expression(*condition);
    }
    file_.rules.push_back(std::move(result));
  }
};

}  // namespace

std::unique_ptr<Builder> newReaBuilder(const Input& input, File& file, Diagnostics& diagnostics) {
  return std::make_unique<ReaBuilder>(input, file, diagnostics);
}

}  // namespace fabula::syntax
