#pragma once

#include "compiler/syntax/grammar.hpp"
#include "compiler/syntax/lexer.hpp"

namespace fabula::syntax {

/// Reports each syntax error in the tokens, and edits them until the grammar accepts them.
void repair(Input& input, Entry entry);

}  // namespace fabula::syntax
