// Edits games at random. After each edit, the analysis with a cache must be the one without.
// FABULA_SEED and FABULA_ROUNDS choose the edits.

#include "compiler/syntax/tree_cache.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "compiler/driver/driver.hpp"
#include "compiler/syntax/parse.hpp"
#include "samples.hpp"

namespace fabula {
namespace {

int setting(const char* name, int otherwise) {
  const char* asked = std::getenv(name);
  return asked != nullptr ? std::atoi(asked) : otherwise;
}

std::string textOf(Span span) { return fmt::format("{}:{}-{} ", span.file.index, span.begin, span.end); }

/// The dumps, and the places that they leave out.
std::string analysisOf(const Game& game, TreeCache* cache) {
  Diagnostics diagnostics;
  Project project = loadProject(game, diagnostics);
  Analysis analysis = analyze(project, diagnostics, {.warnings = true, .references = true, .trees = cache});
  std::string all = renderText(diagnostics, project.sources, false, Diagnostics::kMaxKept);
  for (const ast::File& tree : analysis.trees) {
    all += fmt::format("\n{}{} {}\n", dumpAst(tree, project.sources), tree.damaged, tree.incomplete);
    for (const std::string& text : tree.texts) all += text + '\n';
    for (const ast::Expr& expr : tree.exprs) all += textOf(expr.span);
    for (const ast::Tag& tag : tree.tags) all += textOf(tag.span);
    for (const ast::UnparsedName& word : tree.unparsed) all += textOf(word.scope).append(tree[word.name]);
    if (tree.startup) all += textOf(tree[tree.startup].span);
  }
  for (const auto& [use, declaration] : analysis.references.value()) all += textOf(use) + textOf(declaration) + '\n';
  return analysis.sound ? all + ir::dump(analysis.program) : all;
}

void editAtRandom(std::string& text, std::mt19937& random) {
  constexpr const char* kTyped[] = {" ",
                                    "\n",
                                    "x",
                                    "1",
                                    ";",
                                    "(",
                                    ")",
                                    "{",
                                    "}",
                                    "\"",
                                    "/*",
                                    "*/",
                                    "// ",
                                    "# ",
                                    "é",
                                    " + 1",
                                    " else ",
                                    " end; ",
                                    "#tag",
                                    "$",
                                    ".",
                                    ",",
                                    "var ",
                                    "class ",
                                    "\nlog(1)\n",
                                    "\nclass Added;\n",
                                    "\nevent OnX; begin end;\n"};
  const std::size_t at = random() % (text.size() + 1);
  const std::size_t line = at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
  const std::size_t length = std::min(text.find('\n', at), text.size()) + 1 - line;
  switch (random() % 7) {
    case 0: text.erase(at, 1 + random() % 3); break;
    case 1: text.erase(line, length); break;
    case 2: text.insert(line, text.substr(line, length)); break;
    case 3: text.insert(line, "\n"); break;
    case 4: text.replace(at, 1, 1, static_cast<char>('a' + random() % 26)); break;
    default: text.insert(random() % 2 == 0 ? at : line, kTyped[random() % std::size(kTyped)]);
  }
}

/// Half of the edits are taken back, as a writer would mend them, and now and then a file goes or returns.
void checkEdits(const Game& written, int rounds, std::mt19937& random) {
  TreeCache cache{.tokensInPiece = 1 + static_cast<u32>(random() % 40)};
  Game game = written;
  for (int round = 0; round < rounds; ++round) {
    const std::size_t file = random() % game.size();
    Game edited = game;
    for (auto edits = 1 + random() % 5 / 3; edits > 0; --edits) editAtRandom(edited[file].bytes, random);
    if (random() % 2 == 0) game = edited;
    if (random() % 8 == 0) game = written;
    if (random() % 10 == 0 && edited.size() > 1) edited.erase(edited.begin());
    const std::string quick = analysisOf(edited, &cache), fresh = analysisOf(edited, nullptr);
    const auto same = static_cast<std::size_t>(std::ranges::mismatch(quick, fresh).in1 - quick.begin());
    const std::size_t from = same - std::min<std::size_t>(same, 200);
    INFO("round ", round, ", in ", written[file].path);
    REQUIRE(quick.substr(from, 400) == fresh.substr(from, 400));
  }
}

Game scriptsOf(Game game) {
  std::erase_if(game, [](const MemoryFile& file) { return !languageOfPath(file.path); });
  return game;
}

/// All of the game's scripts in a language become one file.
Game joined(const Game& game) {
  std::map<std::string, std::string> texts;
  for (const MemoryFile& file : game) texts["all" + file.path.substr(file.path.rfind('.'))] += file.bytes;
  Game result;
  for (const auto& [path, text] : texts) result.push_back({path, text});
  return result;
}

}  // namespace

TEST_CASE("an analysis with a cache is the one without") {
  std::mt19937 random(static_cast<unsigned>(setting("FABULA_SEED", 1)));
  const int rounds = setting("FABULA_ROUNDS", 4);
  for (const auto& sample : readSamples()) {
    INFO(sample.first);
    const Game game = scriptsOf(sample.second);
    if (game.empty()) continue;
    checkEdits(game, rounds, random);
    checkEdits(joined(game), rounds, random);
  }
  // What a declaration means here depends on those around it.
  checkEdits({{"a.scriptarin", "var A: integer;\nstate S; begin end;\nclass B;\nvar C: integer;\nclass D;\n"},
              {"b.scriptarin", "var E: integer;\nevent OnF; begin E := 1; end;\n"},
              {"c.adv", "log(1)\nroom r {}\nvar v = 1\nscript s {}\nlog($\"{v}\")\nroom q {}\nlog(3)\nscript t {}\n"},
              {"d.rea", "T = { X: int }\nU = { Y: int };\nA = TARGET T;\nRULE T.X := 1\nRULE U.Y := 2;\n"},
              {"e.carl", "a : int\nb : int\nfunction f returns int { return 1; }\nc : int\n"}},
             rounds * 30, random);
}

TEST_CASE("after an edit, only the declarations near it are parsed") {
  constexpr int kDeclarations = 200;
  for (const auto& [path, pattern] : {std::pair{"a.adv", "script s{} {{ log(1) }}\n"},
                                      {"a.carl", "action a{} {{ print 1; }}\n"},
                                      {"a.scriptarin", "class C{}; var V := 1;\n"},
                                      {"a.rea", "T{} = {{ X: int }}\n"}}) {
    Game game{{path, ""}};
    INFO(game[0].path);
    for (int at = 0; at < kDeclarations; ++at) game[0].bytes += fmt::format(fmt::runtime(pattern), at);
    TreeCache cache{.tokensInPiece = 20};
    const auto parsed = [&] {
      analysisOf(game, &cache);
      return cache.files.find(game[0].path)->second.pieces.tokensParsed();
    };
    const std::size_t whole = parsed();
    game[0].bytes.insert(game[0].bytes.find("100") + 3, " ) ");
    const std::size_t again = parsed() - whole;
    CHECK(again > 0);
    CHECK(again < whole / 10);
  }
}

}  // namespace fabula
