#include "compiler/text/gather.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "compiler/ir/walk.hpp"
#include "compiler/source/names.hpp"
#include "compiler/syntax/grammar.hpp"
#include "compiler/syntax/pattern_reader.hpp"
#include "compiler/text/ids.hpp"

namespace fabula::lines {
namespace {

using ir::ExprId;
using ir::ExprKind;

/// A line while its pieces are put together.
struct Draft {
  Line line;
  ir::LineSource source;
  std::vector<ExprId> items;
  bool written = false;  ///< Some of it is text in writing, and not a placeholder.

  void addText(std::string_view text) {
    if (text.empty()) return;
    written = true;
    line.pattern.push_back({.text = std::string(text)});
    source.text += syntax::escapedForPattern(text);
  }
};

class Gatherer {
 public:
  Gatherer(Analysis& analysis, Diagnostics& diagnostics)
      : analysis_(analysis),
        program_(analysis.program),
        module_(program_.module),
        sources_(analysis.project.sources),
        diagnostics_(diagnostics) {}

  void run() {
    for (const ast::File& file : analysis_.trees) {
      for (const ast::Tag& tag : file.tags) tags_.emplace(std::pair(file.source, tag.after), tag.span);
    }
    descriptions();
    for (const FunctionId id : program_.bodies.ids()) {
      function_ = &module_.functions[id];
      body_ = &program_.bodies[id];
      if (body_->root && mayHoldLines()) statement(body_->root);
    }
    reportLeftTags();
    orderLines();
  }

 private:
  // ---- Tags

  void fixId(Draft& draft, std::string_view id, Span tag) {
    if (!draft.written) {
      diagnostics_.report(Code::Misplaced, tag, "this text is no line, so it can't have an id")
          .suggest("a line is text that stands here in writing, and not in a variable");
    } else if (!isLineId(id)) {
      diagnostics_.report(Code::Syntax, tag, fmt::format("{} can't be a line's id", quoted(id)))
          .suggest("an id names a recording's file: use letters and digits, with '_', '-' or '.' among them");
    } else if (!draft.line.id.empty()) {
      diagnostics_.report(Code::DuplicateName, tag, "this line has an id already").replace(tag, "");
    } else {
      draft.line.id = id;
      draft.source.idTag = tag;
    }
  }

  /// Those that stand after the line's text, and no later than `limit`.
  void claimTags(Draft& draft, u32 limit) {
    const Span text = draft.source.span;
    const auto first = tags_.lower_bound({text.file, text.end}), last = tags_.upper_bound({text.file, limit});
    for (auto each = first; each != last; ++each) {
      const std::string_view tag = sources_.text(each->second).substr(1);
      tag.starts_with("id:") ? fixId(draft, tag.substr(3), each->second) : void(draft.line.tags.emplace_back(tag));
    }
    tags_.erase(first, last);
  }

  void reportLeftTags() {
    if (program_.damaged || diagnostics_.hasErrors()) return;
    for (auto each = tags_.begin(); each != tags_.end(); each = tags_.upper_bound(each->first)) {
      diagnostics_.report(Code::Misplaced, each->second, "a tag must follow a line")
          .suggest("put it after a spoken line or an option's text; a comment starts with '//'");
    }
  }

  LineId add(Draft draft) {
    if (!draft.written) draft.source.text.clear();
    program_.lines.add(std::move(draft.source));
    return module_.wording.lines.add(std::move(draft.line));
  }

  void orderLines() {
    std::unordered_map<u32, std::size_t> rank;
    for (const SourceId source : program_.sources) rank.emplace(source.index, rank.size());
    std::vector<std::tuple<std::size_t, u32, LineId>> places;
    for (const LineId id : program_.lines.ids()) {
      const ir::LineSource& line = program_.lines[id];
      if (!line.text.empty()) places.emplace_back(rank[line.span.file.index], line.span.begin, id);
    }
    std::ranges::sort(places);
    for (const auto& place : places) program_.story.push_back(std::get<LineId>(place));
  }

  // ---- Declared descriptions

  void descriptions() {
    std::map<Span, std::pair<std::string_view, Span>> byName;
    for (const ast::File& file : analysis_.trees) {
      const auto note = [&](const auto& declared) {
        if (declared.description) byName[declared.name.span] = {file[declared.description], declared.description.span};
      };
      std::ranges::for_each(file.items, note);
      std::ranges::for_each(file.rooms, note);
      for (const ast::Room& room : file.rooms) std::ranges::for_each(room.things, note);
    }
    // An item and an object of one name are one thing, and either may give it its description.
    const auto describe = [&](const auto& row, Span otherName) {
      const Span name = program_.nameSpan(sources_, row.location, "");
      for (const Span each : {name, otherName}) {
        const auto found = byName.lower_bound({each.file, each.begin, each.begin});
        if (row.description.empty() || found == byName.end() || found->first.file != each.file ||
            found->first.begin != each.begin || found->second.first != row.description) {
          continue;
        }
        Draft draft{{.use = Line::Use::Description}, {.span = found->second.second, .script = row.name}};
        draft.addText(row.description);
        claimTags(draft, draft.source.span.end);
        return add(std::move(draft));
      }
      return LineId();
    };
    for (const Room& room : module_.rooms) module_.wording.rooms.push_back(describe(room, {}));
    for (const ThingId id : module_.things.ids())
      module_.wording.things.push_back(describe(module_.things[id], program_.placements[id].name));
  }

  // ---- Code

  /// On one line, without comments, and spaced by its tokens alone, so that no layout of a script changes a line.
  std::string spelling(ir::Extent extent) const {
    using enum syntax::Tok;
    const std::string_view text = sources_.text(body_->span(extent));
    const syntax::Grammar& grammar = syntax::Grammar::of(function_->language);
    std::string result;
    bool hugs = true, afterOperand = false;
    for (u32 at = 0; at < text.size();) {
      const syntax::Token token = grammar.scan(text, at);
      const std::string_view word = text.substr(at, token.end - at);
      at = token.end;
      if (isAnyOf(token.kind, {Space, Comment, Tag})) continue;
      const bool suffix =
          afterOperand && function_->language != Language::Carl && isAnyOf(token.kind, {LeftParen, LeftBracket});
      const bool tight = suffix || isAnyOf(token.kind, {Comma, Dot, RightParen, RightBracket}) ||
                         (hugs && !(token.kind == Minus && result.ends_with('-')));
      result.append(tight ? "" : " ").append(word);
      hugs = isAnyOf(token.kind, {LeftParen, LeftBracket, Dot, Bang}) || (token.kind == Minus && !afterOperand);
      afterOperand = isAnyOf(token.kind, {RightParen, RightBracket}) || !syntax::isFixed(token.kind) ||
                     (syntax::isKeyword(token.kind) && !isAnyOf(token.kind, {And, Or, Not, In, Div, Mod}));
    }
    return result;
  }

  void addItem(Draft& draft, ExprId item) const {
    const TypeId type = (*body_)[item].type;
    draft.items.push_back(item);
    draft.source.numbers.push_back(type != kString);
  }

  void addPlaceholder(Draft& draft, ExprId id, ir::Extent written) const {
    const ir::Expr& expr = (*body_)[id];
    // A translation may count by a number that the source only prints.
    const bool number =
        expr.kind == ExprKind::ToText && ((*body_)[expr.left].type == kInt || (*body_)[expr.left].type == kReal);
    draft.line.pattern.push_back(
        {.kind = PatternPart::Kind::Value, .placeholder = static_cast<u32>(draft.items.size())});
    draft.line.placeholders.push_back(spelling(written));
    draft.source.text += '{' + draft.line.placeholders.back() + '}';
    addItem(draft, number ? expr.left : id);
  }

  void addTemplate(Draft& draft, const ir::Expr& expr) const {
    const ir::Template& written = body_->templates[expr.index];
    for (PatternPart part : written.line.pattern) {
      part.placeholder += static_cast<u32>(draft.items.size());
      draft.line.pattern.push_back(std::move(part));
    }
    std::ranges::copy(written.line.placeholders, std::back_inserter(draft.line.placeholders));
    for (const ExprId item : (*body_)[expr.items]) addItem(draft, item);
    draft.source.text += written.text;
    draft.written |= !written.text.empty();
  }

  void addChain(Draft& draft, const ir::Expr& chain) {
    const std::span<const ir::Link> links = (*body_)[chain.links];
    u32 first = chain.links.count;
    while (first > 0 && links[first - 1].operation == ir::Operation::Join) --first;
    if (first == 0) {
      addPieces(draft, chain.left);
    } else {
      // What comes before the first join, as in `a + b + " coins"`, is one placeholder.
      ir::Expr start = chain;
      start.links.count = first;
      if (first > 1 && links[first - 1].operation == ir::Operation::ToText &&
          (links[first - 2].type == kInt || links[first - 2].type == kReal)) {
        --start.links.count;
      }
      start.type = links[start.links.count - 1].type;
      start.extent.end = links[first].at;
      addPlaceholder(draft, body_->exprs.add(start), start.extent);
    }
    for (const ir::Link& link : links.subspan(first)) addPieces(draft, link.operand);
  }

  void addPieces(Draft& draft, ExprId id) {
    const ir::Expr expr = (*body_)[id];
    if (expr.kind == ExprKind::Text && !expr.named) return draft.addText(module_.texts[expr.index]);
    if (expr.kind == ExprKind::Line) return addTemplate(draft, expr);
    const bool joins = expr.kind == ExprKind::Chain && expr.type == kString && expr.links.count > 0 &&
                       (*body_)[expr.links].back().operation == ir::Operation::Join;
    joins ? addChain(draft, expr) : addPlaceholder(draft, id, expr.extent);
  }

  void replace(ExprId id, const Draft& draft) {
    ir::Expr& expr = body_->exprs[id];
    const bool shown = draft.line.use != Line::Use::Other;
    if (draft.items.empty() && shown && ir::evaluate(module_, *body_, id)) return;
    if (draft.items.empty() && shown) {
      module_.texts.emplace_back();
      for (const PatternPart& part : draft.line.pattern) module_.texts.back() += part.text;
      expr = {.kind = ExprKind::Text, .type = kString, .extent = expr.extent};
      expr.index = static_cast<u32>(module_.texts.size() - 1);
      return;
    }
    if (draft.items.empty() && expr.kind == ExprKind::Text) return;
    // A lone description is its own placeholder.
    std::vector<ExprId> items = draft.items;
    if (items.size() == 1 && items[0] == id) items[0] = body_->exprs.add(ir::Expr(expr));
    body_->exprs[id] = {.kind = ExprKind::Line,
                        .type = kString,
                        .extent = (*body_)[id].extent,
                        .items = {static_cast<u32>(body_->exprPool.size()), static_cast<u32>(items.size())}};
    body_->exprPool.insert(body_->exprPool.end(), items.begin(), items.end());
  }

  /// Text that is given to what shows it, or a template anywhere else.
  void text(ExprId id, Line::Use use, u32 tagLimit, std::string speaker = {}) {
    const ir::Expr expr = (*body_)[id];
    Draft draft{{.use = use},
                {.span = body_->span(expr.extent),
                 .script = qualifiedName(module_, *function_),
                 .speaker = std::move(speaker)}};
    addPieces(draft, id);
    const bool tooLong = draft.items.size() > syntax::kMostPlaceholders;
    draft.written &= !tooLong;
    claimTags(draft, tagLimit);
    const bool labelled = use == Line::Use::Spoken || use == Line::Use::Option;
    if (!draft.written && expr.kind != ExprKind::Line && !(labelled && ir::isDescription(expr))) {
      if (!draft.line.tags.empty()) body_->lines[id] = add({{.use = use, .tags = std::move(draft.line.tags)}});
      return expression(id);
    }
    replace(id, draft);
    const ir::Expr made = (*body_)[id];
    body_->lines[id] = add(std::move(draft));
    operands(made);
  }

  std::optional<Line::Use> useOf(const ir::Expr& expr) const {
    if (expr.kind != ExprKind::Builtin || !infoOf(expr.builtin()).is(kShows)) return std::nullopt;
    switch (expr.builtin()) {
      case Builtin::Print: return std::nullopt;
      case Builtin::Log:
        return function_->language == Language::Adventure ? std::optional(Line::Use::Logged) : std::nullopt;
      case Builtin::SayLine:
      case Builtin::SayLineFor: return Line::Use::Spoken;
      case Builtin::SetText: return Line::Use::Other;
      default: return Line::Use::Description;
    }
  }

  bool mayHoldLines() const {
    return function_->kind == Function::Kind::Script || !body_->templates.empty() ||
           std::ranges::any_of(body_->exprs, [&](const ir::Expr& expr) { return useOf(expr).has_value(); });
  }

  /// The pools grow meanwhile.
  void operands(const ir::Expr& expr, ExprId except = {}) {
    std::vector<ExprId> all;
    forEachOperand(*body_, expr, [&](ExprId operand) { all.push_back(operand); });
    for (const ExprId operand : all) {
      if (operand != except) expression(operand);
    }
  }

  void expression(ExprId id) {
    const ir::Expr expr = (*body_)[id];
    if (expr.kind == ExprKind::Line) return text(id, Line::Use::Other, expr.extent.end);
    const std::optional<Line::Use> use = useOf(expr);
    if (!use) return operands(expr);
    const ExprId shown = (*body_)[expr.items][infoOf(expr.builtin()).shownArgument()];
    text(shown, *use, expr.extent.end,
         use == Line::Use::Spoken ? spelling((*body_)[(*body_)[expr.items][0]].extent) : "");
    operands(expr, shown);
  }

  void statement(ir::StmtId id) {
    const ir::Stmt& stmt = (*body_)[id];
    if (stmt.kind == ir::StmtKind::Choose) {
      for (const ir::Arm& arm : (*body_)[stmt.arms]) {
        text(arm.text, Line::Use::Option, arm.head.end);
        for (const ExprId part : {arm.list, arm.condition}) {
          if (part) expression(part);
        }
      }
    } else {
      std::vector<ExprId> all;
      forEachExpression(*body_, stmt, [&](ExprId each) { all.push_back(each); });
      for (const ExprId each : all) expression(each);
    }
    forEachChild(*body_, stmt, [&](ir::StmtId child) { statement(child); });
  }

  Analysis& analysis_;
  ir::Program& program_;
  Module& module_;
  const SourceSet& sources_;
  Diagnostics& diagnostics_;
  /// Those that no line has claimed yet, by the end of the token that they follow.
  std::multimap<std::pair<SourceId, u32>, Span> tags_;
  const Function* function_ = nullptr;
  ir::Body* body_ = nullptr;
};

}  // namespace

void gather(Analysis& analysis, Diagnostics& diagnostics) { Gatherer(analysis, diagnostics).run(); }

}  // namespace fabula::lines
