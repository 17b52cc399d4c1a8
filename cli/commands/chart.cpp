#include "cli/report/chart.hpp"

#include <fmt/core.h>

#include "cli/commands/game.hpp"
#include "cli/commands/search.hpp"
#include "cli/console/graphviz.hpp"
#include "cli/report/verdict.hpp"

namespace fabula::cli {
namespace {

std::string chartFormatOf(const Arguments& arguments) {
  if (arguments.has("--format")) return arguments.text("--format");
  const std::string output = asciiLower(arguments.text("--output"));
  const std::string picture = pictureFormatOf(output);
  return !picture.empty() ? picture : output.ends_with(".json") ? "json" : output.ends_with(".mmd") ? "mermaid" : "dot";
}

ExitStatus chart(const Arguments& arguments, Console& console) {
  const Destinations::Reserved output = console.files.reserve(arguments.text("--output"), FileKind::Diagram);
  std::optional<SearchWatch> watch(std::in_place, arguments, console.err);
  const std::shared_ptr<const Game> game = loadGame(arguments.list(kPaths), console);
  const explore::Chart chart = explore::chartOf(game, watch->limits());
  watch.reset();

  const Module& module = game->module();
  if (chart.stopped) throw CommandError(ExitStatus::NoAnswer, "there is no chart: " + chart.gaps.front().message);
  for (const explore::Report::Gap& gap : chart.gaps) {
    console.err.line(fmt::format("{}warning: the chart may lack steps, and other ways to those that it has: {}",
                                 placePrefix(module, gap.location), gap.message));
  }
  if (chart.steps.empty()) console.err.line("warning: the chart is empty: 'fabula verify' says why");
  const std::string format = chartFormatOf(arguments);
  const std::string text = format == "json"      ? chartAsJson(module, chart)
                           : format == "mermaid" ? chartAsMermaid(chart)
                                                 : chartAsDot(module, chart);
  console.files.write(output, pictureFormatOf('.' + format).empty() ? text : runGraphviz(text, format));
  return ExitStatus::Fine;
}

}  // namespace

Command chartCommand() {
  return {
      .name = "chart",
      .summary = "Draw which steps of a game each step needs",
      .description = "The puzzle dependency chart is worked out by playing the game in every way. Walking is left out.",
      .parameters =
          withSearchFlags({pathsParameter(),
                           {.name = "--format",
                            .help = "By default that of the output's extension, or else dot; svg needs Graphviz",
                            .choices = {"dot", "svg", "mermaid", "json"}},
                           {.name = "--output", .value = "FILE", .help = "Write it here", .letter = "-o"}}),
      .examples = {{"fabula chart game -o puzzles.svg", "Draw the chart"},
                   {"fabula chart game --format mermaid", "For a Markdown page"}},
      .run = chart};
}

}  // namespace fabula::cli
