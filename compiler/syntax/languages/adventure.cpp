#include <fmt/core.h>

#include <utility>

#include "compiler/source/names.hpp"
#include "compiler/syntax/builder.hpp"

namespace fabula::syntax {
namespace {

using namespace ast;

constexpr std::pair<std::string_view, StmtKind> kControllers[] = {
    {"Seq", StmtKind::Block},         {"Sequence", StmtKind::Block},  {"All", StmtKind::All},
    {"Any", StmtKind::Any},           {"Race", StmtKind::Race},       {"Loop", StmtKind::Loop},
    {"Cutscene", StmtKind::Cutscene}, {"Once", StmtKind::Once},       {"Cycle", StmtKind::Cycle},
    {"Stopping", StmtKind::Stopping}, {"Shuffle", StmtKind::Shuffle}, {"Choose", StmtKind::Choose}};

class AdventureBuilder final : public Builder {
 public:
  using Builder::Builder;

  void finish() override {
    if (pendingStatements_.empty()) return;
    Span all = file_[pendingStatements_.front()].span.to(file_[pendingStatements_.back()].span);
    file_.startup =
        add(Stmt{.kind = StmtKind::Block, .span = all, .children = commit(file_.stmtPool, pendingStatements_, 0)});
  }

  /// These two are never a part of a statement.
  bool canHandOver(const Node& node) const override { return node.rule == Phrase::Script || node.rule == Phrase::Room; }

 private:
  void declare(const Node& node) override {
    Cursor cursor = children(node);
    switch (node.rule) {
      case Phrase::Verbs:
        if (guessed(node)) return;
        while (const Node* verb = cursor.next()) file_.verbs.push_back(declaredName(*verb));
        return;
      case Phrase::Item:
        if (guessed(node)) return;
        file_.items.push_back({declaredName(*cursor.next()), cursor.done() ? Name() : string(cursor.token())});
        return;
      case Phrase::StartRoom:
        if (damaged(node)) return abandon(node);
        return file_.startRooms.push_back(name(*cursor.next()));
      case Phrase::ExitVerb:
        if (damaged(node)) return abandon(node);
        return file_.exitVerbs.push_back(name(*cursor.next()));
      case Phrase::Variable:
      case Phrase::Constant:
        if (!guessed(node)) file_.globals.push_back(variable(node));
        return;
      case Phrase::Goal: return goal(node);
      case Phrase::Room: return room(node);
      case Phrase::Script: return script(node);
      default: return nestedStatement(node);
    }
  }

  /// Whether recovery had to guess what kind of declaration this is. Then it is left out.
  bool guessed(const Node& node) {
    if (!firstToken(node).invented || !firstToken(node).damaged) return false;
    abandon(node);
    return true;
  }

  Variable variable(const Node& node) {
    Cursor cursor = children(node);
    Variable result{
        .name = declaredName(*cursor.next()), .constant = node.rule == Phrase::Constant, .broken = damaged(node)};
    const Node& value = *cursor.next();
    result.value = result.broken ? add(Expr{.span = span(value)}) : expression(value);
    if (result.broken) abandon(node);
    return result;
  }

  void goal(const Node& node) {
    Cursor cursor = children(node);
    std::vector<Goal>& goals = cursor.token().kind == Tok::Ending ? file_.endings : file_.nevers;
    Goal result{.name = name(cursor.node()), .span = span(node), .final = cursor.take(Tok::Final)};
    const Node& condition = *cursor.next();
    result.condition = damaged(node) ? add(Expr{.span = span(condition)}) : expression(condition);
    goals.push_back(result);
  }

  Point position(const Node& node) {
    Cursor cursor = children(node);
    double x = number(*cursor.next());
    return {x, number(*cursor.next())};
  }

  void room(const Node& node) {
    Cursor cursor = children(node);
    Room result{.name = declaredName(*cursor.next()), .span = span(node)};
    if (cursor.kind() == Tok::String) result.description = string(cursor.token());
    while (const Node* part = cursor.next()) {
      if (part->rule == Phrase::Thing) {
        if (!guessed(*part)) result.things.push_back(thing(*part));
      } else if (children(*part).next()->rule == Phrase::Name) {
        result.things.push_back(piece(*part));
      } else if (!damaged(*part)) {
        (firstToken(*part).kind == Tok::Hole ? result.holes : result.walkable).push_back(polygon(*part));
      }
    }
    // With its floor in doubt, a room has none, so that no hole or point can be found to lie outside it.
    if (damaged(node)) {
      result.walkable.clear();
      result.holes.clear();
      for (Thing& each : result.things) each.broken |= each.kind == ThingKind::Floor;
    }
    file_.rooms.push_back(std::move(result));
  }

  Polygon polygon(const Node& node) {
    Polygon result{span(node)};
    for (Cursor corners = children(node); const Node* corner = corners.next();) {
      if (corner->rule == Phrase::Position) result.corners.push_back(position(*corner));
    }
    return result;
  }

  Thing piece(const Node& node) {
    Thing result{.kind = ThingKind::Floor,
                 .name = declaredName(*children(node).next()),
                 .span = span(node),
                 .hidden = input_.tokens[node.endToken - 1].kind == Tok::Hidden,
                 .broken = damaged(node)};
    if (!result.broken) result.floor = polygon(node);
    return result;
  }

  Thing thing(const Node& node) {
    Cursor cursor = children(node);
    Tok word = cursor.token().kind;
    Thing result{.kind = word == Tok::Player      ? ThingKind::Player
                         : word == Tok::Character ? ThingKind::Character
                         : word == Tok::Exit      ? ThingKind::Exit
                                                  : ThingKind::Object,
                 .name = declaredName(cursor.node()),
                 .span = span(node),
                 .broken = damaged(node)};
    if (result.broken) return result;
    TokenSet given;
    while (const Node* next = cursor.next()) {
      Tok kind = firstToken(*next).kind;
      if (given.has(kind)) {
        std::string what = kind == Tok::String ? "a description" : quoted(spelling(kind));
        report(Code::Syntax, span(*next), fmt::format("{} is given {} twice", quoted(file_[result.name]), what))
            .suggest("remove one of them")
            .replace(span(*next), "");
      }
      given.add(kind);
      property(*next, result);
    }
    return result;
  }

  void property(const Node& node, Thing& thing) {
    Cursor cursor = children(node);
    const Token& word = cursor.token();
    if (word.kind == Tok::String) {
      thing.description = string(word);
    } else if (word.kind == Tok::Hidden) {
      thing.hidden = true;
    } else if (word.kind == Tok::Carries) {
      while (const Node* item = cursor.next()) thing.carries.push_back(name(*item));
    } else if (word.kind == Tok::To) {
      thing.destination = name(cursor.node());
      if (const Node* arrival = cursor.next()) {
        thing.arrival = position(*arrival);
        thing.arrivalSpan = span(*arrival);
      }
    } else if (const Node& value = cursor.node(); word.kind == Tok::Speed) {
      thing.speed = number(value);
      thing.speedSpan = span(value);
    } else {
      (word.kind == Tok::At ? thing.at : thing.walkspot) = position(value);
      (word.kind == Tok::At ? thing.atSpan : thing.walkspotSpan) = span(value);
    }
  }

  void script(const Node& node) {
    const u32 errors = errors_;
    Cursor cursor = children(node);
    Script result{.name = name(*cursor.next()), .span = span(node)};
    if (const Node* list = cursor.take(Phrase::Parameters)) {
      result.broken = damaged(*list);
      for (Cursor each = children(*list); const Node* parameter = each.next();) {
        Cursor parts = children(*parameter);
        if (!result.broken) result.parameters.push_back({.name = name(*parts.next()), .type = type(*parts.next())});
      }
      // What the list may have declared is in doubt throughout the body.
      for (u32 at = list->firstToken; result.broken && at < list->endToken; ++at) {
        if (isWord(input_.tokens[at].kind)) file_.unparsed.push_back({name(input_.tokens[at]).text, span(node)});
      }
    }
    std::vector<const Node*> triggers;
    const Node* part = cursor.next();
    for (; part->rule == Phrase::Trigger; part = cursor.next()) triggers.push_back(part);
    if (damaged(node.firstToken, part->firstToken)) {
      abandon({Phrase::Script, node.firstToken, part->firstToken});
      result.triggers.push_back({.span = span(node.firstToken, part->firstToken)});
    } else {
      for (const Node* written : triggers) result.triggers.push_back(trigger(*written));
    }
    result.body = body(part);
    result.damaged = mended(node) || errors_ > errors;
    file_.scripts.push_back(std::move(result));
  }

  Trigger trigger(const Node& node) {
    Cursor cursor = children(node);
    Trigger result;
    if (const Node* words = cursor.take(Phrase::Sentence)) {
      result = sentence(*words);
    } else if (cursor.take(Tok::Event)) {
      result = {.kind = TriggerKind::Event, .name = string(cursor.token())};
      while (cursor.kind() == Tok::String) result.earlier.push_back(std::exchange(result.name, string(cursor.token())));
    } else if (cursor.take(Tok::Star)) {
      result.kind = TriggerKind::AnySentence;
    } else if (cursor.take(Tok::Timer)) {
      result = {.kind = TriggerKind::Timer, .milliseconds = number(cursor.node()), .repeat = cursor.take(Tok::Repeat)};
    } else if (cursor.take(Tok::Start)) {
      result.kind = TriggerKind::Start;
    } else {
      result.kind = cursor.token().kind == Tok::Enter ? TriggerKind::Enter : TriggerKind::Leave;
      result.name = name(cursor.node());
    }
    result.span = span(node.firstToken, cursor.position());
    if (const Node* guard = cursor.next()) result.guard = expression(*children(*guard).next());
    return result;
  }

  Name thingName(const Node& node) {
    Cursor cursor = children(node);
    const Name first = name(*cursor.next());
    const Node* second = cursor.next();
    if (second == nullptr) return first;
    const Name last = name(*second);
    return {intern(fmt::format("{}.{}", file_[first], file_[last])), span(node)};
  }

  Trigger sentence(const Node& node) {
    Cursor cursor = children(node);
    Trigger result{.kind = TriggerKind::Sentence, .name = name(cursor.node())};
    if (Tok verb = firstToken(node).kind;
        (verb == Tok::Event || verb == Tok::Timer) && node.endToken == node.firstToken + 2) {
      report(Code::Syntax, span(node.firstToken + 1, node.endToken),
             verb == Tok::Event ? "an event's name stands in quotes" : "a timer takes a number of milliseconds")
          .suggest(verb == Tok::Event ? "write: event \"Name\"" : "write, for example: timer 500 repeat");
      return {};
    }
    for (u32 at = node.firstToken; at < std::min(node.firstToken + 2, node.endToken); ++at) {
      const Token& word = input_.tokens[at];
      if (word.kind != input_.tokens[at - 1].kind || !isAnyOf(word.kind, {Tok::On, Tok::Enter, Tok::Leave})) continue;
      report(Code::Syntax, input_.span(word), fmt::format("'{}' is written twice", spelling(word.kind)))
          .suggest("remove one")
          .replace(input_.span(word), "");
      return {};
    }
    while (!cursor.done()) {
      if (cursor.take(Tok::Alone)) {
        result.alone = true;
      } else if (const Node* noun = cursor.take(Phrase::ThingName)) {
        result.objects.push_back(thingName(*noun));
      } else {
        result.objects.push_back({.span = input_.span(cursor.token())});
      }
    }
    return result;
  }

  void statement(const Node& node) override { pendingStatements_.push_back(convert(node)); }

  StmtId convert(const Node& node) {
    Cursor cursor = children(node);
    if (node.rule == Phrase::Block) return group(StmtKind::Block, cursor, span(node));
    if (node.rule == Phrase::IfStatement) return ifStatement(node);
    if (node.rule == Phrase::Controller) return controller(node);
    if (node.rule == Phrase::WhileStatement) return whileLoop(node);
    if (node.rule == Phrase::ForStatement) return forLoop(node);
    if (node.rule == Phrase::Variable)
      return guessed(node) ? errorStatement(node) : declaration(variable(node), span(node));
    if (damaged(node)) return errorStatement(node);
    if (node.rule == Phrase::Jump) {
      return add(Stmt{.kind = cursor.kind() == Tok::Break ? StmtKind::Break : StmtKind::Return, .span = span(node)});
    }
    if (node.rule == Phrase::Assignment) return assignment(node);
    if (node.rule == Phrase::Speech) return speech(node);
    // CARL reserves this word, so it can't name a function.
    if (input_.text(firstToken(node)) == "elseif") {
      report(Code::Syntax, span(cursor.node()), "the adventure language has no 'elseif'").didYouMean("else if");
      return errorStatement(node);
    }
    return add(Stmt{.kind = StmtKind::Evaluate, .span = span(node), .value = expression(node)});
  }

  StmtId assignment(const Node& node) {
    Cursor cursor = children(node);
    Stmt result{.kind = StmtKind::Assign, .span = span(node), .target = expression(cursor.node())};
    if (const Tok sign = cursor.token().kind; sign != Tok::Equal)
      result.op = sign == Tok::PlusBecomes ? Op::Add : Op::Subtract;
    result.value = expression(cursor.node());
    return add(result);
  }

  ExprId speaker(const Node& node) {
    Cursor cursor = children(node);
    const ExprId first = nameExpression(*cursor.next());
    const Node* second = cursor.next();
    if (second == nullptr) return first;
    return add(Expr{.kind = ExprKind::Member, .span = span(node), .left = first, .right = nameExpression(*second)});
  }

  StmtId speech(const Node& node) {
    Cursor cursor = children(node);
    const Node& who = *cursor.next();
    const Span colon = span(who.endToken, who.endToken + 1);
    const ExprId callee = add(Expr{.kind = ExprKind::Name, .span = colon, .text = intern("sayLine")});
    const std::size_t from = pendingExprs_.size();
    for (const ExprId argument : {speaker(who), expression(*cursor.next())}) pendingExprs_.push_back(argument);
    const ExprId line = add(Expr{.kind = ExprKind::Call,
                                 .span = span(node),
                                 .left = callee,
                                 .items = commit(file_.exprPool, pendingExprs_, from)});
    return add(Stmt{.kind = StmtKind::Evaluate, .span = span(node), .value = line});
  }

  StmtId whileLoop(const Node& node) {
    Cursor cursor = children(node);
    const Node& head = *cursor.next();
    const Node* repeated = cursor.next();
    Cursor conditions = children(head);
    const Node* condition = conditions.next();
    if (condition == nullptr || conditions.next() != nullptr || repeated == nullptr) {
      if (!mended(node)) {
        report(Code::Syntax, span(node.firstToken, head.endToken), "a 'while' takes one condition and a statement")
            .suggest("write: while (CONDITION) { ... }");
      }
      return errorStatement(node);
    }
    return add(
        Stmt{.kind = StmtKind::While, .span = span(node), .value = expression(*condition), .body = body(repeated)});
  }

  /// The name and the array of `for (NAME in ARRAY)`.
  std::pair<ExprId, ExprId> each(const Node& node) {
    Cursor cursor = children(node);
    declaredName(*children(node).next());
    const ExprId element = nameExpression(*cursor.next());
    if (!damaged(node)) return {element, expression(*cursor.next())};
    abandon(node);
    return {element, add(Expr{.span = span(node)})};
  }

  StmtId forLoop(const Node& node) {
    Cursor cursor = children(node);
    const auto [element, array] = each(*cursor.next());
    return add(Stmt{
        .kind = StmtKind::ForEach, .span = span(node), .target = element, .value = array, .body = body(cursor.next())});
  }

  /// Error for an unknown one, which is reported.
  StmtKind controllerKind(const Node& word) {
    if (damaged(word)) return StmtKind::Error;
    std::string_view written = input_.text(firstToken(word));
    for (auto [spelling, kind] : kControllers) {
      if (equalIgnoringCase(spelling, written)) return kind;
    }
    NearestName nearest(written);
    for (const auto& controller : kControllers) nearest.consider(controller.first);
    nearest.consider("else");
    nearest.consider("do");
    report(Code::Syntax, span(word),
           fmt::format("{} isn't a controller, so it can't stand before a block", quoted(written)))
        .suggest("the controllers are Seq, All, Any, Race, Loop, Choose, Cutscene, Once, Cycle, Stopping and Shuffle")
        .didYouMean(nearest.best());
    return StmtKind::Error;
  }

  StmtId controller(const Node& node) {
    Cursor cursor = children(node);
    const Node& word = cursor.node();
    const Node& block = cursor.node();
    Cursor items = children(block);
    const StmtKind kind = controllerKind(word);
    const std::string written = quoted(input_.text(firstToken(word)));
    const bool empty = block.descendants == 0;
    if (block.rule == Phrase::Choices) {
      if (kind != StmtKind::Choose && kind != StmtKind::Error && !mended(block)) {
        report(Code::Syntax, span(word), fmt::format("only 'Choose' can hold options, not {}", written))
            .didYouMean("Choose");
      }
      return choose(items, span(node));
    }
    if (kind == StmtKind::Choose && empty) return choose(items, span(node));
    if (kind == StmtKind::Choose) {
      if (!mended(block)) {
        report(Code::Syntax, span(*children(block).next()), fmt::format("{} holds only options", written))
            .suggest("write each as: option \"Text\" do STATEMENT");
      }
      return errorStatement(node);
    }
    if (empty && (kind == StmtKind::Any || kind == StmtKind::Race)) {
      if (!mended(block)) {
        report(Code::Syntax, span(node), fmt::format("an empty {} could never complete", written))
            .suggest("give it at least one statement, or remove it");
      }
      return errorStatement(node);
    }
    // Of all the controllers, a Loop allows the most within it.
    return group(kind == StmtKind::Error ? StmtKind::Loop : kind, items, span(node));
  }

  StmtId choose(Cursor& options, Span whole) {
    std::size_t from = pendingArms_.size();
    StmtId otherwise;
    while (const Node* option = options.next()) {
      Cursor cursor = children(*option);
      if (option->rule == Phrase::Otherwise) {
        otherwise = body(cursor.next());
        break;
      }
      Arm arm{.text = expression(*cursor.next())};
      if (const Node* head = cursor.take(Phrase::Each)) {
        const auto [element, array] = each(*head);
        arm.element = file_.nameOf(element);
        arm.list = array;
      }
      arm.once = cursor.take(Tok::Once);
      if (const Node* guard = cursor.take(Phrase::Guard)) arm.condition = expression(*children(*guard).next());
      arm.once = cursor.take(Tok::Once) || arm.once;
      arm.span = span(option->firstToken, cursor.position());
      if (damaged(option->firstToken, cursor.position())) arm.text = add(Expr{.span = arm.span});
      arm.body = body(cursor.next());
      pendingArms_.push_back(arm);
    }
    return add(Stmt{.kind = StmtKind::Choose,
                    .span = whole,
                    .otherwise = otherwise,
                    .arms = commit(file_.armPool, pendingArms_, from)});
  }
};

}  // namespace

std::unique_ptr<Builder> newAdventureBuilder(const Input& input, File& file, Diagnostics& diagnostics) {
  return std::make_unique<AdventureBuilder>(input, file, diagnostics);
}

}  // namespace fabula::syntax
