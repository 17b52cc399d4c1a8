#include "cli/commands/playing.hpp"

#include "cli/commands/game.hpp"
#include "cli/terminal/prompt.hpp"

namespace fabula::cli {

Parameter keepGoingParameter() {
  return {.name = "--keep-going", .help = "After a runtime error, end only the code that failed, and go on"};
}

std::vector<Parameter> withPlayingFlags(std::vector<Parameter> more) {
  more.insert(
      more.begin(),
      {pathsParameter(),
       {.name = "--input", .value = "FILE", .help = "Play the commands of this file; '-' is standard input"},
       {.name = "--for", .value = "DURATION", .help = "Let so much time pass after the input; alone, nothing is read"},
       {.name = "--load", .value = "SAVE", .help = "Go on from a saved game, in place of the start and of --world"},
       keepGoingParameter()});
  return withMachineFlags(std::move(more));
}

std::unique_ptr<PlayReader> openInput(const Arguments& arguments, Console& console) {
  if (!arguments.has("--input") && (arguments.has("--for") || inputIsTerminal())) return nullptr;
  if (arguments.has("--input")) console.files.protect(arguments.text("--input"));
  auto input = std::make_unique<PlayReader>(arguments.has("--input") ? arguments.text("--input") : "-");
  input->beforeWaiting = [&console] { console.out.flush(); };
  return input;
}

ExitStatus playThrough(const Arguments& arguments, Console& console, Player& player, PlayReader* input, bool prompts,
                       Narrator* narrator) {
  const Micros afterwards = arguments.has("--for") ? arguments.duration("--for", machineOptions(arguments).frame) : 0;
  if (!prompts && (input == nullptr || !input->mayHold("output"))) player.forgetOutput();
  player.files = &console.files;
  const PlayReader* culprit = nullptr;
  bool faulty = false;
  const auto report = [&](const Outcome& outcome) {
    faulty = true;
    console.err.write(player.explain(outcome, culprit, console.err.colour()));
  };
  if (arguments.has("--keep-going")) player.beforeGoingOn = [&] { report({Outcome::Kind::Failed}); };

  Outcome outcome = arguments.has("--load")
                        ? player.startFrom(arguments.text("--load"))
                        : player.start(loadWorld(arguments, player.machine().module(), console), input);
  if (outcome.done() && prompts) outcome = Prompt(player, narrator, console).run();
  if (outcome.done() && input != nullptr) {
    culprit = input;
    outcome = player.play(*input);
  }
  if (outcome.kind == Outcome::Kind::Quit && input != nullptr) {
    culprit = input;
    input->stopWaiting();
    outcome = player.judgeRest(*input);
  }
  if (outcome.done() && arguments.has("--for")) {
    culprit = nullptr;
    outcome = player.wait(afterwards);
  }
  if (!outcome.done() && outcome.kind != Outcome::Kind::Quit) report(outcome);
  player.beforeGoingOn = nullptr;
  if (outcome.mistake.unwritable) return ExitStatus::WrongCall;
  return faulty || (player.isStale() && !prompts) ? ExitStatus::GameProblem : ExitStatus::Fine;
}

}  // namespace fabula::cli
