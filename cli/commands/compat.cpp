#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "cli/commands/game.hpp"
#include "cli/commands/search.hpp"
#include "cli/report/verdict.hpp"
#include "compiler/source/source.hpp"
#include "vm/explore/patch_proof.hpp"
#include "vm/save/save.hpp"

namespace fabula::cli {
namespace {

/// By line.
using Widths = std::map<u32, u32>;

/// Stands in for a source that isn't there: it has room for these places, and nothing to quote.
std::string blankText(const Widths& widths) {
  std::string text;
  u32 reached = 1;
  for (const auto& [line, width] : widths) {
    if (line < reached || text.size() + (line - reached) + width >= kMaxSourceBytes) continue;
    text.append(line - reached, '\n').append(width, ' ');
    reached = line;
  }
  return text;
}

/// A module's files among the sources that diagnostics point into.
class Files {
 public:
  Files(const Module& module, const std::vector<Location>& places, SourceSet& sources) : sources_(sources) {
    std::vector<Widths> widths(module.files.size());
    for (const Location place : places) {
      if (place.file < widths.size())
        widths[place.file][place.line] = std::max(widths[place.file][place.line], place.column);
    }
    Diagnostics ignored;
    for (const ModuleFile& file : module.files)
      ids_.push_back(sources.add(file.path, file.text.empty() ? blankText(widths[ids_.size()]) : file.text, ignored));
  }

  /// The word that starts there; for a hazard without a place, the start of the game.
  Span spanOf(Location location) const {
    if (location.file >= ids_.size()) return ids_.empty() ? Span() : sources_[ids_[0]].span(0, 0);
    const SourceFile& file = sources_[ids_[location.file]];
    const u32 number = std::clamp(location.line, 1U, file.lineCount());
    const std::string_view line = file.line(number);
    const std::size_t begin = codePointOffset(line, std::max(location.column, 1U) - 1);
    const std::size_t end = std::min(line.find_first_of(" \t(){}:;,=", begin + 1), line.size());
    return file.span(file.lineStart(number) + static_cast<u32>(begin), file.lineStart(number) + static_cast<u32>(end));
  }

 private:
  const SourceSet& sources_;
  std::vector<SourceId> ids_;
};

explore::PatchReport prove(const Module& before, const Module& after, const Arguments& arguments, Console& console) {
  SearchWatch watch(arguments, console.err);
  return explore::provePatch(std::make_shared<const Game>(before), std::make_shared<const Game>(after), watch.limits(),
                             goalsIn(arguments, {&before, &after}));
}

ExitStatus compat(const Arguments& arguments, Console& console) {
  const Module before = loadModule(arguments.list("OLD"), console);
  const Module after = loadModule(arguments.list("NEW"), console);
  if (arguments.has("--goal") && !arguments.has("--prove")) wrongCall("--goal goes with --prove");
  SourceSet sources;
  const std::vector<Hazard> hazards = findHazards(before, after);
  std::vector<Location> oldPlaces, newPlaces;
  for (const Hazard& hazard : hazards) (hazard.inOld ? oldPlaces : newPlaces).push_back(hazard.location);
  const explore::PatchReport proof =
      hazards.empty() && arguments.has("--prove") ? prove(before, after, arguments, console) : explore::PatchReport();
  for (const explore::Problem& problem : proof.problems) newPlaces.push_back(problem.location);
  const Files oldFiles(before, oldPlaces, sources), newFiles(after, newPlaces, sources);
  Diagnostics diagnostics;
  for (const Hazard& hazard : hazards) {
    diagnostics.report(Code::SaveHazard, (hazard.inOld ? oldFiles : newFiles).spanOf(hazard.location), hazard.message)
        .suggest("such a save is refused; under --load-anyway, " + hazard.remedy);
  }
  for (const explore::Problem& problem : proof.problems) {
    diagnostics.report(Code::SaveHazard, newFiles.spanOf(problem.location), problem.message)
        .suggest(problem.play.empty()
                     ? "save the old game at its start, and give that to `verify --load`"
                     : fmt::format("save the old game after this play, and give that to `verify --load`: {}",
                                   joined(problem.play, "; ")));
  }
  diagnostics.finish(sources);
  printDiagnostics(arguments.text("--format"), diagnostics, sources, console);
  if (diagnostics.hasErrors()) return ExitStatus::GameProblem;
  console.err.write(gapsAsText(before, proof.oldGaps, console.err) + gapsAsText(after, proof.newGaps, console.err));
  return proof.oldGaps.empty() && proof.newGaps.empty() ? ExitStatus::Fine : ExitStatus::NoAnswer;
}

}  // namespace

Command compatCommand() {
  return {.name = "compat",
          .summary = "Tell whether a patch would hurt any save",
          .description = "It prints nothing, and ends with status 0, if every possible save of OLD loads whole in NEW.",
          .parameters = withSearchFlags(
              {{.name = "OLD", .help = "The released game: its folder, or its .fbc", .required = true},
               {.name = "NEW", .help = "The patched game, likewise", .required = true},
               diagnosticFormatParameter(),
               {.name = "--prove", .help = "Also prove that every player who could finish OLD can finish NEW"},
               goalParameter()}),
          .examples = {{"fabula compat release/game.fbc game", "Check the working copy against the last release"}},
          .run = compat};
}

}  // namespace fabula::cli
