#include <limits>
#include <thread>
#include <vector>

#include "hosts.hpp"

namespace {

using namespace hosts;

/// A host that writes down what it is told, and takes every line and walk if asked to.
struct Recorder {
  std::string trace;
  std::vector<FabulaRequest> taken, cancelled;
  FabulaPoint destination{};

  FabulaConfig config(bool takes = false) {
    FabulaConfig made{.user = this};
    made.effect = [](FabulaVM*, void* user, const FabulaEffect* effect) {
      std::string& text = static_cast<Recorder*>(user)->trace;
      text += std::to_string(effect->time) + " " + effect->name;
      for (size_t i = 0; i < effect->count; ++i) {
        text += ' ';
        text += effect->args[i].text != nullptr ? effect->args[i].text : std::to_string(effect->args[i].integer);
      }
      text += '\n';
    };
    made.cancel = [](FabulaVM*, void* user, FabulaRequest request) {
      static_cast<Recorder*>(user)->cancelled.push_back(request);
    };
    if (!takes) return made;
    made.take_over = [](FabulaVM*, void* user, const FabulaOffer* offer) {
      auto& self = *static_cast<Recorder*>(user);
      self.taken.push_back(offer->request);
      if (offer->path_size > 0) self.destination = offer->path[offer->path_size - 1];
      return true;
    };
    return made;
  }
};

constexpr const char* kShed = R"(
verbs Take
var taken = 0
item rake "a rake"
room shed "A shed." {
  walkable (0, 0) (200, 0) (200, 100) (0, 100)
  player you at (10, 50)
  object rake at (110, 50)
}
script take on Take rake { walkToObj(you, rake) sayLine(you, "Mine.") varIncr(taken, 1) inventoryAdd(rake) }
)";

}  // namespace

TEST_CASE("the compiler places its diagnostics") {
  const FabulaSource typo = source("typo.adv", "var coins = 3\nlog(coins + cions)\n");
  FabulaBuild* build = nullptr;
  REQUIRE(fabula_compile(&typo, 1, &build, nullptr) == FABULA_OK);
  CHECK(build->module == nullptr);
  REQUIRE(build->diagnostic_count == 1);
  CHECK(std::string(build->diagnostics[0].code) == "unknown-name");
  CHECK(build->diagnostics[0].line == 2);
  CHECK(build->diagnostics[0].column == 13);
  fabula_build_free(build);
  CHECK(fabula_compile(nullptr, 1, &build, nullptr) == FABULA_MISUSE);
  CHECK(build == nullptr);
}

TEST_CASE("a module keeps its sources' text only if it is asked to") {
  const FabulaSource script = source("game.adv", "log(1) // The butler did it.");
  CHECK(bytesOf({script}).find("butler") == std::string::npos);
  FabulaBuild* build = nullptr;
  REQUIRE(fabula_compile_with_source(&script, 1, &build, nullptr) == FABULA_OK);
  CHECK(std::string(static_cast<const char*>(build->module), build->module_size).find("butler") != std::string::npos);
  fabula_build_free(build);
}

TEST_CASE("a module that is cut short is bad data") {
  const std::string bytes = bytesOf({source("shed.adv", kShed)});
  FabulaModule* module = nullptr;
  FabulaError error{};
  CHECK(fabula_module_new(bytes.data(), bytes.size() / 2, &module, &error) == FABULA_BAD_DATA);
  CHECK(std::strstr(error.message, "cut short") != nullptr);
  CHECK_THROWS_AS(Module(""), Error);
}

TEST_CASE("the host decides when a walk and a line end") {
  Recorder host;
  const VM vm(Module(bytesOf({source("shed.adv", kShed)})), host.config(true));
  CHECK(fabula_advance(vm, 1) == FABULA_MISUSE);
  REQUIRE(fabula_start(vm) == FABULA_OK);
  CHECK(fabula_start(vm) == FABULA_MISUSE);
  CHECK(fabula_sentence(vm, "Take", "hoe", nullptr) == FABULA_REFUSED);
  REQUIRE(fabula_sentence(vm, "Take", "rake", nullptr) == FABULA_OK);
  REQUIRE(fabula_advance(vm, 60'000'000) == FABULA_OK);
  REQUIRE(host.taken.size() == 1);
  CHECK(host.destination.x == 110);
  REQUIRE(fabula_finish(vm, host.taken[0], nullptr) == FABULA_OK);
  CHECK(fabula_finish(vm, host.taken[0], nullptr) == FABULA_MISUSE);
  REQUIRE(host.taken.size() == 2);

  const std::string save = vm.save();
  CHECK(fabula_load(vm, save.data(), save.size() - 1, false) == FABULA_BAD_DATA);
  CHECK(host.cancelled.empty());
  REQUIRE(fabula_load(vm, save.data(), save.size(), false) == FABULA_OK);
  CHECK(host.cancelled == std::vector{host.taken[1]});
  CHECK(fabula_finish(vm, host.taken[1], nullptr) == FABULA_MISUSE);
  REQUIRE(host.taken.size() == 3);
  CHECK(global(vm, "taken").real == 0);
  REQUIRE(fabula_finish(vm, host.taken[2], nullptr) == FABULA_OK);
  CHECK(global(vm, "taken").real == 1);

  FabulaValue view{};
  REQUIRE(fabula_look(vm, &view) == FABULA_OK);
  CHECK(std::string(fabula_member(&view, "room")->text) == "shed");
  CHECK(fabula_member(&view, "inventory")->size == 1);
  CHECK(fabula_member(&view, "weather")->kind == FABULA_NONE);
}

TEST_CASE("a host may take over a click's walk, and is busy with a line that it has taken") {
  Recorder host;
  const VM vm(Module(bytesOf({source("shed.adv", kShed)})), host.config(true));
  const auto busy = [&] {
    FabulaValue view{};
    REQUIRE(fabula_look(vm, &view) == FABULA_OK);
    return fabula_member(&view, "busy")->integer != 0;
  };
  REQUIRE(fabula_start(vm) == FABULA_OK);
  CHECK(fabula_walk(vm, std::numeric_limits<double>::quiet_NaN(), 0) == FABULA_REFUSED);
  REQUIRE(fabula_walk(vm, 500, 50) == FABULA_OK);
  CHECK(host.destination.x == 200);
  CHECK(!busy());

  const std::string save = vm.save();
  REQUIRE(fabula_load(vm, save.data(), save.size(), false) == FABULA_OK);
  REQUIRE(host.taken.size() == 2);
  REQUIRE(fabula_finish(vm, host.taken[1], nullptr) == FABULA_OK);
  REQUIRE(fabula_walk(vm, 0, 0) == FABULA_OK);
  REQUIRE(fabula_sentence(vm, "Take", "rake", nullptr) == FABULA_OK);
  REQUIRE(host.taken.size() == 4);
  CHECK(host.cancelled == std::vector{host.taken[0], host.taken[2]});
  REQUIRE(fabula_finish(vm, host.taken[3], nullptr) == FABULA_OK);
  CHECK(busy());
  REQUIRE(fabula_finish(vm, host.taken.back(), nullptr) == FABULA_OK);
  CHECK(!busy());
}

TEST_CASE("functions, fields and classes reach the host") {
  Doors host;
  {
    const VM vm(scriptarin(kDoors), host.config());
    REQUIRE(fabula_start(vm) == FABULA_OK);
    CHECK(host.alive == 1);
    FabulaValue value{};
    const FabulaValue three = fabula_int(3), text = fabula_string("three");
    REQUIRE(fabula_call(vm, "Ask", &three, 1, &value) == FABULA_OK);
    CHECK(value.integer == 7);
    CHECK(fabula_call(vm, "Ask", &text, 1, &value) == FABULA_REFUSED);
    CHECK(fabula_call(vm, "Ask", nullptr, 1, &value) == FABULA_MISUSE);

    REQUIRE(fabula_set_field(vm, host.door, "Knocks", fabula_int(4)) == FABULA_OK);
    CHECK(fabula_set_field(vm, host.door, "Angle", three) == FABULA_REFUSED);
    CHECK(fabula_set_field(vm, host.door, "Name", text) == FABULA_REFUSED);
    REQUIRE(fabula_send(vm, "Door", "Knock", &three, 1) == FABULA_OK);
    CHECK(host.angle == 15);

    const FabulaEntity before = host.door;
    const std::string save = vm.save();
    REQUIRE(fabula_load(vm, save.data(), save.size(), false) == FABULA_OK);
    CHECK(host.alive == 1);
    CHECK(fabula_get_field(vm, before, "Knocks", &value) == FABULA_MISUSE);
    CHECK(fabula_get_field(vm, ~FabulaEntity{0}, "Knocks", &value) == FABULA_MISUSE);
    REQUIRE(fabula_get_field(vm, host.door, "Knocks", &value) == FABULA_OK);
    CHECK(value.integer == 7);

    CHECK(fabula_finish(vm, host.swing, &text) == FABULA_REFUSED);
    REQUIRE(fabula_finish(vm, host.swing, &three) == FABULA_OK);
    REQUIRE(fabula_advance(vm, 40'000) == FABULA_OK);
    CHECK(global(vm, "Seen").integer == 3);
  }
  CHECK(host.alive == 0);
}

TEST_CASE("bindings are checked before anything runs") {
  const Module module = scriptarin(kDoors);
  CHECK_THROWS_WITH(VM{module}, doctest::Contains("Door.Swing needs a binding of 'latent (real): int'"));
  CHECK_NOTHROW(VM(module, {.stand_in = true}));
  Doors host;
  host.functions[0].signature = "(real): int";
  CHECK_THROWS_WITH(VM(module, host.config()),
                    doctest::Contains("declared as '(int): int', but bound as '(real): int'"));
}

TEST_CASE("a callback may read its VM, but not change it") {
  Doors host;
  host.functions[0].call = [](FabulaVM* vm, const FabulaCall*) {
    FabulaRequest request = 0;
    CHECK(fabula_advance(vm, 1) == FABULA_MISUSE);
    CHECK(fabula_set_global(vm, "Seen", fabula_int(1)) == FABULA_MISUSE);
    CHECK(fabula_defer(vm, &request) == FABULA_MISUSE);
    CHECK(fabula_vm_free(vm) == FABULA_MISUSE);
    fabula_return(vm, global(vm, "Seen"));
  };
  const VM vm(scriptarin(kDoors), host.config());
  REQUIRE(fabula_start(vm) == FABULA_OK);
  REQUIRE(fabula_set_global(vm, "Seen", fabula_int(41)) == FABULA_OK);
  FabulaValue value = fabula_int(0);
  REQUIRE(fabula_call(vm, "Ask", &value, 1, &value) == FABULA_OK);
  CHECK(value.integer == 42);
  CHECK(fabula_return(vm, value) == FABULA_MISUSE);
  CHECK(fabula_fire(vm, nullptr) == FABULA_MISUSE);
  CHECK(fabula_fire(nullptr, "Rain") == FABULA_MISUSE);
}

TEST_CASE("a host's failure fails the script, and a load goes on from it") {
  const std::array<std::pair<FabulaCallback, const char*>, 3> faults{
      {{[](FabulaVM* vm, const FabulaCall*) { fabula_fail(vm, "jammed"); }, "jammed"},
       {[](FabulaVM* vm, const FabulaCall*) { fabula_return(vm, fabula_string("x")); }, "Twice doesn't fit"},
       {[](FabulaVM*, const FabulaCall*) { throw std::logic_error("rusty"); }, "the host threw: rusty"}}};
  const Module module = scriptarin(kDoors);
  for (const auto& [callback, message] : faults) {
    Doors host;
    host.functions[0].call = callback;
    const VM vm(module, host.config());
    REQUIRE(fabula_start(vm) == FABULA_OK);
    const std::string save = vm.save();
    const FabulaValue one = fabula_int(1);
    CHECK(fabula_call(vm, "Ask", &one, 1, nullptr) == FABULA_FAILED);
    CHECK(says(vm, message));
    CHECK(says(vm, "game.scriptarin:4:"));
    CHECK(fabula_advance(vm, 1) == FABULA_FAILED);
    CHECK(fabula_load(vm, save.data(), save.size(), false) == FABULA_OK);
    CHECK(fabula_advance(vm, 1) == FABULA_OK);
  }
}

TEST_CASE("records and lists pass both ways") {
  const VM vm(scriptarin("type Crew = record Boat: string; Ages: array of integer; end;\nvar Ours, Theirs: Crew;"));
  REQUIRE(fabula_start(vm) == FABULA_OK);
  const std::array ages{fabula_int(30), fabula_int(61)};
  std::array members{fabula_string("Tern"), FabulaValue{.kind = FABULA_LIST, .size = 2, .items = ages.data()}};
  const FabulaValue crew{.kind = FABULA_RECORD, .size = 2, .items = members.data()};
  CHECK(fabula_set_global(vm, "Ours", crew) == FABULA_MISUSE);
  members[0].key = "Boat";
  members[1].key = "Ages";
  REQUIRE(fabula_set_global(vm, "Ours", crew) == FABULA_OK);
  REQUIRE(fabula_set_global(vm, "Theirs", global(vm, "Ours")) == FABULA_OK);
  const FabulaValue copy = global(vm, "Theirs");
  CHECK(std::string(fabula_member(&copy, "Boat")->text) == "Tern");
  CHECK(fabula_member(&copy, "Ages")->items[1].integer == 61);
}

TEST_CASE("dictionaries pass both ways") {
  const VM vm(scriptarin("var Ours, Theirs: dictionary of integer to string;"));
  REQUIRE(fabula_start(vm) == FABULA_OK);
  const std::array items{fabula_int(7), fabula_string("Tern"), fabula_int(2), fabula_string("Gull")};
  CHECK(fabula_set_global(vm, "Ours", {.kind = FABULA_DICTIONARY, .size = 3, .items = items.data()}) == FABULA_MISUSE);
  REQUIRE(fabula_set_global(vm, "Ours", {.kind = FABULA_DICTIONARY, .size = 4, .items = items.data()}) == FABULA_OK);
  REQUIRE(fabula_set_global(vm, "Theirs", global(vm, "Ours")) == FABULA_OK);
  const FabulaValue copy = global(vm, "Theirs");
  REQUIRE(copy.size == 4);
  CHECK(copy.items[0].integer == 7);
  CHECK(std::string(fabula_member(&copy, "2")->text) == "Gull");
}

TEST_CASE("the limits stop a script") {
  const Module module = scriptarin(
      "procedure Spin(); begin while true do begin end; end;\n"
      "procedure Hoard(); var A: array of integer; begin SetLength(A, 1000000); end;");
  for (const char* routine : {"Spin", "Hoard"}) {
    const VM vm(module, {.max_steps = 1000, .max_memory = 100'000});
    REQUIRE(fabula_start(vm) == FABULA_OK);
    CHECK(fabula_call(vm, routine, nullptr, 0, nullptr) == FABULA_FAILED);
    CHECK(says(vm, "limit"));
  }
}

TEST_CASE("a reload keeps the state, or else the old code") {
  const VM vm(scriptarin("var Gold: integer; function Worth(): integer; begin return Gold; end;"));
  REQUIRE(fabula_start(vm) == FABULA_OK);
  REQUIRE(fabula_set_global(vm, "Gold", fabula_int(4)) == FABULA_OK);
  const Module retyped = scriptarin("var Gold: string;");
  CHECK(fabula_reload(vm, retyped, false) == FABULA_REFUSED);
  CHECK(says(vm, "Gold"));
  REQUIRE(fabula_reload(vm, scriptarin("var Gold: integer; function Worth(): integer; begin return 2 * Gold; end;"),
                        false) == FABULA_OK);
  FabulaValue value{};
  REQUIRE(fabula_call(vm, "Worth", nullptr, 0, &value) == FABULA_OK);
  CHECK(value.integer == 8);
  CHECK(fabula_reload(vm, retyped, true) == FABULA_OK);
  CHECK(global(vm, "Gold").kind == FABULA_STRING);
}

constexpr const char* kBoats = R"(
Boat = { Position: Vector2; Speed: Vector2; Crew: int }
RULE Boat.Position := Position + Speed * dt;
WORLD { tern = Boat { Speed = (2, 0); Crew = 3 }; skua = Boat { Speed = (0, 4); Crew = 5 } }
)";

TEST_CASE("REA's columns are read in place") {
  const VM vm(Module(bytesOf({source("boats.rea", kBoats)})), {.frame = 500'000});
  REQUIRE(fabula_start(vm) == FABULA_OK);
  REQUIRE(fabula_advance(vm, 1'000'000) == FABULA_OK);
  FabulaColumn column{};
  REQUIRE(fabula_column(vm, "Boat", "Position", &column) == FABULA_OK);
  REQUIRE(column.count == 2);
  CHECK(column.x[0] == 2);
  CHECK(column.y[1] == 4);
  REQUIRE(fabula_set_cell(vm, "Boat", "Crew", 1, fabula_int(9)) == FABULA_OK);
  REQUIRE(fabula_column(vm, "Boat", "Crew", &column) == FABULA_OK);
  CHECK(column.integers[1] == 9);
  FabulaValue value{};
  REQUIRE(fabula_get_cell(vm, "Boat", "Speed", 1, &value) == FABULA_OK);
  CHECK(value.point.y == 4);
  CHECK(fabula_get_cell(vm, "Boat", "Crew", 2, &value) == FABULA_REFUSED);
  CHECK(fabula_column(vm, "Boat", "Sails", &column) == FABULA_REFUSED);
}

TEST_CASE("eight VMs on eight threads give the traces of one") {
  const Module module(bytesOf({source("shed.adv", kShed), source("boats.rea", kBoats),
                               source("crow.scriptarin",
                                      "class Crow; state Up; initial;\n"
                                      "begin loop: Log(\"Caw \" + Random(1000)); wait(0.1); end;")}));
  const auto play = [&](uint64_t seed) {
    Recorder host;
    FabulaConfig config = host.config();
    config.seed = seed;
    const VM vm(module, config);
    vm.check(fabula_start(vm));
    vm.check(fabula_sentence(vm, "Take", "rake", nullptr));
    for (int second = 0; second < 20; ++second) {
      vm.check(fabula_advance(vm, 1'000'000));
      const std::string save = vm.save();
      vm.check(fabula_load(vm, save.data(), save.size(), false));
    }
    return host.trace + vm.save();
  };
  std::array<std::string, 8> traces;
  std::vector<std::thread> threads;
  for (size_t i = 0; i < traces.size(); ++i) threads.emplace_back([&, i] { traces[i] = play(i); });
  for (std::thread& thread : threads) thread.join();
  for (size_t i = 0; i < traces.size(); ++i) CHECK(traces[i] == play(i));
  CHECK(traces[0] != traces[1]);
  CHECK(traces[0].find("sayLine you Mine.") != std::string::npos);
}
