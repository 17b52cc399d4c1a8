#include <fmt/core.h>

#include <algorithm>

#include "compiler/check/expressions.hpp"

namespace fabula::check {
namespace {

using ir::ExprId;
using ir::ExprKind;

constexpr std::size_t kMaxMentionedBytes = 40;

bool canBeNone(TypeKind kind) {
  return kind == TypeKind::Entity || kind == TypeKind::ReaEntity || kind == TypeKind::Thing || kind == TypeKind::Room ||
         kind == TypeKind::Routine;
}

std::string phrase(const Purpose& purpose) {
  if (purpose.argument) return fmt::format("argument {} of {}", purpose.argument, quoted(purpose.name));
  if (purpose.name.empty()) return std::string(purpose.role.empty() ? "the value" : purpose.role);
  return fmt::format("{} {}", purpose.role, quoted(purpose.name));
}

/// A call of a one-argument function around the value, as its language writes one.
void suggestCall(BodyChecker& checker, Diagnostic& diagnostic, ExprId value, std::string_view advice,
                 std::string_view function) {
  const std::string_view text = checker.context().sources().text(checker.spanOf(value));
  const bool brackets = checker.dialect().callsInBrackets;
  const ExprKind kind = checker.body()[value].kind;
  const bool compound = kind == ExprKind::Chain || kind == ExprKind::Conditional;
  const auto call = [&](std::string_view inner) {
    if (!brackets) return fmt::format("{}({})", function, inner);
    return compound ? fmt::format("[{} ({})]", function, inner) : fmt::format("[{} {}]", function, inner);
  };
  diagnostic.suggest(fmt::format("{} with {}", advice, quoted(call(text.size() > kMaxMentionedBytes ? "..." : text))));
  diagnostic.replace(checker.spanOf(value), call(text));
}

bool endsInDivision(const ir::Body& body, ExprId id) {
  return body[id].kind == ExprKind::Chain && body[body[id].links].back().operation == ir::Operation::Divide;
}

}  // namespace

bool BodyChecker::converts(TypeId from, TypeId to) const {
  if (from == to || from == kError || to == kError || (from == kInt && to == kReal)) return true;
  if (from == kNothing) return canBeNone(context_.kindOf(to));
  // A class whose base is unknown may expand any other.
  if (context_.kindOf(from) == TypeKind::Entity && context_.kindOf(to) == TypeKind::Entity &&
      context_.mayHaveAnyMember(ClassId(module().types[from].of)))
    return true;
  return (from == kEntity && context_.kindOf(to) == TypeKind::Entity) || isAssignable(module(), from, to);
}

ExprId BodyChecker::convert(ExprId value, TypeId wanted, const Purpose& purpose) {
  const TypeId given = typeOf(value);
  if (given == wanted || given == kError || wanted == kError) return value;
  if (!converts(given, wanted)) {
    suggestConversion(*this, *reportMismatch(*this, value, describe(wanted), purpose), value, wanted);
    return error(spanOf(value));
  }
  ir::Expr& expr = body_.exprs[value];
  if (given == kNothing && expr.kind == ExprKind::Zero) {
    expr.type = wanted;
  } else if (given == kInt && expr.kind == ExprKind::Constant) {
    expr.type = kReal;
    expr.bits = std::bit_cast<u64>(static_cast<double>(expr.integer()));
  } else if (given == kInt || given == kEntity) {
    return node(given == kInt ? ExprKind::Widen : ExprKind::Narrow, wanted, spanOf(value), value);
  }
  return value;
}

ExprId BodyChecker::toText(ExprId value) {
  if (typeOf(value) == kString || typeOf(value) == kError) return value;
  if (typeOf(value) == kNothing) return text("none", spanOf(value));
  return node(ExprKind::ToText, kString, spanOf(value), value);
}

TypeId commonType(BodyChecker& checker, TypeId a, TypeId b) {
  const Module& module = checker.module();
  if (a == kError || b == kError) return kError;
  if (module.types[a].kind == TypeKind::Entity && module.types[b].kind == TypeKind::Entity) {
    ClassId ancestor(module.types[a].of);
    while (ancestor && !expands(module, ClassId(module.types[b].of), ancestor))
      ancestor = module.classes[ancestor].parent;
    return checker.context().entityType(ancestor);
  }
  if (checker.converts(b, a)) return a;
  return checker.converts(a, b) ? b : TypeId();
}

std::string mention(BodyChecker& checker, ExprId id) {
  const std::string_view text = checker.context().sources().text(checker.spanOf(id));
  const auto count = [&](char bracket) { return std::count(text.begin(), text.end(), bracket); };
  if (text.empty() || text.size() > kMaxMentionedBytes || count('\n') > 0 || count('(') != count(')')) return "this";
  return text.front() == '"' && checker.body()[id].kind == ExprKind::Text ? std::string(text) : quoted(text);
}

Diagnostic* reportMismatch(BodyChecker& checker, ExprId value, std::string_view wanted, const Purpose& purpose) {
  const TypeId given = checker.typeOf(value);
  if (given == kError) return nullptr;
  return &checker.report(Code::TypeMismatch, checker.spanOf(value),
                         fmt::format("{} must be {}, but {} is {}", phrase(purpose), wanted,
                                     given == kNothing ? "it" : mention(checker, value), checker.describe(given)));
}

void suggestConversion(BodyChecker& checker, Diagnostic& diagnostic, ExprId value, TypeId wanted) {
  Context& context = checker.context();
  const ir::Expr& expr = checker.body()[value];
  const TypeId given = expr.type;
  const bool classes = checker.dialect().hasClasses;
  const bool literal = expr.kind == ExprKind::Text && !expr.named;
  const std::string_view text = literal ? context.text(expr.index) : std::string_view();
  const auto unquote = [&] {
    diagnostic.suggest("write it without quotes").replace(checker.spanOf(value), std::string(text));
  };
  const bool named =
      wanted == kThing || wanted == kRoom || wanted == kDirection || context.kindOf(wanted) == TypeKind::Enum;

  if (given == kReal && wanted == kInt) {
    if (classes && endsInDivision(checker.body(), value)) {
      diagnostic.suggest("'/' always gives a real; 'div' divides integers");
    } else {
      suggestCall(checker, diagnostic, value, classes ? "round it" : "drop its fraction", classes ? "Round" : "toInt");
    }
  } else if (literal && (named || (wanted == kBool && (text == "true" || text == "false")) ||
                         (isNumber(wanted) && !text.empty() &&
                          text.find_first_not_of("0123456789.-") == std::string_view::npos))) {
    unquote();
  } else if (given == kString && isNumber(wanted) && !literal) {
    suggestCall(checker, diagnostic, value, "read the number in it",
                spelling(checker, wanted == kInt ? "toInt" : "toReal"));
  } else if (wanted == kString && given != kNothing) {
    suggestCall(checker, diagnostic, value, "turn it into text", spelling(checker, "toString"));
  } else if (wanted == kBool && given == kThing) {
    suggestCall(checker, diagnostic, value, "ask whether the player carries it", spelling(checker, "has"));
  } else if (wanted == kBool && (isNumber(given) || given == kString || canBeNone(context.kindOf(given)))) {
    if (expr.kind == ExprKind::Constant && isNumber(given)) {
      diagnostic.suggest("write 'true' or 'false'");
      return;
    }
    diagnostic.suggest(fmt::format("compare it with something, as in '... {} {}'", checker.dialect().notEqual,
                                   isNumber(given)    ? "0"
                                   : given == kString ? "\"\""
                                                      : "none"));
  } else if (context.kindOf(given) == TypeKind::Entity && isAssignable(context.module(), wanted, given)) {
    suggestCall(checker, diagnostic, value, "if it is sure to be one, say so", typeName(context.module(), wanted));
  }
}

}  // namespace fabula::check
