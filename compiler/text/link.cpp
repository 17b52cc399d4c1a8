#include "compiler/text/link.hpp"

#include "compiler/source/parallel.hpp"
#include "compiler/text/catalog.hpp"
#include "compiler/text/gather.hpp"
#include "compiler/text/ids.hpp"

namespace fabula {

void linkLines(Analysis& analysis, Diagnostics& diagnostics) {
  analysis.program.module.wording.language = analysis.project.manifest.language;
  lines::gather(analysis, diagnostics);
  lines::assignIds(analysis, diagnostics);
}

void linkTranslations(Analysis& analysis, Diagnostics& diagnostics) {
  const std::vector<TranslationFile>& files = analysis.project.translations;
  if (files.empty()) return;
  std::vector<Translation> translations(files.size());
  std::vector<Diagnostics> found(files.size());
  forEachInParallel(files.size(), std::min(files.size(), availableThreads()), [&](std::size_t at, std::size_t) {
    translations[at] = lines::Catalog(analysis, files[at].language, files[at].source, found[at]).compile(found[at]);
  });
  for (Diagnostics& each : found) diagnostics.merge(std::move(each));
  analysis.program.module.wording.translations = std::move(translations);
}

}  // namespace fabula
