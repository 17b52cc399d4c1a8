// Random rules run over columns, and again by calling their code for each entity, which is what stepping does.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <cmath>

#include "compiler/driver/driver.hpp"
#include "vm/economy/plan.hpp"
#include "vm/internals/internals.hpp"
#include "vm/machine/machine.hpp"
#include "worlds.hpp"

namespace fabula::testing {
namespace {

/// Each capital after a `$` is an expression of a type: Int, Real, Bool, Point, String, Entity or List.
const std::map<char, std::vector<std::string_view>> kLeaves = {
    {'I', {"N", "N", "3", "0", "count(Ant)", "sum(Ant.N)", "count(Pals)", "level"}},
    {'R', {"X", "X", "0.5", "0.0", "dt", "sum(Ant.X)", "At.y", "first(Loads)"}},
    {'B', {"On", "true", "Boss = none", "Boss <> this"}},
    {'P', {"At", "(0, 0)"}},
    {'S', {"Tag", "\"b\"", "\"\""}},
    {'E', {"this", "this", "Boss", "first(Pals)", "queen"}},
    {'L', {"Pals"}}};
const std::map<char, std::vector<std::string_view>> kForms = {
    {'I', {"($I + $I)", "($I - $I)", "($I * $I)", "(-$I)", "abs($I)", "min($I, $I)", "max($I, $I)", "count($L)"}},
    {'R',
     {"($R + $I)", "($R - $R)", "($R * $R)", "($R / (abs($R) + X))", "(-$R)", "sqrt(abs($R) - 0.001 * N)",
      "min($R, $R)", "max($R, $R)", "length($P)", "distance($P, $P)", "(if Boss = none then $R else Boss.X)"}},
    {'B',
     {"($R < $R)", "($R >= $R)", "($I <= $I)", "($I = $I)", "($S < $S)", "($S <> $S)", "($E = $E)", "($P = $P)",
      "($B and $B)", "($B or $B)", "(not $B)", "(Boss <> none and Boss.On)"}},
    {'P', {"($P + $P)", "($P * $R)", "($R, $R)", "normalize($P)", "(-$P)"}},
    {'S', {"(if Boss = none then $S else Boss.Tag)"}},
    {'E', {"first($L)", "(if On then this else Boss).Boss"}},
    {'L', {"(if Boss = none then $L else Boss.Pals)"}}};

std::string expand(Dice& dice, std::string_view text, u32 depth) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '$') {
      result += text[i];
      continue;
    }
    const char type = text[++i];
    const std::vector<std::string_view>& forms = (depth == 0 || dice.oneIn(4) ? kLeaves : kForms).at(type);
    const std::string choice = fmt::format("(if $B then ${0} else ${0})", type);
    result += expand(dice, depth > 0 && dice.oneIn(6) ? choice : forms[dice.below(forms.size())], depth - 1);
  }
  return result;
}

std::shared_ptr<const Game> randomGame(Dice& dice) {
  std::string source =
      "Ant = { N: int; X: real; On: bool; At: Vector2; Tag: string; Boss: Ref Ant; Pals: List Ref Ant; Loads: List "
      "real }\n"
      "WORLD { queen = Ant { X = 1 } }\n";
  for (const char* rule :
       {"RULE Ant.N := $I", "RULE Ant.X := $R", "RULE Ant.On := $B", "RULE Ant.At := $P", "RULE Ant.Tag := $S",
        "RULE Ant.Boss := $E", "RULE Ant.Pals := $L", "REMOVE Ant WHEN N = 2 and $B",
        "SPAWN Ant { Tag = $S; At = $P; Boss = $E } FROM Ant WHEN N = 1 and $B"}) {
    if (!dice.oneIn(3)) source += expand(dice, rule, 3) + ";\n";
  }
  const MemoryFile files[] = {{"ants.rea", source}, {"level.scriptarin", "var level: integer := 5;"}};
  Diagnostics diagnostics;
  Project project = loadProject(files, diagnostics);
  std::optional<Module> module = compile(project, diagnostics);
  REQUIRE_MESSAGE(module, renderText(diagnostics, project.sources));
  return std::make_shared<Game>(std::move(*module));
}

World randomAnts(Dice& dice, u32 count) {
  const auto other = [&] {
    return dice.oneIn(4) ? Value() : Value{.kind = Value::Kind::Name, .integer = dice.below(count)};
  };
  World ants;
  for (u32 i = 0; i < count; ++i) {
    ants.push_back({.type = ReaTypeId(0),
                    .values = {Value::ofInt(dice.oneIn(900) ? i64{1} << 62 : dice.below(6)),
                               Value::ofReal(dice.oneIn(30) ? dice.pick({HUGE_VAL, -1e308}) : dice.between(-4, 4)),
                               Value::ofBool(dice.oneIn(2)), Value::ofPoint({1.0 * dice.below(3), 1.0 * dice.below(2)}),
                               Value::ofString(dice.pick({"", "a", "b", "é"})), other(),
                               dice.oneIn(3) ? Value() : Value::ofList({other(), other()}),
                               dice.oneIn(3) ? Value() : Value::ofList({Value::ofReal(dice.between(0, 1))})}});
  }
  return ants;
}

/// Everything about the ants, and the error that ended the game, if one did.
std::string outcome(const Machine& machine) {
  const Economy& economy = Internals::of(machine).economy;
  const Heap& heap = machine.state().heap;
  std::string text =
      machine.failure() ? describe(machine.module(), machine.failure()->location) + machine.failure()->message : "";
  for (const Slot ant : economy.entities(ReaTypeId(0))) {
    const auto real = [&](u32 slot) {
      return std::isnan(asReal(economy.load(ant, slot))) ? 1 : economy.load(ant, slot);
    };
    text += fmt::format("\n{} {} {} {} {} {} {} {}", economy.serialOf(ant), economy.load(ant, 0), real(1),
                        economy.load(ant, 2), real(3), real(4), heap.text(economy.load(ant, 5)), economy.load(ant, 6));
    for (u32 i = 0; i < heap.size(economy.load(ant, 7)); ++i)
      text += fmt::format(" {}", heap.slots(economy.load(ant, 7))[i]);
  }
  return text;
}

struct PauseAt : Observer {
  bool statement(FunctionId, u32) override { return --left == 0; }
  i64 left = 0;
};

Status play(Machine& machine, const World& ants) {
  machine.start(ants);
  machine.advance(3 * Options().frame);
  return machine.run();
}

TEST_CASE("rules give the same bits, and the same errors, over columns as when they are called") {
  u32 failures = 0;
  const u64 count = games(60);
  for (u64 seed = 0; seed < count; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const std::shared_ptr<const Game> game = randomGame(dice);
    for (const economy::RulePlan& rule : game->program().economy.parts().rules) {
      for (const economy::RulePart& part : rule.parts)
        REQUIRE(part.program.has_value() == static_cast<bool>(part.function));
    }
    const World ants = randomAnts(dice, dice.pick({3U, 30U, 30U, 290U}));
    Host host;
    Machine columns(game, host), called(game, host), resumed(game, host);
    play(columns, ants);
    failures += columns.failure().has_value();

    PauseAt observer;
    observer.left = 1 + dice.below(5 * ants.size());
    called.observe(&observer, true);
    const bool paused = play(called, ants) == Status::Paused;
    resumed.restore(called.state());
    if (paused) {
      called.run();
      resumed.run();
    }
    CHECK(outcome(called) == outcome(columns));
    CHECK(outcome(resumed) == outcome(columns));
  }
  CHECK(failures > count / 10);
  CHECK(failures < count * 3 / 4);
}

TEST_CASE("rules give the same bits on several threads") {
  for (u64 seed = 0; seed < games(1); ++seed) {
    CAPTURE(seed);
    Dice dice(seed + 1);
    const std::shared_ptr<const Game> game = randomGame(dice);
    const World ants = randomAnts(dice, 40'000);
    Host host;
    Machine one(game, host, {.threads = 1}), three(game, host, {.threads = 3});
    Internals::of(one).economy.setOptions({1, EconomyOptions::Vectors::Portable});
    play(one, ants);
    play(three, ants);
    CHECK((outcome(one) == outcome(three)));
  }
}

}  // namespace
}  // namespace fabula::testing
