#include "compiler/syntax/builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "compiler/source/names.hpp"

namespace fabula::syntax {
namespace {

using namespace ast;

bool anyWithin(const std::vector<u32>& indexes, u32 first, u32 end) {
  auto found = std::lower_bound(indexes.begin(), indexes.end(), first);
  return found != indexes.end() && *found < end;
}

}  // namespace

std::unique_ptr<Builder> newBuilder(const Input& input, File& file, Diagnostics& diagnostics) {
  switch (input.language) {
    case Language::Adventure: return newAdventureBuilder(input, file, diagnostics);
    case Language::Carl: return newCarlBuilder(input, file, diagnostics);
    case Language::Scriptarin: return newScriptarinBuilder(input, file, diagnostics);
    case Language::Rea: break;
  }
  return newReaBuilder(input, file, diagnostics);
}

Builder::Builder(const Input& input, File& file, Diagnostics& diagnostics)
    : input_(input), file_(file), diagnostics_(diagnostics) {}

void Builder::findDamage(const Node& top) {
  damaged_.clear();
  mended_.clear();
  for (u32 index = top.firstToken; index < top.endToken; ++index) {
    if (input_.tokens[index].damaged) damaged_.push_back(index);
    if (input_.tokens[index].mended) mended_.push_back(index);
  }
}

void Builder::build(const Node& node) {
  findDamage(node);
  reportedDepth_ = false;
  declare(node);
}

ExprId Builder::lone(const Node& node) {
  findDamage(node);
  return expression(node);
}

Builder::Level::Level(Builder& builder, u32& depth, Span span) : depth_(++depth) {
  if (!*this) builder.tooDeep(span);
}

void Builder::tooDeep(Span span) {
  if (std::exchange(reportedDepth_, true)) return;
  report(Code::Limit, {span.file, span.begin, span.begin + 1},
         fmt::format("this is nested more than {} deep", kMaxNesting))
      .suggest("move some of it into a routine or a variable of its own");
}

Span Builder::span(u32 firstToken, u32 endToken) const {
  u32 begin = input_.tokens[firstToken].begin;
  return input_.source.span(begin, std::max(begin, input_.tokens[std::max(endToken, firstToken + 1) - 1].end));
}

Diagnostic& Builder::report(Code code, Span span, std::string message) {
  ++errors_;
  return diagnostics_.report(code, span, std::move(message));
}

bool Builder::damaged(u32 firstToken, u32 endToken) const { return anyWithin(damaged_, firstToken, endToken); }

bool Builder::mended(const Node& node) const { return anyWithin(mended_, node.firstToken, node.endToken); }

void Builder::noteUnparsed(const Token& token) {
  if (isWord(token.kind) && !token.invented) file_.unparsed.push_back({name(token).text, input_.span(token)});
}

void Builder::noteDropped() {
  for (const Token& token : input_.dropped) noteUnparsed(token);
}

void Builder::abandon(const Node& node) {
  for (u32 index = node.firstToken; index < node.endToken; ++index) noteUnparsed(input_.tokens[index]);
}

TextId Builder::intern(std::string_view text) {
  if (outer_ != nullptr) return outer_->intern(text);
  auto found = texts_.find(text);
  if (found == texts_.end()) found = texts_.emplace(text, file_.texts.add(std::string(text))).first;
  return found->second;
}

Name Builder::name(const Token& token) {
  // No name that an author can write holds a '?', so this one clashes with none.
  if (token.invented && !isFixed(token.kind)) {
    return {intern(fmt::format("?{}.{}", input_.source.id().index, token.begin)), input_.span(token)};
  }
  std::string_view text = token.invented ? spelling(token.kind) : input_.text(token);
  return {isAscii(text) ? intern(text) : intern(normalize(text)), input_.span(token)};
}

Name Builder::declaredName(const Node& node) {
  const Token& token = firstToken(node);
  if (token.invented && token.begin == token.end) file_.incomplete = true;
  return name(token);
}

Name Builder::string(const Token& token) {
  std::string_view text = token.invented || token.damaged ? "\"?\"" : input_.text(token);
  if (text.starts_with('$')) {
    report(Code::Misplaced, input_.span(token), "only a plain string can stand here, not a template")
        .suggest("remove the '$'; a description that changes is given with 'setDescription'");
    text.remove_prefix(1);
  }
  bool plain = text.find('\\') == std::string_view::npos;
  return {plain ? intern(text.substr(1, text.size() - 2)) : intern(stringValue(text)), input_.span(token)};
}

ast::TypeId Builder::type(const Node& node) {
  if (damaged(node)) return errorType(span(node));
  Cursor cursor = children(node);
  std::vector<u32> arrays;
  u32 reference = kNone;
  while (cursor.rule() == Phrase::None) {
    u32 position = cursor.position();
    Tok word = cursor.token().kind;
    if (word == Tok::Array || word == Tok::TitleList) arrays.push_back(position);
    if (word == Tok::TitleRef) reference = position;
  }
  if (arrays.size() > kMaxNesting) {
    tooDeep(span(node));
    return errorType(span(node));
  }
  if (reference != kNone && !arrays.empty() && reference < arrays.back()) {
    report(Code::Syntax, span(node), "'Ref' stands directly before an entity type")
        .suggest("a list of entities is 'List Ref Type'");
    return errorType(span(node));
  }
  const Node& named = cursor.node();
  ast::TypeId result = named.rule == Phrase::DictionaryType ? dictionaryType(named)
                       : reference == kNone
                           ? file_.types.add({TypeKind::Named, span(named), name(named)})
                           : file_.types.add({TypeKind::Ref, span(reference, node.endToken), name(named)});
  for (auto first = arrays.rbegin(); first != arrays.rend(); ++first) {
    result = file_.types.add({TypeKind::Array, span(*first, node.endToken), {}, result});
  }
  return result;
}

ast::TypeId Builder::dictionaryType(const Node& node) {
  const Level level(*this, expressionDepth_, span(node));
  if (!level) return errorType(span(node));
  Cursor cursor = children(node);
  const ast::TypeId key = type(*cursor.next()), value = type(*cursor.next());
  return file_.types.add({TypeKind::Dictionary, span(node), {}, value, key});
}

StmtId Builder::errorStatement(const Node& node) {
  abandon(node);
  return add(Stmt{.span = span(node)});
}

StmtId Builder::declaration(const Variable& variable, Span span) {
  return add(Stmt{.kind = StmtKind::Declare, .span = span, .local = file_.locals.add(variable)});
}

void Builder::nestedStatement(const Node& node) {
  // The statement within the deepest block is not itself a level.
  if (statementDepth_ > kMaxNesting) {
    tooDeep(span(node));
    pendingStatements_.push_back(errorStatement(node));
    return;
  }
  ++statementDepth_;
  statement(node);
  --statementDepth_;
}

void Builder::nestedStatements(Cursor& cursor) {
  while (const Node* child = cursor.next()) nestedStatement(*child);
}

StmtId Builder::group(StmtKind kind, Cursor& cursor, Span span) {
  std::size_t from = pendingStatements_.size();
  nestedStatements(cursor);
  return add(Stmt{.kind = kind, .span = span, .children = commit(file_.stmtPool, pendingStatements_, from)});
}

StmtId Builder::body(const Node* node, Span empty) {
  if (node == nullptr) return add(Stmt{.kind = StmtKind::Block, .span = empty});
  std::size_t from = pendingStatements_.size();
  if (node->rule == Phrase::Block || node->rule == Phrase::Controller) {
    statement(*node);
  } else {
    nestedStatement(*node);
  }
  StmtId last = pendingStatements_.back();
  if (file_[last].kind == StmtKind::Declare || pendingStatements_.size() > from + 1) {
    return add(Stmt{
        .kind = StmtKind::Block, .span = span(*node), .children = commit(file_.stmtPool, pendingStatements_, from)});
  }
  pendingStatements_.pop_back();
  return last;
}

StmtId Builder::ifStatement(const Node& node) {
  Stmt result{.kind = StmtKind::If, .span = span(node)};
  std::size_t from = pendingArms_.size();
  Cursor cursor = children(node);
  while (const Node* child = cursor.next()) {
    if (child->rule != Phrase::Branch) {
      result.otherwise = body(child);
      break;
    }
    Cursor branch = children(*child);
    const Node& condition = *branch.next();
    Arm arm{.condition = expression(condition)};
    branch.take(Tok::RightParen);
    // CARL's grammar has the keyword before the branch, and the others within it.
    arm.span = span(child->firstToken - (file_.language == Language::Carl ? 1 : 0), branch.position());
    arm.body = body(branch.next(), span(*child).after());
    pendingArms_.push_back(arm);
  }
  result.arms = commit(file_.armPool, pendingArms_, from);
  return add(result);
}

}  // namespace fabula::syntax
