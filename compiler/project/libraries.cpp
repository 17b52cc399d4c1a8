#include "compiler/project/libraries.hpp"

#include <fmt/core.h>

#include <set>

#include "compiler/source/names.hpp"

namespace fabula {

std::vector<SourceId> addLibraries(Project& project, Diagnostics& diagnostics) {
  std::vector<SourceId> sources;
  std::set<std::string_view> seen;
  for (const manifest::Text& wanted : project.manifest.libraries) {
    if (!seen.insert(wanted.text).second) continue;
    const std::size_t before = sources.size();
    NearestName nearest(wanted.text);
    for (const LibraryFile& file : libraryFiles()) {
      nearest.consider(file.library);
      if (file.library != wanted.text) continue;
      std::string path = fmt::format("<{}>/{}", file.library, file.name);
      sources.push_back(project.sources.add(std::move(path), std::string(file.text), diagnostics));
    }
    if (sources.size() > before) continue;
    project.manifest.damaged = true;
    diagnostics
        .report(Code::UnknownName, wanted.span, fmt::format("there is no library called {}", quoted(wanted.text)))
        .didYouMean(nearest.best());
  }
  return sources;
}

}  // namespace fabula
