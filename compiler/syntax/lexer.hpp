#pragma once

#include <string>
#include <vector>

#include "compiler/source/diagnostic.hpp"
#include "compiler/source/source.hpp"
#include "compiler/syntax/token.hpp"
#include "vm/bytecode/ids.hpp"

namespace fabula::syntax {

/// A text on its way from characters to a syntax tree.
struct Input {
  const SourceFile& source;
  Language language;
  Diagnostics& diagnostics;
  /// Without spaces and comments. The last is Eof.
  std::vector<Token> tokens;
  /// Words that recovery left out.
  std::vector<Token> dropped;
  /// Some of the text wasn't read at all.
  bool incomplete = false;
  bool takesTags = true;
  /// Each with the end of the token before it.
  std::vector<std::pair<Token, u32>> tags;

  Span span(const Token& token) const { return source.span(token.begin, token.end); }
  std::string_view text(const Token& token) const { return source.text().substr(token.begin, token.end - token.begin); }
};

/// Reads the text from `begin` up to `end`. A mistake within a token is reported, and the token that was meant is
/// given.
void tokenize(Input& input, u32 begin, u32 end);

/// What a string token stands for.
std::string stringValue(std::string_view token);

}  // namespace fabula::syntax
