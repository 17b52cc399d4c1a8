#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/commands/game.hpp"
#include "cli/commands/search.hpp"
#include "cli/play/player.hpp"
#include "cli/report/verdict.hpp"
#include "compiler/system/paths.hpp"

namespace fabula::cli {
namespace {

namespace fs = std::filesystem;
using explore::Problem;
using explore::Report;

std::string playFile(std::string comment, const explore::Play& play) {
  std::ranges::replace_if(
      comment, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
  std::string text = fmt::format("{}# {}\n", kWalkthroughHeading, comment);
  for (const std::string& command : play) text += command + '\n';
  return text;
}

std::string fileOfEnding(std::string name) {
  // Windows forbids all these, and a game's repository is shared between systems.
  constexpr std::string_view kForbidden = R"(/\:*?"<>|)";
  std::ranges::replace_if(
      name, [&](char letter) { return static_cast<u8>(letter) < ' ' || kForbidden.find(letter) != kForbidden.npos; },
      '_');
  return fmt::format("ending-{}.play", name);
}

/// Each file's text by its name.
std::map<std::string, std::string> playFiles(const Module& module, const Report& report) {
  std::map<std::string, std::string> files;
  for (const Report::Walkthrough& walkthrough : report.walkthroughs) {
    const std::string& name = module.conditions[walkthrough.ending].name;
    files[fileOfEnding(name)] = playFile(fmt::format("A way to the ending {}.", name), walkthrough.play) +
                                fmt::format("expect ending {}\n", name);
  }
  std::map<Problem::Kind, int> counts;
  for (const Problem& problem : report.problems) {
    if (problem.kind == Problem::Kind::EndingUnreachable) continue;
    files[fmt::format("{}-{}.play", nameOf(problem.kind), ++counts[problem.kind])] =
        playFile(placePrefix(module, problem.location) + problem.message, problem.play);
  }
  return files;
}

/// Refuses before the search what is known by then.
void prepareFolder(const fs::path& folder, const Module& module, Console& console) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) wrongCall(fmt::format("can't make the folder '{}': {}", folder.string(), error.message()));
  for (const Condition& condition : module.conditions) {
    if (condition.kind != Condition::Kind::Never)
      console.files.check(os::pathText(folder / fileOfEnding(condition.name)), FileKind::Walkthrough);
  }
}

/// A problem's play from an earlier run goes once the problem has.
void writePlays(const fs::path& folder, const Module& module, const Report& report, Console& console) {
  const std::map<std::string, std::string> files = playFiles(module, report);
  for (const auto& [name, text] : files) console.files.check(os::pathText(folder / name), FileKind::Walkthrough);
  for (const auto& [name, text] : files) console.files.write(os::pathText(folder / name), FileKind::Walkthrough, text);
  for (const Problem::Kind kind : {Problem::Kind::DeadEnd, Problem::Kind::NeverViolated, Problem::Kind::RuntimeError}) {
    for (int number = 1; report.gaps.empty(); ++number) {
      const std::string name = fmt::format("{}-{}.play", nameOf(kind), number);
      if (!files.contains(name) && !console.files.remove(os::pathText(folder / name), FileKind::Walkthrough)) break;
    }
  }
}

State loaded(const std::shared_ptr<const Game>& game, const std::string& save) {
  Audience nobody;
  Player player(game, {}, nobody);
  const Outcome outcome = player.startFrom(save);
  if (outcome.kind == Outcome::Kind::Refused) throw CommandError(ExitStatus::GameProblem, outcome.mistake.message);
  return player.machine().state();
}

ExitStatus verify(const Arguments& arguments, Console& console) {
  using Method = explore::VerifyOptions::Method;
  std::optional<SearchWatch> watch(std::in_place, arguments, console.err);
  const std::shared_ptr<const Game> game = loadGame(arguments.list(kPaths), console);
  const explore::Goals goals = goalsIn(arguments, {&game->module()});
  if (arguments.has("--write")) prepareFolder(arguments.text("--write"), game->module(), console);
  const std::optional<State> saved =
      arguments.has("--load") ? std::optional(loaded(game, arguments.text("--load"))) : std::nullopt;
  const Report report = explore::verify(game, {arguments.has("--no-reduction") ? Method::EveryPosition : Method::Best,
                                               watch->limits(), saved ? &*saved : nullptr, goals});
  watch.reset();

  const Module& module = game->module();
  const std::string format = arguments.text("--format");
  if (format == "text") console.out.write(verdictAsText(module, report, console.out));
  if (format == "json") console.out.write(verdictAsJson(module, report));
  if (format == "sarif") console.out.write(verdictAsSarif(module, report));
  if (format == "github") console.out.write(verdictAsGithub(module, report));
  if (arguments.has("--write")) writePlays(arguments.text("--write"), module, report, console);
  switch (report.verdict()) {
    case Report::Verdict::Ok: return ExitStatus::Fine;
    case Report::Verdict::Failed: return ExitStatus::GameProblem;
    default: return ExitStatus::NoAnswer;
  }
}

}  // namespace

Command verifyCommand() {
  return {
      .name = "verify",
      .summary = "Prove that the player can't get stuck, or show how",
      .description =
          "Searches every way to play for dead ends, endings that can't be reached, broken 'never' conditions and "
          "runtime errors. The status is 0 after a proof, 1 after a problem, and 3 without an answer.",
      .parameters = withSearchFlags(
          {pathsParameter(),
           {.name = "--format",
            .help = "For people, for tools, for code scanning, or as annotations in GitHub Actions",
            .choices = {"text", "json", "sarif", "github"},
            .fallback = "text"},
           {.name = "--write", .value = "FOLDER", .help = "Save a play file for each ending and each problem there"},
           {.name = "--load", .value = "SAVE", .help = "Search from this save: can its player still finish?"},
           goalParameter(),
           {.name = "--no-reduction", .help = "Visit every position one by one, and give the shortest plays"}}),
      .examples = {{"fabula verify game --write plays", "Prove a game, and keep its walkthroughs"},
                   {"fabula verify game --timeout 5min --format github", "As a step of a GitHub workflow"}},
      .run = verify};
}

}  // namespace fabula::cli
