#include "cli/commands/game.hpp"
#include "cli/commands/patching.hpp"
#include "cli/play/player.hpp"
#include "cli/terminal/prompt.hpp"

namespace fabula::cli {
namespace {

TraceWriter::Format traceFormat(const Arguments& arguments) {
  if (arguments.text("--trace") == "json") return TraceWriter::Format::Json;
  return arguments.has("--quiet") ? TraceWriter::Format::Quiet : TraceWriter::Format::Text;
}

/// Where the commands come from. Nothing if a player types them, or if time alone is to pass.
std::unique_ptr<PlayReader> openInput(const Arguments& arguments, Console& console) {
  if (!arguments.has("--input") && (arguments.has("--for") || inputIsTerminal())) return nullptr;
  if (arguments.has("--input")) console.files.protect(arguments.text("--input"));
  auto input = std::make_unique<PlayReader>(arguments.has("--input") ? arguments.text("--input") : "-");
  input->beforeWaiting = [&console] { console.out.flush(); };
  return input;
}

ExitStatus run(const Arguments& arguments, Console& console) {
  Options options = machineOptions(arguments);
  if (arguments.has("--quiet")) options.trace = Options::Trace::Speech;
  const Micros afterwards = arguments.has("--for") ? arguments.duration("--for", options.frame) : 0;
  const std::unique_ptr<PlayReader> input = openInput(arguments, console);
  const bool prompts = !input && !arguments.has("--for");
  const bool narrates = prompts && console.out.isTerminal() && traceFormat(arguments) != TraceWriter::Format::Json;

  const std::shared_ptr<const Game> game = loadGame(arguments.list(kPaths), console);
  warnIfUntranslated(game->module(), options, console);
  TraceWriter trace(console.out, traceFormat(arguments));
  Narrator narrator(console.out, arguments.has("--trace"));
  Player player(game, options, narrates ? static_cast<Audience&>(narrator) : trace);
  narrator.follow(player);
  if (!prompts && (!input || !input->mayHold("output"))) player.forgetOutput();

  player.patching = patching(arguments, console);
  player.files = &console.files;

  Outcome outcome = arguments.has("--load") ? player.startFrom(arguments.text("--load"))
                                            : player.start(loadWorld(arguments, game->module(), console), input.get());
  const PlayReader* culprit = nullptr;
  if (outcome.done() && prompts) outcome = Prompt(player, narrates ? &narrator : nullptr, console).run();
  if (outcome.done() && input) {
    outcome = player.play(*input);
    if (!outcome.done()) culprit = input.get();
  }
  if (outcome.kind == Outcome::Kind::Quit && input) {
    input->stopWaiting();
    outcome = player.judgeRest(*input);
    culprit = input.get();
  }
  if (outcome.done() && arguments.has("--for")) outcome = player.wait(afterwards);
  if (outcome.done() || outcome.kind == Outcome::Kind::Quit) {
    return player.isStale() && !prompts ? ExitStatus::GameProblem : ExitStatus::Fine;
  }
  console.err.write(player.explain(outcome, culprit, console.err.colour()));
  return outcome.mistake.unwritable ? ExitStatus::WrongCall : ExitStatus::GameProblem;
}

}  // namespace

Command runCommand() {
  return {
      .name = "run",
      .summary = "Play a game, at a prompt or from a play file",
      .description =
          "Commands come from --input, or else from standard input. On a terminal, type 'help' to see them. Game "
          "time is virtual: a run never sleeps, and the same game, seed and input give the same trace.",
      .parameters = withMachineFlags(
          {pathsParameter(),
           {.name = "--input", .value = "FILE", .help = "Play the commands of this file; '-' is standard input"},
           {.name = "--for",
            .value = "DURATION",
            .help = "Let so much time pass after the input; alone, nothing is read"},
           {.name = "--trace",
            .help = "For people, or one JSON object a line",
            .choices = {"text", "json"},
            .fallback = "text"},
           {.name = "--load", .value = "SAVE", .help = "Go on from a saved game, in place of the start and of --world"},
           {.name = "--load-anyway", .help = "Load or reload what fits the scripts, and list what is dropped"},
           {.name = "--watch", .help = "Before each command, reload the game if its files have changed"},
           {.name = "--quiet", .help = "Print only what is logged, said and printed"}}),
      .examples = {{"fabula run game", "Play the game in the folder 'game'"},
                   {"fabula run game --input tour.play --trace json", "Replay a walkthrough, and trace every effect"},
                   {"fabula run war.rea --for 60s --dt 100ms", "Simulate a minute, without input"}},
      .run = run};
}

}  // namespace fabula::cli
