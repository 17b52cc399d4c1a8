#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/commands/game.hpp"
#include "cli/report/sheet.hpp"
#include "cli/report/text_status.hpp"
#include "compiler/source/files.hpp"
#include "compiler/source/parallel.hpp"
#include "compiler/text/ids.hpp"

namespace fabula::cli {
namespace {

using lines::Catalog;

/// Whether the file says just this, in a form that gettext reads: so without a byte order mark, but CRLF may stay.
bool holdsPlainly(const SourceFile& file, std::string_view text) {
  constexpr u64 kHead = 256;
  std::string failure, head = readFile(file.path(), failure, kHead).value_or("");
  std::erase(head, '\r');
  return file.text() == text && text.starts_with(head);
}

/// One of the `text` commands, on a game whose scripts are sound. Its translations may be broken, since these commands
/// are the way to mend them.
class TextJob {
 public:
  TextJob(const Arguments& arguments, std::span<const std::string> paths, Console& console)
      : arguments_(arguments),
        console_(console),
        language_(languageIn(arguments)),
        project_(openSources(paths)),
        analysis_(analyze(project_, diagnostics_, {.translations = false})) {
    requireSound();
  }

  void extract() {
    std::vector<Catalog> catalogs = readAll();
    rewrite(catalogs);
  }

  void import(const std::string& path) {
    std::string failure;
    const SourceId sheet = project_.sources.load(path, diagnostics_, failure);
    if (!sheet) wrongCall(failure);
    std::vector<Catalog> catalogs = readAll();
    Catalog& catalog = *std::ranges::find(catalogs, language_, &Catalog::language);
    const SheetImport result = importSheet(project_.sources[sheet], analysis_.program, catalog, diagnostics_);
    requireSound();
    for (const u32 row : result.outdatedRows)
      console_.err.line(
          fmt::format("{}: row {}: its text is no longer the line's, so its translation isn't used", path, row));
    console_.err.line(fmt::format("Took {}", counted(result.taken, "new translation")));
    rewrite(catalogs);
  }

  void status() {
    std::vector<Catalog> catalogs = readAll();
    const std::string& source = analysis_.program.module.wording.language;
    if (!fileOf(source) && language_ != source) catalogs.emplace_back(analysis_, source, SourceId(), diagnostics_);
    std::vector<LanguageStatus> languages;
    for (const Catalog& catalog : catalogs) {
      if (language_.empty() || catalog.language() == language_)
        languages.push_back(statusOf(analysis_, catalog, diagnostics_));
    }
    std::ranges::stable_sort(languages, std::greater(), &LanguageStatus::source);
    console_.out.write(arguments_.text("--format") == "json" ? statusAsJson(languages) : statusAsText(languages));
    requireSound();
  }

  void sheet() {
    protectInputs(project_, console_);
    const std::string path = arguments_.text("--output"), name = asciiLower(path);
    const Destinations::Reserved output = console_.files.reserve(path, FileKind::Sheet);
    const Catalog catalog(analysis_, language_, fileOf(language_), diagnostics_);
    requireSound();
    const bool html = arguments_.has("--format") ? arguments_.text("--format") == "html"
                                                 : name.ends_with(".html") || name.ends_with(".htm");
    const std::string mark = arguments_.has("--bom") && !html ? "\xEF\xBB\xBF" : "";
    console_.files.write(output, html ? sheetAsHtml(analysis_, catalog) : mark + sheetAsCsv(analysis_, catalog));
    const auto isNew = [&](LineId id) { return !analysis_.program.module.wording.lines[id].lasting; };
    if (const auto count = static_cast<std::size_t>(std::ranges::count_if(analysis_.program.story, isNew)))
      console_.err.line(
          fmt::format("fabula: warning: until 'fabula text extract' has run, an edit can change the ids of {}",
                      counted(count, "line")));
  }

 private:
  Project openSources(std::span<const std::string> paths) {
    Project project = openProject(paths, diagnostics_);
    if (!project.modulePath.empty()) wrongCall("'text' needs the game's sources, not a module");
    return project;
  }

  void requireSound() {
    diagnostics_.finish(project_.sources, project_.manifest.lint);
    if (diagnostics_.hasErrors()) reportDiagnostics(diagnostics_, project_.sources, console_);
  }

  SourceId fileOf(std::string_view language) const {
    const auto found = std::ranges::find(project_.translations, language, &TranslationFile::language);
    return found != project_.translations.end() ? found->source : SourceId();
  }

  /// Those that the game has, and the one that is named.
  std::vector<Catalog> readAll() {
    std::vector<TranslationFile> files = project_.translations;
    if (!language_.empty() && !fileOf(language_)) files.push_back({language_});
    std::vector<std::optional<Catalog>> read(files.size());
    std::vector<Diagnostics> found(files.size());
    inParallel(files.size(),
               [&](std::size_t at) { read[at].emplace(analysis_, files[at].language, files[at].source, found[at]); });
    for (Diagnostics& each : found) diagnostics_.merge(std::move(each));
    requireSound();
    std::vector<Catalog> catalogs;
    for (std::optional<Catalog>& each : read) catalogs.push_back(std::move(*each));
    return catalogs;
  }

  static void inParallel(std::size_t count, const std::function<void(std::size_t)>& work) {
    forEachInParallel(count, std::clamp<std::size_t>(count, 1, availableThreads()),
                      [&](std::size_t at, std::size_t) { work(at); });
  }

  /// Lines that merely weren't named would lose their ids for good.
  void requireWholeGame() const {
    if (!project_.lineRecord || analysis_.program.retiredIds.empty() ||
        std::filesystem::is_directory(arguments_.list(kPaths)[0]))
      return;
    Diagnostics ignored;
    const std::string folder = project_.root.empty() ? "." : project_.root;
    if (loadProject({&folder, 1}, ignored).scripts.size() > project_.scripts.size())
      wrongCall(fmt::format(
          "'{}' has more scripts than those named, and their lines would lose their ids: name the folder", folder));
  }

  void rewrite(std::vector<Catalog>& catalogs) {
    requireWholeGame();
    struct Change {
      std::string path, text;
    };
    // The record comes last: as long as it is the old one, a second try gives the same ids.
    std::vector<Change> changes(catalogs.size() + 1);
    inParallel(changes.size(), [&](std::size_t at) {
      const bool record = at == catalogs.size();
      const SourceId old = record ? project_.lineRecord : fileOf(catalogs[at].language());
      std::string text = record ? lines::writeRecord(analysis_.program) : catalogs[at].write();
      if (old && holdsPlainly(project_.sources[old], text)) return;
      changes[at] = {old ? project_.sources[old].path()
                         : pathUnder(project_, record ? "text/lines.json" : "text/" + language_ + ".po"),
                     std::move(text)};
    });
    std::erase_if(changes, [](const Change& change) { return change.path.empty(); });
    std::error_code error;
    std::filesystem::create_directory(pathUnder(project_, "text"), error);
    if (error) wrongCall(fmt::format("can't make the folder '{}': {}", pathUnder(project_, "text"), error.message()));
    for (const Change& change : changes) console_.files.check(change.path, FileKind::Rewritten);
    for (const Change& change : changes) {
      console_.files.write(change.path, FileKind::Rewritten, change.text);
      console_.err.line("Wrote " + change.path);
    }
  }

  const Arguments& arguments_;
  Console& console_;
  const std::string language_;
  Diagnostics diagnostics_;
  Project project_;
  Analysis analysis_;
};

void checkTextFlags(const Arguments& arguments, const std::string& action) {
  const std::string format = arguments.text("--format");
  const bool fits = action == "status" ? format == "text" || format == "json"
                                       : action == "sheet" && (format == "csv" || format == "html");
  if (!format.empty() && !fits) wrongCall(fmt::format("'text {}' has no format '{}'", action, format));
  for (const std::string_view flag : {"--output", "--bom"}) {
    if (action != "sheet" && arguments.has(flag)) wrongCall(fmt::format("{} is for 'text sheet'", flag));
  }
  if (action == "import" && (!arguments.has("--language") || arguments.list(kPaths).size() < 2))
    wrongCall("write: fabula text import GAME FILE.csv --language TAG");
}

ExitStatus workOnText(const Arguments& arguments, Console& console) {
  const std::string action = arguments.text("ACTION");
  checkTextFlags(arguments, action);
  const std::span<const std::string> paths = arguments.list(kPaths);
  TextJob job(arguments, paths.first(paths.size() - (action == "import" ? 1 : 0)), console);
  if (action == "extract") job.extract();
  if (action == "status") job.status();
  if (action == "sheet") job.sheet();
  if (action == "import") job.import(paths.back());
  return ExitStatus::Fine;
}

}  // namespace

Command textCommand() {
  return {
      .name = "text",
      .summary = "Get a game's lines translated and recorded",
      .description =
          "'extract' records the lines' ids in text/lines.json and updates every text/TAG.po. 'status' tells what is "
          "left to do. 'sheet' lists the lines for actors and translators, and 'import' takes the translations of "
          "such a sheet, which is named after the game. No script is ever changed.",
      .parameters =
          {{.name = "ACTION",
            .help = "What to do",
            .choices = {"extract", "status", "sheet", "import"},
            .required = true},
           pathsParameter(),
           {.name = "--language", .value = "TAG", .help = "The language to add, list or import, such as pt-BR"},
           {.name = "--format", .help = "Of the status, or of a sheet", .choices = {"text", "json", "csv", "html"}},
           {.name = "--output",
            .value = "FILE",
            .help = "Where a sheet goes, in the format of its extension",
            .letter = "-o"},
           {.name = "--bom", .help = "Start a CSV sheet with the mark by which Excel knows UTF-8"}},
      .examples = {{"fabula text extract game --language pl", "Start a Polish translation, in game/text/pl.po"},
                   {"fabula text sheet game -o lines.html", "Make a script for the actors"},
                   {"fabula text import game polish.csv --language pl", "Take a translated sheet back"}},
      .run = workOnText};
}

}  // namespace fabula::cli
