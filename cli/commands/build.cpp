#include <fmt/core.h>

#include "cli/commands/game.hpp"
#include "compiler/source/names.hpp"
#include "compiler/syntax/parse.hpp"
#include "vm/bytecode/format.hpp"

namespace fabula::cli {
namespace {

ExitStatus build(const Arguments& arguments, Console& console) {
  const std::string output = arguments.text("--output");
  if (languageOfPath(output) || output.ends_with(".play") || output.ends_with("fabula.json")) {
    wrongCall(fmt::format("a module won't be written over {}: name a file that ends in .fbc", quoted(output)));
  }
  if (output == "-" && console.out.isTerminal()) wrongCall("a module isn't text, so it won't be written to a terminal");
  console.deliver(output, writeModule(loadModule(arguments.list(kPaths), console)));
  return ExitStatus::Fine;
}

}  // namespace

Command buildCommand() {
  return {
      .name = "build",
      .summary = "Compile a game to a bytecode module",
      .description = "The same sources give the same bytes. If the build fails, an older module is left as it was.",
      .parameters =
          {pathsParameter(),
           {.name = "--output", .value = "FILE.fbc", .help = "The module to write", .letter = "-o", .required = true}},
      .examples = {{"fabula build game -o game.fbc", "Compile the folder 'game'; 'fabula run game.fbc' plays it"}},
      .run = build};
}

}  // namespace fabula::cli
