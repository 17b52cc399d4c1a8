#include "compiler/syntax/antlr/parser_base.hpp"
// The generated code comes after its superclass.
#include <AdventureLexer.cpp>
#include <AdventureParser.cpp>

fabula::syntax::GeneratedCode fabula::syntax::adventureCode() {
  return generatedCode<AdventureLexer, AdventureParser>();
}
