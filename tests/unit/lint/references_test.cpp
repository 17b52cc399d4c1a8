#include <doctest/doctest.h>

#include <algorithm>
#include <set>

#include "compiler/driver/driver.hpp"
#include "compiler/source/names.hpp"

namespace fabula {
namespace {

/// "LINE name>LINE" for each reference from the file, in order.
std::string referencesIn(const std::vector<MemoryFile>& files) {
  Diagnostics diagnostics;
  Project project = loadProject(files, diagnostics);
  Analysis analysis = analyze(project, diagnostics, {.references = true});
  REQUIRE_MESSAGE(analysis.sound, renderText(diagnostics, project.sources));
  std::string text;
  for (const auto& [use, declaration] : settle(analysis.references.value())) {
    text += std::to_string(project.sources.start(use).line) + std::string(project.sources.text(use)) + '>' +
            std::to_string(project.sources.start(declaration).line) + ' ';
  }
  return text;
}

TEST_CASE("a name refers to the declaration that the checker chose among its namesakes") {
  CHECK(referencesIn({{"a.adv",
                       "verbs Go\n"
                       "room well { }\n"
                       "room yard { object well\n"
                       "  object time }\n"
                       "script go on Go well { hide(well)\n"
                       "  setRoom(well) log(time + 1) run(more) }\n"
                       "script more { }\n"}}) == "5Go>1 5well>3 5well>3 6well>2 6more>7 ");
  CHECK(referencesIn({{"a.scriptarin",
                       "var N: integer;\n"
                       "type Mood = (Calm, Wild);\n"
                       "type Pair = record A: integer;\n"
                       "  B: Mood; end;\n"
                       "function F(N: Pair): boolean;\n"
                       "begin result := n.b = Mood.Wild; end;\n"
                       "class Dog;\n"
                       "event OnBark; begin N := 1; end;\n"
                       "state Up; begin init: send Dog.Bark(); goto Down; end;\n"
                       "state Down; begin end;\n"}}) ==
        "4Mood>2 5Pair>3 6n>5 6b>4 6Mood>2 6Wild>2 8N>1 9Dog>7 9Bark>8 9Down>10 ");
}

TEST_CASE("in the samples, each name that is declared somewhere refers to a declaration of that name") {
  for (const std::string sample : {"beacon", "cellar", "dead-letter", "noughts", "tea-room", "two-suns", "village"}) {
    Diagnostics diagnostics;
    Project project = loadProject(std::vector{"samples/" + sample}, diagnostics);
    Analysis analysis = analyze(project, diagnostics, {.references = true});
    const References& references = settle(analysis.references.value());
    REQUIRE(!references.empty());
    std::set<std::string_view> declared;
    std::string wrong;
    for (const auto& [use, declaration] : references) {
      const std::string name = foldCase(project.sources.text(use)), meant = foldCase(project.sources.text(declaration));
      // A handler declares its message, and a file's name its implicit class.
      if (meant != name && meant != "on" + name && !meant.empty()) wrong += project.sources.place(use) + " is wrong\n";
      declared.insert(project.sources.text(declaration));
    }
    // Built in, and declared by a sample too.
    for (const std::string_view name : {"Name", "Position", "Speed", "X", "Y"}) declared.erase(name);
    for (const ast::File& tree : analysis.trees) {
      // A loop may declare its variable where it names it.
      std::set<Span> counters;
      for (const ast::Stmt& stmt : tree.stmts) {
        if (stmt.kind == ast::StmtKind::For || stmt.kind == ast::StmtKind::ForEach)
          counters.insert(tree[stmt.target].span);
      }
      const auto expect = [&](Span use) {
        if (declared.contains(project.sources.text(use)) &&
            !std::ranges::binary_search(references, use, {}, &Reference::use) && !counters.contains(use))
          wrong += project.sources.place(use) + ' ' + std::string(project.sources.text(use)) + " is missing\n";
      };
      for (const ast::Expr& expr : tree.exprs) {
        if (expr.kind == ast::ExprKind::Name) expect(expr.span);
      }
      for (const ast::TypeRef& type : tree.types) {
        if (type.name) expect(type.name.span);
      }
    }
    CHECK(wrong == "");
  }
}

}  // namespace
}  // namespace fabula
