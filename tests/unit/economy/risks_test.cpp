// What economyRisks says, against really running the economy.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "compiler/driver/driver.hpp"
#include "vm/analysis/economy_risks.hpp"
#include "vm/machine/machine.hpp"
#include "worlds.hpp"

namespace fabula::testing {
namespace {

struct Trial {
  std::shared_ptr<const Game> game;
  std::vector<EconomyRisk> risks;
  std::optional<Failure> failure;
};

/// The clauses stand in line 1. They may define an action, `Act`, of which each T is then a source.
Trial tryOut(const std::string& clauses, const std::string& script = "", u32 more = 0) {
  std::string source = fmt::format(
      "{}\nT = {{ N: int; M: int; X: real; Y: real; S: string; On: bool; Position: Vector2; Boss: Ref T; "
      "Pals: List Ref T; Ns: List int{} }}\nNobody = {{ N: int }}\n"
      "WORLD {{ a = T {{ N = 5; M = 3; X = 1; Y = 2; S = \"a\"; Boss = b }}; b = T {{ N = 5; M = 2; Y = 4; Boss = a }}",
      clauses, clauses.find("Act =") != std::string::npos ? "; A: Act" : "");
  for (u32 i = 0; i < more; ++i) source += "; T { Y = 1; Boss = a }";
  source += " }";
  const MemoryFile files[] = {{"a.rea", source}, {"b.scriptarin", script}};
  Diagnostics diagnostics;
  Project project = loadProject(files, diagnostics);
  std::optional<Module> module = compile(project, diagnostics);
  REQUIRE_MESSAGE(module, renderText(diagnostics, project.sources));
  const auto game = std::make_shared<Game>(std::move(*module));
  Host nobody;
  Machine machine(game, nobody, {.maxMemory = 1 << 20});
  machine.start();
  machine.advance(200 * Options().frame);
  machine.run();
  return {game, economyRisks(game->module()), machine.failure()};
}

void checkFails(const Trial& trial, std::string_view word) {
  CHECK(trial.failure);
  REQUIRE(!trial.risks.empty());
  CHECK_MESSAGE(trial.risks[0].message.find(word) != std::string::npos, trial.risks[0].message);
  CHECK(trial.risks[0].location.line == 1);
}

void checkSafe(const Trial& trial) {
  CHECK(!trial.failure);
  for (const EconomyRisk& risk : trial.risks) FAIL_CHECK(risk.message);
}

TEST_CASE("each way in which an economy really fails is a risk") {
  for (const auto& row : std::initializer_list<std::pair<const char*, const char*>>{
           {"Act = TARGET T; TRANSFER CONSTANT N := N * 2", "overflow"},
           {"Act = TARGET T; TRANSFER N := N * 2", "overflow"},
           {"Act = TARGET T, Self; TRANSFER CONSTANT N := N", "overflow"},
           {"Act = TARGET T; TRANSFER CONSTANT N := N; TRANSFER CONSTANT N := N", "overflow"},
           {"Act = TARGET Self; THRESHOLD N 1; OUTPUT M := N * 2; OUTPUT N := M", "overflow"},
           {"RULE T.N := N + N", "overflow"},
           {"RULE T.N := sum(T.N)", "overflow"},
           {"RULE T.N := sum(Ns) + 1; RULE T.Ns := [N, N, N]", "overflow"},
           {"RULE T.N := N + 100000000000000000", "overflow"},
           {"RULE T.N := N + 1; RULE T.M := N * 100000000000000000", "overflow"},
           {"RULE T.N := N - 1; RULE T.X := Y / N", "zero"},
           {"RULE T.Y := if X >= 0 then 1 / X else 0", "zero"},
           {"RULE T.X := 1 / Y; Act = TARGET Self; THRESHOLD N 1; OUTPUT Y := 0", "zero"},
           {"RULE T.X := sqrt(Y); Act = TARGET T; TRANSFER X + Y * 90", "negative"},
           {"RULE T.N := Boss.M; REMOVE T WHEN M = 2", "none"},
           {"RULE T.N := Boss.M; RULE T.Boss := none", "none"},
           {"RULE T.N := first(Pals).M", "none"},
           {"RULE T.S := S + Boss.S", "memory"},
           {"SPAWN T { N = 1 } FROM T WHEN N > 0", "memory"}}) {
    const std::string clauses = row.first;
    CAPTURE(clauses);
    checkFails(tryOut(clauses), row.second);
  }
  checkFails(tryOut("Act = TARGET T; INSERT this -> Pals", "", 2100), "memory");
}

TEST_CASE("what scripts compute and keep in globals counts") {
  const std::string ratio = "function Ratio(A: integer): real; begin return 1 / (A - 5); end;";
  const std::string twice = "function Twice(A: real): real; begin return 2 * A; end;";
  checkFails(tryOut("RULE T.X := Ratio(N)", ratio), "runs code");
  checkSafe(tryOut("RULE T.X := Twice(X)", twice));
  checkSafe(tryOut("RULE T.X := 1 / Scale", "var Scale: integer := 2;"));
  checkFails(tryOut("RULE T.X := 1 / Scale",
                    "var Scale: integer := 2; class Main; state S; initial; begin init: Scale := 0; end;"),
             "zero");
}

TEST_CASE("a world file's entities count, and so does code that stores into a field") {
  const Trial trial = tryOut("RULE T.X := 1 / N");
  checkSafe(trial);
  Module module = trial.game->module();
  const ReaSeed blank{.type = ReaTypeId(0)};
  CHECK(economyRisks(module, {&blank, 1}).size() == 1);
  const SnippetResult store = SnippetCompiler(module).compile(SnippetKind::Assignment, "a.N = 0");
  REQUIRE(store.snippet);
  const Snippet snippet = store.snippet.value_or(Snippet());
  module.functions.add(snippet.function);
  module.texts.insert(module.texts.end(), snippet.texts.begin(), snippet.texts.end());
  CHECK(economyRisks(module).size() == 1);
}

TEST_CASE("an economy that can't fail has no risk") {
  for (const std::string clauses : {
           "Act = TARGET T; RADIUS X; TRANSFER X + Y * 1e300; RULE T.X := X * 1e200; RULE T.Position := (X - X, X)",
           "Act = TARGET T; TRANSFER CONSTANT N := M * 7; THRESHOLD N 3; OUTPUT On := true",
           "Act = TARGET T; TRANSFER CONSTANT N := N",
           "Act = TARGET T; INSERT this -> Pals; INSERT M -> Ns; RULE T.N := sum(Ns) + sum(Pals.M) + count(Pals)",
           "Act = TARGET T; INSERT this -> Pals; RULE T.N := if count(Pals) > 0 then first(Pals).M else 0",
           "RULE T.N := N + 1; RULE T.M := if On then 0 else M - 2; RULE T.X := 1 / N",
           "RULE T.N := if N < 10 then N + 1 else 0; RULE T.M := N * N * N",
           "RULE T.N := min(N * 2, 1000)",
           "RULE T.X := N / Y + dt / 2 + sqrt(X * X + Y) + 1 / count(T)",
           "RULE T.X := if X - Y <> 0 then 1 / (X - Y) else sqrt(max(X, 0))",
           "RULE T.Position := if length(Position) > 0 then Position / length(Position) else (1, 2)",
           "RULE T.N := Boss.Boss.N",
           "RULE T.N := if Boss <> none and Boss.M > 0 then Boss.M else 0; REMOVE T WHEN M = 2",
           "RULE T.S := \"no. \" + N",
           "SPAWN T { } FROM Nobody; RULE Nobody.N := N * N + 2",
           "SPAWN T { } FROM T WHEN On; FIRE \"Tick\" FROM T",
       }) {
    CAPTURE(clauses);
    checkSafe(tryOut(clauses));
  }
}

std::string randomClause(Dice& dice, std::string_view form, u32 depth) {
  const auto choose = [&](char type) -> std::string_view {
    const bool leaf = depth == 0 || dice.oneIn(3);
    if (type == 'B') return dice.pick({"$I < $I", "$I >= $I", "$I <> $I", "$R > $R", "$R = $R", "Boss <> none"});
    if (type == 'I' && leaf) return dice.pick({"N", "M", "0", "1", "4", "Boss.N", "count(Ns)", "sum(Ns)", "first(Ns)"});
    if (type == 'I') {
      return dice.pick(
          {"($I + $I)", "($I - $I)", "($I * $I)", "min($I, $I)", "max($I, $I)", "abs($I)", "(if $B then $I else $I)"});
    }
    if (leaf) return dice.pick({"X", "Y", "0.0", "1.5", "dt", "(0.0 + $I)"});
    return dice.pick({"($R + $R)", "($R - $R)", "($R * $R)", "($R / $R)", "($R / $I)", "sqrt($R)", "max($R, $R)",
                      "min($R, $R)", "(-$R)", "(if $B then $R else $R)"});
  };
  std::string text;
  for (std::size_t at = 0; at < form.size(); ++at) {
    text +=
        form[at] == '$' ? randomClause(dice, choose(form[++at]), depth == 0 ? 0 : depth - 1) : std::string(1, form[at]);
  }
  return text;
}

TEST_CASE("a random economy that fails has a risk") {
  u32 failed = 0, proved = 0;
  const u64 count = games(300);
  for (u64 seed = 0; seed < count; ++seed) {
    Dice dice(seed);
    std::string clauses;
    for (const char* form : {"RULE T.N := $I", "RULE T.M := $I", "RULE T.X := $R", "RULE T.Y := $R", "REMOVE T WHEN $B",
                             "Act = TARGET T; INSERT N -> Ns; TRANSFER CONSTANT M := N * 2"}) {
      if (dice.oneIn(2)) clauses += randomClause(dice, form, 2) + "; ";
    }
    CAPTURE(clauses);
    const Trial trial = tryOut(clauses);
    if (trial.failure) REQUIRE(!trial.risks.empty());
    failed += trial.failure ? 1 : 0;
    proved += trial.risks.empty() ? 1 : 0;
  }
  CHECK(failed > count / 10);
  CHECK(proved > count / 4);
}

}  // namespace
}  // namespace fabula::testing
