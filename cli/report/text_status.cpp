#include "cli/report/text_status.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <unordered_set>

#include "cli/console/output.hpp"
#include "vm/support/text.hpp"
#include "vm/text/language_tag.hpp"

namespace fabula::cli {
namespace {

/// Those of every branch. Signs alone are no word.
std::size_t countWords(const Pattern& pattern) {
  std::size_t words = 0;
  for (const PatternPart& part : pattern) {
    if (part.kind != PatternPart::Kind::Text) continue;
    bool counted = false;
    for (const char sign : part.text) {
      const bool letter =
          static_cast<u8>(sign) >= 0x80 || (sign >= '0' && sign <= '9') || ((sign | ' ') >= 'a' && (sign | ' ') <= 'z');
      if (letter && !std::exchange(counted, true)) ++words;
      if (static_cast<u8>(sign) <= ' ') counted = false;
    }
  }
  return words;
}

std::unordered_set<std::string> recordedIds(const Project& project, std::string_view language) {
  namespace fs = std::filesystem;
  std::unordered_set<std::string> ids;
  std::error_code error;
  for (fs::directory_iterator folder(pathUnder(project, "voice"), error), end; folder != end; folder.increment(error)) {
    if (languageTag(folder->path().filename().string()) != language) continue;
    for (fs::directory_iterator file(folder->path(), error); file != end; file.increment(error)) {
      const fs::path extension = file->path().extension();
      if (extension == ".ogg" || extension == ".mp3" || extension == ".wav") ids.insert(file->path().stem().string());
    }
  }
  return ids;
}

}  // namespace

LanguageStatus statusOf(const Analysis& analysis, const lines::Catalog& catalog, Diagnostics& diagnostics) {
  using Standing = lines::Catalog::Standing;
  const Wording& wording = analysis.program.module.wording;
  LanguageStatus status{catalog.language(), catalog.language() == wording.language};
  const Translation usable = catalog.compile(diagnostics);
  const std::unordered_set<std::string> recorded = recordedIds(analysis.project, catalog.language());
  for (const LineId id : analysis.program.story) {
    const Line& line = wording.lines[id];
    const bool done = status.source || !usable.patterns[id].empty();
    const Standing standing = catalog.standing(id);
    ++(done                            ? status.translated
       : standing == Standing::Stale   ? status.stale
       : standing == Standing::Missing ? status.missing
                                       : status.broken);
    const std::size_t words = countWords(line.pattern);
    status.words += words;
    status.wordsLeft += done ? 0 : words;
    if (line.use == Line::Use::Spoken && !recorded.contains(line.id)) status.unrecorded.push_back(line.id);
  }
  return status;
}

std::string statusAsText(std::span<const LanguageStatus> languages) {
  constexpr std::string_view kRow = "{:<14} {:>10} {:>7} {:>7} {:>7} {:>8} {:>10} {:>10}\n";
  std::string text =
      fmt::format(kRow, "language", "translated", "stale", "missing", "broken", "words", "words left", "unrecorded");
  for (const LanguageStatus& each : languages) {
    text += fmt::format(kRow, each.language + (each.source ? " (source)" : ""), each.translated, each.stale,
                        each.missing, each.broken, each.words, each.wordsLeft, each.unrecorded.size());
  }
  return text;
}

std::string statusAsJson(std::span<const LanguageStatus> languages) {
  std::vector<std::string> rows;
  for (const LanguageStatus& each : languages) {
    std::vector<std::string> ids;
    std::ranges::transform(each.unrecorded, std::back_inserter(ids), jsonString);
    rows.push_back(fmt::format(R"({{"language":{},"source":{},"translated":{},"stale":{},"missing":{},"broken":{},)"
                               R"("words":{},"wordsLeft":{},"unrecorded":{},"unrecordedIds":[{}]}})",
                               jsonString(each.language), each.source, each.translated, each.stale, each.missing,
                               each.broken, each.words, each.wordsLeft, ids.size(), joined(ids, ",")));
  }
  return "{\"languages\":[\n" + joined(rows, ",\n") + "\n]}\n";
}

}  // namespace fabula::cli
