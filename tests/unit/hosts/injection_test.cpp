// Stops each sample's walkthrough at its every moment, and there makes it fail in each way that it can.
#include <doctest/doctest.h>

#include <cstdlib>

#include "cli/play/player.hpp"
#include "compiler/source/files.hpp"
#include "vm/debug/moment.hpp"
#include "vm/events/invariants.hpp"
#include "vm/internals/internals.hpp"
#include "vm/save/save.hpp"

namespace {

using namespace fabula;

enum class Fault : u8 { Error, Steps, Memory, Host };

class Saboteur final : public cli::Audience, private Host {
 public:
  explicit Saboteur(const std::shared_ptr<const Game>& game)
      : player_(game, {}, *this), victim_(game, *this, {.offerRequests = true}), heir_(game, nobody_) {
    player_.holdsRuns = true;
  }

  void play(cli::PlayReader& input) {
    finish(player_.start({}, &input));
    while (input.next()) finish(player_.execute(input.line()));
  }

  u64 moments = 0, failures = 0;

 private:
  void finish(const cli::Outcome& outcome) {
    REQUIRE_MESSAGE(outcome.kind != cli::Outcome::Kind::Refused, outcome.mistake.message);
    Machine& machine = player_.machine();
    debug::EachMoment observer([](const debug::Moment&) { return true; });
    machine.observe(&observer, true);
    while (outcome.kind == cli::Outcome::Kind::Paused && machine.run() == Status::Paused) {
      // A crowd's frames repeat the same few statements for hundreds of thousands of moments.
      if (++moments > everyMoment_ && moments % kLaterStride != 0) continue;
      for (const Fault fault : {Fault::Error, Fault::Steps, Fault::Memory, Fault::Host}) inject(fault);
    }
    machine.observe(nullptr, false);
    player_.finishCall();
  }

  void inject(Fault fault) {
    Runtime& runtime = Internals::of(victim_);
    victim_.restore(player_.machine().state());
    victim_.advance(0);
    Arena& arena = runtime.state.heap.arena();
    if (fault == Fault::Error) runtime.state.failure = describeFailure(runtime, "planted");
    if (fault == Fault::Steps) runtime.options.maxSteps = runtime.state.steps.spent();
    if (fault == Fault::Memory) arena.setLimit(arena.usedBytes());
    throws_ = fault == Fault::Host;
    runtime.ration();
    Status status = victim_.run();
    runtime.options.maxSteps = Options().maxSteps;
    arena.setLimit(Options().maxMemory);
    throws_ = false;
    if (status != Status::Failed) return;
    INFO("fault ", static_cast<int>(fault), " at moment ", moments, ": ",
         formatFailure(victim_.module(), *victim_.failure()));
    if (victim_.failure()->blame == Failure::Blame::Everything) return;
    ++failures;
    for (int round = 0; status == Status::Failed; ++round, status = victim_.run()) {
      REQUIRE(round < 1000);
      REQUIRE(victim_.recover());
    }
    if (status == Status::Quit) return;
    REQUIRE(victim_.atRest());
    REQUIRE_NOTHROW(checkInvariants(runtime));
    if (failures % kSaveStride != 0) return;
    REQUIRE(loadGame(heir_, saveGame(victim_)).loaded);
    heir_.drain();
    heir_.run();
  }

  void misbehave() {
    if (std::exchange(throws_, false)) throw ScriptError("planted");
  }
  void effect(const Effect&) override { misbehave(); }
  bool takeOver(u64, const Effect&) override {
    misbehave();
    return false;
  }

  static constexpr u64 kLaterStride = 97, kSaveStride = 41;
  const u64 everyMoment_ = std::getenv("FABULA_EVERY_MOMENT") != nullptr ? ~u64{0} : 1500;
  Host nobody_;
  cli::Player player_;
  Machine victim_, heir_;
  bool throws_ = false;
};

}  // namespace

TEST_CASE("a game goes on whole from a failure at any moment") {
  std::string failure;
  const std::vector<std::string> plays = findFiles("samples", ".play", failure);
  REQUIRE(plays.size() > 8);
  for (const std::string& play : plays) {
    INFO(play);
    const std::string folder = play.substr(0, play.rfind('/'));
    Diagnostics diagnostics;
    Project project = loadProject({&folder, 1}, diagnostics);
    Saboteur saboteur(std::make_shared<const Game>(compile(project, diagnostics).value()));
    cli::PlayReader input(play);
    saboteur.play(input);
    CHECK(saboteur.failures > std::min<u64>(saboteur.moments, 1000));
    if (std::getenv("FABULA_EVERY_MOMENT") != nullptr)
      MESSAGE(saboteur.moments, " moments, ", saboteur.failures, " failures");
  }
}
