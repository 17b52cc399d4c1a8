#include <fmt/core.h>

#include "cli/commands/game.hpp"
#include "cli/report/diagnostics.hpp"

namespace fabula::cli {
namespace {

void printText(const Diagnostics& diagnostics, const SourceSet& sources, Console& console) {
  constexpr std::size_t kMostOnTerminal = 50;
  const std::size_t limit = console.out.isTerminal() ? kMostOnTerminal : Diagnostics::kMaxKept;
  console.out.write(renderText(diagnostics, sources, console.out.colour(), limit));
  if (diagnostics.all().empty() || !console.err.isTerminal()) return;
  console.err.line(fmt::format("{}, {}. 'fabula explain {}' says more.", counted(diagnostics.errorCount(), "error"),
                               counted(diagnostics.warningCount(), "warning"),
                               info(diagnostics.all().front().code).name));
}

ExitStatus lint(const Arguments& arguments, Console& console) {
  Diagnostics diagnostics;
  Project project = openProject(arguments.list(kPaths), diagnostics);
  if (project.modulePath.empty()) {
    compile(project, diagnostics, {.warnings = true, .code = false});
  } else {
    readModuleFile(project.modulePath);
    console.err.line(fmt::format("{}: the module is sound; warnings come only from sources", project.modulePath));
  }

  const std::string format = arguments.text("--format");
  if (format == "text") printText(diagnostics, project.sources, console);
  if (format == "json") console.out.write(renderJson(diagnostics, project.sources));
  if (format == "sarif") console.out.write(renderSarif(diagnostics, project.sources));
  if (format == "github") console.out.write(renderGithub(diagnostics, project.sources));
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
                     {.name = "--format",
                      .help = "For people, for tools, for code scanning, or as annotations in GitHub Actions",
                      .choices = {"text", "json", "sarif", "github"},
                      .fallback = "text"},
                     {.name = "--strict", .help = "End with status 1 after a warning too"}},
      .examples = {{"fabula lint game --strict", "Fail on any error or warning"},
                   {"fabula lint game --format sarif > lint.sarif", "Write a report for code scanning"}},
      .run = lint};
}

}  // namespace fabula::cli
