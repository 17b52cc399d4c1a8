#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <filesystem>
#include <set>

#include "cli/commands/game.hpp"
#include "cli/play/player.hpp"
#include "cli/report/coverage.hpp"
#include "cli/report/junit.hpp"
#include "compiler/source/names.hpp"
#include "compiler/source/render.hpp"
#include "compiler/syntax/parse.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<std::string>;
using Verdict = TestResult::Verdict;

constexpr std::string_view kExtension = ".play";
constexpr std::size_t kLinesRecalled = 8;

bool isFolder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

std::string folderOf(const std::string& path) {
  const fs::path folder = fs::path(path).parent_path();
  return folder.empty() ? "." : folder.string();
}

Paths playsUnder(const std::string& folder) {
  std::string failure;
  Paths found = findFiles(folder, kExtension, failure);
  if (!failure.empty()) wrongCall(failure);
  return found;
}

/// The nearest folder, from the play file's own upwards along its path, that holds a source or a manifest.
std::string gameOf(const std::string& play) {
  for (std::string folder = folderOf(play);; folder = folderOf(folder)) {
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
      const std::string name = entry->path().filename().string();
      if (name == "fabula.json" || (!name.starts_with('.') && languageOfPath(name))) return folder;
    }
    if (folder == folderOf(folder)) return folderOf(play);
  }
}

struct Suite {
  Paths game;
  Paths plays;
};

/// Play files that are named, or else those under the folders, or else those beside the game's files.
Suite findSuite(const Paths& paths) {
  Suite suite;
  for (const std::string& path : paths) {
    std::error_code ignored;
    if (!fs::exists(path, ignored)) wrongCall(fmt::format("there is no file or folder '{}'", path));
    (asciiLower(path).ends_with(kExtension) && !isFolder(path) ? suite.plays : suite.game).push_back(path);
  }
  if (suite.game.empty()) suite.game.push_back(gameOf(suite.plays.front()));
  for (const bool beside : {false, true}) {
    if (!suite.plays.empty()) break;
    for (const std::string& path : suite.game) {
      if (isFolder(path) == beside) continue;
      const bool whole = !beside || fs::path(path).filename() == "fabula.json";
      for (std::string& play : playsUnder(beside ? folderOf(path) : path)) {
        if (whole || fs::path(folderOf(play)) == fs::path(folderOf(path))) suite.plays.push_back(std::move(play));
      }
    }
  }
  std::set<fs::path> seen;
  std::erase_if(suite.plays,
                [&](const std::string& play) { return !seen.insert(fs::path(play).lexically_normal()).second; });
  if (suite.plays.empty())
    wrongCall(fmt::format("no tests found for '{}': a test's name ends in .play", suite.game.front()));
  return suite;
}

/// Keeps the end of the trace, to show what led up to a failure.
class Witness final : public Audience {
 public:
  explicit Witness(Coverage* coverage) : coverage_(coverage) {}

  void effect(const Effect& effect) override {
    if (coverage_ != nullptr && kindOf(effect) == EffectKind::Ending) coverage_->reachEnding(effect.arguments[0].text);
    if (latest_.size() == kLinesRecalled) latest_.pop_front();
    latest_.push_back(textOf(effect));
  }

  std::string recall() const {
    std::string text = latest_.empty() ? "" : "The last output before that:\n";
    for (const std::string& line : latest_) text += fmt::format("    {}\n", printable(clipped(line)));
    return text;
  }

 private:
  Coverage* coverage_;
  std::deque<std::string> latest_;
};

class Tester {
 public:
  Tester(const Arguments& arguments, const Paths& game, Console& console)
      : files_(console.files),
        options_(machineOptions(arguments)),
        game_(loadGame(game, console)),
        world_(loadWorld(arguments, game_->module(), console)) {
    options_.trace = Options::Trace::Speech;
    warnIfUntranslated(game_->module(), options_, console);
    if (arguments.has("--coverage")) coverage_.emplace(game_->module());
  }

  TestResult run(const std::string& path) {
    const auto began = std::chrono::steady_clock::now();
    TestResult result = play(path);
    result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    return result;
  }

  const std::optional<Coverage>& coverage() const { return coverage_; }

 private:
  TestResult play(const std::string& path) {
    PlayReader input(path);
    Witness witness(coverage_ ? &*coverage_ : nullptr);
    Player player(game_, options_, witness);
    player.files = &files_;
    if (coverage_) {
      coverage_->follow(player.machine());
      player.machine().observe(&*coverage_, true);
    }
    Outcome outcome = player.start(world_, &input);
    const bool opened = outcome.done(), started = opened || outcome.kind == Outcome::Kind::Quit;
    if (opened) outcome = player.play(input);
    std::string remark;
    if (outcome.kind == Outcome::Kind::Quit)
      remark = opened ? fmt::format("the game quit at line {}", input.number()) : "the game quit at its start";
    // What follows a quit is played too: expectations are judged, inputs are refused, and a `load` goes on.
    while (outcome.kind == Outcome::Kind::Quit) outcome = player.play(input);
    if (outcome.done()) return {.path = path, .message = remark};
    const bool refused = outcome.kind == Outcome::Kind::Refused;
    return {path, refused && outcome.mistake.report.empty() ? Verdict::Failed : Verdict::Broken,
            refused ? outcome.mistake.message : player.machine().failure()->message,
            player.explain(outcome, started ? &input : nullptr, false) + witness.recall()};
  }

  Destinations& files_;
  Options options_;
  std::shared_ptr<const Game> game_;
  std::vector<ReaSeed> world_;
  std::optional<Coverage> coverage_;
};

void print(const TestResult& result, Output& out) {
  if (result.verdict == Verdict::Passed) {
    out.line(fmt::format("{}    {}{}", out.paint("ok", Style::Green), result.path,
                         result.message.empty() ? "" : " (" + result.message + ")"));
  } else {
    out.line(fmt::format("{}  {}\n{}", out.paint("FAIL", Style::Red), result.path, result.details));
  }
  out.flush();
}

ExitStatus test(const Arguments& arguments, Console& console) {
  const Suite suite = findSuite(arguments.list(kPaths));
  for (const std::string& play : suite.plays) console.files.protect(play);
  std::optional<Destinations::Reserved> junit, lcov;
  if (arguments.has("--junit")) junit = console.files.reserve(arguments.text("--junit"), FileKind::TestReport);
  if (arguments.has("--coverage")) lcov = console.files.reserve(arguments.text("--coverage"), FileKind::TestReport);
  std::vector<TestResult> results;
  const auto writeJunit = [&] {
    if (junit) console.files.write(*junit, renderJunit(suite.game.front(), results));
  };
  std::optional<Tester> tester;
  try {
    tester.emplace(arguments, suite.game, console);
  } catch (const CommandError& error) {
    // An older report mustn't stay behind and say that all is well.
    if (error.status != ExitStatus::GameProblem) throw;
    for (const std::string& play : suite.plays) {
      results.push_back(
          {play, Verdict::Broken, "the game has errors, so it can't be played", error.what() + error.shown});
    }
    writeJunit();
    if (lcov) console.files.write(*lcov, "");
    throw;
  }

  for (const std::string& play : suite.plays) print(results.emplace_back(tester->run(play)), console.out);
  const auto passed = static_cast<std::size_t>(std::ranges::count(results, Verdict::Passed, &TestResult::verdict));
  if (tester->coverage()) console.out.line("\n" + tester->coverage()->summary());
  console.out.line(fmt::format("{} passed, {} failed", passed, results.size() - passed));
  writeJunit();
  if (lcov) console.files.write(*lcov, tester->coverage()->lcov());
  return passed == results.size() ? ExitStatus::Fine : ExitStatus::GameProblem;
}

}  // namespace

Command testCommand() {
  Parameter paths = pathsParameter();
  paths.help = "The game, as for 'run', and any .play files to run in place of all that its folders hold";
  return {
      .name = "test",
      .summary = "Run a game's .play files as tests",
      .description =
          "Each runs on a fresh game, and fails at its first refused command, failed 'expect' or runtime error.",
      .parameters = withMachineFlags(
          {paths,
           {.name = "--junit", .value = "FILE", .help = "Write the results as JUnit XML"},
           {.name = "--coverage",
            .value = "FILE",
            .help = "Write coverage as LCOV, and list the lines, options, states and endings that no test reached"}}),
      .examples = {{"fabula test game", "Run every .play file under the folder 'game'"},
                   {"fabula test game game/tests/cellar.play", "Run one of them"},
                   {"fabula test game --junit tests.xml --coverage lcov.info", "Write reports for CI"}},
      .run = test};
}

}  // namespace fabula::cli
