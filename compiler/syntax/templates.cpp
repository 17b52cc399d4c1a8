// The part of Builder that reads the expressions within a template.

#include <fmt/core.h>

#include "compiler/source/names.hpp"
#include "compiler/syntax/builder.hpp"
#include "compiler/syntax/pattern_reader.hpp"
#include "compiler/syntax/recovery/recovery.hpp"

namespace fabula::syntax {
namespace {

class PlaceholderBuilder final : public Builder {
 public:
  using Builder::Builder;

 private:
  void declare(const Node&) override {}
};

}  // namespace

ast::ExprId Builder::placeholder(Span where) {
  Diagnostics found;
  Input inner{.source = input_.source, .language = input_.language, .diagnostics = found, .takesTags = false};
  tokenize(inner, where.begin, where.end);
  // The file's own parser is in the middle of its work.
  if (!innerParser_) innerParser_ = Grammar::of(input_.language).newParser();
  PlaceholderBuilder builder(inner, file_, found);
  builder.outer_ = this;
  builder.expressionDepth_ = expressionDepth_;
  ast::ExprId result;
  const std::optional<u32> stop = innerParser_->parse(inner.tokens, Entry::Expression, [&](const Node& node) {
    builder.findDamage(node);
    result = builder.subexpression(node);
  });
  if (stop && !found.hasErrors()) repair(inner, Entry::Expression);
  if (stop && !found.hasErrors()) found.report(Code::Syntax, where, "a placeholder must start with an expression");
  if (!found.hasErrors()) return result;
  ++errors_;
  for (Diagnostic each : found.all()) {
    constexpr std::string_view kLineEnd = "the end of the line";
    if (const std::size_t at = each.message.find(kLineEnd); at != std::string::npos)
      each.message.replace(at, kLineEnd.size(), "the end of the placeholder");
    Diagnostic& reported = diagnostics_.report(each.code, each.span, {});
    reported = std::move(each);
  }
  return add(ast::Expr{.span = where});
}

ast::ExprId Builder::templateLiteral(const Token& token) {
  const Span whole = input_.span(token);
  if (input_.language == Language::Rea) {
    report(Code::Misplaced, whole, "REA has no templates").suggest("make the text in a CARL function, and call that");
    return add(ast::Expr{.span = whole});
  }
  const std::size_t from = pendingExprs_.size();
  for (const WrittenPattern::Placeholder& each : readTemplate(input_.text(token)).placeholders) {
    const ast::ExprId value = placeholder(input_.source.span(token.begin + each.begin, token.begin + each.end));
    pendingExprs_.push_back(value);
  }
  return add(
      ast::Expr{.kind = ast::ExprKind::Template, .span = whole, .items = commit(file_.exprPool, pendingExprs_, from)});
}

}  // namespace fabula::syntax
