#include <fabula/compiler.h>

#include <forward_list>

#include "compiler/driver/driver.hpp"
#include "vm/api/boundary.hpp"
#include "vm/bytecode/format.hpp"

namespace fabula::api {
namespace {

/// A build, with the memory that it points into.
class OwnedBuild : public FabulaBuild {
 public:
  OwnedBuild(std::span<const MemoryFile> files, SourceText text) : FabulaBuild{} {
    Diagnostics found;
    Project project = loadProject(files, found);
    if (!project.usageError.empty()) refuse(project.usageError);
    if (const std::optional<Module> compiled = compile(project, found, {.warnings = true})) {
      module = keep(writeModule(*compiled, text));
      module_size = texts_.front().size();
    }
    for (const Diagnostic& diagnostic : found.all()) rows_.push_back(publish(diagnostic, project.sources));
    diagnostics = rows_.data();
    diagnostic_count = rows_.size();
    report = keep(renderText(found, project.sources, false, Diagnostics::kMaxKept));
  }

 private:
  const char* keep(std::string text) { return texts_.emplace_front(std::move(text)).c_str(); }

  FabulaDiagnostic publish(const Diagnostic& diagnostic, const SourceSet& sources) {
    FabulaDiagnostic row{diagnostic.severity == Severity::Error, keep(std::string(info(diagnostic.code).name)),
                         keep(diagnostic.message), keep(diagnostic.suggestion), ""};
    if (!diagnostic.span.file) return row;
    const LineColumn start = sources.start(diagnostic.span), end = sources.end(diagnostic.span);
    row.path = keep(sources[diagnostic.span.file].path());
    row.line = start.line;
    row.column = start.column;
    row.end_line = end.line;
    row.end_column = end.column;
    return row;
  }

  std::forward_list<std::string> texts_;
  std::vector<FabulaDiagnostic> rows_;
};

FabulaStatus buildFrom(const FabulaSource* sources, size_t count, SourceText text, FabulaBuild** build,
                       FabulaError* error) {
  return create(build, error, [&] {
    std::vector<MemoryFile> files;
    for (const FabulaSource& source : std::span(required(sources, "the array of sources"), count)) {
      files.push_back(
          {required(source.path, "a source's path"), std::string(bytesIn(source.bytes, source.size, "a source"))});
    }
    return new OwnedBuild(files, text);
  });
}

}  // namespace
}  // namespace fabula::api

FabulaStatus fabula_compile(const FabulaSource* sources, size_t count, FabulaBuild** build, FabulaError* error) {
  return fabula::api::buildFrom(sources, count, fabula::SourceText::Dropped, build, error);
}

FabulaStatus fabula_compile_with_source(const FabulaSource* sources, size_t count, FabulaBuild** build,
                                        FabulaError* error) {
  return fabula::api::buildFrom(sources, count, fabula::SourceText::Kept, build, error);
}

void fabula_build_free(FabulaBuild* build) { delete static_cast<fabula::api::OwnedBuild*>(build); }
