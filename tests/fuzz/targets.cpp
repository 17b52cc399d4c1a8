#include "targets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "cli/play/player.hpp"
#include "cli/play/surroundings.hpp"
#include "cli/report/save_dump.hpp"
#include "compiler/source/files.hpp"
#include "compiler/source/names.hpp"
#include "compiler/syntax/parse.hpp"
#include "vm/bytecode/disassembler.hpp"
#include "vm/bytecode/format.hpp"
#include "vm/save/save.hpp"

namespace fabula::fuzz {
namespace {

using Seeds = std::vector<std::string>;

constexpr const char* kGames[] = {"samples/beacon",
                                  "samples/cellar",
                                  "samples/noughts",
                                  "samples/tea-room",
                                  "samples/two-suns",
                                  "tests/fuzz/corpus/adventure/everything.adv",
                                  "tests/fuzz/corpus/carl/everything.carl",
                                  "tests/fuzz/corpus/scriptarin/everything.scriptarin",
                                  "tests/fuzz/corpus/rea/everything.rea"};

void require(bool holds, std::string_view promise) {
  if (holds) return;
  fmt::print(stderr, "broken promise: {}\n", promise);
  std::abort();
}

Seeds filesOf(std::string_view folder, std::string_view extension) {
  std::string failure;
  Seeds contents;
  for (const std::string& path : findFiles(fmt::format("{}/{}", FABULA_ROOT, folder), extension, failure)) {
    contents.push_back(readFile(path, failure).value_or(""));
  }
  require(failure.empty(), failure);
  return contents;
}

Module build(std::string_view folder) {
  Diagnostics diagnostics;
  const std::string path = fmt::format("{}/{}", FABULA_ROOT, folder);
  Project project = loadProject({&path, 1}, diagnostics);
  std::optional<Module> module = compile(project, diagnostics);
  require(module.has_value(), renderText(diagnostics, project.sources));
  return std::move(*module);
}

/// A play that is cut short, since a sound game may run for ever.
class BriefPlay final : public cli::Audience, private Observer {
 public:
  explicit BriefPlay(std::shared_ptr<const Game> game, bool optimize = true)
      : player_(std::move(game), {.maxSteps = 3000, .maxMemory = 4 << 20, .maxDepth = 100, .optimize = optimize},
                *this) {
    player_.machine().observe(this, false);
    player_.machine().pauseAfter(10'000);
  }

  cli::Player& player() { return player_; }

  /// Whether the game can take another command.
  bool goesOn(const cli::Outcome& outcome, const cli::PlayReader* input = nullptr) {
    using Kind = cli::Outcome::Kind;
    if (outcome.kind == Kind::Refused || outcome.kind == Kind::Failed) {
      require(!player_.explain(outcome, input, false).empty(), "a failure is explained");
    }
    return outcome.kind == Kind::Done || outcome.kind == Kind::Refused;
  }

  /// Tries the first few of each kind of input that the game knows.
  void tour() {
    for (const std::string& command : commands()) {
      if (!goesOn(player_.execute(command))) return;
    }
  }

 private:
  void effect(const Effect& effect) override { shown_ = cli::textOf(effect) + cli::jsonOf(effect); }
  bool timeMoved() override { return ++instants_ > 40; }

  Seeds commands() {
    constexpr std::size_t kEach = 4;
    const Module& module = player_.machine().module();
    Seeds result = {"look", "answer 1", "wait 2 frames"};
    for (std::size_t index = 0; index < std::min(module.events.size(), kEach); ++index) {
      result.push_back("fire " + module.events[index].name);
    }
    for (std::size_t index = 0; index < std::min(module.things.size(), kEach) && !module.verbs.empty(); ++index) {
      result.push_back(fmt::format("do {} {}", module.verbs[VerbId(index % module.verbs.size())].name,
                                   module.things[ThingId(index)].name));
    }
    for (const std::string& name : cli::clickable(player_.machine())) {
      if (result.size() < 4 * kEach) result.push_back("click " + name);
    }
    result.insert(result.end(), {"answer 2", "walk 30 40 &", "wait 3 frames", "look"});
    return result;
  }

  cli::Player player_;
  std::string shown_;
  int instants_ = 0;
};

void playBriefly(const std::shared_ptr<const Game>& game) {
  for (bool optimize : {false, true}) {
    BriefPlay play(game, optimize);
    if (play.goesOn(play.player().start())) play.tour();
  }
}

void compileAndPlay(std::string path, std::string_view bytes) {
  const MemoryFile file{std::move(path), std::string(bytes)};
  Diagnostics diagnostics;
  Project project = loadProject({&file, 1}, diagnostics);
  Analysis analysis = analyze(project, diagnostics, {.warnings = true, .references = true});
  if (analysis.sound) ir::dump(analysis.program);
  auto lies = [&](Span span) { return span.begin <= span.end && span.end <= project.sources[span.file].text().size(); };
  for (const Diagnostic& diagnostic : diagnostics.all()) {
    require(diagnostic.span && lies(diagnostic.span), "a diagnostic has a place: " + diagnostic.message);
    require(!diagnostic.fix || lies(diagnostic.fix->span), "a fix has a place: " + diagnostic.message);
  }
  require(renderText(diagnostics, project.sources).empty() == diagnostics.all().empty(), "diagnostics are shown");
  for (const auto& [use, declaration] : settle(analysis.references.value()))
    require(lies(use) && lies(declaration), "a reference has its places");
  if (diagnostics.hasErrors()) return;
  // Reading the module back runs the verifier, which throws if the compiler's output is unsound.
  playBriefly(std::make_shared<const Game>(readModule(writeModule(compile(project, diagnostics).value()))));
}

void playFile(std::string_view bytes) {
  static const auto game = std::make_shared<const Game>(build("samples/beacon"));
  BriefPlay play(game);
  cli::PlayReader reader("fuzz.play", std::string(bytes));
  try {
    if (!play.goesOn(play.player().start({}, &reader), &reader)) return;
    while (reader.next()) {
      // These two would touch the disk.
      const std::string line = foldCase(reader.line());
      if (line.find("save") != std::string::npos || line.find("load") != std::string::npos) continue;
      if (!play.goesOn(play.player().execute(reader.line()), &reader)) return;
    }
  } catch (const cli::PlayError& error) {
    require(!reader.render(error.mistake, false).empty(), "an unreadable file is explained");
  }
}

/// The bytes are what lies behind the checksum.
void loadModule(std::string_view bytes) {
  std::shared_ptr<const Game> game;
  try {
    game = std::make_shared<const Game>(readModule(seal(kModuleFormat, bytes)));
  } catch (const FormatError&) {
    return;
  } catch (const ScriptError&) {
    return;
  }
  require(!disassemble(game->module()).empty() || game->module().functions.empty(), "a module can be shown");
  playBriefly(game);
}

Seeds moduleSeeds() {
  Seeds seeds;
  for (const char* path : kGames) {
    Module module = build(path);
    // Nothing runs from the quoted sources, so damage to them would be wasted.
    for (ModuleFile& file : module.files) std::erase_if(file.text, [](char letter) { return letter != '\n'; });
    seeds.push_back(writeModule(module).substr(kEnvelopeSize));
  }
  return seeds;
}

const std::shared_ptr<const Game>& savedGame(u8 number) {
  static const auto games = [] {
    std::vector<std::shared_ptr<const Game>> built;
    for (const char* path : kGames) built.push_back(std::make_shared<const Game>(build(path)));
    return built;
  }();
  return games[number % games.size()];
}

std::string sealLikeSave(std::string_view payload) {
  static const std::string model = [] {
    BriefPlay play(savedGame(0));
    play.player().start();
    return saveGame(play.player().machine());
  }();
  return seal({std::string_view(model).substr(0, 8), "save", static_cast<u8>(model[8])}, payload);
}

/// The first byte picks the game, and the rest is what lies behind the checksum.
void loadSave(std::string_view bytes) {
  if (bytes.empty()) return;
  const std::string file = sealLikeSave(bytes.substr(1));
  BriefPlay play(savedGame(static_cast<u8>(bytes[0])));
  Machine& machine = play.player().machine();
  try {
    require(!cli::saveAsJson(file).empty(), "a save can be shown");
    require(loadGame(machine, file, true).loaded, "a whole save can be loaded anyway");
  } catch (const FormatError&) {
    return;
  } catch (const ScriptError&) {
    return;
  }
  machine.drain();
  if (machine.run() != Status::Idle) return;
  play.tour();
  if (!whyNoSave(machine)) require(!saveGame(machine).empty(), "a loaded game can be saved");
}

Seeds saveSeeds() {
  Seeds seeds;
  for (u8 number = 0; number < u8{std::size(kGames)}; ++number) {
    BriefPlay play(savedGame(number));
    auto save = [&] {
      if (whyNoSave(play.player().machine())) return;
      seeds.push_back(static_cast<char>(number) + saveGame(play.player().machine()).substr(kEnvelopeSize));
    };
    if (!play.goesOn(play.player().start())) continue;
    save();
    play.tour();
    save();
  }
  return seeds;
}

constexpr Target kTargets[] = {
    {"adventure", [](std::string_view bytes) { compileAndPlay("fuzz.adv", bytes); },
     [] { return filesOf("samples", ".adv"); }},
    {"carl", [](std::string_view bytes) { compileAndPlay("fuzz.carl", bytes); },
     [] { return filesOf("samples", ".carl"); }},
    {"scriptarin", [](std::string_view bytes) { compileAndPlay("fuzz.scriptarin", bytes); },
     [] { return filesOf("samples", ".scriptarin"); }},
    {"rea", [](std::string_view bytes) { compileAndPlay("fuzz.rea", bytes); },
     [] { return filesOf("samples", ".rea"); }},
    {"play", playFile, [] { return filesOf("samples/beacon", ".play"); }},
    {"module", loadModule, moduleSeeds},
    {"save", loadSave, saveSeeds},
};

}  // namespace

std::span<const Target> targets() { return kTargets; }

const Target& target(std::string_view name) {
  const Target* found =
      std::find_if(std::begin(kTargets), std::end(kTargets), [&](const Target& each) { return each.name == name; });
  require(found != std::end(kTargets), "the target exists");
  return *found;
}

}  // namespace fabula::fuzz
