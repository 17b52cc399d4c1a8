// The compiler drives ANTLR's tables with a lexer loop, a predictor and a tree of its own. The grammars stay the truth
// only while those read every text as stock ANTLR does. FABULA_MUTATIONS sets how many mutants of each file are tried.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <random>
#include <stock/AdventureLexer.cpp>
#include <stock/AdventureParser.cpp>
#include <stock/CarlLexer.cpp>
#include <stock/CarlParser.cpp>
#include <stock/ReaLexer.cpp>
#include <stock/ReaParser.cpp>
#include <stock/ScriptarinLexer.cpp>
#include <stock/ScriptarinParser.cpp>

#include "compiler/project/project.hpp"
#include "compiler/source/files.hpp"
#include "compiler/syntax/grammar.hpp"
#include "compiler/syntax/parse.hpp"
#include "vm/support/text.hpp"

namespace fabula {
namespace {

constexpr std::string_view kPhrases[] = {
#define FABULA_RULE(id, name) name,
#include "compiler/syntax/rules.def"
};

/// Each token with its place, then each phrase with its tokens, or else that the text doesn't parse.
using Reading = std::vector<std::string>;

std::vector<syntax::Token> tokensOf(std::string_view text, Language language) {
  const syntax::Grammar& grammar = syntax::Grammar::of(language);
  std::vector<syntax::Token> tokens;
  for (u32 at = 0; at < text.size();) {
    const syntax::Token token = grammar.scan(text, at);
    if (!isAnyOf(token.kind, {syntax::Tok::Space, syntax::Tok::Comment, syntax::Tok::Tag})) tokens.push_back(token);
    at = token.end;
  }
  return tokens;
}

Reading ours(std::string_view text, Language language, syntax::Parser& parser) {
  std::vector<syntax::Token> tokens = tokensOf(text, language);
  Reading reading;
  for (const syntax::Token& token : tokens)
    reading.push_back(fmt::format("{} at {}-{}", syntax::spelling(token.kind), token.begin, token.end));
  const std::size_t count = tokens.size();
  tokens.emplace_back();
  const auto stop = parser.parse(tokens, syntax::Entry::File, [&](const syntax::Node& top) {
    for (const syntax::Node& node : std::span(&top, top.descendants + 1))
      reading.push_back(
          fmt::format("{} of {}-{}", kPhrases[static_cast<u8>(node.rule)], node.firstToken, node.endToken));
  });
  if (stop) reading.resize(count), reading.emplace_back("no parse");
  return reading;
}

void listPhrases(antlr4::tree::ParseTree* tree, const std::vector<std::string>& rules, Reading& reading) {
  const auto* context = dynamic_cast<antlr4::ParserRuleContext*>(tree);
  if (context == nullptr) return;
  if (const std::string& rule = rules[context->getRuleIndex()]; std::ranges::count(kPhrases, rule) > 0) {
    reading.push_back(fmt::format("{} of {}-{}", rule, context->start->getTokenIndex(),
                                  context->stop == nullptr ? 0 : context->stop->getTokenIndex() + 1));
  }
  for (antlr4::tree::ParseTree* child : tree->children) listPhrases(child, rules, reading);
}

template <class Lexer, class Parser>
Reading theirs(const std::string& text) {
  antlr4::ANTLRInputStream input(text);
  Lexer lexer(&input);
  antlr4::CommonTokenStream tokens(&lexer);
  tokens.fill();
  Reading reading;
  for (const antlr4::Token* token : tokens.getTokens()) {
    if (token->getType() == antlr4::Token::EOF) break;
    const std::string literal(lexer.getVocabulary().getLiteralName(token->getType()));
    const std::string name(lexer.getVocabulary().getSymbolicName(token->getType()));
    reading.push_back(fmt::format("{} at {}-{}", literal.empty() ? name : literal.substr(1, literal.size() - 2),
                                  token->getStartIndex(), token->getStopIndex() + 1));
  }
  Parser parser(&tokens);
  parser.removeErrorListeners();
  parser.setErrorHandler(std::make_shared<antlr4::BailErrorStrategy>());
  try {
    listPhrases(parser.file(), parser.getRuleNames(), reading);
  } catch (const antlr4::ParseCancellationException&) {
    reading.emplace_back("no parse");
  }
  return reading;
}

/// With one token left out, or with a copy of another put before it or in its place.
std::string mutant(std::string text, std::span<const syntax::Token> tokens, std::mt19937& random) {
  const syntax::Token &victim = tokens[random() % tokens.size()], &other = tokens[random() % tokens.size()];
  const auto way = random() % 3;
  return text.replace(victim.begin, way == 0 ? 0 : victim.end - victim.begin,
                      way == 1 ? " " : text.substr(other.begin, other.end - other.begin) + ' ');
}

template <class Lexer, class Parser>
void checkLanguage(Language language) {
  const char* asked = std::getenv("FABULA_MUTATIONS");
  const int mutants = asked != nullptr ? std::atoi(asked) : 6;
  const std::unique_ptr<syntax::Parser> parser = syntax::Grammar::of(language).newParser();
  std::mt19937 random(1);
  int tried = 0, refused = 0;
  std::string failure;
  for (const std::string& path : findFiles("samples", "", failure)) {
    if (languageOfPath(path) != language) continue;
    std::string sample = readFile(path, failure).value();
    std::ranges::replace_if(
        sample, [](u8 byte) { return byte >= 0x80; }, '_');  // The lexers read ASCII.
    const std::vector<syntax::Token> tokens = tokensOf(sample, language);
    for (int round = 0; round <= mutants; ++round, ++tried) {
      const std::string text = round == 0 ? sample : mutant(sample, tokens, random);
      const Reading found = ours(text, language, *parser);
      const Reading expected = theirs<Lexer, Parser>(language == Language::Scriptarin ? asciiLower(text) : text);
      const auto [mine, stock] = std::ranges::mismatch(found, expected);
      CAPTURE(path);
      CAPTURE(round);
      REQUIRE((mine == found.end() ? "the end" : *mine) == (stock == expected.end() ? "the end" : *stock));
      refused += found.back() == "no parse" ? 1 : 0;
    }
  }
  CHECK(refused > 0);
  CHECK(refused < tried);
}

TEST_CASE("samples and their mutants read as stock ANTLR reads them") {
  checkLanguage<stock::AdventureLexer, stock::AdventureParser>(Language::Adventure);
  checkLanguage<stock::CarlLexer, stock::CarlParser>(Language::Carl);
  checkLanguage<stock::ScriptarinLexer, stock::ScriptarinParser>(Language::Scriptarin);
  checkLanguage<stock::ReaLexer, stock::ReaParser>(Language::Rea);
}

}  // namespace
}  // namespace fabula
