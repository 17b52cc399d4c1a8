#pragma once

#include <optional>
#include <span>

#include "compiler/syntax/token.hpp"

namespace fabula::syntax {

/// A rule of the grammars.
enum class Phrase : u8 {
#define FABULA_RULE(id, name) id,
#include "compiler/syntax/rules.def"
  None,
};

/// A node of a parse tree. Its descendants follow it in one array.
struct Node {
  Phrase rule = Phrase::None;
  u32 firstToken = 0;
  u32 endToken = 0;
  u32 descendants = 0;
};

/// Reads a node's children, tokens and nodes alike, from left to right. The grammar says what can come next.
class Cursor {
 public:
  Cursor(const Node& node, std::span<const Token> tokens)
      : tokens_(tokens.data()),
        token_(node.firstToken),
        endToken_(node.endToken),
        child_(&node + 1),
        end_(child_ + node.descendants) {}

  bool done() const { return token_ == endToken_; }
  /// The index of the next token, whether it is a child or within one.
  u32 position() const { return token_; }
  /// None at a token.
  Phrase rule() const { return child_ != end_ && child_->firstToken == token_ ? child_->rule : Phrase::None; }
  /// Eof at a node and at the end.
  Tok kind() const { return done() || rule() != Phrase::None ? Tok::Eof : tokens_[token_].kind; }

  const Token& token() { return tokens_[token_++]; }
  const Node& node() {
    const Node& next = *child_;
    child_ += next.descendants + 1;
    token_ = next.endToken;
    return next;
  }

  bool take(Tok wanted) {
    if (kind() != wanted) return false;
    ++token_;
    return true;
  }
  const Node* take(Phrase wanted) { return rule() == wanted ? &node() : nullptr; }

  /// Passes over tokens to the next node, if there is one.
  const Node* next() { return child_ != end_ ? &node() : nullptr; }

 private:
  const Token* tokens_;
  u32 token_;
  u32 endToken_;
  const Node* child_;
  const Node* end_;
};

}  // namespace fabula::syntax
