#include <cstdio>
#include <thread>

#include "cli/commands/game.hpp"
#include "cli/commands/playing.hpp"
#include "cli/serve/server.hpp"
#include "compiler/source/source.hpp"
#include "vm/bytecode/format.hpp"

namespace fabula::cli {
namespace {

/// Keeps no more of a line than it takes for it to be refused as too long.
std::optional<std::string> nextRequestLine() {
  std::string line;
  int next = 0;
  while ((next = std::getchar()) != EOF && next != '\n') {
    if (line.size() < kMaxSourceBytes) line += static_cast<char>(next);
  }
  return next == EOF && line.empty() ? std::nullopt : std::optional(std::move(line));
}

ExitStatus serveGame(const Arguments& arguments, Console& console) {
  const Options options = machineOptions(arguments);
  serve({.config = {.seed = options.seed,
                    .frame = options.frame,
                    .max_steps = options.maxSteps,
                    .max_memory = std::max<u64>(options.maxMemory, 1),
                    .threads = options.threads != 0 ? options.threads : std::thread::hardware_concurrency()},
         .language = options.language,
         .keepsGoing = arguments.has("--keep-going"),
         .build =
             [&] {
               const Module module = loadModule(arguments.list(kPaths), console);
               warnIfUntranslated(module, options, console);
               return writeModule(module, SourceText::Kept);
             },
         .nextLine = nextRequestLine},
        console);
  return ExitStatus::Fine;
}

}  // namespace

Command serveCommand() {
  std::vector<Parameter> parameters = withMachineFlags({pathsParameter(), keepGoingParameter()});
  std::erase_if(parameters,
                [](const Parameter& flag) { return flag.name == "--world" || flag.name == "--no-optimize"; });
  return {.name = "serve",
          .summary = "Let another program play a game, in JSON lines",
          .description =
              "Each line of standard input is a request, such as {\"op\":\"start\"}, and gets one reply on standard "
              "output, after the effects that it caused. A bad request gets an error reply, and the game goes on.",
          .parameters = std::move(parameters),
          .examples = {{"fabula serve game < requests.jsonl", "Play recorded requests"}},
          .run = serveGame};
}

}  // namespace fabula::cli
