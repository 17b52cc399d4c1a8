#include <fmt/core.h>

#include <algorithm>

#include "cli/commands/game.hpp"
#include "cli/console/graphviz.hpp"
#include "cli/report/nets.hpp"
#include "compiler/source/names.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli {
namespace {

/// Graphviz takes minutes over more than this in one net.
constexpr std::size_t kMostNodesDrawn = 5000;

/// The exact spelling wins.
std::vector<Nets::Draft> chosenNets(std::vector<Nets::Draft> nets, const std::vector<std::string>& names) {
  std::vector<bool> chosen(nets.size());
  for (const std::string& written : names) {
    const std::string name = normalize(written);
    const bool exact = std::ranges::find(nets, name, &Nets::Draft::name) != nets.end();
    bool found = false;
    NearestName nearest(name);
    for (std::size_t index = 0; index < nets.size(); ++index) {
      nearest.consider(nets[index].name);
      if (exact ? nets[index].name == name : equalIgnoringCase(nets[index].name, name)) chosen[index] = found = true;
    }
    if (found) continue;
    wrongCall(fmt::format("there is no net called {}; {}", quoted(name),
                          nearest.question("", "name a script, a CARL routine, a class or 'economy'")));
  }
  std::size_t index = 0;
  std::vector<Nets::Draft> kept;
  for (Nets::Draft& net : nets) {
    if (chosen[index++]) kept.push_back(std::move(net));
  }
  return kept;
}

std::string netFormat(const Arguments& arguments) {
  if (arguments.has("--format")) return arguments.text("--format");
  const std::string output = asciiLower(arguments.text("--output"));
  for (const std::string format : {"pnml", "json"}) {
    if (output.ends_with('.' + format)) return format;
  }
  const std::string picture = pictureFormatOf(output);
  return picture.empty() ? "dot" : picture;
}

void refuseHugePictures(const std::vector<Net>& nets, bool details) {
  for (const Net& net : nets) {
    const auto shown = [&](const Net::Node& node) { return details || !node.detail; };
    const auto nodes = static_cast<std::size_t>(std::ranges::count_if(net.places, shown) +
                                                std::ranges::count_if(net.transitions, shown));
    if (nodes <= kMostNodesDrawn) continue;
    wrongCall(fmt::format(
        "the net {} has {} nodes, and a picture holds {} at most: choose others with --only, or another --format",
        quoted(net.name), nodes, kMostNodesDrawn));
  }
}

ExitStatus writeNets(const Arguments& arguments, Console& console) {
  const Destinations::Reserved output = console.files.reserve(arguments.text("--output"), FileKind::Diagram);
  const Module module = loadModule(arguments.list(kPaths), console);
  const bool some = arguments.has("--only"), details = arguments.has("--details");
  const Nets maker(module);
  std::vector<Nets::Draft> drafts = maker.all(some);
  if (some) drafts = chosenNets(std::move(drafts), arguments.list("--only"));
  std::vector<Net> nets;
  try {
    for (const Nets::Draft& draft : drafts) nets.push_back(draft.make());
  } catch (const NetTooLarge& error) {
    throw CommandError(ExitStatus::GameProblem, fmt::format("{}: choose others with --only", error.what()));
  }

  const std::string format = netFormat(arguments);
  const bool drawn = !pictureFormatOf('.' + format).empty();
  if (drawn) refuseHugePictures(nets, details);
  const std::string text = format == "json"   ? netsAsJson(module, nets)
                           : format == "pnml" ? netsAsPnml(module, nets)
                                              : netsAsDot(module, nets, details);
  console.files.write(output, drawn ? runGraphviz(text, format) : text);
  return ExitStatus::Fine;
}

}  // namespace

Command netCommand() {
  return {.name = "net",
          .summary = "Draw a game as Petri nets, or export them",
          .description = "There is a net for each script, CARL routine and class, and one called 'economy' for REA.",
          .parameters = {pathsParameter(),
                         {.name = "--format",
                          .help = "By default that of the output's extension, or else dot; svg needs Graphviz",
                          .choices = {"dot", "svg", "pnml", "json"}},
                         {.name = "--only", .value = "NAME", .help = "Just this net; may be repeated", .repeats = true},
                         {.name = "--details", .help = "Also draw how branches are cancelled and interrupted"},
                         {.name = "--output", .value = "FILE", .help = "Write it here", .letter = "-o"}},
          .examples = {{"fabula net game -o game.svg", "Draw all of the game"},
                       {"fabula net game --only Guard --format pnml", "Export one class for another Petri-net tool"}},
          .run = writeNets};
}

}  // namespace fabula::cli
