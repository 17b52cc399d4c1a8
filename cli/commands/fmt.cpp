#include <filesystem>
#include <set>

#include "cli/commands/game.hpp"
#include "compiler/format/format.hpp"
#include "compiler/source/files.hpp"
#include "compiler/syntax/parse.hpp"

namespace fabula::cli {
namespace {

/// All of a folder's, whether or not its manifest lists them.
std::set<std::string> scriptsToFormat(const std::vector<std::string>& paths) {
  std::set<std::string> scripts;
  for (std::filesystem::path path : paths) {
    std::error_code ignored;
    if (!std::filesystem::exists(path, ignored)) wrongCall("there is no file or folder '" + path.string() + "'");
    if (path.filename() == "fabula.json") path = path.has_parent_path() ? path.parent_path() : ".";
    std::string failure;
    std::vector<std::string> found{path.string()};
    if (std::filesystem::is_directory(path, ignored)) found = findFiles(path.string(), "", failure);
    if (!failure.empty()) wrongCall(failure);
    std::erase_if(found, [](const std::string& file) { return !languageOfPath(file); });
    if (found.empty())
      wrongCall("no scripts found in '" + path.string() +
                "': a script's name ends in .adv, .carl, .scriptarin or .rea");
    scripts.insert(found.begin(), found.end());
  }
  return scripts;
}

ExitStatus formatScripts(const Arguments& arguments, Console& console) {
  const bool checks = arguments.has("--check");
  ExitStatus status = ExitStatus::Fine;
  for (const std::string& path : scriptsToFormat(arguments.list(kPaths))) {
    std::string failure;
    const std::optional<std::string> bytes = readFile(path, failure, kMaxSourceBytes);
    if (!bytes) wrongCall(failure);
    SourceSet sources;
    Diagnostics diagnostics;
    const SourceId id = sources.add(path, *bytes, diagnostics);
    const std::optional<std::vector<Fix>> fixes = formatScript(sources, id, diagnostics);
    if (fixes && fixes->empty()) continue;
    if (!fixes || checks) status = ExitStatus::GameProblem;
    if (!fixes) {
      diagnostics.finish(sources);
      console.err.write(renderText(diagnostics, sources, console.err.colour()));
      continue;
    }
    if (!checks)
      console.files.write(path, FileKind::Rewritten, encodeLike(*bytes, applyFixes(sources[id].text(), *fixes)));
    console.out.line(path);
  }
  return status;
}

}  // namespace

Command fmtCommand() {
  Parameter paths = pathsParameter();
  paths.help = "Scripts, or folders of them";
  return {.name = "fmt",
          .summary = "Lay scripts out in the one style",
          .description =
              "Changes only the space between words, and prints the name of each file that it changes. A file with a "
              "syntax error is left as it is, with status 1.",
          .parameters = {paths,
                         {.name = "--check", .help = "Change nothing, and end with status 1 if a file would change"}},
          .examples = {{"fabula fmt game", "Format every script in a folder"},
                       {"fabula fmt game --check", "Fail if any isn't formatted"}},
          .run = formatScripts};
}

}  // namespace fabula::cli
