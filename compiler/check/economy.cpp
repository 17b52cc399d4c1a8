#include "compiler/check/passes.hpp"

namespace fabula::check {

void declareEconomy(Context&) {}
void checkEconomy(Context&) {}
std::optional<ir::ExprId> ruleName(BodyChecker&, ast::Name) { return std::nullopt; }
std::optional<ir::ExprId> economyEntity(BodyChecker&, ast::Name) { return std::nullopt; }
ir::ExprId economyField(BodyChecker& checker, ir::ExprId, ast::Name, Span whole) { return checker.error(whole); }
std::optional<ir::ExprId> economyCall(BodyChecker&, const ast::Expr&) { return std::nullopt; }

}  // namespace fabula::check
