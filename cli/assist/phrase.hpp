#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "compiler/syntax/token.hpp"
#include "vm/bytecode/ids.hpp"

namespace fabula::assist {

using syntax::Tok;

/// A stretch of text as tokens, which need not parse.
class Phrase {
 public:
  /// Up to the last token that starts before `end`. A string that isn't closed runs to the end of its line.
  Phrase(Language language, std::string_view text, u32 begin, u32 end);

  Language language;
  std::string_view text;
  std::vector<syntax::Token> tokens;
  std::vector<syntax::Token> comments;  ///< And tags.
  bool isExpression = false;

  u32 size() const { return static_cast<u32>(tokens.size()); }
  /// Eof beyond either end.
  Tok kind(u32 token) const { return token < size() ? tokens[token].kind : Tok::Eof; }
  std::string_view spelling(u32 token) const {
    return token < size() ? text.substr(tokens[token].begin, tokens[token].end - tokens[token].begin) : "";
  }
  /// The bracket that this one closes, or kNone.
  u32 opener(u32 closer) const;

  /// If the last token is a template, and the place is in the expression of one of its placeholders, that up to there.
  std::optional<Phrase> placeholderAt(u32 offset) const;

  /// A call whose arguments haven't ended.
  struct Call {
    u32 callee = kNone;
    u32 argument = 0;
  };
  /// The innermost before each token, and after the last.
  std::vector<Call> calls() const;
};

}  // namespace fabula::assist
