#include "vm/profile/profile.hpp"

#include <chrono>

#include "cli/commands/game.hpp"
#include "cli/commands/playing.hpp"

namespace fabula::cli {
namespace {

ExitStatus profileGame(const Arguments& arguments, Console& console) {
  Options options = machineOptions(arguments);
  options.trace = Options::Trace::Speech;
  const u64 most = arguments.number("--top", 1);
  const std::unique_ptr<PlayReader> input = openInput(arguments, console);
  if (!input && !arguments.has("--for")) wrongCall("there is nothing to play: give --input FILE or --for DURATION");
  std::optional<Destinations::Reserved> graph;
  if (arguments.has("--speedscope")) graph = console.files.reserve(arguments.text("--speedscope"), FileKind::Profile);
  const std::shared_ptr<const Game> game = loadGame(arguments.list(kPaths), console);

  const std::unique_ptr<profile::Profiler> profiler = profile::makeProfiler(
      game, [] { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); });
  Audience nobody;
  Player player(game, options, nobody);
  player.machine().setDriver(profiler.get());
  const ExitStatus status = playThrough(arguments, console, player, input.get(), false);

  const profile::Profile result = profiler->result();
  if (arguments.text("--speedscope") != "-") console.out.write(tableOf(game->module(), result, most));
  if (graph) console.files.write(*graph, speedscopeOf(game->module(), result));
  return status;
}

}  // namespace

Command profileCommand() {
  std::vector<Parameter> parameters = withPlayingFlags(
      {{.name = "--top", .value = "N", .help = "List at most so many rows, and as many lines", .fallback = "20"},
       {.name = "--speedscope", .value = "FILE", .help = "Also write the profile for speedscope, as JSON"}});
  std::erase_if(parameters, [](const Parameter& flag) { return flag.name == "--no-optimize"; });
  return {
      .name = "profile",
      .summary = "Play a game, and show where its time goes",
      .description =
          "Plays as 'run' does, and then lists routines, scripts, states, REA's rules and actions, and lines, by "
          "their own time, dearest first. Scripts run unoptimised meanwhile, so trust the order more than the times.",
      .parameters = std::move(parameters),
      .examples = {{"fabula profile game --input tour.play", "Find what is slow in a walkthrough"},
                   {"fabula profile game --for 60s --speedscope game.json", "Make a flame graph of a minute"}},
      .run = profileGame};
}

}  // namespace fabula::cli
