#include "cli/commands/game.hpp"
#include "cli/commands/patching.hpp"
#include "cli/commands/playing.hpp"
#include "cli/terminal/prompt.hpp"

namespace fabula::cli {
namespace {

TraceWriter::Format traceFormat(const Arguments& arguments) {
  if (arguments.text("--trace") == "json") return TraceWriter::Format::Json;
  return arguments.has("--quiet") ? TraceWriter::Format::Quiet : TraceWriter::Format::Text;
}

ExitStatus run(const Arguments& arguments, Console& console) {
  Options options = machineOptions(arguments);
  if (arguments.has("--quiet")) options.trace = Options::Trace::Speech;
  if (arguments.has("--for")) arguments.duration("--for", options.frame);  // A wrong call comes before a wrong game.
  const std::unique_ptr<PlayReader> input = openInput(arguments, console);
  const bool prompts = !input && !arguments.has("--for");
  const bool narrates = prompts && console.out.isTerminal() && traceFormat(arguments) != TraceWriter::Format::Json;

  const std::shared_ptr<const Game> game = loadGame(arguments.list(kPaths), console);
  warnIfUntranslated(game->module(), options, console);
  TraceWriter trace(console.out, traceFormat(arguments));
  Narrator narrator(console.out, arguments.has("--trace"));
  Player player(game, options, narrates ? static_cast<Audience&>(narrator) : trace);
  narrator.follow(player);
  player.patching = patching(arguments, console);
  return playThrough(arguments, console, player, input.get(), prompts, narrates ? &narrator : nullptr);
}

}  // namespace

Command runCommand() {
  return {
      .name = "run",
      .summary = "Play a game, at a prompt or from a play file",
      .description =
          "Commands come from --input, or else from standard input. On a terminal, type 'help' to see them. Game "
          "time is virtual: a run never sleeps, and the same game, seed and input give the same trace.",
      .parameters = withPlayingFlags(
          {{.name = "--trace",
            .help = "For people, or one JSON object a line",
            .choices = {"text", "json"},
            .fallback = "text"},
           {.name = "--load-anyway", .help = "Load or reload what fits the scripts, and list what is dropped"},
           {.name = "--watch", .help = "Before each command, reload the game if its files have changed"},
           {.name = "--quiet", .help = "Print only what is logged, said and printed"}}),
      .examples = {{"fabula run game", "Play the game in the folder 'game'"},
                   {"fabula run game --input tour.play --trace json", "Replay a walkthrough, and trace every effect"},
                   {"fabula run war.rea --for 60s --dt 100ms", "Simulate a minute, without input"}},
      .run = run};
}

}  // namespace fabula::cli
