#include <fmt/core.h>

#include <filesystem>

#include "cli/commands/game.hpp"
#include "cli/import/gauss.hpp"
#include "compiler/system/paths.hpp"

namespace fabula::cli {
namespace {

ExitStatus importGame(const Arguments& arguments, Console& console) {
  const std::string path = arguments.text("PROJECT"), folder = arguments.text("--output");
  Destinations::requireNewFolder(folder);
  SourceSet sources;
  Diagnostics diagnostics;
  std::string failure;
  const SourceId project = sources.load(path, diagnostics, failure);
  if (!project) wrongCall(failure);
  gauss::Imported imported = gauss::importProject(sources, project, diagnostics);
  diagnostics.finish(sources);
  reportDiagnostics(diagnostics, sources, console);

  std::string losses;
  for (const std::string& loss : imported.losses) losses += fmt::format("{}: {}\n", path, loss);
  if (!losses.empty()) imported.files.push_back({"not-imported.txt", losses});
  for (const MemoryFile& file : imported.files)
    console.files.writeNew(os::pathText(std::filesystem::path(folder) / file.path), file.bytes);
  console.err.write(losses);
  console.out.line(fmt::format("Wrote {} to '{}'.{}", counted(imported.files.size(), "file"), folder,
                               losses.empty() ? ""
                                              : fmt::format(" not-imported.txt lists {} without a translation.",
                                                            counted(imported.losses.size(), "place"))));
  // What JavaScript lets pass may still be a mistake here.
  loadModule({&folder, 1}, console);
  return ExitStatus::Fine;
}

}  // namespace

Command importCommand() {
  return {.name = "import",
          .summary = "Turn a project of the GAUSS editor into sources and art",
          .description = "Whatever has no translation is listed with its place, and code stays as a comment.",
          .parameters = {{.name = "PROJECT", .help = "The editor's JSON file", .required = true},
                         {.name = "--output",
                          .value = "FOLDER",
                          .help = "The folder to make; if it exists, it must be empty",
                          .letter = "-o",
                          .required = true}},
          .examples = {{"fabula import project.json -o galley", "Write the game to the folder 'galley'"}},
          .run = importGame};
}

}  // namespace fabula::cli
