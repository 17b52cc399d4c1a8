#include <cstddef>
#include <cstdlib>
#include <vector>

#include "hosts.hpp"

namespace {

using namespace hosts;

FabulaMember memberOf(FabulaVM* vm, FabulaMemberKind kind, const char* type, const char* name) {
  FabulaMember member = 0;
  REQUIRE_MESSAGE(fabula_look_up(vm, kind, type, name, &member) == FABULA_OK, std::string(fabula_error(vm)));
  return member;
}

FabulaEntity spawn(FabulaVM* vm, const char* type, const char* key = nullptr, FabulaValue value = {}) {
  value.key = key;
  const FabulaValue fields{.kind = FABULA_RECORD, .size = key != nullptr ? 1U : 0U, .items = &value};
  FabulaEntity made = 0;
  REQUIRE_MESSAGE(fabula_spawn(vm, type, &fields, &made) == FABULA_OK, std::string(fabula_error(vm)));
  return made;
}

FabulaValue field(FabulaVM* vm, FabulaEntity entity, const char* name) {
  FabulaValue value{};
  CHECK(fabula_get_field(vm, entity, name, &value) == FABULA_OK);
  return value;
}

struct Faults {
  std::string log;
  FabulaEntity entity = 0;
  bool goOn = true;

  void hear(FabulaVM* vm) {
    fabula_on_error(
        vm,
        [](FabulaVM*, void* user, const FabulaFault* fault) {
          auto& self = *static_cast<Faults*>(user);
          self.log += std::string(fault->subject) + " " + fault->place.routine + ":" +
                      std::to_string(fault->place.line) + " " + std::to_string(fault->depth) + " " + fault->message +
                      "\n";
          self.entity = fault->entity;
          return self.goOn;
        },
        this);
  }
};

constexpr const char* kFlock = R"(
class Bird; abstract;
var Seeds := 1; var Laps: integer; var Mate: Bird;
function Song(Times: integer): string; begin return "tweet " + Times; end;
function Share(Among: integer): integer; begin return Seeds div Among; end;
event OnFeed(More: integer); begin Seeds += More; end;
state Flying; initial; begin init: Laps := Seeds; loop: Laps += 1 + 0 * Share(Seeds); exit: Log(Name + " lands"); end;
class Finch expands Bird; spawned;
class Crow expands Bird; spawned;
function Song(Times: integer): string; begin return "caw " + Times; end;
class Cat; spawned;
)";

constexpr const char* kFleet = R"(
Ship = { Crew: Rule int; Shifts: int; Escort: Ref Ship; Convoy: List Ref Ship }
RULE Ship.Crew := Crew + toInt(6 / Shifts);
)";

}  // namespace

TEST_CASE("what a compiled host fills in keeps its released layout") {
  if constexpr (sizeof(void*) == 8) {
    CHECK(sizeof(FabulaConfig) == 128);
    CHECK(sizeof(FabulaValue) == 80);
    CHECK(sizeof(FabulaColumn) == 48);
    CHECK(sizeof(FabulaFunction) + sizeof(FabulaField) + sizeof(FabulaClass) == 32 + 40 + 32);
    CHECK(offsetof(FabulaCall, count) == 24);
    CHECK(offsetof(FabulaOffer, path_size) == 56);
  }
  CHECK(FABULA_NO_MEMORY == 6);
  CHECK(fabula_api_level() == FABULA_API_LEVEL);
}

TEST_CASE("a reload keeps handles and requests, and a load says that it resumes") {
  Doors host;
  const Module module = scriptarin(kDoors);
  const VM vm(module, host.config());
  REQUIRE(fabula_start(vm) == FABULA_OK);
  const std::string save = vm.save();
  const FabulaEntity door = host.door;
  const FabulaRequest swing = host.swing;
  REQUIRE(fabula_reload(vm, scriptarin((std::string(kDoors) + "class Mat;").c_str()), false) == FABULA_OK);
  CHECK(host.swings + host.resumed + host.alive == 2);
  CHECK(host.door == door);
  CHECK(field(vm, door, "Knocks").integer == 0);
  CHECK(fabula_finish(vm, swing, nullptr) == FABULA_REFUSED);
  const FabulaValue nine = fabula_int(9);
  REQUIRE(fabula_finish(vm, swing, &nine) == FABULA_OK);
  REQUIRE(fabula_advance(vm, 20'000) == FABULA_OK);
  CHECK(global(vm, "Seen").integer == 9);

  REQUIRE(fabula_load(vm, save.data(), save.size(), false) == FABULA_OK);
  CHECK(host.swings == 1);
  CHECK(host.resumed == 1);
  const FabulaEntity loaded = host.door;
  REQUIRE(fabula_reload(vm, scriptarin("var Seen: integer; class Mat;"), true) == FABULA_OK);
  CHECK(host.alive == 0);
  CHECK(!fabula_is_alive(vm, loaded));
}

TEST_CASE("what was read lasts until the game changes, and reading again takes no more memory") {
  const VM vm(scriptarin(R"(var A := "a text too long to lie in a string itself"; var B := "another";)"));
  REQUIRE(fabula_start(vm) == FABULA_OK);
  const FabulaValue a = global(vm, "A"), b = global(vm, "B");
  CHECK(fabula_set_global(vm, "A", fabula_int(1)) == FABULA_REFUSED);
  CHECK(global(vm, "A").text == a.text);
  CHECK(std::string(a.text) + b.text == "a text too long to lie in a string itselfanother");
  REQUIRE(fabula_set_global(vm, "A", b) == FABULA_OK);
  CHECK(std::string(global(vm, "A").text) == "another");
}

TEST_CASE("a native that gives no result fails its script") {
  for (const FabulaCallback silent : std::array<FabulaCallback, 2>{
           [](FabulaVM*, const FabulaCall*) {}, [](FabulaVM*vm, const FabulaCall*) { fabula_return(vm, {}); }}) {
    Doors host;
    host.functions[0].call = silent;
    const VM vm(scriptarin(kDoors), host.config());
    REQUIRE(fabula_start(vm) == FABULA_OK);
    const FabulaValue one = fabula_int(1);
    CHECK(fabula_call(vm, "Ask", &one, 1, nullptr) == FABULA_FAILED);
    CHECK(says(vm, "result for Twice"));
  }
}

TEST_CASE("the heap never outgrows its limit, and reuses what small objects have left") {
  const Module module = scriptarin(R"(
var Kept: array of string; var Numbers: array of integer;
procedure Hoard(); begin while true do Append(Kept, "number " + Length(Kept) + " of very many that are kept here"); end;
procedure Swap(); begin SetLength(Kept, 0); SetLength(Numbers, 400000); end;)");
  constexpr uint64_t kLimit = 4 << 20;
  size_t most = 0;
  Faults faults;
  const VM vm(module, {.max_memory = kLimit});
  faults.hear(vm);
  REQUIRE(fabula_set_allocator(
              vm,
              [](void* user, void* block, size_t, size_t size) -> void* {
                *static_cast<size_t*>(user) = std::max(*static_cast<size_t*>(user), size);
                if (size != 0) return std::realloc(block, size);
                std::free(block);
                return nullptr;
              },
              &most) == FABULA_OK);
  REQUIRE(fabula_start(vm) == FABULA_OK);
  CHECK(fabula_call(vm, "Hoard", nullptr, 0, nullptr) == FABULA_ABORTED);
  CHECK(says(vm, "limit of 4 MiB"));
  CHECK(fabula_call(vm, "Swap", nullptr, 0, nullptr) == FABULA_OK);
  uint64_t used = 0, heap = 0;
  REQUIRE(fabula_get_memory(vm, &used, &heap) == FABULA_OK);
  CHECK(used > 3'200'000);
  CHECK(heap == most);
  CHECK(most <= kLimit);
}

TEST_CASE("members are used by handle, in any class that has them") {
  const VM vm(scriptarin(kFlock));
  const FabulaMember seeds = memberOf(vm, FABULA_FIELD, "Bird", "Seeds"),
                     song = memberOf(vm, FABULA_METHOD, "Bird", "Song"),
                     feed = memberOf(vm, FABULA_MESSAGE, nullptr, "Feed"),
                     mate = memberOf(vm, FABULA_FIELD, "Bird", "Mate");
  REQUIRE(fabula_start(vm) == FABULA_OK);
  const FabulaEntity finch = spawn(vm, "Finch", "Seeds", fabula_int(5)), cat = spawn(vm, "Cat"),
                     crow = spawn(vm, "Crow", "Mate", fabula_entity(finch));
  CHECK(field(vm, finch, "Laps").integer == 5);
  FabulaValue value{};
  const FabulaValue two = fabula_int(2), self = fabula_entity(crow), pet = fabula_entity(cat);
  REQUIRE(fabula_invoke(vm, crow, song, &two, 1, &value) == FABULA_OK);
  CHECK(std::string(value.text) == "caw 2");
  CHECK(fabula_invoke(vm, crow, song, nullptr, 0, &value) == FABULA_REFUSED);
  CHECK(says(vm, "Song takes 1 argument, not 0"));
  CHECK(fabula_invoke(vm, cat, song, &two, 1, &value) == FABULA_REFUSED);
  CHECK(fabula_invoke(vm, crow, seeds, &two, 1, &value) == FABULA_MISUSE);
  CHECK(fabula_get(vm, crow, 99, &value) == FABULA_MISUSE);
  CHECK(fabula_spawn(vm, "Bird", nullptr, nullptr) == FABULA_REFUSED);
  REQUIRE(fabula_send_to(vm, finch, feed, &two, 1) == FABULA_OK);
  CHECK(fabula_set(vm, finch, mate, &pet) == FABULA_REFUSED);
  REQUIRE(fabula_set(vm, finch, mate, &self) == FABULA_OK);

  FabulaColumn column{};
  REQUIRE(fabula_get_all(vm, seeds, &column) == FABULA_OK);
  CHECK(std::vector(column.integers, column.integers + column.count) == std::vector<int64_t>{7, 1});
  REQUIRE(fabula_destroy(vm, &finch, 1) == FABULA_OK);
  CHECK(!fabula_is_alive(vm, finch));
  CHECK(fabula_set_all(vm, seeds, &column) == FABULA_REFUSED);
  REQUIRE(fabula_get_all(vm, mate, &column) == FABULA_OK);
  CHECK(column.integers[0] == 0);
  REQUIRE(fabula_get_all(vm, memberOf(vm, FABULA_FIELD, "Cat", "state"), &column) == FABULA_OK);
  CHECK(column.integers[0] == -1);

  REQUIRE(fabula_reload(vm, scriptarin(std::string(kFlock).insert(23, "var Rings: string;").c_str()), false) ==
          FABULA_OK);
  REQUIRE(fabula_get(vm, crow, seeds, &value) == FABULA_OK);
  CHECK(value.integer == 1);
  REQUIRE(fabula_reload(vm, scriptarin("class Crow; spawned;"), true) == FABULA_OK);
  CHECK(fabula_get(vm, crow, seeds, &value) == FABULA_REFUSED);
}

TEST_CASE("a crowd's names are found as it comes and goes") {
  const VM vm(scriptarin(kFlock));
  REQUIRE(fabula_start(vm) == FABULA_OK);
  std::vector<FabulaEntity> cats;
  for (size_t round = 1; round <= 600; ++round) {
    cats.push_back(spawn(vm, "Cat"));
    if (round % 3 != 0) fabula_destroy(vm, &cats[round * 7919 % 613 % cats.size()], 1);
    const size_t asked = round * 31 % 97 % cats.size();
    FabulaEntity found = 0;
    fabula_find(vm, ("Cat#" + std::to_string(asked + 1)).c_str(), &found);
    REQUIRE(found == (fabula_is_alive(vm, cats[asked]) ? cats[asked] : 0));
  }
}

TEST_CASE("rows keep their ids, and are named as they are listed") {
  const VM vm(Module(bytesOf({source("fleet.rea", kFleet)})));
  Faults faults;
  faults.hear(vm);
  REQUIRE(fabula_start(vm) == FABULA_OK);
  const std::array ships{spawn(vm, "Ship", "Shifts", fabula_int(1)), spawn(vm, "Ship"),
                         spawn(vm, "Ship", "Shifts", fabula_int(3))};
  REQUIRE(fabula_advance(vm, 20'000) == FABULA_OK);
  CHECK(faults.log.starts_with("Ship#2 "));
  CHECK(faults.entity == ships[1]);
  CHECK(field(vm, ships[0], "Crew").integer + 10 * field(vm, ships[2], "Crew").integer == 26);

  FabulaValue names{};
  REQUIRE(fabula_get_names(vm, "Ship", &names) == FABULA_OK);
  REQUIRE(fabula_set_cell(vm, "Ship", "Convoy", 2, names) == FABULA_OK);
  REQUIRE(fabula_set_cell(vm, "Ship", "Escort", 0, fabula_string("Ship#3")) == FABULA_OK);
  CHECK(fabula_set_cell(vm, "Ship", "Escort", 0, fabula_string("Ship#4")) == FABULA_REFUSED);
  const FabulaEntity last = spawn(vm, "Ship", "Escort", fabula_string("Ship#2"));
  REQUIRE(fabula_destroy(vm, &ships[1], 1) == FABULA_OK);
  const std::string save = vm.save();
  REQUIRE(fabula_load(vm, save.data(), save.size(), false) == FABULA_OK);
  CHECK(field(vm, ships[0], "Escort").entity == ships[2]);
  CHECK(field(vm, last, "Escort").kind == FABULA_NONE);
  CHECK(field(vm, ships[2], "Convoy").items[0].entity == ships[0]);
  CHECK(!fabula_is_alive(vm, ships[1]));
}

TEST_CASE("an error ends one entity's code, or stops a game that can still be saved and reloaded") {
  const Module module = scriptarin(kFlock);
  for (const bool goOn : {true, false}) {
    Faults faults{.goOn = goOn};
    const VM vm(module);
    faults.hear(vm);
    REQUIRE(fabula_start(vm) == FABULA_OK);
    const FabulaEntity starved = spawn(vm, "Finch", "Seeds", fabula_int(0)), fed = spawn(vm, "Finch");
    CHECK(fabula_advance(vm, 60'000) == (goOn ? FABULA_OK : FABULA_FAILED));
    CHECK(faults.log == "Finch#1 Bird.Share:5 2 division by zero\n");
    CHECK(faults.entity == starved);
    CHECK(!vm.save().empty());
    CHECK(field(vm, fed, "Laps").integer == (goOn ? 4 : 2));
    CHECK(fabula_set_field(vm, starved, "Seeds", fabula_int(0)) == (goOn ? FABULA_OK : FABULA_FAILED));
    if (!goOn) CHECK(says(vm, "for Finch#1"));

    std::string mended = kFlock;
    mended.replace(mended.find("div Among"), 3, "+");
    REQUIRE(fabula_reload(vm, scriptarin(mended.c_str()), false) == FABULA_OK);
    REQUIRE(fabula_advance(vm, 20'000) == FABULA_OK);
    CHECK(field(vm, starved, "Laps").integer == 1);
  }
}

TEST_CASE("what a native queues happens in order, at its instant") {
  Doors host;
  host.functions[0].call = [](FabulaVM* vm, const FabulaCall* call) {
    CHECK(fabula_send(vm, "Door", "Knock", call->args, 1) == FABULA_OK);
    CHECK(fabula_send(vm, "Window", "Knock", call->args, 1) == FABULA_REFUSED);
    CHECK(fabula_finish(vm, Doors::of(call).swing, call->args) == FABULA_OK);
    CHECK(field(vm, Doors::of(call).door, "Knocks").integer == 0);
    fabula_return(vm, fabula_int(0));
  };
  host.functions[0].user = &host;
  const VM vm(scriptarin(kDoors), host.config());
  REQUIRE(fabula_start(vm) == FABULA_OK);
  const FabulaValue four = fabula_int(4);
  REQUIRE(fabula_call(vm, "Ask", &four, 1, nullptr) == FABULA_OK);
  CHECK(field(vm, host.door, "Knocks").integer == 4);
  REQUIRE(fabula_advance(vm, 20'000) == FABULA_OK);
  CHECK(global(vm, "Seen").integer == 4);
}

TEST_CASE("a host hears only the effects that it wants") {
  std::string heard;
  const VM vm(scriptarin(kFlock), {.user = &heard, .effect = [](FabulaVM*, void* user, const FabulaEffect* effect) {
                                     *static_cast<std::string*>(user) += effect->name;
                                   }});
  REQUIRE(fabula_start(vm) == FABULA_OK);
  const std::array<const char*, 3> names{"log", "state", "lgo"};
  CHECK(fabula_want_effects(vm, names.data(), 3) == FABULA_REFUSED);
  for (const auto* wanted : {names.data(), &names[1], static_cast<const char* const*>(nullptr)}) {
    REQUIRE(fabula_want_effects(vm, wanted, 1) == FABULA_OK);
    const FabulaEntity crow = spawn(vm, "Crow");
    REQUIRE(fabula_destroy(vm, &crow, 1) == FABULA_OK);
    heard += ' ';
  }
  CHECK(heard == "log state statelog ");
}

TEST_CASE("a budget pauses between turns that take no steps, and a paused game only reads") {
  const VM vm(scriptarin("class Ant; spawned; var Age: integer; state Alive; begin loop: Age++; end;"));
  REQUIRE(fabula_start(vm) == FABULA_OK);
  std::vector<FabulaEntity> ants(1000);
  for (FabulaEntity& ant : ants) ant = spawn(vm, "Ant");
  REQUIRE(fabula_advance_within(vm, 20'000, 100) == FABULA_PAUSED);
  CHECK(field(vm, ants[50], "Age").integer == 1);
  CHECK(field(vm, ants[150], "Age").integer == 0);
  CHECK(fabula_fire(vm, "Rain") == FABULA_MISUSE);
  REQUIRE(fabula_resume(vm, 0) == FABULA_OK);
  CHECK(field(vm, ants[999], "Age").integer == 1);
  CHECK(fabula_resume(vm, 0) == FABULA_MISUSE);
}

TEST_CASE("a profile gives each native, routine and line its own time") {
  int64_t clock = 0;
  const FabulaFunction work{
      "Work", "(int)",
      [](FabulaVM*, const FabulaCall* call) { *static_cast<int64_t*>(call->user) += call->args[0].integer; }, &clock};
  const VM vm(scriptarin("native procedure Work(Nanos: integer);\n"
                         "procedure Dig(Depth: integer); begin\nWork(10);\nif Depth > 0 then Dig(Depth - 1); end;\n"
                         "class Mole; state Busy; begin loop:\nWork(1); Dig(2); wait(0); end;"),
              {.functions = &work, .function_count = 1});
  REQUIRE(fabula_profile(
              vm, [](void* user) { return *static_cast<int64_t*>(user); }, &clock) == FABULA_OK);
  REQUIRE(fabula_start(vm) == FABULA_OK);
  REQUIRE(fabula_advance(vm, 80'000) == FABULA_OK);
  FabulaValue rows{};
  REQUIRE(fabula_get_profile(vm, FABULA_PROFILE_ROWS, &rows) == FABULA_OK);
  std::string listed;
  for (const FabulaValue* row = rows.items; row != rows.items + rows.size; ++row) {
    if (fabula_member(row, "total")->integer == 0) continue;
    listed += std::string(fabula_member(row, "kind")->text) + " " + fabula_member(row, "name")->text;
    for (const char* key : {"line", "calls", "own", "total"})
      listed += " " + std::to_string(fabula_member(row, key)->integer);
    listed += '\n';
  }
  CHECK(listed ==
        "native Work 1 8 62 62\nroutine Dig 2 6 0 60\nstate Mole.Busy 5 2 0 62\nline Dig 3 6 60 60\nline Mole.Busy 6 2 "
        "2 2\n");
}

TEST_CASE("a module lists its natives and classes") {
  const Module module = scriptarin(kDoors);
  FabulaValue description{};
  REQUIRE(fabula_describe(module, &description) == FABULA_OK);
  const auto list = [](const FabulaValue* items) {
    std::string text;
    for (size_t i = 0; i < items->size; ++i)
      text += std::string(fabula_member(&items->items[i], "name")->text) + "=" +
              fabula_member(&items->items[i], "signature")->text + ";";
    return text;
  };
  CHECK(list(fabula_member(&description, "natives")) ==
        "Twice=(int): int;Door.Swing=latent (real): int;Door.Angle=int;Door=;");
  CHECK(list(fabula_member(fabula_member(&description, "classes")->items, "messages")) == "Knock=(int);");
}
