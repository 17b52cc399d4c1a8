#include "cli/commands/game.hpp"

#include <fmt/core.h>

#include "cli/console/quantities.hpp"
#include "cli/play/player.hpp"
#include "cli/report/diagnostics.hpp"
#include "compiler/project/world_file.hpp"
#include "compiler/source/files.hpp"
#include "compiler/source/names.hpp"
#include "vm/bytecode/format.hpp"
#include "vm/bytecode/verifier.hpp"
#include "vm/text/language_tag.hpp"

namespace fabula::cli {
namespace {

constexpr u64 kMaxModuleBytes = u64{2} << 30;
constexpr u64 kMaxThreads = 1024;

void printText(const Diagnostics& diagnostics, const SourceSet& sources, Console& console) {
  constexpr std::size_t kMostOnTerminal = 50;
  const std::size_t limit = console.out.isTerminal() ? kMostOnTerminal : Diagnostics::kMaxKept;
  console.out.write(renderText(diagnostics, sources, console.out.colour(), limit));
  if (diagnostics.all().empty() || !console.err.isTerminal()) return;
  console.err.line(fmt::format("{}, {}. 'fabula explain {}' says more.", counted(diagnostics.errorCount(), "error"),
                               counted(diagnostics.warningCount(), "warning"),
                               info(diagnostics.all().front().code).name));
}

}  // namespace

Parameter pathsParameter() {
  return {.name = kPaths,
          .help = "Source files and folders that together are one game, or one .fbc module",
          .required = true,
          .repeats = true};
}

Project openProject(std::span<const std::string> paths, Diagnostics& diagnostics) {
  Project project = loadProject(paths, diagnostics);
  if (!project.usageError.empty()) wrongCall(project.usageError);
  return project;
}

void protectInputs(const Project& project, Console& console) {
  if (!project.modulePath.empty()) console.files.protect(project.modulePath);
  for (const SourceId id : project.sources.ids()) console.files.protect(project.sources[id].path());
}

void requireArtFiles(const Project& project, Diagnostics& diagnostics) {
  if (!project.manifest.art) return;
  for (const manifest::Art::File& file : project.manifest.art->files) {
    if (!file.found)
      diagnostics.report(Code::Manifest, file.written.span, "there is no file " + quoted(file.path))
          .didYouMean(file.nearest);
  }
}

Module readModuleFile(const std::string& path, SourcePaths paths) {
  std::string failure;
  const std::optional<std::string> bytes = readFile(path, failure, kMaxModuleBytes);
  if (!bytes) wrongCall(failure);
  try {
    Module module = readModule(*bytes);
    findSources(module, path, paths);
    return module;
  } catch (const FormatError& error) {
    throw CommandError(ExitStatus::GameProblem, fmt::format("{}: {}", path, error.what()));
  }
}

void reportDiagnostics(const Diagnostics& diagnostics, const SourceSet& sources, Console& console) {
  console.err.write(renderText(diagnostics, sources, console.err.colour()));
  if (diagnostics.hasErrors()) throw CommandError(ExitStatus::GameProblem, "", renderText(diagnostics, sources, false));
}

Parameter diagnosticFormatParameter() {
  return {.name = "--format",
          .help = "For people, for tools, for code scanning, or as annotations in GitHub Actions",
          .choices = {"text", "json", "sarif", "github"},
          .fallback = "text"};
}

void printDiagnostics(std::string_view format, const Diagnostics& diagnostics, const SourceSet& sources,
                      Console& console) {
  if (format == "text") printText(diagnostics, sources, console);
  if (format == "json") console.out.write(renderJson(diagnostics, sources));
  if (format == "sarif") console.out.write(renderSarif(diagnostics, sources));
  if (format == "github") console.out.write(renderGithub(diagnostics, sources));
}

Module loadModule(std::span<const std::string> paths, Console& console) {
  Diagnostics diagnostics;
  Project project = openProject(paths, diagnostics);
  return moduleOf(project, diagnostics, console);
}

Module moduleOf(Project& project, Diagnostics& diagnostics, Console& console) {
  protectInputs(project, console);
  if (!project.modulePath.empty()) return readModuleFile(project.modulePath);
  std::optional<Module> module = compile(project, diagnostics);
  reportDiagnostics(diagnostics, project.sources, console);
  if (const std::optional<std::string> fault = verifyModule(module.value())) {
    throw CommandError(ExitStatus::GameProblem, "the compiler made faulty code, which is a bug in Fabula: " + *fault);
  }
  return std::move(*module);
}

std::shared_ptr<const Game> loadGame(std::span<const std::string> paths, Console& console) {
  try {
    return std::make_shared<const Game>(loadModule(paths, console));
  } catch (const ScriptError& error) {
    throw CommandError(ExitStatus::GameProblem, fmt::format("{}: {}", paths.front(), error.what()));
  }
}

Parameter maxStepsParameter() {
  return {.name = "--max-steps",
          .value = "N",
          .help = "The most steps at one instant of game time",
          .fallback = "100000000"};
}

std::vector<Parameter> withMachineFlags(std::vector<Parameter> parameters) {
  parameters.insert(
      parameters.end(),
      {{.name = "--dt", .value = "DURATION", .help = "The length of a frame", .fallback = "20ms"},
       {.name = "--seed", .value = "N", .help = "Where random numbers start", .fallback = "0"},
       {.name = "--world", .value = "FILE", .help = "Add the REA entities of this JSON file at the start"},
       {.name = "--language",
        .value = "TAG",
        .help = "Play in this language, such as pt-BR; en-XA is a pseudo-language"},
       maxStepsParameter(),
       {.name = "--max-memory", .value = "SIZE", .help = "The most memory that scripts may hold", .fallback = "1GiB"},
       {.name = "--threads",
        .value = "N",
        .help = "Threads for REA, or 0 for one a core; the results are the same",
        .fallback = "0"},
       {.name = "--no-optimize", .help = "Run the bytecode as it is stored; the results are the same"}});
  return parameters;
}

std::string languageIn(const Arguments& arguments) {
  if (!arguments.has("--language")) return {};
  if (std::optional<std::string> tag = languageTag(arguments.text("--language"))) return std::move(*tag);
  wrongCall("--language: " + whyNoLanguageTag(arguments.text("--language")));
}

void warnIfUntranslated(const Module& module, const Options& options, Console& console) {
  if (const std::optional<std::string> warning = untranslatedWarning(module, options.language))
    console.err.line(*warning);
}

Options machineOptions(const Arguments& arguments) {
  Options options;
  options.language = languageIn(arguments);
  options.frame = arguments.duration("--dt");
  if (options.frame == 0) wrongCall("--dt: a frame must last at least a microsecond");
  const std::optional<i64> signedSeed = parseInteger(arguments.text("--seed"));
  options.seed = signedSeed ? static_cast<u64>(*signedSeed) : arguments.number("--seed");
  options.maxSteps = arguments.number("--max-steps", 1);
  options.maxMemory = arguments.size("--max-memory");
  options.threads = static_cast<u32>(arguments.number("--threads", 0, kMaxThreads));
  options.optimize = !arguments.has("--no-optimize");
  return options;
}

std::vector<ReaSeed> loadWorld(const Arguments& arguments, const Module& module, Console& console) {
  if (!arguments.has("--world")) return {};
  console.files.protect(arguments.text("--world"));
  SourceSet sources;
  Diagnostics diagnostics;
  std::string failure;
  const SourceId file = sources.load(arguments.text("--world"), diagnostics, failure);
  if (!file) wrongCall(failure);
  std::vector<ReaSeed> seeds;
  if (sources[file].readable()) seeds = readWorldFile(sources[file], module, diagnostics);
  diagnostics.finish(sources);
  reportDiagnostics(diagnostics, sources, console);
  return seeds;
}

}  // namespace fabula::cli
