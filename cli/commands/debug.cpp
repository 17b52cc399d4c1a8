#include "cli/commands/game.hpp"
#include "cli/commands/patching.hpp"
#include "cli/dap/adapter.hpp"
#include "cli/debugger/repl.hpp"
#include "compiler/system/process.hpp"
#include "vm/bytecode/verifier.hpp"

namespace fabula::cli {
namespace {

std::unique_ptr<Replay> openRecord(const Arguments& arguments, const std::shared_ptr<const Game>& game,
                                   Console& console) {
  if (arguments.has("--input")) wrongCall("--replay takes the place of --input");
  return std::make_unique<Replay>(
      readSaveFile(arguments.text("--replay")),
      Replay::Sources{[game] { return game; }, [&console](const std::string& line) { console.err.line(line); }});
}

ExitStatus debugGame(const Arguments& arguments, Console& console) {
  Session::Setup setup{.game = loadGame(arguments.list(kPaths), console), .options = machineOptions(arguments)};
  warnIfUntranslated(setup.game->module(), setup.options, console);
  setup.world = loadWorld(arguments, setup.game->module(), console);
  if (arguments.text("--input") == "-") wrongCall("--input: standard input holds the debugger's own commands");
  if (arguments.has("--input")) setup.input = std::make_unique<PlayReader>(arguments.text("--input"));
  if (arguments.has("--quiet")) setup.options.trace = Options::Trace::Speech;
  setup.patching = patching(arguments, console);
  const os::Interrupts interrupts;
  setup.interrupted = [&] { return interrupts.take(); };
  TraceWriter trace(console.out, arguments.has("--quiet") ? TraceWriter::Format::Quiet : TraceWriter::Format::Text);
  try {
    if (arguments.has("--replay")) setup.replay = openRecord(arguments, setup.game, console);
    Session session(std::move(setup), trace, console.files);
    Repl(session, console).run();
  } catch (const DebugError& error) {
    throw CommandError(ExitStatus::GameProblem, arguments.text("--replay") + ": " + error.what());
  }
  return ExitStatus::Fine;
}

/// As loadGame, but its diagnostics are for the editor.
std::shared_ptr<const Game> loadForEditor(const std::string& path, Console& console) {
  try {
    Diagnostics diagnostics;
    Project project = openProject({&path, 1}, diagnostics);
    protectInputs(project, console);
    std::optional<Module> module = project.modulePath.empty()
                                       ? compile(project, diagnostics)
                                       : readModuleFile(project.modulePath, SourcePaths::AsFound);
    if (!module) throw DebugError(renderText(diagnostics, project.sources));
    if (const std::optional<std::string> fault = verifyModule(*module)) throw DebugError(*fault);
    return std::make_shared<const Game>(std::move(*module));
  } catch (const std::runtime_error& error) {
    throw DebugError(error.what());
  }
}

ExitStatus serveDap(const Arguments&, Console& console) {
  serveDebugAdapter(console, [&](const std::string& path) { return loadForEditor(path, console); });
  return ExitStatus::Fine;
}

}  // namespace

Command debugCommand() {
  return {
      .name = "debug",
      .summary = "Step through a game, forwards and backwards",
      .description =
          "It starts paused before the game's start. Type 'help' there for its commands; play commands work too.",
      .parameters = withMachineFlags(
          {pathsParameter(),
           {.name = "--input", .value = "FILE", .help = "Play the commands of this file whenever input is needed"},
           {.name = "--replay", .value = "RECORD", .help = "Play what an engine has recorded; PATH gives the sources"},
           {.name = "--load-anyway", .help = "Load or reload what fits the scripts, and list what is dropped"},
           {.name = "--quiet", .help = "Of the game's effects, print only what is logged and said"}}),
      .examples = {{"fabula debug game --input bug.play", "Replay a failing test under breakpoints"}},
      .run = debugGame};
}

Command dapCommand() {
  return {.name = "dap",
          .summary = "Be an editor's debugger",
          .description =
              "Speaks the Debug Adapter Protocol on standard input and output. 'launch' takes 'program', 'input', "
              "'replay', 'seed', 'stopOnEntry' and 'noDebug'; 'attach' takes 'program' and an engine's 'port'.",
          .examples = {{"fabula dap", "What an editor is told to start"}},
          .run = serveDap};
}

}  // namespace fabula::cli
