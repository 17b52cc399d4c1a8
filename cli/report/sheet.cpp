#include "cli/report/sheet.hpp"

#include <fmt/core.h>

#include "cli/console/file_kinds.hpp"
#include "cli/console/output.hpp"
#include "cli/report/csv.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli {
namespace {

using SheetCells = std::initializer_list<std::string_view>;

/// The first row is the header.
template <class Visit>
void forEachSheetRow(const Analysis& analysis, const lines::Catalog& catalog, const Visit& visit) {
  const ir::Program& program = analysis.program;
  visit(SheetCells{"id", "speaker", "text", "translation", "tags", "script", "file", "line"});
  for (const LineId id : program.story) {
    const Line& line = program.module.wording.lines[id];
    const ir::LineSource& source = program.lines[id];
    const bool current = catalog.standing(id) == lines::Catalog::Standing::Translated;
    visit(SheetCells{line.id, source.speaker, source.text, current ? catalog.translation(id) : "",
                     joined(line.tags, " "), source.script, lines::pathInGame(analysis.project, source.span.file),
                     std::to_string(analysis.project.sources[source.span.file].lineOf(source.span.begin))});
  }
}

constexpr std::string_view kSheetStyle = R"(<style>
body { font: 11pt/1.4 system-ui, sans-serif; margin: 1.5em; }
table { border-collapse: collapse; width: 100%; }
th, td { border-bottom: 1px solid #ccc; padding: .4em .6em; text-align: start; vertical-align: top; white-space: pre-wrap; }
th { background: #eee; position: sticky; top: 0; }
tr { break-inside: avoid; }
td:nth-child(1), td:nth-child(n+5) { color: #555; font-size: 9pt; }
td:nth-child(2) { font-weight: bold; }
</style>
)";

}  // namespace

std::string sheetAsCsv(const Analysis& analysis, const lines::Catalog& catalog) {
  std::string out;
  forEachSheetRow(analysis, catalog, [&](SheetCells cells) { appendCsvRow(out, cells); });
  return out;
}

std::string sheetAsHtml(const Analysis& analysis, const lines::Catalog& catalog) {
  constexpr std::ptrdiff_t kTextColumn = 2, kTranslationColumn = 3;
  std::string out = fmt::format(
      "{}<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<title>Lines</title>\n{}</head>\n<body>\n<table>\n",
      kSheetHeading, kSheetStyle);
  bool header = true;
  forEachSheetRow(analysis, catalog, [&](SheetCells cells) {
    out += header ? "<thead><tr>" : "<tr>";
    for (const std::string_view& cell : cells) {
      const std::ptrdiff_t column = &cell - cells.begin();
      if (header) {
        out += fmt::format("<th>{}</th>", cell);
      } else if (column == kTextColumn || column == kTranslationColumn) {
        out += fmt::format(R"(<td lang="{}" dir="auto">{}</td>)",
                           column == kTextColumn ? analysis.program.module.wording.language : catalog.language(),
                           xmlEscaped(cell));
      } else {
        out += fmt::format("<td>{}</td>", xmlEscaped(cell));
      }
    }
    out += std::exchange(header, false) ? "</tr></thead>\n<tbody>\n" : "</tr>\n";
  });
  return out + "</tbody>\n</table>\n</body>\n</html>\n";
}

}  // namespace fabula::cli
