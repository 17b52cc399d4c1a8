#include <fmt/core.h>

#include <charconv>
#include <limits>

#include "compiler/source/names.hpp"
#include "compiler/syntax/builder.hpp"

namespace fabula::syntax {
namespace {

using namespace ast;

constexpr int kComparison = 3;

bool isHexadecimal(std::string_view number) { return number.starts_with("0x") || number.starts_with("0X"); }

/// Higher binds tighter; 0 for what is no binary operator.
int precedence(Op op) {
  switch (op) {
    case Op::Or: return 1;
    case Op::And: return 2;
    case Op::Add:
    case Op::Subtract: return kComparison + 1;
    case Op::Multiply:
    case Op::Divide:
    case Op::IntDivide:
    case Op::Modulo: return kComparison + 2;
    default: return op >= Op::Equal && op <= Op::In ? kComparison : 0;
  }
}

}  // namespace

Op Builder::binaryOperator(Tok kind) {
  switch (kind) {
    case Tok::Or:
    case Tok::OrOr:
    case Tok::UpperOr: return Op::Or;
    case Tok::And:
    case Tok::AndAnd:
    case Tok::UpperAnd: return Op::And;
    case Tok::Equal:
    case Tok::EqualEqual:
    case Tok::TitleEq: return Op::Equal;
    case Tok::LessGreater:
    case Tok::BangEqual:
    case Tok::TitleNot: return Op::NotEqual;
    case Tok::Less: return Op::Less;
    case Tok::LessEqual: return Op::LessEqual;
    case Tok::Greater: return Op::Greater;
    case Tok::GreaterEqual: return Op::GreaterEqual;
    case Tok::Is: return Op::Is;
    case Tok::In: return Op::In;
    case Tok::Plus: return Op::Add;
    case Tok::Minus: return Op::Subtract;
    case Tok::Star: return Op::Multiply;
    case Tok::Slash: return Op::Divide;
    case Tok::Div: return Op::IntDivide;
    case Tok::Mod:
    case Tok::Percent: return Op::Modulo;
    default: return Op::None;
  }
}

ExprId Builder::expression(const Node& node) {
  if (damaged(node)) return add(Expr{.span = span(node)});
  Cursor cursor = children(node);
  return chain(cursor, 1);
}

ExprId Builder::subexpression(const Node& node) {
  Level level(*this, expressionDepth_, span(node));
  return level ? expression(node) : add(Expr{.span = span(node)});
}

ExprId Builder::chain(Cursor& cursor, int loosest) {
  const u32 first = cursor.position();
  ExprId left = prefixed(cursor);
  auto next = [&] { return precedence(binaryOperator(cursor.kind())); };
  while (next() >= loosest) {
    const int level = next();
    std::size_t from = pendingLinks_.size();
    while (next() == level) {
      const Token& sign = cursor.token();
      ExprId operand = chain(cursor, level + 1);
      pendingLinks_.push_back({binaryOperator(sign.kind), operand, input_.span(sign)});
    }
    left = add(Expr{.kind = ExprKind::Chain,
                    .span = span(first, cursor.position()),
                    .left = left,
                    .links = commit(file_.linkPool, pendingLinks_, from)});
  }
  return left;
}

ExprId Builder::prefixed(Cursor& cursor) {
  const Tok sign = cursor.kind();
  if (sign != Tok::Minus && sign != Tok::Not && sign != Tok::Bang && sign != Tok::UpperNot) return suffixed(cursor);
  const u32 first = cursor.position();
  cursor.token();
  if (sign == Tok::Minus && (cursor.kind() == Tok::Int || cursor.kind() == Tok::Real)) {
    return literal(cursor.token(), true, span(first, first + 2));
  }
  Level level(*this, expressionDepth_, span(first, first + 1));
  if (!level) {
    while (cursor.next() != nullptr) {
    }
    while (!cursor.done()) cursor.token();
    return add(Expr{.span = span(first, cursor.position())});
  }
  // Only in the adventure language and REA does `not a = b` negate the comparison.
  bool loose = sign == Tok::Not && input_.language != Language::Scriptarin;
  ExprId operand = loose ? chain(cursor, kComparison) : prefixed(cursor);
  return add(Expr{.kind = ExprKind::Unary,
                  .op = sign == Tok::Minus ? Op::Negate : Op::Not,
                  .span = span(first, cursor.position()),
                  .left = operand});
}

ExprId Builder::suffixed(Cursor& cursor) {
  const u32 first = cursor.position();
  ExprId result =
      cursor.rule() == Phrase::None ? literal(cursor.token(), false, span(first, first + 1)) : primary(cursor.node());
  const u32 depth = expressionDepth_;
  auto isSuffix = [](Phrase rule) {
    return rule == Phrase::Arguments || rule == Phrase::Member || rule == Phrase::Index;
  };
  if (file_[result].kind == ExprKind::Inherited && cursor.rule() != Phrase::Arguments) {
    result = add(Expr{.kind = ExprKind::Call, .span = file_[result].span, .left = result, .items = {}});
  }
  while (isSuffix(cursor.rule())) {
    const Node& suffix = cursor.node();
    Span whole = span(first, suffix.endToken);
    Cursor inner = children(suffix);
    if (expressionDepth_ > kMaxNesting) {
      tooDeep(span(suffix));
      result = add(Expr{.span = whole});
    } else if (suffix.rule == Phrase::Arguments) {
      result = call(result, inner, whole);
    } else if (suffix.rule == Phrase::Member) {
      Name member = name(input_.tokens[suffix.endToken - 1]);
      ExprId right = add(Expr{.kind = ExprKind::Name, .span = member.span, .text = member.text});
      result = add(Expr{.kind = ExprKind::Member, .span = whole, .left = result, .right = right});
    } else {
      // `a[i, j]` is `a[i][j]`.
      for (const Node* index = inner.next(); index != nullptr; ++expressionDepth_, index = inner.next()) {
        ExprId right = subexpression(*index);
        result = expressionDepth_ > kMaxNesting
                     ? right
                     : add(Expr{.kind = ExprKind::Index, .span = whole, .left = result, .right = right});
      }
      --expressionDepth_;
    }
    ++expressionDepth_;
  }
  expressionDepth_ = depth;
  return result;
}

ExprId Builder::call(ExprId callee, Cursor arguments, Span span) {
  std::size_t from = pendingExprs_.size();
  while (const Node* argument = arguments.next()) {
    ExprId value = subexpression(*argument);
    pendingExprs_.push_back(value);
  }
  return add(
      Expr{.kind = ExprKind::Call, .span = span, .left = callee, .items = commit(file_.exprPool, pendingExprs_, from)});
}

ExprId Builder::nameExpression(const Node& node) {
  return add(Expr{.kind = ExprKind::Name, .span = span(node), .text = name(node).text});
}

ExprId Builder::element(Cursor& cursor) {
  const Node& low = *cursor.next();
  ExprId left = subexpression(low);
  if (!cursor.take(Tok::DotDot)) return left;
  ExprId right = subexpression(cursor.node());
  return add(
      Expr{.kind = ExprKind::Range, .span = span(low.firstToken, cursor.position()), .left = left, .right = right});
}

ExprId Builder::list(ExprKind kind, const Node& node) {
  std::size_t from = pendingExprs_.size();
  for (Cursor cursor = children(node); !cursor.done();) {
    if (cursor.rule() == Phrase::None) {
      cursor.token();
    } else {
      ExprId item = element(cursor);
      pendingExprs_.push_back(item);
    }
  }
  return add(Expr{.kind = kind, .span = span(node), .items = commit(file_.exprPool, pendingExprs_, from)});
}

ExprId Builder::arrayOrComprehension(const Node& node) {
  Cursor cursor = children(node);
  const Node* made = cursor.next();
  if (cursor.rule() != Phrase::Each) return list(ExprKind::Array, node);
  Cursor each = children(cursor.node());
  const ExprId value = subexpression(*made), element = nameExpression(*each.next()),
               source = subexpression(*each.next());
  const Node* test = each.next();
  const ExprId condition = test != nullptr ? subexpression(*test) : ExprId();
  const std::size_t from = pendingExprs_.size();
  pendingExprs_.push_back(value);
  if (condition) pendingExprs_.push_back(condition);
  return add(Expr{.kind = ExprKind::Comprehension,
                  .span = span(node),
                  .left = source,
                  .right = element,
                  .items = commit(file_.exprPool, pendingExprs_, from)});
}

ExprId Builder::comparison(const Node& node) {
  Cursor cursor = children(node);
  ExprId left = nameExpression(cursor.node());
  const u32 first = cursor.position();
  Op op = binaryOperator(cursor.kind());
  const Node& right = *cursor.next();
  Link link{op, expression(right), span(first, right.firstToken)};
  file_.linkPool.push_back(link);
  return add(Expr{.kind = ExprKind::Chain,
                  .span = span(node),
                  .left = left,
                  .links = {static_cast<u32>(file_.linkPool.size() - 1), 1}});
}

ExprId Builder::primary(const Node& node) {
  Cursor cursor = children(node);
  switch (node.rule) {
    case Phrase::Name: return nameExpression(node);
    case Phrase::Array: return arrayOrComprehension(node);
    case Phrase::Dictionary: return list(ExprKind::Dictionary, node);
    case Phrase::Conditional: return list(ExprKind::Conditional, node);
    case Phrase::Comparison: return comparison(node);
    case Phrase::BracketCall: {
      ExprId callee = nameExpression(*cursor.next());
      return call(callee, cursor, span(node));
    }
    case Phrase::Spawn:
    case Phrase::Inherited:
      return add(Expr{.kind = node.rule == Phrase::Spawn ? ExprKind::Spawn : ExprKind::Inherited,
                      .span = span(node),
                      .left = nameExpression(*cursor.next())});
    default: {  // brackets around one expression, or around a point's two
      ExprId left = subexpression(*cursor.next());
      const Node* second = cursor.next();
      if (second == nullptr) return left;
      return add(Expr{.kind = ExprKind::Point, .span = span(node), .left = left, .right = subexpression(*second)});
    }
  }
}

/// Nothing if they are too many for 64 bits.
std::optional<u64> Builder::digits(const Token& token) const {
  const std::string_view text = input_.text(token);
  u64 number = 0;
  const bool fits = std::from_chars(text.data() + (isHexadecimal(text) ? 2 : 0), text.data() + text.size(), number,
                                    isHexadecimal(text) ? 16 : 10)
                        .ec == std::errc();
  return fits ? std::optional(number) : std::nullopt;
}

double Builder::real(const Token& token) {
  if (token.invented || token.damaged) return 1;
  std::string_view text = input_.text(token);
  double value = 0;
  const std::size_t prefix = isHexadecimal(text) ? 2 : 0;
  if (std::from_chars(text.data() + prefix, text.data() + text.size(), value,
                      prefix != 0 ? std::chars_format::hex : std::chars_format::general)
          .ec != std::errc()) {
    report(Code::Limit, input_.span(token), fmt::format("{} is outside the range of a real", quoted(text)));
  }
  return value;
}

double Builder::number(const Node& node) {
  double value = real(input_.tokens[node.endToken - 1]);
  return firstToken(node).kind == Tok::Minus ? 0 - value : value;
}

ExprId Builder::literal(const Token& token, bool negative, Span span) {
  switch (token.kind) {
    case Tok::True:
    case Tok::False: return add(Expr{.kind = ExprKind::Bool, .span = span, .boolean = token.kind == Tok::True});
    case Tok::None: return add(Expr{.kind = ExprKind::None, .span = span});
    case Tok::String:
      if (!token.invented && !token.damaged && input_.text(token).starts_with('$')) return templateLiteral(token);
      return add(Expr{.kind = ExprKind::String, .span = span, .text = string(token).text});
    case Tok::Real:
      return add(Expr{.kind = ExprKind::Real, .span = span, .real = negative ? -real(token) : real(token)});
    case Tok::Int: break;
    default: return add(Expr{.kind = ExprKind::Name, .span = span, .text = name(token).text});
  }
  std::string_view text = input_.text(token);
  const std::optional<u64> magnitude = digits(token);
  constexpr u64 kLargest = std::numeric_limits<i64>::max();
  // Sixteen hexadecimal digits spell all 64 bits, the sign's too.
  if (!magnitude || (*magnitude > kLargest + (negative ? 1 : 0) && !isHexadecimal(text))) {
    report(Code::Limit, span, fmt::format("{} is too large for a whole number", quoted(text)))
        .suggest(isHexadecimal(text) ? "it can have 16 digits"
                                     : fmt::format("the largest is {}; add '.0' to make it a real", kLargest));
    return add(Expr{.span = span});
  }
  return add(
      Expr{.kind = ExprKind::Int, .span = span, .integer = static_cast<i64>(negative ? 0 - *magnitude : *magnitude)});
}

}  // namespace fabula::syntax
