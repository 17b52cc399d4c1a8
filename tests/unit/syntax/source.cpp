#include "compiler/source/source.hpp"

#include <doctest/doctest.h>

#include <random>

#include "compiler/project/project.hpp"
#include "compiler/source/json.hpp"
#include "compiler/source/names.hpp"
#include "compiler/syntax/parse.hpp"
#include "vm/bytecode/ids.hpp"

namespace fabula {
namespace {

struct Texts {
  SourceSet sources;
  Diagnostics diagnostics;

  const SourceFile& add(std::string bytes) { return sources[sources.add("text", std::move(bytes), diagnostics)]; }
  Span all(std::string bytes) {
    const SourceFile& file = add(std::move(bytes));
    return file.span(0, static_cast<u32>(file.text().size()));
  }
};

std::string nearest(std::string_view written, std::initializer_list<std::string_view> names) {
  return NearestName(written).among(names).best();
}

}  // namespace

TEST_CASE("positions count lines and code points, whatever the line ends") {
  const std::string_view pieces[] = {"a", "ż", "語", "😀", "\n", "\r\n"};
  std::mt19937 random(1);
  std::string bytes;
  std::vector<std::pair<u32, LineColumn>> expected;
  LineColumn place{1, 1};
  for (u32 offset = 0; expected.size() < 3000;) {
    expected.emplace_back(offset, place);
    std::string_view piece = pieces[random() % (random() % 20 == 0 ? 6 : 4)];
    bytes += piece;
    offset += piece.ends_with('\n') ? 1 : static_cast<u32>(piece.size());
    place = piece.ends_with('\n') ? LineColumn{place.line + 1, 1} : LineColumn{place.line, place.column + 1};
  }
  Texts texts;
  const SourceFile& file = texts.add(bytes);
  for (auto [offset, at] : expected) REQUIRE(file.locate(offset) == at);
}

TEST_CASE("UTF-16 joins surrogate pairs, and reports half of one") {
  using namespace std::string_literals;
  Texts texts;
  CHECK(texts.add("\xFF\xFE\x3D\xD8\x00\xDE\r\0\n\0x\0"s).text() == "😀\nx");
  CHECK(!texts.diagnostics.hasErrors());
  texts.add("\xFE\xFF\0a\0\r\0\n\xD8\x3D\0b"s);
  REQUIRE(texts.diagnostics.errorCount() == 1);
  CHECK(texts.sources.place(texts.diagnostics.all()[0].span) == "text:2:1");
}

TEST_CASE("the nearest name forgives a slip for every three letters") {
  CHECK(nearest("coinz", {"corn", "coins"}) == "coins");
  CHECK(nearest("Lief", {"Life"}) == "Life");
  CHECK(nearest("CAFE", {"cage", "café"}) == "café");
  CHECK(nearest("x", {"y"}).empty());
  CHECK(nearest("door", {"lamp", "door"}).empty());
}

TEST_CASE("JSON values keep their kind, text and place") {
  Texts texts;
  auto document =
      parseJson(texts.add(R"({"a": [-0.5e1, 9007199254740993, null], "b\n": "\ud83d\ude00\/"})"), texts.diagnostics);
  REQUIRE(document.has_value());
  std::span<const JsonValue> list = document->root.find("a")->items;
  CHECK(list[0].integer == -5);
  CHECK(list[1].integer == 9007199254740993);
  CHECK(texts.sources.text(list[2].span) == "null");
  CHECK(document->root.find("b\n")->string == "😀/");
}

TEST_CASE("what isn't JSON gets one error") {
  for (const char* text : {"", "01", "1.", "+1", "[1,]", "[1 2]", "{a: 1}", "{\"a\"}", "\"\\x\"", "\"\\ud83d\"",
                           "\"a\\", "[1] 2", "1e999", "tru"}) {
    CAPTURE(text);
    Texts texts;
    CHECK(!parseJson(texts.add(text), texts.diagnostics).has_value());
    CHECK(texts.diagnostics.errorCount() == 1);
  }
}

TEST_CASE("a flood of errors is counted, and silenced warnings take no room") {
  Texts texts;
  const SourceFile& file = texts.add(std::string(3000, '\n'));
  for (u32 at = 0; at < 3000; ++at) {
    texts.diagnostics.report(Code::Syntax, file.span(at, at), "error");
    texts.diagnostics.report(at < 2999 ? Code::Unused : Code::DuplicateAction, file.span(at, at), "warning");
  }
  const SeverityOverride off{Code::Unused, Severity::Off};
  texts.diagnostics.finish(texts.sources, {&off, 1});
  CHECK(texts.diagnostics.errorCount() == 3000);
  CHECK(texts.diagnostics.warningCount() == 1);
  CHECK(texts.diagnostics.omitted() == 3000 - Diagnostics::kMaxKept);
  CHECK(renderText(texts.diagnostics, texts.sources, false, 1).ends_with("... and 3000 more, not shown\n"));
}

TEST_CASE("an expression stands alone in any language") {
  Texts texts;
  for (auto [language, text] : {std::pair{Language::Adventure, "Ant#2.Legs[0] + 1"},
                                {Language::Carl, "[f -x] + 1"},
                                {Language::Scriptarin, "A DIV 2 + 1"},
                                {Language::Rea, "count(L) + 1"}}) {
    auto parsed = parseExpression(texts.sources, texts.all(text), language, texts.diagnostics);
    REQUIRE(parsed.has_value());
    CHECK(parsed->file[parsed->root].kind == ast::ExprKind::Chain);
  }
  CHECK(parseSend(texts.sources, texts.all("Guard.Wake"), texts.diagnostics).has_value());
  CHECK(!texts.diagnostics.hasErrors());
  for (const char* text : {"", "1 +", "(1", "1 2 3 4", "Wake(1)"}) {
    CAPTURE(text);
    Diagnostics diagnostics;
    CHECK(!parseSend(texts.sources, texts.all(text), diagnostics).has_value());
    CHECK(diagnostics.errorCount() == 1);
  }
}

TEST_CASE("a project in memory follows its manifest") {
  const MemoryFile files[] = {
      {"a.adv", ""}, {"acts/b.carl", ""}, {"left.rea", ""}, {"fabula.json", R"({"sources": ["acts", "./a.adv"]})"}};
  Diagnostics diagnostics;
  Project project = loadProject(files, diagnostics);
  REQUIRE(project.scripts.size() == 2);
  CHECK(project.sources[project.scripts[0]].path() == "acts/b.carl");
  CHECK(project.sources[project.scripts[1]].path() == "a.adv");
  CHECK(loadProject(std::span(files, 3), diagnostics).scripts.size() == 3);
  CHECK(!diagnostics.hasErrors());
}

}  // namespace fabula
