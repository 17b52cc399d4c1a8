#include "compiler/driver/driver.hpp"

#include "compiler/check/check.hpp"
#include "compiler/codegen/codegen.hpp"
#include "compiler/lint/lint.hpp"
#include "compiler/project/libraries.hpp"
#include "compiler/project/maps.hpp"
#include "compiler/syntax/parse.hpp"

namespace fabula {
namespace {

/// The syntax trees end here, before any code takes up memory.
ir::Program parseAndCheck(Project& project, Diagnostics& diagnostics) {
  std::vector<SourceId> scripts = addLibraries(project, diagnostics);
  const std::size_t libraryCount = scripts.size();
  scripts.insert(scripts.end(), project.scripts.begin(), project.scripts.end());
  const std::vector<ast::File> files = parseFiles(project.sources, scripts, diagnostics);
  return check::checkGame(project, files, libraryCount, diagnostics);
}

}  // namespace

std::optional<Module> compile(Project& project, Diagnostics& diagnostics, const CompileOptions& options) {
  ir::Program program = parseAndCheck(project, diagnostics);
  for (std::size_t file = 0; file < program.sources.size(); ++file)
    program.module.files[file].text = project.sources[program.sources[file]].text();
  LoadedMaps maps = linkMaps(project, diagnostics);
  program.module.maps = std::move(maps.maps);
  program.module.world = maps.settings;

  const bool sound = !diagnostics.hasErrors();
  if (options.warnings) lint(program, project, maps.mentions, diagnostics);
  if (sound && options.irText) *options.irText = ir::dump(program);
  diagnostics.finish(project.sources, project.manifest.lint);
  if (!sound || diagnostics.hasErrors()) return std::nullopt;
  if (options.code) generateCode(program, project.sources);
  return std::move(program.module);
}

}  // namespace fabula
