#pragma once

#include <memory>
#include <span>

#include "cli/console/command.hpp"
#include "compiler/driver/driver.hpp"
#include "compiler/driver/module_sources.hpp"
#include "vm/machine/machine.hpp"

/// From PATHs to a game. Each function prints the diagnostics that it comes upon, and throws CommandError if it can't
/// give a result.
namespace fabula::cli {

/// `PATH...`: `arguments.list(kPaths)` has them.
inline constexpr std::string_view kPaths = "PATH";
Parameter pathsParameter();

/// Finds and reads the files. Their mistakes are left in `diagnostics`.
Project openProject(std::span<const std::string> paths, Diagnostics& diagnostics);
/// With the text of those of its sources that are still there.
Module readModuleFile(const std::string& path, SourcePaths paths = SourcePaths::AsBuilt);
/// No output will replace a file of the project.
void protectInputs(const Project& project, Console& console);

/// For a command that needs them: each file of the art that is missing is an error.
void requireArtFiles(const Project& project, Diagnostics& diagnostics);

/// From sources or from one `.fbc`; verified.
Module loadModule(std::span<const std::string> paths, Console& console);
Module moduleOf(Project& project, Diagnostics& diagnostics, Console& console);
std::shared_ptr<const Game> loadGame(std::span<const std::string> paths, Console& console);

/// Prints them on standard error, and throws if one is an error.
void reportDiagnostics(const Diagnostics& diagnostics, const SourceSet& sources, Console& console);

/// `--format`, for a command whose result is diagnostics; and printing them on standard output in that format.
Parameter diagnosticFormatParameter();
void printDiagnostics(std::string_view format, const Diagnostics& diagnostics, const SourceSet& sources,
                      Console& console);

Parameter maxStepsParameter();
/// These parameters, then the flags of every command that plays a game: `--seed`, `--dt`, `--world` and the limits.
std::vector<Parameter> withMachineFlags(std::vector<Parameter> parameters);
Options machineOptions(const Arguments& arguments);
/// The tag that `--language` gives, or an empty text.
std::string languageIn(const Arguments& arguments);
void warnIfUntranslated(const Module& module, const Options& options, Console& console);
/// The entities of `--world`, if it was given.
std::vector<ReaSeed> loadWorld(const Arguments& arguments, const Module& module, Console& console);

}  // namespace fabula::cli
