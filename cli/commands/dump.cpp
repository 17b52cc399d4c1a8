#include <fmt/core.h>

#include "cli/commands/game.hpp"
#include "cli/play/player.hpp"
#include "cli/report/save_dump.hpp"
#include "compiler/syntax/parse.hpp"
#include "vm/bytecode/disassembler.hpp"
#include "vm/support/bytes.hpp"

namespace fabula::cli {
namespace {

void dumpSyntax(const Project& project, bool tokens, Diagnostics& diagnostics, Output& out) {
  for (const SourceId id : project.scripts) {
    const SourceFile& file = project.sources[id];
    const Language language = languageOfPath(file.path()).value();
    if (project.scripts.size() > 1) out.line(fmt::format("== {}", file.path()));
    out.write(tokens ? dumpTokens(file, language, diagnostics)
                     : dumpAst(parseFiles(project.sources, {&id, 1}, diagnostics)[0], project.sources));
  }
  diagnostics.finish(project.sources, project.manifest.lint);
}

ExitStatus dumpSave(std::span<const std::string> paths, Console& console) {
  if (paths.size() != 1) wrongCall("'dump save' takes one file");
  try {
    console.out.write(saveAsJson(readSaveFile(paths[0])));
  } catch (const FormatError& error) {
    throw CommandError(ExitStatus::GameProblem, fmt::format("{}: {}", paths[0], error.what()));
  }
  return ExitStatus::Fine;
}

ExitStatus dump(const Arguments& arguments, Console& console) {
  const std::string stage = arguments.text("STAGE");
  if (stage == "save") return dumpSave(arguments.list(kPaths), console);
  if (stage == "bytecode") {
    console.out.write(disassemble(loadModule(arguments.list(kPaths), console)));
    return ExitStatus::Fine;
  }
  Diagnostics diagnostics;
  Project project = openProject(arguments.list(kPaths), diagnostics);
  if (!project.modulePath.empty()) {
    wrongCall(fmt::format("'dump {}' needs the sources: of a module, only 'dump bytecode' can be printed", stage));
  }
  if (stage == "ir") {
    const Analysis analysis = analyze(project, diagnostics);
    if (analysis.sound) console.out.write(ir::dump(analysis.program));
  } else {
    dumpSyntax(project, stage == "tokens", diagnostics, console.out);
  }
  reportDiagnostics(diagnostics, project.sources, console);
  return ExitStatus::Fine;
}

}  // namespace

Command dumpCommand() {
  return {.name = "dump",
          .summary = "Print one stage of the compiler, or a save",
          .description =
              "A save is printed as JSON. The rest is for people to read, and may change from one release to the next.",
          .parameters = {{.name = "STAGE",
                          .help = "The words, the syntax trees, the checked program, the module, or a saved game",
                          .choices = {"tokens", "ast", "ir", "bytecode", "save"},
                          .required = true},
                         pathsParameter()},
          .examples = {{"fabula dump ast door.adv", "See how a file was understood"},
                       {"fabula dump bytecode game.fbc", "Disassemble a module"},
                       {"fabula dump save slot1.save", "See what a save holds"}},
          .run = dump};
}

}  // namespace fabula::cli
