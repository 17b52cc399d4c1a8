// A seeded engine does all that it can to a game. What comes of it depends on no budget, and can be replayed.
#include <doctest/doctest.h>
#include <fabula/fabula.hpp>

#include <random>

#include "compiler/driver/driver.hpp"
#include "compiler/source/render.hpp"
#include "vm/bytecode/format.hpp"
#include "vm/record/playback.hpp"

namespace {

using namespace fabula;

constexpr const char* kCamp = R"(
var Diary := ["", "", "", "", "", ""];
native function Dice(Sides: integer): integer;
native var Wind: real;
class Scout; spawned; native;
var Naps: integer; var Mood := 1; var Friend: Scout; var Notes: dictionary of string to integer;
native latent function Ride(Far: integer): string;
function Cheer(By: integer): integer; begin Mood += 12 div By; return Mood; end;
event OnNews(What: string); begin Append(Diary, Name + What); if Friend <> none then Friend.Mood++; end;
event OnDusk(); begin Notes["dusk"] += 1; if Dice(5) = 0 then goto Riding; end;
state Resting; initial;
begin
  init: Diary[Dice(Length(Diary) + 2)] := Name;
  loop:
    for I := 1 to Dice(40) do Naps += I;
    Position := Point(Naps, Wind);
    if Dice(9) = 0 then wait(0.05);
    if Dice(30) = 0 then goto Riding;
  exit: Mood := 100 div Dice(8);
end;
state Riding;
begin
  init: Notes[Ride(Mood)] := 1; SayLine(cook, "Back."); if Dice(6) = 0 then destroy self; goto Resting;
end;
)";
constexpr const char* kKitchen = R"(
var soups = 0
room camp { player you character cook }
script stir on event "Dusk" { sayLine(cook, "Soup.") varIncr(soups, 1) }
)";
constexpr const char* kMules = R"(
Mule = { Load: Rule int; Share: int }
RULE Mule.Load := Load + toInt(60 / Share);
)";

std::string campBytes() {
  const std::array files{MemoryFile{"camp.scriptarin", kCamp}, MemoryFile{"kitchen.adv", kKitchen},
                         MemoryFile{"mules.rea", kMules}};
  Diagnostics diagnostics;
  Project project = loadProject(files, diagnostics);
  const std::optional<Module> module = compile(project, diagnostics);
  REQUIRE_MESSAGE(module, renderText(diagnostics, project.sources));
  return writeModule(*module);
}

class Camp {
 public:
  Camp(const embed::Module& module, u32 seed, u64 budget)
      : module_(module), random_(seed), budget_(budget), vm_(module, config()) {
    fabula_on_error(
        vm_,
        [](FabulaVM* vm, void* user, const FabulaFault* fault) {
          of(user).trace += std::string(fault->report) + "\n";
          if (of(user).below(4) == 0) fabula_fire(vm, "Dusk");
          return of(user).below(20) != 0;
        },
        this);
    vm_.check(fabula_look_up(vm_, FABULA_METHOD, "Scout", "Cheer", &cheer_));
    vm_.check(fabula_look_up(vm_, FABULA_FIELD, "Scout", "Friend", &friend_));
    vm_.check(fabula_look_up(vm_, FABULA_MESSAGE, nullptr, "News", &news_));
  }

  /// Gives its last save.
  std::string play(int recordFrom = -1) {
    for (int move = 0; move < 150; ++move) {
      if (move == recordFrom) {
        fabula_record(
            vm_,
            [](void* user, const void* bytes, size_t size) {
              of(user).record.append(static_cast<const char*>(bytes), size);
              return true;
            },
            this);
      }
      const FabulaStatus status = move == 0 ? fabula_start(vm_) : act();
      trace += std::to_string(status);
      while (fabula_advance(vm_, 0) == FABULA_FAILED) fabula_reload(vm_, module_, false);
    }
    return vm_.save();
  }

  std::string trace, record;
  int pauses = 0;

 private:
  static Camp& of(void* user) { return *static_cast<Camp*>(user); }
  i64 below(i64 bound) { return static_cast<i64>(random_() % std::max<i64>(bound, 1)); }

  FabulaEntity any(const char* type) {
    std::array<FabulaEntity, 256> all{};
    size_t count = 0;
    fabula_entities(vm_, type, all.data(), all.size(), &count);
    return all[below(static_cast<i64>(count))];
  }

  FabulaStatus finishOne(FabulaVM* vm) {
    if (requests_.empty()) return FABULA_OK;
    const FabulaValue place = fabula_string(below(2) == 0 ? "hill" : "ford");
    const FabulaRequest request = requests_.front();
    requests_.erase(requests_.begin());
    return fabula_finish(vm, request, &place);
  }

  FabulaStatus act() {
    const FabulaEntity scout = any("Scout"), mule = any("Mule");
    FabulaValue value = fabula_int(below(4));
    const FabulaValue other = fabula_entity(any("Scout")), text = fabula_string("!"),
                      share{.kind = FABULA_RECORD, .size = 1, .items = &value};
    value.key = "Share";
    switch (below(20)) {
      case 0:
      case 1:
      case 2: return fabula_spawn(vm_, "Scout", nullptr, nullptr);
      case 3: return fabula_spawn(vm_, "Mule", &share, nullptr);
      case 4: return fabula_destroy(vm_, below(3) == 0 ? &scout : &mule, 1);
      case 5: return fabula_invoke(vm_, scout, cheer_, &value, 1, nullptr);
      case 6: return fabula_set(vm_, scout, friend_, &other);
      case 7: return fabula_send_to(vm_, scout, news_, &text, 1);
      case 8: return fabula_set_field(vm_, mule, "Share", value);
      case 9: return fabula_fire(vm_, "Dusk");
      case 10: return finishOne(vm_);
      case 11: return below(2) == 0 ? fabula_reload(vm_, module_, false) : loadOwnSave();
      default: break;
    }
    FabulaStatus status = fabula_advance_within(vm_, 10'000 * below(9), budget_);
    for (; status == FABULA_PAUSED; ++pauses) status = fabula_resume(vm_, budget_);
    return status;
  }

  FabulaStatus loadOwnSave() {
    const std::string save = vm_.save();
    return fabula_load(vm_, save.data(), save.size(), false);
  }

  static void dice(FabulaVM* vm, const FabulaCall* call) {
    Camp& camp = of(call->user);
    if (camp.below(60) == 0) camp.finishOne(vm);
    if (camp.below(200) == 0) fabula_fire(vm, "Dusk");
    if (camp.below(300) != 0) fabula_return(vm, fabula_int(camp.below(call->args[0].integer)));
  }
  static void ride(FabulaVM* vm, const FabulaCall* call) {
    Camp& camp = of(call->user);
    camp.below(8) == 0 ? fabula_fail(vm, "lame") : fabula_defer(vm, &camp.requests_.emplace_back());
  }
  static void mayFail(FabulaVM* vm, const FabulaCall* call) {
    if (of(call->user).below(15) == 0) fabula_fail(vm, "no room");
  }

  FabulaConfig config() {
    return {.user = this,
            .effect =
                [](FabulaVM* vm, void* user, const FabulaEffect* effect) {
                  of(user).trace += std::to_string(effect->time) + effect->name;
                  if (of(user).below(50) == 0) fabula_fail(vm, "deaf");
                },
            .take_over =
                [](FabulaVM*, void* user, const FabulaOffer* offer) {
                  const bool takes = of(user).below(2) == 0;
                  if (takes) of(user).requests_.push_back(offer->request);
                  return takes;
                },
            .cancel = [](FabulaVM*, void* user, FabulaRequest request) { std::erase(of(user).requests_, request); },
            .functions = functions_.data(),
            .function_count = functions_.size(),
            .fields = &wind_,
            .field_count = 1,
            .classes = &scout_,
            .class_count = 1};
  }

  const embed::Module& module_;
  std::mt19937 random_;
  u64 budget_;
  std::vector<FabulaRequest> requests_;
  std::array<FabulaFunction, 2> functions_{
      {{"Dice", "(int): int", dice, this}, {"Scout.Ride", "latent (int): string", ride, this}}};
  FabulaField wind_{
      "Wind", "real",
      [](FabulaVM* vm, const FabulaCall* call) { fabula_return(vm, fabula_int(of(call->user).below(99))); }, mayFail,
      this};
  FabulaClass scout_{"Scout", mayFail, mayFail, this};
  embed::VM vm_;
  FabulaMember cheer_ = 0, friend_ = 0, news_ = 0;
};

/// The last save of its replay.
std::string replay(std::string_view bytes) {
  record::Playback playback;
  playback.tape.append(bytes);
  Host nobody;
  std::unique_ptr<Machine> machine;
  while (playback.hasMore()) {
    if (const std::optional<record::Opening> opening = playback.nextOpening(); opening && !opening->module.empty()) {
      const auto game =
          std::make_shared<const Game>(readModule(std::string(opening->module.begin(), opening->module.end())));
      machine = std::make_unique<Machine>(game, nobody, record::Playback::optionsOf(*opening));
      playback.follow(*machine);
    }
    if (!machine) throw std::runtime_error("the record has no game");
    playback.admit();
    machine->run();
  }
  return machine ? saveGame(*machine) : "";
}

constexpr u32 kSeeds = 40;

}  // namespace

TEST_CASE("a budget changes nothing but where an advance pauses") {
  const embed::Module module(campBytes());
  for (u32 seed = 0; seed < kSeeds; ++seed) {
    INFO(seed);
    Camp whole(module, seed, 0), sliced(module, seed, 1 + seed % 23);
    REQUIRE(whole.play() == sliced.play());
    REQUIRE(whole.trace == sliced.trace);
    CHECK(whole.pauses == 0);
    CHECK(sliced.pauses > 5);
  }
}

TEST_CASE("a record that begins at any move replays to the same save") {
  const embed::Module module(campBytes());
  for (u32 seed = 0; seed < kSeeds; ++seed) {
    INFO(seed);
    Camp camp(module, seed, seed % 3);
    const std::string save = camp.play(seed % 2 == 0 ? 0 : static_cast<int>(2 * seed));
    REQUIRE(replay(camp.record) == save);
  }
}

TEST_CASE("a damaged record is refused or played, and does no harm") {
  const embed::Module module(campBytes());
  Camp camp(module, 1, 0);
  camp.play(60);
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 200; ++trial) {
    std::string bytes = camp.record;
    for (int flip = 0; flip < 3; ++flip) bytes[random() % bytes.size()] = static_cast<char>(random());
    try {
      replay(bytes);
    } catch (const std::runtime_error&) {
      ++refused;
    }
  }
  CHECK(refused > 50);
}
