#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "cli/commands/game.hpp"
#include "compiler/system/paths.hpp"
#include "vm/bytecode/format.hpp"

namespace fabula::cli {
namespace {

std::filesystem::path fullPath(const std::string& path) { return std::filesystem::absolute(path).lexically_normal(); }

std::string spelledForMake(const std::filesystem::path& path) {
  std::string text;
  for (const char letter : os::pathText(path)) {
    if (letter == ' ' || letter == '#') text += '\\';
    if (letter == '$') text += '$';
    text += letter;
  }
  return text;
}

/// The scripts' folders count too, for a script that is added; but not one that writing the module itself changes.
std::string dependencyRule(const std::string& output, const Project& project) {
  std::set<std::filesystem::path> inputs;
  if (!project.modulePath.empty()) inputs.insert(fullPath(project.modulePath));
  for (const SourceId id : project.sources.ids()) inputs.insert(fullPath(project.sources[id].path()));
  for (const SourceId id : project.scripts) inputs.insert(fullPath(project.sources[id].path()).parent_path());
  if (std::filesystem::is_directory(pathUnder(project, "text"))) inputs.insert(fullPath(pathUnder(project, "text")));
  inputs.erase(fullPath(output).parent_path());
  std::string rule = spelledForMake(fullPath(output)) + ':';
  for (const std::filesystem::path& input : inputs) rule += " \\\n  " + spelledForMake(input);
  return rule + '\n';
}

ExitStatus build(const Arguments& arguments, Console& console) {
  const Destinations::Reserved output = console.files.reserve(arguments.text("--output"), FileKind::Module);
  std::optional<Destinations::Reserved> depfile;
  if (arguments.has("--depfile")) depfile = console.files.reserve(arguments.text("--depfile"), FileKind::Depfile);
  Diagnostics diagnostics;
  std::optional<Project> project = openProject(arguments.list(kPaths), diagnostics);
  const std::string rule = depfile ? dependencyRule(arguments.text("--output"), *project) : "";
  const Module module = moduleOf(*project, diagnostics, console);
  project.reset();
  const bool withSource = arguments.has("--with-source");
  for (const ModuleFile& file : module.files) {
    if (withSource && file.text.empty() && file.checksum != 0)
      wrongCall(fmt::format("--with-source: '{}' isn't there, or has changed since the module was built", file.path));
  }
  const std::string bytes = writeModule(module, withSource ? SourceText::Kept : SourceText::Dropped);
  if (depfile) console.files.write(*depfile, rule);
  console.files.write(output, bytes);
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
           {.name = "--output", .value = "FILE.fbc", .help = "The module to write", .letter = "-o", .required = true},
           {.name = "--with-source", .help = "Keep the sources' text, comments too, and not just their paths"},
           {.name = "--depfile", .value = "FILE", .help = "Also list what was read, as a rule for Make or Ninja"}},
      .examples = {{"fabula build game -o game.fbc", "Compile the folder 'game'; 'fabula run game.fbc' plays it"}},
      .run = build};
}

}  // namespace fabula::cli
