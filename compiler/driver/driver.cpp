#include "compiler/driver/driver.hpp"

#include "compiler/check/check.hpp"
#include "compiler/codegen/codegen.hpp"
#include "compiler/lint/lint.hpp"
#include "compiler/project/libraries.hpp"
#include "compiler/project/maps.hpp"
#include "compiler/syntax/parse.hpp"
#include "compiler/text/link.hpp"

namespace fabula {

Analysis analyze(Project& project, Diagnostics& diagnostics, const CompileOptions& options) {
  std::vector<SourceId> scripts = addLibraries(project, diagnostics);
  Analysis analysis{.project = project, .libraryCount = scripts.size()};
  scripts.insert(scripts.end(), project.scripts.begin(), project.scripts.end());
  analysis.trees = parseFiles(project.sources, scripts, diagnostics, options.trees);
  if (options.references) analysis.references.emplace();
  check::checkGame(analysis, diagnostics);
  LoadedMaps maps = linkMaps(project, diagnostics);
  analysis.program.module.maps = std::move(maps.maps);
  analysis.program.module.world = maps.settings;
  analysis.mapMentions = std::move(maps.mentions);
  analysis.sound = !diagnostics.hasErrors();
  if (options.warnings) lint(analysis, diagnostics);
  // After lint, which reads chains as they are written.
  const std::size_t errors = diagnostics.errorCount();
  linkLines(analysis, diagnostics);
  if (options.translations) linkTranslations(analysis, diagnostics);
  analysis.sound &= diagnostics.errorCount() == errors;
  diagnostics.finish(project.sources, project.manifest.lint);
  return analysis;
}

std::optional<Module> compile(Project& project, Diagnostics& diagnostics, const CompileOptions& options) {
  Analysis analysis = analyze(project, diagnostics, options);
  if (!analysis.sound || diagnostics.hasErrors()) return std::nullopt;
  analysis.trees.clear();  // Before any code takes up memory.
  ir::Program& program = analysis.program;
  for (std::size_t file = 0; file < program.sources.size(); ++file)
    program.module.files[file].text = project.sources[program.sources[file]].text();
  generateCode(program, project.sources);
  return std::move(program.module);
}

}  // namespace fabula
