#include <fmt/core.h>

#include "cli/commands/game.hpp"

namespace fabula::cli {
namespace {

ExitStatus lint(const Arguments& arguments, Console& console) {
  Diagnostics diagnostics;
  Project project = openProject(arguments.list(kPaths), diagnostics);
  if (project.modulePath.empty()) {
    analyze(project, diagnostics, {.warnings = true});
  } else {
    readModuleFile(project.modulePath);
    console.err.line(fmt::format("{}: the module is sound; warnings come only from sources", project.modulePath));
  }

  printDiagnostics(arguments.text("--format"), diagnostics, project.sources, console);
  const bool failed = diagnostics.hasErrors() || (arguments.has("--strict") && diagnostics.warningCount() > 0);
  return failed ? ExitStatus::GameProblem : ExitStatus::Fine;
}

}  // namespace

Command lintCommand() {
  return {
      .name = "lint",
      .summary = "Report every error and warning",
      .description = "A sound game prints nothing. 'fabula explain CODE' says what a code means and how to silence it.",
      .parameters = {pathsParameter(),
                     diagnosticFormatParameter(),
                     {.name = "--strict", .help = "End with status 1 after a warning too"}},
      .examples = {{"fabula lint game --strict", "Fail on any error or warning"},
                   {"fabula lint game --format sarif > lint.sarif", "Write a report for code scanning"}},
      .run = lint};
}

}  // namespace fabula::cli
