#include "compiler/syntax/antlr/parser_base.hpp"
// The generated code comes after its superclass.
#include <ReaLexer.cpp>
#include <ReaParser.cpp>

fabula::syntax::GeneratedCode fabula::syntax::reaCode() { return generatedCode<ReaLexer, ReaParser>(); }
