#pragma once

#include "compiler/syntax/ast.hpp"
#include "compiler/syntax/lexer.hpp"

namespace fabula::syntax {

/// Narrows each of the file's unparsed names, whose scope is at first the word itself, to where the word could be in
/// force. `written` is the text's tokens before any repair.
void scopeUnparsedNames(ast::File& file, const SourceFile& source, std::span<const Token> written);

}  // namespace fabula::syntax
