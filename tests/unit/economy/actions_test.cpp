#include <doctest/doctest.h>

#include <cmath>

#include "worlds.hpp"

namespace fabula::testing {
namespace {

using Vectors = EconomyOptions::Vectors;
constexpr double kSeconds = 0.25;

bool alike(double a, double b, double slack) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) && std::isnan(b);
  return slack == 0 ? realSlot(a) == realSlot(b) : a == b || std::abs(a - b) <= slack;
}

bool alike(const Value& a, const Value& b, double slack) {
  return a.kind == b.kind && a.integer == b.integer && a.text == b.text && alike(a.point.x, b.point.x, slack) &&
         alike(a.point.y, b.point.y, slack) &&
         std::ranges::equal(a.items, b.items, [&](const Value& x, const Value& y) { return alike(x, y, slack); });
}

/// Empty if there is none.
std::string difference(const Module& module, const World& got, const World& wanted, double slack = 0) {
  if (got.size() != wanted.size()) return "the number of entities";
  for (std::size_t i = 0; i < got.size(); ++i) {
    for (std::size_t f = 0; f < got[i].values.size(); ++f) {
      if (alike(got[i].values[f], wanted[i].values[f], slack)) continue;
      return got[i].name + "." + module.reaTypes[got[i].type].columns[f].name + " is " + toText(got[i].values[f]) +
             ", not " + toText(wanted[i].values[f]);
    }
  }
  return "";
}

void compareWithLoops(const Module& module, const World& seeds) {
  const EconomyPlan plan(module);
  Simulation simulation(module, plan);
  simulation.economy.add(seeds);
  const World wanted = runByNestedLoops(module, simulation.world(), kSeconds);
  simulation.frame(kSeconds);
  CHECK(difference(module, simulation.world(), wanted, 1e-6) == "");
}

Module withAction(ReaAction action) {
  Module module = twoTypes();
  module.reaTypes[kShip].actions.push_back(module.reaActions.add(std::move(action)));
  return module;
}

ReaSeed ship(std::string name, Value boss = {}) {
  ReaSeed seed{std::move(name), kShip, std::vector<Value>(12)};
  seed.values[11] = std::move(boss);
  return seed;
}

TEST_CASE("random actions do what nested loops do") {
  for (u64 seed = 0; seed < games(100); ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    Module module = twoTypes();
    addRandomActions(module, dice, true);
    compareWithLoops(module, randomWorld(module, dice, dice.pick({1U, 2U, 9U, 60U, 60U, 100U, 130U})));
  }
}

TEST_CASE("threads, vector instructions, stepping and reloading change no bit") {
  for (u64 seed = 0; seed < games(3); ++seed) {
    CAPTURE(seed);
    Dice dice(seed + 1000);
    Module module = twoTypes();
    addRandomActions(module, dice, false);
    const EconomyPlan plan(module);
    Simulation plain(module, plan, {1, Vectors::Portable}), wide(module, plan, {4, Vectors::Best});
    plain.economy.add(randomWorld(module, dice, 5000));
    plain.frame(kSeconds);
    // Entities that have come and gone leave other handles behind.
    CHECK_THROWS(wide.economy.add(World{ship("a"), ship("b"), ship("c", Value::ofName("nobody"))}));
    wide.economy.add(plain.world());
    plain.frame(kSeconds);
    wide.frame(kSeconds, true);
    CHECK(difference(module, wide.world(), plain.world()) == "");
  }
}

TEST_CASE("a copy of the state and the heap goes on as the original does, and nothing leaks") {
  const Module module =
      withAction({.targets = {kShip, kBase},
                  .radius = ReaOperand{.literal = Value::ofReal(13)},
                  .transfers = {{ReaTransfer::Kind::Set, true, "Tag", {.literal = Value::ofString("seen")}}},
                  .inserts = {{"Tag", "Tags"}}});
  const EconomyPlan plan(module);
  Simulation first(module, plan), second(module, plan);
  Dice dice(5);
  first.economy.add(randomWorld(module, dice, 300));
  for (int frame = 0; frame < 3; ++frame) first.frame(kSeconds);
  second.state = first.state;
  second.heap = first.heap;
  const u64 used = first.heap.arena().usedBytes();
  for (int frame = 0; frame < 3; ++frame) {
    first.frame(kSeconds);
    second.frame(kSeconds);
  }
  CHECK(difference(module, second.world(), first.world()) == "");
  CHECK(first.heap.arena().usedBytes() == used);
}

TEST_CASE("one huge or infinite amount doesn't spoil what its own source gets") {
  const Module module =
      withAction({.targets = {kShip}, .transfers = {{ReaTransfer::Kind::Set, true, "Life", {"Gold"}}}});
  for (const double huge : {1e300, HUGE_VAL}) {
    World world(100, ship(""));
    for (ReaSeed& seed : world) seed.values[4] = Value::ofReal(1);
    world[40].values[4] = Value::ofReal(huge);
    const EconomyPlan plan(module);
    Simulation simulation(module, plan);
    simulation.economy.add(world);
    simulation.frame(kSeconds);
    CHECK(simulation.world()[40].values[5].number() == 99);
    CHECK(simulation.world()[41].values[5].number() == huge);
  }
}

TEST_CASE("an action is announced while stepping, with its sources and their targets") {
  const Module module =
      withAction({.targets = {kBase, kShip}, .restriction = {{ReaTest::Kind::Equal, "Boss", {"Boss"}}}});
  const EconomyPlan plan(module);
  Simulation simulation(module, plan);
  CHECK_FALSE(simulation.economy.hasWork());
  const std::vector<Slot> all =
      simulation.economy.add(World{ship("a"), {"b", kBase}, ship("c", Value::ofName("a")), ship("d")});
  CHECK(simulation.economy.hasWork());
  const FrameStep step = simulation.economy.step({.stepping = true});
  REQUIRE(step.kind == FrameStep::Kind::Action);
  CHECK(simulation.economy.sources(step.action) == std::vector{all[0], all[2], all[3]});
  CHECK(simulation.economy.targets(step.action, all[0]) == std::vector{all[1], all[3]});
  CHECK(simulation.economy.targets(step.action, all[2]).empty());
  CHECK(simulation.economy.step({.stepping = true}).kind == FrameStep::Kind::Done);
}

TEST_CASE("seeds are added whole or not at all") {
  const Module module = twoTypes();
  const EconomyPlan plan(module);
  Simulation simulation(module, plan);
  Economy& economy = simulation.economy;
  const std::vector<u64> serials = {4, 9, 12};
  const std::vector<Slot> all = economy.add(
      World{ship("a", Value::ofName("b")), ship("b", {.kind = Value::Kind::Name, .integer = 2}), ship("")}, serials);
  const u32 boss = module.reaTypes[kShip].columns[11].slot;
  CHECK(economy.load(all[0], boss) == all[1]);
  CHECK(economy.load(all[1], boss) == all[2]);
  CHECK(economy.serialOf(all[1]) == 9);
  CHECK(economy.named("b") == all[1]);
  CHECK(economy.named("b", kBase) == 0);

  const u64 used = simulation.heap.arena().usedBytes();
  for (const ReaSeed& wrong : {ship("a"), ship("y", Value::ofName("z")), ship("y", Value::ofInt(1)),
                               ReaSeed{"y", ReaTypeId(7)}, ReaSeed{"y", kShip, {Value::ofString("here")}}}) {
    CHECK_THROWS_AS(economy.add(World{ship("x"), wrong}), ScriptError);
  }
  simulation.heap.arena().setLimit(used + 4000);
  CHECK_THROWS_AS(economy.add(World(100, ship(""))), ScriptError);
  CHECK(economy.count(kShip) == 3);
  CHECK(economy.named("x") == 0);
  CHECK(simulation.heap.arena().usedBytes() == used);
}

TEST_CASE("a module whose clauses don't fit its types is refused") {
  using Kind = ReaTransfer::Kind;
  const std::vector<ReaAction> wrong = {
      {.targets = {ReaTypeId(9)}},
      {.targets = {kShip}, .restriction = {{ReaTest::Kind::And}}},
      {.targets = {kShip},
       .restriction = {{ReaTest::Kind::Equal, "Tag", {"Tag"}}, {ReaTest::Kind::Equal, "Tag", {"Tag"}}}},
      {.targets = {kShip}, .restriction = {{ReaTest::Kind::Equal, "Tag", {"Gold"}}}},
      {.targets = {kShip}, .restriction = {{ReaTest::Kind::Less, "Boss", {"Boss"}}}},
      {.targets = {kShip}, .radius = ReaOperand{"Tag"}},
      {.targets = {kShip}, .transfers = {{Kind::Add, true, "Wall", {"Gold"}}}},
      {.targets = {kShip}, .transfers = {{Kind::Add, true, "Tag", {"Tag"}}}},
      {.targets = {kShip}, .transfers = {{Kind::Add, false, "Gold", {"Team"}}}},
      {.targets = {kShip}, .transfers = {{Kind::Set, true, "Tags", {"Seen"}}}},
      {.targets = {kBase}, .inserts = {{"", "Mates"}}},
      {.targets = {kShip}, .inserts = {{"Gold", "Tags"}}},
      {.targets = {kShip}, .outputs = {{Kind::Set, false, "Boss", {.literal = Value::ofInt(1)}}}},
  };
  for (const ReaAction& action : wrong) CHECK_THROWS_AS(EconomyPlan(withAction(action)), ScriptError);
  Module module = twoTypes();
  module.reaRules.push_back({.source = kShip, .writes = {{0, FunctionId(3)}}});
  CHECK_THROWS_AS(EconomyPlan{module}, ScriptError);
  module = twoTypes();
  module.reaTypes[kShip].columns[1].slot = 1;
  CHECK_THROWS_AS(EconomyPlan{module}, ScriptError);
}

}  // namespace
}  // namespace fabula::testing
