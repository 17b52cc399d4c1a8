#include "compiler/syntax/antlr/parser_base.hpp"
// The generated code comes after its superclass.
#include <CarlLexer.cpp>
#include <CarlParser.cpp>

fabula::syntax::GeneratedCode fabula::syntax::carlCode() { return generatedCode<CarlLexer, CarlParser>(); }
