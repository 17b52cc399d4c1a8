#include "compiler/check/expressions.hpp"
#include "compiler/syntax/pattern_reader.hpp"

namespace fabula::check {

ir::ExprId checkTemplate(BodyChecker& checker, const ast::Expr& expr) {
  const std::string_view source = checker.context().sources().text(expr.span);
  syntax::WrittenPattern written = syntax::readTemplate(source);
  ir::Template read{.line = {.pattern = std::move(written.pattern)}, .text = std::move(written.text)};
  std::vector<ir::ExprId> items;
  for (const auto& [begin, end, numeric] : written.placeholders) {
    ir::ExprId value = checker.expression(checker.file()[expr.items][items.size()]);
    if (!isNumber(checker.typeOf(value))) {
      if (numeric) reportMismatch(checker, value, "a number", {"what this placeholder counts or rounds"});
      value = checker.toText(value);
    }
    items.push_back(value);
    read.line.placeholders.emplace_back(source.substr(begin, end - begin));
  }
  std::vector<ir::Template>& templates = checker.body().templates;
  templates.push_back(std::move(read));
  return nodeWithItems(checker, ir::ExprKind::Line, kString, expr.span, items, static_cast<u32>(templates.size() - 1));
}

}  // namespace fabula::check
