#include "compiler/syntax/antlr/parser_base.hpp"
// The generated code comes after its superclass.
#include <ScriptarinLexer.cpp>
#include <ScriptarinParser.cpp>

fabula::syntax::GeneratedCode fabula::syntax::scriptarinCode() {
  return generatedCode<ScriptarinLexer, ScriptarinParser>();
}
