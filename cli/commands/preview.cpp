#include <fmt/core.h>

#include "cli/commands/game.hpp"
#include "cli/commands/watcher.hpp"
#include "cli/web/preview_server.hpp"

namespace fabula::cli {
namespace {

/// What is wrong goes to the page as well as to the terminal.
Site previewedSite(std::span<const std::string> paths, Console& console) {
  Diagnostics diagnostics;
  Project project = loadProject(paths, diagnostics);
  try {
    if (!project.usageError.empty()) wrongCall(project.usageError);
    requireArtFiles(project, diagnostics);
    return {project, moduleOf(project, diagnostics, console), SourceText::Kept, Site::Media::Beside};
  } catch (const CommandError& error) {
    if (*error.what() == '\0') return {project, renderText(diagnostics, project.sources)};
    console.error(error.what());
    return {project, error.what()};
  }
}

std::vector<std::string> mediaToWatch(const Project& project) {
  const MediaFiles files(project);
  std::vector<std::string> paths = files.paths();
  paths.insert(paths.end(), files.folders.begin(), files.folders.end());
  return paths;
}

ExitStatus preview(const Arguments& arguments, Console& console) {
  const auto port = static_cast<u16>(arguments.number("--port", 0, std::numeric_limits<u16>::max()));
  const std::vector<std::string>& paths = arguments.list(kPaths);
  Diagnostics ignored;
  openProject(paths, ignored);
  servePreview(WebRuntime(), {.port = port,
                              .changed = Watcher(paths, mediaToWatch),
                              .build = [&] { return previewedSite(paths, console); },
                              .listening =
                                  [&](const std::string& url) {
                                    console.out.line(fmt::format("Play at {} and edit away. Ctrl-C stops.", url));
                                    console.out.flush();
                                  }});
  return ExitStatus::Fine;
}

}  // namespace

Command previewCommand() {
  return {.name = "preview",
          .summary = "Play a game in a browser while editing it",
          .description =
              "Serves the game's page to this machine alone. Each edit of a script, the art or a recording reaches the "
              "open page, and the running game is carried over. Errors show in the page.",
          .parameters =
              {pathsParameter(),
               {.name = "--port", .value = "N", .help = "Where to listen, or 0 for any free port", .fallback = "8484"}},
          .examples = {{"fabula preview game", "Print an address to open"}},
          .run = preview};
}

}  // namespace fabula::cli
